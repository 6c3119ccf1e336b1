import av
import pytest
from live.servers import Server

import wherewhat
from wherewhat.video import jpeg


@pytest.fixture
def serve(monkeypatch):
    """Starts servers, and kills them after the test."""
    monkeypatch.delenv("http_proxy", raising=False)
    servers = []

    def start(behaviour, port=0):
        servers.append(Server(behaviour, port))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="session")
def jpegs(street_video):
    return [jpeg(frame.rgb(), 95) for frame in wherewhat.open_video(street_video).read()]


@pytest.fixture(scope="session")
def street_ts(street_video, tmp_path_factory):
    """The street as MPEG-TS, not encoded again."""
    path = tmp_path_factory.mktemp("ts") / "street.ts"
    with av.open(street_video) as source, av.open(path, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = stream
                target.mux(packet)
    return path
