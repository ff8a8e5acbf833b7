"""drain, move and assistDrains, planned from a snapshot."""

from support import program
from support.objects import (
    HOST,
    ZONE,
    apart,
    budget,
    daemon_set,
    deployment,
    job,
    node,
    own,
    pod,
    policy,
    stateful_set,
    zones,
)

THREE = zones({"labels": {"site": "one"}}, a=1, b=1, c=1)
TMP = [{"name": "tmp", "emptyDir": {}}]
KEEP = {"karpenter.sh/do-not-disrupt": "true"}
OPERATOR = {"apiVersion": "example.com/v1", "kind": "Cluster"}
OPERATOR["metadata"] = {"name": "pg", "uid": "pg-uid"}
NOT_DONE = 3


def order(parts, *args, code=0, output="json"):
    return program.run(*args, "--snapshot", program.snapshot(parts), "-o", output, code=code)


def methods(result):
    return sorted((move["workload"].split("/")[1], move["method"]) for move in result.moves)


def pinned(name, on, cpu):
    return deployment(name, on, cpu=cpu, nodeSelector={HOST: on})


def operators(item):
    own(OPERATOR, item)
    return item


class Drain(program.TestCase):
    def test_each_pod_goes_by_the_method_that_keeps_it_up(self):
        parts = [
            THREE,
            deployment("solo", "a1"),
            deployment("guarded", "a1 b1"),
            budget("guarded", max_unavailable=0),
            deployment("dns", "a1 b1", priority=2000000000),
            deployment("broken", "a1 a1", ready=False),
            daemon_set("agent", "a1 b1 c1"),
            pod("done", "a1", phase="Succeeded"),
        ]
        result = order(parts, "drain", "node/a1", "--ignore-daemonsets", "--allow-downtime")
        self.assertEqual(
            methods(result),
            [
                ("broken", "evict"),
                ("broken", "evict"),
                ("dns", "evict"),
                ("done", "evict"),
                ("guarded", "surge"),
                ("solo", "surge"),
            ],
        )
        self.assertEqual((result.json["cordons"], result.held), (["a1"], []))

    def test_harm_is_refused_until_its_flag_is_given(self):
        both = ["--force", "--allow-downtime"]
        for name, workload, flags in [
            ("a lone database", stateful_set("db", "a1"), ["--allow-downtime"]),
            (
                "no room beside the old pod",
                [deployment("web", "a1", affinity=apart("web", "site"))],
                ["--allow-downtime"],
            ),
            ("an emptyDir", deployment("web", "a1 b1", volumes=TMP), ["--delete-emptydir-data"]),
            ("no owner", pod("bare", "a1"), ["--force"]),
            ("a Job's last try", job("batch", "a1", backoff_limit=0), ["--force"]),
            ("annotated", deployment("web", "a1 b1", annotations=KEEP), ["--force"]),
            ("another scheduler", deployment("web", "a1 a1 b1", schedulerName="other"), both),
        ]:
            with self.subTest(name):
                parts = [THREE, workload, deployment("free", "a1")]
                refused = order(parts, "drain", "a1", code=NOT_DONE)
                (held,) = refused.held
                self.assertEqual(refused.moves, [])
                for flag in flags:
                    self.assertIn(flag, held["next"])
                self.assertNotIn("respread.", held["next"] + held["message"])
                self.assertGreater(len(order(parts, "drain", "a1", *flags).moves), 1)

    def test_the_text_of_a_refusal_lists_every_pod(self):
        parts = [THREE, deployment("web", {"a1": 6}, volumes=TMP), stateful_set("db", "a1")]
        out = order(parts, "drain", "a1", code=NOT_DONE, output="text").out
        self.assertIn("Refused: 7 pods cannot go. Nothing was changed.", out)
        self.assertEqual((out.count("default/web-"), out.count("default/db-0")), (6, 1))

    def test_a_database_keeps_its_majority_whatever_the_flags(self):
        db = stateful_set("db", "a1 b1 c1", volumes="")
        db[-1]["status"] = pod("db-2", "c1", ready=False)["status"]
        (held,) = order([THREE, db], "drain", "a1", "--allow-downtime", code=NOT_DONE).held
        self.assertEqual(held["reason"], "unavailable")

    def test_a_replacement_may_wait_for_its_own_zone(self):
        parts = [zones(a=2, b=1), deployment("web", "a1 b1", affinity=apart("web", ZONE))]
        (move,) = order(parts, "drain", "a1").moves
        self.assertEqual((move["method"], move["to"]), ("evict", ["a2"]))

    def test_a_pod_is_steered_from_the_room_that_others_need(self):
        parts = [
            [node("a1", cpu=16), node("b1", cpu=6), node("c1", cpu=4)],
            deployment("large", "a1", cpu=4),
            deployment("one", "a1", cpu=3),
            deployment("two", "a1", cpu=3),
        ]
        first, *rest = order(parts, "drain", "a1").moves
        self.assertEqual((first["to"], first["steeredFrom"]), (["c1"], ["b1"]))
        self.assertEqual([move["to"] for move in rest], [["b1"], ["b1"]])

    def test_room_is_kept_for_a_later_node(self):
        parts = [
            [node("a1"), node("a2"), node("b1", cpu=3), node("c1", cpu=2)],
            deployment("small", "a1", cpu=1),
            deployment("large", "a2", cpu=3),
        ]
        moves = order(parts, "drain", "a1", "a2").moves
        self.assertEqual([(m["from"], m["to"]) for m in moves], [("a1", ["c1"]), ("a2", ["b1"])])

    def test_workloads_go_side_by_side_but_an_operators_one_at_a_time(self):
        shards = [stateful_set(name, "a1 b1") for name in ("x", "y")]
        for shard in shards:
            operators(shard[0])
        apps = [deployment(f"app{i}", "a1") for i in range(12)]
        waves = {
            m["workload"]: m["wave"] for m in order([THREE, apps, shards], "drain", "a1").moves
        }
        self.assertEqual({waves[f"Deployment/app{i}"] for i in range(12)}, {1})
        self.assertEqual({waves["StatefulSet/x"], waves["StatefulSet/y"]}, {1, 2})

    def test_an_operators_budget_is_waited_for_and_a_users_is_not(self):
        parts = [THREE, stateful_set("db", "a1 b1"), deployment("web", "a1")]
        result = order([parts, operators(budget("db", min_available=2))], "drain", "a1")
        self.assertEqual((len(result.moves), result.held[0]["reason"]), (1, "awaited"))
        result = order([parts, budget("db", min_available=2)], "drain", "a1", code=NOT_DONE)
        self.assertEqual(result.held[0]["reason"], "budget")

    def test_wait_for_nodes(self):
        parts = [zones(a=1, b=1), deployment("web", "a1 a1", cpu=2), pinned("full", "b1", 4)]
        self.assertIn(
            "--wait-for-nodes", order(parts, "drain", "a1", code=NOT_DONE).held[0]["next"]
        )
        move = order(parts, "drain", "a1", "--wait-for-nodes").moves[0]
        self.assertEqual((move["method"], move["forAutoscaler"]), ("surge", True))

    def test_selectors(self):
        nodes = [node(name, labels={"pool": name[0]}) for name in ("a1", "a2", "b1")]
        parts = [nodes, deployment("web", "a1 a2"), deployment("other", "a1")]
        result = order(parts, "drain", "-l", "pool=a", "--pod-selector", "app=web")
        self.assertEqual(
            [(m["from"], m["to"]) for m in result.moves], [("a1", ["b1"]), ("a2", ["b1"])]
        )

    def test_bad_names(self):
        for args, words in [
            (["drain"], "either the names of nodes or -l"),
            (["drain", "a1", "-l", "pool=a"], "either the names of nodes or -l"),
            (["drain", "a1", "x9"], "x9: no node has this name"),
            (["drain", HOST], "use -l"),
            (["drain", "-l", "pool=none"], "no node has this name, or these labels"),
            (["move", "default/web"], "there is no pod web in namespace default"),
            (["move", "waiting"], "has no node yet"),
            (["move", "db-0", "--to", "x9"], "--to x9"),
        ]:
            with self.subTest(args):
                parts = [THREE, stateful_set("db", "a1"), pod("waiting")]
                self.assertIn(words, order(parts, *args, code=2).err)

    def test_simulate_says_when_it_would_get_further(self):
        def notes(*parts):
            result = order([THREE, parts], "simulate", "--drain", "a1")
            return [note for note in result.json["notes"] if "respread drain" in note]

        (note,) = notes(deployment("web", "a1", volumes=TMP), budget("web", min_available=1))
        self.assertIn("respread drain --delete-emptydir-data would get further", note)
        self.assertEqual(notes(stateful_set("db", "a1")), [])


