"""What `init` writes reaches a server in a cloud region."""

import pytest

import profiler
from profiler.scenario.segments import segments_of
from tests.profiler.logs import printed
from tests.profiler.templates.samples import LAYERS, LLAMA_BENCH, comments_of, write


@pytest.mark.parametrize("source", ["llama-3.2-1b", "iris", "net.csv", "bench.log", "llama.md"])
def test_the_server_is_in_the_cloud_and_init_says_so(start, source):
    write("net.csv", LAYERS)
    write("bench.log", printed.ORT)
    write("llama.md", LLAMA_BENCH)
    told, scenario = start(source, "--device", "pixel6")
    link = scenario.link
    ends_s = [link.rtt_s * factor for factor in link.source_of("rtt").range]
    assert link.rtt_s == pytest.approx(0.044)
    assert ends_s == pytest.approx([0.014, 0.094], rel=0.03)
    for text in (told["assumed"][-1], comments_of(told["file"])):
        assert "cloud region, a round trip of 44 ms" in text


def test_every_user_is_that_far_from_the_server(start):
    _, scenario = start(write("net.csv", LAYERS))
    links = {one.scenario.link.name: one.scenario.link for one in segments_of(scenario)}
    assert {name: link.rtt_s for name, link in links.items()} == {"wifi": 0.044, "lte": 0.061}
    assert all(link.source_of("rtt").range for link in links.values())


def test_a_named_link_goes_as_far_but_a_users_file_stays_as_it_is(start):
    assert start("iris", "--link", "5g")[1].link.rtt_s == pytest.approx(0.056)
    told, scenario = start("iris", "--link", write("mine.yaml", "base: wifi\n"), "--force")
    assert scenario.link.rtt_s == pytest.approx(0.004)
    assert "cloud" not in " ".join(told["assumed"])


@pytest.mark.slow
def test_a_first_token_takes_at_least_that_round_trip(start):
    start("llama-3.2-1b")
    scenario = profiler.load_scenario("llama-3.2-1b.yaml", {"strategies": ["server"]})
    (row,) = profiler.predict(scenario).rows
    assert row["first_token_s"]["mean"] > 0.044
