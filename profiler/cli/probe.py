"""`profiler probe`: its flags, and the way from a phone's samples to a link file."""

import shlex
import sys
from pathlib import Path
from secrets import token_urlsafe
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from profiler.base.errors import InputError
from profiler.base.outputs import writable
from profiler.cli import flags
from profiler.cli.console import console, emit, tell

if TYPE_CHECKING:
    from devices.specs.link import Link
    from profiler.scenario.schema import Scenario

app = Typer()
_LEAST_BYTES, _MOST_BYTES = 2e6, 1e9


@app.command()
def probe(
    out: Annotated[Path, Option(metavar="FILE", help="The link file to write.")],
    source: Annotated[
        str | None,
        Argument(
            metavar="[SCENARIO]",
            help="Also replay this scenario's requests, and compare them with the prediction.",
        ),
    ] = None,
    like: Annotated[
        str | None,
        Option(
            metavar="LINK",
            help="The catalogue link whose radio the phone is using, such as lte. "
            "By default it is the scenario's, or else wifi.",
        ),
    ] = None,
    add: Annotated[
        bool, Option("--add", help="Add this phone or place to those in the file.")
    ] = False,
    host: Annotated[str, Option(help="The address to listen on.")] = "0.0.0.0",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on.")] = 8765,
    public: Annotated[
        str | None,
        Option(metavar="HOST", help="The name to print, if phones reach this machine by another."),
    ] = None,
    seconds: Annotated[
        float, Option(min=1, max=600, metavar="S", help="About how long to measure for.")
    ] = 60,
    data: Annotated[str, Option(metavar="SIZE", help="The most data to use.")] = "20MB",
    settings: flags.Settings = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Measure a phone's link to this machine, from the phone's browser.

    Run it where your server runs, and open the address that it prints on the phone. The token in
    that address is $SPLITWATT_TOKEN, or else random.

    Example: profiler probe --like lte --out link.yaml

    Example: profiler probe mine.yaml --add --out link.yaml
    """
    import asyncio

    from devices.specs.units import SIZE
    from profiler.models.loader import load_scenario
    from profiler.probe.estimates import estimate
    from profiler.probe.links import link_of
    from profiler.probe.plan import take_samples
    from profiler.probe.replays import compare, replays_of
    from profiler.probe.server import Site, first_phone
    from profiler.report.exports.yaml_files import write_yaml
    from profiler.report.probe import figures, link_file, remarks
    from profiler.report.terminal import show_command, show_lines

    most_bytes = flags.amount("--data", SIZE, data)
    if not _LEAST_BYTES <= most_bytes <= _MOST_BYTES:
        raise InputError(f"--data: give from {SIZE.show(_LEAST_BYTES)} to {SIZE.show(_MOST_BYTES)}")
    if settings and not source:
        raise InputError("--set changes a scenario; name one, as in: profiler probe mine.yaml")
    if out.is_file() and not (add or force):
        raise InputError(
            f"{out}: already there; add a place with --add, or replace it with --force"
        )
    writable(out, force=True)
    scenario = load_scenario(source, settings or []) if source else None
    start = _start(out if add and out.exists() else None, like, scenario)
    replays = replays_of(scenario, start, seconds, most_bytes) if scenario else []
    site = Site(host, port, flags.token() or token_urlsafe(12), public)
    replay_s = sum(sum(one.order.pauses_s) for one in replays)
    terms = (
        f"This takes about {seconds + replay_s:.0f} seconds, and uses at most "
        f"{SIZE.show(most_bytes)} of data. Keep the page in view, with the screen on."
    )

    async def measure() -> None:
        async with first_phone(site, most_bytes, terms, lambda urls: _invite(urls, terms)) as phone:
            tell("A phone has connected. Measuring...")
            samples = await take_samples(phone, start, seconds, [one.order for one in replays])
            found = estimate(samples, start)
            here = link_of(start, [found.place], found.ranges)
            timed = zip(replays, samples.replays_s, strict=True)
            comparisons = [compare(one, times_s, here) for one, times_s in timed]
            link = link_of(start, [*start.probed, found.place], found.ranges)
            write_yaml(out, link_file(link))
            rows = list(figures(found, comparisons))
            await phone.finish("Done. You can close this page.", rows)
        if as_json:
            place = {key: getattr(found.place, key) for key in ("rtt_s", "up_bps", "down_bps")}
            emit({"file": str(out), **place, "replays": [one.to_json() for one in comparisons]})
            return
        show_lines(console(), [*(f"{name}: {value}" for name, value in rows), *remarks(link)])
        show_command(console(), "Use it with:", f"--set {shlex.quote(f'link={out}')}")

    asyncio.run(measure())


def _start(earlier: Path | None, like: str | None, scenario: "Scenario | None") -> "Link":
    """The link that the measurements go over, under the name of its catalogue link."""
    from profiler.models.loader import load_scenario
    from profiler.probe.links import catalogue_link
    from profiler.scenario.segments import catalogue_link_of

    if earlier is None:
        return catalogue_link(like or (scenario and catalogue_link_of(scenario)) or "wifi")
    holder = load_scenario({"link": str(earlier.absolute()), "model": {"kind": "exchange"}})
    name = catalogue_link_of(holder)
    if not (name and holder.link.probed):
        raise InputError(
            f"{earlier}: no probe wrote this file, so --add cannot add to it; name another"
        )
    if like not in (None, name):
        raise InputError(
            f"{earlier}: its places are on {name}; keep those on {like} in another file"
        )
    return holder.link.with_field("name", name)


def _invite(urls: list[str], terms: str) -> None:
    import segno

    tell(f"Open this address on the phone, or scan the code: {urls[0]}")
    segno.make_qr(urls[0]).terminal(sys.stderr, compact="utf" in sys.stderr.encoding.lower())
    for url in urls[1:]:
        tell(f"This machine is also at {url}")
    tell(terms)
