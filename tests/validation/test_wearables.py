import numpy as np
import pytest
import yaml

from devices.catalogue import entries
from tools.refit.wearables import refitted_wearables
from tools.validation import wearables

pytest.importorskip("ai_edge_litert")


def test_the_catalogue_has_what_the_tool_makes(shared):
    for name, tree in refitted_wearables(shared).items():
        assert yaml.safe_load(entries("machines")[name].read_text()) == tree, name


@pytest.mark.slow
def test_models_that_were_left_out_meet_the_targets(shared):
    errors = wearables.errors(shared)
    assert len(errors) == 9
    assert (np.median(errors, axis=0) < [0.25, 0.25, 0.05]).all()
