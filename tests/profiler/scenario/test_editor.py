import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import profiler
from profiler.scenario.editor import SCHEMA_NAME, json_schema
from profiler.scenario.overlay import shipped_folder, shipped_scenarios

STARTER = Path(profiler.__file__).parent / "cli" / "starter.yaml"
SHIPPED = json.loads((shipped_folder() / SCHEMA_NAME).read_text())
VALIDATOR = jsonschema.Draft202012Validator(SHIPPED)


def meanings_of(schema):
    """The rest of a schema differs a little from one release of pydantic to the next."""
    return {
        name: {key: value["description"] for key, value in part.get("properties", {}).items()}
        for name, part in (schema["$defs"] | {"": schema}).items()
    }


def test_the_shipped_schema_is_a_valid_one():
    assert jsonschema.validators.validator_for(SHIPPED) is type(VALIDATOR)
    VALIDATOR.check_schema(SHIPPED)


def test_the_shipped_schema_has_every_key_with_its_meaning():
    assert meanings_of(SHIPPED) == meanings_of(json_schema()), "it is stale: run make docs"


@pytest.mark.parametrize(
    "path", [STARTER, *shipped_scenarios().values()], ids=lambda path: path.stem
)
def test_it_accepts_shipped_scenarios_as_written_and_as_resolved(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text()))
    VALIDATOR.validate(profiler.load_scenario(path).to_dict())


@pytest.mark.parametrize(
    "text", ["linc: wifi", "link: {rtt: 20}", "model: {hiden: 5}", "transport: {encoding: xml}"]
)
def test_it_catches_slips(text):
    with pytest.raises(jsonschema.ValidationError):
        VALIDATOR.validate(yaml.safe_load(text))
