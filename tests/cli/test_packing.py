"""Which nodes packing chooses, the room that it leaves, and what reports say it saves."""

from support import program
from support.objects import (
    HOST,
    SPREAD,
    ZONE,
    apart,
    daemon_set,
    deployment,
    node,
    on_nodes,
    policy,
    spread,
    zones,
)
from support.selection import SelectionTest, plan
from support.tools import ROOT

NOMINATE = {"steering": "nomination"}
PRICES = [{"nodeSelector": "kind=dear", "hourly": 0.5}, {"nodeSelector": "kind", "hourly": 0.125}]


def packing(*others, threshold=100, **settings):
    args = {"thresholds": {"cpu": threshold}}
    return policy(*others, HighNodeUtilization=args, respread={**NOMINATE, **settings})


def freed(cluster, rules):
    return plan(cluster, rules).json["summary"]["freedNodes"]


def priced(dear="a2"):
    """Either node could hold it all, and a1 has less to move."""
    nodes = [
        node(name, labels={"kind": "dear" if name == dear else "cheap"}) for name in ("a1", "a2")
    ]
    return [nodes, deployment("x", "a1"), deployment("y", "a2 a2")]


class Choice(SelectionTest):
    def test_the_dearer_node_goes_though_it_takes_more_moves(self):
        self.assertEqual(freed(priced(), packing()), ["a1"])
        for steering in "nomination", True:
            self.check(priced(), packing(nodePrices=PRICES, steering=steering), "y-0>a1 y-1>a1")

    def test_a_node_without_a_price_costs_as_much_as_its_like(self):
        rules = packing(nodePrices=[{"nodeSelector": "kind=dear", "hourly": 500}])
        self.assertEqual(freed(priced(), rules), ["a1"])

    def test_the_node_that_is_dearest_for_what_runs_out_goes(self):
        """CPU is short, so a2's memory is paid for in vain."""
        nodes = [node("a1"), node("a2", memory="64Gi"), node("a3")]
        cluster = [nodes, deployment("x", "a1 a1 a2 a2 a3 a3", cpu="1", memory="1Gi")]
        self.assertEqual(freed(cluster, packing()), ["a2"])

    def test_a_leaders_node_is_the_last_choice(self):
        cluster = [zones(a=2), deployment("x", "a1 a2")]
        self.assertEqual(freed(cluster, packing()), ["a1"])
        leader = next(each for each in cluster[1] if each["metadata"]["name"] == "x-0")
        leader["metadata"]["labels"] = {
            **leader["metadata"]["labels"],
            "cnpg.io/instanceRole": "primary",
        }
        self.assertEqual(freed(cluster, packing()), ["a2"])

    def test_each_pod_moves_once_and_nodes_are_finished_in_turn(self):
        names = [f"a{i}" for i in range(1, 13)]
        cluster = [zones(a=12), *(deployment(f"w{i}", names, cpu="500m") for i in range(2))]
        result = plan(cluster, packing())
        sources = [move["from"] for move in result.moves]
        self.assertEqual((len(sources), len(result.json["summary"]["freedNodes"])), (18, 9))
        self.assertEqual(sources[::2], sources[1::2])
        self.assertFalse({move["expectedNode"] for move in result.moves} & set(sources))

    def test_a_planned_pod_gives_way_to_make_a_perfect_fit(self):
        """Best fit puts 1500m in the gap of 2000m, which the two pods of 1000m need."""
        gaps = [deployment("b", "a3", cpu="2"), deployment("c", "a4", cpu="1400m")]
        sizes = {"p": ("a1", "1500m"), "q": ("a1", "1100m"), "r": ("a2", "1"), "s": ("a2", "1")}
        pods = [deployment(name, on, cpu=cpu) for name, (on, cpu) in sizes.items()]
        nodes = [node("a1", cpu="8"), node("a2", cpu="8"), node("a3"), node("a4")]
        self.assertEqual(freed([nodes, gaps, pods], packing(threshold=33)), ["a1", "a2"])

    def test_replicas_stay_apart_and_spread(self):
        web = deployment("web", "a1 a2 b1 b2", spread=spread())
        cluster = [zones(a=3, b=3), web, deployment("db", "a3 b3", affinity=apart("db"))]
        result = plan(cluster, packing(SPREAD))
        self.assertEqual(len(result.json["summary"]["freedNodes"]), 4)
        self.assertTrue(all(move["from"][0] == move["expectedNode"][0] for move in result.moves))

    def test_a_pod_is_not_named_for_a_tighter_node_against_its_wish(self):
        fond = deployment("x", "a1", affinity=on_nodes(ZONE, "a", weight=1))
        cluster = [
            zones(a=2, b=1),
            fond,
            deployment("y", "a2", cpu="2"),
            deployment("z", "b1", cpu="3"),
        ]
        self.check(cluster, packing(threshold=20), "x-0>a2")

    def test_taints_empty_as_many_nodes_as_they_may(self):
        names = [f"a{i}" for i in range(1, 9)]
        cluster = [zones(a=8), deployment("x", names)]
        self.assertEqual(len(freed(cluster, packing(steering=True, maxSteeredNodes=7))), 7)
        result = plan(cluster, packing(steering=True, maxSteeredNodes=3))
        self.assertEqual(len(result.json["summary"]["freedNodes"]), 3)
        self.assert_held(result, "x-4", "no-better", "more nodes than maxSteeredNodes allows")

    def test_no_node_is_emptied_that_would_not_then_be_removed(self):
        cluster = [zones(a=2), deployment("x", "a1"), deployment("y", "a2", cpu="3")]
        rules = packing(threshold=50)
        self.check([cluster, daemon_set("agent", "a1 a2")], rules, "x-0>a2")
        guarded = daemon_set("agent", "a1 a2", annotations={"karpenter.sh/do-not-disrupt": "true"})
        for more, words in [
            (guarded, "it is annotated karpenter.sh/do-not-disrupt"),
            (deployment("big", "-", cpu="3950m"), "default/big-0 would take it"),
        ]:
            result = self.check([cluster, more], rules, "")
            self.assert_held(result, "x-0", "node-not-emptied", words)

    def test_a_node_that_has_taken_pods_says_so(self):
        result = plan([zones(a=3), deployment("x", "a1 a2 a3", cpu="1500m")], packing())
        self.assertTrue(any("has taken pods" in held["message"] for held in result.held))


