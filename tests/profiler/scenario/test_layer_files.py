"""Layer tables as other tools print them: with totals, parents and columns of their own."""

import pytest

import profiler

TIMED = "name,output_kb,device_time_ms,server_time_ms\nstem,600,14,1\nbody,90,22,2\nhead,4,6,0.5\n"
HEAD = "name,macs,weights,values\n"
LEAVES = "f.0,200000000,9000,800\nf.1,300000000,40000,200\n"
LAST = "head,200000,200000,10\n"


@pytest.fixture
def predict(tmp_path):
    def run(layers):
        if isinstance(layers, str):
            (tmp_path / "net.csv").write_text(layers)
            layers = str(tmp_path / "net.csv")
        model = {"kind": "layers", "input": "1 kB", "layers": layers}
        scenario = {"device": "pixel6", "strategies": ["device"], "model": model}
        return profiler.predict(profiler.load_scenario(scenario))

    return run


def latency(results):
    return results.rows[0]["latency_s"]["mean"]


def said(results):
    return "\n".join(results.notes)


def with_column(text, name, *cells):
    rows = zip(text.splitlines(), [name, *cells], strict=True)
    return "".join(f"{row},{cell}\n" for row, cell in rows)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TIMED + "Sum,694,42,3.5\n", 5),
        (TIMED + "Overall,4,42.1,3.5\n", 5),
        (TIMED + ",694,42,3.5\n", 5),
        (TIMED + "Average,231,14,1.17\n", 5),
        (TIMED.replace("name", "layer") + "Total,,45,\n", 5),
        (HEAD + "model,500200000,249000,10\n" + LEAVES + LAST, 2),
        (HEAD + "f,500000000,49000,200\n" + LEAVES + LAST, 2),
        (HEAD + "f,503000000,49000,200\n" + LEAVES + LAST, 2),
        (HEAD + LEAVES + "f,500000000,49000,200\n" + LAST, 4),
        (HEAD + LEAVES + "Backbone total,500000000,49000,200\n" + LAST, 4),
        (HEAD + "Sequential: 1-1,500000000,49000,200\n" + LEAVES + LAST, 2),
        (HEAD + LEAVES + LAST + LAST.replace("head", "head.fc"), 4),
    ],
)
def test_a_total_is_refused_at_its_line(predict, text, line):
    with pytest.raises(profiler.InputError, match=f"line {line}: a row of totals.*is_layer"):
        predict(text)


@pytest.mark.parametrize(
    "layers",
    [
        TIMED + "Gesamt,694,42,3.5\n",
        HEAD + "backbone,500000000,49000,200\n" + LEAVES + LAST,
        [{"name": n, "macs": m, "values": 9} for n, m in (("a", 5), ("b", 7), ("Sum", 12))],
    ],
)
def test_a_likely_total_gets_a_warning(predict, layers):
    assert "counted twice" in said(predict(layers))


@pytest.mark.parametrize(
    "rows",
    [
        "qkv,3000,300,30\nproj,1000,100,10\nfc1,4000,400,40\nfc2,4000,400,10\n" * 2,
        "dense,100,100,10\ndense_1,100,100,10\nfully_connected,200,200,20\nout,20,20,1\n",
        "conv1,900,9,100\nconv1/relu,0,0,100\nsum,100,0,100\nmean,100,0,1\n",
    ],
)
def test_layers_that_sum_by_chance_are_layers(predict, rows):
    assert "counted twice" not in said(predict(HEAD + rows))


@pytest.mark.parametrize(("word", "total_s"), [("true", 0.084), ("FALSE", 0.042)])
def test_is_layer_settles_it(predict, word, total_s):
    results = predict(with_column(TIMED + "Total,694,42,3.5\n", "is_layer", "", "", "", word))
    assert latency(results) == pytest.approx(total_s, abs=1e-5)
    assert "counted twice" not in said(results)


@pytest.mark.parametrize("column", ["remarks", "Notes", "Output Shape", "share (%)", "device"])
@pytest.mark.usefixtures("no_draws")
def test_an_extra_column_is_ignored_with_a_note(predict, column):
    results = predict(with_column(TIMED, column, "", '"slow, see total"', "12"))
    assert latency(results) == pytest.approx(0.042, abs=1e-5)
    assert "is ignored" in said(results)
    assert profiler.predict(profiler.load_scenario(results.scenario)).notes == results.notes


def test_another_tools_word_for_a_key_is_pointed_out(predict):
    assert "each layer's `weights`" in said(predict("macs,values,Params\n9,9,9\n"))


@pytest.mark.parametrize(
    ("column", "key"),
    [
        ("wieghts", "weights"),
        ("devce_time_ms", "device_time"),
        ("server_ms", "server_time"),
        ("Device (ms)", "device_time"),
        ("Device latency (ms)", "device_time"),
    ],
)
def test_a_misspelt_key_is_refused(predict, column, key):
    with pytest.raises(profiler.InputError, match=f"line 2.*did you mean '{key}'"):
        predict(f"macs,values,{column}\n9,9,9\n")
