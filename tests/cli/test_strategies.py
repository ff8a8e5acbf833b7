"""Each strategy selects exactly the pods that its args describe, boundaries included."""

from support import program
from support.objects import (
    HOST,
    SPREAD,
    ZONE,
    apart,
    condition,
    daemon_set,
    job,
    near,
    node,
    on_nodes,
    policy,
    replica_set,
    selector,
    service,
    spread,
    stateful_set,
    zones,
)
from support.selection import SelectionTest, ago, plan, single
from support.tools import ROOT

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
PACKING = ("--scheduler-config", ROOT / "policies/schedulers/most-allocated.yaml")
TWO = zones(a=1, b=1)


def aged(seconds):
    return {"creationTimestamp": ago(seconds)}


def containers(*states, kind="containerStatuses", restarts=0):
    statuses = [
        {"name": f"c{i}", "state": state, "restartCount": restarts}
        for i, state in enumerate(states)
    ]
    return {kind: statuses}


def init(*states, restarts=0):
    return containers(*states, kind="initContainerStatuses", restarts=restarts)


def waiting(reason):
    return {"waiting": {"reason": reason}}


def exited(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason}}


class Filters(SelectionTest):
    """`namespaces` and `labelSelector`, for each strategy that takes them."""

    def test_filters(self):
        nodes = [node("a1", "a", taints=["drain"]), node("b1", "b")]
        offenders = {
            "RemovePodsViolatingNodeTaints": ({}, {}),
            "RemovePodsViolatingNodeAffinity": (
                {"nodeAffinityType": [REQUIRED]},
                {"affinity": on_nodes(ZONE, "b")},
            ),
            "PodLifeTime": ({"maxPodLifeTimeSeconds": 1}, {}),
            "RemoveFailedPods": ({}, {"phase": "Failed"}),
            "RemovePodsHavingTooManyRestarts": ({"podRestartThreshold": 1}, {"restarts": 1}),
        }
        for strategy, (args, options) in offenders.items():
            cluster = [nodes, [single(name, namespace=name, **options) for name in ("x", "y")]]
            self.check_filters(cluster, strategy, args, "x", "y")

    def test_filters_of_groups(self):
        def pairs(**options):
            return [TWO] + [
                replica_set(
                    name, "a1 a1", namespace=name, **{k: v(name) for k, v in options.items()}
                )
                for name in ("x", "y")
            ]

        self.check_filters(pairs(spread=lambda _: spread()), SPREAD, {}, "x-0", "y-0")
        anti = "RemovePodsViolatingInterPodAntiAffinity"
        self.check_filters(pairs(affinity=apart), anti, {}, "x-0", "y-0")
        self.check(pairs(), policy(RemoveDuplicates={"namespaces": {"include": ["x"]}}), "x-0")

    def check_filters(self, cluster, strategy, args, in_x, in_y):
        for extra, expected in [
            ({"namespaces": {"include": ["x"]}}, in_x),
            ({"namespaces": {"exclude": ["x"]}}, in_y),
            ({"labelSelector": selector("y")}, in_y),
        ]:
            self.check(cluster, policy(**{strategy: args | extra}), expected)

    def test_node_selector_limits_where_strategies_look(self):
        cluster = [zones(a=2, b=1), single("x", "a1"), single("y", "b1")]
        old = policy(PodLifeTime={"maxPodLifeTimeSeconds": 1}, nodeSelector=f"{ZONE}=a")
        self.check(cluster, old, "x")

    def test_each_profile_has_its_own_evictor(self):
        old = {"maxPodLifeTimeSeconds": 1}
        first = policy(PodLifeTime=old, evictor={"labelSelector": selector("x")})
        second = policy(PodLifeTime=old, evictor={"labelSelector": selector("y")})
        first["profiles"] += [{**second["profiles"][0], "name": name} for name in ("2nd", "3rd")]
        result = self.check([TWO, single("x"), single("y"), single("z")], first, "x y")
        profiles = [each["profile"] for each in result.violations if each["cured"]]
        self.assertEqual(profiles, ["default", "2nd"])


