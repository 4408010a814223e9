import re

import numpy as np
import pytest
from PIL import Image

from tools.validation import language, plots
from tools.validation.plots import Plot, Point

POINTS = [Point("Near", 10, 11), Point("Near", 100, 95), Point("Far", 2, 5000)]
PLOT = Plot("A title", "time (ms)", lambda _: POINTS)


def test_every_point_is_in_view_with_the_measurement_across():
    (axes,) = plots.figure_of(PLOT, POINTS).axes
    _, near, far = axes.collections
    assert near.get_offsets().tolist() == [[10, 11], [100, 95]]
    assert far.get_offsets().tolist() == [[2, 5000]]
    assert axes.get_xlabel() == "Measured time (ms)"
    assert axes.get_xlim() == axes.get_ylim()
    low, high = axes.get_xlim()
    assert low < 2
    assert high > 5000


def test_the_command_writes_a_small_picture(tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "SHARED", tmp_path)
    monkeypatch.setitem(plots.PLOTS, "made-up", PLOT)
    plots.main(["made-up", "--out", str(tmp_path)])
    path = tmp_path / "validation-made-up.png"
    with Image.open(path) as picture:
        assert picture.width == 800
    assert path.stat().st_size < 50_000


def test_the_page_shows_every_plot():
    page = (plots.ROOT / "docs/explanation/validation.md").read_text(encoding="utf-8")
    assert set(re.findall(r"images/validation-([\w-]+)\.png", page)) == set(plots.PLOTS)


def test_a_plot_has_the_error_that_is_printed(shared):
    points = plots.PLOTS["llm-servers"].points(shared)
    plotted = np.median([abs(point.predicted / point.measured - 1) for point in points])
    _, _, printed, _ = next(language.server_figures(language.batches_left_out(shared)))
    assert plotted == pytest.approx(printed)
