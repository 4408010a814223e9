"""The `profiler` command. Each command imports what it needs late, so that --help is instant."""

import atexit
import gc
import sys

import typer

from profiler.base.cores import hold_accelerate
from profiler.base.errors import InputError, RunError
from profiler.cli import (
    audit,
    calibration,
    datasets,
    deploy,
    devices,
    experiments,
    init,
    probe,
    report,
    secrets,
)
from profiler.cli.console import tell
from profiler.cli.groups import ListingByJob
from profiler.cli.stdout import checked_stdout

# A paragraph that starts with \b keeps its lines as they are.
_OPENING = """\
Splitwatt tells you whether an inference should run on the phone or on a server, for time and for
battery. You describe your app in a YAML file, which is called a scenario.

\b
profiler run quickstart   Answer the question for an example.
profiler init             Write a scenario for your own app.
profiler COMMAND --help   Show the options of a command, with an example.
"""

app = typer.Typer(
    cls=ListingByJob,
    help=_OPENING,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.add_typer(experiments.app)
app.add_typer(report.app)
app.add_typer(calibration.app)
app.add_typer(probe.app)
app.add_typer(deploy.app)
app.add_typer(secrets.app)
app.add_typer(init.app)
app.add_typer(audit.app)
app.add_typer(datasets.app, name="datasets")
app.add_typer(devices.app, name="devices")


def _collect_rarely() -> None:
    """Spare the garbage collections among imports and at the exit, unless real work is timed.

    Rarer collections are longer, which would show in the times.
    """
    if not {"measure", "calibrate", "probe", "serve"}.intersection(sys.argv[1:2]):
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)


def main() -> None:
    """Run the command. Bad input exits with status 2, and a run that failed with 1."""
    hold_accelerate()
    _collect_rarely()
    try:
        with checked_stdout():
            app(prog_name="profiler")
    except OSError as error:
        tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
    except Exception as error:
        from protocol.errors import ModelError, ProtocolError

        if not isinstance(error, InputError | RunError | ProtocolError):
            raise
        tell(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError | ModelError) else 1)
