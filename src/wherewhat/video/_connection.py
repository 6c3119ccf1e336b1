"""One connection to a stream, from opening it to its end. No error that leaves here holds the address."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing

import av
import av.logging

from wherewhat.errors import VideoError
from wherewhat.video._address import for_ffmpeg, redacted
from wherewhat.video._container import SELF_CONTAINED_FORMATS, Container

Decoded = tuple[av.VideoFrame, float | None, bool]

# No list has "file", so nothing that a server sends can make FFmpeg open one.
_HTTP = None, {"protocol_whitelist": "http,https,tcp,tls", "format_whitelist": SELF_CONTAINED_FORMATS}
_RTSP = "rtsp", {"protocol_whitelist": "tcp,tls,rtp,udp", "rtsp_flags": "prefer_tcp"}
_WAYS_IN = {"http": _HTTP, "https": _HTTP, "rtsp": _RTSP, "rtsps": _RTSP, "device": ("v4l2", {})}
# Pictures that FFmpeg holds back to study the stream would lose their time of arrival.
_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "0"}
_LONGEST_DAMAGE_SECONDS = 10.0
"""Some encoders mend the picture bit by bit, and never send a key frame."""
_CAUSES: list[tuple[type | tuple[type, ...], str]] = [
    (
        (av.HTTPUnauthorizedError, av.HTTPForbiddenError),
        "refuses the login. Check the user and the password.",
    ),
    (av.HTTPNotFoundError, "is not known to its server. Check the path."),
    (ConnectionRefusedError, "refuses the connection. Check the host and the port."),
    ((av.ExitError, TimeoutError), "sends no picture in time. Check the camera and the network."),
    (
        (av.InvalidDataError, ValueError),
        "is not a video in a known format. Give the address of the video itself.",
    ),
]


class Connection:
    """Its attributes are known once the first picture has come.

    Attributes
    ----------
    finite : whether the server sends a file of known length.
    first_packet : by which a file that is sent again is recognised.
    """

    def __init__(self, address: str, timeout: float) -> None:
        self._address, self._name, self._timeout = address, redacted(address), timeout
        self.finite, self.first_packet = False, b""
        self.pixel_aspect, self.fps = 1.0, 0.0

    def pictures(self) -> Generator[Decoded, None, None]:
        """Each picture, its timestamp in seconds if it has a true one, and whether it is damaged.

        Ends when the server does, and raises `VideoError` on a fault or a stall.
        """
        # FFmpeg's messages quote the address, if the program has turned them on.
        with av.logging.Capture() as messages:
            try:
                with closing(self._open()) as container:
                    yield from self._decoded(container, messages)
                return
            except (av.FFmpegError, OSError) as error:
                other = f"cannot be read ({error.strerror}). Check the address and the camera."
                cause = next((cause for kind, cause in _CAUSES if isinstance(error, kind)), other)
        # Raised out here, since even an error's hidden context would hold the address.
        raise VideoError(f"{self._name}: {cause}")

    def _open(self) -> Container:
        scheme, target = for_ffmpeg(self._address)
        layout, options = _WAYS_IN[scheme]
        file = av.open(
            target,
            format=layout,
            container_options=options | _QUICK_START,
            timeout=self._timeout,
        )
        # Some cameras give their endless MJPEG a huge length.
        self.finite = not layout and file.format.name != "mpjpeg" and bool(file.size)
        return Container(self._name, file)

    def _decoded(self, container: Container, messages: list) -> Iterator[Decoded]:
        stream = container.stream
        timed = container.has_timestamps and container.file.format.name != "mpjpeg"
        self.pixel_aspect = float(stream.sample_aspect_ratio or 1)
        self.fps = float((stream.guessed_rate if timed else container.decoder.framerate) or 0)
        last_picture, damaged_until = time.monotonic(), 0.0
        for packet in container.file.demux():
            messages.clear()
            if time.monotonic() - last_picture > self._timeout:  # Sound alone keeps FFmpeg content.
                raise TimeoutError
            if packet.stream is not stream:
                continue
            self.first_packet = self.first_packet or bytes(packet)
            try:
                pictures = container.decoder.decode(packet)
            except av.FFmpegError:
                pictures, damaged_until = [], time.monotonic() + _LONGEST_DAMAGE_SECONDS
            for picture in pictures:
                if picture.is_corrupt:
                    damaged_until = time.monotonic() + _LONGEST_DAMAGE_SECONDS
                elif picture.key_frame:
                    damaged_until = 0.0
                stamp = (
                    float(picture.pts * (stream.time_base or 0))
                    if timed and picture.pts is not None
                    else None
                )
                yield picture, stamp, time.monotonic() < damaged_until
                last_picture = time.monotonic()
