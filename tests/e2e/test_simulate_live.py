"""What simulate says of drains and of waiting pods comes true on the real control plane."""

import subprocess

from support import program
from support.children import eventually
from support.lab import LabTest
from support.objects import (
    ZONE,
    apart,
    budget,
    deployment,
    make,
    namespace,
    spread,
    stateful_set,
    zones,
)
from support.tools import tool


class Simulate(LabTest):
    def simulate(self, *flags):
        cluster = ["--kubeconfig", self.lab.kubeconfig]
        return program.run("simulate", *cluster, *flags, "-o", "json").json

    def apps_on(self, node):
        pods = [each for each in self.lab.pods() if each["spec"].get("nodeName") == node]
        return sorted(each["metadata"]["labels"]["app"] for each in pods)

    def test_explain_sees_the_pause_of_an_installation(self):
        paused = namespace("ops", annotations={"respread/paused": "true"})
        installed = deployment(
            "respread", namespace="ops", labels={"app.kubernetes.io/name": "respread"}
        )
        self.lab.load(
            zones(a=1, b=1), paused, installed, deployment("web", "a1 a1", spread=spread())
        )
        flags = ["--kubeconfig", self.lab.kubeconfig, "-o", "json"]
        verdict = program.run("explain", "default/web-0", *flags).json["verdict"]
        self.assertEqual((verdict["outcome"], verdict["reason"]), ("held", "paused"))

    def test_a_drain_ends_as_was_said(self):
        self.lab.load(
            zones(a=1, b=1, c=1),
            deployment("paced", "a1 a1 b1", affinity=apart("guarded")),
            budget("paced"),
            deployment("guarded", "a1 c1"),
            budget("guarded", min_available=2),
            deployment("hard", "a1 a1 b1 b1 c1 c1", spread=spread()),
            budget("hard"),
            stateful_set("db", "a1 b1", volumes="a b"),
        )
        said = sorted(
            (each.get("to", each["outcome"]), each["workload"].split("/")[1])
            for each in self.simulate("--drain", f"{ZONE}=a")["displaced"]
        )
        ends = {"b1": ["paced", "paced"], "blocked": ["guarded", "hard"], "pending": ["db", "hard"]}
        self.assertEqual(said, [(end, app) for end, apps in ends.items() for app in apps])

        command = [tool("kubectl"), "--kubeconfig", self.lab.kubeconfig, "drain", "a1"]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as drain:
            try:
                eventually(lambda: self.apps_on("a1") == ends["blocked"], "the drain to stick")
                eventually(lambda: self.apps_on("b1").count("paced") == 3, "paced to land")
                self.lab.settle()
                eventually(lambda: self.apps_on(None) == ends["pending"], "two to be Pending")
                self.assertIsNone(drain.poll())
            finally:
                drain.kill()

    def test_pods_that_are_refused_take_no_room(self):
        self.lab.load(zones(a=1, b=1), deployment("web", "a1", cpu="2"))
        strict = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.lab.api.create(make("Namespace", "strict", namespace=None, labels=strict))
        for build in (deployment, stateful_set):
            self.lab.api.create(build("big", replicas=3, cpu="3", namespace="strict")[0])

        def have_tried():
            (members,) = self.lab.api.list("StatefulSet", "strict")
            replicas = self.lab.api.list("ReplicaSet", "strict")
            failed = any(each["status"].get("conditions") for each in replicas)
            return failed and members["status"].get("observedGeneration")

        eventually(have_tried, "both controllers to be refused")
        # A StatefulSet is given a minute, so everything is made to look older.
        snapshot = program.run("snapshot", "--kubeconfig", self.lab.kubeconfig).json
        for each in snapshot["items"]:
            each["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z"
        path = program.write("older.json", snapshot)
        result = program.run("simulate", "--snapshot", path, "--drain", "a1", "-o", "json").json
        self.assertEqual((result["displaced"][0].get("to"), result["stillPending"]), ("b1", 0))
