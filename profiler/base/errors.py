"""The two ways in which a command ends badly."""


class InputError(Exception):
    """Something that you gave is wrong: a scenario, a file or an argument.

    The message names the file, the place in it and the cure. The command exits with status 2.
    """


class RunError(Exception):
    """The input was sound, but the run failed. The command exits with status 1."""
