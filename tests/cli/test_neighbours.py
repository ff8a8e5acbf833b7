"""What other controllers and the pods themselves ask for, and who counts as a replica."""

from support import program
from support.objects import (
    SPREAD,
    ZONE,
    budget,
    condition,
    deployment,
    make,
    node,
    on_nodes,
    own,
    pod,
    policy,
    replica_set,
    service,
    spread,
    stateful_set,
    zones,
)
from support.selection import SelectionTest, ago, plan, single
from support.tools import ROOT

TWO = zones(a=1, b=1)
TAINTS = "RemovePodsViolatingNodeTaints"
RETIRING = [node("a1", "a", taints=["retiring"]), node("b1", "b")]
EVERYTHING = {"PodLifeTime": {"maxPodLifeTimeSeconds": 1}}
SURGE = {"surge": "whenNeeded"}
SHIPPED = sorted((ROOT / "policies").glob("*.yaml"))
EVICT = "descheduler.alpha.kubernetes.io/evict"
DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
POSTGRES = {
    "apiVersion": "postgresql.cnpg.io/v1",
    "kind": "Cluster",
    "metadata": {"name": "pg", "uid": "1"},
}


def simulate(parts, *args):
    return program.run("simulate", "--snapshot", program.snapshot(parts), "-o", "json", *args).json


def dark(parts, drained):
    return [each["workload"] for each in simulate(parts, "--drain", drained)["dark"]]


class Annotations(SelectionTest):
    def test_those_that_keep_a_pod(self):
        for key, value, started, words in [
            (DO_NOT_DISRUPT, "2h", ago(3600), f"lasts until {ago(-3600)}"),
            (DO_NOT_DISRUPT, "1h30m", None, '"1h30m"'),
            (SAFE_TO_EVICT, "on-completion", ago(3600), '"on-completion"'),
            (EVICT, "false", ago(3600), 'evict: "false"'),
            (EVICT, "No", ago(3600), 'evict: "No"'),
        ]:
            kept = single("x", annotations={key: value}, status={"startTime": started})
            result = self.check([TWO, kept], policy(**EVERYTHING), "")
            self.assert_held(result, "x", "protected", words)

    def test_those_that_do_not(self):
        for value in ("1h", "0s", "-2h", "soon", "false"):
            free = single("x", annotations={DO_NOT_DISRUPT: value}, status={"startTime": ago(3600)})
            self.check([TWO, free], policy(**EVERYTHING), "x")
        done = single("x", annotations={SAFE_TO_EVICT: "on-completion"}, phase="Failed")
        self.check([TWO, done], policy("RemoveFailedPods"), "x")

    def test_a_static_pod_stays_whatever_it_says(self):
        mirror = pod("etcd", "a1", annotations={"kubernetes.io/config.mirror": "x", EVICT: "true"})
        own(TWO[0], mirror)
        result = self.check([TWO, mirror], policy(**EVERYTHING), "")
        self.assert_held(result, "etcd", "protected", "static pod")
        self.assertEqual(result.held[0]["also"], [])

    def test_without_profiles_a_pod_needs_no_start_time(self):
        small = [single(f"s{on}", on, cpu="2", status={"startTime": None}) for on in ("a1", "b1")]
        rules = policy(profiles=[], respread={"makeRoomFor": ["PendingPods"], "steering": True})
        self.assertEqual(len(plan([TWO, small, pod("large", cpu="3")], rules).moves), 1)

    def test_a_primary_goes_last(self):
        for primary, goes in (0, "db-1"), (1, "db-0"):
            parts = stateful_set("db", "a1 a1", spread=spread())
            parts[1 + primary]["metadata"]["labels"]["cnpg.io/instanceRole"] = "primary"
            self.check([TWO, parts], policy(SPREAD), goes)


