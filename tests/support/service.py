"""Looks at a running respread from outside: its probes, its metrics and its JSON log."""

from __future__ import annotations

import http.client
import json
import ssl

from . import children


class Endpoint:
    """Pass `flags` to respread, after any others that name a port."""

    def __init__(self):
        self.port = children.unused_port()
        self.flags = ["--bind-address=127.0.0.1", f"--secure-port={self.port}"]
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.tls.check_hostname = False
        self.tls.verify_mode = ssl.CERT_NONE

    def get(self, path: str) -> tuple[int, str]:
        """The status and body; status 0 while nothing listens."""
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=self.tls, timeout=20
        )
        try:
            connection.request("GET", path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()
        except ConnectionRefusedError:
            return 0, ""
        finally:
            connection.close()

    def metric(self, series: str) -> float | None:
        return samples(self.get("/metrics")[1]).get(series)

    def await_metric(self, series: str, value: float) -> None:
        children.eventually(lambda: self.metric(series) == value, f"{series} to be {value}")

    def await_cycles(self, more: int = 1, after: float | None = None) -> None:
        """Waits for that many good cycles beyond `after`, or beyond those so far."""
        wanted = (self.cycles() if after is None else after) + more
        children.eventually(lambda: self.cycles() >= wanted, f"{wanted:g} cycles")

    def cycles(self) -> float:
        return self.metric('respread_cycles_total{result="ok"}') or 0


def samples(exposition: str) -> dict:
    """Each series of Prometheus' text format, as written, with its value."""
    pairs = (line.rsplit(" ", 1) for line in exposition.splitlines() if not line.startswith("#"))
    return {series: float(value) for series, value in pairs}


def eviction_records(log: str) -> list:
    """From a log written under --logging-format=json."""
    return [each for each in map(json.loads, log.splitlines()) if each.get("record") == "eviction"]


def reports(out: str) -> list:
    """The JSON reports of a long-lived run, one for each cycle."""
    found, decoder = [], json.JSONDecoder()
    while out := out.lstrip():
        report, end = decoder.raw_decode(out)
        found.append(report)
        out = out[end:]
    return found
