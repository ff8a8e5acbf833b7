"""A dry run ends with what other settings would cure."""

from support import program, service
from support.mock_api import MockTest
from support.objects import SPREAD, budget, deployment, node, policy, spread, volume, zones
from support.tools import ROOT

TWO = zones(a=1, b=1)
TMP = [{"name": "tmp", "emptyDir": {}}]
SCRATCH = "scratchStorage: true"


def skewed(name="web", **options):
    return deployment(name, "a1 a1", spread=spread(), **options)


def unlocks(parts, *args, **fields):
    found = program.plan(parts, *args, policy=policy(SPREAD, **fields)).json["unlocks"]
    return {each["setting"]: each["cures"] for each in found}


class Settings(program.TestCase):
    def test_each_is_tried_where_a_hold_points_at_it(self):
        blocked = budget("web", max_unavailable=0)
        small = [node("a1", "a"), node("b1", "b", cpu="100m")]
        shunned = [node("a1", "a"), node("b1", "b", cpu="110m", memory="130Mi")]
        soft = deployment(
            "web",
            "a1 a1 a1 a1 a1 a1 b1 b1 b1 b1",
            spread=spread(hard=False),
            cpu="22m",
            memory="26Mi",
        )
        tied = [skewed(volumes=TMP, claims=["data"]), volume("data", "a", mode="ReadWriteMany")]
        for parts, expected in [
            ([TWO, skewed()], {}),
            ([TWO, skewed(volumes=TMP), skewed("api", volumes=TMP), skewed("ok")], {SCRATCH: 2}),
            ([TWO, tied], {}),
            ([TWO, skewed(), blocked], {"surge: whenNeeded": 1}),
            ([TWO, skewed(volumes=TMP), blocked], {f"{SCRATCH} and surge: whenNeeded": 1}),
            ([small, skewed(cpu="1")], {"evictForAutoscaler: true": 1}),
        ]:
            with self.subTest(expected):
                self.assertEqual(unlocks(parts), expected)
        both = policy(**{SPREAD: {"constraints": ["ScheduleAnyway"]}})
        found = program.plan([shunned, soft], policy=both).json["unlocks"]
        self.assertEqual([(one["setting"], one["cures"]) for one in found], [("steering: true", 1)])

    def test_room_for_cures(self):
        room = "makeRoomFor: [Cures]"
        full = [zones(a=2, b=2), skewed(cpu="1500m"), deployment("fill", "b1 b2", cpu="3")]
        self.assertEqual(unlocks(full)[room], 1)
        tight = [zones(a=1, b=2), skewed(cpu="2"), deployment("fill", "b1 b1 b2 b2", cpu="1100m")]
        self.assertNotIn(room, unlocks(tight))
        self.assertEqual(unlocks(tight)[f"steering: true and {room}"], 1)
        self.assertEqual(unlocks(tight, respread={"makeRoomFor": ["Cures"]})["steering: true"], 1)

    def test_room_for_pending_pods(self):
        def halves(**options):
            web = deployment("web", "a1 a2", cpu="1500m", **options)
            return [zones(a=2), web, deployment("big", "-", cpu="3")]

        room, on = "makeRoomFor: [PendingPods]", {"makeRoomFor": ["PendingPods"]}
        self.assertEqual(unlocks(halves()), {f"steering: true and {room}": 1})
        self.assertEqual(unlocks(halves(), respread={"steering": True}), {room: 1})
        self.assertEqual(unlocks(halves(), respread=on), {"steering: true": 1})
        steered = {**on, "steering": True}
        self.assertEqual(unlocks(halves(), respread=steered), {})
        self.assertEqual(unlocks(halves(volumes=TMP), respread=steered), {SCRATCH: 1})
        self.assertEqual(unlocks([TWO, deployment("huge", "-", cpu="9")]), {})

    def test_caps(self):
        parts = [TWO, skewed(), skewed("api"), skewed("auth")]
        found = unlocks(parts, maxNoOfPodsToEvictTotal=1)
        self.assertEqual(found, {"no maxNoOfPodsToEvict caps": 2})

    def test_a_namespace_that_refuses_the_setting_is_not_counted(self):
        folder = program.new_folder()
        program.write("wary.yaml", policy(SPREAD, respread={"scratchStorage": False}), folder)
        program.write("easy.yaml", policy(SPREAD), folder)
        apps = [skewed(volumes=TMP, namespace=name) for name in ("wary", "easy", "default")]
        self.assertEqual(unlocks([TWO, apps], "--namespace-policy-dir", folder), {SCRATCH: 2})

    def test_the_text_ends_with_it(self):
        out = program.run("--snapshot", program.snapshot(TWO, skewed(volumes=TMP))).out
        self.assertEqual(
            out.splitlines()[-1], f"  With {SCRATCH}, 1 more violation would be cured."
        )

    def test_with_no_policy_and_no_violation_it_tries_the_recommended_one(self):
        parts = [TWO, deployment("web", "a1 a1 a1 a1")]
        real = program.plan(parts, policy=ROOT / "policies/recommended.yaml").json["summary"]
        (found,) = program.plan(parts).json["unlocks"]
        self.assertGreater(real["cured"], 0)
        self.assertEqual(found["cures"], real["cured"])
        self.assertIn(f"by moving {real['moves']} pods", found["message"])
        self.assertEqual(unlocks(parts), {})

    def test_it_says_what_it_had_no_time_for(self):
        nodes = zones(a=1500, b=1500)
        apps = [skewed(f"app-{number}", volumes=TMP) for number in range(1200)]
        report = program.plan([nodes, apps], policy=policy(SPREAD)).json
        self.assertEqual(report["unlocks"], [])
        self.assertRegex(report["unlocksLeftOut"], f"^Not tried, .*: {SCRATCH}")


class LongLived(MockTest):
    def test_only_some_cycles_plan_again_and_no_metric_shows_it(self):
        api, endpoint = self.serve(skewed("api", volumes=TMP)), service.Endpoint()
        flags = [*self.flags(api), *endpoint.flags, "--dry-run", "--descheduling-interval=20ms"]
        running = self.start(*flags)
        endpoint.await_cycles(21, after=0)
        self.assertEqual(endpoint.metric('respread_held_pods{reason="protected"}'), 2)
        planned = endpoint.metric('respread_moves_total{outcome="planned"}')
        reports = service.reports(running.stop().out)
        self.assertLessEqual(planned, len(reports))
        self.assertEqual([at for at in range(21) if reports[at]["unlocks"]], [0, 20])
        self.assertIn("first cycle", reports[1]["unlocksLeftOut"])

    def test_a_real_run_does_not(self):
        api = self.serve(skewed("api", volumes=TMP))
        self.assertEqual(program.run(*self.flags(api)).json["unlocks"], [])
