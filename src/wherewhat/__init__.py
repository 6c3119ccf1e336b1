"""Learn what moves in a fixed camera's scene, then detect, track and report it.

Names are imported on first use, so that `import wherewhat` and `--help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wherewhat.boxes import Boxes as Boxes
    from wherewhat.detection import Detector as Detector
    from wherewhat.detection import Model as Model
    from wherewhat.detection import Settings as Settings
    from wherewhat.detection import load_model as load_model
    from wherewhat.errors import NothingMovesError as NothingMovesError
    from wherewhat.errors import UsageError as UsageError
    from wherewhat.errors import WherewhatError as WherewhatError
    from wherewhat.formats.sheets import LabelError as LabelError
    from wherewhat.pipeline.catalogue import FileResult as FileResult
    from wherewhat.pipeline.counting import count as count
    from wherewhat.pipeline.demonstration import demo as demo
    from wherewhat.pipeline.events import find_events as find_events
    from wherewhat.pipeline.exporting import Exported as Exported
    from wherewhat.pipeline.exporting import export as export
    from wherewhat.pipeline.live.routing import detect as detect
    from wherewhat.pipeline.live.routing import find_motion as find_motion
    from wherewhat.pipeline.live.routing import learn as learn
    from wherewhat.pipeline.live.routing import run as run
    from wherewhat.pipeline.live.routing import track as track
    from wherewhat.pipeline.naming import Naming as Naming
    from wherewhat.pipeline.naming import name_tracks as name_tracks
    from wherewhat.pipeline.running import Results as Results
    from wherewhat.pipeline.search.outcome import Found as Found
    from wherewhat.report import Trust as Trust
    from wherewhat.store import open_store as open_store
    from wherewhat.video import Stream as Stream
    from wherewhat.video import is_address as is_address
    from wherewhat.video import open_video as open_video
    from wherewhat.video import probe as probe
    from wherewhat.video import redacted as redacted

__version__ = "0.1.0"

_HOMES = {
    "boxes": ["Boxes"],
    "detection": ["Detector", "Model", "Settings", "load_model"],
    "errors": ["NothingMovesError", "UsageError", "WherewhatError"],
    "formats.sheets": ["LabelError"],
    "pipeline.catalogue": ["FileResult"],
    "pipeline.counting": ["count"],
    "pipeline.demonstration": ["demo"],
    "pipeline.events": ["find_events"],
    "pipeline.exporting": ["Exported", "export"],
    "pipeline.naming": ["Naming", "name_tracks"],
    "pipeline.live.routing": ["detect", "find_motion", "learn", "run", "track"],
    "pipeline.running": ["Results"],
    "pipeline.search.outcome": ["Found"],
    "report": ["Trust"],
    "store": ["open_store"],
    "video": ["Stream", "is_address", "open_video", "probe", "redacted"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"wherewhat.{home}"), name)
    raise AttributeError(f"module 'wherewhat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
