"""The lab itself: other tests' verdicts are only as good as its set-up and its record."""

from support.api import Client, Refused, url
from support.lab import LabTest
from support.objects import (
    budget,
    daemon_set,
    deployment,
    is_ready,
    job,
    make,
    replication_controller,
    spread,
    stateful_set,
    zones,
)


class LabItself(LabTest):
    def client(self, token):
        client = Client(self.lab.plane.port, self.lab.plane.authority, token)
        self.addCleanup(client.hang_up)
        return client

    def evict(self, name):
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        tester = self.client(self.lab.plane.tokens["tester"])
        tester.request("POST", url("Pod", f"{name}/eviction"), body)

    def test_controllers_adopt_the_pods_where_they_were_put(self):
        self.lab.load(
            zones(a=1, b=1),
            deployment("web", "a1 a1", spread=spread(), priority=10),
            stateful_set("db", "a1 b1", volumes="a b"),
            replication_controller("old", "b1"),
            daemon_set("agent", "a1 b1"),
            job("batch", "b1"),
        )
        found = {
            pod["metadata"]["name"]: (
                pod["spec"]["nodeName"],
                pod["metadata"]["ownerReferences"][0]["name"],
                is_ready(pod),
            )
            for pod in self.lab.pods()
        }
        expected = {
            "web-0": ("a1", "web-5d8f7c", True),
            "web-1": ("a1", "web-5d8f7c", True),
            "db-0": ("a1", "db", True),
            "db-1": ("b1", "db", True),
            "old-0": ("b1", "old", True),
            "agent-0": ("a1", "agent", True),
            "agent-1": ("b1", "agent", True),
            "batch-0": ("b1", "batch", True),
        }
        self.assertEqual(found, expected)

    def test_records_granted_evictions_and_the_lowest_ready_count(self):
        web = deployment("web", "a1 a1 a1 a1", spread=spread())
        self.lab.load(zones(a=1, b=1), web, budget("web"))
        self.lab.kubelet.turns_ready = lambda pod: False
        self.evict("web-0")
        with self.assertRaisesRegex(Refused, "429"):
            self.evict("web-1")
        self.lab.plane.wait(lambda: self.lab.counts("web") == {"a": 3, "b": 1}, "a replacement")
        self.assertEqual(self.lab.record.evictions(), [("default", "web-0", "web", "a1", "tester")])
        self.assertEqual(self.lab.record.lowest_ready("web"), 3)

    def test_the_scheduler_places_replicas_that_were_put_nowhere(self):
        self.lab.load(zones(a=1, b=1), deployment("web", replicas=4, spread=spread()))
        self.assertEqual(self.lab.counts("web"), {"a": 2, "b": 2})
        self.assertEqual(sum(map(is_ready, self.lab.pods("web"))), 4)

    def test_reset_leaves_nothing_behind(self):
        self.lab.load(zones(a=1), stateful_set("db", "a1", volumes="a"), job("batch", "a1"))
        self.lab.reset()
        for kind in ("Node", "Pod", "StatefulSet", "Job", "PersistentVolume"):
            self.assertEqual(self.lab.api.list(kind), [])

    def test_a_service_account_has_no_rights_of_its_own(self):
        self.lab.load(make("ServiceAccount", "nobody"))
        with self.assertRaisesRegex(Refused, "403"):
            self.client(self.lab.token("nobody")).list("Pod")
