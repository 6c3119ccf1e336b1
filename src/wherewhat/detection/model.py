"""A learned detector for one scene."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wherewhat.atomic import replacing
from wherewhat.boxes import Boxes
from wherewhat.classes import Classifier
from wherewhat.detection.component import Component
from wherewhat.detection.detector import Detector
from wherewhat.detection.finder import Finder
from wherewhat.detection.memory import Memory
from wherewhat.detection.network.layers import SHAPES
from wherewhat.detection.network.running import Network
from wherewhat.detection.portraits import Portrait, portrait
from wherewhat.detection.search import Templates
from wherewhat.detection.settings import Settings
from wherewhat.errors import ModelError, UsageError
from wherewhat.motion import Scenery, Unit, unit_spans
from wherewhat.motion.traits import TRAITS
from wherewhat.store import checksum, load_arrays, save_arrays
from wherewhat.video import Reading, Recording, open_video

KIND, VERSION = "detector", 1
MIN_SCORE = 0.05


@dataclass(eq=False)
class Model:
    """What `learn` returns. It holds no state of a scan, so threads may share it.

    Attributes
    ----------
    size : (width, height) of the recordings that it was learned on.
    scenery : their empty scene, and the thresholds of motion.
    candidate_weights, blob_weights : the calibration of the finder's boxes and of blobs.
    examples, counts : for each component, RGB crops of its labels, and how many chose it.
    layers : the network's weights. A latent SVM has none here, since its components hold them.
    classes : the names that its tracks get, if any were given.
    memory : compressed frames that it learned from, for learning on. A pickled model leaves them behind.
    """

    size: tuple[int, int]
    scenery: Scenery
    components: list[Component]
    candidate_weights: np.ndarray
    blob_weights: np.ndarray
    settings: Settings
    examples: list[np.ndarray]
    counts: list[int]
    layers: list[np.ndarray]
    classes: Classifier | None = None
    memory: Memory = field(default_factory=Memory, repr=False)

    def detect(self, video: str | Path | Recording, min_score: float = MIN_SCORE) -> Iterator[Boxes]:
        """Yield the boxes of every frame in turn, best first. No frame's boxes depend on a later frame."""
        recording = video if isinstance(video, Recording) else open_video(video)
        self.check_size((recording.width, recording.height), recording.path)
        units = (Unit(recording, span.start, span.stop) for span in unit_spans(recording.span))
        return (boxes for unit in units for boxes in self.detect_unit(unit, min_score)[1])

    def detector(self) -> Detector:
        """A detector for a frame loop of your own: `detector(rgb, seconds)` gives that picture's boxes."""
        return Detector(self, self.size, self.scenery)

    def detect_unit(self, unit: Unit, min_score: float) -> tuple[Reading, Iterator[Boxes]]:
        """The reading, which tells what was missed once it is exhausted, and the boxes of each frame."""
        scenery, reading, frames = unit.open(self.scenery, look_ahead=False)
        detector = Detector(self, (unit.recording.width, unit.recording.height), scenery)

        def found() -> Iterator[Boxes]:
            for frame in frames:
                boxes = detector.see(frame)
                if frame.index >= unit.start:
                    best = (
                        boxes
                        if frame.damaged
                        else detector.best(boxes, frame.index, frame.seconds, min_score)
                    )
                    best.tracker_id.fill(-1)  # They would start again in every unit.
                    yield best

        return reading, found()

    def check_size(self, size: tuple[int, int], name: str | Path) -> None:
        """Raise `ModelError` unless pictures of `size` can show this model's view, at any resolution."""
        if abs(np.log(size[0] * self.size[1] / size[1] / self.size[0])) > 0.03:
            raise ModelError(
                f"{name}: is {size[0]}x{size[1]}, but the model was learned on a view of "
                f"{self.size[0]}x{self.size[1]}. Learn a model on this camera's recordings."
            )

    def portraits(self) -> list[Portrait]:
        """Pictures of each component."""
        return [portrait(*each) for each in zip(self.components, self.examples, self.counts, strict=True)]

    @cached_property
    def finder(self) -> Finder:
        if self.layers:
            return Network(self.components, self.settings, self.layers)
        return Templates(self.components, self.settings)

    def __getstate__(self) -> dict[str, Any]:
        """For workers, which make their own finder and need no memory."""
        return {each.name: getattr(self, each.name) for each in fields(self)} | {"memory": Memory()}

    def save(self, path: str | Path) -> None:
        """Write the model, whole or not at all. It holds pictures of the place and of its objects."""
        arrays, facts = self._contents()
        arrays |= {f"memory.{name}": np.asarray(value) for name, value in vars(self.memory).items()}
        save_arrays(
            path, KIND, VERSION, arrays, facts | {"classes": self.classes and self.classes.to_plain()}
        )

    def save_onnx(self, path: str | Path) -> None:
        """Write the network for other programs. Raises `UsageError` for a latent SVM, which has none."""
        if not self.layers:
            raise UsageError(
                f"{path}: cannot be made of a latent SVM, since ONNX holds networks. "
                "Learn a model with --method network."
            )
        if Path(path).suffix.lower() != ".onnx":
            raise UsageError(f"{path}: is not the name of an ONNX file. End it in .onnx.")
        from wherewhat.detection.network.export import exported  # A latent SVM never loads onnx.

        with replacing(path) as scratch:
            scratch.write_bytes(exported(self))

    def digest(self) -> str:
        """A text that differs between any two different detectors. Names and memory do not change it."""
        arrays, facts = self._contents()
        return checksum(facts, arrays)

    def _contents(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        arrays = {"candidate_weights": self.candidate_weights, "blob_weights": self.blob_weights}
        arrays |= {f"examples.{number}": crops for number, crops in enumerate(self.examples)}
        arrays |= {f"layer.{number}": weights for number, weights in enumerate(self.layers)}
        parts = {"scenery": self.scenery} | {f"component.{n}": c for n, c in enumerate(self.components)}
        for prefix, part in parts.items():
            arrays |= {f"{prefix}.{name}": np.asarray(value) for name, value in vars(part).items()}
        facts = {"size": self.size, "settings": asdict(self.settings), "counts": self.counts}
        return arrays, facts


def load_model(path: str | Path) -> Model:
    """Read a model, or raise `ModelError` if the file is missing, damaged or too new."""
    arrays, facts, _ = load_arrays(path, KIND, VERSION)

    def part(kind: type, prefix: str) -> Any:
        values = (arrays[f"{prefix}.{each.name}"] for each in fields(kind))
        return kind(*(value if value.ndim else value.item() for value in values))

    try:
        numbers = range(len(facts["counts"]))
        model = Model(
            tuple(facts["size"]),
            part(Scenery, "scenery"),
            [part(Component, f"component.{number}") for number in numbers],
            arrays["candidate_weights"],
            arrays["blob_weights"],
            Settings(**facts["settings"]),
            [arrays[f"examples.{number}"] for number in numbers],
            facts["counts"],
            [arrays[f"layer.{n}"] for n in range(len(SHAPES)) if facts["settings"]["method"] == "network"],
            Classifier.from_plain(facts["classes"]) if facts.get("classes") else None,
            part(Memory, "memory") if "memory.ends" in arrays else Memory(),
        )
        sound = _is_sound(model)
    except (KeyError, IndexError, TypeError, ValueError):
        sound = False
    if not sound:
        raise ModelError(f"{path}: its parts do not fit together. Learn the model again.")
    return model


def _is_sound(model: Model) -> bool:
    """Compiled code does not check its indices, so the shapes that it trusts are checked here."""
    scenery, (width, height) = model.scenery, model.scenery.size
    arrays = [scenery.picture, scenery.noise, scenery.captions, scenery.habits]
    arrays += [model.candidate_weights, model.blob_weights]
    shapes = [(3, height, width), (4, height, width), (len(scenery.captions), 4), (TRAITS + 1,), (6,), (6,)]
    if model.layers:
        arrays, shapes = arrays + model.layers, shapes + SHAPES
    fitting = [array.shape for array in arrays] == shapes and all(
        np.isfinite(array).all() for array in arrays
    )
    fitting &= model.memory.ranks.shape == model.memory.ends.shape
    return fitting and bool(model.components) and all(component.is_sound() for component in model.components)
