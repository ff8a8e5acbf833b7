"""What reports and explain say of room that is made, and of nodes that are freed."""

from support import program
from support.objects import SPREAD, ZONE, deployment, node, on_nodes, policy, stateful_set, zones
from support.selection import SelectionTest, ago, plan

ROOM = {"makeRoomFor": ["PendingPods"], "steering": True}
STEERING = {"steering": True}


def halves(namespace="default", **options):
    """The three CPUs that big asks for are free, but on two nodes."""
    web = deployment("web", "a1 a2", cpu="1500m", namespace=namespace, **options)
    return [zones(a=2), web, deployment("big", "-", cpu="3")]


def explain(cluster, settings, *args):
    flags = program.policy_flags(policy(SPREAD, respread=settings))
    where = ("--snapshot", program.snapshot(cluster), "--now", ago(0))
    return program.run("explain", "default/big-0", *where, *flags, *args)


class PendingPods(SelectionTest):
    def test_the_report_says_whom_a_move_serves(self):
        result = self.check(halves(), policy(SPREAD, respread=ROOM), "web-0>a2")
        (move,), (violation,) = result.moves, result.violations
        self.assertEqual(move["makesRoomFor"], "default/big-0")
        self.assertEqual(move["strategy"], "MakeRoomForPendingPods")
        self.assertEqual((violation["workload"], violation["cured"]), ("Deployment/big", True))

    def test_where_room_is_scarce_a_gpu_that_little_else_could_use_is_filled_first(self):
        """Only the smallest pod fits beside the one of 6 CPUs. Anywhere else it strands a GPU."""
        gpu = "example.com/gpu"

        def job(name, on, cpu, gpus=1):
            asks = {"requests": {"cpu": str(cpu), gpu: str(gpus)}}
            return deployment(name, on, containers=[{"name": "m", "image": "m", "resources": asks}])

        sizes = {"a1": 1, "a2": 4, "a3": 6, "a4": 3}
        cluster = [
            zones({"cpu": "8", "resources": {gpu: "2"}}, a=4),
            [job(f"cpu{cpu}", on, cpu) for on, cpu in sizes.items()],
            job("big", "- -", 4, gpus=2),
        ]
        settings = {**ROOM, "steering": "nomination", "maxMovesForRoom": 1}
        result = self.check(cluster, policy(respread=settings), "cpu1-0>a3 cpu3-0>a2")
        self.assertEqual([each["cured"] for each in result.violations], [True, True])

    def test_a_policy_without_profiles_keeps_the_default_protections(self):
        bare = {**policy(respread=ROOM), "profiles": []}
        self.check(halves(), bare, "web-0>a2")
        result = self.check(halves(volumes=[{"name": "data", "emptyDir": {}}]), bare, "")
        self.assert_held(result, "big-0", "no-room", "default/web-0 is in the way on a1")

    def test_every_profile_is_asked(self):
        two = policy(SPREAD, respread=ROOM)
        careful = policy("RemoveDuplicates", evictor={"minReplicas": 3})["profiles"][0]
        two["profiles"].append({**careful, "name": "careful"})
        self.check(halves(), two, "")

    def test_a_namespace_that_every_strategy_excludes_gives_no_room(self):
        spare = policy(**{SPREAD: {"namespaces": {"exclude": ["shop"]}}}, respread=ROOM)
        self.check(halves("other"), spare, "web-0>a2")
        self.check(halves("shop"), spare, "")


class WhoGivesWay(SelectionTest):
    def test_the_cheapest_to_disrupt_on_one_node(self):
        db, web = stateful_set("db", "a1 a2", cpu="750m"), deployment("web", "a1 a2", cpu="750m")
        cluster = [zones(a=2), db, web, deployment("big", "-", cpu="3")]
        self.check(cluster, policy(SPREAD, respread=ROOM), "web-0>a2")

    def test_and_among_nodes_that_take_as_few_moves(self):
        web, big = deployment("web", "a2 a3", cpu="1500m"), deployment("big", "-", cpu="3")
        for dear in deployment("solo", "a1", cpu="1500m"), stateful_set("db", "a1", cpu="1500m"):
            result = self.check(
                [zones(a=3), dear, web, big], policy(SPREAD, respread=ROOM), "web-0"
            )
            self.assertNotIn("dark", result.json["summary"]["text"])

    def test_but_a_lower_priority_comes_first(self):
        web = deployment("web", "a2 a3", cpu="1500m", priority=5)
        big = deployment("big", "-", cpu="3", priority=5, preemptionPolicy="Never")
        cluster = [zones(a=3), deployment("solo", "a1", cpu="1500m"), web, big]
        self.check(cluster, policy(SPREAD, respread=ROOM), "solo-0")


