"""An HTTP server on 127.0.0.1 that speaks like an API server and misbehaves on request.

    server.inject(cut_off, "list pods", times=2)

A fault is a function that answers an `Exchange` in the server's place.
"""

from __future__ import annotations

import contextlib
import functools
import json
import socket
import ssl
import struct
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from .control_plane import ControlPlane

ALWAYS = float("inf")


@functools.cache
def authority() -> ControlPlane:
    """The certificates of a control plane that is never started."""
    return ControlPlane()


@dataclass
class Answer:
    code: int
    chunks: Iterable[bytes]
    headers: dict = field(default_factory=dict)


def document(content, code: int = 200) -> Answer:
    return Answer(code, [json.dumps(content).encode()], {"Content-Type": "application/json"})


def status(code: int, message: str = "", cause: str | None = None) -> Answer:
    """The Status with which the API server says no."""
    details = {"details": {"causes": [{"reason": cause}]}} if cause else {}
    head = {"apiVersion": "v1", "kind": "Status", "status": "Failure"}
    return document({**head, "code": code, "message": message, **details}, code)


class Exchange(BaseHTTPRequestHandler):
    """One connection, and the request that it is at."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.owner.dispatch(self, Request.of(self))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def proper_answer(self) -> Answer:
        """Carries the request out."""
        return self.server.owner.answer(self.asked)

    def send_head(self, answer: Answer) -> None:
        self.send_response_only(answer.code)
        for name, value in {**answer.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_chunk(self, chunk: bytes) -> None:
        """An empty one ends the body."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def send(self, answer: Answer) -> None:
        self.send_head(answer)
        for chunk in filter(None, answer.chunks):
            self.send_chunk(chunk)
        self.send_chunk(b"")

    def hang(self) -> None:
        """Says nothing more, until the client gives up."""
        self.rfile.read(1)
        self.close_connection = True

    def abort(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    peer: str | None  # the client certificate's common name
    verb: str = ""
    resource: str = ""  # such as "pods" or "pods/eviction"
    namespace: str | None = None
    name: str | None = None

    @classmethod
    def of(cls, exchange: Exchange) -> Request:
        url = urlsplit(exchange.path)
        secure = isinstance(exchange.connection, ssl.SSLSocket)
        subject = (secure and exchange.connection.getpeercert() or {}).get("subject", ())
        peer = dict(part[0] for part in subject).get("commonName")
        query = dict(parse_qsl(url.query))
        request = cls(exchange.command, url.path, query, exchange.headers, exchange.body, peer)

        steps = url.path.split("/")
        version = next((i for i, step in enumerate(steps) if step in ("v1", "v1beta1", "v2")), 0)
        steps = steps[version + 1 :]
        if len(steps) > 2 and steps[0] == "namespaces":
            request.namespace, steps = steps[1], steps[2:]
        request.resource = "/".join(steps[:1] + steps[2:])
        request.name = steps[1] if len(steps) > 1 else None
        read = "watch" if "watch" in query else "get" if request.name else "list"
        verbs = {"GET": read, "POST": "create", "PUT": "update", "PATCH": "patch"}
        request.verb = verbs.get(request.method, "other")
        return request

    def matches(self, pattern: str) -> bool:
        """`pattern` is a verb, a resource, both ("list pods") or neither."""
        return set(pattern.split()) <= {self.verb, self.resource}


def reset(exchange: Exchange) -> None:
    exchange.abort()


def stall(exchange: Exchange) -> None:
    exchange.hang()


def stall_after_headers(exchange: Exchange) -> None:
    exchange.send_head(exchange.proper_answer())
    exchange.hang()


def lose_answer(exchange: Exchange) -> None:
    """The request is carried out, and the connection closes without a word."""
    b"".join(exchange.proper_answer().chunks)
    exchange.close_connection = True


def _send_half(exchange: Exchange) -> None:
    answer = exchange.proper_answer()
    exchange.send_head(answer)
    first = next(iter(answer.chunks), b"  ")
    exchange.send_chunk(first[: len(first) // 2 or 1])


def cut_off(exchange: Exchange) -> None:
    _send_half(exchange)
    exchange.close_connection = True


def cut_off_neatly(exchange: Exchange) -> None:
    """Half of the body, in HTTP that is well formed."""
    _send_half(exchange)
    exchange.send_chunk(b"")


def say(answer: Answer):
    return lambda exchange: exchange.send(answer)


throttle = say(Answer(429, [b"Too many requests\n"], {"Retry-After": "1"}))


@dataclass
class Injection:
    fault: object
    pattern: str
    times: float
    when: object
    hits: int = 0

    def lift(self) -> None:
        self.times = 0


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128
    block_on_close = False

    def finish_request(self, connection, address):
        with contextlib.suppress(OSError):  # clients hang up whenever they like
            if self.tls:
                connection = self.tls.wrap_socket(connection, server_side=True)
            with connection:
                Exchange(connection, address, self)


class FaultyServer:
    """Subclasses define `answer`. `requests` holds all that came, faulted or not."""

    def __init__(self, plane: ControlPlane | None = None, certificate: str | None = "server"):
        """`certificate` names one that `plane` has made; None serves plain HTTP."""
        self.plane = plane or authority()
        self.requests: list[Request] = []
        self._injections: list[Injection] = []
        self._lock = threading.Lock()
        self._listener = _Listener(("127.0.0.1", 0), Exchange)
        self._listener.owner, self._listener.tls = self, None
        if certificate:
            tls = self._listener.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*(self.plane.folder / f"{certificate}.{x}" for x in ("crt", "key")))
            tls.load_verify_locations(self.plane.authority)
            tls.verify_mode = ssl.CERT_OPTIONAL
        self.port = self._listener.server_address[1]
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    def kubeconfig(self, user: dict, **cluster) -> Path:
        return self.plane.kubeconfig(user, **{"server": self.url, **cluster})

    def inject(self, fault, pattern: str = "", times: float = 1, when=None) -> Injection:
        """Lets `fault` answer the next requests that match. Earlier injections go first."""
        injection = Injection(fault, pattern, times, when or (lambda request: True))
        with self._lock:
            self._injections.append(injection)
        return injection

    def seen(self, pattern: str) -> list[Request]:
        return [each for each in list(self.requests) if each.matches(pattern)]

    def answer(self, request: Request) -> Answer:
        raise NotImplementedError

    def dispatch(self, exchange: Exchange, request: Request) -> None:
        exchange.asked = request
        with self._lock:
            self.requests.append(request)
            live = (each for each in self._injections if each.hits < each.times)
            chosen = next((x for x in live if request.matches(x.pattern) and x.when(request)), None)
            if chosen:
                chosen.hits += 1
        if chosen:
            chosen.fault(exchange)
        else:
            exchange.send(self.answer(request))
