"""respread simulate --drain and --remove, and that a removal agrees with the audit."""

import random
from collections import Counter

from support import program
from support.objects import (
    HOST,
    ZONE,
    apart,
    budget,
    condition,
    daemon_set,
    deployment,
    job,
    make,
    node,
    pod,
    spread,
    stateful_set,
    zones,
)

THREE = zones(a=1, b=1, c=1)
OS = "kubernetes.io/os"


def run(cluster, *flags, **options):
    return program.run("simulate", "--snapshot", program.snapshot(cluster), *flags, **options)


def drain(cluster, nodes="a1", *flags, code):
    flags = ["--drain", nodes, *flags, "--fail-on-findings"]
    run(cluster, *flags, code=code)
    return run(cluster, *flags, "-o", "json", code=code).json


def fates(result):
    return {
        each["pod"].split("/")[1]: each.get("to", each["outcome"]) for each in result["displaced"]
    }


def tried(objects):
    """Marks the Pending pods as ones that the scheduler has looked at."""
    for each in objects:
        if each["kind"] == "Pod" and "nodeName" not in each["spec"]:
            each["status"]["conditions"] = [condition("PodScheduled", False)]
    return objects


class Landings(program.TestCase):
    MIXED = (node("a1", "a", labels={OS: "linux"}), node("b1", "b", labels={OS: "windows"}))

    def test_a_pod_that_comes_back_fails_the_drain(self):
        web = deployment("web", "a1", tolerations=[{"operator": "Exists"}])
        result = drain([zones(a=1, b=1), deployment("load", "b1", cpu=3), web], code=3)
        self.assertEqual(result["returned"], ["default/web-0"])
        self.assertEqual(
            [(each["outcome"], each["to"]) for each in result["displaced"]], [("returns", "a1")]
        )

    def test_an_unfit_node_strands_the_pod_and_is_named(self):
        for flag in ("--drain", "--remove"):
            flags = [flag, "a1", "--fail-on-findings", "-o", "json"]
            (web,) = run([self.MIXED, deployment("web", "a1")], *flags, code=3).json["displaced"]
            self.assertEqual(web["outcome"], "unfit")
            self.assertIn("b1 is running windows", web["reason"])

    def test_a_pod_on_an_unfit_node_never_frees_its_budget(self):
        result = drain([self.MIXED, deployment("web", "a1 a1"), budget("web")], code=3)
        self.assertEqual([each["outcome"] for each in result["displaced"]], ["blocked", "unfit"])

    def test_a_node_that_is_merely_unwanted_strands_nothing(self):
        nodes = [node("a1", "a"), node("b1", "b", taints=["reboot:PreferNoSchedule"])]
        self.assertEqual(fates(drain([nodes, deployment("web", "a1")], code=0)), {"web-0": "b1"})

    def test_another_schedulers_pod_is_not_judged(self):
        fargate = zones({"taints": ["eks.amazonaws.com/compute-type=fargate"]}, a=1, b=1)
        for nodes, name in [(fargate, "fargate-scheduler"), (THREE, "volcano")]:
            api = deployment("api", "a1 a1 b1", schedulerName=name)
            result = drain([nodes, api, budget("api")], code=0)
            self.assertEqual(fates(result), {"api-0": "unknown", "api-1": "unknown"})
            self.assertIn(name, result["displaced"][0]["reason"])

    def test_a_removed_node_takes_down_a_whole_group(self):
        name = "leaderworkerset.sigs.k8s.io/"
        labels = {f"{name}name": "model", f"{name}group-index": "0"}
        group = stateful_set("model", "a1 b1", labels=labels)
        result = run([THREE, group], "--remove", "a1", "-o", "json").json
        self.assertEqual(sorted(fates(result)), ["model-0", "model-1"])

    def test_but_want_of_room_for_it_still_fails(self):
        result = drain(
            [zones(a=1, b=1), deployment("api", "a1 b1", cpu=3, schedulerName="volcano")], code=3
        )
        self.assertRegex(
            result["displaced"][0]["reason"], "not enough cpu; this may be wrong.*volcano"
        )


