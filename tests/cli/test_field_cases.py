"""Pods that must be spared, clean-up that must go ahead, and reports that must say why not."""

from support import program
from support.objects import (
    SPREAD,
    ZONE,
    apart,
    deployment,
    node,
    on_nodes,
    pod,
    policy,
    replica_set,
    spread,
    stateful_set,
    volume,
    zones,
)
from support.selection import SelectionTest, ago, plan, single
from support.tools import ROOT

GPU = "example.com/gpu"
TWO = zones(a=1, b=1)
ONE_LOST = [*zones(a=1, b=4), node("a2", "a", ready="Unknown")]
SCRATCH = [{"name": "scratch", "emptyDir": {}}]
TAINTS = policy("RemovePodsViolatingNodeTaints")
OLD = {"maxPodLifeTimeSeconds": 1}
CRASHING = {
    "containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]
}
IDLE = {
    "finished": {"phase": "Succeeded"},
    "failed": {"phase": "Failed"},
    "unstarted": {"phase": "Pending"},
    "crashing": {"ready": False, "status": CRASHING},
}


def low(threshold, target, resource="cpu", **args):
    bounds = {"thresholds": {resource: threshold}, "targetThresholds": {resource: target}}
    return policy(LowNodeUtilization=bounds | args)


def training(on):
    requests = {"cpu": "10m", GPU: "1"}
    main = {"name": "main", "image": "app:1", "resources": {"requests": requests}}
    return replica_set("train", on, containers=[main])


class Spared(SelectionTest):
    def test_numeric_tolerations(self):
        rows = [
            ("Gt", "800", "900", ""),
            ("Gt", "900", "900", "web"),
            ("Lt", "1000", "900", ""),
            ("Lt", "900", "900", "web"),
            ("Gt", "-5", "0", ""),
            ("Gt", "800", "0900", "web"),
            ("Gt", "+800", "900", "web"),
            ("Gt", "800", "high", "web"),
        ]
        for operator, bound, value, expected in rows:
            toleration = {"key": "grade", "operator": operator, "value": bound}
            nodes = [node("a1", "a", taints=[f"grade={value}"]), node("b1", "b")]
            self.check([nodes, single("web", tolerations=[toleration])], TAINTS, expected)

    def test_means_leave_out_nodes_without_the_resource(self):
        nodes = [zones({"resources": {GPU: "8"}}, a=2), zones(b=3)]
        deviation = {"resource": GPU, "useDeviationThresholds": True}
        self.check([nodes, training({"a1": 6, "a2": 3})], low(25, 25, **deviation), "")
        result = plan([nodes, training({"a1": 7, "a2": 2})], low(10, 10, **deviation))
        self.assertEqual([move["to"] for move in result.moves], [["a2"], ["a2"]])

    def test_a_node_without_the_resource_is_no_reason_to_move(self):
        nodes = [zones({"resources": {GPU: "8"}}, a=2), zones(b=1)]
        result = self.check([nodes, training({"a1": 7, "a2": 3})], low(20, 70, GPU), "")
        self.assertIn("lacks a resource", result.violations[0]["detail"])

    def test_a_terminating_pod_keeps_its_node_from_being_underused(self):
        hot = [TWO, single("web", cpu="1"), single("heavy", cpu="2", volumes=SCRATCH)]
        for phase, expected in (("Running", ""), ("Succeeded", "web")):
            going = pod("job", "b1", cpu="1", phase=phase)
            going["metadata"]["deletionTimestamp"] = ago(1)
            self.check([hot, going], low(20, 70), expected)

    def test_any_min_pod_age_protects_a_pod_that_has_not_started(self):
        cluster = [TWO, single("web", phase="Pending", status={"startTime": None})]
        for evictor, expected in (({}, "web"), ({"minPodAge": "0s"}, "")):
            self.check(cluster, policy(PodLifeTime=OLD, evictor=evictor), expected)

    def test_an_init_container_requests_a_thresholded_resource(self):
        args = {"thresholds": {"cpu": 20}, "evictionModes": ["OnlyThresholdingResources"]}
        prepare = {"name": "prepare", "image": "x", "resources": {"requests": {"cpu": "100m"}}}
        packing = ("--scheduler-config", ROOT / "policies/schedulers/most-allocated.yaml")
        for containers, expected in (([], ""), ([prepare], "web")):
            web = single("web", cpu=None, initContainers=containers)
            cluster = [TWO, web, single("busy", "b1", cpu="2")]
            self.check(cluster, policy(HighNodeUtilization=args), expected, *packing)

    def test_min_domains_calls_up_a_zone_only_for_a_pod_that_could_go_there(self):
        rules = policy(SPREAD, respread={"evictForAutoscaler": True})
        rows = [
            ({}, [True]),
            ({"affinity": on_nodes(ZONE, "a", "b", "c")}, [True]),
            ({"affinity": on_nodes(ZONE, "a", "b")}, []),
        ]
        for options, expected in rows:
            web = replica_set("web", "a1 a1 b1 b1", spread=spread(minDomains=3), **options)
            moves = plan([TWO, web], rules).moves
            self.assertEqual([move["forAutoscaler"] for move in moves], expected)
        db = stateful_set("db", "a1 a1 b1 b1", volumes="a a b b", spread=spread(minDomains=3))
        self.check([TWO, db], rules, "")

    def test_a_lost_rival(self):
        cluster = [single("web", affinity=apart("cache", ZONE)), single("cache", "a2", ready=False)]
        separate = policy("RemovePodsViolatingInterPodAntiAffinity")
        self.check([zones(a=2, b=1), cluster], separate, "web")
        result = self.check([ONE_LOST, cluster], separate, "")
        self.assertIn("not Ready", result.violations[0]["detail"])

    def test_lost_replicas_move_no_healthy_one(self):
        rules = policy(SPREAD, respread={"maxUnavailablePerWorkload": "100%"})
        web = replica_set("web", "a1 a1 a2 a2 b1 b2", spread=spread())
        self.assert_held(self.check([ONE_LOST, web], rules, ""), "web-2", "node-unavailable")
        web = replica_set("web", "a1 a1 a1 a2 b1", spread=spread())
        self.check([ONE_LOST, web], rules, "web-0")

    def test_either_name_of_a_storage_class_protects(self):
        classes = {"PodsWithPVC": {"protectedStorageClasses": [{"name": "gold"}]}}
        evictor = {"podProtections": {"extraEnabled": ["PodsWithPVC"], "config": classes}}
        rows = [("gold", "tin", ""), ("tin", "gold", ""), (None, "tin", ""), ("tin", "tin", "db")]
        for field, annotated, expected in rows:
            claim, bound = volume("data")
            claim["spec"]["storageClassName"] = field
            claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"] = annotated
            cluster = [TWO, claim, bound, single("db", claims=["data"])]
            self.check(cluster, policy(PodLifeTime=OLD, evictor=evictor), expected)

    def test_an_evict_annotation_that_says_no(self):
        for value, expected in (("false", ""), ("False", ""), ("no", ""), ("true", "web")):
            annotations = {"descheduler.alpha.kubernetes.io/evict": value}
            web = single("web", volumes=SCRATCH, annotations=annotations)
            self.check([TWO, web], policy(PodLifeTime=OLD), expected)

    def test_one_pinned_duplicate_does_not_decide_for_the_rest(self):
        for pinned in (1, 4):
            web = replica_set("web", "a1 a1 a1 a1")
            web[pinned]["spec"] = web[pinned]["spec"] | {"nodeSelector": {ZONE: "a"}}
            result = plan([TWO, web], policy("RemoveDuplicates"))
            self.assertEqual([move["to"] for move in result.moves], [["b1"], ["b1"]])


