"""A chat's first tokens on real llama.cpp, beside what its own llama-bench log predicts.

It runs on one thread, and all its times are CPU times, so that other work matters little.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from profiler import load_scenario
from profiler.engine.simulating import simulated
from profiler.models.kinds import models_of
from profiler.models.setup import PRICED
from tests import llama
from tools.validation.live import profiler
from tools.validation.llm_live import tell_load

MODEL = (512, 4)
"""Its width and its layers."""
SYSTEM_TOKENS = 300
ANSWER_TOKENS = 100
TURNS = 6
REPEATS = 3
_DEPTHS = (0, 768)
_WORDS = range(300, 400)
"""Tokens of the model's vocabulary."""
_HOST = "127.0.0.1"
_LOADING_S = 60


class Case(NamedTuple):
    flash: bool
    """Whether both programs use flash attention. By default only llama-server does."""
    benched: tuple[int, ...]
    """The lengths of llama-bench's prompts."""
    turns: tuple[int, ...]
    """For each chat, the new tokens of a turn."""


CASES = (
    Case(flash=True, benched=(64, 256), turns=(100, 50)),
    # On a CPU, flash attention takes a much slower path for fewer than 64 tokens.
    Case(flash=True, benched=(32, 48), turns=(50,)),
    Case(flash=False, benched=(64, 256), turns=(100, 50)),
)


class Server(NamedTuple):
    port: int
    pid: int

    def cpu_s(self):
        """Of all its threads. Linux counts these nanoseconds more finely than its usual ticks."""
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


@contextmanager
def serving(model, flash):
    """llama-server, once it has loaded the model."""
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    command = [*llama.server_command(model, _HOST, port), "-fa", "on" if flash else "off"]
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
        said += ask(server, said, ANSWER_TOKENS - 1)
    return times_s


def bench(model, flash, test):
    """One record of llama-bench's log, less the share of its time for which it had no core."""
    options = f"-t 1 -r 4 -o json -fa {int(flash)} {test}"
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


def timed(model, case):
    """llama-bench's tests, and the first tokens of a chat for each length of its turns."""
    random = Random(1)
    lengths = [*(f"-p {tokens} -n 0" for tokens in case.benched), "-p 0 -n 32"]
    records = {f"{one} -d {depth}": [] for one in lengths for depth in _DEPTHS}
    chats = {tokens: [] for tokens in case.turns}
    with serving(model, case.flash) as server:
        for _ in range(REPEATS):  # in turn, so that both meet the same machine
            for test, own in records.items():
                own.append(bench(model, case.flash, test))
            for tokens, own in chats.items():
                own.append(chat(server, random, tokens))
    tell_load("chatting")
    tests = [sorted(own, key=itemgetter("avg_ns"))[REPEATS // 2] for own in records.values()]
    return tests, {tokens: np.median(own, axis=0) for tokens, own in chats.items()}


def calibrated(folder, model, tests):
    """A scenario whose phone and server both have this machine's rates."""
    document = {
        "device": "ideal",
        "server": {"base": "ideal", "distance": "local"},
        "link": {"base": "wired", "rtt": "0 ms"},
        "model": {
            "kind": "llm",
            "file": str(model),
            "history": True,
            "system_tokens": SYSTEM_TOKENS,
            "answer_tokens": ANSWER_TOKENS,
        },
        "workload": {"inferences": TURNS, "interval": "1 min", "session": {"inferences": TURNS}},
    }
    scenario = folder / "llm-chat.json"
    scenario.write_text(json.dumps(document))
    log = folder / "llm-chat-bench.json"
    log.write_text(json.dumps(tests))
    fitted = folder / "llm-chat-fitted.yaml"
    profiler("calibrate", scenario, "--from", log, "--out", fitted, "--force")
    document["server"]["language"] = load_scenario(fitted).to_dict()["device"]["language"]
    document["device"] = {"base": "ideal", "language": document["server"]["language"]}
    return document


def predicted(document, strategy, prompt_tokens):
    scenario = load_scenario(document, {"model.prompt_tokens": prompt_tokens})
    setup = models_of(scenario).setup(0, PRICED)
    return np.array(simulated(setup, strategy).tally.series[0].first_tokens_s)


def figures(folder: Path):
    model = llama.write_model(folder / "chat.gguf", *MODEL)
    for case in CASES:
        tests, chats = timed(model, case)
        way = f"flash attention {'on' if case.flash else 'off'}, from prompts of {case.benched}"
        document = calibrated(folder, model, tests)
        for tokens, real_s in chats.items():
            name = f"{TURNS} turns of {tokens} tokens, {way}"
            print(f"  {name}: llama.cpp {real_s.round(3)} s", file=sys.stderr)
            ours_s = {side: predicted(document, side, tokens) for side in ("device", "server")}
            for side, our_s in ours_s.items():
                print(f"  {name}: {side} {our_s.round(3)} s", file=sys.stderr)
            errors = np.abs(np.array(list(ours_s.values())) / real_s - 1)
            yield f"llama.cpp, first tokens of {name}", "worst", errors.max(), 0.2
