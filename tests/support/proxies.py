"""Proxies on 127.0.0.1, which lead nowhere but to 127.0.0.1."""

from __future__ import annotations

import contextlib
import http.client
import socket
import socketserver
import ssl
import threading
from urllib.parse import urlencode

from .control_plane import ControlPlane
from .faulty_server import Answer, FaultyServer, Request

_FORWARDED = ("Accept", "Authorization", "Content-Type")
_RETURNED = ("Content-Type", "Retry-After")


class ApiProxy(FaultyServer):
    """Stands before a real API server. `page_size`, if set, makes lists of pods take many pages."""

    def __init__(self, plane: ControlPlane):
        self.page_size = None
        self._tls = ssl.create_default_context(cafile=plane.authority)
        super().__init__(plane)

    def answer(self, request: Request) -> Answer:
        query = dict(request.query)
        if self.page_size and request.matches("list pods"):
            query["limit"] = self.page_size
        headers = {name: request.headers[name] for name in _FORWARDED if name in request.headers}
        upstream = http.client.HTTPSConnection("127.0.0.1", self.plane.port, context=self._tls)
        try:
            target = f"{request.path}?{urlencode(query)}"
            upstream.request(request.method, target, request.body or None, headers)
            response = upstream.getresponse()
        except (OSError, http.client.HTTPException) as error:
            upstream.close()
            raise ConnectionError(error) from None

        def chunks():
            with contextlib.closing(upstream):
                yield b""
                try:
                    yield from iter(response.read1, b"")
                except http.client.HTTPException as error:
                    raise ConnectionError(error) from None

        body = chunks()
        next(body)  # from here on, dropping the body closes the connection
        returned = {name: response.headers[name] for name in _RETURNED if name in response.headers}
        return Answer(response.status, body, returned)


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


class _Tunnelling(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def _greet_socks(self) -> str:
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        by_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0] if by_name else 4)
        port = int.from_bytes(self.rfile.read(2), "big")
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return f"{host.decode() if by_name else socket.inet_ntoa(host)}:{port}"

    def _greet_http(self) -> str:
        target = self.rfile.readline().split()[1].decode()
        self.server.logins.add(http.client.parse_headers(self.rfile)["Proxy-Authorization"])
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return target

    def handle(self):
        with contextlib.suppress(OSError, IndexError):
            socks = self.rfile.peek(1)[:1] == b"\x05"
            self.server.targets.add(self._greet_socks() if socks else self._greet_http())
            with socket.create_connection(("127.0.0.1", self.server.only_port)) as upstream:
                upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                back = threading.Thread(target=_copy, args=(upstream, self.request), daemon=True)
                back.start()
                _copy(self.request, upstream)
                back.join()


class Tunnel(socketserver.ThreadingTCPServer):
    """Speaks CONNECT and SOCKS5. It notes what it is asked for, and connects to `only_port`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, only_port: int):
        super().__init__(("127.0.0.1", 0), _Tunnelling)
        self.only_port, self.port = only_port, self.server_address[1]
        self.targets, self.logins = set(), set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
