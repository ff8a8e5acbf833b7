"""A long-lived run's metrics of outage exposure and of held pods."""

from support import service
from support.mock_api import MockTest
from support.objects import SPREAD, budget, deployment, policy, spread

TMP = [{"name": "tmp", "emptyDir": {}}]


class Exposure(MockTest):
    def begin(self, *more, interval="1h"):
        rules = policy(SPREAD, "RemoveDuplicates", respread={"mode": "report"})
        endpoint = service.Endpoint()
        flags = [*self.flags(self.serve(*more), rules), *endpoint.flags, "-v=4"]
        return self.start(*flags, f"--descheduling-interval={interval}"), endpoint

    def test_each_zone_has_its_figures(self):
        large = deployment("large", "a1 b1", cpu="3")
        both = budget("large", min_available=2, max_unavailable=None)
        running, endpoint = self.begin(large, both)
        endpoint.await_metric('respread_outage_dark_workloads{zone="a"}', 1)
        for series, value in [
            ('dark_workloads{zone="b"}', 0),
            ('pending_pods{zone="b"}', 1),
            ('below_budget_workloads{zone="b"}', 1),
        ]:
            self.assertEqual(endpoint.metric(f"respread_outage_{series}"), value, series)
        running.stop()

    def test_it_is_not_worked_out_in_every_cycle(self):
        running, endpoint = self.begin(interval="20ms")
        endpoint.await_cycles(3, after=0)
        self.assertEqual(running.stop().err.count("exposure"), 1)

    def test_a_pod_that_two_strategies_hold_counts_once_in_its_namespace(self):
        held = deployment("cart", "a1 a1", namespace="shop", spread=spread(), volumes=TMP)
        running, endpoint = self.begin(held)
        endpoint.await_cycles(after=0)
        series = 'respread_namespace_held_pods{namespace="shop",reason="protected"}'
        self.assertEqual(endpoint.metric(series), 2)
        running.stop()
