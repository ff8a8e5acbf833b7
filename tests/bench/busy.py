"""A live cycle that waits for a replacement that never gets Ready, while others come and go."""

from __future__ import annotations

import collections
import itertools
import select
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import measure
import messages as m
from replay import PROTOBUF, Handler, Replay
from shapes import POD_CPU_MILLI, POD_MEMORY_KIB, Generator, Shape

ONE_DRIFTED = Shape("one workload drifted", drift_every=10**9)
PODS_A_SECOND = 10
TICK_SECONDS = 0.02


@dataclass(frozen=True)
class Pod:
    name: str
    namespace: str
    shared: bytes
    image: str
    rules: bytes
    zone: str
    rule: str

    def body(self, name: str, node: str, started: int, *meta: bytes) -> bytes:
        """It is Ready if it has started."""
        spec = m.pod_spec(self.image, POD_CPU_MILLI, POD_MEMORY_KIB)
        status = m.pod_status(self.image, POD_CPU_MILLI, POD_MEMORY_KIB, started)
        return (
            m.metadata("Pod", name, self.namespace, self.shared, *meta)
            + m.message(2, m.token_volume(name[-5:]), spec, m.text(10, node), self.rules)
            + (status if started else m.message(3, m.text(1, "Pending")))
        )


class Census(Generator):
    """Lists the pods of a cluster, each with its node."""

    def __init__(self, node_count: int):
        super().__init__(ONE_DRIFTED, node_count, lambda *_: None)
        self.pods: list[tuple[Pod, str]] = []
        self.run()

    def add_pod(self, *parts) -> None:
        pod = Pod(*parts)
        self.pods.append((pod, next(self.next_node[pod.zone])))
        self.pod_count += 1


class BusyHandler(Handler):
    def do_POST(self):
        *_, name, action = urlsplit(self.path).path.split("/")
        if action == "eviction":
            self.server.evict(name)
        super().do_POST()

    def send_watch(self, resource: str, seconds: int) -> None:
        if resource != "pods":
            return super().send_watch(resource, seconds)
        sent = int(dict(parse_qsl(urlsplit(self.path).query))["resourceVersion"])
        self.begin(200, PROTOBUF + ";stream=watch", None)
        for _ in range(round(seconds / TICK_SECONDS)):
            if select.select([self.connection], [], [], TICK_SECONDS)[0]:
                self.close_connection = True
                return None
            while event := self.server.events.get(sent + 1):
                self.send_chunk(event)
                sent += 1
        return self.send_chunk(b"")


class BusyReplay(Replay):
    def __init__(self, node_count: int, folder: Path):
        super().__init__(ONE_DRIFTED, node_count, folder)
        self.RequestHandlerClass = BusyHandler
        census = Census(node_count)
        self.drifted = {pod.name: pod for pod, _ in census.pods[: ONE_DRIFTED.replicas]}
        self.empty_zone = census.next_node["c"]
        others = census.pods[ONE_DRIFTED.replicas :]
        self.others = collections.deque(
            (pod, pod.name, node) for pod, node in others if pod.rule != "stateful"
        )
        self.events: dict[int, bytes] = {}  # by resource version
        self.lock = threading.Lock()
        self.names = (f"new-{number:07}" for number in itertools.count())

    def emit(self, kind: str, pod: Pod, name: str, node: str, started: int, *meta: bytes) -> None:
        with self.lock:
            version = len(self.events) + 2
            body = pod.body(name, node, started, m.text(6, str(version)), *meta)
            raw = m.envelope(*m.KINDS["pods"], len(body)) + body
            event = m.text(1, kind) + m.message(2, m.message(1, raw))
            self.events[version] = len(event).to_bytes(4, "big") + event

    def evict(self, name: str) -> None:
        self.emit("DELETED", self.drifted[name], name, "", 0)
        self.emit("ADDED", self.drifted[name], f"{name}-next", next(self.empty_zone), 0)

    def replace_pods(self, count: int, a_second: int) -> None:
        began = time.monotonic()
        for done in range(count):
            time.sleep(max(0, began + done / a_second - time.monotonic()))
            pod, old, node = self.others.popleft()
            new, now = next(self.names), m.LONG_AGO + len(self.events)
            self.emit("MODIFIED", pod, old, node, now, m.time(9, now))
            self.emit("ADDED", pod, new, "", 0)
            self.emit("MODIFIED", pod, new, node, 0)
            self.emit("DELETED", pod, old, node, now)
            self.emit("MODIFIED", pod, new, node, now)
            self.others.append((pod, new, node))


def cpu_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


@dataclass(frozen=True)
class Figures:
    idle_cpu: float  # in shares of a core
    busy_cpu: float


def live_cycle(node_count: int, folder: Path, seconds: int = 60) -> Figures:
    with BusyReplay(node_count, folder) as server, measure.Background(server, folder) as run:
        pid = run.process.pid
        run.until(lambda: server.evictions)
        time.sleep(5)
        at_start = cpu_seconds(pid)
        time.sleep(seconds)
        after_idle = cpu_seconds(pid)
        server.replace_pods(seconds * PODS_A_SECOND, PODS_A_SECOND)
        after_busy = cpu_seconds(pid)
        if run.phases("cycle"):
            raise SystemExit(f"the cycle did not wait:\n{run.log.read_text()[-2000:]}")
        return Figures((after_idle - at_start) / seconds, (after_busy - after_idle) / seconds)
