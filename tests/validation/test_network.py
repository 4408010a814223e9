import pytest

from tools.validation import network


@pytest.mark.slow
def test_links_agree_with_the_references():
    figures = network.figures()
    held = [
        (check, statistic, error, target)
        for check, statistic, error, target, _ in figures
        if target
    ]
    assert len(held) == 16
    assert [line for line in held if line[2] > line[3]] == []
    assert all(error < naive for _, _, error, _, naive in figures)
