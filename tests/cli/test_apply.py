"""A saved plan, read back and checked against a snapshot."""

import copy
import json

from support import program
from support.objects import (
    SPREAD,
    deployment,
    namespace,
    node,
    policy,
    spread,
    zones,
)

KEEP = {"karpenter.sh/do-not-disrupt": "true"}
TMP = [{"name": "tmp", "emptyDir": {}}]


def system(uid="one"):
    made = namespace("kube-system")
    made["metadata"]["uid"] = uid
    return made


def apply(plan, parts, *flags, code=0):
    path, cluster = program.write("plan.json", plan), program.snapshot(parts)
    return program.run("apply", path, "--snapshot", cluster, "-o", "json", *flags, code=code)


def routes(moves):
    return [(move["uid"], move["expectedNode"]) for move in moves]


class Apply(program.TestCase):
    def setUp(self):
        self.nodes = zones(a=1, b=1, c=1)
        self.web = deployment("web", "a1 a1 a1 b1 b1 b1", spread=spread(), volumes=TMP)
        self.parts = [system(), self.nodes, self.web]
        self.plan = self.make()

    def make(self, **settings):
        settings = {"scratchStorage": True, **settings}
        return program.plan(self.parts, policy=policy(SPREAD, respread=settings)).json

    def planned_pod(self, index=0):
        name = self.plan["moves"][index]["pod"]
        return next(each for each in self.web if each["metadata"]["name"] == name)

    def test_it_makes_the_same_moves_in_any_encoding(self):
        self.assertEqual(len(self.plan["moves"]), 2)
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            result = apply(json.dumps(self.plan).encode(encoding), self.parts)
            self.assertEqual(routes(result.moves), routes(self.plan["moves"]))

    def test_a_namesake_is_spared(self):
        self.planned_pod()["metadata"]["uid"] = "another"
        result = apply(self.plan, self.parts)
        self.assertEqual(routes(result.moves), routes(self.plan["moves"][1:]))
        self.assertIn("1 of the plan's 2 pods is gone already", result.err)

    def test_harm_that_has_come_up_since_needs_its_flag(self):
        self.planned_pod(1)["metadata"]["annotations"] = KEEP
        result = apply(self.plan, self.parts, code=3)
        self.assertEqual((len(result.moves), result.held[0]["next"]), (1, "Pass --force."))
        self.assertEqual(len(apply(self.plan, self.parts, "--force").moves), 2)

    def test_no_other_node_will_do(self):
        nodes = [*self.nodes[:2], node("c1", "c", cordoned=True), node("c2", "c")]
        result = apply(self.plan, [system(), nodes, self.web], code=3)
        self.assertEqual(result.moves, [])
        self.assertIn("c1", result.held[0]["message"])

    def test_the_limits_bind(self):
        self.plan["limits"].append(
            {**self.plan["limits"][0], "namespace": "default", "maxNoOfPodsToEvictTotal": "1"}
        )
        result = apply(self.plan, self.parts, code=3)
        self.assertEqual((len(result.moves), result.held[0]["reason"]), (1, "cap"))

    def test_more_nodes_than_a_move_lists(self):
        parts = [system(), zones(a=1, b=1, c=30), self.web]
        plan = program.plan(parts, policy=policy(SPREAD, respread={"scratchStorage": True})).json
        self.assertEqual((plan["moves"][0]["toCount"], len(plan["nodeNames"])), (30, 32))
        listed = plan["moves"][0]["to"] + plan["moves"][1]["to"]
        nodes = [each for each in parts[1] if each["metadata"]["name"] not in listed]
        self.assertEqual(len(apply(plan, [system(), nodes, self.web]).moves), 2)

    def test_the_cluster_must_be_the_plans(self):
        other = [system("two"), self.nodes, self.web]
        self.assertIn("a plan for another cluster", apply(self.plan, other, code=2).err)
        self.plan["clusterUID"] = ""
        self.assertEqual(len(apply(self.plan, other).moves), 2)
        self.assertIn("none of its pods", apply(self.plan, other[:2], code=2).err)

    def test_mode_report_is_left_out(self):
        self.assertIn("mode is report", apply(self.make(mode="report"), self.parts, code=2).err)
        self.plan["moves"][0]["reportOnly"] = True
        result = apply(self.plan, self.parts)
        self.assertEqual(routes(result.moves), routes(self.plan["moves"][1:]))
        self.assertIn("leaving out 1 move", result.err)

    def test_what_is_no_sound_plan_is_refused(self):
        text = json.dumps(self.plan)
        for words, damage in [
            ("not the JSON of one plan", text[:-40]),
            ("not the JSON of one plan", text + text),
            ("not the JSON of one plan", ""),
            ("no plan", lambda plan: plan.update(kind="Audit")),
            ("has been made", lambda plan: plan.update(dryRun=False)),
            ("0.2.0", lambda plan: plan.pop("clusterUID")),
            ("not whole", lambda plan: plan.update(ended="--cycle-timeout passed")),
            ("in the plan twice", lambda plan: plan["moves"].append(plan["moves"][0])),
            ("moves[1]: Object item not found: uid", lambda plan: plan["moves"][1].pop("uid")),
            ("not the name of a pod", lambda plan: plan["moves"][0].update(namespace="Default")),
            ("unknown method", lambda plan: plan["moves"][0].update(method="delete")),
            ("do not agree", lambda plan: plan["moves"][0].update(to=["b1"])),
            ("toSet", lambda plan: plan["moves"][0].update(toSet=0)),
            ("maxInFlight", lambda plan: plan["limits"][0].update(maxInFlight="0")),
        ]:
            with self.subTest(words):
                plan = copy.deepcopy(self.plan)
                if callable(damage):
                    damage(plan)
                result = apply(plan if callable(damage) else damage, self.parts, code=2)
                self.assertIn(words, result.err)
                self.assertEqual(result.out, "")
