"""No pod is moved to a node where the scheduler would bind it, but where it would not work."""

from support import program
from support.objects import (
    DRIVER,
    SPREAD,
    condition,
    deployment,
    make,
    node,
    on_nodes,
    policy,
    spread,
    stateful_set,
)
from support.selection import SelectionTest, ago, plan

ARCH, OS, CAPACITY = "kubernetes.io/arch", "kubernetes.io/os", "karpenter.sh/capacity-type"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
EVERYTHING = [{"operator": "Exists"}]
BOTH = {SPREAD: {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}}
STEER = policy(**BOTH, respread={"steering": True})


def pair(first=None, **second):
    return [node("a1", "a", labels=first), node("b1", "b", **second)]


def web(on="a1 a1", hard=True, **options):
    return deployment("web", on, spread=spread(hard=hard), **options)


def database(host_path=True, **options):
    parts = stateful_set("db", "a1 a1", spread=spread(), volumes=[None, None], **options)
    for each in parts if host_path else ():
        if each["kind"] == "PersistentVolume":
            del each["spec"]["csi"]
            each["spec"]["hostPath"] = {"path": "/srv/db"}
    return parts


class UnfitNodes(SelectionTest):
    def assert_stays(self, cluster, words, settings=STEER, pod="web-0"):
        self.assert_held(self.check(cluster, settings, ""), pod, "unfit-node", words)

    def assert_moves(self, cluster, settings=STEER):
        result = plan(cluster, settings)
        self.assertEqual([move["to"] for move in result.moves], [["b1"]], result.held)
        return result.moves[0]

    def test_another_os(self):
        nodes = pair({OS: "linux"}, labels={OS: "windows"})
        surge = policy(**BOTH, respread={"surge": "always"})
        self.assert_stays([nodes, web()], "zone b is running windows", surge)
        self.assert_stays([nodes, web("a1 a1 a1 b1", os={"name": "linux"})], "windows")
        self.assert_moves([pair(labels={OS: "windows"}), web()])

    def test_another_architecture_needs_something_to_show_that_it_suits(self):
        nodes = pair({ARCH: "amd64"}, labels={ARCH: "arm64"})
        self.assert_stays([nodes, web()], "arm64")
        self.assert_stays([nodes, web(tolerations=EVERYTHING)], "arm64")
        self.assert_moves([nodes, web("a1 a1 a1 b1")])
        self.assert_moves([nodes, web(affinity=on_nodes(ARCH, "amd64", "arm64"))])
        tainted = pair({ARCH: "amd64"}, labels={ARCH: "arm64"}, taints=[f"{ARCH}=arm64"])
        self.assert_moves([tainted, web(tolerations=[{"key": ARCH, "operator": "Exists"}])])

    def test_a_selector_that_leaves_only_such_nodes_shows_no_more_than_that_spot_will_do(self):
        settings = policy(RemovePodsViolatingNodeAffinity={"nodeAffinityType": [REQUIRED]})
        pods = deployment("web", "a1", affinity=on_nodes("tier", "web"))
        for key, own, other in (OS, "linux", "windows"), (ARCH, "amd64", "arm64"):
            nodes = pair({key: own}, labels={key: other, "tier": "web"})
            self.assert_stays([nodes, pods], other, settings)
        self.assert_moves([pair(labels={CAPACITY: "spot", "tier": "web"}), pods], settings)

    def test_a_surge_may_try_an_architecture(self):
        cluster = [pair({ARCH: "amd64"}, labels={ARCH: "arm64"}), web()]
        move = self.assert_moves(cluster, policy(**BOTH, respread={"surge": "always"}))
        self.assertEqual(move["method"], "surge")

    def test_spot_capacity_for_a_pod_on_steady_capacity(self):
        for key, value in (CAPACITY, "spot"), ("eks.amazonaws.com/capacityType", "SPOT"):
            nodes = pair(labels={key: value})
            self.assert_stays([nodes, web()], "spot capacity")
            self.assert_moves([nodes, web("a1 a1 a1 b1")])
            self.assert_moves([nodes, web(affinity=on_nodes(key, value, weight=1))])
            self.assert_moves([pair({key: value}), web()])

    def test_a_node_that_is_being_closed_whatever_the_pod_tolerates(self):
        tolerant = web(tolerations=EVERYTHING)
        self.assert_stays([pair(cordoned=True), tolerant], "cordoned")
        for removal in "karpenter.sh/disrupted", "ToBeDeletedByClusterAutoscaler":
            self.assert_stays([pair(taints=[removal]), tolerant], "being removed")
        self.assert_stays([pair(labels={"type": "virtual-kubelet"}), tolerant], "virtual")
        self.assert_moves([pair(taints=["reserved"]), tolerant])

    def test_pressure_before_its_taint_has_come(self):
        for holds in True, False:
            nodes = pair()
            nodes[1]["status"]["conditions"].append(condition("PIDPressure", holds))
            if holds:
                self.assert_stays([nodes, web()], "under PIDPressure")
            else:
                self.assert_moves([nodes, web()])

    def test_anothers_soft_taint_gives_way_only_to_a_hard_rule(self):
        nodes = pair(taints=["reboot:PreferNoSchedule"])
        self.assert_stays([nodes, web(hard=False)], "reboot:PreferNoSchedule")
        self.assert_moves([nodes, web()])
        self.assert_moves([nodes, web(hard=False, tolerations=EVERYTHING)])

    def test_a_host_path_volume(self):
        self.assert_stays([pair(), database()], "hostPath folder", pod="db-0")
        self.assert_moves([pair(), database(host_path=False)])

    def test_a_crashing_pod_is_not_parted_from_its_host_path_volume(self):
        restarts = policy(RemovePodsHavingTooManyRestarts={"podRestartThreshold": 5})
        crashing = {"ready": False, "restarts": 9}
        self.assert_stays([pair(), database(**crashing)], "hostPath", restarts, "db-0")
        self.check([pair(), database(host_path=False, **crashing)], restarts, "db-0 db-1")

    def test_a_crashing_pod_is_not_sent_to_another_os(self):
        restarts = policy(RemovePodsHavingTooManyRestarts={"podRestartThreshold": 5})
        crashing = web(hard=False, ready=False, restarts=9)
        self.assert_stays(
            [pair({OS: "linux"}, labels={OS: "windows"}), crashing], "windows", restarts
        )
        self.check([pair({OS: "linux"}, labels={OS: "linux"}), crashing], restarts, "web-0 web-1")

    def test_a_taint_that_no_toleration_makes_harmless(self):
        def cluster(key, effect, **toleration):
            nodes = pair()
            nodes[1]["spec"]["taints"] = [{"key": key, "effect": effect}]
            return [
                nodes,
                web(tolerations=[{"operator": "Exists", "effect": effect, **toleration}]),
            ]

        for key in "node.cilium.io/agent-not-ready", "node.kubernetes.io/out-of-service":
            self.assert_stays(cluster(key, "NoSchedule"), key)
        self.assert_stays(
            cluster("repairs", "NoExecute", tolerationSeconds=60), "repairs:NoExecute"
        )
        self.assert_moves(cluster("repairs", "NoExecute"))

    def test_a_driver_that_only_the_present_node_has(self):
        def drivers(*names):
            spec = {"drivers": [{"name": DRIVER, "nodeID": "id"}]}
            return [make("CSINode", name, spec=spec) for name in names]

        self.assert_stays([pair(), drivers("a1"), database(False)], DRIVER, pod="db-0")
        self.assert_moves([pair(), drivers("a1", "b1"), database(False)])
        inline = web(volumes=[{"name": "secrets", "csi": {"driver": DRIVER}}])
        self.assert_stays([pair(), drivers("a1"), inline], DRIVER)
        self.assert_moves([pair(), drivers("a1", "b1"), inline])

    def test_an_image_that_is_never_pulled(self):
        def cluster(on_b1):
            nodes = pair()
            for each, name in zip(nodes, ("docker.io/library/web:latest", on_b1)):
                each["status"]["images"] = [{"names": [name], "sizeBytes": 1}]
            local = {"name": "main", "image": "web", "imagePullPolicy": "Never"}
            return [nodes, web(containers=[local])]

        self.assert_stays(cluster("docker.io/library/cobweb:latest"), "never pulled")
        self.assert_stays(cluster("registry.example.com/team/web:latest"), "never pulled")
        self.assert_moves(cluster("docker.io/library/web:latest"))

    def test_a_node_whose_pods_do_not_start(self):
        def sent(name, seconds_ago, phase="Pending"):
            *owners, pod = deployment(name, "b1", phase=phase)
            pod["metadata"]["creationTimestamp"] = ago(seconds_ago)
            return [*owners, pod]

        stuck = [pair(), web(), sent("api", 900), sent("mail", 900)]
        self.assert_stays(stuck, "failing to start")
        self.assert_stays([stuck, sent("older", 9000, "Running")], "failing to start")
        self.assert_moves([stuck, sent("younger", 60, "Running")])
        self.assert_moves([pair(), web(), sent("api", 900)])
        self.assert_moves([pair(), web(), sent("api", 60), sent("mail", 60)])

    def test_a_tie_with_an_unfit_node_is_steered_away_from_it(self):
        nodes = [pair({OS: "linux"}), node("b2", "b", labels={OS: "windows"})]
        self.assert_stays([nodes, web()], "may pick b2", policy(**BOTH))
        self.assertEqual(self.assert_moves([nodes, web()])["steeredFrom"], ["b2"])

    def test_no_sample_may_lead_to_an_unfit_node(self):
        """One start in ten may be no better, but none may end on a node where the pod fails."""

        def cluster(first_os):
            old = [node(f"a{i:03}", labels={OS: first_os if i else "linux"}) for i in range(110)]
            ssd = [node(f"b{i:03}", labels={OS: "linux", "disk": "ssd"}) for i in range(90)]
            return [
                old,
                ssd,
                deployment("web", "a000", affinity=on_nodes("disk", "ssd", weight=50)),
            ]

        kinds = ["preferredDuringSchedulingIgnoredDuringExecution"]
        rules = policy(RemovePodsViolatingNodeAffinity={"nodeAffinityType": kinds})
        self.assertEqual(
            self.check(cluster("linux"), rules, "web-0").moves[0]["certainty"], "likely"
        )
        self.assert_stays(cluster("windows"), "running windows", rules)


class Steering(program.TestCase):
    def test_a_pod_that_may_stop_more_slowly_than_the_steering_lasts_is_held(self):
        def result(seconds):
            nodes = [pair({OS: "linux"}), node("b2", "b", labels={OS: "windows"})]
            db = stateful_set("db", "a1 a1", spread=spread(), terminationGracePeriodSeconds=seconds)
            return plan([nodes, db], STEER)

        quick, slow = result(30), result(3600)
        self.assertEqual([move["steeredFrom"] for move in quick.moves], [["b2"]])
        self.assertEqual(slow.moves, [])
        self.assertIn("may take 1h to stop", slow.held[0]["message"])
