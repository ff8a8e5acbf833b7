"""The writes of preflight, surge and steering, one at a time."""

from support import objects
from support.endpoints import Endpoints
from support.lab import LabTest
from support.objects import budget, deployment, make, node, service, stateful_set, zones
from support.tools import ROOT
from support.writer import write

SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"


class Writing(LabTest):
    def write(self, *words):
        return write(self.lab.kubeconfig, *words)

    def must(self, result, *words):
        written = self.write(*words)
        self.assertEqual(written.result, result, written.error)
        return written

    def marks(self, name):
        meta = self.lab.api.get("Pod", name)["metadata"]
        return meta["labels"], meta.get("annotations", {})

    def names(self, app):
        return {pod["metadata"]["name"] for pod in self.lab.pods(app)}

    def new_pod(self, app, old):
        def ready():
            return [p for p in self.lab.pods(app) if p["metadata"]["name"] not in old]

        self.lab.plane.wait(lambda: any(map(objects.is_ready, ready())), "a new pod to be Ready")
        return ready()[0]["metadata"]["name"]


class Surge(Writing):
    def test_an_undone_surge_leaves_the_pod_as_it_was_and_takes_the_new_one(self):
        rows = {"a": None, "b": "", "c": "Prune=false", "d": "Validate=false,Prune=confirm"}
        self.lab.load(
            zones(a=1, b=1),
            *(
                deployment(app, "a1 a1", annotations=None if had is None else {SYNC_OPTIONS: had})
                for app, had in rows.items()
            ),
        )
        for app in rows:
            with self.subTest(rows[app]):
                pod, old = f"{app}-0", self.names(app)
                before = self.marks(pod)
                self.must("done", "release", pod, "us")
                released = labels, annotations = self.marks(pod)
                self.assertEqual(labels, {"app": app, "respread/released": "5d8f7c"})
                self.assertEqual(annotations["respread/released-by"], "us")
                self.assertEqual(annotations[SYNC_OPTIONS].split(",")[0], "Prune=false")
                self.must("done", "release", pod, "us")
                self.assertIn("released by us", self.must("refused", "release", pod, "them").error)
                self.assertEqual(self.marks(pod), released)

                new = self.new_pod(app, old)
                self.must("done", "cheapen", new)
                self.assertEqual(self.marks(new)[1][DELETION_COST], str(-(2**31)))
                self.must("done", "restore", pod)
                self.must("done", "restore", pod)
                self.assertEqual(self.marks(pod), before)
                self.lab.plane.wait(lambda app=app: len(self.names(app)) == 2, "one pod to go")
                self.assertEqual(self.names(app), old)

    def test_a_service_keeps_an_endpoint_through_a_surge_and_not_through_an_eviction(self):
        self.lab.load(zones(a=1), deployment("web", "a1"), service("web"))
        endpoints = Endpoints(self.lab, "web")
        self.must("done", "release", "web-0", "us")
        new = self.new_pod("web", {"web-0"})
        self.lab.plane.wait(lambda: endpoints.history()[-1] == 2, "both pods to serve")
        self.must("accepted", "evict", "web-0")
        self.lab.plane.wait(lambda: endpoints.history()[-1] == 1, "the old pod to leave")
        self.assertEqual(min(endpoints.history()), 1)

        self.lab.kubelet.turns_ready = lambda pod: False
        self.must("accepted", "evict", new)
        self.lab.plane.wait(lambda: min(endpoints.history()) == 0, "the Service to go dark")

    def test_only_a_live_pod_of_a_deployment_is_released(self):
        self.lab.load(zones(a=1), stateful_set("db", "a1"), deployment("web", "a1"))
        self.must("refused", "release", "db-0", "us")
        self.lab.kubelet.stop_delay = 600
        self.lab.api.delete("Pod", "web-0")
        self.must("gone", "release", "web-0", "us")

    def test_the_protobuf_numbers_of_an_autoscaler(self):
        fixture = ROOT / "tests/data/every-field.yaml"
        self.lab.load(objects.namespace("fields"))
        self.lab.kubectl("create", "--validate=false", "-f", fixture, "-l", "read=on-request")
        (read,) = self.must("done", "autoscalers").items
        metrics = [{"resource": {"name": "cpu"}}, {"containerResource": {"name": "memory"}}]
        metrics.append({"object": {"target": {"type": "AverageValue"}}})
        metrics.append({"external": {"target": {"type": "Value"}}})
        target = {"kind": "Deployment", "name": "web"}
        replicas = {"minReplicas": 2, "maxReplicas": 9}
        self.assertEqual(read["spec"], {"scaleTargetRef": target, **replicas, "metrics": metrics})


