"""int8 in which each token's activations have a scale of their own.

ONNX Runtime's quantiser scales a whole tensor at once. Queries that share a call would then move
each other's scores, and one token's outlier, as DeBERTa has them, would cost all tokens their
precision. Weights are stored as that quantiser stores them, so `weights.py` reads both kinds.
"""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from spanwise.arrays import Floats

_WEIGHT_STEPS = 64  # 7 bits, since CPUs without VNNI overflow on 8
_STEPS = 127
_CONSTANTS = {
    "rows.last_axis": np.array([-1]),
    "rows.least": np.array(1e-8, dtype=np.float32),
    "rows.step": np.array(1 / _STEPS, dtype=np.float32),
    "rows.zero": np.array(128, dtype=np.uint8),
}


def quantise_by_rows(model: onnx.ModelProto, *, smallest: int) -> None:
    """Rewrite in place each product with, or lookup in, a matrix of at least that many weights."""
    graph = model.graph
    matrices = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and tensor.data_type == TensorProto.FLOAT
        if np.prod(tensor.dims) >= smallest
    }
    rewriter = _Rewriter()
    for node in graph.node:
        options = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        if node.op_type in ("MatMul", "Gemm") and node.input[1] in matrices:
            weight = matrices[node.input[1]]
            rewriter.product(node, weight.T if options.get("transB") else weight)
        elif node.op_type == "Gather" and node.input[0] in matrices and not options.get("axis"):
            rewriter.lookup(node, matrices[node.input[0]])
        else:
            rewriter.nodes.append(node)

    used = {name for node in rewriter.nodes for name in node.input}
    added = (numpy_helper.from_array(v, name) for name, v in (rewriter.stored | _CONSTANTS).items())
    initializers = [tensor for tensor in (*graph.initializer, *added) if tensor.name in used]
    graph.CopyFrom(
        helper.make_graph(rewriter.nodes, graph.name, graph.input, graph.output, initializers)
    )
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


class _Rewriter:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.stored: dict[str, np.ndarray] = {}
        self._scaled: dict[str, tuple[str, str]] = {}

    def product(self, node: onnx.NodeProto, weight: Floats) -> None:
        values, scale = self._store(node.input[1], weight, axis=0, steps=_WEIGHT_STEPS)
        rows, peaks = self._scaled_rows(node.input[0])
        fused = helper.make_node(
            "MatMulIntegerToFloat",
            [rows, values, "rows.step", scale, "rows.zero"],
            [f"{node.output[0]}.unscaled"],
            domain="com.microsoft",
        )
        self.nodes.append(fused)
        if len(node.input) > 2:
            product = self._add("Mul", fused.output[0], peaks)
            self.nodes.append(helper.make_node("Add", [product, node.input[2]], node.output))
        else:
            self.nodes.append(helper.make_node("Mul", [fused.output[0], peaks], node.output))

    def lookup(self, node: onnx.NodeProto, table: Floats) -> None:
        values, scale = self._store(node.input[0], table, axis=1, steps=_STEPS)
        rows = self._add("Cast", self._add("Gather", values, node.input[1]), to=TensorProto.FLOAT)
        scales = self._add("Gather", scale, node.input[1])
        self.nodes.append(helper.make_node("Mul", [rows, scales], node.output))

    def _scaled_rows(self, name: str) -> tuple[str, str]:
        """The rows as bytes, and the largest magnitude in each."""
        if name not in self._scaled:
            peaks = self._add("ReduceMax", self._add("Abs", name), "rows.last_axis")
            peaks = self._add("Add", peaks, "rows.least")
            unit = self._add("Mul", name, self._add("Reciprocal", peaks))
            self._scaled[name] = self._add("QuantizeLinear", unit, "rows.step", "rows.zero"), peaks
        return self._scaled[name]

    def _store(self, name: str, matrix: Floats, *, axis: int, steps: int) -> tuple[str, str]:
        scale = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True) / steps, 1e-12)
        self.stored[f"{name}_quantized"] = np.round(matrix / scale).astype(np.int8)
        self.stored[f"{name}_scale"] = (scale if axis else scale[0]).astype(np.float32)
        return f"{name}_quantized", f"{name}_scale"

    def _add(self, kind: str, *inputs: str, **options: int) -> str:
        output = f"rows.{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **options))  # type: ignore[arg-type]
        return output
