"""Names of exported frames that say which recording and frame they are, whatever tool they pass through."""

import re
import unicodedata
from pathlib import PurePath

_MARK_LENGTH = 8
_LONGEST_STEM = 60
_NAME = re.compile(rf"-([0-9a-f]{{{_MARK_LENGTH}}})_(\d{{6,8}})(?:-(\d{{6,8}}))?(?!\d)")


def mark_of(content: str) -> str:
    """What names carry of a recording's undated fingerprint."""
    return content[:_MARK_LENGTH]


def plain_stem(recording: str) -> str:
    """The recording's name in signs that no file system, shell or format gives a meaning."""
    letters = unicodedata.normalize("NFKD", PurePath(recording).stem).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9-]+", "_", letters)[:_LONGEST_STEM].strip("_-") or "video"


def excerpt_name(stem: str, mark: str, first: int, last: int | None = None) -> str:
    return f"{stem}-{mark}_{first:06}" + ("" if last is None else f"-{last:06}")


def parse_name(text: str) -> tuple[str, int, int | None] | None:
    """The mark, the first frame and, of a sequence, the last frame in the last such name in `text`."""
    for mark, first, last in reversed(_NAME.findall(text)):
        return mark, int(first), int(last) if last else None
    return None
