"""A namespace's own team may tighten its policy, and do no more."""

from support import program
from support.objects import (
    SPREAD,
    deployment,
    near,
    policy,
    spread,
    tenant_policy,
    zones,
)
from support.validation import HEAD

ON = {"tenantPolicies": True}
NOON = "2025-01-01T12:00:00Z"  # a Wednesday
BOMB = "x: &a [1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"{b}: &{b} [{', '.join([f'*{a}'] * 8)}]\n" for a, b in zip("abcd", "bcde")
)


def drifted(namespace, on="a1 a1", **options):
    return deployment("web", on, namespace=namespace, **{"spread": spread(), **options})


def cluster(text, *parts):
    """shop has a policy, and blog has none."""
    return [zones(a=1, b=1), parts or drifted("shop"), drifted("blog"), tenant_policy("shop", text)]


def files(**policies):
    folder = program.new_folder()
    for name, content in policies.items():
        program.write(f"{name}.yaml", content, folder)
    return "--namespace-policy-dir", folder


def plan(parts, *flags, platform=None):
    return program.plan(
        parts, "--now", NOON, *flags, policy=platform or policy(SPREAD, respread=ON)
    )


def moved(result):
    return sorted(move["namespace"] for move in result.moves)


def in_shop(items):
    (found,) = (each for each in items if each.get("namespace") == "shop")
    return found