class Move(program.TestCase):
    def move(self, parts, *args, **options):
        web = deployment("web", "a1 b1")
        return order([parts, web], "move", web[2]["metadata"]["name"], *args, **options)

    def test_it_surges_and_steers_to_the_node(self):
        (move,) = self.move([THREE, pinned("big", "c1", 3)], "--to", "c1").moves
        self.assertEqual((move["method"], move["to"]), ("surge", ["c1"]))

    def test_any_other_node_will_do_without_to(self):
        (move,) = self.move(zones(a=1, b=1)).moves
        self.assertEqual(move["to"], ["b1"])

    def test_a_pod_that_is_there_stays(self):
        self.assertEqual(self.move(THREE, "--to", f"{HOST} in (a1, c1)").moves, [])

    def test_a_pod_that_cannot_be_steered_is_not_sent_astray(self):
        web = deployment("web", "a1 b1", tolerations=[{"operator": "Exists"}])
        parts = [THREE, pinned("big", "c1", 3), web]
        (held,) = order(parts, "move", "web-0", "--to", "c1", code=NOT_DONE).held
        self.assertIn("may pick a1, which is not where it is to go", held["message"])

    def test_a_pod_that_nothing_replaces_cannot_be_sent_to_a_node(self):
        parts = [THREE, pod("bare", "a1")]
        result = order(parts, "move", "bare", "--force", "--to", "c1", code=NOT_DONE)
        self.assertEqual((result.moves, result.held[0]["reason"]), ([], "no-replacement"))
        self.assertEqual(len(order(parts, "move", "bare", "--force").moves), 1)

    def test_it_says_why_not(self):
        nodes = [zones(a=1, b=1), node("c1", taints=["reserved:NoSchedule"])]
        (held,) = self.move(nodes, "--to", "c1", code=NOT_DONE).held
        self.assertIn("reserved", held["message"])
        self.assertEqual(held["next"], "Lift that taint, or have it tolerated.")


