"""Small real servers on loopback: HTTP and RTSP, each of which can be killed and started again."""

import base64
import hashlib
import re
import socket
import socketserver
import threading
import time
from contextlib import suppress
from itertools import count, pairwise

import av

USER, PASSWORD = "admin", "hun@ter/2%41"
LOGIN = f"{USER}:hun@ter%2F2%2541"


class Server(socketserver.ThreadingTCPServer):
    """Calls `serve(server, request line, headers, send)` for each request, until it returns False."""

    allow_reuse_address = True

    def __init__(self, serve, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.serve, self.port = serve, self.server_address[1]
        self.dead, self.requests, self.sockets = threading.Event(), [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def kill(self):
        self.dead.set()
        self.shutdown()
        for each in self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def paced(self, fps):
        """Frame numbers, each when it is due."""
        began = time.monotonic()
        for number in count():
            if self.dead.wait(max(began + number / fps - time.monotonic(), 0)):
                return
            yield number


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.sockets.append(self.request)
        with suppress(OSError):
            while line := self.rfile.readline().decode().strip():
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                headers = {key.lower(): value for key, _, value in (each.partition(": ") for each in lines)}
                self.server.requests.append(line)
                if not self.server.serve(self.server, line, headers, self.wfile.write):
                    return


def http_file(content, length=True, cut=None, kind="application/octet-stream"):
    def serve(server, line, headers, send):
        stated = f"Content-Length: {len(content)}\r\n" * length
        send(f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n{stated}\r\n".encode() + content[:cut])

    return serve


def http_redirect(target):
    return lambda server, line, headers, send: (
        not send(f"HTTP/1.0 302 Go\r\nLocation: {target}\r\n\r\n".encode())
    )


def _http_camera(kind, pieces, fps, stall_after=None):
    """An endless camera with a password. It can fall silent with the connection open."""

    def serve(server, line, headers, send):
        if (
            headers.get("authorization")
            != "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        ):
            send(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
            return
        send(f"HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\n\r\n".encode())
        for number in server.paced(fps):
            if stall_after is None or number < stall_after:
                send(pieces[number % len(pieces)])

    return serve


def mjpeg(jpegs, fps, stall_after=None):
    part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
    parts = [part % (len(picture), picture) for picture in jpegs]
    return _http_camera("multipart/x-mixed-replace; boundary=next", parts, fps, stall_after)


def mpegts(transport_stream, fps):
    with av.open(transport_stream) as file:
        starts = [0, *[packet.pos for packet in file.demux(video=0) if packet.size][1:], None]
    content = transport_stream.read_bytes()
    return _http_camera("video/mp2t", [content[start:stop] for start, stop in pairwise(starts)], fps)


def rtsp(transport_stream, fps):
    """An endless H.264 camera with digest authentication, RTP interleaved on TCP (RFC 2326, RFC 6184)."""
    with av.open(transport_stream) as file:
        units = [re.split(b"\0?\0\0\1", bytes(packet))[1:] for packet in file.demux(video=0) if packet.size]
    sdp = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\n"
    sdp += "a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\na=control:video\r\n"

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def serve(server, line, headers, send):
        def reply(status, extra="", body=""):
            head = f"RTSP/1.0 {status}\r\nCSeq: {headers['cseq']}\r\nSession: 1\r\n{extra}"
            send(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())

        method, uri, _ = line.split()
        if md5(md5(USER, "camera", PASSWORD), "once", md5(method, uri)) not in headers.get(
            "authorization", ""
        ):
            reply("401 Unauthorized", 'WWW-Authenticate: Digest realm="camera", nonce="once"\r\n')
        elif method == "SETUP":
            reply("200 OK", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n")
        else:
            reply("200 OK", body=sdp * (method == "DESCRIBE"))
            sequence = count()
            for number in server.paced(fps) if method == "PLAY" else ():
                nals = units[number % len(units)]
                for nal in nals:
                    head = bytes([0x80, 96 | 128 * (nal is nals[-1])]) + (next(sequence) % 65536).to_bytes(2)
                    packet = head + (number * 90000 // fps).to_bytes(4) + b"ssrc" + nal
                    send(b"$\0" + len(packet).to_bytes(2) + packet)
        return True

    return serve
