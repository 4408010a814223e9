"""The names of a TFLite graph's tensors, and the sizes of its inputs."""

from pathlib import Path

from protocol.layered.graph.inputs import StatedInput
from protocol.layered.tflite.files import SignatureDef, TfliteFile


def axes_of(
    path: Path, member: str | None = None, signature: str | None = None
) -> dict[str, list[int | str]]:
    """Of each input. An open axis goes by the name that `dims` has for it."""
    file = TfliteFile(path, member)
    with file.as_damage():
        return {one.name: list(one.axes) for one in stated(file, file.signature(signature))[0]}


def names_of(file: TfliteFile, signature: SignatureDef) -> dict[int, str]:
    """By index. The signature's names prevail, and one that is taken or empty gets its index."""
    slots = file.subgraphs[signature.subgraph].slots
    names = {-1: ""}
    taken = {""}
    for index in dict.fromkeys([*reversed(list(signature.names)), *range(len(slots))]):
        name = signature.names.get(index, slots[index].name)
        names[index] = f"{name}#{index}" if name in taken else name
        taken.add(names[index])
    return names


def stated(file: TfliteFile, signature: SignatureDef) -> tuple[list[StatedInput], dict[str, int]]:
    """The inputs, and the size of each open axis for which `dims` need give none.

    A converter writes 1 for a size that it does not know. That is believed only of a batch.
    """
    graph = file.subgraphs[signature.subgraph]
    names = names_of(file, signature)
    inputs = []
    usual = {}
    for index in graph.inputs:
        slot = graph.slots[index]
        axes: list[int | str] = list(slot.shape)
        for axis in slot.open_axes:
            axes[axis] = name = f"{names[index]}[{axis}]"
            if slot.shape[axis] > 1 or (axis == 0 and len(axes) > 1):
                usual[name] = slot.shape[axis] or 1
        inputs.append(StatedInput(names[index], axes, slot.dtype))
    return inputs, usual