class Taints(SelectionTest):
    def test_one_that_passes_counts_only_if_the_policy_names_it(self):
        for key in (
            "node.cilium.io/agent-not-ready",
            "ebs.csi.aws.com/agent-not-ready",
            "node.cloudprovider.kubernetes.io/uninitialized",
            "status-taint.cluster-autoscaler.kubernetes.io/gpu",
            "node.kubernetes.io/disk-pressure",
        ):
            web = deployment("web", "a1 b1", cpu="1500m")
            parts = [node("a1", "a", taints=[key]), node("b1", "b"), web]
            self.check(parts, policy(TAINTS), "")
            self.check(parts, policy(**{TAINTS: {"includedTaints": [key]}}), "web-0>b1")
            for path in SHIPPED:
                with self.subTest(key, policy=path.name):
                    self.assertEqual(plan(parts, path).moves, [])


class ShippedPolicies(program.TestCase):
    def test_none_takes_a_single_replica_down(self):
        """Each of these would move under some strategy. A dead sibling is no second replica."""
        nodes = [node("a1", "a", taints=["retiring"]), node("a2", "a"), node("b1", "b")]
        *crowded, dead = deployment("crowded", "a2 a2", replicas=1)
        dead["status"] = {"phase": "Failed"}
        parts = [
            nodes,
            deployment("tainted", "a1"),
            deployment("misplaced", "a2", affinity=on_nodes(ZONE, "b")),
            stateful_set("db", "a1"),
            deployment("busy", "b1", cpu="2"),
            crowded,
            dead,
        ]
        packs = ["--scheduler-config", ROOT / "policies/schedulers/most-allocated.yaml"]
        for path in SHIPPED:
            for flags in ([], packs):
                with self.subTest(path.name, flags=flags):
                    moves = plan(parts, path, *flags).moves
                    self.assertEqual([each["pod"] for each in moves if each["goesDark"]], [])
                    verdict = program.run("validate", path, "-o", "json").json
                    self.assertEqual(verdict["cautions"], [])

    def test_a_dead_pod_is_no_replica_for_min_replicas(self):
        *web, dead = replica_set("web", "a1 b1", replicas=1)
        dead["status"] = {"phase": "Failed"}
        result = plan([RETIRING, web, dead], policy(TAINTS, evictor={"minReplicas": 2}))
        self.assertEqual(result.moves, [])
        self.assertIn("its owner has 1 pod,", result.held[0]["message"])


def groups(*places) -> list:
    """A LeaderWorkerSet. Each argument names the nodes of one group, the leader's first."""
    name = {"leaderworkerset.sigs.k8s.io/name": "model"}
    index = "leaderworkerset.sigs.k8s.io/group-index"
    parts = stateful_set("model", [each.split()[0] for each in places], labels=name)
    for i, (leader, nodes) in enumerate(zip(parts[1:], places)):
        size = {"leaderworkerset.sigs.k8s.io/size": str(len(nodes.split()))}
        leader["metadata"]["labels"][index] = str(i)
        leader["metadata"]["annotations"] = size
        if workers := nodes.split()[1:]:
            labels = name | {index: str(i)}
            more = stateful_set(f"model-{i}", workers, labels=labels, annotations=size)
            own(leader, more[0])
            parts += more
    return parts


