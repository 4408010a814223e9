"""A chat's first tokens on real llama.cpp, beside what its own llama-bench log predicts.

It runs on one thread, and all its times are CPU times, so that other work matters little.

The rates are fitted to the tests that `calibrate` suggests for each chat. llama-bench's default
tests do not serve: unlike it, llama-server uses flash attention by default, and on a CPU that is
several times slower for fewer than 64 new tokens.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from profiler import load_scenario
from profiler.engine.simulation import simulated
from profiler.models.kinds import models_of
from profiler.models.llm.benchmark import GENERATED_TOKENS, benchmark_for
from profiler.models.setup import PRICED
from tests import llama
from tools.validation.live import profiler
from tools.validation.llm_live import tell_load

MODEL = {"width": 576, "layers": 30, "queries": 3, "inner": 1536, "vocabulary": 49_152}
"""The proportions of SmolLM2 135M."""
SYSTEM_TOKENS = 300
PROMPT_TOKENS = (50, 100)
"""On a CPU, flash attention takes a much slower path for fewer than 64 tokens."""
ANSWER_TOKENS = 150
TURNS = 6
_WORDS = range(300, 400)
"""Tokens of the model's vocabulary."""
_HOST = "127.0.0.1"
_LOADING_S = 60


class Server(NamedTuple):
    port: int
    pid: int

    def cpu_s(self):
        """Of all its threads. Linux counts these nanoseconds more finely than its usual ticks."""
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


@contextmanager
def serving(model):
    """llama-server, once it has loaded the model."""
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    command = llama.server_command(model, _HOST, port)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            deadline_s = time.monotonic() + _LOADING_S
            while not is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline_s:
                    raise RuntimeError("llama-server did not start")
                time.sleep(0.1)
            yield Server(port, process.pid)
        finally:
            process.kill()


def is_ready(port):
    with suppress(OSError), closing(HTTPConnection(_HOST, port)) as client:
        client.request("GET", "/health")
        return client.getresponse().status == 200
    return False


def ask(server, prompt, answer_tokens):
    """The answer. Both texts are lists of tokens."""
    request = {
        "prompt": prompt,
        "n_predict": answer_tokens,
        "cache_prompt": True,
        "ignore_eos": True,
        "return_tokens": True,
        "temperature": 0,
    }
    with closing(HTTPConnection(_HOST, server.port)) as client:
        client.request("POST", "/completion", json.dumps(request))
        answer = json.load(client.getresponse())["tokens"]
    assert len(answer) == answer_tokens
    return answer


def chat(server, random, prompt_tokens):
    """The server's CPU seconds for each turn's first token. It has seen the system prompt."""
    said = random.choices(_WORDS, k=SYSTEM_TOKENS)
    ask(server, said, 1)
    times_s = []
    for _ in range(TURNS):
        said += random.choices(_WORDS, k=prompt_tokens)
        start_s = server.cpu_s()
        said += ask(server, said, 1)
        times_s.append(server.cpu_s() - start_s)
        # Reading an answer leaves the same cache as making it, in much less time.
        said += random.choices(_WORDS, k=ANSWER_TOKENS - 2)
        said += ask(server, said, 1)
    return times_s


def bench(model, test):
    """One record of llama-bench's log, less the share of its time for which it had no core."""
    options = f"-t 1 -r 1 -o json -fa 1 {test}"
    before = os.times()
    output = subprocess.check_output(
        ["llama-bench", "-m", str(model), *options.split()], stderr=subprocess.DEVNULL
    )
    after = os.times()
    cpu_s = after.children_user + after.children_system
    cpu_s -= before.children_user + before.children_system
    share = min(cpu_s / (after.elapsed - before.elapsed), 1)
    (record,) = json.loads(output)
    return record | {"avg_ns": round(record["avg_ns"] * share), "avg_ts": record["avg_ts"] / share}


def benched(model, benchmark):
    """The tests of the command that Splitwatt suggests, one at a time."""
    lengths = f"-p {benchmark.prompt_tokens} -n 0", f"-p 0 -n {GENERATED_TOKENS}"
    return [bench(model, f"{one} -d {depth}") for depth in benchmark.depths for one in lengths]


def conversation(model, prompt_tokens):
    return {
        "device": "ideal",
        "server": {"base": "ideal", "distance": "local"},
        "link": {"base": "wired", "rtt": "0 ms"},
        "model": {
            "kind": "llm",
            "file": str(model),
            "history": True,
            "system_tokens": SYSTEM_TOKENS,
            "prompt_tokens": prompt_tokens,
            "answer_tokens": ANSWER_TOKENS,
        },
        "workload": {"inferences": TURNS, "interval": "5 min", "session": {"inferences": TURNS}},
    }


def calibrated(folder, document, tests):
    """The scenario, with this machine's rates on both its phone and its server."""
    scenario = folder / "llm-chat.json"
    scenario.write_text(json.dumps(document))
    log = folder / "llm-chat-bench.json"
    log.write_text(json.dumps(tests))
    fitted = folder / "llm-chat-fitted.yaml"
    profiler("calibrate", scenario, "--from", log, "--out", fitted, "--force")
    rates = {"language": load_scenario(fitted).to_dict()["device"]["language"]}
    sides = {"device": {"base": "ideal"} | rates, "server": document["server"] | rates}
    return load_scenario(document | sides, {"transport.timeout": "1 min"})


def predicted(scenario, strategy):
    setup = models_of(scenario).setup(0, PRICED)
    return np.array(simulated(setup, strategy).tally.series[0].first_tokens_s)


def figures(folder: Path):
    model = llama.write_model(folder / "chat.gguf", **MODEL)
    for tokens in PROMPT_TOKENS:
        document = conversation(model, tokens)
        tests = benched(model, benchmark_for(load_scenario(document)))
        with serving(model) as server:
            real_s = np.array(chat(server, Random(1), tokens))
        tell_load("chatting")
        scenario = calibrated(folder, document, tests)
        name = f"{TURNS} turns of {tokens} tokens"
        print(f"  {name}: llama.cpp {real_s.round(3)} s", file=sys.stderr)
        ours_s = {side: predicted(scenario, side) for side in ("device", "server")}
        for side, our_s in ours_s.items():
            print(f"  {name}: {side} {our_s.round(3)} s", file=sys.stderr)
        errors = np.abs(np.array(list(ours_s.values())) / real_s - 1)
        yield f"llama.cpp, first tokens of {name}", "worst", errors.max(), 0.2
