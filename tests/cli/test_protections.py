"""The DefaultEvictor, the caps and respread's own settings, under a strategy that selects all."""

from support.objects import (
    ZONE,
    budget,
    daemon_set,
    namespace,
    node,
    pod,
    policy,
    priority_class,
    replica_set,
    selector,
    volume,
    zones,
)
from support.selection import SelectionTest, ago, plan, single

TWO = zones(a=1, b=1)
EVICT = {"descheduler.alpha.kubernetes.io/evict": ""}
RELUCTANT = {"descheduler.alpha.kubernetes.io/prefer-no-eviction": ""}
SCRATCH = [{"name": "scratch", "emptyDir": {}}]


def everything(evictor=None, **fields):
    return policy(PodLifeTime={"maxPodLifeTimeSeconds": 1}, evictor=evictor, **fields)


def disabled(name):
    return {"podProtections": {"defaultDisabled": [name]}}


def enabled(name, **fields):
    return {"podProtections": {"extraEnabled": [name], **fields}}


class Evictor(SelectionTest):
    def rows(self, cluster, rows):
        for evictor, expected in rows:
            self.check([TWO, cluster], everything(evictor), expected)

    def test_default_protections(self):
        cluster = [
            single("plain"),
            single("critical", priority=2000000000),
            single("empty-dir", volumes=SCRATCH),
            single("host-path", volumes=[{"name": "logs", "hostPath": {"path": "/var/log"}}]),
            single("agent", make=daemon_set),
            pod("bare", "a1"),
            pod("bare-failed", "a1", phase="Failed"),
            single("mirror", annotations={"kubernetes.io/config.mirror": "x"}),
            single("static", annotations={"kubernetes.io/config.source": "file"}),
            single("from-api", annotations={"kubernetes.io/config.source": "api"}),
            single("leaving", meta={"deletionTimestamp": ago(1)}),
        ]
        lifted = [
            ("SystemCriticalPods", "evictSystemCriticalPods", "critical"),
            ("FailedBarePods", "evictFailedBarePods", "bare-failed"),
            ("PodsWithLocalStorage", "evictLocalStoragePods", "empty-dir host-path"),
            ("DaemonSetPods", "evictDaemonSetPods", "agent"),
        ]
        self.rows(cluster, [({}, "plain from-api")])
        for name, deprecated, pods in lifted:
            expected = f"plain from-api {pods}"
            self.rows(cluster, [(disabled(name), expected), ({deprecated: True}, expected)])

    def test_priority_threshold(self):
        cluster = [
            single("under", priority=99),
            single("at", priority=100),
            single("none"),
            priority_class("gold", 100),
        ]
        self.rows(
            cluster,
            [
                ({"priorityThreshold": {"value": 100}}, "under none"),
                ({"priorityThreshold": {"name": "gold"}}, "under none"),
                ({"priorityThreshold": {"value": 0}}, "none"),
                (
                    {"priorityThreshold": {"value": 0}, "evictSystemCriticalPods": True},
                    "under at none",
                ),
            ],
        )
        with self.assertRaisesRegex(AssertionError, r"exit code 2[\s\S]*platinum"):
            plan([TWO, cluster], everything({"priorityThreshold": {"name": "platinum"}}))

    def test_claims(self):
        cluster = [single("plain")]
        for name, storage_class in (("fast", "fast"), ("slow", "slow"), ("classless", None)):
            claim, bound = volume(name)
            claim["spec"]["storageClassName"] = storage_class
            cluster += [claim, bound, single(name, claims=[name])]
        config = {"PodsWithPVC": {"protectedStorageClasses": [{"name": "fast"}]}}
        self.rows(
            cluster,
            [
                ({}, "plain fast slow classless"),
                (enabled("PodsWithPVC"), "plain"),
                ({"ignorePvcPods": True}, "plain"),
                (enabled("PodsWithPVC", config=config), "plain slow"),
            ],
        )

    def test_pods_without_a_budget(self):
        cluster = [
            single("covered"),
            budget("covered"),
            single("not"),
            budget("not", namespace="x"),
        ]
        rows = [({}, "covered not"), (enabled("PodsWithoutPDB"), "covered")]
        self.rows(cluster, [*rows, ({"ignorePodsWithoutPDB": True}, "covered")])

    def test_resource_claims(self):
        cluster = [TWO, single("gpu", resourceClaims=[{"name": "gpu"}])]
        self.assert_held(plan(cluster, everything()), "gpu", "unpredictable")
        protecting = everything(enabled("PodsWithResourceClaims"))
        self.assert_held(plan(cluster, protecting), "gpu", "protected")

    def test_selectors(self):
        cluster = [single("x"), single("y", namespace="test"), namespace("test", {"tier": "test"})]
        not_x = {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["x"]}]}
        self.rows(
            cluster,
            [
                ({"labelSelector": {}, "namespaceLabelSelector": {}}, "x y"),
                ({"labelSelector": selector("x")}, "x"),
                ({"labelSelector": not_x}, "y"),
                ({"namespaceLabelSelector": {"matchLabels": {"tier": "test"}}}, "y"),
            ],
        )

    def test_node_selector_names_destinations(self):
        self.rows(
            [single("x")],
            [
                ({"nodeFit": True, "nodeSelector": f"{ZONE}=b"}, "x>b1"),
                ({"nodeFit": True, "nodeSelector": f"{ZONE}=z"}, ""),
                ({"nodeSelector": f"{ZONE}=z"}, "x"),
            ],
        )

    def test_min_replicas(self):
        cluster = [single("one"), replica_set("two", "a1 b1")]
        rows = [(1, "one two-0 two-1"), (2, "two-0 two-1"), (3, "")]
        self.rows(cluster, [({"minReplicas": count}, expected) for count, expected in rows])

    def test_min_pod_age(self):
        ages = {"at": ago(5400), "under": ago(5399), "unstarted": None}
        cluster = [single(name, status={"startTime": time}) for name, time in ages.items()]
        self.rows(cluster, [({}, "at under unstarted"), ({"minPodAge": "1h30m"}, "at")])

    def test_prefer_no_eviction(self):
        cluster = [single("a-reluctant", annotations=RELUCTANT), single("plain")]
        self.rows(
            cluster, [({}, "a-reluctant plain"), ({"noEvictionPolicy": "Mandatory"}, "plain")]
        )
        self.check([TWO, cluster], everything(maxNoOfPodsToEvictTotal=1), "plain")

    def test_the_evict_annotation_lifts_only_deschedulers_protections(self):
        cluster = [
            single("lifted", annotations=EVICT | RELUCTANT, volumes=SCRATCH, priority=2000000000),
            single("pinned", annotations=EVICT | {"karpenter.sh/do-not-disrupt": "true"}),
            pod("bare", "a1", annotations=EVICT),
        ]
        strict = {"noEvictionPolicy": "Mandatory", "minReplicas": 2, "labelSelector": selector("z")}
        self.rows(cluster, [(strict, "lifted"), ({"namespaceLabelSelector": selector("z")}, "")])