class Assist(program.TestCase):
    PARTS = (
        node("b1"),
        deployment("solo", "a1"),
        deployment("pair", "a1 a1"),
        deployment("guarded", "a1 b1"),
        budget("guarded", max_unavailable=0),
        deployment("free", "a1 b1"),
        deployment("paced", "a1 a1"),
        budget("paced", max_unavailable=1),
        stateful_set("db", "a1"),
    )

    def plan(self, first, **settings):
        settings = {"surge": "whenNeeded", "assistDrains": True, **settings}
        return program.plan([first, self.PARTS], policy=policy(respread=settings))

    def test_only_what_would_hang_or_go_dark_is_surged(self):
        closed = [{"days": ["Mon"], "from": "03:00", "to": "03:01"}]
        for first in (node("a1", cordoned=True), node("a1", taints=["karpenter.sh/disrupted"])):
            self.assertEqual(
                methods(self.plan(first, windows=closed)),
                [("guarded", "surge"), ("pair", "surge"), ("solo", "surge")],
            )

    def test_a_budget_that_others_satisfy_keeps_nothing_up(self):
        shared = budget("team", min_available=2)
        shared["spec"]["selector"] = {"matchLabels": {"team": "t"}}
        places = {"web": "a1", "api": "b1 " * 4}
        team = [deployment(name, on, labels={"team": "t"}) for name, on in places.items()]
        settings = policy(respread={"surge": "whenNeeded", "assistDrains": True})
        parts = [node("a1", cordoned=True), node("b1"), team, shared]
        self.assertEqual(methods(program.plan(parts, policy=settings)), [("web", "surge")])

    def test_it_is_off_until_asked_for(self):
        self.assertEqual(self.plan(node("a1", cordoned=True), assistDrains=False).moves, [])
        self.assertEqual(self.plan(node("a1")).moves, [])

    def test_a_rule_moves_a_pod_off_a_leaving_node_only_by_surge(self):
        leaving = node("a1", taints=["karpenter.sh/disrupted", "old:NoSchedule"])
        parts = [leaving, node("b1"), deployment("web", "a1 b1"), stateful_set("db", "a1 b1")]
        rules = policy("RemovePodsViolatingNodeTaints", respread={"surge": "whenNeeded"})
        result = program.plan(parts, policy=rules)
        self.assertEqual(methods(result), [("web", "surge")])
        self.assertEqual(result.held[0]["reason"], "node-unavailable")
