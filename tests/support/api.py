"""A small Kubernetes client, addressed by kind."""

from __future__ import annotations

import http.client
import json
import queue
import select
import ssl
from pathlib import Path

from .objects import KINDS


class Refused(Exception):
    """The server answered with an error."""

    def __init__(self, request: str, status: int, body: str):
        super().__init__(f"{request}: {status}: {body[:1000]}")
        self.status = status


def url(kind: str, name: str = "", namespace: str | None = "default") -> str:
    """`name` may end in a subresource. A namespace of None means all of them."""
    version, resource, namespaced = KINDS[kind]
    steps = ["/apis" if "/" in version else "/api", version]
    if namespaced and namespace:
        steps += ["namespaces", namespace]
    return "/".join(filter(None, [*steps, resource, name]))


class Client:
    """Any thread may use it. It raises OSError while the server is away."""

    def __init__(self, port: int, authority: Path, token: str):
        self._port = port
        self._tls = ssl.create_default_context(cafile=authority)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._idle = queue.SimpleQueue()

    def _dial(self, timeout: float | None = 60) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(
            "127.0.0.1", self._port, context=self._tls, timeout=timeout
        )

    def hang_up(self) -> None:
        """Closes the connections kept for reuse."""
        while not self._idle.empty():
            self._idle.get().close()

    def request(self, method: str, path: str, body=None, content_type="application/json"):
        """The answer, parsed if it is JSON."""
        try:
            connection = self._idle.get_nowait()
        except queue.Empty:
            connection = self._dial()
        # The server closes a connection that has been idle for long, which makes it readable.
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()
        payload = None if body is None else json.dumps(body).encode()
        try:
            connection.request(
                method, path, payload, {**self._headers, "Content-Type": content_type}
            )
            response = connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            raise ConnectionError(f"{method} {path}: {error!r}") from None
        self._idle.put(connection)
        if response.status >= 400:
            raise Refused(f"{method} {path}", response.status, text)
        return json.loads(text) if "json" in response.getheader("Content-Type", "") else text

    def events(self, kind: str, since: str):
        """Yields the events of one watch over all namespaces, until the server ends it."""
        connection = self._dial(timeout=None)
        try:
            path = f"{url(kind, namespace=None)}?watch=true&resourceVersion={since}"
            connection.request("GET", path, headers=self._headers)
            response = connection.getresponse()
            if response.status != 200:
                raise Refused(f"GET {path}", response.status, response.read().decode())
            while (line := response.readline()).endswith(b"\n"):
                yield json.loads(line)
        except http.client.HTTPException as error:
            raise ConnectionError(f"watch {kind}: {error!r}") from None
        finally:
            connection.close()

    def get(self, kind: str, name: str, namespace="default") -> dict | None:
        """None if there is no such object."""
        try:
            return self.request("GET", url(kind, name, namespace))
        except Refused as refusal:
            if refusal.status == 404:
                return None
            raise

    def list(self, kind: str, namespace=None) -> list:
        items = self.request("GET", url(kind, namespace=namespace)).get("items") or []
        return [{"apiVersion": KINDS[kind][0], "kind": kind, **item} for item in items]

    def create(self, item: dict) -> dict:
        """Leaves out the metadata that only the server may set."""
        assigned = ("uid", "creationTimestamp", "generation", "resourceVersion")
        metadata = {key: value for key, value in item["metadata"].items() if key not in assigned}
        path = url(item["kind"], namespace=metadata.get("namespace", "default"))
        return self.request(
            "POST", f"{path}?fieldValidation=Strict", {**item, "metadata": metadata}
        )

    def patch(self, kind: str, name: str, change: dict, namespace="default") -> dict:
        """A JSON merge patch: None removes a key, and a list replaces the whole list."""
        path = url(kind, name, namespace)
        return self.request("PATCH", path, change, "application/merge-patch+json")

    def delete(self, kind: str, name: str = "", namespace="default", **options) -> None:
        """Deletes the object, if it exists; without a name, all of that kind in the namespace."""
        try:
            self.request("DELETE", url(kind, name, namespace), options)
        except Refused as refusal:
            if refusal.status != 404:
                raise
