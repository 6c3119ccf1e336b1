"""Stream addresses: telling them from paths, and showing them without their secrets."""

import os
import re
from urllib.parse import quote

from wherewhat.errors import UsageError

SCHEMES = ("rtsp", "rtsps", "http", "https")
_DEVICE = re.compile(r"/dev/(video\d+|v4l/.+)")
# One slash is enough, since `Path` leaves only one. Without a scheme, a login or a secret gives it away.
_LIKE_AN_ADDRESS = re.compile(r"[a-z]\w+:[/\\]|^[^/]*:.*@|(pass\w*|pwd|token|auth)=", re.I | re.S)
_SCHEME = re.compile(r"[\s\w=+.-]*:[/\\]+")
# Cameras name their secrets in too many ways to list, so the harmless parameters are listed.
_HARMLESS = ("action", "camera", "channel", "fps", "profile", "resolution", "stream", "subtype")
_SECRET = re.compile("".join(f"(?<!{name})" for name in _HARMLESS) + r"(=|%3d)|[?#](?![^=]*=)", re.I)
# The login ends at the last @ before the path, or else, if the password holds a slash, at a later one.
_PARTS = re.compile(r"(\w+)://(|[^/?#]*@|.*?@)((?:[\w.-]+|\[[\w:.%]+\])(?::\d+)?(?:[/?#].*)?)")


def is_address(given: object) -> bool:
    """Whether this names a stream or a capture device, rightly or wrongly, and not a file."""
    text = str(given)
    return bool(_DEVICE.fullmatch(text) or (_LIKE_AN_ADDRESS.search(text) and not os.path.lexists(text)))


def redacted(text: str) -> str:
    """An address with *** for its login and from its first doubtful parameter on. Other text as it is."""
    if not is_address(text):
        return text
    start = scheme.end() if (scheme := _SCHEME.match(text)) else 0
    host = max(text.rfind("@"), start)
    secret = _SECRET.search(text, start)
    end = secret.end() if secret else len(text)
    if end <= host < len(text):  # Either may be part of the other, so nothing is safe to show.
        return f"{text[:start]}***"
    return text[:start] + "***" * (host > start) + text[host:end] + "***" * (end < len(text))


def for_ffmpeg(address: str) -> tuple[str, str]:
    """The scheme, or "device", and the address with its login escaped. Raises `UsageError` for others."""
    if _DEVICE.fullmatch(address):
        return "device", address
    parts = _PARTS.fullmatch(address.strip())
    if not parts or parts[1].lower() not in SCHEMES:
        raise UsageError(
            f"{redacted(address)}: is neither a file nor a stream address. "
            f"Start an address with {', '.join(f'{scheme}://' for scheme in SCHEMES)} or /dev/video."
        )
    scheme, login = parts[1].lower(), parts[2] and quote(parts[2][:-1], ":%", errors="surrogateescape") + "@"
    return scheme, f"{scheme}://{login}{parts[3]}"
