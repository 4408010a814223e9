import pytest


@pytest.fixture
def command(command):
    """With lines unwrapped."""

    def run(*arguments):
        status, *texts = command(*arguments)
        return status, *(" ".join(text.split()) for text in texts)

    return run


@pytest.fixture(autouse=True)
def nominal_rows(request):
    """These tests need no draws. The slow ones keep them, as some send their work to workers."""
    if not request.node.get_closest_marker("slow"):
        request.getfixturevalue("no_draws")
