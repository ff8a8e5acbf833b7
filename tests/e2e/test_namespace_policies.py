"""Policy files per namespace, on a real control plane."""

from support import program
from support.lab import LabTest
from support.objects import SPREAD, deployment, policy, spread, zones
from support.validation import HEAD

OLD = {"maxPodLifeTimeSeconds": 0}


def drifted(namespace, on="a1 a1"):
    return deployment(namespace, on, namespace=namespace, spread=spread())


class NamespacePolicies(LabTest):
    def run_with(self, cluster, **files):
        folder = program.new_folder()
        for name, content in files.items():
            program.write(f"{name}.yaml", content, folder)
        cluster["respread"] = {"nodeSettleTime": "0s"}
        return self.lab.run("--namespace-policy-dir", folder, "-o", "json", policy=cluster)

    def evicted(self):
        return sorted(each.namespace for each in self.lab.record.evictions())

    def counts(self, name):
        return self.lab.counts(name, namespace=name)

    def test_each_namespace_follows_its_own_file(self):
        nodes = zones(a=1, b=1)
        twins = deployment("twins", "a1 a1", namespace="twins")
        self.lab.load(nodes, drifted("shop"), drifted("watched"), drifted("typo"), twins)
        result = self.run_with(
            policy(SPREAD),
            twins=policy("RemoveDuplicates"),
            watched=HEAD + "respread: {mode: report}",
            typo=HEAD + "maxNoOfPodsToEvictPerNod: 1",
        )
        self.assertEqual(self.evicted(), ["shop", "twins"])
        self.assertEqual([self.counts(name) for name in ("shop", "twins")], [{"a": 1, "b": 1}] * 2)
        self.assertEqual(
            {move["namespace"]: (move["strategy"], move["outcome"]) for move in result.moves},
            {
                "shop": (SPREAD, "landed"),
                "twins": ("RemoveDuplicates", "landed"),
                "watched": (SPREAD, "planned"),
            },
        )
        self.assertIn("typo.yaml:3:1: unknown key", result.err)
        self.assertIn("twins.yaml", result.out)

    def test_a_file_loosens_no_cap_and_reaches_no_other_namespace(self):
        balanced = drifted("blog", "a1 b1")
        self.lab.load(zones(a=1, b=1), drifted("shop", {"a1": 6}), balanced)
        grasping = policy(
            SPREAD,
            PodLifeTime=OLD | {"namespaces": {"include": ["blog"]}},
            maxNoOfPodsToEvictPerNamespace=10,
        )
        result = self.run_with(policy(SPREAD, maxNoOfPodsToEvictPerNamespace=1), shop=grasping)
        self.assertEqual(self.evicted(), ["shop"])
        self.assertEqual(self.counts("shop"), {"a": 5, "b": 1})
        self.assertEqual(
            [(each["namespace"], each["reason"]) for each in result.held], [("shop", "cap")]
        )
        self.assertIn("maxNoOfPodsToEvictPerNamespace is looser than the cluster's", result.err)