class Placement(SelectionTest):
    def test_topology_spread(self):
        cluster = [
            TWO,
            replica_set("hard", "a1 a1", spread=spread()),
            replica_set("soft", "a1 a1", spread=spread(hard=False)),
            replica_set("at-skew", "a1 a1", spread=spread(skew=2)),
            replica_set("none", "a1 a1"),
        ]
        for args, expected in [
            ({}, "hard-0>b1"),
            ({"constraints": []}, "hard-0>b1"),
            ({"constraints": ["ScheduleAnyway"]}, "soft-0>b1"),
            ({"constraints": ["DoNotSchedule", "ScheduleAnyway"]}, "hard-0>b1 soft-0>b1"),
        ]:
            self.check(cluster, policy(**{SPREAD: args}), expected)

    def test_declining_the_fit_check_does_not_strand_a_pod(self):
        nodes = [node("a1", "a"), node("b1", "b", cpu="50m")]
        cluster = [nodes, replica_set("web", "a1 a1", spread=spread())]
        for declined in (
            policy(**{SPREAD: {"topologyBalanceNodeFit": False}}),
            policy(SPREAD, evictor={"nodeFit": False}),
        ):
            self.assert_held(plan(cluster, declined), "web-0", "no-room", "evictForAutoscaler")
        self.check(cluster, policy(SPREAD, respread={"evictForAutoscaler": True}), "web-0>")

    def test_assumed_constraints(self):
        cluster = [
            TWO,
            replica_set("web", "a1 a1"),
            replica_set("own", "a1 a1", spread=spread(skew=2)),
        ]
        assumed = {"assumedConstraints": [{"topologyKey": ZONE}]}
        self.check(cluster, policy(SPREAD), "")
        self.check(cluster, policy(SPREAD, respread=assumed), "web-0>b1")

    def test_node_taints(self):
        taints = {"k": "k", "kv": "k=v", "other": "other"}
        taints |= {"prefer": "p:PreferNoSchedule", "execute": "e:NoExecute"}
        cluster = [
            node("clean"),
            [[node(name, taints=[text]), single(name, name)] for name, text in taints.items()],
            single("tolerant", "other", tolerations=[{"key": "other", "operator": "Exists"}]),
            single("wrong-value", "kv", tolerations=[{"key": "k", "value": "w"}]),
        ]
        for args, expected in [
            ({}, "k>clean kv other wrong-value"),
            ({"includedTaints": []}, "k kv other wrong-value"),
            ({"includePreferNoSchedule": True}, "k kv other wrong-value prefer>clean"),
            ({"includedTaints": ["k"]}, "k kv wrong-value"),
            ({"includedTaints": ["k=v"]}, "kv wrong-value"),
            ({"includedTaints": ["p"]}, ""),
            ({"excludedTaints": ["k"]}, "other"),
            ({"excludedTaints": ["k=v", "oth"]}, "k other"),
        ]:
            self.check(cluster, policy(RemovePodsViolatingNodeTaints=args), expected)

    def test_node_affinity(self):
        cluster = [
            TWO,
            single("required", affinity=on_nodes(ZONE, "b")),
            single("content", affinity=on_nodes(ZONE, "a")),
            single("nowhere", affinity=on_nodes(ZONE, "z")),
            single("only-selector", nodeSelector={ZONE: "b"}),
            single("and-selector", nodeSelector={ZONE: "b"}, affinity=on_nodes(ZONE, "a", "b")),
            single("preferred", affinity=on_nodes(ZONE, "b", weight=1)),
            single("equal", affinity=on_nodes(ZONE, "a", "b", weight=1)),
            single("pinned", nodeSelector={ZONE: "a"}, affinity=on_nodes(ZONE, "b", weight=1)),
        ]
        for types, expected in [
            ([REQUIRED], "required>b1 and-selector>b1"),
            ([PREFERRED], "preferred>b1"),
            ([PREFERRED, "unknown", REQUIRED], "required and-selector preferred"),
        ]:
            args = {"nodeAffinityType": types}
            self.check(cluster, policy(RemovePodsViolatingNodeAffinity=args), expected)

    def test_anti_affinity(self):
        cluster = [
            zones(a=2, b=1),
            single("rival"),
            single("same-node", affinity=apart("rival")),
            single("other-node", "a2", affinity=apart("rival")),
            single("same-zone", "a2", affinity=apart("rival", ZONE)),
            single("elsewhere", namespace="other", affinity=apart("rival")),
            single("preferred", affinity=apart("rival", weight=1)),
        ]
        anti = policy("RemovePodsViolatingInterPodAntiAffinity")
        self.check(cluster, anti, "same-node same-zone>b1")
        low = replica_set("web", "a1 a1", affinity=apart("web"), priority=5)
        low[2]["spec"]["priority"] = 4
        self.check([TWO, low], anti, "web-1>b1")

    def test_duplicates(self):
        cluster = [
            TWO,
            replica_set("pair", "a1 a1"),
            replica_set("share", "a1 a1 b1"),
            replica_set("pinned", "a1 a1", nodeSelector={ZONE: "a"}),
            stateful_set("db", "a1 a1"),
        ]
        self.check(cluster, policy("RemoveDuplicates"), "pair-0>b1 db-0>b1")
        excluding = policy(RemoveDuplicates={"excludeOwnerKinds": ["ReplicaSet"]})
        self.check(cluster, excluding, "db-0")
        self.check([TWO, replica_set("web", "a1 a1 a1 a1")], excluding, "")
        self.check(
            [TWO, replica_set("web", "a1 a1 a1 a1")], policy("RemoveDuplicates"), "web-0 web-1"
        )
        images = replica_set("web", "a1 a1")
        images[1]["spec"]["containers"][0]["image"] = "app:2"
        self.check([TWO, images], policy("RemoveDuplicates"), "")

    def test_pod_affinity_cures(self):
        cluster = [
            TWO,
            single("cache", "b1"),
            single("rival"),
            single("parted", affinity=near("cache")),
            single("together", "b1", affinity=near("cache")),
            single("orphaned", affinity=near("gone")),
            single("would-join", affinity=near("cache", weight=10)),
            single("would-leave", affinity=apart("rival", weight=10)),
        ]
        for settings, expected in [
            ({}, ""),
            ({"curePodAffinity": True}, "parted>b1"),
            ({"curePreferredPodAffinity": True}, "would-join>b1 would-leave>b1"),
        ]:
            self.check(cluster, policy(SPREAD, respread=settings), expected)
        kept_out = {SPREAD: {"namespaces": {"exclude": ["default"]}}}
        self.check(cluster, policy(**kept_out, respread={"curePodAffinity": True}), "")

    def test_default_constraints_of_the_scheduler_count(self):
        args = {"defaultingType": "List", "defaultConstraints": [spread(HOST)]}
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "profiles": [{"pluginConfig": [{"name": "PodTopologySpread", "args": args}]}],
        }
        cluster = [TWO, replica_set("web", "a1 a1"), service("web")]
        flags = ("--scheduler-config", program.write("scheduler.yaml", config))
        self.check(cluster, policy(SPREAD), "web-0>b1", *flags)


