import json

import pytest

from profiler.deploy.server import server_halves


@pytest.mark.parametrize(
    ("server_weights", "stored_bytes"), [("resident", 0), ("reload", 50 * (8 + 1) * 4)]
)
def test_a_server_stores_only_what_it_reloads_itself(tmp_path, server_weights, stored_bytes):
    scenario, folder = tmp_path / "scenario.json", tmp_path / "files"
    folder.mkdir()
    model = {"hidden": 50, "weights": "reload", "server_weights": server_weights}
    datasets = [{"features": 8, "classes": 2}]
    scenario.write_text(
        json.dumps(
            {"datasets": datasets, "model": model, "strategies": ["device", "split", "masked"]}
        )
    )
    halves = server_halves(str(scenario), folder, (), (), {})
    assert [half.call.op for half in halves] == ["hidden", "masked"]
    assert sum(file.stat().st_size for file in folder.iterdir()) == stored_bytes


def test_flags_for_a_model_file_are_refused_with_only_a_scenario(command):
    status, _, errors = command("serve", "quickstart", "--dim", "batch=1")
    assert status == 2
    assert "--set model.dims" in errors