class Saving(SelectionTest):
    def test_every_format_names_the_nodes_and_the_saving(self):
        rules = packing(nodePrices=PRICES)
        summary = plan(priced(), rules).json["summary"]
        keys = ("freedNodes", "hourlySaving", "monthlySaving")
        self.assertEqual([summary[key] for key in keys], [["a2"], 0.5, 365])
        flags = ("--snapshot", program.snapshot(priced()), *program.policy_flags(rules))
        for form, names in ("text", "To be freed: a2"), ("html", '"freedNodes":["a2"]'):
            text = " ".join(program.run(*flags, "-o", form).out.split())
            self.assertIn("would save 0.500 an hour, or 365.00 a month", text)
            self.assertIn(names, text)

    def test_without_prices_none_is_claimed(self):
        summary = plan(priced(), packing()).json["summary"]
        self.assertNotIn("hourlySaving", summary)
        self.assertNotIn("an hour", summary["text"])

    def test_the_count_is_net_and_packing_adds_nothing_to_a_node_that_was_empty(self):
        web = deployment("web", "a1 a1", cpu="1500m", spread=spread())
        cluster = [zones(a=3, b=1), web, deployment("x", "a2 a3")]
        result = plan(cluster, packing(SPREAD, threshold=20))
        self.assertEqual([m["pod"] for m in result.moves if m["expectedNode"] == "b1"], ["web-0"])
        summary = result.json["summary"]
        self.assertEqual((summary["freedNodes"], summary["nodesFreed"]), (["a2", "a3"], 1))
        self.assertIn("net of 1 empty node", summary["text"])

    def test_bad_settings_are_refused(self):
        for settings, words in [
            ({"nodePrices": [{"nodeSelector": "a=b"}]}, "hourly"),
            ({"nodePrices": [{"hourly": -1}]}, "a number from 0"),
            ({"nodePrices": [{"hourly": "$3"}]}, "a number from 0"),
            ({"nodePrices": [{"nodeSelector": "a in", "hourly": 1}]}, "not a selector"),
            ({"nodePrices": [{"selector": "a=b", "hourly": 1}]}, "selector"),
            ({"nodePrices": {"hourly": 1}}, "a list"),
            ({"keepRoomForLossOf": "not a key"}, "a node label's key"),
        ]:
            flags = program.policy_flags(packing(**settings))
            result = program.run("validate", *flags, code=None)
            self.assertNotEqual(result.code, 0, settings)
            self.assertIn(words, result.out + result.err)


