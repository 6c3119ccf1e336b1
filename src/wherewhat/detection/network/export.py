"""The network as an ONNX file for other programs, with the numbers that they need around it."""

import json
from typing import TYPE_CHECKING

from wherewhat.detection import candidates
from wherewhat.detection.network import layers, running, windows
from wherewhat.detection.network.graph import onnx_bytes
from wherewhat.detection.prior import long_side

if TYPE_CHECKING:
    from wherewhat.detection.model import Model

VERSION = 1


def exported(model: "Model") -> bytes:
    """Each entry of the file's metadata is JSON."""
    components = [
        {"extent": c.extent.tolist(), "measured_side": long_side(c.extent), "size_prior": c.sizes.tolist()}
        for c in model.components
    ]
    notes = {
        "version": VERSION,
        "size": model.size,
        "working_size": model.scenery.size,
        "contrast": float(model.scenery.contrast),
        "components": components,
        "candidate_weights": model.candidate_weights.tolist(),
    }
    constants = {
        layers: ["STRIDE", "ALIGNMENT"],
        windows: ["SIDE", "MARGIN", "FINEST_STEP", "LEAST_SHARE", "MOST_PIXELS"],
        running: ["LEAST_LOG_ODDS", "OFFSET_PIXELS"],
        candidates: ["SAME_OBJECT"],
    }
    notes |= {name.lower(): getattr(home, name) for home, names in constants.items() for name in names}
    return onnx_bytes(model.layers, {name: json.dumps(value) for name, value in notes.items()})
