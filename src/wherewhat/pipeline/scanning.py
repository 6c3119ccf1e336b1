"""What a worker does with one unit of a recording."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import tee

import numpy as np

from wherewhat.boxes import Boxes, Track
from wherewhat.detection import Detector, Model
from wherewhat.errors import VideoError
from wherewhat.incidents import Still, Stills
from wherewhat.motion import Motion, Scenery, Segmenter, Unit, flow_motions, survey, working_size
from wherewhat.pipeline.inputs import Input
from wherewhat.pipeline.views import VIEW_SIZE
from wherewhat.tracking import Fragments
from wherewhat.video import Frame, Reading, jpeg, rgb_from_planes

BACKGROUND_SECONDS = 300.0
"""A picture of the empty scene is kept this often, at the start of a file, and when the light changes."""

_STILL_STEP_SECONDS = 0.2
_FLOW_WARM_UP_FRAMES = 12
_SLIGHT_SHARE = 0.002
"""A region of flow that covers this share of the picture scores 0.5."""

Tick = Callable[[int], None]
"""Told how many of the unit's frames are done."""


@dataclass
class Findings:
    """The result of one unit. Which of the last fields are filled depends on the job.

    Attributes
    ----------
    times : when each of the unit's frames is shown.
    edges : small pictures of its first two and last two frames, to see whether files run on.
    masks : working masks, eight pixels to a byte, by frame number.
    agreement : the sum of the frames' tallies.
    """

    complete: bool = False
    frames: int = 0
    notes: list[str] = field(default_factory=list)
    observed: list[tuple[float, float]] = field(default_factory=list)
    times: np.ndarray = field(default_factory=lambda: np.zeros(0))
    edges: np.ndarray = field(default_factory=lambda: np.zeros((0, *VIEW_SIZE[::-1]), np.uint8))
    changes: list[tuple[float, str]] = field(default_factory=list)
    backgrounds: list[tuple[int, float, bytes]] = field(default_factory=list)
    fragments: list[Track] = field(default_factory=list)
    stills: list[Still] = field(default_factory=list)
    boxes: list[Boxes] = field(default_factory=list)
    masks: dict[int, np.ndarray] = field(default_factory=dict)
    agreement: Counter[str] = field(default_factory=Counter)


Scan = Callable[[Unit, Findings, Tick], Reading]


def scan_unit(scan: Scan, tick: Tick | None, task: tuple[Input, range]) -> Findings:
    """Run one of the scans below. A recording that fails on the way gives incomplete findings."""
    source, span = task
    findings = Findings()
    try:
        recording = source.open()
        findings.times = recording.times[span.start : span.stop]
        if len(findings.times) < len(span):
            raise VideoError("It became shorter while it was being read. Run again once it is settled.")
        reading = scan(Unit(recording, span.start, span.stop), findings, tick or (lambda done: None))
    except VideoError as error:
        return Findings(notes=[str(error).removeprefix(f"{source.name}: ")])
    findings.complete, findings.frames = reading.status == "complete", reading.frames
    findings.notes, findings.observed = reading.notes + findings.notes, reading.observed
    return findings


def with_spare_core(scan: Scan, unit: Unit, findings: Findings, tick: Tick) -> Reading:
    return scan(replace(unit, spare_core=True), findings, tick)


def detect_boxes(model: Model, min_score: float, unit: Unit, findings: Findings, tick: Tick) -> Reading:
    reading, found = model.detect_unit(unit, min_score)
    for boxes in found:
        if len(boxes):
            findings.boxes.append(boxes)
        tick(reading.frames)
    findings.boxes = [Boxes.concatenate(findings.boxes)]
    return reading


