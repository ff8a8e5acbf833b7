"""GKE Autopilot refuses writes in its own namespaces, in words much like RBAC's."""

from support import program
from support.faulty_server import ALWAYS, say, status
from support.mock_api import MockApi, MockTest
from support.objects import deployment, node, policy

WARDEN = (
    'pods "a-0" is forbidden: User "respread" cannot create resource "pods/eviction" in API group '
    '"" in the namespace "gke": GKE Warden authz [denied by managed-namespaces-limitation]: the '
    'namespace "gke" is managed and the request\'s verb "create" is denied'
)


class ManagedNamespaces(MockTest):
    def test_one_refusal_holds_the_namespace_and_the_cycle_goes_on(self):
        managed = [deployment(name, "a1 a1", namespace="gke") for name in "ab"]
        own = deployment("web", "a1", namespace="shop")
        api = MockApi(node("a1", taints=["old:NoSchedule"]), node("b1"), managed, own, landing="b1")
        self.addCleanup(api.close)
        refusals = api.inject(
            say(status(403, WARDEN)), "pods/eviction", ALWAYS, lambda each: each.namespace == "gke"
        )
        result = program.run(*self.flags(api, policy("RemovePodsViolatingNodeTaints")))
        self.assertEqual(refusals.hits, 1)
        outcomes = {move["namespace"]: move["outcome"] for move in result.moves}
        self.assertEqual(outcomes, {"gke": "refused", "shop": "landed"})
        self.assertEqual({each["reason"] for each in result.held}, {"refused"})
        self.assertNotIn("RBAC", result.out + result.err)
