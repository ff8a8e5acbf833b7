"""What the real API server makes of respread's credentials, and how it says no."""

import json

from support import program
from support.lab import LabTest
from support.objects import SPREAD, budget, deployment, make, policy, spread, zones
from support.proxies import ApiProxy

RBAC = "rbac.authorization.k8s.io"


class Access(LabTest):
    def drift(self, *more):
        self.lab.load(zones(a=1, b=1), deployment("web", "a1 a1", spread=spread()), *more)

    def test_the_server_sees_the_user_that_the_kubeconfig_names(self):
        self.drift()
        plane = self.lab.plane
        certificate, key = plane.certificate("ann", "/O=system:masters/CN=ann")
        printed = {
            "apiVersion": "client.authentication.k8s.io/v1beta1",
            "kind": "ExecCredential",
            "status": {"token": plane.tokens["tester"]},
        }
        plugin = {"apiVersion": printed["apiVersion"], "command": "echo"}
        users = {
            "ann": {"client-certificate": str(certificate), "client-key": str(key)},
            "tester": {"exec": {**plugin, "args": [json.dumps(printed)]}},
            "bob": {"token": plane.tokens["tester"], "as": "bob", "as-groups": ["system:masters"]},
        }
        for name, user in users.items():
            with self.subTest(name):
                self.lab.record.restart()
                self.assertIn(
                    "web-1", program.run("snapshot", "--kubeconfig", plane.kubeconfig(user)).out
                )
                self.assertEqual(
                    {each.user for each in self.lab.record.requests()} & users.keys(), {name}
                )

    def test_a_401_and_each_403_name_their_cause(self):
        account = make("ServiceAccount", "reader")
        rule = {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}
        role = make("ClusterRole", "reader", rules=[rule])
        binding = make(
            "ClusterRoleBinding",
            "reader",
            roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": "reader"},
            subjects=[{"kind": "ServiceAccount", "name": "reader", "namespace": "default"}],
        )
        self.drift(account, role, binding, make("ServiceAccount", "nobody"))
        rows = [
            (self.lab.plane.kubeconfig({"token": "wrong"}), "401: Unauthorized"),
            (self.lab.kubeconfig_of("nobody"), r'403: .*nobody.*RBAC rule .*verbs: \["list"\]'),
            (self.lab.kubeconfig_of("reader"), r'403: .*RBAC rule .*\["pods/eviction"\]'),
        ]
        for kubeconfig, message in rows:
            with self.subTest(message):
                result = self.lab.run(policy=policy(SPREAD), kubeconfig=kubeconfig, code=1)
                self.assertRegex(result.err.splitlines()[-1], message)
        self.assertEqual(self.lab.record.evictions(), [])

    def test_a_budget_that_appears_at_the_last_moment_holds_the_pod(self):
        rows = [
            ([budget("web", max_unavailable=0)], 429),
            ([budget("web"), budget("web", name="twin")], 500),
        ]
        for budgets, code in rows:
            with self.subTest(code):
                self.lab.reset()
                self.drift()
                proxy = ApiProxy(self.lab.plane)
                self.addCleanup(proxy.close)

                def overtake(exchange, budgets=budgets):
                    for each in budgets:
                        self.lab.api.create(each)
                    exchange.send(exchange.proper_answer())

                proxy.inject(overtake, "pods/eviction")
                kubeconfig = proxy.kubeconfig({"token": self.lab.plane.tokens["tester"]})
                result = self.lab.run(policy=policy(SPREAD), kubeconfig=kubeconfig)
                self.assertEqual({each["reason"] for each in result.held}, {"budget"})
                asked = [each for each in self.lab.record.writes() if "eviction" in each.resource]
                self.assertEqual((asked[0].name, asked[0].code), ("web-0", code))
                self.assertEqual(self.lab.record.evictions(), [])