class Replicas(SelectionTest):
    def test_workers_are_not_their_deployments_replicas(self):
        manager = deployment("manager", "a1")
        workers = [pod(f"worker-{i}", "b1") for i in range(3)]
        own(manager[0], *workers)
        parts = [RETIRING, manager, workers]
        (move,) = self.check(parts, policy(TAINTS, respread=SURGE), "manager-0").moves
        self.assertEqual(move["method"], "surge")
        self.assertEqual(dark([TWO, manager, workers], "a1"), ["Deployment/manager"])
        self.assertEqual(dark([TWO, manager, workers], "b1"), ["Workers/manager"])

    def test_a_released_pod_is_nobodys_replica_though_it_names_its_deployment(self):
        web = deployment("web", "b1")
        released = pod("web-old", "a1", app="web", labels={"respread/released": "5d8f7c"})
        own(web[0], released)
        trusting = policy(TAINTS, respread={"trustedOwnerKinds": ["Deployment"]})
        result = self.check([RETIRING, web, released], trusting, "")
        self.assert_held(result, "web-old", "protected", "no owner")
        self.assertEqual(dark([TWO, web, released], "b1"), ["Deployment/web"])

    def test_a_rollouts_pod_is_evicted_and_never_surged(self):
        top = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
        web = replica_set("web", "a1 b1")
        own({**top, "metadata": {"name": "web", "uid": "1"}}, web[0])
        always = policy(TAINTS, respread={"surge": "always"})
        (move,) = self.check([RETIRING, web], always, "web-0>b1").moves
        self.assertEqual((move["workload"], move["method"]), ("Rollout/web", "evict"))

    def test_the_pods_that_an_operator_makes_itself_move_once_it_is_trusted(self):
        for kind, api in [
            ("CloneSet", "apps.kruise.io/v1alpha1"),
            ("StrimziPodSet", "core.strimzi.io/v1beta2"),
        ]:
            _, *pods = replica_set("web", "a1 b1")
            own({"apiVersion": api, "kind": kind, "metadata": {"name": "web", "uid": "1"}}, *pods)
            result = self.check([RETIRING, pods], policy(TAINTS), "")
            self.assert_held(result, "web-0", "protected", "trustedOwnerKinds")
            trusting = policy(TAINTS, respread={"trustedOwnerKinds": [kind]})
            self.check([RETIRING, pods], trusting, "web-0>b1")

    def test_a_group_stays_and_goes_down_as_one(self):
        result = self.check([RETIRING, groups("b1 a1 b1")], policy(TAINTS), "")
        self.assert_held(result, "model-0-0", "unpredictable", "restart its whole group")
        self.assertEqual(dark([TWO, groups("b1 a1 b1")], "a1"), ["LeaderWorkerSet/model"])
        self.assertEqual(dark([TWO, groups("b1 a1 b1", "b1 b1 b1")], "a1"), [])

    def test_a_group_of_one_is_like_any_pod(self):
        self.check([RETIRING, groups("a1", "b1")], policy(TAINTS), "model-0>b1")


