"""What `init` writes reaches a server in a cloud region."""

import pytest

from profiler.scenario.segments import segments_of
from tests.profiler.logs import printed
from tests.profiler.templates.samples import LAYERS, LLAMA_BENCH, comments_of, write


@pytest.mark.parametrize("source", ["llama-3.2-1b", "iris", "net.csv", "bench.log", "llama.md"])
def test_the_server_is_in_a_region_and_init_says_so(start, source):
    write("net.csv", LAYERS)
    write("bench.log", printed.ORT)
    write("llama.md", LLAMA_BENCH)
    told, scenario = start(source, "--device", "pixel6")
    for segment in segments_of(scenario):
        link = segment.scenario.link
        assert link.rtt_s == link.rtt_by_distance.region_s
        assert link.source_of("rtt").range
    for text in (told["assumed"][-1], comments_of(told["file"])):
        assert "cloud region" in text
