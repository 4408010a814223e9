"""`profiler devices`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option, Typer

from profiler.base.errors import InputError
from profiler.base.outputs import writable, write_file
from profiler.cli import flags
from profiler.cli.console import answer, tell
from profiler.cli.groups import Listing

if TYPE_CHECKING:
    from devices.android.machine import Imported
    from devices.specs.link import Link
    from devices.specs.machine import Machine

app = Typer(
    cls=Listing, help="List, inspect and import phones, servers and links.", no_args_is_help=True
)


def _keys_of(reference: str) -> set[str]:
    """The keys of a catalogue entry or a file, with those of its bases."""
    from devices.catalogue import entries
    from profiler.scenario.documents import read_document
    from profiler.scenario.overlay import catalogue_name, find

    catalogue = entries("machines") | entries("links")
    keys: set[str] = set()
    seen = set()
    base: object = reference
    while base and isinstance(base, str):
        path = find(catalogue_name(base), catalogue, "device or link")
        if path.resolve() in seen:
            break
        seen.add(path.resolve())
        document = read_document(path)
        keys |= document.keys()
        base = document.get("base")
    return keys


def _kind_of(reference: str) -> "type[Machine | Link]":
    """A catalogue name is known by its shelf, and a file by its keys."""
    from devices.catalogue import entries
    from devices.specs.base import key_of
    from devices.specs.link import Link
    from devices.specs.machine import Machine

    if reference in entries("links"):
        return Link
    if reference in entries("machines"):
        return Machine
    keys = _keys_of(reference)
    kinds: list[type[Machine | Link]] = [Machine, Link]
    return max(kinds, key=lambda kind: len(keys & set(map(key_of, kind.model_fields))))


def _load(reference: str) -> "Machine | Link":
    """Read a catalogue entry or a file as a scenario would."""
    from pydantic import ValidationError

    from devices.specs.link import Link
    from profiler.scenario.documents import place_of
    from profiler.scenario.overlay import entry
    from profiler.scenario.problems import from_validation

    kind = _kind_of(reference)
    tree = entry("link" if kind is Link else "device", reference)
    try:
        return kind.model_validate(tree)
    except ValidationError as error:
        problem = from_validation(error, kind)
        place = place_of(tree, problem.path.split(".")) or reference
        raise InputError(f"{place}: {problem}") from None


def _units(entry: "Machine") -> dict[str, list[str]]:
    """The precisions of each unit."""
    return {unit: list(entry.rates_on(unit)) for unit in entry.units}


def _units_text(entry: "Machine") -> str:
    return ", ".join(f"{unit} ({', '.join(has)})" for unit, has in _units(entry).items())


@app.command("list")
def list_all(as_json: flags.Json = False) -> None:
    """List the phones, wearables, servers and links in the catalogue.

    Example: profiler devices list
    """
    from devices.catalogue import entries
    from profiler.report.terminal import Printed, table

    loaded = {name: cast("Machine", _load(name)) for name in entries("machines")}
    machines = [
        {"name": name, "description": one.description, "units": _units(one)}
        for name, one in loaded.items()
    ]
    links = [{"name": name, "description": _load(name).description} for name in entries("links")]
    rows = [[name, f"{one.description}\nUnits: {_units_text(one)}"] for name, one in loaded.items()]
    lines: list[Printed] = [
        table(["machine", "description"], rows, left=2),
        "",
        table(["link", "description"], [list(item.values()) for item in links], left=2),
        "\nTo see the constants of one, with their sources: profiler devices show NAME",
    ]
    answer(as_json, {"machines": machines, "links": links}, lines)


@app.command()
def show(
    name: Annotated[
        str,
        Argument(
            metavar="NAME_OR_FILE", help="A name from `devices list`, a chip, or a YAML file."
        ),
    ],
    as_json: flags.Json = False,
    as_yaml: Annotated[bool, Option("--yaml", help="Write a self-contained file to edit.")] = False,
) -> None:
    """Show each constant of a machine or a link, with its plausible range and its source.

    Example: profiler devices show pixel6 --yaml > my-phone.yaml
    """
    from devices.catalogue import entries
    from devices.specs.link import Link
    from profiler.report.constants import constant_lines, constants

    if as_json and as_yaml:
        raise InputError("give --json or --yaml, not both")
    entry = _load(name)
    if as_yaml:
        from profiler.report.exports.yaml_files import entry_yaml

        print(entry_yaml(entry), end="")
        return
    listed = constants(entry)
    document = {
        "name": entry.name,
        "kind": "link" if isinstance(entry, Link) else "machine",
        "description": entry.description,
        "constants": [constant.to_json() for constant in listed],
    }
    lines = [f"{entry.name}: {entry.description}" if entry.description else entry.name]
    if not isinstance(entry, Link):
        if entry.aliases and entry.name in entries("machines"):
            lines.append(f"It also goes by {', '.join(entry.aliases)}.")
        lines += [f"It has {entry.cpu.describe()}.", f"Its units are {_units_text(entry)}."]
        if entry.wearable:
            lines.append("To pair it with a phone, write `link: ble` and `server: pixel8`.")
    answer(as_json, document, [*lines, *constant_lines(listed)])


@dataclass(frozen=True)
class _ProfileFlags:
    cluster: Annotated[
        int | None,
        Option(
            metavar="N", help="The CPU cluster that runs inferences. By default it is the fastest."
        ),
    ] = None
    cores: Annotated[
        int | None, Option(metavar="N", help="The number of cores in that cluster.")
    ] = None
    capacity: Annotated[
        str | None, Option(metavar="CHARGE", help="The battery's capacity, as in 5060mAh.")
    ] = None
    voltage: Annotated[
        str | None,
        Option(metavar="VOLTS", help="The battery's mean voltage. By default it is 3.845V."),
    ] = None
    mac: Annotated[
        str | None,
        Option(metavar="TIME", help="The time of one multiply-add in plain loops, as in 1.2ns."),
    ] = None
    storage_rate: Annotated[
        str | None,
        Option(metavar="RATE", help="How fast the phone reads its storage, as in 800MB/s."),
    ] = None
    memory: Annotated[str | None, Option(metavar="SIZE", help="The phone's memory, as in 8GB.")] = (
        None
    )
    like: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=(
                "The catalogue phone from which to copy whatever is still lacking. "
                "By default it is pixel5, or nexus6 for a profile in an older format."
            ),
        ),
    ] = None


@app.command("import")
@flags.grouped
def import_xml(
    xml: Annotated[Path, Argument(metavar="XML", help="An Android power_profile.xml.")],
    out: Annotated[Path, Option(metavar="FILE", help="The machine file to write.")],
    options: _ProfileFlags,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    """Make a machine file from an Android power profile.

    Whatever the profile lacks comes from these options, or is assumed.

    Example: profiler devices import power_profile.xml --out phone.yaml --capacity 5060mAh
    """
    from pydantic import ValidationError

    from devices.android.machine import ImportOptions, import_profile
    from devices.android.profile import ProfileError
    from profiler.report.exports.yaml_files import entry_yaml
    from profiler.scenario.problems import from_validation

    given = {key: value for key, value in asdict(options).items() if value is not None}
    try:
        made = import_profile(xml, ImportOptions.model_validate(given))
    except ValidationError as error:
        problem = from_validation(error, ImportOptions)
        raise InputError(f"--{problem.path.replace('_', '-')}: {problem.text}") from None
    except ProfileError as error:
        raise InputError(f"{xml}: {error}") from None
    if out.exists() and out.samefile(xml):
        raise InputError(f"{out}: this is the profile itself; name another file")

    notes = _notes(made)
    words = "".join(f" --{key.replace('_', '-')} {value}" for key, value in given.items())
    command = f"Made by: profiler devices import {xml.name}{words}"
    warnings = [f"Warning: {warning}." for warning in made.warnings]
    text = entry_yaml(made.machine, [command, *notes, *warnings])
    write_file(writable(out, force=force), text)
    for warning in made.warnings:
        tell(f"warning: {xml.name}: {warning}")
    sources = made.machine.sources
    document = {
        "path": str(out),
        "cluster": made.cluster.number,
        "link": made.link,
        "assumed": [path for path, one in sources.items() if one and one.basis == "assumed"],
        "warnings": made.warnings,
    }
    answer(as_json, document, [f"Wrote {out}. Use it in a scenario as `device: {out}`.", *notes])


def _notes(made: "Imported") -> list[str]:
    notes = [f"Inferences run on {made.cluster}."]
    notes += [f"For {other}, import with --cluster {other.number}." for other in made.others]
    if made.link:
        notes += [
            "Cellular power belongs to the link. For this profile's modem, put this in a scenario:",
            f"  link: {made.link}",
        ]
    return notes
