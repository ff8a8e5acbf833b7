"""Teams' own policies, read from a real API server with the shipped rights."""

from support import program, service
from support.api import Client, Refused, url
from support.installation import HOME, Container, InstallationTest, edited_overlay, kustomize
from support.objects import SPREAD, deployment, make, policy, spread, tenant_policy
from support.validation import HEAD

ON = {"mode": "enforce", "tenantPolicies": True, "minReadyTime": "0s"}
PAUSE = HEAD + "respread: {mode: off}"


class Tenants(InstallationTest):
    def evicted(self):
        return sorted({each.namespace for each in self.lab.record.evictions()})

    def test_a_team_pauses_and_resumes_and_a_broken_policy_is_told_of(self):
        broken = {"large": HEAD + "#" * 1000000, "nul": HEAD + "\0\nrespread: {mode: off}"}
        for name, text in {"default": PAUSE, "shop": HEAD, **broken}.items():
            web = deployment("web", "a1 a1", namespace=name, spread=spread())
            self.lab.load([] if name == "default" else web, tenant_policy(name, text))
        self.install_chart({"kind": "Deployment", "deschedulerPolicy": {"respread": ON}})
        endpoint = service.Endpoint()
        flags = [*Container(self.lab, "Deployment").arguments_outside(), *endpoint.flags]
        running = self.start(*flags, "--descheduling-interval=1s", "--leader-elect=false")
        endpoint.await_cycles(2, after=0)
        self.assertEqual(self.evicted(), ["shop"])
        self.assertEqual(endpoint.metric("respread_broken_tenant_policies"), 2)
        self.assertEqual(endpoint.metric("respread_broken_namespace_policies"), 0)

        events = [each for each in self.lab.api.list("Event") if each["reason"] == "PolicyRejected"]
        large, nul = sorted(events, key=lambda each: each["metadata"]["namespace"])
        self.assertIn("larger than the limit of 16 KiB", large["message"])
        self.assertIn("control characters", nul["message"])
        its = self.lab.api.get("ConfigMap", "respread-policy", "nul")["metadata"]
        self.assertEqual(nul["involvedObject"]["uid"], its["uid"])

        self.lab.api.delete("ConfigMap", "respread-policy")
        running.wait_until(lambda: self.evicted() == ["default", "shop"], "default to resume")
        running.stop()
        self.assertEqual([each for each in self.lab.record.requests() if each.code == 403], [])

    def test_nothing_moves_without_the_right_which_is_for_that_name_alone(self):
        self.lab.load(tenant_policy("default", PAUSE), make("ConfigMap", "private"))
        self.apply(kustomize(edited_overlay("cronjob")))
        own = {
            "policy": policy(SPREAD, respread=ON),
            "kubeconfig": self.lab.kubeconfig_of("respread", HOME),
        }
        result = self.lab.run(**own, code=1)
        self.assertIn('resourceNames: ["respread-policy"]', result.err)
        self.assertEqual(self.evicted(), [])

        self.apply(kustomize(edited_overlay("cronjob", "tenant-policies")))
        client = Client(
            self.lab.plane.port, self.lab.plane.authority, self.lab.token("respread", HOME)
        )
        self.addCleanup(client.hang_up)
        for path in (url("ConfigMap", namespace=None), url("ConfigMap", "private")):
            self.assertRaises(Refused, client.request, "GET", path)
        planned = self.lab.run("--dry-run", **own).json["policies"]
        self.assertEqual([each["settings"]["mode"] for each in planned], ["enforce", "off"])

        cluster = ["--kubeconfig", own["kubeconfig"]]
        explained = program.run(
            "explain", "default/web-0", *cluster, *program.policy_flags(own["policy"])
        )
        self.assertIn("ConfigMap default/respread-policy, mode off", explained.out)
        saved = program.run("snapshot", *cluster, "--tenant-policies").json["items"]
        self.assertEqual(
            [each["data"] for each in saved if "data" in each], [{"policy.yaml": PAUSE}]
        )
