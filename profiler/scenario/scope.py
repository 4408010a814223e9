"""Which of a population's phones and links the scenario's own `device` and `link` speak for."""

from devices.specs.base import Spec


class Scope(Spec):
    """A scope records how the scenario's `device`, `link` or `server` was written."""

    bases: tuple[str, ...] = ()
    """It names these files and catalogue entries, the nearest first. If it names none, its settings
    apply to every segment of the population.
    """
    settings: tuple[str, ...] = ()
    """The scenario gives the values at these dotted paths."""