class CleanUp(SelectionTest):
    """Each obstacle holds a pod that may be at work, and none that serves no one."""

    def rows(self, build, reason):
        rules = policy(PodLifeTime=OLD | {"labelSelector": {"matchLabels": {"old": "yes"}}})
        for name, state in IDLE.items():
            with self.subTest(name):
                self.check(build(labels={"old": "yes"}, **state), rules, "web")
        for ready in (True, False):
            result = self.check(build(labels={"old": "yes"}, ready=ready), rules, "")
            self.assert_held(result, "web", reason)

    def test_unknown_owner(self):
        def build(**state):
            web = single("web", **state)[-1]
            web["metadata"]["ownerReferences"][0].update(apiVersion="x.io/v1", kind="Workflow")
            return [TWO, web]

        self.rows(build, "protected")

    def test_rollout(self):
        def build(**state):
            old = deployment("web", "b1", revision="1111")[1:]
            return [TWO, single("web", make=deployment, **state), old]

        self.rows(build, "rollout")

    def test_one_node(self):
        self.rows(lambda **state: [zones(a=1), single("web", **state)], "protected")

    def test_lost_node(self):
        self.rows(lambda **state: [ONE_LOST, single("web", "a2", **state)], "node-unavailable")

    def test_unknown_scheduler(self):
        self.rows(lambda **state: [TWO, single("web", schedulerName="x", **state)], "unpredictable")

    def test_a_stateful_set_waits_for_a_lost_kubelet(self):
        for phase, expected in (("Pending", ""), ("Failed", "db-0")):
            db = single("db-0", "a2", make=stateful_set, phase=phase)
            self.check([ONE_LOST, db], policy(PodLifeTime=OLD), expected)

    def test_the_node_selector_covers_lost_nodes(self):
        cluster = [ONE_LOST, single("web", "a2", phase="Failed")]
        for zone, expected in (("a", "web"), ("b", "")):
            self.check(cluster, policy(PodLifeTime=OLD, nodeSelector=f"{ZONE}={zone}"), expected)


