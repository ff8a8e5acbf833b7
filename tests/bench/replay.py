"""Serves a generated cluster as protobuf over TLS on 127.0.0.1. Evictions change nothing."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import select
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import messages as m
from shapes import Generator, Shape

PROTOBUF = "application/vnd.kubernetes.protobuf"
CHUNK_BYTES = 1 << 20
EVENT_SECONDS = 0.5


class Shelf:
    """The items of one list, in a file, ready to send."""

    def __init__(self, path: Path):
        self.file = path.open("w+b")
        self.offsets = [0]
        self.bodies = {}  # by name: the length of an item's body, and where that ends

    def add(self, name: str, body: bytes) -> None:
        self.offsets.append(self.offsets[-1] + self.file.write(m.message(2, body)))
        self.bodies[name] = (len(body), self.offsets[-1])

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self.file.fileno(), end - start, start)

    def get(self, name: str) -> bytes:
        length, end = self.bodies[name]
        return self.read(end - length, end)


def reviewed(review: dict) -> dict:
    """Every right is granted but that for a preflight, which this server could not answer."""
    asked = review["spec"]["resourceAttributes"]
    preflight = (asked["verb"], asked["resource"], asked["subresource"]) == ("create", "pods", "")
    return {**review, "metadata": {}, "status": {"allowed": not preflight}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):  # respread hangs up when it is done
            super().handle()

    def begin(self, code: int, content_type: str, length: int | None) -> None:
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header(
            *(("Transfer-Encoding", "chunked") if length is None else ("Content-Length", length))
        )
        self.end_headers()

    def send_status(self, code: int) -> None:
        self.send_json(code, {"kind": "Status", "code": code})

    def send_json(self, code: int, content: dict) -> None:
        body = json.dumps(content).encode()
        self.begin(code, "application/json", len(body))
        self.wfile.write(body)

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        if path.endswith("/selfsubjectaccessreviews"):
            self.send_json(201, reviewed(json.loads(body)))
            return
        if path.endswith("/eviction"):
            self.server.evictions.append(time.monotonic())
        self.send_status(201)

    def do_GET(self):
        address = urlsplit(self.path)
        query, (resource, name) = dict(parse_qsl(address.query)), address.path.split("/")[-2:]
        if address.path == "/version":
            body = json.dumps({"gitVersion": "v1.34.3"}).encode()
            self.begin(200, "application/json", len(body))
            self.wfile.write(body)
        elif name in m.KINDS and "watch" in query:
            self.send_watch(name, int(query["timeoutSeconds"]))
        elif name in m.KINDS:
            self.send_list(name, int(query.get("continue", 0)), int(query.get("limit", 0)))
        elif resource in m.KINDS and name in self.server.shelves[resource].bodies:
            body = self.server.shelves[resource].get(name)
            body = m.envelope(*m.KINDS[resource], len(body)) + body
            self.begin(200, PROTOBUF, len(body))
            self.wfile.write(body)
        else:
            self.send_status(404)

    def send_list(self, resource: str, first: int, limit: int) -> None:
        self.server.lists.append(resource)
        shelf, (version, kind) = self.server.shelves[resource], m.KINDS[resource]
        count = len(shelf.offsets) - 1
        last = min(first + limit, count) if limit else count
        start, end = shelf.offsets[first], shelf.offsets[last]
        meta = m.message(1, m.text(2, "1"), m.text(3, str(last) if last < count else ""))
        opening = m.envelope(version, kind + "List", len(meta) + end - start) + meta
        self.begin(200, PROTOBUF, len(opening) + end - start)
        self.wfile.write(opening)
        for at in range(start, end, CHUNK_BYTES):
            self.wfile.write(shelf.read(at, min(at + CHUNK_BYTES, end)))

    def send_chunk(self, chunk: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def send_watch(self, resource: str, seconds: int) -> None:
        """Ends in order when its time is up, which is how respread knows that it missed nothing."""
        self.begin(200, PROTOBUF + ";stream=watch", None)
        for _ in range(round(seconds / EVENT_SECONDS)):
            hung_up, _, _ = select.select([self.connection], [], [], EVENT_SECONDS)
            if hung_up:
                self.close_connection = True
                return
            if resource == "pods":
                self.send_chunk(self.server.next_pod_event())
        self.send_chunk(b"")


class Replay(ThreadingHTTPServer):
    """Serves from its creation to the end of its `with` block. Its files are in `folder`."""

    request_queue_size = 64

    def __init__(self, shape: Shape, node_count: int, folder: Path):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lists, self.evictions, self.ticks = [], [], itertools.count()
        self.shelves = {resource: Shelf(folder / resource) for resource in m.KINDS}
        Generator(shape, node_count, lambda kind, *item: self.shelves[kind].add(*item)).run()
        for shelf in self.shelves.values():
            shelf.file.flush()
        self.kubeconfig = folder / "kubeconfig"
        self.secure(folder)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_pod_event(self) -> bytes:
        """A real cluster is never still, so one pod's status keeps changing."""
        pods = self.shelves["pods"]
        changed = m.message(3, m.time(7, m.LONG_AGO + next(self.ticks)))
        body = pods.get(next(iter(pods.bodies))) + changed
        raw = m.envelope(*m.KINDS["pods"], len(body)) + body
        event = m.text(1, "MODIFIED") + m.message(2, m.message(1, raw))
        return len(event).to_bytes(4, "big") + event

    def secure(self, folder: Path) -> None:
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
            "-subj /CN=replay -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        )
        subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        cluster = {
            "server": f"https://127.0.0.1:{self.server_port}",
            "certificate-authority": "cert.pem",
        }
        config = {
            "clusters": [{"name": "replay", "cluster": cluster}],
            "users": [{"name": "replay", "user": {"token": "none"}}],
            "contexts": [{"name": "replay", "context": {"cluster": "replay", "user": "replay"}}],
            "current-context": "replay",
        }
        self.kubeconfig.write_text(json.dumps(config))

    def server_close(self):
        self.shutdown()
        super().server_close()
        for shelf in self.shelves.values():
            shelf.file.close()
