"""Lets kube-scheduler place a case's pods one by one, and checks `respread explain` against each.

Only etcd, the API server and the scheduler run, so nothing changes unless this file changes it.
The scheduler starts afresh for each case, which is how its caches are known to be complete.
"""

from __future__ import annotations

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from support import objects, program
from support.api import url
from support.control_plane import ControlPlane, release

from .features import NAMESPACES, Object
from .generator import Case, fixtures
from .scheduler_log import Attempt, SchedulerLog

GATE = [{"name": "example.com/not-yet"}]


def key_of(item: Object) -> tuple[str, str, str]:
    return item["kind"], item["metadata"].get("namespace", ""), item["metadata"]["name"]


def without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value


def differences(prediction: Object, attempt: Attempt) -> list[str]:
    """Every way in which the scheduler did something other than predicted."""
    best = prediction["best"]
    found = []
    if attempt.node not in (best or [None]):
        found.append(f"predicted {best or 'Pending'}, but got {attempt.node or attempt.failure}")

    # The scheduler scores nothing if one node is feasible, or the pod's nominated one is.
    feasible = {node["name"]: node for node in prediction["nodes"] if "scores" in node}
    nominated = best == [prediction.get("nominatedNode")]
    if (attempt.totals or len(feasible) > 1) and not nominated:
        for name in sorted(feasible.keys() ^ attempt.totals.keys()):
            node = next(each for each in prediction["nodes"] if each["name"] == name)
            found.append(f"{name}: predicted {node.get('why', 'feasible')}; the scheduler differs")
    if feasible.keys() == attempt.totals.keys():
        for name, node in feasible.items():
            # A plugin that has nothing to say about a pod is skipped, and logs no score.
            ours, theirs = Counter(node["scores"]), Counter(attempt.scores.get(name))
            ours["total"], theirs["total"] = node["total"], attempt.totals[name]
            wrong = [
                f"{k} {ours[k]}, not {theirs[k]}" for k in ours | theirs if ours[k] != theirs[k]
            ]
            if wrong:
                found.append(f"{name}: predicted {'; '.join(wrong)}")

    preemption = prediction.get("preemption", {})
    ours = preemption.get("node"), sorted(each["pod"] for each in preemption.get("victims", []))
    if ours != (attempt.nominated, attempt.victims):
        found.append(f"predicted victims {ours}, but got {attempt.nominated, attempt.victims}")
    return found


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    rejections: Counter = field(default_factory=Counter)  # nodes ruled out, by filter
    rankings: Counter = field(default_factory=Counter)  # placements where a score told nodes apart
    disagreements: list[str] = field(default_factory=list)

    def add(self, prediction: Object, attempt: Attempt) -> None:
        outcome = "placed" if attempt.node else "preempting" if attempt.victims else "pending"
        feasible = [node for node in prediction["nodes"] if "scores" in node]
        self.counts.update(
            {
                "placements": 1,
                outcome: 1,
                "best": len(prediction["best"]),
                "feasible": len(feasible),
                "scores": sum(map(len, attempt.scores.values())),
                "victims": len(attempt.victims),
            }
        )
        self.rejections.update(node["filter"] for node in prediction["nodes"] if "filter" in node)
        for plugin in next(iter(attempt.scores.values()), {}):
            self.rankings[plugin] += len({each[plugin] for each in attempt.scores.values()}) > 1

    def __str__(self) -> str:
        n = self.counts
        placed = max(1, n["placed"])
        return "\n".join(
            [
                f"{n['placements']} placements in {n['clusters']} clusters: {n['placed']} placed, "
                f"{n['pending']} Pending, {n['preempting']} preempting {n['victims']} victims",
                f"{len(self.disagreements)} disagreements; {n['scores']} plugin scores compared",
                f"mean size of the predicted set {n['best'] / placed:.2f}, "
                f"of {n['feasible'] / placed:.1f} feasible nodes",
                f"nodes ruled out: {dict(self.rejections.most_common())}",
                f"placements where a score told nodes apart: {dict(self.rankings.most_common())}",
            ]
        )


