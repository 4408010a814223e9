"""Turns the times of a runtime's operators into times of a model's layers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profiler.calibration.changes import rounded
from profiler.logs.records import Benchmark, OperatorTime
from profiler.models.kinds import models_of
from profiler.models.layered.graph import GraphFile
from profiler.scenario.kinds.layered import GraphModel, LayersModel
from profiler.scenario.schema import Scenario

_WHOLE_SHARES = (0.7, 1.3)
"""Of the whole model's time. Operators that add up to less or more are not the whole model."""
_LEAST_NAMED = 0.8
"""The share of the time that must be in operators with a layer's name, to match by name."""
_PRODUCT = re.compile(
    r"conv(?!ert)|gemm|matmul|matrix.multiply|fully.?connected|innerproduct", re.IGNORECASE
)
_DEPTHWISE = re.compile(r"depthwise|dwconv", re.IGNORECASE)
_POOL = re.compile(r"pool|^mean\b", re.IGNORECASE)
_ADDED_BY_RUNTIME = re.compile(r"^fused |(_nchwc|_quant|_token_\d+|/\w+Fusion/?)+$")


class _Unmatched(Exception):
    """Its text says why the operators cannot be laid on the layers."""


class _LayerNodes(NamedTuple):
    """What is known of the operators in one layer."""

    names: set[str]
    products: int
    """Its convolutions and matrix products."""
    is_pool: bool
    is_depthwise: bool | None = None


def layer_times_s(scenario: Scenario, benchmark: Benchmark) -> tuple[tuple[float, ...], str]:
    """With a note on how operators were matched: by name, or else by the order of the products."""
    operators = benchmark.operators
    share = sum(one.seconds for one in operators) / benchmark.statistics.mean_s
    try:
        if not _WHOLE_SHARES[0] <= share <= _WHOLE_SHARES[1]:
            raise _Unmatched(f"they add up to {share:.0%} of the whole model's time")
        layers = _layers(scenario)
        named = _by_name(operators, layers)
        places = named or _by_order(operators, layers)
    except _Unmatched as reason:
        return (), f"The times of its {len(operators)} operators were not used: {reason}."
    times_s = np.bincount(places, [one.seconds for one in operators], len(layers))
    method = "name" if named else "the order of the convolutions and matrix products"
    note = f"Its {len(operators)} operators were matched to the {len(layers)} layers by {method}."
    return tuple(rounded(time_s, 4) for time_s in times_s), note


def _layers(scenario: Scenario) -> list[_LayerNodes]:
    model = scenario.model
    if isinstance(model, GraphModel):
        return _graph_layers(scenario)
    if not isinstance(model, LayersModel):
        raise _Unmatched("a blackbox has no layers")
    layers = []
    for entry in model.layers:
        is_pool = entry.op == "pool" or (not entry.macs and bool(_POOL.search(entry.name)))
        has_product = entry.op not in ("pool", "other") and entry.macs != 0 and not is_pool
        is_depthwise = entry.op == "depthwise" if entry.op not in (None, "grouped") else None
        layers.append(
            _LayerNodes({entry.name.casefold()} - {""}, has_product, is_pool, is_depthwise)
        )
    return layers


def _graph_layers(scenario: Scenario) -> list[_LayerNodes]:
    """A layer's nodes are those that its outputs need, and that no earlier layer has."""
    model = models_of(scenario).local
    assert isinstance(model, GraphFile)
    layered = model.counted(0)
    makers = {name: node for node in layered.source.graph.nodes for name in node.output if name}
    layers = []
    for crossing in layered.crossing[1:]:
        nodes = []
        wanted = list(crossing)
        while wanted:
            node = makers.get(wanted.pop())
            if node is not None:
                nodes.append(node)
                wanted += node.input
                for name in node.output:
                    makers.pop(name, None)
        names = {name.casefold() for node in nodes for name in (node.name, *node.output) if name}
        products = sum(bool(_PRODUCT.search(node.label)) for node in nodes)
        layers.append(_LayerNodes(names, products, any(_POOL.search(node.label) for node in nodes)))
    return layers


def _by_name(operators: Sequence[OperatorTime], layers: list[_LayerNodes]) -> list[int] | None:
    """An operator with no layer's name joins the one that ran before it."""
    owners: dict[str, int | None] = {}
    for place, layer in enumerate(layers):
        owners |= {name: None if name in owners else place for name in layer.names}
    places = []
    named_s = 0.0
    place = 0
    for operator in operators:
        found = (owners.get(name) for name in _names_of(operator))
        owner = next((one for one in found if one is not None), None)
        if owner is not None:
            place = owner
            named_s += operator.seconds
        # A product that was fused with its activation may have the activation's name.
        while _PRODUCT.search(operator.kind) and place and not layers[place].products:
            place -= 1
        places.append(place)
    is_whole = all(place in places for place, layer in enumerate(layers) if layer.products)
    whole_s = sum(operator.seconds for operator in operators)
    return places if is_whole and named_s >= _LEAST_NAMED * whole_s else None


def _names_of(operator: OperatorTime) -> list[str]:
    """Its whole name, and then each part of it, from the innermost."""
    parts = re.split(r"[/;]", operator.name)[::-1]
    names = [operator.name, _ADDED_BY_RUNTIME.sub("", operator.name), *parts]
    return [name.casefold() for name in names]


def _by_order(operators: Sequence[OperatorTime], layers: list[_LayerNodes]) -> list[int]:
    """Other operators join the product before them, but for a pool that has a layer of its own."""
    ran = sum(bool(_PRODUCT.search(operator.kind)) for operator in operators)
    homes = [place for place, layer in enumerate(layers) for _ in range(layer.products)]
    if not ran or ran != len(homes):
        raise _Unmatched(
            f"their names are not the layers', and the log has {ran} convolutions and matrix "
            f"products where the model has {len(homes)}"
        )
    tells_depthwise = any(_DEPTHWISE.search(operator.kind) for operator in operators)
    places = []
    place = 0
    for operator in operators:
        if _PRODUCT.search(operator.kind):
            place = homes.pop(0)
            is_depthwise = bool(_DEPTHWISE.search(operator.kind))
            if tells_depthwise and layers[place].is_depthwise not in (None, is_depthwise):
                raise _Unmatched(f"layer {place + 1} is of another kind than {operator.name}")
        elif _POOL.search(operator.kind):
            ahead = range(place + 1, homes[0] if homes else len(layers))
            place = next((later for later in ahead if layers[later].is_pool), place)
        places.append(place)
    return places
