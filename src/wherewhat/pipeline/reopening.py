"""Finding again the recordings that a store was made from, for their pictures."""

from pathlib import Path
from typing import Any

from wherewhat.errors import VideoError
from wherewhat.pipeline.inputs import Input, fingerprint
from wherewhat.store import Store
from wherewhat.video import Recording, open_video


def source_of(given: Input) -> dict[str, Any]:
    """What a store keeps of an input, for `reopen`."""
    content = fingerprint(given.path, dated=False)
    return {
        "path": str(given.path),
        "frames": [given.start, given.stop],
        "fps": given.fps,
        "content": content,
    }


def reopen(store: Store, file: int, moved_to: str | Path | None = None) -> Recording:
    """A file's recording with the frames that were scanned, where it was or under the folder `moved_to`.

    Raises `VideoError` if it is gone or is no longer the same, as after a recorder overwrote it.
    """
    source = store.source(file)
    if source is None:
        name = store.files().filter(file=file)["name"].item()
        raise VideoError(f"{name}: was a stream or unreadable, so it has no pictures. Use a recording.")
    path = Path(source["path"])
    tails = (Path(*path.parts[start:]) for start in range(1, len(path.parts)))
    places = [*(Path(moved_to, tail) for tail in tails), Path(moved_to), path] if moved_to else [path]
    found = [place for place in places if place.exists()]
    for place in found:
        if fingerprint(place, dated=False) == source["content"]:
            return open_video(place, frames=slice(*source["frames"]), fps=source["fps"])
    if changed := [place for place in found if place.name == path.name]:
        raise VideoError(f"{changed[0]}: has changed since it was scanned. Run `wherewhat run` again.")
    raise VideoError(f"{path}: is no longer there. Say where the recordings are with --recordings.")
