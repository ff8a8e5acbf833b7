"""Evictions that a webhook turns into migrations, as KubeVirt's does."""

from support import program
from support.faulty_server import ALWAYS, say, status
from support.mock_api import MockApi, MockTest
from support.objects import deployment, node, policy

GATE = "--feature-gates=EvictionsInBackground=true"
MIGRATES = {"descheduler.alpha.kubernetes.io/request-evict-only": ""}
MIGRATING = {**MIGRATES, "descheduler.alpha.kubernetes.io/eviction-in-progress": ""}
CAPPED = policy("RemovePodsViolatingNodeTaints", maxNoOfPodsToEvictTotal=2)


class Evacuations(MockTest):
    def machines(self, migrating=0):
        vms = [
            deployment(f"vm{i}", "a1", annotations=MIGRATING if i < migrating else MIGRATES)
            for i in range(8)
        ]
        api = MockApi(node("a1", taints=["old:NoSchedule"]), node("b1"), vms)
        self.addCleanup(api.close)
        answer = status(
            429, 'admission webhook "virt" denied the request: Eviction triggered evacuation of VMI'
        )
        api.inject(say(answer), "pods/eviction", ALWAYS)
        return api

    def asked(self, api, *flags):
        before = len(api.seen("pods/eviction"))
        self.result = program.run(*self.flags(api, CAPPED), *flags)
        return [each.name for each in api.seen("pods/eviction")[before:]]

    def test_each_counts_against_the_caps_even_without_the_gate(self):
        self.assertEqual(self.asked(self.machines()), ["vm0-0", "vm1-0"])
        summary = self.result.json["summary"]
        self.assertEqual([move["outcome"] for move in self.result.moves], ["evacuating"] * 2)
        self.assertEqual((summary["misses"], summary["cured"]), (0, 0))

    def test_with_the_gate_those_in_progress_count_too_and_are_not_asked_again(self):
        self.assertEqual(self.asked(self.machines(migrating=1)), ["vm0-0", "vm1-0"])
        api = self.machines(migrating=1)
        self.assertEqual(self.asked(api, GATE), ["vm1-0"])
        self.assertEqual(self.asked(api, "--feature-gates=AllAlpha=true"), [])

    def test_strimzis_drain_cleaner_is_one_too_and_no_run_asks_twice(self):
        said = (
            'admission webhook "strimzi-drain-cleaner.strimzi.io" denied the request: '
            "The pod will be rolled by the Strimzi Cluster Operator"
        )
        api = MockApi(
            node("a1", taints=["old:NoSchedule"]), node("b1"), deployment("kafka", "a1 a1")
        )
        self.addCleanup(api.close)
        api.inject(say(status(500, said)), "pods/eviction", ALWAYS)
        self.assertEqual(self.asked(api), ["kafka-0"])
        self.assertEqual([move["outcome"] for move in self.result.moves], ["evacuating"])
        self.assertNotIn("kafka-0", self.asked(api))

    def test_a_gate_needs_a_value(self):
        result = program.run("--dry-run", "--feature-gates=EvictionsInBackground", code=2)
        self.assert_one_line(result, "NAME=true")
