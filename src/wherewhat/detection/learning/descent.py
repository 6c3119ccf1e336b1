"""Fitting the network's weights, in JAX. Nothing else imports it."""

import os
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from wherewhat.detection.learning.patches import COUNTS, HEAT
from wherewhat.detection.network.layers import LAYERS, forward
from wherewhat.progress import Progress

# JAX reads this when it first computes. With more threads its sums would depend on the number of cores.
os.environ.setdefault("PJRT_NPROC", "1")

BATCH = 16
RATE = 0.008
BOX_WEIGHT = 1.5
_GREY_LEVELS = 80.0
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(2.0), optax.scale_by_adam(b2=0.98), optax.add_decayed_weights(0.02)
)


@dataclass
class _Operations:
    weights: list[jax.Array]

    def convolve(self, cells: jax.Array, number: int) -> jax.Array:
        side, _, outputs, dilation = LAYERS[number]
        filters, biases = self.weights[2 * number].transpose(2, 3, 1, 0), self.weights[2 * number + 1]
        if side == 3:
            layout = "NHWC", "HWIO", "NHWC"
            return (
                jax.lax.conv_general_dilated(cells, filters, (1, 1), "SAME", None, (dilation,) * 2, layout)
                + biases
            )
        # These filters do not overlap, and as one product they train much faster.
        count, height, width, _ = cells.shape
        blocks = cells.reshape(count, height // side, side, width // side, -1).transpose(0, 1, 3, 2, 4)
        product = blocks.reshape(-1, filters.size // outputs) @ filters.reshape(-1, outputs)
        return product.reshape(count, height // side, width // side, outputs) + biases

    def rectify(self, cells: jax.Array) -> jax.Array:
        return jax.nn.relu(cells)

    def add_doubled(self, fine: jax.Array, coarse: jax.Array) -> jax.Array:
        return fine + coarse.repeat(2, 1).repeat(2, 2)


def cells_of(weights: list[Any], pictures: Any) -> jax.Array:
    return forward(_Operations(weights), pictures)


def _loss(weights: list[jax.Array], pictures: jax.Array, targets: jax.Array) -> jax.Array:
    cells, heat = cells_of(weights, pictures), targets[..., HEAT]
    # Cells that are already right count for little, since nearly all are empty ground.
    focus = 0.05 + jnp.abs(jax.nn.sigmoid(cells[..., 0]) - heat) ** 2
    wrong = optax.sigmoid_binary_cross_entropy(cells[..., 0], heat) * focus * targets[..., COUNTS]
    off = jnp.abs(cells[..., 1:] - targets[..., 1:COUNTS]).mean(-1) * heat
    return (wrong.sum() + BOX_WEIGHT * off.sum()) / (heat.sum() + BATCH)


@jax.jit
def _step(weights: list[Any], state: Any, pictures: Any, targets: Any, rate: Any) -> tuple[list[Any], Any]:
    moves, state = _OPTIMISER.update(jax.grad(_loss)(weights, pictures, targets), state, weights)
    return [weight - rate * move for weight, move in zip(weights, moves, strict=True)], state


def first_weights(random: np.random.Generator) -> list[np.ndarray]:
    weights = []
    for side, inputs, outputs, _ in LAYERS:
        weights += [
            random.normal(0, (2 / inputs) ** 0.5 / side, (outputs, inputs, side, side)),
            np.zeros(outputs),
        ]
    weights[0] /= _GREY_LEVELS
    weights[1] -= 100 * weights[0][:, 0].sum((1, 2))
    weights[-2] *= 0.1
    weights[-1][0] = -3
    return [each.astype(np.float32) for each in weights]


@jax.default_device("cpu")
def descend(
    start: list[np.ndarray],
    pictures: np.ndarray,
    targets: np.ndarray,
    steps: int,
    rate: float,
    random: np.random.Generator,
    progress: Progress,
) -> list[np.ndarray]:
    """Weights after `steps` batches, at a rate that warms up to `rate` times RATE and dies away."""
    middle = np.array([pictures[::16, ..., 0].mean(), 0, 0], np.float32)
    weights: list[Any] = _for_inputs(start, middle, _GREY_LEVELS)
    state = jax.jit(_OPTIMISER.init)(weights)
    for step in range(steps):
        rows = random.integers(len(pictures), size=BATCH)
        batch, wanted = _varied(pictures[rows].astype(np.float32), targets[rows].astype(np.float32), random)
        now = RATE * rate * min((step + 1) / 40, 1, 1.5 * (1 - step / steps))
        weights, state = _step(weights, state, (batch - middle) / _GREY_LEVELS, wanted, np.float32(now))
        progress("Learning", step + 1, steps)
    return _for_inputs([np.array(each) for each in weights], -middle / _GREY_LEVELS, 1 / _GREY_LEVELS)


def _for_inputs(weights: list[np.ndarray], less: np.ndarray, divided_by: float) -> list[np.ndarray]:
    """The same network for inputs that are shifted and scaled. Its first layer has no padding to disturb."""
    filters, biases, *later = weights
    return [filters * np.float32(divided_by), biases + filters.sum((2, 3)) @ less, *later]


def _varied(
    pictures: np.ndarray, targets: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Half are mirrored, and each is lit differently."""
    half = BATCH // 2
    pictures[:half], targets[:half] = pictures[:half, :, ::-1], targets[:half, :, ::-1]
    targets[:half, ..., 1] *= -1
    pictures[..., :2] *= np.exp(random.normal(0, (0.2, 0.08), (BATCH, 1, 1, 2))).astype(np.float32)
    return pictures, targets
