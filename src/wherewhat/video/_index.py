"""From a list of packets to frame numbers, times, gaps and losses."""

from dataclasses import dataclass

import numpy as np

from wherewhat.video._container import Container
from wherewhat.video._packets import MISSING, Packets
from wherewhat.video._source import Timeline

_TRANSPORT_FORMATS = ("mpegts", "mpeg")
_SHORTEST_GAP_SECONDS = 1.0
_SHORTEST_STEP_SECONDS = 1e-4
# More than the headers between two packets take.
_UNEXPLAINED_BYTES = 256


@dataclass
class Index:
    """Where each frame is stored. A packet's row is its place in stored order.

    Attributes
    ----------
    positions, sizes : (rows,) in bytes; a position may be -1.
    numbers : (rows,) the frame that each packet holds, or -1 if it is never shown.
    counted : True if pictures are reordered and no timestamps say how. `numbers` is then right
        only to within a few frames, and pictures are counted as they leave the decoder.
    key_rows, key_stamps : row and timestamp of each of the timeline's key frames.
    loss_rows : the rows that follow missing data.
    origins : what the file's clock reads, in seconds, at the timeline's 0; at first and after each restart.
    restart_positions : where in the file the clock restarts, in bytes.
    """

    timeline: Timeline
    positions: np.ndarray
    sizes: np.ndarray
    numbers: np.ndarray
    counted: bool
    key_rows: np.ndarray
    key_stamps: np.ndarray
    loss_rows: set[int]
    origins: np.ndarray
    restart_positions: np.ndarray


