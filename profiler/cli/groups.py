"""Sorts the commands by the job that they do, for `--help` and for the manual."""

from typing import Any, NamedTuple

from typer.core import TyperGroup


class CommandGroup(NamedTuple):
    """A heading, and the names of the commands that are listed under it."""

    title: str
    commands: tuple[str, ...]


GROUPS = (
    CommandGroup("Start", ("init", "scenarios")),
    CommandGroup("Get an answer", ("run", "predict", "crossover", "decide", "report")),
    CommandGroup("Check against reality", ("measure", "calibrate", "probe")),
    CommandGroup("Look things up", ("devices", "datasets")),
    CommandGroup(
        "Study and deploy the paper's protocol",
        ("accuracy", "audit", "train", "serve", "classify", "pads", "seal"),
    ),
)


def summary(help_text: str | None) -> str:
    """Return the first paragraph of a command's help, on one line."""
    paragraph = (help_text or "").partition("\n\n")[0]
    return " ".join(paragraph.split())


class Listing(TyperGroup):
    """Lists its commands with their whole summaries, where Typer would cut the long ones off."""

    def groups(self) -> tuple[CommandGroup, ...]:
        """Return the headings to list the commands under."""
        return (CommandGroup("Commands", tuple(self.commands)),)

    # The two arguments are Click's, which Typer imports or bundles, depending on its release.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Write each group under its heading, with all the summaries in one column."""
        width = max(map(len, self.commands))
        for group in self.groups():
            rows = [
                (name.ljust(width), summary(self.commands[name].help)) for name in group.commands
            ]
            with formatter.section(group.title):
                formatter.write_dl(rows)


class ListingByJob(Listing):
    """Lists the commands of `profiler` itself under the headings of `GROUPS`."""

    def groups(self) -> tuple[CommandGroup, ...]:
        """Return `GROUPS`."""
        return GROUPS
