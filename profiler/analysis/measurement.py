"""The study on real sockets: its rows are measured, and so have no draws."""

import platform
from pathlib import Path
from tempfile import TemporaryDirectory

from profiler.analysis.evaluator import Method, Nominal, evaluate
from profiler.analysis.study import collected
from profiler.base.errors import InputError, RunError
from profiler.base.notes import Note
from profiler.base.progress import Progress, quiet
from profiler.engine.measurement import endpoint
from profiler.engine.measurement.address import access_to
from profiler.engine.measurement.bench import Bench, sends_unmasked
from profiler.engine.measurement.endpoint_bench import EndpointBench
from profiler.models.setup import Setup, Use
from profiler.results.document import Results
from profiler.results.rows import Samples
from profiler.scenario.schema import Scenario
from profiler.sweeps.execution import Execution, Folder, stored
from profiler.sweeps.inputs import Watch
from profiler.sweeps.tasks import Outcome, Task, describe, sharing_models, tasks_of
from protocol.errors import ProtocolError


def measure(
    scenario: Scenario,
    *,
    server: str | None = None,
    token: str | None = None,
    ca_file: str | None = None,
    insecure: bool = False,
    out: Folder | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Results:
    """Run a scenario for real with this machine as the phone, as `profiler measure` does.

    This function runs its own event loop, so in a notebook you must call it in a thread.

    Args:
        scenario: The scenario to run, from `load_scenario`.
        server: The URL of a server that serves the same scenario. Without it, a server is started
            on this machine. For a language model, give an OpenAI-compatible endpoint; only the
            strategy `server` is then measured.
        token: The bearer token that the server asks for, or the key of the endpoint.
        ca_file: A file of certificates to trust for `wss://` and `https://`.
        insecure: Allow a token or unmasked inputs to go to another machine with no TLS.
        out: A folder in which each case is stored as it finishes. If the run is interrupted, the
            same call resumes it.
        force: Replace any results that `out` already holds.
        progress: A function that is told how far the work has come, as in `simulate`.

    Returns:
        The results, in the same shape as those of `simulate`.

    Raises:
        InputError: An argument is wrong, or the scenario cannot be run for real.
        RunError: The run failed.
        protocol.ProtocolError: The server cannot be reached, or it refuses the requests.
    """
    with TemporaryDirectory(prefix="splitwatt-") as folder:
        use = Use("live", Path(folder))
        tasks = tasks_of(scenario, use)
        each = [task.case.scenario for task in tasks]
        bench_type = Bench
        access = None
        notes: list[str] = []
        if endpoint.asks_endpoint(each):
            access = endpoint.endpoint_at(server, token, ca_file, insecure=insecure)
            server = access.url
            tasks = [task.of(endpoint.at_endpoint(task.case.scenario, access)) for task in tasks]
            notes += endpoint.left_out(each)
            bench_type = EndpointBench
        elif server:
            unmasked = sends_unmasked(each)
            access = access_to(server, token, ca_file, unmasked=unmasked, insecure=insecure)
        watch = Watch(tasks)
        mode = f"measured on {platform.node()} against {server}"
        with stored(
            Execution(out=out, force=force), mode, scenario, tasks, repeatable=False
        ) as store:
            outcomes = store.outcomes() if store else {}
            earlier = len(outcomes)
            groups = sharing_models(tasks, use).values()
            places = [place for group in groups for place in group if place not in outcomes]
            left = [tasks[place].case.scenario for place in places]
            samples: dict[int, list[Samples]] = {}
            bench = bench_type(scenario, left, Path(folder), access, progress)
            bench.notes += notes
            with bench:
                for place in places:
                    bench.samples = samples[place] = []
                    outcomes[place] = _measured(tasks[place], use, bench)
                    watch.check()
                    if store:
                        store.add([(place, outcomes[place])])
            ordered = [outcomes[place] for place in range(len(tasks))]
            results, _ = collected("measured", scenario, tasks, ordered)
            results._samples = [
                samples[place][turn] if place in samples else None
                for place, outcome in enumerate(ordered)
                for turn in range(len(outcome.evaluations))
            ]
            if earlier:
                results.note(
                    f"{earlier:,} of {len(tasks):,} cases were measured earlier, "
                    "by a run that was cut short."
                )
            if store:
                store.finish(results)
            return results


def _measured(task: Task, use: Use, bench: Bench) -> Outcome:
    def nominal(setup: Setup, name: str) -> Nominal:
        row = bench.row(setup, name)
        return Nominal(row, bench.samples[-1])

    try:
        outcome = evaluate(task, use, Method(nominal))
    except (InputError, RunError, ProtocolError):
        # The fault is in the server or the way to it, which all cases need.
        raise
    except Exception as error:
        return Outcome([], [], describe(task.case.scenario, error))
    return outcome._replace(notes=[*outcome.notes, *map(Note, bench.notes)])