class SaysWhy(SelectionTest):
    def assert_says(self, cluster, rules, words):
        (violation,) = self.check(cluster, rules, "").violations
        self.assertIn(words, violation["detail"])

    def test_a_hot_node_that_stays(self):
        hot = [node("a1", "a"), replica_set("web", "a1 a1 a1", cpu="1")]
        idle, left_out = node("b1", "b"), {"exclude": ["default"]}
        rows = [
            ([idle, single("x", "b1", cpu="1")], {}, "no uncordoned node is underused"),
            (node("b1", "b", cordoned=True), {}, "no uncordoned node is underused"),
            (idle, {"numberOfNodes": 1}, "only 1 node is underused, and numberOfNodes"),
            (node("b1", "b", taints=["reserved"]), {}, "3 of its pods every underused node"),
            (idle, {"evictableNamespaces": left_out}, "namespaces which the strategy leaves out"),
        ]
        for others, args, words in rows:
            self.assert_says([hot, others], low(20, 70, **args), words)

    def test_every_node_is_closed(self):
        tainted = [zones({"taints": ["retiring"]}, a=1, b=1), single("web")]
        self.assert_held(self.check(tainted, TAINTS, ""), "web", "unschedulable", "retiring")
        types = {"nodeAffinityType": ["requiredDuringSchedulingIgnoredDuringExecution"]}
        cluster = [TWO, single("web", affinity=on_nodes("pool", "blue"))]
        result = self.check(cluster, policy(RemovePodsViolatingNodeAffinity=types), "")
        self.assert_held(result, "web", "unschedulable", "affinity")

    def test_a_zone_that_samples_miss(self):
        web = replica_set("web", "a1 a2 a3 b1 b2 b3", spread=spread(hard=False))
        soft = policy(**{SPREAD: {"constraints": ["ScheduleAnyway"]}})
        result = self.check([zones(a=150, b=150, c=3), web], soft, "")
        self.assert_held(result, "web-0", "uncertain", "percentageOfNodesToScore")

    def test_a_cordon_drains_with_a_warning(self):
        for options, warned in (({"cordoned": True}, 1), ({"taints": ["retiring"]}, 0)):
            cluster = [node("a1", "a", **options), node("b1", "b"), single("web")]
            warnings = self.check(cluster, TAINTS, "web").json["warnings"]
            self.assertEqual(sum("excludedTaints" in each for each in warnings), warned)

    def test_the_audit_names_what_no_move_can_mend(self):
        def findings(*cluster):
            report = program.run("audit", "--snapshot", program.snapshot(cluster), "-o", "json")
            return [each["name"] for each in report.json["findings"]]

        nodes = [TWO, node("c1", "c", taints=["reserved"])]
        for taints, expected in (("Ignore", ["unusable-domain-counted"]), ("Honor", [])):
            rule = spread(hard=False, nodeTaintsPolicy=taints)
            web = replica_set("web", "a1 a1 b1 b1", spread=rule)
            self.assertEqual(findings(nodes, web), expected)
        for zone, stranded in (("a", False), ("c", True), ("d", True)):
            web = single("web", affinity=on_nodes(ZONE, zone))
            self.assertEqual("no-node-for-replacement" in findings(nodes, web), stranded)

    def test_pods_without_a_node(self):
        for on, words in (("-", "has not been scheduled"), ("gone", "node no longer exists")):
            self.assert_says([TWO, replica_set("web", on)], policy(PodLifeTime=OLD), words)

    def test_duplicates_with_one_node(self):
        web = replica_set("web", "a1 a1", nodeSelector={ZONE: "a"})
        self.assert_says([TWO, web], policy("RemoveDuplicates"), "fewer than two nodes")

    def test_a_preferred_node_that_is_tainted(self):
        nodes = [node("a1", "a"), node("b1", "b", taints=["reserved"])]
        types = {"nodeAffinityType": ["preferredDuringSchedulingIgnoredDuringExecution"]}
        web = single("web", affinity=on_nodes(ZONE, "b", weight=10))
        result = self.check([nodes, web], policy(RemovePodsViolatingNodeAffinity=types), "")
        self.assert_held(result, "web", "no-better", "reserved")
