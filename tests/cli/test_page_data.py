"""What the page of a plan is given to draw: the ends of each move, and each node's load."""

from support import program
from support.browser import report_in
from support.faulty_server import status
from support.mock_api import MockTest
from support.objects import SPREAD, deployment, node, policy, spread, zones


def planned(parts, rules):
    flags = ["--snapshot", program.snapshot(parts), *program.policy_flags(rules)]
    flags += ["--now", "2024-06-01T00:00:00Z"]
    return report_in(program.run(*flags, "-o", "html").out)


class Planned(program.TestCase):
    def test_a_move_shifts_its_requests(self):
        web = deployment("web", "a1 a1", spread=spread(), cpu="1", memory="2Gi")
        data = planned([zones({"pods": 10}, a=1, b=1), web], policy(SPREAD))
        self.assertEqual(data["ends"], [{"from": 0, "to": 1, "ready": True}])
        loads = {"cpu": [[50, 25], [0, 25]], "memory": [[25, 12], [0, 12]]}
        self.assertEqual(data["loads"], loads | {"pods": [[20, 10], [0, 10]]})

    def test_a_finished_pod_has_no_load_to_shift(self):
        failed = deployment("batch", "a1", cpu="1", phase="Failed")
        data = planned([zones(a=2), failed], policy("RemoveFailedPods"))
        self.assertEqual(data["ends"], [{"from": 0}])
        self.assertEqual(data["loads"]["cpu"], [[0, 0], [0, 0]])

    def test_a_node_with_nothing_to_allocate(self):
        data = planned([node("a1", "a", cpu=0), deployment("web", "a1")], None)
        self.assertEqual(data["loads"]["cpu"], [[0, 0]])


class Real(MockTest):
    def run_on(self, api):
        return report_in(program.run(*self.flags(api), "-o", "html").out)

    def test_the_cluster_before_is_worked_back_from_the_store(self):
        data = self.run_on(self.serve())
        self.assertEqual(data["ends"], [{"from": 0, "to": 1, "ready": True}])
        self.assertEqual(data["loads"]["cpu"], [[5, 2], [0, 2]])
        self.assertEqual(data["workloads"], [["default", "Deployment/web", [0], []]])

    def test_a_refused_move_changes_nothing(self):
        api = self.serve()
        answer = api.answer
        api.answer = lambda request: (
            status(400, "a webhook says no")
            if request.resource == "pods/eviction"
            else answer(request)
        )
        data = self.run_on(api)
        self.assertEqual({move["outcome"] for move in data["moves"]}, {"refused"})
        self.assertEqual(data["ends"], [{}] * len(data["moves"]))
        self.assertEqual(data["loads"]["cpu"], [[5, 5], [0, 0]])
