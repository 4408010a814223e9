"""Each setting reaches the result, or is refused, or is named as having no effect."""

import random
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

import profiler
from devices.specs.base import key_of
from profiler.analysis.draws import Allowance
from profiler.analysis.study import study_users
from profiler.analysis.unused_settings import unused_settings
from profiler.results.document import answers_of
from profiler.scenario.overlay import covers, shipped_scenarios
from profiler.scenario.problems import models_in
from profiler.scenario.schema import Scenario

TIMES = "[{device: pixel4, latency: 60 ms}, {device: desktop, latency: 9 ms}]"
LAYERS = "[{macs: 9e7, weights: 1e5, values: 500}, {macs: 9e8, weights: 1e6, values: 10}]"
MODELS = {
    "elm": ["model={hidden: 50, train: false}", "datasets=[{features: 99, classes: 3}]"],
    "exchange": ["model={kind: exchange}"],
    "layers": [f"model={{kind: layers, cut: 1, input_values: 30000, layers: {LAYERS}}}"],
    "blackbox": [
        f"model={{kind: blackbox, input: 30 kB, output: 1 kB, memory: 9 MB, measured: {TIMES}}}"
    ],
    "llm": ["model={kind: llm, name: llama-3.2-1b, prompt_tokens: 9, answer_tokens: 4}"],
}
FEATURES = [
    [
        [f"strategies={one}"]
        for one in ("[device]", "[server]", "[device, server]", "[device, split]", "[server, race]")
    ],
    [["link=wifi"], ["link=lte"], ["link=wired"]],
    [[], ["workload.session={inferences: 4, per_day: 9}"], ["workload.loop=closed"]],
    [[], ["transport.kind=http"], ["transport.connection=new"]],
    [[], ["require.latency_p95=9s"]],
    [[], ["population.users=90000"], ["population.links={wifi: 50 %, lte: 50 %}"]],
]
COMMON = [
    "device=pixel8",
    "server={base: l4, unit: cpu}",
    "workload.inferences=8",
    "workload.interval=3s",
]
LATE = "transport.timeout=1us"
CROWD = ["workload.phones=4", "workload.interval=1ms", "server.compute.message=9ms"]