class Replacements(SelectionTest):
    def test_a_toleration_that_the_template_has_lost_is_lost(self):
        """Unless Kubernetes itself adds it, as it does for an extended resource."""
        gpu = "example.com/gpu"
        for key, in_template, expected in [
            ("dedicated", True, "web-0>b1"),
            ("dedicated", False, ""),
            (gpu, False, "web-0>b1"),
        ]:
            tolerations = [{"key": key, "operator": "Exists"}]
            owner, *pods = replica_set("web", "a1 a1", spread=spread(), tolerations=tolerations)
            for each in pods:
                each["spec"]["containers"][0]["resources"]["requests"][gpu] = "1"
            if not in_template:
                del owner["spec"]["template"]["spec"]["tolerations"]
            nodes = zones({"taints": [key], "resources": {gpu: "4"}}, a=1, b=1)
            self.check([nodes, owner, pods], policy(SPREAD), expected)

    def test_an_infeasible_resize_is_no_request_of_the_replacement(self):
        def resized(reason, field="conditions", applied=True):
            *owners, first, second = deployment("web", "a1 b1")
            first["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "64"}}
            status = first["status"]
            if applied:
                status["containerStatuses"][0]["resources"] = {"requests": {"cpu": "100m"}}
            pending = {**condition("PodResizePending", True), "reason": reason}
            status[field] = [*status[field], pending] if field == "conditions" else reason
            return [RETIRING, owners, first, second]

        self.check(resized("Infeasible"), policy(TAINTS), "web-0>b1")
        self.check(resized("Infeasible", "resize"), policy(TAINTS), "web-0>b1")
        self.check(resized("Infeasible", applied=False), policy(TAINTS), "web-0>b1")
        self.check(resized("Deferred"), policy(TAINTS), "")


class Surges(SelectionTest):
    PREFERENCE = policy(
        RemovePodsViolatingNodeAffinity={
            "nodeAffinityType": ["preferredDuringSchedulingIgnoredDuringExecution"]
        },
        respread=SURGE,
    )

    def web(self, probe=None, **options):
        container = {"name": "main", "image": "app:1"}
        if probe:
            container[probe] = {"tcpSocket": {"port": 80}}
        affinity = on_nodes(ZONE, "b", weight=100)
        return deployment("web", "a1", containers=[container], affinity=affinity, **options)

    def test_a_served_last_replica_must_say_when_it_is_ready(self):
        gated = self.web(readinessGates=[{"conditionType": "example.com/registered"}])
        for web in (self.web("readinessProbe"), self.web("startupProbe"), gated):
            self.check([TWO, web, service("web")], self.PREFERENCE, "web-0>b1")
        self.check([TWO, self.web(), service("other")], self.PREFERENCE, "web-0>b1")

        meshed = self.web()
        proxy = {"name": "proxy", "image": "proxy:1", "readinessProbe": {}}
        meshed[-1]["spec"]["containers"].append(proxy)
        for web in (self.web(), self.web("livenessProbe"), meshed):
            result = self.check([TWO, web, service("web")], self.PREFERENCE, "")
            self.assert_held(result, "web-0", "last-replica", "no readiness probe, so Service web")
            self.assertEqual(result.held[0]["next"], "Give its template a readiness probe.")

    def test_the_probe_must_be_that_of_the_container_with_the_services_port(self):
        def cluster(probed, target):
            ports = {
                "main": {"name": "http", "containerPort": 80},
                "exporter": {"containerPort": 9},
            }
            containers = [
                {"name": name, "image": "app:1", "ports": [port]}
                | ({"readinessProbe": {}} if name == probed else {})
                for name, port in ports.items()
            ]
            affinity = on_nodes(ZONE, "b", weight=100)
            served = service("web")
            served["spec"]["ports"][0].update(target)
            return [TWO, deployment("web", "a1", containers=containers, affinity=affinity), served]

        for target in {}, {"targetPort": "http"}, {"port": 443, "targetPort": 80}:
            self.check(cluster("main", target), self.PREFERENCE, "web-0>b1")
            self.check(cluster("exporter", target), self.PREFERENCE, "")

    def test_a_hard_rule_moves_it_and_names_the_risk(self):
        rules = policy(TAINTS, respread=SURGE)
        (move,) = self.check([RETIRING, self.web(), service("web")], rules, "web-0>b1").moves
        self.assertIn("no readiness probe, so Service web", move["risk"])
        (move,) = plan([RETIRING, self.web("readinessProbe"), service("web")], rules).moves
        self.assertNotIn("risk", move)

    def test_an_autoscaler_with_a_value_target_forbids_it(self):
        for source in ("object", "external"):
            for target, expected in (("Value", ""), ("AverageValue", "web-0")):
                spec = {
                    "scaleTargetRef": {"kind": "Deployment", "name": "web"},
                    "metrics": [{source: {"target": {"type": target}}}],
                }
                parts = [RETIRING, self.web(), make("HorizontalPodAutoscaler", "web", spec=spec)]
                result = self.check(parts, policy(TAINTS, respread=SURGE), expected)
                if not expected:
                    self.assert_held(result, "web-0", "last-replica", "Value target")


def tenths(**counts) -> list:
    """For each node, so many workloads of one pod that takes a tenth of it."""
    return [single(f"{on}-{i}", on, cpu="400m") for on, n in counts.items() for i in range(n)]


class Load(SelectionTest):
    DEVIATION = policy(
        LowNodeUtilization={
            "useDeviationThresholds": True,
            "thresholds": {"cpu": 10},
            "targetThresholds": {"cpu": 5},
        },
        respread={"steering": True},
    )

    def test_the_mean_leaves_out_nodes_that_the_pods_cannot_use(self):
        linux, windows = ({"labels": {"kubernetes.io/os": os}} for os in ("linux", "windows"))
        tolerant = single("dns", "a3", cpu="1m", tolerations=[{"operator": "Exists"}])
        for name, options in [
            ("tainted", linux | {"taints": ["node-role.kubernetes.io/control-plane"]}),
            ("cordoned", linux | {"cordoned": True}),
            ("another OS", windows),
        ]:
            with self.subTest(name):
                nodes = [zones(linux, a=3), zones(options, b=3), tolerant]
                even = plan([nodes, tenths(a1=6, a2=6, a3=6)], self.DEVIATION)
                self.assertEqual(even.violations, [])
                moves = plan([nodes, tenths(a1=8, a2=8, a3=3)], self.DEVIATION).moves
                self.assertEqual(
                    {(m["from"], *m["to"]) for m in moves}, {("a1", "a3"), ("a2", "a3")}
                )

    def test_each_pool_has_its_own_mean(self):
        def pool(zone, **counts):
            return [
                single(f"{on}-{i}", on, cpu="400m", nodeSelector={ZONE: zone})
                for on, count in counts.items()
                for i in range(count)
            ]

        parts = [zones(a=2, b=2), pool("a", a1=9, a2=9), pool("b", b1=4)]
        self.assertEqual(
            [each["workload"] for each in plan(parts, self.DEVIATION).violations], ["Node/b1"]
        )

    def test_packing_fills_a_node_that_would_not_be_removed_and_never_empties_it(self):
        packing = policy(
            HighNodeUtilization={"thresholds": {"cpu": 30}}, respread={"steering": True}
        )
        for key in ("cluster-autoscaler.kubernetes.io/scale-down-disabled", DO_NOT_DISRUPT):
            for value, expected in (("false", "a1-0>a2"), ("true", "a2-0>a1 a2-1>a1")):
                parts = [node("a1", annotations={key: value}), node("a2"), tenths(a1=1, a2=2)]
                self.check(parts, packing, expected)
            parts = [node("a1", annotations={key: "true"}), node("a2"), tenths(a1=1, a2=6)]
            (violation,) = self.check(parts, packing, "").violations
            self.assertIn(f"annotated {key}, so it would stay even if empty", violation["detail"])


class Advice(program.TestCase):
    def step(self, *parts, **settings):
        (held,) = plan([RETIRING, *parts], policy(TAINTS, **settings)).held
        return held["next"]

    def test_an_operators_budget_is_not_to_be_relaxed(self):
        guard = budget("web", max_unavailable=0)
        own(POSTGRES, guard)
        self.assertEqual(
            self.step(stateful_set("web", "a1 b1"), guard),
            "Leave the move to the operator that owns PodDisruptionBudget web.",
        )

    def test_an_operators_workload_is_edited_through_the_operator(self):
        web = deployment("web", "a1")
        own(POSTGRES, web[0])
        self.assertIn("through Cluster pg", self.step(web, evictor={"minReplicas": 2}))
        self.assertNotIn("through", self.step(deployment("web", "a1"), evictor={"minReplicas": 2}))

    def test_a_system_pod_keeps_its_priority(self):
        volumes = [{"name": "tmp", "emptyDir": {}}]
        self.assertEqual(
            self.step(deployment("dns", "a1 b1", priority=2000000000, volumes=volumes)),
            "Nothing to do, because the cluster depends on its system pods.",
        )
        threshold = {"priorityThreshold": {"value": 10}}
        step = self.step(deployment("web", "a1 b1", priority=10), evictor=threshold)
        self.assertIn("Lower the priority", step)

    def test_a_volume_is_waived_for_its_own_workload_and_that_works(self):
        volumes = [{"name": "data", "emptyDir": {}}]
        step = self.step(replica_set("db", "a1 b1", volumes=volumes))
        self.assertIn(f"scratchStorage: true and annotate its template with {SAFE_TO_EVICT}", step)
        waived = replica_set("db", "a1 b1", volumes=volumes, annotations={SAFE_TO_EVICT: "true"})
        rules = policy(TAINTS, respread={"scratchStorage": True})
        self.assertEqual([each["pod"] for each in plan([RETIRING, waived], rules).moves], ["db-0"])

    def test_an_unfit_node_has_its_step(self):
        nodes = [
            node("a1", taints=["retiring"], labels={"kubernetes.io/arch": "amd64"}),
            node("b1", labels={"kubernetes.io/arch": "arm64"}),
        ]
        (held,) = plan([nodes, replica_set("web", "a1")], policy(TAINTS)).held
        self.assertIn("Name the architectures", held["next"])
