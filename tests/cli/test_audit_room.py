"""Would we survive a zone: the audit's verdicts, and the nodes that it says are lacking."""

import random

from support import program
from support.objects import HOST, apart, daemon_set, deployment, node, spread, stateful_set, zones

SIX = zones(a=2, b=2, c=2)
EVERY = "a1 a2 b1 b2 c1 c2"
TIGHT = [SIX, deployment("web", EVERY.split() * 2, cpu="1500m")]


def run(parts, *args, **options):
    return program.run("audit", "--snapshot", program.snapshot(parts), *args, **options)


def outage(parts, domain="a", *args):
    (found,) = [e for e in run(parts, "-o", "json", *args).json["outages"] if e["domain"] == domain]
    return found


def findings(parts, *args):
    return [(e["severity"], e["name"]) for e in run(parts, "-o", "json", *args).json["findings"]]


class Verdicts(program.TestCase):
    def test_tight_nodes_fail_a_pipeline_and_lead_the_report(self):
        text = run(TIGHT, "--fail-on-findings", code=3).out
        self.assertRegex(text, r"a +fails +4 replacements stay Pending.*2 nodes like b1 in b")
        self.assertLess(text.index(" fails "), text.index("critical no-room-after-outage"))
        lost = outage(TIGHT)
        self.assertEqual(
            (lost["verdict"], lost["lackingRoom"], lost["nodesLacking"]), ("fails", 4, 2)
        )
        self.assertEqual(lost["nodesToAdd"], [{"count": 2, "like": "b1", "domain": "b"}])

    def test_each_verdict(self):
        for verdict, apps in [
            ("survives", deployment("web", "a1 b1")),
            ("degraded", deployment("solo", "a1")),
            ("fails", deployment("pair", "a1 a2")),
            ("fails", stateful_set("db", "a1 b1 c1", volumes="a b c")),
            ("unknown", deployment("web", "a1 b1", schedulerName="volcano")),
        ]:
            with self.subTest(verdict):
                lost = outage([SIX, apps])
                self.assertEqual((lost["verdict"], lost["nodesLacking"]), (verdict, 0))

    def test_only_want_of_room_is_that_finding(self):
        hard = deployment("web", EVERY.split() * 2, cpu="1500m", spread=spread())
        self.assertEqual(outage([SIX, hard])["nodesLacking"], 0)
        self.assertNotIn("no-room-after-outage", [name for _, name in findings([SIX, hard])])

    def test_placeholders_are_meant_to_give_way(self):
        parts = [
            SIX,
            deployment("web", EVERY, cpu=2),
            deployment("spare", EVERY, cpu=2, priority=-1),
        ]
        lost = outage(parts)
        self.assertEqual(
            (lost["verdict"], lost["pending"], lost["nodesLacking"]), ("degraded", 4, 0)
        )

    def test_another_namespace_is_not_blamed(self):
        parts = [*TIGHT, deployment("api", "a1 b1", namespace="shop", cpu="10m")]
        self.assertEqual(findings(parts, "-n", "shop"), [])
        self.assertEqual(outage(parts, "a", "-n", "shop")["nodesLacking"], 0)


class NodesLacking(program.TestCase):
    def test_what_a_new_node_can_hold(self):
        full = deployment("full", "b1 b2 c1 c2", cpu=3)
        port = [
            {
                "name": "c",
                "image": "i",
                "ports": [{"containerPort": 80, "hostPort": 80}],
                "resources": {"requests": {"cpu": "1500m"}},
            }
        ]
        two = {"on": "a1 a2", "cpu": "1500m"}
        for name, count, apps in [
            ("two pods share one", 1, deployment("web", **two)),
            (
                "a DaemonSet takes its share",
                2,
                [deployment("web", "a1 a2", cpu=2), daemon_set("agent", EVERY)],
            ),
            ("anti-affinity", 2, deployment("web", **two, affinity=apart("web"))),
            ("a hard spread over hosts", 2, deployment("web", **two, spread=spread(HOST))),
            ("a host port", 2, deployment("web", "a1 a2", containers=port)),
        ]:
            with self.subTest(name):
                self.assertEqual(outage([SIX, full, apps])["nodesLacking"], count)

    def test_a_hard_spread_needs_a_node_in_each_zone(self):
        web = deployment("web", EVERY, cpu=3, spread=spread(nodeTaintsPolicy="Honor"))
        self.assertEqual(
            [(e["count"], e["domain"]) for e in outage([SIX, web])["nodesToAdd"]],
            [(1, "b"), (1, "c")],
        )

    def test_a_pod_that_only_the_lost_node_could_hold(self):
        parts = [node("big", "a", cpu=32), node("b1", "b"), deployment("model", "big", cpu=16)]
        self.assertEqual(outage(parts)["nodesToAdd"], [{"count": 1, "like": "big", "domain": "b"}])

    def test_a_node_of_the_pool_that_the_pod_selects(self):
        pool = {"pool": "db"}
        nodes = [SIX, [node(f"{zone}9", zone, labels=pool) for zone in "ac"]]
        lost = outage([nodes, deployment("db", "a9 c9", cpu=3, nodeSelector=pool)])
        self.assertEqual(lost["nodesToAdd"], [{"count": 1, "like": "c9", "domain": "c"}])

    def test_adding_them_is_enough_and_one_fewer_is_not(self):
        for seed in range(6):
            dice = random.Random(seed)
            cpu, per_zone = dice.choice([700, 1100, 1900]), dice.randint(2, 5)
            nodes = zones(a=per_zone, b=per_zone, c=per_zone)
            homes = [each["metadata"]["name"] for each in nodes] * (4000 // cpu)
            parts = [nodes, deployment("web", homes[: -dice.randint(1, 3)], cpu=f"{cpu}m")]
            count = outage(parts)["nodesLacking"]
            with self.subTest(seed):
                for added, strands in [(count, False), (count - 1, True)]:
                    more = [node(f"new-{i}", "b") for i in range(added)]
                    self.assertEqual(outage([parts, more])["pending"] > 0, strands)
