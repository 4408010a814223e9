import json

import pytest


@pytest.fixture
def scenario_file(tmp_path):
    def write(**keys):
        path = tmp_path / "trial.yaml"
        shape = {"name": "shape", "features": 50, "classes": 3}
        path.write_text(json.dumps({"datasets": [shape], "workload": {"inferences": 5}} | keys))
        return path

    return write