class Steering(Writing):
    def test_each_installation_keeps_to_its_own_taint(self):
        def taint(value):
            return objects.taint(f"respread/steering={value}:PreferNoSchedule")

        other = {**objects.taint("gpu=big:NoExecute"), "timeAdded": objects.LONG_AGO}
        self.lab.load(node("a1", taints=[other, taint("")]), node("a2", taints=[taint("")]))
        for words, result, left in [
            (("steer", "a1", "us"), "done", [other, taint("us")]),
            (("steer", "a1", "us"), "done", [other, taint("us")]),
            (("steer", "a1", "them"), "refused", [other, taint("us")]),
            (("unsteer", "a1", "them"), "done", [other, taint("us")]),
            (("unsteer", "a1", "us"), "done", [other]),
            (("steer", "a1", "them"), "done", [other, taint("them")]),
            (("unsteer", "a1"), "done", [other]),
            (("unsteer", "a2", "us"), "done", []),
        ]:
            self.must(result, *words)
            taints = self.lab.api.get("Node", words[1])["spec"].get("taints", [])
            for each in taints:
                if each["key"] == "respread/steering":
                    self.assertIn("timeAdded", each)
                    del each["timeAdded"]
            self.assertEqual(taints, left)
        self.must("gone", "steer", "absent", "us")

    def test_only_its_own_taint_is_renewed(self):
        mark = objects.taint("respread/steering=us:PreferNoSchedule")
        self.lab.load(node("a1", taints=[{**mark, "timeAdded": objects.LONG_AGO}]), node("a2"))
        for installation, renewed in (("them", False), ("us", True)):
            self.must("done", "renew", "a1", installation)
            (taint,) = self.lab.api.get("Node", "a1")["spec"]["taints"]
            self.assertEqual(taint["timeAdded"] != objects.LONG_AGO, renewed)
        self.must("done", "renew", "a2", "us")
        self.assertNotIn("taints", self.lab.api.get("Node", "a2")["spec"])


class Preflight(Writing):
    def test_the_replacement_is_shown_as_admitted_and_not_created(self):
        limits = {"limits": [{"type": "Container", "defaultRequest": {"cpu": "300m"}}]}
        shadowed = [{"name": "data", "emptyDir": {}}, {"name": "tmp", "emptyDir": {}}]
        database = stateful_set("db", "a1", volumes="a", cpu=None)
        database[0]["spec"]["template"]["spec"]["volumes"] = shadowed
        database[0]["spec"]["updateStrategy"] = {"type": "OnDelete"}
        self.lab.load(
            zones(a=1),
            database,
            deployment("web", "a1", cpu=None),
            objects.replication_controller("old", "a1", cpu=None),
            objects.job("batch", "a1", cpu=None),
            objects.daemon_set("agent", cpu=None),
            objects.pod("bare", "a1"),
        )
        agent = self.new_pod("agent", ())
        self.lab.load(make("LimitRange", "defaults", spec=limits))
        before, admitted = self.names(None), {}
        for name in ("web-0", "db-0", "old-0", "batch-0", agent):
            (admitted[name],) = self.must("admitted", "try-replacement", name).items
            requests = admitted[name]["spec"]["containers"][0]["resources"]["requests"]
            self.assertEqual(requests["cpu"], "300m")
        self.assertEqual(admitted["web-0"]["metadata"]["labels"], self.marks("web-0")[0])
        self.assertEqual(
            admitted["db-0"]["metadata"]["labels"]["apps.kubernetes.io/pod-index"], "0"
        )
        claim = {"name": "data", "persistentVolumeClaim": {"claimName": "data-db-0"}}
        self.assertEqual(admitted["db-0"]["spec"]["volumes"], [claim, shadowed[1]])
        self.assertIn("a1", str(admitted[agent]["spec"]["affinity"]))
        self.must("unknown", "try-replacement", "bare")
        self.assertEqual(self.names(None), before)

    def test_refusals_come_in_the_servers_words(self):
        self.lab.load(zones(a=1), deployment("web", "a1"))
        self.lab.load(make("ResourceQuota", "full", spec={"hard": {"pods": "1"}}))
        self.lab.plane.wait(
            lambda: self.write("try-replacement", "web-0").result == "over-quota", "the quota"
        )
        strict = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.lab.api.patch("Namespace", "default", {"metadata": {"labels": strict}})
        self.lab.plane.wait(
            lambda: self.write("try-replacement", "web-0").result == "refused", "Pod Security"
        )
        self.assertIn("violates PodSecurity", self.write("try-replacement", "web-0").error)

    def test_a_dry_run_eviction_meets_budgets_and_evicts_nothing(self):
        workloads = deployment("web", "a1 a1"), deployment("db", "a1")
        self.lab.load(zones(a=1), *workloads, budget("web"), budget("db", min_available=1))
        for pod in ("web-0", "web-1"):
            self.must("accepted", "try-eviction", pod)
        self.assertEqual(self.names("web"), {"web-0", "web-1"})
        self.assertIn("disruption budget", self.must("refused", "try-eviction", "db-0").error)