CHANGES = {
    "seed": ["workload.arrivals=poisson", "workload.interval=1ms", "9"],
    "energy": ["total"],
    "strategies": ["[adaptive]"],
    "datasets": ["[{features: 9, classes: 2}]"],
    "dataset.features": ["700"],
    "dataset.classes": ["70"],
    "server_model": [
        "{kind: blackbox, input: 9 kB, output: 9 kB, measured: [{device: desktop, latency: 1 s}]}"
    ],
    "options.cascade.threshold": ["0.1"],
    "options.cascade.share": ["90%"],
    "options.adaptive.probe_every": ["1ms"],
    "transport.kind": ["tcp"],
    "transport.encoding": ["uint8"],
    "transport.connection": ["transport.connection=keep", "new"],
    "transport.tls": ["transport.tls=false", "true"],
    "transport.tls_work": ["transport.connection=new", "1s"],
    "transport.dns_ttl": ["transport.connection=new", "1ms"],
    "transport.idle_timeout": ["1s"],
    "transport.idle_restart": ["false"],
    "transport.ping": ["1s"],
    "transport.timeout": ["1us"],
    "transport.tokens_per_message": ["3"],
    "transport.retries": [LATE, "2"],
    "transport.backoff": [LATE, "transport.retries=1", "transport.fallback=device", "1s"],
    "transport.fallback": [LATE, "device"],
    "workload.inferences": ["13"],
    "workload.warmup": ["workload.interval=1ms", "0"],
    "workload.interval": ["7s"],
    "workload.arrivals": ["workload.interval=1ms", "poisson"],
    "workload.loop": ["workload.loop=open", "workload.interval=1ms", "closed"],
    "workload.phones": ["2"],
    "workload.replications": ["2"],
    "workload.in_flight": ["workload.interval=10us", "workload.when_busy=drop", "3"],
    "workload.when_busy": ["workload.interval=10us", "drop"],
    "workload.session": ["{inferences: 3, per_day: 2}"],
    "require.latency_p95": ["1us"],
    "require.first_token_p95": ["1us"],
    "require.battery_per_day": ["1e-9%"],
    "require.energy": ["1nJ"],
    "require.memory": ["1B"],
    "require.dropped": ["workload.interval=1ms", "workload.when_busy=drop", "0%"],
    "require.accuracy": ["datasets=[iris]", "model.train=true", "100%"],
    "require.failed": ["link.outages=[{at: 5 s, duration: 4 s}]", "transport.timeout=1s", "90%"],
    "require.users": ["10%"],
    "require.cost_per_month": ["server.price=1USD/h", "1USD"],
    "require.confidence": ["99%"],
    "prefer": ["latency"],
    "population.devices": ["{pixel6: 100 %}"],
    "population.links": ["{5g: 100 %}"],
    "population.file": ["users.csv"],
    "population.users": ["7000000"],
    "population.peak": ["20"],
    "model.hidden": ["900"],
    "model.keys": ["9"],
    "model.weights": ["reload"],
    "model.format": ["java"],
    "model.server_weights": ["reload"],
    "model.solver": ["pinv"],
    "model.steepness": ["9"],
    "model.request": ["1kB"],
    "model.reply": ["90kB"],
    "model.cut": ["model.cut=0", "1"],
    "model.objective": ["model.cut=best", "device.unit=best", "energy"],
    "model.measured": ["[{device: pixel8, latency: 1 s}, {device: l4, latency: 1 s}]"],
    "model.compressed": ["{size: 1 kB}"],
    "model.precision": ["int8"],
    "model.input_values": ["99"],
    "model.input": ["1kB"],
    "model.output": ["90kB"],
    "model.memory": ["90MB"],
    "model.parameters": ["500000000"],
    "model.active_parameters": ["500000000"],
    "model.output_parameters": ["100000000"],
    "model.size": ["2GB"],
    "model.bits": ["8"],
    "model.kv_per_token": ["1MB"],
    "model.prompt_tokens": ["90"],
    "model.answer_tokens": ["9"],
    "model.requests": ["requests.csv"],
    "model.history": ["true"],
    "model.system_tokens": ["90"],
    "model.prompt_cache": ["false"],
    "model.token_size": ["90B"],
    "model.envelope": ["9B"],
    "model.served_as": ["mine"],
    "model.reasoning_effort": ["low"],
    "link.rtt": ["90ms"],
    "link.up": ["100kbit/s"],
    "link.down": ["100kbit/s"],
    "link.jitter": ["link.rtt=50ms", "9ms"],
    "link.delays": ["[90 ms]"],
    "link.loss": ["30%"],
    "link.queue": ["link.up=1Mbit/s", "link.down=1Mbit/s", "1"],
    "link.vary": ["false"],
    "link.places": ["{rtt: {p10: 0.1, p90: 9}}"],
    "link.rtt_by_distance": ["{local: 90 ms, edge: 190 ms, region: 290 ms}"],
    "link.probed": ["[{rtt: 50 ms, up: 5 Mbit/s, down: 9 Mbit/s}]"],
    "link.upload_wait": ["{above: 1 B, round_trips: 3}"],
    "link.spread": ["{rtt: {p10: 0.1, p90: 9}}"],
    "link.trace": ["{up: trace.txt}"],
    "link.outages": ["[{at: 0 s, duration: 20 s}]"],
    "link.mcs": ["strategies=[server]", "1"],
    "link.standard": ["802.11ac"],
    "link.width": ["40MHz"],
    "link.streams": ["2"],
    "link.power_factor": ["9"],
    "link.phones_per_cell": ["workload.phones=3", "workload.interval=1ms", "1"],
    "link.power_save": ["false"],
    "link.sleep_after": ["1s"],
    "link.beacon": ["link.rtt=900ms", "770ms"],
    "link.radio": ["{promotion: {time: 1 s, power: 1 W}}"],
    "link.background": ["awake"],
    "link.interval": ["link=ble", "1s"],
    "link.phy": ["link=ble", "coded"],
    "link.payload": ["link=ble", "20B"],
    "link.packets_per_event": ["link=ble", "link.payload=20B", "1"],
    "link.event_energy": ["link=ble", "9mJ"],
    "link.air_power": ["link=ble", "9W"],
}
"""By path, the settings under which a key could matter at all, and last a drastic value for it."""
OF_MACHINES = {
    "cpu": ["{active: 9 W}"],
    "clock": ["{}.cpu.steps=[{{clock: 1 GHz, power: 1 W}}, {{clock: 2 GHz, power: 3 W}}]", "1GHz"],
    "threads": ["2"],
    "unit": ["gpu"],
    "gpu": ["{fp16: {mac: 9 ns}}"],
    "npu": ["{int8: {mac: 9 ns, power: 1 W}}"],
    "compute": ["{step: 9 ms, message: 9 ms}"],
    "storage": ["{rate: 1 MB/s}"],
    "language": ["{cpu: {pass: 90 ms, mac: 1 ns, memory_rate: 1 GB/s}}"],
    "cold": [
        "{after: 1 ms, compute: {mac: 1 us, step: 9 ms, message: 9 ms}, storage: {rate: 1 MB/s}}"
    ],
    "loading": ["{cpu: {fixed: 9 s}}"],
    "heat": ["{time_constant: 1 ms, sustained: 1 mW}"],
    "memory": ["1B"],
    "flash": ["1B"],
    "idle": ["9W"],
    "awake": ["9W"],
    "wifi": ["{transmit: 9 W}"],
    "battery": ["{capacity: 90 mAh, open_circuit: [4 V], cutoff: 3 V}"],
    "workers": [*CROWD, "3"],
    "queue": [*CROWD, "server.workers=1", "server.max_batch=1", "0"],
    "spread": ["[1, 9]"],
    "price": ["9USD/h"],
    "distance": ["local"],
    "gpus": ["2"],
    "max_batch": [*CROWD, "1"],
    "batch_tokens": ["8"],
    "api": ["{first_token: 1 s, tokens_per_s: 9}"],
}
for side in ("device", "server"):
    for key, (*first, value) in OF_MACHINES.items():
        CHANGES[f"{side}.{key}"] = [*(one.format(side) for one in first), value]