class Settings(SelectionTest):
    def test_caps(self):
        places = {"p": ("a1", "x"), "q": ("a1", "y"), "r": ("b1", "x"), "s": ("b1", "y")}
        cluster = [TWO] + [
            single(name, on, namespace=where, meta={"creationTimestamp": ago(900 - age)})
            for age, (name, (on, where)) in enumerate(places.items())
        ]
        self.check(cluster, everything(maxNoOfPodsToEvictTotal=3), "p q r")
        self.check(cluster, everything(maxNoOfPodsToEvictPerNode=1), "p s")
        self.check(cluster, everything(maxNoOfPodsToEvictPerNamespace=1), "p q")
        self.assert_held(self.check(cluster, everything(maxNoOfPodsToEvictTotal=0), ""), "p", "cap")

    def test_ignored_local_volumes(self):
        both = [*SCRATCH, {"name": "data", "emptyDir": {}}]
        cluster = [TWO, single("scratch", volumes=SCRATCH), single("both", volumes=both)]
        self.check(cluster, everything(respread={"ignoreLocalVolumes": ["scratch"]}), "scratch")

    def test_trusted_owner_kinds(self):
        owner = {"apiVersion": "example.com/v1", "kind": "Shard", "name": "s", "uid": "1"}
        shard = pod("shard", "a1")
        shard["metadata"]["ownerReferences"] = [{**owner, "controller": True}]
        self.check([TWO, shard], everything(), "")
        self.check([TWO, shard], everything(respread={"trustedOwnerKinds": ["Shard"]}), "shard")

    def test_windows(self):
        """The clock says Saturday noon, UTC."""
        cluster = [TWO, single("x")]
        self.check(cluster, everything(respread={"windows": [{"days": ["Sat"]}]}), "x")
        closed = everything(respread={"windows": [{"from": "22:00", "to": "06:00"}]})
        self.assert_held(self.check(cluster, closed, ""), "x", "outside-window")

    def test_modes(self):
        cluster = [TWO, single("x")]
        self.check(cluster, everything(respread={"mode": "report"}), "x")
        self.check(cluster, everything(respread={"mode": False}), "")

    def test_node_settle_time(self):
        cluster = [node("a1", cordoned=True), node("b1", since=ago(60)), single("x")]
        self.assert_held(self.check(cluster, everything(), ""), "x", "node-settling")
        self.check(cluster, everything(respread={"nodeSettleTime": "1m"}), "x>b1")
