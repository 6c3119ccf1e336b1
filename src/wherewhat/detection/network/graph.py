"""The network as an ONNX graph."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from wherewhat.detection.network.layers import INPUTS, LAYERS, OUTPUTS, forward

_OPSET, _IR_VERSION = 13, 7


class _Nodes:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def convolve(self, cells: str, number: int) -> str:
        side, _, _, dilation = LAYERS[number]
        shape = {"strides": [2, 2]} if side == 2 else {"pads": [side // 2 * dilation] * 4}
        return self.add(
            "Conv", cells, f"w{2 * number}", f"w{2 * number + 1}", dilations=[dilation] * 2, **shape
        )

    def rectify(self, cells: str) -> str:
        return self.add("Relu", cells)

    def add_doubled(self, fine: str, coarse: str) -> str:
        nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self.add("Add", fine, self.add("Resize", coarse, "", "double", **nearest))


def onnx_bytes(weights: list[np.ndarray], notes: dict[str, str] | None = None) -> bytes:
    """`weights` are each layer's filters (outputs, inputs, side, side) and biases in turn."""
    graph = _Nodes()
    forward(graph, "evidence")
    graph.nodes[-1].output[0] = "cells"
    constants = {f"w{n}": array for n, array in enumerate(weights)} | {"double": np.array([1, 1, 2, 2], "f4")}
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in (
            ("evidence", [1, INPUTS, "height", "width"]),
            ("cells", [1, OUTPUTS, "rows", "columns"]),
        )
    ]
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "wherewhat", *ends, tensors),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="wherewhat",
    )
    helper.set_model_props(model, notes or {})
    return model.SerializeToString()
