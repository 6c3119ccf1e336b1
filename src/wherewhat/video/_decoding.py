"""Decoding from any key frame, with each picture under its number in the whole file."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av

from wherewhat.video._container import Container
from wherewhat.video._index import Index
from wherewhat.video._packets import MISSING, is_placeholder
from wherewhat.video._source import Picture


class Decoding:
    """One pass through a file, which holds it open until closed."""

    def __init__(self, path: Path, index: Index, rough: bool) -> None:
        self._path, self._index, self._rough = path, index, rough
        self._container = self._opened()
        self._at_start = True
        self._only: set[int] | None = None

    def close(self) -> None:
        self._container.close()

    def _opened(self) -> Container:
        container = Container(self._path)
        if self._rough:
            container.decoder.options |= {"skip_loop_filter": "noref"}
        return container

    def pictures(self, wanted: Sequence[int], exact: bool) -> Iterator[Picture]:
        timeline = self._index.timeline
        done = 0
        # In other codings, a packet may also hold a frame that is not its own.
        skippable = self._container.decoder.name in ("h264", "hevc") and not self._index.counted
        if skippable and exact and not isinstance(wanted, range):
            self._only = {-1, *wanted}  # A packet with no number may be the second field of a frame.
        while done < len(wanted):
            key = timeline.key_before(wanted[done])
            for picture in self._reaching(key, wanted[done] if exact else None):
                if picture.number < wanted[done]:
                    continue
                reached = bisect_left(wanted, picture.number + 1, done)
                if not exact or wanted[reached - 1] == picture.number:
                    yield picture
                done = reached
                if done == len(wanted):
                    return
                following = wanted[done]
                if following > picture.number + 1 < timeline.keys[timeline.key_before(following)]:
                    break
            else:
                return

    def _reaching(self, key: int, number: int | None) -> Iterator[Picture]:
        """Pictures from this key frame on, or from the one before if that is needed for frame `number`."""
        pictures = self._from_key(key)
        first = list(islice(pictures, 1))
        if key and number is not None and (not first or first[0].number > number or first[0].damaged):
            return self._from_key(key - 1)
        return chain(first, pictures)

    def _from_key(self, key: int) -> Iterator[Picture]:
        index = self._index
        packets = self._packets_from(key)
        decoder = self._container.decoder
        next_key = key
        latest = int(index.timeline.keys[key]) - 1
        # Damage spreads from a packet to all that follow it, up to the next key frame.
        group_of: dict[int, int] = {}
        damaged_from: dict[int, int] = {}
        group = 0
        for row, packet in chain(packets, [(len(index.numbers), None)]):
            if next_key < len(index.key_rows) and row == index.key_rows[next_key]:
                group, next_key = row, next_key + 1
            if row in index.loss_rows and row != group:
                damaged_from.setdefault(group, row)
            if packet is not None:
                # The decoder hands this on to the picture, however it reorders them.
                packet.pts = packet.dts = row
                group_of[row] = group
                if self._only is not None:  # An unwanted frame that no other refers to needs no decoding.
                    decoder.skip_frame = "DEFAULT" if int(index.numbers[row]) in self._only else "NONREF"
            try:
                decoded = decoder.decode(packet)
            except av.FFmpegError:
                damaged_from.setdefault(group, row)
                continue
            for place, pixels in enumerate(decoded):
                source = row if pixels.pts is None else pixels.pts
                own_group = group_of.pop(source, group)
                if pixels.is_corrupt:
                    damaged_from[own_group] = min(source, damaged_from.get(own_group, source))
                if not index.counted:
                    number = int(index.numbers[source]) if source < len(index.numbers) else -1
                elif pixels.key_frame:
                    # A key frame is shown after any that are stored behind it and leave the decoder first.
                    behind = decoder.reorder_depth if packet is not None else len(decoded) - place
                    number = max(latest + 1, int(index.numbers[max(source, row - behind)]))
                else:
                    number = latest + 1
                if latest < number < len(index.timeline.times):
                    latest = number
                    yield Picture(number, pixels, source >= damaged_from.get(own_group, source + 1))

    def _packets_from(self, key: int) -> Iterator[tuple[int, av.Packet]]:
        """Rows and packets from a key frame to the last that was indexed."""
        row = int(self._index.key_rows[key])
        packets = self._sought(key) if key else None
        if packets is None:
            if not self._at_start:
                self._container.close()
                self._container = self._opened()
            packets = islice(self._packets(), row, None)
        self._at_start = False
        return zip(range(row, len(self._index.numbers)), packets, strict=False)

    def _packets(self) -> Iterator[av.Packet]:
        return (packet for packet in self._container.packets() if not is_placeholder(packet))

    def _sought(self, key: int) -> Iterator[av.Packet] | None:
        """The packets from a key frame on, or None if seeking does not provably arrive there."""
        index, container = self._index, self._container
        if self._at_start:
            # Some encoders describe the stream in its first packet only.
            with suppress(av.FFmpegError):
                container.decoder.decode(next(self._packets(), None))
            self._at_start = False
        row = anchor = int(index.key_rows[key])
        while anchor and index.positions[anchor] < 0:
            anchor -= 1
        position = int(index.positions[anchor])
        for earlier in (key, key - 1):
            try:
                seek_key(container, index, earlier)
            except av.FFmpegError:
                continue
            packets = self._packets()
            found = next((p for p in packets if p.pos is not None and p.pos >= position), None)
            if found is not None and found.pos == position:
                arrived = list(islice(chain([found], packets), row - anchor, row - anchor + 1))
                if arrived and arrived[0].size == index.sizes[row]:
                    return chain(arrived, packets)
        return None


def seek_key(container: Container, index: Index, key: int) -> None:
    """Go to one of the timeline's key frames, or a little before it."""
    stamp = int(index.key_stamps[key])
    if stamp == MISSING or not container.seeks_by_time:
        row = int(index.key_rows[key])
        # Start some packets early: the parser needs a run-up, and not every packet has a position.
        known = index.positions[max(0, row - 64) : max(1, row - 1)]
        container.file.seek(max(0, int(known.max())), unsupported_byte_offset=True)
    else:
        container.file.seek(stamp, stream=container.stream)