class Utilization(SelectionTest):
    """Nodes have 10 CPUs, so a pod of one CPU is 10%."""

    @staticmethod
    def loaded(**pods):
        """a=3 is the node a1 with the pods a-0, a-1 and a-2, each of its own workload."""
        return [
            [node(f"{zone}1", zone, cpu=10)]
            + [single(f"{zone}-{i}", f"{zone}1", cpu="1") for i in range(count)]
            for zone, count in pods.items()
        ]

    def low(self, cluster, low, target, expected, **args):
        limits = {"thresholds": {"cpu": low}, "targetThresholds": {"cpu": target}}
        self.check(cluster, policy(LowNodeUtilization=limits | args), expected)

    def high(self, cluster, threshold, expected, **args):
        args = {"thresholds": {"cpu": threshold}} | args
        return self.check(cluster, policy(HighNodeUtilization=args), expected, *PACKING)

    def test_low_boundaries(self):
        cluster = self.loaded(a=8, b=2)
        self.low(cluster, 20, 60, "a-0>b1 a-1>b1")
        self.low(cluster, 19.9, 60, "")
        self.low(cluster, 20, 80, "")
        self.low(cluster, 20, 79.9, "a-0")
        self.low(cluster, 20, 30, "a-0")

    def test_low_args(self):
        cluster = self.loaded(a=8, b=2)
        self.low(cluster, 20, 60, "", numberOfNodes=1)
        self.low(self.loaded(a=8, b=2, c=2), 20, 70, "a-0", numberOfNodes=1)
        self.low(cluster, 20, 60, "a-0", evictionLimits={"node": 1})
        self.low(cluster, 20, 60, "", evictionLimits={"node": 0})
        self.low(cluster, 20, 60, "", evictableNamespaces={"exclude": ["default"]})
        self.low(cluster, 30, 10, "a-0 a-1", useDeviationThresholds=True)
        self.low(cluster, 31, 10, "", useDeviationThresholds=True)

    def test_low_needs_every_resource_under_and_any_over(self):
        def limits(low_pods, target_cpu, target_pods):
            targets = {"cpu": target_cpu, "pods": target_pods}
            args = {"thresholds": {"cpu": 20, "pods": low_pods}, "targetThresholds": targets}
            return policy(LowNodeUtilization=args)

        cluster = self.loaded(a=8, b=2)
        self.check(cluster, limits(1, 70, 100), "")
        self.check(cluster, limits(2, 70, 100), "a-0")
        self.check(cluster, limits(2, 100, 7), "a-0")

    def test_low_spares_excluded_pods_but_counts_them(self):
        heavy = single("system", "a1", namespace="kube-system", cpu="6")
        cluster = [self.loaded(a=2, b=0), heavy]
        self.low(cluster, 20, 70, "a-0", evictableNamespaces={"exclude": ["kube-system"]})

    def test_low_does_not_count_on_a_cordoned_node(self):
        self.low([self.loaded(a=8, b=3), node("c1", cordoned=True)], 20, 60, "")

    def test_nor_on_one_whose_taint_the_pods_do_not_tolerate(self):
        for effect, expected in (("NoSchedule", ""), ("PreferNoSchedule", "a-0>b1")):
            idle = node("c1", taints=[f"control-plane:{effect}"])
            self.low([self.loaded(a=7, b=3), idle], 20, 60, expected)

    def test_high_places_the_most_difficult_pod_first(self):
        def full_but(name, room):
            return [node(name, cpu=10), single(f"on-{name}", name, cpu=f"{10000 - room}m")]

        cluster = [node("a1", cpu=10), full_but("a2", 500), full_but("a3", 600)]
        small = single("small", cpu="200m")
        self.high(
            [cluster, small, single("tied", cpu="400m", nodeSelector={HOST: "a2"})],
            20,
            "tied>a2 small>a3",
        )
        cluster = [node("a1", cpu=10), full_but("a2", 500), full_but("a3", 300)]
        large = [
            single("large", cpu="500m"),
            single("tiny", cpu="100m"),
            single("small", cpu="200m"),
        ]
        self.high([cluster, large], 20, "large>a2 small>a3 tiny>a3")

    def test_high_counts_each_namespace_against_its_own_cap(self):
        cluster = [self.loaded(a=2, b=6), single("other", "a1", namespace="other", cpu="0")]
        args = {"thresholds": {"cpu": 20}}
        for cap, expected in ((2, "a-0 a-1 other"), (1, "")):
            capped = policy(HighNodeUtilization=args, maxNoOfPodsToEvictPerNamespace=cap)
            self.check(cluster, capped, expected, *PACKING)

    def test_high(self):
        cluster = self.loaded(a=2, b=6)
        self.high(cluster, 20, "a-0>b1 a-1>b1")
        self.high(cluster, 19.9, "")
        self.high(cluster, 60, "a-0>b1 a-1>b1")
        self.high(cluster, 20, "", numberOfNodes=1)
        self.high(cluster, 20, "", evictableNamespaces={"exclude": ["default"]})
        self.high([cluster, daemon_set("agent", "a1 b1", cpu="0")], 20, "a-0 a-1")

    def test_high_moves_all_or_nothing(self):
        result = self.high(self.loaded(a=2, b=9), 20, "")
        self.assertTrue(result.held)

    def test_high_under_the_default_scheduler_holds(self):
        args = {"thresholds": {"cpu": 20}}
        result = self.check(self.loaded(a=1, b=6), policy(HighNodeUtilization=args), "")
        self.assert_held(result, "a-0", "no-better")

    def test_high_only_thresholding_resources(self):
        cluster = [self.loaded(a=1, b=6), single("no-cpu", "a1", cpu=None)]
        self.high(cluster, 20, "a-0 no-cpu")
        self.high(cluster, 20, "a-0", evictionModes=["OnlyThresholdingResources"])


