"""Opening a local file with FFmpeg, and nothing but that file."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from wherewhat.errors import VideoError
from wherewhat.video._pixels import MAX_SIDE

# Formats that name other files or addresses, and those that draw any text as a picture.
_NOT_RECORDINGS = {"concat", "dash", "hls", "image2", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub"}
_NOT_RECORDINGS |= {"adf", "bin", "idf", "tty", "xbin"}
SELF_CONTAINED_FORMATS = ",".join(sorted(av.formats_available - _NOT_RECORDINGS))
_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": SELF_CONTAINED_FORMATS}
_MAX_FAILURES_IN_A_ROW = 1000


class Container:
    """An open file and its video stream. If it is `opened` already, `path` only names it in messages."""

    def __init__(self, path: Path | str, opened: InputContainer | None = None) -> None:
        try:
            self.file: InputContainer = opened or av.open(f"file:{path}", container_options=_OPTIONS)
        except (av.FFmpegError, OSError) as error:
            raise VideoError(f"{path}: {_why_unopened(Path(path))}") from error
        streams = [s for s in self.file.streams.video if not s.disposition & Disposition.attached_pic]
        decodable = [stream for stream in streams if stream.codec_context]
        if not decodable:
            self.close()
            raise VideoError(
                f"{path}: its video is in an unknown coding. Export it from the recorder as H.264."
                if streams
                else f"{path}: holds no video, only sound or other data. Choose a file with pictures."
            )
        self.stream = max(decodable, key=lambda each: each.codec_context.width * each.codec_context.height)
        self.decoder = self.stream.codec_context
        self.decoder.thread_count = 1
        self.decoder.options = {"max_pixels": str(MAX_SIDE**2)}
        flags = av.format.Flags(self.file.format.flags)
        self.has_timestamps = (
            av.format.Flags.no_timestamps not in flags and "_pipe" not in self.file.format.name
        )
        self.gave_up = False
        self.seeks_by_time = self.has_timestamps and av.format.Flags.ts_discont not in flags

    def packets(self, *streams: Stream) -> Iterator[av.Packet]:
        """The packets from here on, by default the video's.

        Steps over what cannot be read, and sets `gave_up` if that fails.
        """
        failures = 0
        while failures < _MAX_FAILURES_IN_A_ROW:
            try:
                for packet in self.file.demux(*streams or [self.stream]):
                    if packet.size:
                        failures = 0
                        yield packet
                return
            except av.FFmpegError:
                failures += 1
        self.gave_up = True

    def close(self) -> None:
        self.file.close()


def _why_unopened(path: Path) -> str:
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        return f"cannot be opened ({error.strerror}). Check the name and the permissions."
    if not start:
        return "is empty. Copy or export the recording again."
    if start[4:] == b"ftyp":
        return (
            "is an MP4 without a usable index, as when recording was cut off. "
            "Export it again, or rebuild the index with a repair tool such as untrunc."
        )
    return "is not a video in a known format. Give a video file or a folder of numbered images."
