"""The layers of YOLO11n as an ONNX graph with random weights. It finds nothing, and takes as long."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper


class Graph:
    """A value is its name and its number of channels."""

    def __init__(self):
        self.nodes, self.constants, self.weights = [], [], 0
        self._random = np.random.default_rng(0)

    def node(self, kind, *inputs, outputs=1, **attributes):
        names = [f"v{len(self.nodes)}.{number}" for number in range(outputs)]
        inputs = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names if outputs > 1 else names[0]

    def _constant(self, values):
        self.constants.append(numpy_helper.from_array(np.asarray(values), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def conv(self, x, out, side=1, stride=1, groups=1, silu=True):
        shape = out, x[1] // groups, side, side
        filters = np.float32(self._random.normal(0, np.prod(shape[1:]) ** -0.5, shape))
        self.weights += filters.size + out
        layout = {"strides": [stride] * 2, "pads": [side // 2] * 4, "group": groups}
        y = self.node("Conv", x[0], filters, np.full(out, 0.1, np.float32), **layout)
        return self.node("Mul", y, self.node("Sigmoid", y)) if silu else y, out

    def add(self, x, y):
        return self.node("Add", x[0], y[0]), x[1]

    def join(self, *parts):
        return self.node("Concat", *(name for name, _ in parts), axis=1), sum(count for _, count in parts)

    def halves(self, x):
        return [(name, x[1] // 2) for name in self.node("Split", x[0], outputs=2, axis=1)]

    def doubled(self, x):
        return self.node("Resize", x[0], "", np.float32([1, 1, 2, 2]), mode="nearest"), x[1]

    def bottleneck(self, x, inner):
        return self.add(x, self.conv(self.conv(x, inner, 3), x[1], 3))

    def c3k2(self, x, out, deep=False, share=2):
        first, second = self.halves(self.conv(x, 2 * out // share))
        half = second[1] // 2
        if deep:
            third = self.bottleneck(self.bottleneck(self.conv(second, half), half), half)
            third = self.conv(self.join(third, self.conv(second, half)), second[1])
        else:
            third = self.bottleneck(second, half)
        return self.conv(self.join(first, second, third), out)

    def sppf(self, x):
        pooled = [self.conv(x, 128)]
        for _ in range(3):
            pooled.append((self.node("MaxPool", pooled[-1][0], kernel_shape=[5, 5], pads=[2] * 4), 128))
        return self.conv(self.join(*pooled), 256)

    def c2psa(self, x, rows, columns):
        first, second = self.halves(self.conv(x, 256))
        heads = self.node("Reshape", self.conv(second, 256, silu=False)[0], [1, 2, 128, rows * columns])
        queries, keys, values = self.node("Split", heads, [32, 32, 64], outputs=3, axis=2)
        scores = self.node("MatMul", self.node("Transpose", queries, perm=[0, 1, 3, 2]), keys)
        attention = self.node("Softmax", self.node("Mul", scores, np.float32(32**-0.5)))
        mixed = self.node("MatMul", values, self.node("Transpose", attention, perm=[0, 1, 3, 2]))
        mixed, values = (
            (self.node("Reshape", each, [1, 128, rows, columns]), 128) for each in (mixed, values)
        )
        mixed = self.add(mixed, self.conv(values, 128, 3, groups=128, silu=False))
        second = self.add(second, self.conv(mixed, 128, silu=False))
        second = self.add(second, self.conv(self.conv(second, 256), 128, silu=False))
        return self.conv(self.join(first, second), 256)

    def head(self, x):
        boxes = self.conv(self.conv(self.conv(x, 64, 3), 64, 3), 64, silu=False)
        for _ in range(2):
            x = self.conv(self.conv(x, x[1], 3, groups=x[1]), 80)
        return self.join(boxes, self.conv(x, 80, silu=False))[0]


def yolo11n(width, height):
    """The graph's bytes, for sides that are multiples of 32. The decoding of boxes is left out."""
    g = Graph()
    p2 = g.c3k2(g.conv(g.conv(("picture", 3), 16, 3, 2), 32, 3, 2), 64, share=4)
    p3 = g.c3k2(g.conv(p2, 64, 3, 2), 128, share=4)
    p4 = g.c3k2(g.conv(p3, 128, 3, 2), 128, deep=True)
    p5 = g.c2psa(g.sppf(g.c3k2(g.conv(p4, 256, 3, 2), 256, deep=True)), height // 32, width // 32)
    middle = g.c3k2(g.join(g.doubled(p5), p4), 128)
    small = g.c3k2(g.join(g.doubled(middle), p3), 64)
    medium = g.c3k2(g.join(g.conv(small, 64, 3, 2), middle), 128)
    large = g.c3k2(g.join(g.conv(medium, 128, 3, 2), p5), 256, deep=True)
    outputs = [
        helper.make_tensor_value_info(g.head(x), TensorProto.FLOAT, None) for x in (small, medium, large)
    ]
    assert round(g.weights, -5) == 2_600_000, "YOLO11n has 2.6 million weights"
    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, height, width])
    graph = helper.make_graph(g.nodes, "yolo11n", [picture], outputs, g.constants)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8
    ).SerializeToString()