class Tenants(program.TestCase):
    def test_mode_off_pauses_that_namespace_only(self):
        self.assertEqual(moved(plan(cluster(HEAD + "respread: {mode: off}"))), ["blog"])

    def test_a_dry_run_says_that_mode_report_would_still_hold_its_moves(self):
        rules = program.policy_flags(policy(SPREAD, respread=ON))
        for mode, says in ("report", True), ("enforce", False):
            parts = program.snapshot(cluster(HEAD + f"respread: {{mode: {mode}}}"))
            text = program.run("--snapshot", parts, *rules).out
            self.assertEqual("set respread.mode: enforce" in text, says)

    def test_it_is_not_read_unless_the_cluster_says_so(self):
        parts, asks = (
            cluster(HEAD + "respread: {mode: off}"),
            files(shop=policy(SPREAD, respread=ON)),
        )
        self.assertEqual(moved(plan(parts, *asks, platform=policy(SPREAD))), ["blog", "shop"])

    def test_no_other_configmap_is_read(self):
        parts = cluster(HEAD + "respread: {mode: off}")
        parts[-1]["metadata"]["name"] = "respread-policy-2"
        result = plan(parts)
        self.assertEqual(moved(result), ["blog", "shop"])
        self.assertIn("the snapshot has no tenants' policies", result.err)

    def test_it_loosens_neither_the_cluster_nor_the_platforms_file(self):
        grasping = HEAD + "maxNoOfPodsToEvictPerNamespace: 9"
        capped = files(shop=HEAD + "maxNoOfPodsToEvictPerNamespace: 1")
        result = plan(cluster(grasping, drifted("shop", {"a1": 6})), *capped)
        self.assertEqual(moved(result), ["blog", "shop"])
        self.assertIn("maxNoOfPodsToEvictPerNamespace is looser than the platform's", result.err)

        asks = HEAD + "respread: {mode: enforce, enforceNamespaces: [shop, blog], surge: always}"
        watching = policy(SPREAD, respread=ON | {"mode": "report"})
        settings = in_shop(plan(cluster(asks), platform=watching).json["policies"])["settings"]
        self.assertEqual(settings["mode"], "report")
        self.assertFalse({"enforceNamespaces", "surge"} & set(settings))

        off = files(shop=HEAD + "respread: {mode: off}")
        self.assertEqual(moved(plan(cluster(asks), *off)), ["blog"])

    def test_the_windows_of_all_three_apply(self):
        def windows(day):
            return HEAD + f"respread: {{windows: [{{days: [{day}]}}]}}"

        for platform, tenant, expected in [
            ("Wed", "Wed", ["blog", "shop"]),
            ("Sat", "Wed", ["blog"]),
            ("Wed", "Sat", ["blog"]),
        ]:
            with self.subTest(platform=platform, tenant=tenant):
                result = plan(cluster(windows(tenant)), *files(shop=windows(platform)))
                self.assertEqual(moved(result), expected)

    def test_a_percentage_does_not_lift_the_platforms_count(self):
        def most(share):
            return HEAD + f"respread: {{maxUnavailablePerWorkload: {share}}}"

        shop = drifted("shop", {"a1": 8})
        shop[-1]["status"]["conditions"] = []
        shop[-1]["spec"]["nodeName"] = "b1"
        self.assertIn("shop", moved(plan(cluster(most("25%"), shop))))
        result = plan(cluster(most("25%"), shop), *files(shop=most(1)))
        self.assertEqual(moved(result), ["blog"])

    def test_nor_does_it_in_a_saved_plan(self):
        def share(value, **more):
            return policy(SPREAD, respread={"maxUnavailablePerWorkload": value, **more})

        web = drifted("shop", "a1 " * 8)
        parts = [zones(a=1, b=1), web, tenant_policy("shop", share("100%"))]
        saved = plan(parts, *files(shop=share(1)), platform=share("50%", **ON)).json
        web[-1]["status"]["conditions"] = []
        path, now = program.write("plan.json", saved), program.snapshot(parts)
        result = program.run("apply", path, "--snapshot", now, "-o", "json", code=3)
        self.assertEqual((result.moves, result.held[0]["reason"]), ([], "unavailable"))

    def test_its_profiles_start_nothing(self):
        query = {"source": "Prometheus", "prometheus": {"query": "secret_metric"}}
        load = {"thresholds": {"MetricResource": 20}, "targetThresholds": {"MetricResource": 50}}
        provider = {"source": "Prometheus", "prometheus": {"url": "http://127.0.0.1:1"}}
        grasping = policy(
            SPREAD,
            PodLifeTime={"maxPodLifeTimeSeconds": 0},
            LowNodeUtilization=load | {"metricsUtilization": query},
            respread={"assumedConstraints": [{"topologyKey": "kubernetes.io/hostname"}]},
        )
        parts = cluster(grasping, drifted("shop", spread=None))
        result = plan(parts, platform=policy(SPREAD, respread=ON, metricsProviders=[provider]))
        self.assertEqual([each["namespace"] for each in result.violations], ["blog"])
        self.assertEqual(result.json["warnings"], [])
        self.assertIn("moves nothing: only the platform's policy can enable it", result.err)

    def test_its_profiles_choose_among_the_platforms(self):
        soft = spread(hard=False)
        both = {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}
        other = {"labelSelector": {"matchLabels": {"app": "other"}}}
        platform = policy("RemoveDuplicates", **{SPREAD: both}, respread=ON)
        for name, tenant, why in [
            ("the same", policy(**{SPREAD: both}), None),
            ("another", policy("RemoveDuplicates"), None),
            ("none", policy(), "does not enable"),
            ("hard rules only", policy(SPREAD), "does not enable"),
            ("other pods", policy(**{SPREAD: both | other}), "does not enable"),
            ("an evictor", policy(**{SPREAD: both}, evictor={"minReplicas": 3}), "minReplicas 3"),
        ]:
            with self.subTest(name):
                result = plan(cluster(tenant, drifted("shop", spread=soft)), platform=platform)
                self.assertEqual(moved(result), ["blog"] if why else ["blog", "shop"])
                if why:
                    held = next(each for each in result.held if each["namespace"] == "shop")
                    self.assertEqual(held["reason"], "protected")
                    self.assertRegex(held["message"], f"^ConfigMap shop/respread-policy .*{why}")

    def test_a_cure_needs_both(self):
        shop = (
            deployment("cache", "b1", namespace="shop"),
            drifted("shop", "a1", affinity=near("cache")),
        )
        for platform, tenant in [(True, True), (True, False), (False, True)]:
            with self.subTest(platform=platform, tenant=tenant):
                parts = cluster(HEAD + f"respread: {{curePodAffinity: {tenant}}}", *shop)
                result = plan(
                    parts, platform=policy(SPREAD, respread=ON | {"curePodAffinity": platform})
                )
                self.assertEqual("shop" in moved(result), platform and tenant)

    def test_the_platforms_evictor_stays(self):
        platform = policy(SPREAD, evictor={"minReplicas": 3}, respread=ON)
        self.assertEqual(moved(plan(cluster(policy(SPREAD)), platform=platform)), [])

    def test_it_may_lengthen_a_lifetime_and_set_no_other_arg(self):
        platform = policy(PodLifeTime={"maxPodLifeTimeSeconds": 60}, respread=ON)
        for args, moves in [
            ({"maxPodLifeTimeSeconds": 1}, True),
            ({"maxPodLifeTimeSeconds": 4000000000}, False),
            ({"maxPodLifeTimeSeconds": 60, "states": ["Pending"]}, False),
        ]:
            with self.subTest(args):
                result = plan(cluster(policy(PodLifeTime=args)), platform=platform)
                self.assertEqual("shop" in moved(result), moves)
        self.assertIn("its states must be the platform's", result.err)

    def test_an_arg_that_it_leaves_out_differs_too_and_each_profile_needs_its_like(self):
        def lifetimes(*states):
            made = [policy(PodLifeTime={"maxPodLifeTimeSeconds": 1, **each}) for each in states]
            profiles = [{**each["profiles"][0], "name": f"p{i}"} for i, each in enumerate(made)]
            return {**made[0], "profiles": profiles}

        running, pending = {"states": ["Running"]}, {"states": ["Pending"]}
        for platforms, own, moves in [
            ([running], [{}], False),
            ([running, pending], [running, pending], True),
            ([running, pending], [pending], False),
        ]:
            with self.subTest(platform=platforms, own=own):
                platform = {**lifetimes(*platforms), "respread": ON}
                result = plan(cluster(lifetimes(*own)), platform=platform)
                self.assertEqual("shop" in moved(result), moves)

    def test_a_broken_one_turns_off_its_own_namespace(self):
        misnamed = tenant_policy("shop", "")
        misnamed["data"] = {"policy.yml": HEAD}
        for text, cause in [
            (HEAD + "respread: {mod: off}", 'line 3: unknown key "mod"'),
            ("{{{", "not valid YAML"),
            (HEAD + "\0respread: {mode: off}", "control characters are not allowed"),
            ("", "empty"),
            (HEAD + "#" * 20000, "larger than the limit of 16 KiB"),
            (HEAD + "profiles: [" + "{}," * 51 + "]", "profiles has more than 50 entries"),
            (HEAD + BOMB, "aliases expand past the limit of 1000 values"),
            (HEAD + "respread: {windows: [{timeZone: ../../etc/passwd}]}", "unknown time zone"),
            (None, "its data has no policy.yaml"),
        ]:
            with self.subTest(cause):
                result = plan([*cluster(text or ""), *([misnamed] if text is None else [])])
                self.assertEqual(moved(result), ["blog"])
                self.assertIn(cause, in_shop(result.json["policies"])["offReason"])
                self.assertIn(cause, result.err)

    def test_its_text_stays_text(self):
        parts = cluster(HEAD + 'respread: {"\\e[2J\\nerror: </script><b>": 1}')
        flags = ["--snapshot", program.snapshot(parts)]
        flags += program.policy_flags(policy(SPREAD, respread=ON))
        text, page = program.run(*flags), program.run(*flags, "-o", "html")
        self.assertIn("[2J", text.out)
        self.assertNotIn("\x1b", text.out + text.err)
        self.assertNotIn("\nerror:", text.err)
        self.assertIn("[2J", page.out)
        self.assertNotIn("</script><b>", page.out)

    def test_explain_validate_and_a_saved_snapshot_agree(self):
        tenant = policy(SPREAD, evictor={"minReplicas": 3}, maxNoOfPodsToEvictTotal=1)
        saved = program.run("snapshot", "--snapshot", program.snapshot(cluster(tenant))).out
        flags = [*program.policy_flags(policy(SPREAD, respread=ON)), "-o", "json"]
        planned = program.run("--snapshot", "-", *flags, stdin=saved)
        explained = program.run("explain", "shop/web-0", "--snapshot", "-", *flags, stdin=saved)
        self.assertIn(in_shop(planned.held)["message"], explained.out)

        mine = ["--tenant-policy", program.write("mine.yaml", tenant), "-n", "shop"]
        (checked,) = program.run("validate", *flags, *mine).json["policies"]
        in_effect = in_shop(planned.json["policies"])["settings"]
        for settings in (checked["settings"], in_effect):
            self.assertEqual(settings["maxNoOfPodsToEvictTotal"], "1")
        self.assertEqual(checked["tenantProfiles"][0]["evictor"]["minReplicas"], "3")

    def test_validate_warns_of_downtime_only_if_the_tenant_allows_it(self):
        flags = [*program.policy_flags(policy(SPREAD, respread=ON)), "-n", "shop", "-o", "json"]
        for tenant, cautions in [
            (policy(SPREAD), 1),
            (policy(SPREAD, evictor={"minReplicas": 3}), 0),
            (policy("RemoveDuplicates"), 0),
        ]:
            with self.subTest(tenant):
                mine = program.write("mine.yaml", tenant)
                result = program.run("validate", *flags, "--tenant-policy", mine)
                self.assertEqual(len(result.json["cautions"]), cautions)

    def test_validate_refuses_what_a_run_would(self):
        flags = [*program.policy_flags(policy(SPREAD, respread=ON)), "--tenant-policy"]
        large = program.write("large.yaml", HEAD + "#" * 20000)
        self.assertIn("16 KiB", program.run("validate", *flags, large, "-n", "shop", code=2).err)
        self.assertIn("needs -n", program.run("validate", *flags, large, code=2).err)

    def test_other_settings_are_tried_within_it(self):
        def parts(text):
            return cluster(text, drifted("shop", {"a1": 6}))

        platform = policy(SPREAD, respread=ON, maxNoOfPodsToEvictPerNamespace=1)
        self.assertTrue(plan(parts(HEAD), platform=platform).json["unlocks"])
        capped = plan(parts(HEAD + "maxNoOfPodsToEvictPerNamespace: 1"), platform=platform)
        self.assertEqual(capped.json["unlocks"], [])