CONDITIONAL = {
    *(
        "prefer",
        "model.objective",
        "transport.idle_restart",
        "link.queue",
        "link.places",
        "link.probed",
    ),
    *("require.confidence", "require.users", "require.failed", "require.dropped"),
    *("population.users", "population.peak", "server.price", "device.heat", "device.memory"),
    "device.flash",
}
"""These are always weighed, but change a result only if it reaches a bound or has a rival."""
FOR_USERS = ("require.users", "require.cost_per_month", "server.price")
LABELS = (
    "version",
    "name",
    "description",
    "aliases",
    "wearable",
    "sources",
    "calibration",
    "kind",
    "scope",
    "sweep",
)
UNTRIED = ("layer_times", "layers", "train", "file", "dims", "fixed", "outputs", "operators")
UNTRIED += ("estimator", "params", "members", "distil", "stages", "member", "signature")
"""They say what a model is, or need a trained one. The tests of each kind of model have them."""
COMMANDS = {"run": profiler.simulate, "predict": profiler.predict, "decide": study_users}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("users.csv").write_text("device,link,share\npixel6,5g,100 %\n")
    Path("requests.csv").write_text("prompt_tokens,answer_tokens\n50,7\n")
    Path("trace.txt").write_text("0 1\n1 2\n")


def keys_of(kind, prefix=""):
    for name, field in kind.model_fields.items():
        path = prefix + key_of(name)
        inner = list(models_in(field.annotation))
        if path not in CHANGES and key_of(name) in LABELS + UNTRIED:
            continue
        if path in CHANGES or not inner:
            yield path
        else:
            yield from (key for one in inner for key in keys_of(one, f"{path}."))


def test_every_key_has_a_change():
    assert set(keys_of(Scenario)) == set(CHANGES)


def outcome(scenario, command):
    """The figures and the choice, with nothing that only repeats a setting; and the notes."""
    found = COMMANDS[command](scenario, jobs=1)
    answers = [(one.candidates, one.choice, one.users) for one in answers_of(found)]
    return (found.rows, found.errors, answers), found.notes


def trial(path, rng):
    """Run a random scenario without and with the change. Return None if either is refused."""
    *first, value = CHANGES[path]
    is_for_users = covers("population", path) or path in FOR_USERS
    command = "decide" if is_for_users else rng.choice(list(COMMANDS))
    features = [setting for options in FEATURES for setting in rng.choice(options)]
    settings = [*COMMON, *rng.choice(list(MODELS.values())), *features, *first]
    with suppress(profiler.InputError):
        changed = profiler.load_scenario("", [*settings, f"{path}={value}"])
        after, notes = outcome(changed, command)
        before, _ = outcome(profiler.load_scenario("", settings), command)
        is_named = any(path in note.rpartition("no effect")[0] for note in notes)
        return before != after, is_named, command, settings
    return None