def follow_objects(model: Model, unit: Unit, findings: Findings, tick: Tick) -> Reading:
    size = size_of(unit)
    scenery, reading, frames = unit.open(model.scenery, look_ahead=True)
    detector, fragments, edges = Detector(model, size, scenery), Fragments(size), []
    stills = Stills(scenery.captions)
    earlier = unit.recording.times[unit.start - 1] if unit.start > unit.recording.span.start else -np.inf
    for frame in frames:
        boxes = detector.see(frame)
        if frame.index < unit.start or frame.damaged:
            continue
        fragments.add(boxes, detector.looks, frame.crop, detector.signs())
        findings.agreement.update(detector.agreement())
        note_scene(findings, frame, detector.motion, earlier)
        findings.stills += stills.add(detector.motion.planes, frame.seconds)
        if not unit.start + 2 <= frame.index < unit.stop - 2:
            edges.append(frame.planes(VIEW_SIZE)[0])
        earlier = frame.seconds
        tick(reading.frames)
    findings.fragments = fragments.tracks()
    findings.stills += stills.close()
    if len(edges) == 4:
        findings.edges = np.stack(edges)
    return reading


def only_read(unit: Unit, findings: Findings, tick: Tick) -> Reading:
    """For a camera in which nothing moves: what was observed, and how the scene changed."""
    reading, size = unit.recording.read(unit.start, unit.stop), working_size(*size_of(unit))
    segmenter, earlier = None, -np.inf
    for frame in reading:
        if frame.seconds - earlier >= _STILL_STEP_SECONDS and not frame.damaged:
            planes = frame.planes(size)
            segmenter = segmenter or Segmenter(survey(planes[None]))
            note_scene(findings, frame, segmenter.segment(planes, frame.seconds), earlier)
            earlier = frame.seconds
        tick(reading.frames)
    return reading


def segment_motion(scenery: Scenery, with_masks: bool, unit: Unit, findings: Findings, tick: Tick) -> Reading:
    scenery, reading, frames = unit.open(scenery, look_ahead=True)
    segmenter = Segmenter(scenery)
    for frame in frames:
        motion = None if frame.damaged else segmenter.segment(frame.planes(scenery.size), frame.seconds)
        if motion and frame.index >= unit.start:
            findings.boxes.append(blob_boxes(motion, scenery, size_of(unit), frame))
            if with_masks:
                findings.masks[frame.index] = np.packbits(motion.unsteadied_mask())
        tick(reading.frames)
    return reading


def segment_flow(with_masks: bool, unit: Unit, findings: Findings, tick: Tick) -> Reading:
    """`segment_motion` for a camera that moves."""
    reading = unit.recording.read(unit.start - _FLOW_WARM_UP_FRAMES, unit.stop, account_from=unit.start)
    frames, ahead = tee(frame for frame in reading if not frame.damaged)
    size = size_of(unit)
    motions = flow_motions(frame.planes(working_size(*size)) for frame in ahead)
    for frame, motion in zip(frames, motions, strict=True):
        if frame.index >= unit.start:
            area = motion.blobs.area / motion.mask.size
            xyxy = motion.displayed(motion.blobs.xyxy, size)
            findings.boxes.append(Boxes(xyxy, area / (area + _SLIGHT_SHARE), frame.index, frame.seconds))
            if with_masks:
                findings.masks[frame.index] = np.packbits(motion.mask)
        tick(reading.frames)
    findings.notes = ["The camera moves, so motion was found by optical flow."]
    return reading


def note_scene(findings: Findings, frame: Frame, motion: Motion, earlier: float) -> None:
    """Keep any change of the scene, and its picture if due. `earlier` is the last frame's time, or -inf."""
    # The first frame only finds the camera and the light as they are; nothing has changed yet.
    change = motion.change if earlier > -np.inf else None
    if change:
        findings.changes.append((frame.seconds, change))
    if change == "light" or earlier < frame.seconds - frame.seconds % BACKGROUND_SECONDS:
        findings.backgrounds.append(background_of(frame, motion.expected))


def blob_boxes(motion: Motion, scenery: Scenery, size: tuple[int, int], frame: Frame) -> Boxes:
    xyxy = motion.displayed(motion.blobs.xyxy, size)
    return Boxes(xyxy, motion.blobs.salience(scenery), frame.index, frame.seconds)


def size_of(unit: Unit) -> tuple[int, int]:
    return unit.recording.width, unit.recording.height


def background_of(frame: Frame, planes: np.ndarray) -> tuple[int, float, bytes]:
    return frame.index, frame.seconds, jpeg(rgb_from_planes(planes.round().astype(np.uint8)), 90)
