"""The main job on a scene that is rendered on the spot."""

from pathlib import Path

from wherewhat.pipeline.running import Results, run
from wherewhat.progress import Progress, silent
from wherewhat.synthetic import street


def demo(folder: str | Path, *, jobs: int | None = None, progress: Progress = silent) -> Results:
    """Render a street to `folder`, and `run` on it there, with an overlay."""
    video = Path(folder) / "wherewhat-demo.mp4"
    if not video.exists():  # Written again, it would count as a changed input.
        street().write(video, progress)
    return run(video, folder, overlay=True, jobs=jobs, progress=progress)
