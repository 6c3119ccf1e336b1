"""Listing a file's video packets without decoding them."""

from array import array
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np

from wherewhat.errors import VideoError
from wherewhat.video._container import Container
from wherewhat.video._source import MAX_FRAMES

MISSING = -(2**63)
# Scanning gives true presentation times, so the container's index serves only where a scan is slow.
SCAN_UP_TO_BYTES = 32 << 20
_FIELDS = ("pts", "dts", "pos", "size", "key", "hidden", "skipped")
_PACKET = np.dtype([(name, np.int64) for name in _FIELDS])


@dataclass
class Packets:
    """A file's video packets in stored order.

    Attributes
    ----------
    rows : pts and dts (or MISSING); pos and size in bytes; key; hidden, by an edit list; and
        skipped, the bytes since the last video packet that belong to no stream.
    last_duration : of the last packet, in ticks of the stream's clock; 0 if unknown.
    ends_early : whether the header promises more, or the rest cannot be read.
    """

    rows: np.ndarray
    last_duration: int
    ends_early: bool = False


def list_packets(path: Path, container: Container) -> Packets:
    if container.stream.frames > MAX_FRAMES:
        raise _too_long(path)
    return _from_own_index(path, container) or _scanned(path, container)


def is_placeholder(packet: av.Packet) -> bool:
    """Xvid and DivX write one byte for each picture that the encoder is still holding back."""
    return packet.size == 1


def _too_long(path: Path) -> VideoError:
    return VideoError(f"{path}: has more than {MAX_FRAMES:,} frames. Split it into shorter files.")


def _scanned(path: Path, container: Container) -> Packets:
    video = container.stream
    values = array("q")
    last: dict[int, av.Packet] = {}
    read_to = skipped = 0
    for packet in container.packets(*container.file.streams):
        position, stream = packet.pos, packet.stream_index
        last[stream] = packet
        if position is not None:
            skipped += max(0, position - read_to)
            read_to = max(read_to, position) + packet.size
        if stream == video.index:
            pts, dts = packet.pts, packet.dts
            values.extend(
                (
                    MISSING if pts is None else pts,
                    MISSING if dts is None else dts,
                    -1 if position is None else position,
                    packet.size,
                    packet.is_keyframe,
                    packet.is_discard,
                    skipped,
                )
            )
            skipped = 0
            if len(values) > MAX_FRAMES * len(_FIELDS):
                raise _too_long(path)
    rows = np.frombuffer(values, _PACKET)
    if not len(rows):
        raise VideoError(f"{path}: holds no pictures any more. Copy or export the recording again.")
    final = last[video.index]
    cut = final.is_corrupt and len(rows) > 1
    ends_early = cut or container.gave_up or _header_promises_more(path, container, rows, list(last.values()))
    return Packets(rows[:-1] if cut else rows, final.duration or 0, ends_early)


def _header_promises_more(path: Path, container: Container, rows: np.ndarray, last: list[av.Packet]) -> bool:
    video, kind = container.stream, container.file.format.name
    if kind.startswith("mov"):
        return len(rows) < len(video.index_entries) or _index_passes_the_end(path, container)
    if kind == "avi":
        # Its header also counts empty slots, so the count alone proves nothing if the index agrees with us.
        indexed_all = len(video.index_entries) == len(rows) and _riff_size(path) <= path.stat().st_size
        return int(rows["dts"][-1]) + 1 < video.frames and not indexed_all
    if kind.startswith(("matroska", "flv", "asf")) and container.file.duration:
        ends = [((p.pts or 0) + (p.duration or 0)) * float(p.time_base or 0) for p in last]
        ends.append(int(rows["pts"].max()) * float(video.time_base or 0))
        leeway = max(0.25, 2 / float(video.guessed_rate or 1))
        return container.file.duration / av.time_base > max(ends) + leeway
    return False


def _riff_size(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file.read(8)[4:], "little")


def _index_passes_the_end(path: Path, container: Container) -> bool:
    entries = container.stream.index_entries
    return len(entries) > 0 and entries[-1].pos + entries[-1].size > path.stat().st_size


def _from_own_index(path: Path, container: Container) -> Packets | None:
    """The packets as a whole MP4 or AVI lists them, if decoding times alone give the frames' times."""
    video = container.stream
    entries = video.index_entries
    if (
        path.stat().st_size <= SCAN_UP_TO_BYTES
        or not container.file.format.name.startswith(("mov", "avi"))
        or not 1 < len(entries) == video.frames
        or _index_passes_the_end(path, container)
    ):
        return None
    rows = np.fromiter(
        ((MISSING, e.timestamp, e.pos, e.size, e.is_keyframe, e.is_discard, 0) for e in entries),
        _PACKET,
        len(entries),
    )
    steps = np.diff(rows["dts"])
    # With reordering, decoding times follow presentation times only at a constant rate.
    if rows["hidden"].any() or not rows["key"][0] or (container.decoder.has_b_frames and np.ptp(steps)):
        return None
    head = list(islice(container.packets(), 32))
    stamps = [packet.pts for packet in head if packet.pts is not None]
    if not head or head[0].pos is None or stamps[:1] != sorted(stamps)[:1]:
        container.file.seek(int(rows["dts"][0]), stream=video)
        return None
    rows["pos"] += head[0].pos - rows["pos"][0]
    rows["pts"][:1] = stamps[:1] or MISSING  # The sound is placed by it.
    return Packets(rows, int(steps[-1]))