@pytest.mark.slow
@pytest.mark.parametrize("path", CHANGES)
def test_a_setting_changes_the_result_or_else_is_named(path, monkeypatch):
    for name in ("_DRAWS", "_DRAWS_FOR_USERS"):  # they would take nearly all the time
        monkeypatch.setattr(f"profiler.analysis.study.{name}", Allowance(0, 0, 0))
    monkeypatch.setattr("profiler.analysis.population._EFFORT_FOR_SERVERS", 0.05)
    rng = random.Random(path)
    trials = list(islice(filter(None, (trial(path, rng) for _ in range(200))), 3))
    assert trials
    for is_changed, is_named, *asked in trials:
        assert not (is_changed and is_named), asked
        assert is_changed or is_named or path in CONDITIONAL, asked


def test_a_note_names_the_settings_and_the_reason():
    settings = ["strategies=[device]", "link.rtt=9ms", "transport.tls=true", "prefer=cost"]
    assert profiler.predict(profiler.load_scenario("", [*MODELS["elm"], *settings])).warnings == [
        "transport.tls, link.rtt have no effect, since the strategy device sends nothing.",
        "prefer has no effect, since there is no budget under require.",
    ]


def test_what_a_stored_scenario_only_spells_out_is_not_named():
    stored = Path(__file__).parents[2] / "stored" / "fitted-population.yaml"
    assert unused_settings(profiler.load_scenario(stored), "decide") == []


def test_decide_does_not_take_a_hosted_service_for_a_free_server():
    with pytest.raises(profiler.InputError, match="runs only language models"):
        profiler.decide(profiler.load_scenario("camera-app", ["server=api"]))


def test_a_setting_that_matters_in_one_case_or_segment_is_not_idle():
    def notes(command, *settings):
        return unused_settings(profiler.load_scenario("camera-app", settings), command)

    assert notes("run", "link.vary=false")
    assert not notes("decide", "link.vary=false")
    assert notes("run", "transport.kind=http", "transport.ping=9s")
    assert not notes("run", "sweep={transport.kind: [http, websocket]}", "transport.ping=9s")


@pytest.mark.parametrize("name", shipped_scenarios())
def test_no_shipped_scenario_has_an_unused_setting(name):
    scenario = profiler.load_scenario(name)
    assert [note for command in COMMANDS for note in unused_settings(scenario, command)] == []


def test_an_entry_of_the_population_is_judged_by_its_own_segments():
    links = "{ble: {share: 50 %, up: 1 Mbit/s}, wired: {share: 50 %, up: 1 Mbit/s}}"
    scenario = profiler.load_scenario("activity-watch", [f"population.links={links}"])
    (note,) = unused_settings(scenario, "decide")
    assert note.text.startswith("population.links.ble.up has no effect, since Bluetooth")


def test_a_warm_up_is_named_where_every_inference_is_like_the_first():
    settings = [*MODELS["elm"], "strategies=[device]", "workload.loop=closed"]
    warm, cold = (
        profiler.predict(profiler.load_scenario("", [*settings, f"workload.warmup={count}"]))
        for count in (9, 0)
    )
    for field in ("latency_s", "energy_j"):
        assert warm.rows[0][field]["mean"] == pytest.approx(cold.rows[0][field]["mean"])
    assert cold.warnings[0].startswith("workload.warmup has no effect")


@pytest.mark.usefixtures("little_effort")
def test_the_peak_changes_nothing_without_a_number_of_users():
    def carried(peak):
        session = {"inferences": 10, "per_day": 1000}
        scenario = {
            "model": {"kind": "exchange", "request": "1 kB", "reply": "1 kB"},
            "strategies": ["server"],
            "workload": {"loop": "closed", "interval": "1 s", "session": session},
            "population": {"links": {"wired": "50 %", "lte-2011": "50 %"}, "peak": peak},
            "require": {"latency_p95": "5 s"},
        }
        (server,) = profiler.decide(profiler.load_scenario(scenario))["strategies"]
        return server["phones_per_server"]

    assert carried(20) == carried(1) > 0