class Explain(SelectionTest):
    def test_it_shows_the_moves_with_the_setting_off(self):
        text = " ".join(explain(halves(), STEERING).out.split())
        self.assertIn("1 move would make room for it 1. default/web-0 leaves a1", text)
        self.assertIn("makeRoomFor: [PendingPods]", text)
        room = explain(halves(), STEERING, "-o", "json").json["room"]
        moves = [(move["pod"], move["to"], move["steeredFrom"]) for move in room["moves"]]
        self.assertEqual((room["enabled"], moves), (False, [("web-0", ["a2"], ["a1"])]))

    def test_or_why_there_are_none(self):
        room = explain(halves(), {}, "-o", "json").json["room"]
        self.assertEqual((room["moves"], room["reason"]), ([], "no-room"))
        self.assertIn("steering", room["message"])


class Freed(SelectionTest):
    PACK = policy(HighNodeUtilization={"thresholds": {"cpu": 50}}, respread=STEERING)

    def test_the_summary_counts_nodes_and_capacity(self):
        cluster = [zones(a=3), deployment("x", "a1 a2"), deployment("z", "a3", cpu="1")]
        summary = plan(cluster, self.PACK).json["summary"]
        freed = [summary[key] for key in ("nodesFreed", "cpuFreed", "memoryFreed")]
        self.assertEqual(freed, [2, "8", "32Gi"])
        self.assertIn("would free 2 nodes, with 8 cpu and 32Gi of memory", summary["text"])

    def test_a_node_that_keeps_a_protected_pod_is_left_alone(self):
        stays = deployment("stays", "a1", volumes=[{"name": "data", "emptyDir": {}}])
        cluster = [zones(a=2), stays, deployment("x", "a1"), deployment("z", "a2", cpu="3")]
        result = self.check(cluster, self.PACK, "")
        self.assert_held(result, "x-0", "node-not-emptied", "stays-0 would have to stay")

    def test_so_is_one_with_a_pod_of_a_namespace_that_the_strategy_leaves_out(self):
        args = {"thresholds": {"cpu": 20}, "evictableNamespaces": {"exclude": ["ops"]}}
        cluster = [zones(a=2), deployment("x", "a1"), deployment("z", "a2", cpu="1")]
        pack = policy(HighNodeUtilization=args, respread=STEERING)
        self.check(cluster, pack, "x-0>a2")
        result = self.check([cluster, deployment("dns", "a1", namespace="ops")], pack, "")
        self.assert_held(result, "x-0", "node-not-emptied", "ops/dns-0 would have to stay")

    def test_a_stateless_pod_goes_before_one_with_state_and_that_before_an_only_replica(self):
        capped = {**self.PACK, "maxNoOfPodsToEvictTotal": 1}
        busy, db = deployment("z", "a3", cpu="3"), stateful_set("db", "a1 a3", cpu="100m")
        self.check([zones(a=3), busy, db, deployment("web", "a2 a3", cpu="200m")], capped, "web-0")
        self.check([zones(a=3), busy, db, deployment("solo", "a2", cpu="50m")], capped, "db-0")

    def test_a_cordoned_node_is_emptied_though_it_is_the_fullest(self):
        nodes = [node("a1", "a"), node("a2", "a", cordoned=True)]
        cluster = [nodes, deployment("x", "a1"), deployment("y", "a2", cpu="1")]
        self.check(cluster, self.PACK, "y-0>a1")


class SaysWhy(SelectionTest):
    def test_light_nodes_are_left_alone(self):
        cluster = [zones(a=2), deployment("x", "a1", cpu=None), deployment("z", "a2", cpu="3")]
        for args, words in [
            ({"numberOfNodes": 1}, "only 1 node is underused, and numberOfNodes"),
            ({"evictableNamespaces": {"exclude": ["default"]}}, "in namespaces which"),
            ({"evictionModes": ["OnlyThresholdingResources"]}, "OnlyThresholdingResources"),
        ]:
            pack = policy(HighNodeUtilization={"thresholds": {"cpu": 50}, **args})
            (violation,) = self.check(cluster, pack, "").violations
            self.assertEqual(violation["workload"], "Node/a1")
            self.assertIn(words, violation["detail"])

    def test_a_pending_pod_that_no_node_suits_does_not_lack_room(self):
        for cluster, words in [
            ([zones({"taints": ["gpu"]}, a=2), deployment("big", "-")], "gpu:NoSchedule"),
            ([zones(a=2), deployment("big", "-", nodeSelector={"pool": "gone"})], "even if empty"),
        ]:
            result = self.check(cluster, policy(SPREAD, respread=ROOM), "")
            self.assert_held(result, "big-0", "unschedulable", words)

    def test_a_higher_rank_is_not_blamed_on_the_target(self):
        preferred = "preferredDuringSchedulingIgnoredDuringExecution"
        both = policy(
            RemovePodsViolatingNodeAffinity={"nodeAffinityType": [preferred]},
            LowNodeUtilization={"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 60}},
        )
        fond = deployment("x", "a1 a1 a1", cpu="900m", affinity=on_nodes(ZONE, "a", weight=1))
        result = self.check([zones(a=1, b=1), fond], both, "")
        self.assert_held(result, "x-0", "no-better", "breaking a rule that matters")
        result = self.check([zones(a=1, b=1), deployment("x", "a1", cpu="3")], both, "")
        self.assert_held(result, "x-0", "no-better", "stay within the target")
