"""The JSON Schema that editors check scenario files against.

`python -m profiler.scenario.editor` prints it, and `make docs` stores it among the scenarios.
"""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema
from typing_extensions import override

from devices import catalogue
from devices.specs.base import key_of
from profiler.base.docstrings import attribute_docstrings
from profiler.scenario.documents import Tree
from profiler.scenario.overlay import ENTRIES
from profiler.scenario.percentiles import QUANTITIES
from profiler.scenario.schema import Scenario

SCHEMA_NAME = "scenario.schema.json"
SCENARIO_BASE = (
    "The scenario starts from this one, and changes only the keys that it gives. "
    "Give a file, or a name from `profiler scenarios`."
)
ENTRY_BASE = (
    "The entry starts from this one, and changes only the keys that it gives. "
    "Give a file, or a name from `profiler devices list`."
)


class _WithMeanings(GenerateJsonSchema):
    """Describes each key by the docstring under its field."""

    @override
    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        made = super().model_schema(schema)
        keys = made["properties"]
        for field, meaning in attribute_docstrings(schema["cls"]).items():
            if key_of(field) in keys:
                keys[key_of(field)]["description"] = " ".join(meaning.split())
        return made


def json_schema() -> Tree:
    """The schema of a resolved scenario, loosened, since any key may come from a base."""
    schema: Tree = _loosened(Scenario.model_json_schema(schema_generator=_WithMeanings))
    keys = schema["properties"]
    parts = schema["$defs"]
    text = {"type": "string"}
    for key, (shelf, default) in ENTRIES.items():
        named = text | {"examples": list(catalogue.entries(shelf))}
        entry_keys = parts[keys[key]["$ref"].rpartition("/")[2]]["properties"]
        entry_keys["base"] = named | {"description": ENTRY_BASE}
        keys[key] = _widened(keys[key], named) | {"default": default}
    keys["base"] = text | {"description": SCENARIO_BASE}
    keys["model"]["anyOf"] = keys["model"].pop("oneOf")
    keys["server_model"]["anyOf"] = [*keys["model"]["anyOf"], {"type": "null"}]
    parts["Options"]["additionalProperties"] = {"type": "object"}  # those of plugins
    for name in ("Estimator", "SklearnModel"):
        members = parts[name]["properties"]["members"]
        members["items"] = {"anyOf": [text, members["items"]]}
    for key in ("devices", "links"):
        members = parts["Population"]["properties"][key]
        share = parts["Member"]["properties"]["share"]["anyOf"][0]
        members["additionalProperties"] = {"anyOf": [share, members["additionalProperties"]]}
    keys["datasets"]["items"] = {"anyOf": [text, keys["datasets"]["items"]]}
    keys["sweep"] = _widened(keys["sweep"], keys["sweep"]["items"], {"type": "null"})
    for key in QUANTITIES:
        value = parts["Link"]["properties"][key]
        percentiles = {"type": "object", "additionalProperties": {"anyOf": value["anyOf"]}}
        parts["Link"]["properties"][key] = _widened(value, percentiles)
    for name in ("LayersModel", "LayersStage"):
        table = parts[name]["properties"]
        table["layers"] = _widened(table["layers"], text)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Splitwatt scenario",
    } | schema


def _widened(key: Tree, *other_forms: Tree) -> Tree:
    """The schema of a key that may also be written in other forms."""
    own_form = {word: value for word, value in key.items() if word != "description"}
    return {"anyOf": [*other_forms, own_form], "description": key["description"]}


def _loosened(node: Any, *, names: bool = False) -> Any:
    """`names` is true where the keys are those of a scenario, and not the schema's own words."""
    if isinstance(node, list):
        return [_loosened(item) for item in node]
    if not isinstance(node, dict):
        return node
    dropped: tuple[str, ...] = () if names else ("required", "title", "discriminator")
    if not names and "anyOf" in node and isinstance(node.get("default"), int | float):
        # A quantity's default is in SI units with none written, which a file could not say.
        dropped += ("default",)
    return {
        key: _loosened(value, names=not names and key == "properties")
        for key, value in node.items()
        if key not in dropped
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
