"""The work and the memory of each node of a graph.

The counts follow those to which the machines' rates were fitted. There a convolution, its
normalisation and its activation write once, and the time of element-wise work and of copies is
part of the other rates. In a transformer that work is priced by the values that its products write.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from protocol.errors import ModelError, UnknownOperator
from protocol.host import Work
from protocol.layered.graph import learners
from protocol.layered.graph.nodes import Graph, Node
from protocol.layered.model import in_precision, kernel_work, scaled, total
from protocol.layered.operators import (
    DOMAINS,
    LOOKUPS,
    RESHAPING,
    RULES,
    WRITING,
    operands_of,
    plain_name,
)
from protocol.layered.products import PRODUCTS, OperatorUse, Product
from protocol.weights import BYTES_PER_VALUE

_ABSORBED_PER_MAC = 0.25
"""The element-wise values that come with a multiply-add. MobileNetV2 has 0.02 to 0.05."""


class Counted(NamedTuple):
    """A node, and what it takes."""

    node: Node
    work: Work
    weights: float
    """The memory that it adds, in float32 values."""


class Counter(NamedTuple):
    """Counts the nodes of a graph."""

    graph: Graph
    costs: Mapping[str, float]
    """Stated multiply-adds for each output value, by operator or by node."""

    def check(self) -> None:
        """Every node needs a rule or a stated cost, and every stated cost must name something."""
        path, nodes = self.graph.title, self.graph.nodes
        named = {name for node in nodes for name in _names(node)}
        named.update(self.graph.names, self.graph.functions)
        misspelt = {name for name in self.costs if plain_name(name) not in RULES} - named
        if misspelt:
            raise ModelError(
                f"{path}: `operators` names {min(misspelt)}, which this model does not use; "
                "correct or remove it"
            )
        unknown = [node for node in nodes if not _has_rule(node) and self._stated(node) is None]
        if unknown:
            operators = sorted({node.label for node in unknown})
            example = ", ".join(f"{name}: NUMBER" for name in operators)
            raise UnknownOperator(
                f"{path}: there is no cost rule for the operator {', '.join(operators)}; state the "
                f"multiply-adds for each output value under `model`, as in `operators: "
                f"{{{example}}}`, by operator or by node. {self._described(unknown[0])}"
            )

    def notes(self) -> Iterator[str]:
        """Where a stated cost is not used."""
        for name in sorted(self.costs.keys() & set(self.graph.functions)):
            yield f"`operators` is not used for {name}: it is a function, whose nodes are counted."

    def warnings(self) -> Iterator[str]:
        """Where a stated cost is far from the rule that it replaces."""
        by_rule = self._replace(costs={})
        for name in self.costs:
            ruled = [node for node in self.graph.nodes if name in _names(node) and _has_rule(node)]
            stated = sum(_operations(self._work(node)) for node in ruled)
            counted = sum(_operations(by_rule._work(node)) for node in ruled)
            if counted and not counted / 2 <= stated <= counted * 2:
                yield (
                    f"Warning: `operators` gives {name} {stated:,.0f} operations, where its rule "
                    f"counts {counted:,.0f}. Remove it from `operators` to use the rule."
                )

    def counted(self) -> list[Counted]:
        """Element-wise work is paid for only where there is more of it than the rates include."""
        nodes = self.graph.nodes
        works = [self._work(node) for node in nodes]
        light = [self._is_light(node) for node in nodes]
        light_values = sum(
            work.kernel_outputs for work, is_light in zip(works, light, strict=True) if is_light
        )
        absorbed = _ABSORBED_PER_MAC * sum(work.kernel_macs for work in works)
        paid = max(1 - absorbed / light_values, 0) if light_values else 0
        held: set[str] = set()
        counted = []
        for node, work, is_light in zip(nodes, works, light, strict=True):
            stored = self._stored_bytes(node)
            new_bytes = sum(size for name, size in stored.items() if name not in held)
            held.update(stored)
            due = scaled(work, paid) if is_light else work
            counted.append(Counted(node, due, new_bytes / BYTES_PER_VALUE))
        return counted

    def _stated(self, node: Node) -> float | None:
        return next((self.costs[name] for name in _names(node) if name in self.costs), None)

    def _described(self, node: Node) -> str:
        def shapes(names: Sequence[str]) -> str:
            return " and ".join(str(list(self.graph.shapes[name])) for name in names if name)

        return (
            f"The first, {node.name or node.label}, reads {shapes(node.input)} and writes "
            f"{shapes(node.output)}. A product takes as many as the inputs to each output value, "
            "and element-wise work takes 0."
        )

    def _is_light(self, node: Node) -> bool:
        name = plain_name(node.op_type)
        is_heavy = name in PRODUCTS or name in LOOKUPS or name in WRITING
        return self._stated(node) is None and not (is_heavy or learners.is_learner(node))

    def _constants(self, names: Sequence[str]) -> dict[str, int]:
        return {
            name: math.prod(self.graph.shapes[name])
            for name in names
            if name and name not in self.graph.tensors
        }

    def _stored_bytes(self, node: Node) -> dict[str, float]:
        """Of each stored tensor that it reads, so that one which is tied to another counts once."""
        stored = {}
        for name, values in self._constants(node.input).items():
            root, width = self.graph.stored[name]
            # A constant whose type is not plain from the file is as wide as what its reader writes.
            stored[root] = values * (width or (2 if self._writes_fp16(node) else 4))
        if learners.is_learner(node):
            stored[node.output[0]] = learners.price_of(node, self.graph.shapes).memory_bytes
        return stored

    def _writes_fp16(self, node: Node) -> bool:
        return any("float16" in self.graph.tensors[name].dtype for name in node.output if name)

    def _work(self, node: Node) -> Work:
        if node.op_type in RESHAPING or node.is_part:
            return Work()
        if learners.is_learner(node) and self._stated(node) is None:
            return learners.price_of(node, self.graph.shapes).work
        operands = _operands(node)
        written = sum(math.prod(self.graph.shapes[name]) for name in node.output if name)
        first, *others = self._products(node, operands, written)
        tensors = self.graph.tensors
        largest = max((tensors[name].values for name in node.input if name in tensors), default=0)
        work = _kernel(first, self._weights_read(node, operands), written, largest)
        if first.kind == "conv":
            work = work._replace(kernel_pruned=first.macs * node.pruned)
        between = "fp16" if self._writes_fp16(node) else "fp32"
        return total(
            [
                in_precision(work, node.precision),
                *(in_precision(_kernel(one, 0, written, largest), between) for one in others),
            ]
        )

    def _products(self, node: Node, operands: Sequence[str], written: int) -> list[Product]:
        name = plain_name(node.op_type)
        products = [Product(0, "other" if _has_rule(node) else "dense")]
        if name in PRODUCTS and _has_rule(node):
            inputs = [*operands, *node.input[len(operands) :]]
            use = OperatorUse(
                [self.graph.shapes.get(name, ()) for name in inputs],
                [self.graph.shapes.get(name, ()) for name in node.output],
                node.attributes,
                node.op_type,
                node.domain,
            )
            products = PRODUCTS[name](use)
        stated = self._stated(node)
        if stated is not None:
            return [Product(stated * written, products[0].kind)]
        return [one._replace(macs=one.macs * node.share) for one in products]

    def _weights_read(self, node: Node, operands: Sequence[str]) -> int:
        if node.op_type in ("MatMulBnb4", "MatMulNBits"):
            return int(node.attributes["K"] * node.attributes["N"])
        sizes = self._constants(operands).values()
        if plain_name(node.op_type) in LOOKUPS:
            written = math.prod(self.graph.shapes[node.output[0]])
            return sum(min(size, written) for size in sizes)
        return sum(sizes)


def _names(node: Node) -> list[str]:
    """Those by which `operators` may give a node's cost, with the one that prevails first."""
    return [name for name in (node.name, node.label) if name]


def _has_rule(node: Node) -> bool:
    is_known = plain_name(node.op_type) in RULES and node.domain in DOMAINS
    return is_known or learners.is_learner(node)


def _operands(node: Node) -> Sequence[str]:
    if "matrices" in node.attributes:
        return node.input[: 1 + node.attributes["matrices"]]
    return operands_of(node.op_type, node.input) if _has_rule(node) else node.input


def _operations(work: Work) -> float:
    return work.kernel_macs + work.macs + work.values


def _kernel(product: Product, weights: int, all_written: int, largest_input: int) -> Work:
    written = all_written if product.written is None else product.written
    work = kernel_work(product.macs, weights, written, product.kind)
    if product.kind == "dense" and product.macs < 2 * largest_input:  # as with a decoder's cache
        work = work._replace(kernel_streamed=product.macs)
    work = work._replace(kernel_heads=0 if weights else product.heads)
    return work._replace(kernel_dense_outputs=written) if work.kernel_dense else work
