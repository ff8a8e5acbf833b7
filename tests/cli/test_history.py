"""respread history, and what runs store for it, against a mock API server."""

import json
import time

from support import objects, program
from support.faulty_server import ALWAYS, say, status
from support.mock_api import TOKEN, MockTest
from support.objects import SPREAD, policy
from support.tools import ROOT

SAVED = ROOT / "examples/overnight/history.json"
NAME = "respread-history"


def config_map(content, name=NAME, namespace="default"):
    text = content if isinstance(content, str) else json.dumps(content)
    return objects.make("ConfigMap", name, namespace, data={"history.json": text})


def cron_job(namespace, *args, **spec):
    container = {"command": ["/bin/respread"], "args": list(args)}
    template = {"spec": {"template": {"spec": {"containers": [container]}}}}
    return objects.make("CronJob", "balancer", namespace, spec={"jobTemplate": template, **spec})


def pods(installation):
    return [move["pod"] for cycle in installation["cycles"] for move in cycle["moves"]]


def written(api):
    return [each["data"]["history.json"] for each in api.written(NAME)]


class HistoryTest(MockTest):
    def history(self, api, *args, **options):
        return program.run(
            "history", "--kubeconfig", api.kubeconfig({"token": TOKEN}), *args, **options
        )

    def only(self, api, *args):
        (installation,) = self.history(api, "-o", "json", *args).json["installations"]
        return installation


class Keeping(HistoryTest):
    def test_a_move_is_listed_and_an_idle_run_adds_no_cycle(self):
        api = self.serve()
        program.run(*self.flags(api))
        program.run(*self.flags(api))
        found = self.only(api)
        (cycle,) = found["cycles"]
        (move,) = cycle["moves"]
        self.assertEqual(
            [move[key] for key in ("pod", "strategy", "violation", "from", "to", "outcome")],
            [api.evicted[0], SPREAD, "skew is 2", "a1", "b1", "landed"],
        )
        self.assertEqual(cycle["violations"][0], {"before": 1, "after": 0})
        self.assertEqual((found["lastRun"]["moves"], found["lastRun"]["violationsLeft"]), (0, 0))

    def test_a_dry_run_writes_none_and_mode_report_only_that_it_ran(self):
        api = self.serve()
        program.run(*self.flags(api), "--dry-run")
        self.assertEqual(written(api), [])
        program.run(*self.flags(api, policy(SPREAD, respread={"mode": "report"})))
        self.assertEqual(self.only(api)["cycles"], [])
        self.assertIn("1 violation left. No namespace is in mode", self.history(api).out)

    def test_a_failed_run_says_why(self):
        api = self.serve()
        program.run(*self.flags(api, policy(SPREAD, respread={"steering": True})), code=1)
        self.assertIn("needs the RBAC rule", self.only(api)["lastRun"]["failure"])

    def test_a_closed_window_is_a_brake(self):
        api = self.serve()
        at = {"days": [time.strftime("%a", time.gmtime(time.time() + 3 * 86400))]}
        program.run(*self.flags(api, policy(SPREAD, respread={"windows": [at]})))
        self.assertTrue(self.only(api)["braked"])
        self.assertIn("Braked in its last run: none of the policy's windows", self.history(api).out)

    def test_the_oldest_moves_make_room(self):
        book = json.loads(SAVED.read_text())
        first, move = book["cycles"][0], book["cycles"][0]["moves"][0]
        first["moves"] = [move | {"pod": f"old-{i}", "note": "n" * 5000} for i in range(1000)]
        api = self.serve(config_map(book))
        program.run(*self.flags(api))
        self.assertLessEqual(max(map(len, written(api))), 512 * 1024)
        kept = pods(self.only(api, "--since=0"))
        self.assertEqual(kept[-3:], ["old-999", "api-7c9d6b5f4-x2x9z", api.evicted[0]])
        self.assertNotIn("old-0", kept)
        self.assertGreater(len(kept), 700)
        self.assertIn("were dropped", self.history(api, "--since=0").out)
        self.assertNotIn("were dropped", self.history(api).out)

    def test_what_it_cannot_understand_is_left_alone(self):
        for content, cause in [("{", "line 1"), ({"version": 2}, "from a newer respread")]:
            with self.subTest(cause):
                api = self.serve(config_map(content))
                result = program.run(*self.flags(api))
                self.assertEqual((len(api.evicted), written(api)), (1, []))
                self.assertRegex(result.err, f"warning: .*{NAME} is left as it is.*{cause}")
                self.assertIn(cause, self.history(api, code=1).out)

    def test_a_write_that_lost_a_race_is_made_again(self):
        api = self.serve(config_map(SAVED.read_text()))
        api.inject(say(status(409)), "update configmaps", 2, when=lambda each: each.name == NAME)
        program.run(*self.flags(api, policy(SPREAD, respread={"mode": "report"})))
        self.assertFalse(self.only(api)["lastRun"]["enforces"])
        self.assertEqual(len(pods(self.only(api, "--since=0"))), 3)


class Finding(HistoryTest):
    def test_each_installation_is_read_by_its_own_flags(self):
        api = self.serve(
            objects.namespace("ops", annotations={"respread/paused": "true"}),
            cron_job("tools", "--own-namespace=ops", "--state-configmap", "mine", suspend=True),
            config_map(SAVED.read_text(), "mine-history", "ops"),
            cron_job("new", "--own-namespace=$(POD_NAMESPACE)"),
        )
        old, new = self.history(api, "--since=0", "-o", "json").json["installations"]
        self.assertEqual((old["paused"], old["suspended"], len(pods(old))), (True, True, 3))
        self.assertEqual((new["namespace"], new["configMap"], new["paused"]), ("new", NAME, False))
        self.assertRegex(self.history(api).out, r"^History of CronJob tools/balancer\n  Paused")

    def test_a_reader_with_few_rights_names_the_namespace(self):
        api = self.serve(cron_job("ops"), config_map(SAVED.read_text(), namespace="ops"))
        api.inject(say(status(403)), "list", ALWAYS)
        self.assertIn("--own-namespace", self.history(api).err)
        found = self.only(api, "--own-namespace=ops", "--since=0")
        self.assertEqual(len(pods(found)), 3)
        self.assertNotIn("paused", found)


class Files(program.TestCase):
    def read(self, content, *args, **options):
        return program.run("history", "--from-file=-", *args, stdin=content, **options)

    def test_since_and_namespace_narrow_it(self):
        for args, expected in [
            ((), 3),
            (("--since=5h",), 1),
            (("-n", "shop"), 2),
            (("-n", "x"), 0),
        ]:
            with self.subTest(args):
                result = self.read(json.dumps(config_map(SAVED.read_text())), "-o", "json", *args)
                self.assertEqual(len(pods(result.json["installations"][0])), expected)

    def test_it_is_read_in_any_encoding(self):
        for text in (SAVED.read_text(), json.dumps(config_map(SAVED.read_text()))):
            for encoding in ("utf-8-sig", "utf-16"):
                result = self.read(text.encode(encoding), "-o", "json")
                self.assertEqual(len(pods(result.json["installations"][0])), 3)

    def test_its_text_stays_text(self):
        result = self.read(SAVED.read_text().replace("skew is 2", r"\u001b[2J\nNot paused"))
        self.assertNotIn("\x1b", result.out)
        self.assertNotIn("\nNot paused", result.out)

    def test_another_file_is_refused(self):
        for content, cause in [
            ("kind: Pod", "it has no history.json"),
            (SAVED.read_text().replace('"not-ready"', "7"), 'cycle 2: move 1: "outcome"'),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, self.read(content, code=2).err)
