"""What the EndpointSlice controller makes of a Service, for tests of downtime.

endpoints = Endpoints(self.lab, "web")  # after lab.load
...
self.assertEqual(min(endpoints.history()), 1)
"""

from __future__ import annotations

from . import objects
from .api import url
from .lab import Lab


class Endpoints:
    """Starts the controller, which `lab.reset` stops, and waits for a ready endpoint."""

    def __init__(self, lab: Lab, service: str, namespace: str = "default"):
        self._api, self._service, self._namespace = lab.api, service, namespace
        lab.kubelet.gives_addresses = True
        for pod in lab.pods(namespace=None):
            if pod["status"]["phase"] == "Running":
                lab.kubelet.give_address(pod)
        lab.plane.start_endpoint_controller()
        lab.plane.wait(self._begin, f"a ready endpoint of {service}")

    def _ready_in(self, item: dict) -> int:
        meta = item["metadata"]
        owner = meta["namespace"], meta.get("labels", {}).get("kubernetes.io/service-name")
        endpoints = item.get("endpoints") if owner == (self._namespace, self._service) else None
        return sum(each["conditions"]["ready"] for each in endpoints or ())

    def _begin(self) -> int:
        listed = self._api.request("GET", url("EndpointSlice", namespace=None))
        self._since = listed["metadata"]["resourceVersion"]
        self._first = {each["metadata"]["uid"]: self._ready_in(each) for each in listed["items"]}
        return sum(self._first.values())

    def history(self) -> list:
        """The number of ready endpoints at the start, and after each change since."""
        # The watch replays every change, up to this slice, which belongs to no Service.
        fields = {"addressType": "IPv4", "metadata": {"generateName": "end-"}}
        version = objects.KINDS["EndpointSlice"][0]
        end = self._api.create({"apiVersion": version, "kind": "EndpointSlice", **fields})
        ready = dict(self._first)
        counts = [sum(ready.values())]
        for event in self._api.events("EndpointSlice", self._since):
            uid = event["object"]["metadata"]["uid"]
            if uid == end["metadata"]["uid"]:
                return counts
            ready[uid] = 0 if event["type"] == "DELETED" else self._ready_in(event["object"])
            counts.append(sum(ready.values()))
        raise AssertionError("the watch of EndpointSlices ended early")
