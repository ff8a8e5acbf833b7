"""Which of several pods goes, and when an emptyDir is no reason to stay."""

from support.objects import ZONE, deployment, policy, replica_set, stateful_set, volume, zones
from support.selection import SelectionTest, plan, single

TWO = zones(a=1, b=1)
EMPTY_DIRS = [{"name": name, "emptyDir": {}} for name in ("tmp", "cache")]
HOST_PATH = [{"name": "tmp", "hostPath": {"path": "/tmp"}}]
SAFE = "cluster-autoscaler.kubernetes.io/safe-to-evict"


def relieve(target, **respread):
    bounds = {"thresholds": {"cpu": 10}, "targetThresholds": {"cpu": target}}
    return policy(LowNodeUtilization=bounds, respread=respread)


class Order(SelectionTest):
    """Node a1 is over its target, and b1 is idle. c1 holds the second replicas."""

    def check_with(self, workloads, rules, expected):
        self.check([zones(a=1, b=1), zones({"cpu": 8}, c=1), workloads], rules, expected)

    def test_the_cheapest_to_disrupt_goes(self):
        stateless = replica_set("web", "a1 c1", cpu="1")
        claimed = [
            replica_set("files", "a1 c1", cpu="1", claims=["data"]),
            volume("data", mode="ReadWriteMany"),
        ]
        member = stateful_set("db", "a1 c1", cpu="1")
        only = single("alone", cpu="1")
        self.check_with([only, claimed, member, stateless], relieve(80), "web-0")
        self.check_with([only, claimed], relieve(40), "files-0")
        self.check_with([only, member], relieve(40), "db-0")

    def test_priority_comes_first(self):
        workloads = [single("alone", cpu="1"), replica_set("web", "a1 c1", cpu="1", priority=10)]
        self.check_with(workloads, relieve(40), "alone")

    def test_two_cheap_moves_before_one_that_takes_a_service_down(self):
        workloads = [single("alone", cpu="1"), replica_set("web", "a1 a1", cpu="500m")]
        self.check_with(workloads, relieve(25), "web-0 web-1")

    def test_no_service_goes_down_for_a_node_that_would_stay_over(self):
        stuck = replica_set("web", "a1 a1", cpu="1", nodeSelector={ZONE: "a"})
        self.check_with([single("alone", cpu="1"), stuck], relieve(50), "alone")
        result = self.check([TWO, single("alone", cpu="1"), stuck], relieve(40), "")
        self.assert_held(result, "alone", "protected", "would stay over its target")

    def test_a_pod_that_would_surge_takes_nothing_down(self):
        workloads = [single("web", make=deployment, cpu="1"), stateful_set("db", "a1 c1", cpu="1")]
        self.check_with(workloads, relieve(40), "db-0")
        self.check_with(workloads, relieve(40, surge="whenNeeded"), "web")


class ScratchStorage(SelectionTest):
    def test_which_pods_it_frees(self):
        def annotated(key, value, volumes=EMPTY_DIRS):
            return single("web", volumes=volumes, annotations={key: value})

        rows = [
            (deployment("web", "a1 b1", volumes=EMPTY_DIRS), 2),
            (deployment("web", "a1", volumes=EMPTY_DIRS), 0),
            (deployment("web", "a1 b1", volumes=HOST_PATH), 0),
            (replica_set("web", "a1 b1", volumes=EMPTY_DIRS), 0),
            (annotated(SAFE, "true"), 1),
            (annotated(SAFE, "true", HOST_PATH), 0),
            (annotated(f"{SAFE}-local-volumes", "cache,tmp"), 1),
            (annotated(f"{SAFE}-local-volumes", "cache"), 0),
            (annotated(f"{SAFE}-local-volumes", "cache,tmpfs"), 0),
        ]
        for place, (workload, freed) in enumerate(rows):
            for on in (True, False):
                with self.subTest(place, on=on):
                    old = {"maxPodLifeTimeSeconds": 1}
                    rules = policy(PodLifeTime=old, respread={"scratchStorage": on})
                    self.assertEqual(len(plan([TWO, workload], rules).moves), freed * on)
