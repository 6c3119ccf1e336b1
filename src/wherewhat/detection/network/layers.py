"""The network's layers, written once for both training and running."""

from typing import Any, NamedTuple, Protocol

INPUTS, OUTPUTS = 3, 5
STRIDE, ALIGNMENT = 4, 8
"""Pixels to a cell of the output, and to one of the coarsest layer."""


class Layer(NamedTuple):
    """A convolution. One whose `side` is 2 halves the picture, and the others keep its size."""

    side: int
    inputs: int
    outputs: int
    dilation: int = 1


FINE = [Layer(2, INPUTS, 16), Layer(2, 16, 16), Layer(3, 16, 16)]
COARSE = [Layer(2, 16, 32), Layer(3, 32, 32), Layer(3, 32, 32, 2), Layer(1, 32, 16)]
HEAD = [Layer(3, 16, 24), Layer(1, 24, OUTPUTS)]
LAYERS = FINE + COARSE + HEAD
SHAPES = [
    shape for side, inputs, outputs, _ in LAYERS for shape in ((outputs, inputs, side, side), (outputs,))
]


class Operations(Protocol):
    def convolve(self, cells: Any, number: int) -> Any: ...
    def rectify(self, cells: Any) -> Any: ...
    def add_doubled(self, fine: Any, coarse: Any) -> Any: ...


def forward(operations: Operations, cells: Any) -> Any:
    """Fine layers tell touching objects apart, and coarse ones see the whole of each."""
    for number in range(len(LAYERS)):
        if number == len(FINE):
            fine = cells
        cells = operations.convolve(cells, number)
        if number == len(FINE + COARSE) - 1:
            cells = operations.add_doubled(fine, cells)
        if number < len(LAYERS) - 1:
            cells = operations.rectify(cells)
    return cells