class Drain(program.TestCase):
    def test_hangs_where_no_kubelet_can_end_the_pods(self):
        web, db = deployment("web", "a1 a2"), stateful_set("db", "a1 a2")
        db[1]["metadata"]["deletionTimestamp"] = "2024-01-02T00:00:00Z"
        apps = [node("a2", "a"), web, db, daemon_set("agent", "a1 a2")]
        result = drain([node("a1", "a", ready="Unknown"), apps], code=3)
        self.assertCountEqual(result["blocked"], ["default/web-0", "default/db-0"])
        self.assertEqual([each["outcome"] for each in result["displaced"]], ["blocked"] * 2)
        self.assertIn("unreachable", result["displaced"][0]["reason"])
        drain([node("a1", "a", ready=False), apps], code=0)

    def test_says_where_each_pod_lands_and_what_goes_dark(self):
        solo = deployment("solo", "a1", nodeSelector={ZONE: "a"})
        web = deployment("web", "a1 a2", affinity=apart("web"))
        cluster = [zones(a=2, b=1), solo, web, daemon_set("agent", "a1 a2 b1")]
        result = drain(cluster, code=0)
        self.assertEqual(fates(result), {"solo-0": "a2", "web-0": "b1"})
        self.assertEqual(result["dark"], [{"namespace": "default", "workload": "Deployment/solo"}])
        text = run(cluster, "--drain", "a1").out
        self.assertIn("The drain would find every pod a node", text)
        self.assertIn("default/web-0 from a1 to b1", text)

    def test_an_empty_node(self):
        self.assertIn("The drain would move no pod", run(THREE, "--drain", "a1").out)

    def test_a_budget_lets_pods_go_in_turn(self):
        cluster = [zones(a=1, b=1), deployment("web", "a1 a1 a1")]
        self.assertEqual(len(drain(cluster, code=0)["dark"]), 1)
        result = drain([cluster, budget("web")], code=0)
        self.assertEqual((list(fates(result).values()), result["dark"]), (["b1"] * 3, []))

    def test_a_budget_blocks(self):
        web = deployment("web", "a1 b1")
        for budgets, reason in [
            ([budget("web", min_available=2)], "web needs 2 healthy, and would have only 1"),
            ([budget("web"), budget("web", name="web-too")], "both select it"),
        ]:
            with self.subTest(reason):
                result = drain([THREE, web, budgets], code=3)
                (blocked,) = result["displaced"]
                self.assertEqual((result["blocked"], blocked["budget"]), (["default/web-0"], "web"))
                self.assertIn(reason, blocked["reason"])
                text = run([THREE, web, budgets], "--drain", "a1").out
                self.assertIn("The drain would hang on 1 pod", text)

    def test_a_stranded_replacement_spends_the_budget_for_good(self):
        cluster = [THREE, deployment("web", "a1 a1 b1 b1 c1 c1", spread=spread()), budget("web")]
        result = drain(cluster, f"{ZONE}=a", code=3)
        self.assertEqual(fates(result), {"web-0": "pending", "web-1": "blocked"})
        self.assertIn("would exceed maxSkew 1", result["displaced"][1]["reason"])

    def test_a_pod_that_is_not_ready_needs_no_spare(self):
        web = deployment("web", "a1 b1 c1")
        web[-3]["status"]["conditions"] = [condition("Ready", False)]
        result = drain([THREE, web, budget("web", min_available=2)], code=0)
        self.assertEqual(result["displaced"][0]["outcome"], "moves")

    def test_a_replacement_waits_for_the_old_pod_to_go(self):
        web = deployment("web", "a1 b1", affinity=apart("web", ZONE))
        self.assertEqual(fates(drain([zones(a=2, b=1), web], code=0)), {"web-0": "a2"})

    def test_a_volume_strands_its_pod(self):
        result = drain([THREE, stateful_set("db", "a1 b1", volumes="a b")], code=3)
        self.assertEqual(result["stranded"], ["default/db-0"])
        self.assertIn("pv-default-data-db-0", result["displaced"][0]["reason"])

    def test_a_replacement_that_cannot_be_created(self):
        web = deployment("web", "a1 b1")
        failure = {**condition("ReplicaFailure", True), "reason": "FailedCreate"}
        web[1]["status"]["conditions"] = [failure]
        result = drain([THREE, web], code=3)
        self.assertEqual(result["displaced"][0]["reason"], "its owner is failing to create pods")
        full = {"hard": {"pods": "2"}, "used": {"pods": "2"}}
        quota = make("ResourceQuota", "team", spec={"hard": full["hard"]}, status=full)
        self.assertEqual(drain([THREE, web, quota], code=0)["stranded"], [])

    def test_names_the_flags_that_kubectl_needs(self):
        cache = deployment("cache", "a1", volumes=[{"name": "tmp", "emptyDir": {}}])
        result = drain([THREE, cache, pod("debug", "a1"), pod("other", "b1")], code=3)
        self.assertEqual(result["gone"], ["default/debug"])
        self.assertEqual(
            result["notes"],
            [
                "kubectl drain needs --delete-emptydir-data for default/cache-0",
                "kubectl drain needs --force for default/debug",
            ],
        )

    def test_a_replacement_preempts(self):
        vip = deployment("vip", "a1", cpu="3", priority=1000)
        result = drain([zones(a=1, b=1), vip, deployment("low", "b1", cpu="3")], code=3)
        self.assertEqual(fates(result), {"low-0": "pending", "vip-0": "b1"})
        self.assertEqual(result["displaced"][0]["preemptedBy"], "default/vip-0")

    def test_manifests_meet_the_drained_cluster(self):
        db = stateful_set("db", "a1 b1", affinity=apart("db"))
        path = program.write("db.json", db[0])
        result = drain([THREE, db], "a1", "-f", path, "--replicas", "3", code=3)
        nodes = [each.get("node") for each in result["workloads"][0]["pods"]]
        self.assertEqual((fates(result), nodes), ({"db-0": "c1"}, ["c1", "b1", None]))

    def test_bad_nodes(self):
        self.assertIn("--drain d9: no node has", run(THREE, "--drain", "d9", code=2).err)
        both = run(THREE, "--drain", "a1", "--remove", "a1", code=2)
        self.assertIn("a1 cannot be both drained and removed", both.err)