class RoomForAnOutage(SelectionTest):
    """Twelve pods of 1 CPU need three nodes, and six if a zone of two is to be lost."""

    NAMES = [f"{zone}{i}" for zone in "ab" for i in range(1, 7)]
    CLUSTER = [zones(a=6, b=6), deployment("web", NAMES, cpu="1")]

    def test_packing_stops_while_either_zone_could_hold_it_all(self):
        self.assertEqual(len(freed(self.CLUSTER, packing())), 9)
        for steering in "nomination", True:
            names = freed(self.CLUSTER, packing(keepRoomForLossOf=ZONE, steering=steering))
            self.assertEqual([name[0] for name in names], [*"aaabbb"])

    def test_or_the_others_could_hold_any_one_nodes_pods(self):
        self.assertEqual(len(freed(self.CLUSTER, packing(keepRoomForLossOf=HOST))), 8)

    def test_room_in_pieces_that_are_too_small_does_not_count(self):
        pods = [deployment("big", "a1", cpu="3"), deployment("x", "b1 b2", cpu="1500m")]
        cluster = [zones(a=2, b=3), pods, deployment("y", "a2", cpu="500m"), deployment("z", "b3")]
        result = plan(cluster, packing(threshold=5, keepRoomForLossOf=ZONE))
        self.assertEqual(result.moves, [])
        self.assert_held(result, "z-0", "node-not-emptied", "loss of a would leave no room for")

    def test_nor_does_an_empty_node(self):
        cluster = [zones(a=2, b=3), deployment("x", "a1 a2 b1 b2", cpu="2")]
        self.check(cluster, packing(keepRoomForLossOf=ZONE), "")

    def test_the_last_node_that_would_take_a_pod_stays(self):
        self.check([zones(a=1, b=1), deployment("x", "a1 b1")], packing(keepRoomForLossOf=ZONE), "")
        pool = [node(name, name[0], labels={"pool": "db"}) for name in ("a2", "b2")]
        db = deployment("db", "a2 b2", nodeSelector={"pool": "db"})
        cluster = [zones(a=1, b=1), pool, db, deployment("x", "a1 b1", cpu="1")]
        self.check(cluster, packing(threshold=10, keepRoomForLossOf=ZONE), "")

    def test_a_key_that_the_nodes_lack_stops_packing_and_is_named(self):
        result = self.check(priced(), packing(keepRoomForLossOf="rack"), "")
        self.assert_held(result, "x-0", "node-not-emptied", "keepRoomForLossOf is rack")

    def test_the_shipped_policy_keeps_it_under_the_default_scheduler(self):
        result = program.plan(self.CLUSTER, policy=ROOT / "policies/packing.yaml")
        self.assertEqual([name[0] for name in result.json["summary"]["freedNodes"]], [*"aaabbb"])
