"""Sorts the commands by the job that they do, for `--help` and for the manual."""

from typing import Any, NamedTuple

from typer.core import TyperGroup


class Group(NamedTuple):
    """A heading, and the names of the commands that are listed under it."""

    title: str
    commands: tuple[str, ...]


GROUPS = (
    Group("Start", ("init", "scenarios")),
    Group("Get an answer", ("run", "predict", "crossover", "decide", "report")),
    Group("Check against reality", ("measure", "calibrate", "probe")),
    Group("Look things up", ("devices", "datasets")),
    Group(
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

    def groups(self) -> tuple[Group, ...]:
        """Return the headings to list the commands under."""
        return (Group("Commands", tuple(self.commands)),)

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

    def groups(self) -> tuple[Group, ...]:
        """Return `GROUPS`."""
        return GROUPS