def random_cluster(dice):
    """Without what tells a dead node from a deleted one: see docs/explain.md."""
    nodes = zones(**{zone: dice.randint(1, 3) for zone in "abc"})
    room = {each["metadata"]["name"]: 4000 for each in nodes}
    parts = [nodes]
    for index in range(dice.randint(3, 12)):
        name, millicpu = f"w{index}", dice.choice([200, 500, 1000, 2000])
        options = {"cpu": f"{millicpu}m", "priority": dice.choice([0, 0, 10, 100])}
        options |= dice.choice(
            [
                {},
                {"spread": spread(dice.choice([ZONE, HOST]), nodeTaintsPolicy="Honor")},
                {"spread": spread(hard=False)},
                {"affinity": apart(name, dice.choice([ZONE, HOST]))},
                {"nodeSelector": {ZONE: dice.choice("abc")}},
                {"preemptionPolicy": "Never"},
            ]
        )
        places = []
        for _ in range(dice.randint(1, 4)):
            place = dice.choice(list(room))
            fits = room[place] >= millicpu and dice.random() < 0.9
            room[place] -= millicpu * fits
            places.append(place if fits else "-")
        build = dice.choice([deployment, deployment, stateful_set, job, None])
        if build is deployment:
            options["replicas"] = len(places) + (dice.random() < 0.2)
        if build:
            parts.append(tried(build(name, places, **options)))
        else:
            parts.append(tried([pod(name, places[0].strip("-"), **options)]))
    return parts


class Remove(program.TestCase):
    def assert_agree(self, cluster):
        snapshot = ["--snapshot", program.snapshot(cluster), "-o", "json"]
        outages = program.run("audit", *snapshot).json["outages"]
        for outage in outages:
            removal = program.run("simulate", *snapshot, "--remove", f"{ZONE}={outage['domain']}")
            simulated, audited = Counter(), Counter()
            for each in removal.json["displaced"]:
                simulated[each["workload"], each["outcome"]] += each["outcome"] != "moves"
                simulated[each["workload"], "preempted"] += "preemptedBy" in each
            for each in removal.json["dark"]:
                simulated[each["workload"], "dark"] += 1
            for each in outage["workloads"]:
                for key in ("pending", "gone", "preempted"):
                    audited[each["workload"], key] += each[key]
                audited[each["workload"], "dark"] += each["harm"] == "dark"
            self.assertEqual(+simulated, +audited)
            self.assertEqual(removal.json["stillPending"], outage["stillPending"])
        return outages

    def test_needs_no_manifest(self):
        cluster = [THREE, deployment("web", "a1 b1"), budget("web", min_available=2)]
        result = run(cluster, "--remove", "a1", "--fail-on-findings")
        self.assertIn("The removal would find every pod a node", result.out)
        run([cluster, pod("debug", "a1")], "--remove", "a1", "--fail-on-findings", code=3)

    def test_a_pending_pod_takes_the_room_in_both(self):
        late = tried([pod("late", cpu="3")])
        outages = self.assert_agree([zones(a=1, b=1), deployment("web", "a1 b1", cpu="1"), late])
        self.assertEqual([each["pending"] for each in outages], [1, 1])

    def test_agrees_with_the_audit_on_random_clusters(self):
        seen = Counter()
        for seed in range(60):
            with self.subTest(seed=seed):
                for outage in self.assert_agree(random_cluster(random.Random(seed))):
                    seen.update(key for key, value in outage.items() if value)
        for key in ("dark", "gone", "pending", "preempted", "stillPending"):
            self.assertGreater(seen[key], 10, key)