def build_index(packets: Packets, container: Container, fps: float, timed: bool) -> Index:
    """Index the packets. Unless `timed`, their timestamps are ignored and frames follow at `fps`."""
    rows = _without_placeholders(packets.rows)
    kind, tick = container.file.format.name, float(container.stream.time_base or 1)
    # AVI has no presentation times: those that FFmpeg reports are guesses.
    stamped = timed and kind != "avi" and bool((rows["pts"] != MISSING).all())
    stamps = rows["pts"] if stamped else np.where(rows["dts"] != MISSING, rows["dts"], rows["pts"])
    clock = _filled(stamps, tick, 1 / fps) if timed else np.arange(len(rows)) / fps

    key_rows = np.flatnonzero(rows["key"]) if rows["key"].any() else np.zeros(1, np.int64)
    runs = _clock_runs(rows, clock, stamped, kind in _TRANSPORT_FORMATS)
    order = np.lexsort((clock, runs)) if stamped else np.arange(len(rows))
    # Pictures stored or shown before the first key frame refer to others that are not there.
    first = int(np.flatnonzero(order == key_rows[0])[0])
    order = order[first:][order[first:] >= key_rows[0]]
    undecodable = int((rows["hidden"] == 0).sum() - (rows["hidden"][order] == 0).sum())
    ranks = np.full(len(rows), -1)
    ranks[order] = np.cumsum(rows["hidden"][order] == 0) - 1
    order = order[rows["hidden"][order] == 0]
    numbers = np.full(len(rows), -1, np.int32)
    numbers[order] = np.arange(len(order))

    restarts = np.flatnonzero(np.diff(runs[order]))
    times = _rising(clock[order], restarts, 1 / fps)
    steps = np.diff(times)
    holes, usual_steps = _holes(steps, fps)
    lost = _are_losses(holes, order, rows, kind, regular=len(holes) <= max(2, len(steps) // 20))
    gaps = lost | (steps[holes] > np.maximum(_SHORTEST_GAP_SECONDS, 4 * usual_steps))
    last_step = float(np.median(steps[-5:])) if len(steps) else 1 / fps
    if timed and packets.last_duration:
        last_step = min(last_step, packets.last_duration * tick)

    notes = []
    if undecodable:
        notes.append(f"The first {undecodable} frames come before any key frame and are skipped.")
    if len(restarts):
        notes.append(f"Timestamps start again at frame {restarts[0] + 1}; reported times keep rising.")
    timeline = Timeline(
        times=times,
        last_end=float(times[-1]) + last_step,
        keys=np.maximum(ranks[key_rows] + rows["hidden"][key_rows], 0),
        early_ends=dict(zip(holes[gaps].tolist(), (times[holes] + usual_steps)[gaps].tolist(), strict=True)),
        before_losses=set(holes[lost].tolist()),
        notes=notes,
        ends_early=packets.ends_early,
    )
    firsts = np.concatenate([[0], restarts + 1])
    shown_at = np.where((rows["pts"] == MISSING) | (kind == "avi"), stamps, rows["pts"])[order[firsts]]
    return Index(
        timeline,
        positions=rows["pos"].copy(),
        sizes=rows["size"].astype(np.int32),
        numbers=numbers,
        counted=not stamped and bool(container.decoder.has_b_frames),
        key_rows=key_rows,
        key_stamps=stamps[key_rows],
        loss_rows=set(order[holes[lost] + 1].tolist()),
        origins=np.where(shown_at == MISSING, 0, shown_at) * tick - times[firsts],
        restart_positions=rows["pos"][order[restarts + 1]],
    )


def _without_placeholders(rows: np.ndarray) -> np.ndarray:
    """Drop the packets that `is_placeholder` names, and the time that they took up."""
    empty = rows["size"] == 1
    if not empty.any():
        return rows
    kept = rows[~empty]
    kept["dts"] -= np.where(kept["dts"] == MISSING, 0, np.cumsum(empty)[~empty])
    return kept


def _filled(stamps: np.ndarray, tick: float, period: float) -> np.ndarray:
    """Seconds of each packet. One without a timestamp comes a period after the one before."""
    places, known = np.arange(len(stamps)), stamps != MISSING
    if not known.any():
        return places * period
    first = int(known.argmax())
    latest = np.maximum.accumulate(np.where(known, places, first))
    return (stamps[latest] - stamps[first]) * tick + (places - latest) * period


def _clock_runs(rows: np.ndarray, clock: np.ndarray, stamped: bool, transport: bool) -> np.ndarray:
    """For each packet, how often the clock has been set back before it."""
    back = np.diff(clock) < 0
    if stamped:
        # Reordering also steps back, but never at a key frame, nor in decoding time.
        dts = rows["dts"]
        back &= (rows["key"][1:] == 1) | (transport & (dts[1:] != MISSING) & (dts[1:] < dts[:-1]))
    return np.concatenate([[0], np.cumsum(back)])


def _rising(clock: np.ndarray, restarts: np.ndarray, period: float) -> np.ndarray:
    shifts = np.zeros(len(clock))
    shifts[restarts + 1] = clock[restarts] + period - clock[restarts + 1]
    times = clock - clock[0] + np.cumsum(shifts)
    if (np.diff(times) <= 0).any():
        # Frames that share a timestamp are nudged apart, which leaves later ones on time.
        ramp = np.arange(len(times)) * _SHORTEST_STEP_SECONDS
        times = np.maximum.accumulate(times - ramp) + ramp
    times.flags.writeable = False
    return times


def _holes(steps: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """The frames that stay much longer than those around them, and how long those around stay."""
    long = np.flatnonzero(steps > 1.5 / fps)
    if not len(long):
        return long, np.zeros(0)
    usual = np.median(np.pad(steps, 4, mode="reflect")[long[:, None] + np.arange(9)], axis=1)
    holes = steps[long] > 1.5 * usual
    return long[holes], usual[holes]


def _are_losses(
    holes: np.ndarray, order: np.ndarray, rows: np.ndarray, kind: str, regular: bool
) -> np.ndarray:
    """Which holes are frames that went missing, rather than frames that were never taken."""
    if kind in _TRANSPORT_FORMATS:
        return regular & (rows["key"][order[holes + 1]] == 0)
    if kind.startswith(("matroska", "flv")):
        return rows["skipped"][order[holes + 1]] > _UNEXPLAINED_BYTES
    return np.zeros(len(holes), bool)
