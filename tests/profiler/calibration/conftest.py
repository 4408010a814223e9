import pytest

import profiler


@pytest.fixture
def written(monkeypatch):
    """Loads the scenario that `calibrate` wrote last, without the slow trip through YAML text."""
    trees = []

    def write_yaml(path, tree):
        trees.append(tree)
        path.touch()

    monkeypatch.setattr("profiler.report.exports.yaml_files.write_yaml", write_yaml)
    return lambda settings=(): profiler.load_scenario(trees[-1], settings)
