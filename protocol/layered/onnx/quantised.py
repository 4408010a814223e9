"""The nodes that quantisation adds to a graph, which a runtime fuses with the operator they serve."""

from collections.abc import Sequence

from protocol.layered.onnx.nodes import Node
from protocol.layered.operators import RESHAPING

_CONVERSIONS = ("QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear")
_ACCUMULATING = ("ConvInteger", "MatMulInteger")


class Fusions:
    """Which of a graph's nodes are only parts of a fused kernel, and which tensors lie inside one.

    The kernels are DequantizeLinear, an operator, perhaps a clamp, and QuantizeLinear; and an
    integer product with the Cast, Mul and Add that give it its scale and its bias.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        """`nodes` are those that depend on the input's values, in running order."""
        self._makers = {name: node for node in nodes for name in node.output if name}
        self._parts: set[str] = set()
        self.inside: set[str] = set()
        """The tensors that a runtime never writes, so that no cut may fall on them."""
        for node in nodes:
            if node.op_type in _CONVERSIONS:
                self._add_conversion(node)
            elif self._finishes_product(node):
                self._parts.update(node.output)
                self.inside.update(node.input)

    def is_part(self, node: Node) -> bool:
        """Whether the node does no work of its own."""
        return node.output[0] in self._parts

    def source_of(self, name: str) -> str | None:
        """The quantised tensor that this one stands for, if there is one."""
        maker = self._makers.get(name)
        while maker and maker.op_type in (*RESHAPING, "Transpose"):
            maker = self._makers.get(maker.input[0])
        return maker.input[0] if maker and maker.op_type == "DequantizeLinear" else None

    def _add_conversion(self, node: Node) -> None:
        self._parts.update(node.output)
        if node.op_type != "QuantizeLinear":
            self.inside.update(node.output)
            return
        self.inside.add(node.input[0])
        maker = self._makers.get(node.input[0])
        if maker and maker.op_type in ("Relu", "Clip"):
            self.inside.add(maker.input[0])

    def _finishes_product(self, node: Node) -> bool:
        makers = [self._makers[name] for name in node.input if name in self._makers]
        if node.op_type == "Cast":
            return any(maker.op_type in _ACCUMULATING for maker in makers)
        parts = {maker.op_type for maker in makers if self.is_part(maker)}
        if node.op_type == "Mul":
            return bool(parts & {"Cast", "DynamicQuantizeLinear"})
        return node.op_type == "Add" and len(makers) == 1 and parts == {"Mul"}
