"""From made-up samples to a link, which must give those samples back and add nothing to them."""

import numpy as np
import pytest

import profiler
from devices import catalogue
from profiler.analysis.quick_rows import quick_rows
from profiler.probe.estimates import estimate, rate_bps
from profiler.probe.links import link_named, link_of
from profiler.probe.plan import MessageTrain, ProbeSamples
from profiler.report.exports.yaml_files import write_yaml
from profiler.report.probe import link_file, remarks
from profiler.results.document import answers_of
from profiler.scenario.segments import segments_of

IP = 1500 / 1448
USERS = {"population": {"links": {"wifi": "50 %", "lte": "50 %"}}}


def train(bps, size=100_000):
    return MessageTrain(size, [(1 + one) * size * 8 * IP / bps for one in range(64)])


def samples(rtt_s=0.05, bps=80e6, waits_s=None, large_s=None):
    after_s = {length_s: [rtt_s + wait_s] for length_s, wait_s in (waits_s or {}).items()}
    large_s = large_s or rtt_s + 32_000 * 8 * IP / bps
    return ProbeSamples([rtt_s] * 20, after_s, [large_s], train(bps), train(bps), [])


@pytest.fixture
def written(tmp_path):
    def write(like, *each):
        base = link_named(like)
        found = [estimate(one, base) for one in each]
        link = link_of(base, [one.place for one in found], found[-1].ranges)
        write_yaml(tmp_path / "link.yaml", link_file(link))
        return str(tmp_path / "link.yaml")

    return write


def exchange(link, request="64 B", interval="0 s", **more):
    tree = {
        "device": "ideal",
        "server": {"base": "ideal", "distance": "region"},
        "link": {"base": link, "vary": False},
        "model": {"kind": "exchange", "request": request, "reply": "64 B"},
        "workload": {"loop": "closed", "interval": interval, "warmup": 60, "inferences": 8},
    }
    return profiler.load_scenario(tree | more)


def latency_s(*arguments, **keywords):
    return quick_rows(exchange(*arguments, **keywords), 0, ["server"])[0]["latency_s"]["mean"]


def test_slow_start_and_a_queue_do_not_move_a_rate():
    steady = train(50e6)
    pauses_s = np.zeros(64)
    pauses_s[[0, 1, 2, 4, 8, 17, 33]] = 0.15
    arrivals_s = 3 + np.array(steady.arrivals_s) + pauses_s.cumsum()
    assert rate_bps(MessageTrain(steady.size, arrivals_s.tolist())) == pytest.approx(50e6)


@pytest.mark.parametrize("like", [name for name in catalogue.entries("links") if name != "ble"])
def test_nothing_is_added_to_what_was_measured(written, like):
    link = written(like, samples(rtt_s=0.25, waits_s={1: 0, 13: 0}))
    assert link_named(link).rtt_s == pytest.approx(0.25, rel=0.02)
    for interval in ("1 s", "13 s"):
        assert latency_s(link, interval=interval) == pytest.approx(0.25, rel=0.02)
    assert latency_s(link, "32 kB") == pytest.approx(0.2533, rel=0.03)


def test_the_catalogues_cell_does_not_hold_back_a_faster_link(written):
    link = written("wifi", samples(rtt_s=0.005, bps=200e6))
    assert latency_s(link, "2 MB") == pytest.approx(0.005 + 16e6 * IP / 200e6, rel=0.1)


def test_the_wait_of_an_upload_is_measured(written):
    link = written("lte", samples(large_s=0.13))
    assert latency_s(link, "32 kB") == pytest.approx(0.13, rel=0.02)
    assert latency_s(link) == pytest.approx(0.05, rel=0.02)


def test_a_wake_up_takes_the_place_of_the_catalogues(written):
    link = written("lte", samples(waits_s={1: 0, 3: 0.2, 12: 0.2}))
    found_s = [latency_s(link, interval=interval) for interval in ("1 s", "3 s", "12 s")]
    assert found_s == pytest.approx([0.05, 0.25, 0.25], rel=0.02)


def test_what_was_not_seen_stays_the_catalogues(written):
    link, lte = written("lte", samples(waits_s={1: 0, 12: 0})), link_named("lte")
    assert latency_s(link, interval="30 s") == pytest.approx(0.05 + 0.323, rel=0.02)
    spread = link_named(link).spread
    assert (spread.rtt, spread.up, spread.down) == (None, lte.spread.up, lte.spread.down)


def test_a_rate_that_was_watched_for_long_has_its_own_spread(written):
    assert link_named(written("lte", samples(bps=5e6))).spread is None


def test_one_place_is_exact_for_one_user_and_the_median_of_many(written):
    link = written("lte", samples())
    assert exchange(link).places.rtt is None
    segments = segments_of(exchange(link, **USERS))
    wifi, lte = (segment.scenario for segment in segments)
    assert (wifi.link.probed, len(lte.link.probed)) == ((), 1)
    assert lte.places == link_named("lte").places


def test_few_places_cannot_narrow_the_spread_but_many_can(written):
    alike = [samples(rtt_s) for rtt_s in (0.05, 0.051, 0.052, 0.053, 0.054)]
    assert exchange(written("lte", *alike[:2])).places.rtt == link_named("lte").places.rtt
    assert exchange(written("lte", *alike)).places.rtt.p90 == pytest.approx(1.04)


def test_the_answer_names_the_probe_and_its_file_settles_the_doubt(written):
    def answer(link):
        workload = {"loop": "closed", "interval": "1 s", "inferences": 8}
        scenario = exchange(link, workload=workload, require={"latency_p95": "80 ms"})
        return answers_of(profiler.predict(scenario, jobs=1))[0]

    before = answer("lte")
    assert not before.is_sure
    assert "`profiler probe --like lte --out FILE`" in before.risks[0]["measure"]
    after = answer(written(before.risks[0]["probe"], samples()))
    assert after.is_sure and after.choice


@pytest.mark.slow
def test_a_second_probe_is_not_told_to_take_the_place_of_the_first(written, command, tmp_path):
    scenario = tmp_path / "app.yaml"
    scenario.write_text(
        "model: {kind: exchange, request: 100 B, reply: 100 B}\n"
        "workload: {interval: 1 s}\n"
        "population: {links: {lte: 50 %, wifi: 50 %}}\n"
        "require: {latency_p95: 270 ms}\n"
    )
    first = written("wifi", samples(0.005))
    _, printed, errors = command("decide", scenario, "--set", f"link={first}")
    told = " ".join((printed + errors).split())
    assert "ask again with my-lte.yaml in place of lte under population.links" in told


@pytest.mark.parametrize(
    ("like", "rtt_s", "is_doubted"),
    [("lte", 0.002, True), ("lte", 0.05, False), ("wifi", 0.002, False)],
)
def test_a_phone_that_was_on_wifi_is_not_taken_for_cellular(written, like, rtt_s, is_doubted):
    said = " ".join(remarks(link_named(written(like, samples(rtt_s)))))
    assert ("too short for a cellular network" in said) is is_doubted