class Bench:
    """A control plane that runs one case after another. The inputs of each prediction that turns
    out wrong are saved in `evidence`."""

    def __init__(self, evidence: Path | None = None) -> None:
        self.tally, self._evidence = Tally(), evidence
        self._plane = ControlPlane()
        self._api = self._plane.api
        self._known: dict[tuple[str, str, str], str] = {}  # each object as the server has it
        self._started = 0

    def __enter__(self) -> Bench:
        try:
            self._plane.start_etcd()
            self._plane.start_api_server()
            for each in [*map(objects.namespace, NAMESPACES[1:]), *fixtures()]:
                self._create(each)
        except BaseException:
            self._plane.close()
            raise
        self._fixtures = dict(self._known)
        return self

    def __exit__(self, *exception: object) -> None:
        self._plane.close()

    def run(self, case: Case) -> None:
        self._load(case)
        self._plane.start_scheduler(case.config or {}, verbosity=10)
        log = SchedulerLog(self._plane.log("kube-scheduler"))
        for nominee in case.nominees:
            log.attempt("/".join(key_of(nominee)[1:]))
        for index, pod in enumerate(case.arrivals):
            log.forget()
            self._place(case, pod, log, live=index == 0)
        self.tally.counts["clusters"] += 1
        self._clear()

    def _remember(self, item: Object) -> Object:
        item["metadata"].pop("managedFields", None)
        self._known[key_of(item)] = json.dumps(item)
        return item

    def _patch(self, item: Object, change: Object, subresource: str = "") -> Object:
        kind, namespace, name = key_of(item)
        return self._remember(self._api.patch(kind, name + subresource, change, namespace))

    def _create(self, item: Object) -> Object:
        item = without_nulls(item)
        if item["kind"] == "Pod" and release() < (1, 32):
            item["spec"].pop("resources", None)  # later servers know the field, if only to drop it
        for owner in item["metadata"].get("ownerReferences", []):
            if "uid" not in owner:
                known = self._known[owner["kind"], "default", owner["name"]]
                owner["uid"] = json.loads(known)["metadata"]["uid"]
        created = self._remember(self._api.create(item))
        if item.get("status") and item["kind"] != "Node":
            return self._patch(item, {"status": item["status"]}, "/status")
        return created

    def _delete(self, pod: str, log: SchedulerLog) -> None:
        namespace, name = pod.split("/")
        last = self._api.request("DELETE", url("Pod", name, namespace), {"gracePeriodSeconds": 0})
        del self._known["Pod", namespace, name]
        state = "scheduled" if last["spec"].get("nodeName") else "unscheduled"
        log.wait(f"Delete event for {state} pod", pod=pod)

    def _start_time(self) -> Object:
        """Start times break ties between victims, so no two pods get the same."""
        self._started += 1
        seconds = 1_700_000_000 + self._started * 7919 % 1_000_003
        return {"startTime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))}

    def _load(self, case: Case) -> None:
        for name, labels in case.namespaces.items():
            self._patch(objects.namespace(name), {"metadata": {"labels": None}})
            self._patch(objects.namespace(name), {"metadata": {"labels": labels}})
        if case.preempts:
            for pod in case.residents:
                pod["status"] |= self._start_time()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self._create, case.objects))
            list(pool.map(self._create, [*case.residents, *case.nominees]))
        for pod in case.residents:
            _, namespace, name = key_of(pod)
            if name in case.terminating and "phase" not in pod["status"]:
                leaving = {"gracePeriodSeconds": 3600}
                self._remember(self._api.request("DELETE", url("Pod", name, namespace), leaving))

    def _clear(self) -> None:
        self._plane.stop("kube-scheduler")
        for kind, namespace in {key[:2] for key in self._known.keys() - self._fixtures.keys()}:
            if kind != "Namespace":
                now = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
                for name in self._names(kind, namespace):
                    self._api.delete(kind, name, namespace, **now)
        self._known = dict(self._fixtures)

    def _names(self, kind: str, namespace: str) -> list[str]:
        """What to delete: "" is the whole collection, but one Service is the API server's own."""
        if kind != "Service":
            return [""]
        return [key[2] for key in self._known if key[:2] == (kind, namespace)]

    def _predict(self, case: Case, name: str, live: bool) -> tuple[Object, str]:
        head = json.dumps({"format": 1, "kubernetes": "{}.{}".format(*release())})
        items = ",".join(self._known.values())
        snapshot = f'{{"apiVersion":"v1","kind":"List","respread":{head},"items":[{items}]}}'
        source = ["--snapshot", program.write("snapshot.json", snapshot, self._plane.folder)]
        if live:
            source = ["--kubeconfig", self._plane.own_kubeconfig]
        if case.config:
            source += ["--scheduler-config", self._plane.folder / "scheduler.json"]
        return program.run("explain", name, *source, "-o", "json").json, snapshot

    def _place(self, case: Case, pod: Object, log: SchedulerLog, live: bool) -> None:
        """respread sees the pod as the API server admitted it, and the cluster as it was before.

        That is a file made of the server's answers or, when `live`, the server itself. A gate keeps
        the scheduler waiting where anything must happen between admission and scheduling.
        """
        name = "/".join(key_of(pod)[1:])
        ephemeral = [each for each in pod["spec"].get("volumes", []) if "ephemeral" in each]
        gated = live or ephemeral or "status" in pod
        pod = self._create(
            {**pod, "spec": {**pod["spec"], "schedulingGates": GATE if gated else None}}
        )
        prediction, snapshot = self._predict(case, name, live)
        for volume in ephemeral:
            self._create_ephemeral_claim(pod, volume, log)
        if gated:
            self._patch(pod, {"spec": {"schedulingGates": None}})

        attempt = log.attempt(name)
        self.tally.add(prediction, attempt)
        if found := differences(prediction, attempt):
            self.tally.disagreements.append(
                "\n    ".join([f"seed {case.seed}, {name}:", *found[:5]])
            )
            if self._evidence:
                folder = self._evidence / f"{case.seed}-{pod['metadata']['name']}"
                program.write("snapshot.json", snapshot, folder)
                program.write("scheduler.json", case.config or {}, folder)
        if attempt.node:
            self._settle(case, pod, attempt, log)
        else:
            self._withdraw(case, pod, attempt, log)

    def _create_ephemeral_claim(self, pod: Object, volume: Object, log: SchedulerLog) -> None:
        _, namespace, name = key_of(pod)
        spec = volume["ephemeral"]["volumeClaimTemplate"]["spec"]
        claim = objects.make(
            "PersistentVolumeClaim", f"{name}-{volume['name']}", namespace, spec=spec
        )
        objects.own(pod, claim)
        self._create(claim)
        log.wait("Adding object to assume cache", cacheKey="/".join(key_of(claim)[1:]))

    def _settle(self, case: Case, pod: Object, attempt: Attempt, log: SchedulerLog) -> None:
        name = "/".join(key_of(pod)[1:])
        if attempt.binds_volumes:
            self._await_reservations(pod)
        elif case.preempts:
            log.wait("Add event for scheduled pod", pod=name)
            log.forget()
            pod = self._patch(pod, {"status": self._start_time()}, "/status")
            log.wait("Update event for scheduled pod", pod=name)
        self._remember({**pod, "spec": {**pod["spec"], "nodeName": attempt.node}})

    def _await_reservations(self, pod: Object) -> None:
        """The scheduler gives each unbound claim of the pod a volume, or else a node."""
        _, namespace, name = key_of(pod)
        names = [
            volume.get("persistentVolumeClaim", {}).get("claimName", f"{name}-{volume['name']}")
            for volume in pod["spec"]["volumes"]
            if volume.keys() & {"persistentVolumeClaim", "ephemeral"}
        ]

        def reserved() -> bool:
            volumes = map(self._remember, self._api.list("PersistentVolume"))
            promised = {volume["spec"].get("claimRef", {}).get("name") for volume in volumes}
            claims = [
                self._remember(self._api.get("PersistentVolumeClaim", each, namespace))["metadata"]
                for each in names
                if each not in promised
            ]
            return all(
                "volume.kubernetes.io/selected-node" in c.get("annotations", {}) for c in claims
            )

        self._plane.wait(reserved, f"the volumes of {name} to be reserved")

    def _withdraw(self, case: Case, pod: Object, attempt: Attempt, log: SchedulerLog) -> None:
        """A pod left Pending would be tried again at some moment of the scheduler's choosing.

        One that has preempted may have been already: it may be bound, or have more victims.
        """
        name = "/".join(key_of(pod)[1:])
        self._delete(name, log)
        if not attempt.victims:
            return
        self._plane.wait(lambda: log.has_finished_preempting(name), f"{name} to finish preempting")
        for victim in log.victims(name):
            self._delete(victim, log)
        # A preemptor cancels the nominations of lesser pods on its node.
        for _, namespace, nominee in map(key_of, case.nominees):
            self._remember(self._api.get("Pod", nominee, namespace))
