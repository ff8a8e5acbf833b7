"""The audit against the real control plane: its outages come true, and its fixes apply."""

import os
import subprocess
from collections import Counter

from support import program
from support.children import eventually
from support.lab import LabTest
from support.objects import (
    HOST,
    ZONE,
    apart,
    budget,
    deployment,
    is_ready,
    node,
    on_nodes,
    pod,
    selector,
    spread,
    stateful_set,
    zones,
)
from support.tools import tool

UNREACHABLE = "node.kubernetes.io/unreachable"
FOR_EVER = [{"key": UNREACHABLE, "operator": "Exists", "effect": "NoExecute"}]
EVERYWHERE = "a1 a2 b1 b1 c1 c1"


def app_of(item):
    return item["metadata"]["labels"]["app"]


def outlasts_outage(item):
    matching = [each for each in item["spec"]["tolerations"] if each.get("key") == UNREACHABLE]
    return "tolerationSeconds" not in matching[0]


class Audit(LabTest):
    def audit(self, *flags):
        return program.run("audit", "--kubeconfig", self.lab.kubeconfig, "-o", "json", *flags).json

    def lose(self, nodes):
        """Does what the node and taint controllers would, minutes after the last heartbeat."""
        self.lab.kubelet.dead_nodes = set(nodes)
        for name in nodes:
            self.lab.update_node(
                name, name[0], ready="Unknown", taints=[f"{UNREACHABLE}:NoExecute"]
            )
        doomed = [each for each in self.lab.pods() if each["spec"]["nodeName"] in nodes]
        for each in doomed:
            self.lab.kubelet.start(each, ready=False)
        for each in doomed:
            if not outlasts_outage(each):
                self.lab.api.delete("Pod", each["metadata"]["name"])

    def unplaced(self):
        return Counter(app_of(each) for each in self.lab.pods() if not each["spec"].get("nodeName"))

    def await_outcome(self, sizes):
        def is_over():
            self.lab.settle()
            return Counter(map(app_of, self.lab.pods())) == sizes

        eventually(is_over, "every replacement to be made and tried")
        self.lab.settle()

    def test_the_nodes_that_it_says_are_lacking_place_every_replacement(self):
        self.lab.load(zones(a=2, b=1, c=1), deployment("web", "a1 a2 b1 c1 " * 2, cpu="1500m"))
        (outage,) = [each for each in self.audit()["outages"] if each["domain"] == "a"]
        self.assertEqual(outage["nodesToAdd"], [{"count": 2, "like": "b1", "domain": "b"}])
        self.lose(["a1", "a2"])
        self.await_outcome({"web": 8})
        self.assertEqual(self.unplaced(), {"web": outage["lackingRoom"]})
        for name, left in [("b2", {"web": 2}), ("b3", {})]:
            self.lab.load(node(name, "b"))
            eventually(lambda left=left: self.unplaced() == left, f"pods to land on {name}")

    def test_a_manifest_has_the_findings_that_it_has_once_applied(self):
        self.lab.load(zones(a=2, b=1, c=1))
        release = [
            deployment("typo", replicas=3, spread=spread(hard=False, labelSelector=selector("x")))[
                0
            ],
            deployment("pinned", replicas=3, nodeSelector={ZONE: "a"})[0],
            budget("typo", max_unavailable=0),
        ]
        before = self.audit("-f", program.write("release.json", release))
        for each in release:
            self.lab.api.create(
                each | {"metadata": {"name": each["metadata"]["name"], "namespace": "default"}}
            )
        eventually(lambda: sum(map(is_ready, self.lab.pods())) == 6, "the release to start")
        foretold, found = (
            {(each["name"], each["workload"]) for each in report["findings"]}
            for report in (before, self.audit())
        )
        self.assertEqual(foretold, found)
        self.assertEqual(
            {name for name, _ in found},
            {"selector-mismatch", "single-zone", "budget-blocks-eviction"},
        )

    def test_a_lost_zone_harms_the_workloads_that_were_named(self):
        honour = {"nodeTaintsPolicy": "Honor"}
        self.lab.load(
            zones(a=2, b=1, c=1),
            deployment("huddled", "a1 a2 a2"),
            deployment("hard", EVERYWHERE, spread=spread()),
            deployment("honouring", EVERYWHERE, spread=spread(**honour)),
            deployment("min-domains", EVERYWHERE, spread=spread(minDomains=3, **honour)),
            deployment("soft", EVERYWHERE, spread=spread(hard=False)),
            deployment("apart", "a1 b1 c1", affinity=apart("apart", ZONE)),
            deployment("pinned", "a1 a2", nodeSelector={ZONE: "a"}),
            deployment("wide", "a1 b1 c1", cpu=2),
            deployment("stubborn", "a1 b1", tolerations=FOR_EVER),
            deployment("elsewhere", "b1 c1"),
            stateful_set("db", "a1 b1 c1", volumes="a b c", cpu="10m"),
            stateful_set("queue", "a2", cpu="10m"),
            pod("debug", "a2"),
        )
        (outage,) = [each for each in self.audit()["outages"] if each["domain"] == "a"]
        named = {each["workload"].split("/")[1]: each for each in outage["workloads"]}
        before = self.lab.pods()
        sizes = Counter(map(app_of, before))

        self.lose(["a1", "a2"])
        waiting = Counter({app: each["awaitingDeletion"] for app, each in named.items()})
        gone = Counter({app: each["gone"] for app, each in named.items()})
        self.assertEqual((+waiting, +gone), ({"db": 1, "queue": 1}, {"debug": 1}))
        self.await_outcome(sizes - waiting - gone)
        old = {each["metadata"]["uid"] for each in before}
        serving = {
            app_of(each)
            for each in self.lab.pods()
            if each["metadata"]["uid"] in old and is_ready(each)
        }
        self.assertEqual(set(sizes) - serving, {app for app, each in named.items() if each["dark"]})
        self.assertEqual(set(sizes) - serving, {"huddled", "pinned", "queue", "debug"})

        for name in ("db-0", "queue-0"):
            self.lab.api.delete("Pod", name, gracePeriodSeconds=0)
        self.await_outcome(sizes - gone)
        self.assertEqual(
            self.unplaced(), +Counter({app: each["pending"] for app, each in named.items()})
        )
        self.assertEqual(
            {app: named[app]["pendingReason"] for app in self.unplaced()},
            {
                "hard": "hard-spread",
                "min-domains": "min-domains",
                "apart": "pod-affinity",
                "pinned": "node-selection",
                "wide": "capacity",
                "db": "volume",
            },
        )

    def test_a_lost_zone_preempts_the_pods_that_were_named(self):
        self.lab.load(
            zones(a=1, b=1),
            deployment("vip", "a1 b1", cpu=2, priority=1000),
            deployment("middle", "b1", cpu="200m", priority=100),
            deployment("low", "b1", cpu="1500m"),
            deployment("spare", "a1", cpu="100m"),
        )
        (outage,) = [each for each in self.audit()["outages"] if each["domain"] == "a"]
        victims = {v["pod"] for each in outage["workloads"] for v in each.get("preempts", ())}
        self.assertEqual(victims, {"middle-0", "low-0"})
        self.lose(["a1"])
        wanted = +Counter({w["workload"].split("/")[1]: w["pending"] for w in outage["workloads"]})
        eventually(lambda: self.unplaced() == wanted, f"{wanted} to be Pending")
        self.lab.settle()
        self.assertEqual(self.unplaced(), wanted)
        self.assertEqual(
            {"middle-0", "low-0"} & {p["metadata"]["name"] for p in self.lab.pods()}, set()
        )

    def test_pasted_fixes_cure_their_findings(self):
        by_revision = {"matchLabelKeys": ["pod-template-hash"]}
        small = {"cpu": "10m"}
        self.lab.load(
            zones(a=2, b=1, c=1),
            deployment("bare", "a1 a1", **small),
            deployment("by-host", "a1 a2", spread=spread(HOST, hard=False), **small),
            deployment(
                "typo",
                "a1 b1",
                spread=spread(hard=False, labelSelector={"matchLabels": {"app": "x"}}),
                **small,
            ),
            deployment("no-key", "a1 b1", spread=spread("zone", hard=False), **small),
            deployment("racked", "a1 b1", spread=spread("rack", hard=False), **small),
            deployment("greedy", "a1 b1", spread=spread(minDomains=5), **small),
            deployment("capped", "a1 b1 c1", replicas=4, affinity=apart("capped", ZONE), **small),
            deployment("guarded", "a1 b1", spread=spread(**by_revision), **small),
            budget("guarded", min_available=2),
            deployment("twice", "a1 b1", **small),
            budget("twice"),
            budget("twice", name="again"),
            pod("vip", "c1", priority=1000),
        )
        findings = self.audit()["findings"]
        self.assertEqual(
            {each["name"] for each in findings},
            {
                "single-node",
                "single-zone",
                "selector-mismatch",
                "topology-key-unknown",
                "min-domains-unmet",
                "match-label-keys-missing",
                "anti-affinity-caps-replicas",
                "budget-blocks-eviction",
                "several-budgets",
                "preemptible-without-budget",
            },
        )
        (capped,) = (each for each in findings if each["name"] == "anti-affinity-caps-replicas")
        self.assertIn("use Recreate", capped["advice"])
        strategy = {"type": "Recreate", "rollingUpdate": None}
        self.lab.api.patch("Deployment", "capped", {"spec": {"strategy": strategy}})
        self.cure(findings)
        eventually(lambda: sum(map(is_ready, self.lab.pods("capped"))) == 4, "the fourth replica")

    def test_pasted_fixes_suit_what_is_there_already(self):
        small = {"cpu": "10m"}
        soft = spread(hard=False)
        keyed = spread(
            hard=False, labelSelector={"matchLabels": {"x": "y"}}, matchLabelKeys=["app"]
        )
        loose = spread(skew=3, matchLabelKeys=["pod-template-hash"])
        self.lab.load(
            zones(a=2, b=1, c=1),
            deployment("keyed", "a1 b1", spread=keyed, **small),
            deployment("two-keys", "a1 b1", spread=[soft, spread("zone", hard=False)], **small),
            deployment(
                "two-actions",
                "a1 a2 b1 b1",
                spread=[soft, loose],
                affinity=on_nodes(ZONE, "a", "b", "d"),
                **small,
            ),
            deployment("lax", "a1 a2", spread=spread(skew=2, hard=False), **small),
            deployment("wishful", "a1 a2", affinity=apart("wishful", ZONE, 1), **small),
            deployment(
                "even", "a1 b1 c1", spread=spread(matchLabelKeys=["pod-template-hash"]), **small
            ),
        )
        findings = self.audit()["findings"]
        self.assertEqual(
            {(each["name"], each["workload"].split("/")[1]) for each in findings},
            {
                ("selector-mismatch", "keyed"),
                ("topology-key-unknown", "two-keys"),
                ("zone-without-nodes", "two-actions"),
                ("spread-strands-replacements", "two-actions"),
                ("spread-strands-replacements", "even"),
                ("spread-not-met", "lax"),
                ("spread-not-met", "wishful"),
            },
        )
        self.cure(findings)

    def test_pasted_budgets_overlap_no_other(self):
        small = {"cpu": "10m"}
        self.lab.load(
            zones(a=1, b=1),
            deployment("web", "a1 b1", **small),
            deployment(
                "worker", "a1 b1", app="web", labels={"part": "worker"}, revision="w", **small
            ),
            budget("old", name="web"),
            pod("vip", "a1", priority=1000),
        )
        findings = self.audit()["findings"]
        self.assertEqual([each["name"] for each in findings], ["preemptible-without-budget"] * 2)
        self.cure(findings)
        self.assertNotIn("several-budgets", [each["name"] for each in self.audit()["findings"]])

    def cure(self, findings):
        path = f"{os.path.dirname(tool('kubectl'))}{os.pathsep}{os.environ['PATH']}"
        env = program.environment({"PATH": path, "KUBECONFIG": self.lab.kubeconfig})
        script = "\n".join(each["fix"] for each in findings)
        done = subprocess.run(["sh", "-ec", script], env=env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

        def is_cured():
            left = {(each["name"], each["workload"]) for each in self.audit()["findings"]}
            return not left & {(each["name"], each["workload"]) for each in findings}

        eventually(is_cured, "the rollouts to cure every finding")
