"""Labels and groups for a stream's tracks, as they come."""

import time
from pathlib import Path

from wherewhat.boxes import Track
from wherewhat.classes import REJECT, Classifier, traits_of
from wherewhat.pipeline.labelling import (
    camera_classes,
    describe_tracks,
    group_new_tracks,
    inherit_names,
    scan_code,
    stored_label,
)
from wherewhat.pipeline.names_file import NAMES_FILE, applied_names, write_names
from wherewhat.store import StoreWriter

_FEWEST_NEW, _GROWTH = 10, 0.1
_LEAST_GROUP = 3
"""While the stream goes on. A group is for good, so an odd track waits for its like."""


class Labeller:
    """Call `begin` before any track is added. `labels` has those that `classes` gave since."""

    def __init__(self, folder: Path, writer: StoreWriter, size: tuple[int, int]) -> None:
        self._folder, self._writer, self._size = folder, writer, size
        self.classes: Classifier | None = None
        self.labels: dict[int, str] = {}
        self._last = self._grouped = writer.written.last_track()

    def begin(self, camera: int, brought: Classifier | None) -> None:
        """Use the names that the folder has for this camera, and those `brought` by a model."""
        writer, store = self._writer, self._writer.written
        if not store.info("scan"):
            writer.set_info("scan", scan_code(str(time.time_ns()).encode()))
        describe_tracks(writer)
        if brought not in (None, camera_classes(store, applied_names(store), camera)):
            inherit_names(writer, camera, brought)
        self.classes = camera_classes(store, applied_names(store), camera)

    def add(self, number: int, track: Track) -> None:
        """Takes a track that was just stored, or its first part."""
        traits, self._last = traits_of([track.boxes], track.thumbnail, self._size), number
        self._writer.add_traits(number, traits)
        if self.classes:
            self.labels[number] = self.classes.label(traits[None])[0][0]
            self._writer.set_labels([stored_label(number, self.labels[number])])

    def shows(self, number: int) -> bool:
        return self.labels.get(number) != REJECT

    def group(self, final: bool) -> None:
        """Group the new tracks, if that is due. It is ever rarer, as it takes ever longer."""
        if final or self._last - self._grouped >= max(_FEWEST_NEW, _GROWTH * self._grouped):
            group_new_tracks(self._writer, 1 if final else _LEAST_GROUP)
            write_names(self._folder / NAMES_FILE, self._writer.written)
            self._grouped = self._last
