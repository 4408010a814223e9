"""A scenario for a neural network that can be cut: an ONNX or TFLite file, or a table of layers."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from devices.specs.units import SIZE
from profiler.base.errors import InputError
from profiler.models.layered.graph import graph_model
from profiler.scenario.documents import Tree
from profiler.scenario.table.entries import table_notes, table_rows, table_warnings
from profiler.templates import examples
from profiler.templates.graph_files import batches_of, inputs_of
from profiler.templates.paths import reference
from profiler.templates.records import CALLED, Draft, InitRequest, InitSource
from profiler.templates.text import counted
from protocol.errors import UnknownOperator
from protocol.layered.model import Binding

if TYPE_CHECKING:
    from protocol.layered.graph.chain import LayeredGraph

_SERVER = {"base": "desktop", "price": "0.40 USD/h"}
_IMAGE_VALUES = 224 * 224 * 3


def of_graph(source: InitSource, request: InitRequest) -> Draft:
    """A batch is bound to 1. Any other dynamic dimension needs a size from the user."""
    given = request.binding
    batches = batches_of(source.path, inputs_of(source, given), dict(given.dims))
    binding = given._replace(dims=(*batches.items(), *given.dims))
    graph, model = graph_entry(source, binding, request.out)
    sent = SIZE.show(graph.input.size("float32"))
    reply = SIZE.show(graph.boundary(len(graph.layers)).size("float32"))
    assumed = [f"The dimension {name} is a batch, and has the size 1." for name in batches]
    assumed += [
        f"The input travels uncompressed, as {sent}, and the reply as {reply} "
        "(see model.compressed and model.reply).",
        unit_assumed(request),
    ]
    name = f"In {source.name}, {binding.member}" if binding.member else source.name
    read = f"{name} is {CALLED[source.kind]} of {counted(len(graph.layers), 'layer')}."
    return draft_of(read, assumed, model, request)


def graph_entry(source: InitSource, binding: Binding, out: Path) -> tuple["LayeredGraph", Tree]:
    """The graph, and the keys by which the scenario `out` describes it."""
    try:
        graph = graph_model(source.kind, source.path.absolute(), binding, {})
    except UnknownOperator as error:
        raise InputError(
            f"{error}\n`init` has no flag for that key. Write a scenario that has it, starting with "
            f"`model: {{kind: {source.kind}, file: FILE}}`."
        ) from None
    stated = binding._asdict() | {"dims": dict(binding.dims), "fixed": dict(binding.fixed)}
    model = {"kind": source.kind, "file": reference(source.path, out)}
    return graph, model | {key: value for key, value in stated.items() if value}


def of_table(source: InitSource, request: InitRequest) -> Draft:
    """A table does not give the size of its input, so that of a usual image stands in."""
    path = source.path
    try:
        entries = table_rows(str(path.absolute()))
    except ValueError as error:
        hint = "It was read as a table of layers; a dataset needs --label."
        raise InputError(f"{error}. {hint}") from None
    if not entries:
        raise InputError(f"{path}: is_layer leaves out every row; write true for the layers")
    assumed = [
        "The table does not give the input's size, so a 224 x 224 colour image was taken. "
        "Correct model.input_values, since the server's figures rest on it.",
        "The model is in fp32 (see model.precision).",
        unit_assumed(request),
    ]
    if any(entry.device_time_s is not None for entry in entries):
        assumed.append("Its device_time holds for every phone, whichever it was measured on.")
    assumed += [*table_notes(entries), *table_warnings(entries)]
    model = {
        "kind": "layers",
        "name": path.stem,
        "layers": reference(path, request.out),
        "input_values": _IMAGE_VALUES,
    }
    read = f"{path.name} is a table of {counted(len(entries), 'layer')}."
    return draft_of(read, assumed, model, request)


def unit_assumed(request: InitRequest) -> str:
    """How the phone runs a model that nobody has timed."""
    phone = examples.machine_of(request)
    way = examples.way_of_running(phone.unit, phone.threads)
    return f"The {phone.noun} runs it on {way} (see device.unit and device.threads)."


def draft_of(
    read: str, assumed: list[str], model: Mapping[str, object], request: InitRequest
) -> Draft:
    """A scenario around a model that can be cut."""
    settings: Tree = {"model": model, "strategies": ["device", "split", "server"]}
    if examples.is_paired(request):  # there are no servers to count
        return Draft(read, assumed, settings | examples.surroundings(request), "predict")
    limits = examples.LIMITS | {"users": "95 %"}
    settings |= examples.surroundings(request, limits=limits, cloud=_SERVER)
    settings["population"] = examples.population(request)
    return Draft(read, assumed, settings, "decide")