class Restarts(SelectionTest):
    def rows(self, strategy, cluster, rows):
        for args, expected in rows:
            self.check([TWO, cluster], policy(**{strategy: args}), expected)

    def test_lifetime_by_age_and_owner(self):
        cluster = [
            single("at", meta=aged(100)),
            single("over", meta=aged(101)),
            single("db-0", make=stateful_set, meta=aged(500)),
            single("unscheduled", "-"),
        ]
        old = {"maxPodLifeTimeSeconds": 100}
        self.rows(
            "PodLifeTime",
            cluster,
            [
                (old, "over db-0"),
                (old | {"ownerKinds": {"include": ["StatefulSet"]}}, "db-0"),
                (old | {"ownerKinds": {"exclude": ["StatefulSet"]}}, "over"),
                (old | {"states": ["Pending"]}, ""),
            ],
        )
        self.check([TWO, cluster], policy(PodLifeTime=old, maxNoOfPodsToEvictTotal=1), "db-0")

    def test_a_jobs_pod_goes_only_if_the_job_would_start_another(self):
        disrupted = {"onPodConditions": [{"type": "DisruptionTarget"}]}
        exited = {"onExitCodes": {"operator": "NotIn", "values": [0]}}

        def rules(*pairs):
            return {"podFailurePolicy": {"rules": [{"action": a, **on} for a, on in pairs]}}

        for spec, status, held in [
            ({}, {"failed": 5}, None),
            ({}, {"failed": 6}, "backoffLimit"),
            (rules(("Ignore", disrupted), ("FailJob", exited)), {"failed": 6}, None),
            (rules(("FailJob", exited), ("Ignore", disrupted)), {}, "podFailurePolicy"),
            (rules(("Count", exited), ("Ignore", disrupted)), {"failed": 6}, "backoffLimit"),
            (rules(("FailIndex", disrupted)), {}, "podFailurePolicy"),
            ({"backoffLimitPerIndex": 1}, {}, None),
            ({"backoffLimitPerIndex": 0}, {}, "backoffLimitPerIndex"),
            ({"completions": None}, {}, None),
            ({"completions": None}, {"succeeded": 1}, "work queue"),
        ]:
            owner, pod = job("batch", "a1")
            owner["spec"] |= spec
            owner["status"] |= status
            old = policy(PodLifeTime={"maxPodLifeTimeSeconds": 1})
            result = self.check([TWO, owner, pod], old, "" if held else "batch-0")
            if held:
                self.assert_held(result, "batch-0", "no-replacement", held)

    def test_lifetime_by_state(self):
        debugger = containers(exited(7, "OOMKilled"), kind="ephemeralContainerStatuses")
        cluster = [
            single("creating", phase="Pending"),
            single("done", make=job, phase="Succeeded"),
            single("evicted", phase="Failed", status={"reason": "Evicted"}),
            single("killed", ready=False, status=containers(exited(7, "OOMKilled"))),
            single("in-init", status=init(exited(7, "OOMKilled"))),
            single("debugged", status=debugger),
        ]
        killed = {"states": ["OOMKilled"]}
        self.rows(
            "PodLifeTime",
            cluster,
            [
                ({"states": ["Pending", "Succeeded"]}, "creating done"),
                ({"states": ["ContainerCreating", "Evicted"]}, "creating evicted"),
                (killed, "killed"),
                (killed | {"includingInitContainers": True}, "killed in-init"),
                (killed | {"includingEphemeralContainers": True}, "killed debugged"),
                ({"exitCodes": [0, 7]}, "done killed"),
                ({"exitCodes": [7], "includingInitContainers": True}, "killed in-init"),
                ({"exitCodes": [7], "includingEphemeralContainers": True}, "killed"),
                ({"exitCodes": [0, 7], **killed}, "killed"),
            ],
        )

    def test_lifetime_by_condition(self):
        def unready(name, seconds, reason):
            conditions = [{**condition("Ready", False, ago(seconds)), "reason": reason}]
            return single(name, ready=False, status={"conditions": conditions})

        cluster = [single("ready"), unready("at", 60, "A"), unready("under", 59, "B")]
        down = {"type": "Ready", "status": "False"}
        self.rows(
            "PodLifeTime",
            cluster,
            [
                ({"conditions": [down]}, "at under"),
                ({"conditions": [{"type": "Ready", "status": True}]}, "ready"),
                ({"conditions": [down | {"minTimeSinceLastTransitionSeconds": 60}]}, "at"),
                ({"conditions": [{"reason": "B"}, {"type": "Initialized"}]}, "under ready"),
                ({"conditions": [{"type": "Initialized", "status": "False"}]}, ""),
            ],
        )

    def test_failed_pods(self):
        def failed(name, **options):
            return single(name, phase="Failed", **options)

        cluster = [
            failed("at", meta=aged(3600)),
            failed("under", meta=aged(3599)),
            failed("shut-down", status={"reason": "NodeShutdown", **containers(exited(143))}),
            failed("in-init", status=containers() | init(exited(2, "StartError"))),
            failed("of-job", make=job),
            single("done", make=job, phase="Succeeded"),
            single("running"),
        ]
        self.rows(
            "RemoveFailedPods",
            cluster,
            [
                ({}, "at shut-down in-init of-job"),
                ({"minPodLifetimeSeconds": 0}, "at under shut-down in-init of-job"),
                ({"excludeOwnerKinds": ["Job"]}, "at shut-down in-init"),
                ({"reasons": ["NodeShutdown", "StartError"]}, "shut-down"),
                ({"reasons": ["StartError"], "includingInitContainers": True}, "in-init"),
                ({"reasons": ["Error"], "exitCodes": [1]}, "at of-job"),
                ({"exitCodes": [2, 143]}, "shut-down"),
                ({"exitCodes": [2], "includingInitContainers": True}, "in-init"),
            ],
        )

    def test_too_many_restarts(self):
        looping = waiting("CrashLoopBackOff")
        cluster = [
            single("under", restarts=9),
            single("at", restarts=10),
            single("summed", ready=False, status=containers(looping, looping, restarts=6)),
            single("in-init", phase="Pending", status=init(looping, restarts=10)),
        ]
        ten = {"podRestartThreshold": 10}
        both = ten | {"includingInitContainers": True}
        self.rows(
            "RemovePodsHavingTooManyRestarts",
            cluster,
            [
                (ten, "at summed"),
                (both, "at summed in-init"),
                (ten | {"states": ["CrashLoopBackOff"]}, "summed"),
                (both | {"states": ["CrashLoopBackOff"]}, "summed in-init"),
                (both | {"states": ["Running"]}, "at summed"),
            ],
        )
        worst = policy(RemovePodsHavingTooManyRestarts=ten, maxNoOfPodsToEvictPerNode=1)
        self.check([TWO, cluster], worst, "summed")
