"""The operators of `ai.onnx.ml`, which hold their model in their attributes."""

import math
from collections.abc import Mapping
from typing import Any

from protocol import classical
from protocol.classical import Priced
from protocol.layered.graph.nodes import Node
from protocol.layered.operators import LEARNERS
from protocol.layered.products import Shape


def is_learner(node: Node) -> bool:
    """Whether the node is of `ai.onnx.ml`, and has a price."""
    return node.domain == "ai.onnx.ml" and node.op_type in LEARNERS


def price_of(node: Node, shapes: Mapping[str, Shape]) -> Priced:
    """For all the rows of its input."""
    attributes = node.attributes
    shape = shapes[node.input[0]]
    rows = math.prod(shape[:-1])
    written = sum(math.prod(shapes[name]) for name in node.output if name)
    coefficients = len(attributes.get("coefficients", ()))
    if node.op_type == "TreeEnsemble":
        return _trees_by_place(attributes).for_rows(rows)
    if node.op_type.startswith("TreeEnsemble"):
        return _trees_by_id(attributes).for_rows(rows)
    if attributes.get("support_vectors"):
        return classical.support_vector_machine(
            vectors=len(attributes["support_vectors"]) // shape[-1],
            features=shape[-1],
            coefficients=coefficients,
            is_linear=attributes.get("kernel_type", b"LINEAR") == b"LINEAR",
        ).for_rows(rows)
    if coefficients:
        outputs = coefficients // shape[-1]
        return classical.linear_model(coefficients=coefficients, outputs=outputs).for_rows(rows)
    constants = sum(len(value) for value in attributes.values() if isinstance(value, list))
    return classical.preprocessing(outputs=written, constants=constants)


def _trees_by_id(attributes: Mapping[str, Any]) -> Priced:
    """Each node has a number within its tree, and a tree's first node is its root."""
    trees = attributes["nodes_treeids"]
    places = {
        key: place for place, key in enumerate(zip(trees, attributes["nodes_nodeids"], strict=True))
    }
    roots: dict[int, int] = {}
    children = {}
    for place, tree in enumerate(trees):
        roots.setdefault(tree, place)
        if attributes["nodes_modes"][place] != b"LEAF":
            if_true = places[tree, attributes["nodes_truenodeids"][place]]
            if_false = places[tree, attributes["nodes_falsenodeids"][place]]
            children[place] = (if_true, if_false)
    return classical.tree_ensemble(
        trees=len(roots),
        nodes=len(trees),
        visited=classical.nodes_visited(roots.values(), children),
        scores=len(attributes.get("class_ids") or attributes.get("target_ids", ())),
    )


def _trees_by_place(attributes: Mapping[str, Any]) -> Priced:
    """Branches and leaves are in two lists, and a flag says in which a child is."""
    branches = len(attributes["nodes_featureids"])
    leaves = len(attributes["leaf_targetids"])

    def child(side: str, place: int) -> int:
        offset = branches if attributes[f"nodes_{side}leafs"][place] else 0
        return int(offset + attributes[f"nodes_{side}nodeids"][place])

    children = {place: (child("true", place), child("false", place)) for place in range(branches)}
    return classical.tree_ensemble(
        trees=len(attributes["tree_roots"]),
        nodes=branches + leaves,
        visited=classical.nodes_visited(attributes["tree_roots"], children),
        scores=leaves,
    )
