"""The shipped alert rules, evaluated by promtool."""

import re

from support import program
from support.installation import CHART
from support.tools import ROOT, execute, tool

RULES = CHART / "files/alerts.yaml"
LAST_CYCLE = "respread_last_successful_cycle_timestamp_seconds"
MISSES = 'respread_predictions_total{result="miss"}'
UNSAVED = "respread_state_write_failures_total"
GATED = 'respread_gated_pods{namespace="shop",pod="web-1"}'
VIOLATIONS = 'respread_violations{namespace="shop"}'

# One sample a minute. A leader with nothing to complain of:
HEALTHY = {LAST_CYCLE: "0+60x420", "respread_cache_fresh": "1x420"}

# What differs from that, the minute to look at, and the alert that then fires, if any.
CASES = [
    ({}, 420, None),
    ({LAST_CYCLE: "0x70"}, 55, None),
    ({LAST_CYCLE: "0x70"}, 65, "RespreadNotCycling"),
    ({LAST_CYCLE: "0 stale"}, 55, None),
    ({LAST_CYCLE: "0 stale"}, 65, "RespreadAbsent"),
    ({"respread_cache_fresh": "0x20"}, 20, "RespreadCacheStale"),
    ({"respread_cache_fresh": "0x10 1x10"}, 20, None),
    ({"respread_cache_fresh": "1x20", 'respread_cache_fresh{pod="standby"}': "0x20"}, 20, None),
    ({"respread_policy_reload_failed": "1x15"}, 15, "RespreadPolicyRejected"),
    ({"respread_policy_reload_failed": "1x5 0x10"}, 15, None),
    ({"respread_broken_namespace_policies": "2x15"}, 15, "RespreadNamespacePolicyBroken"),
    ({MISSES: "0x10 3x60"}, 65, "RespreadPredictionsMissing"),
    ({MISSES: "0x10 1x60"}, 65, None),
    ({MISSES: "9x70"}, 65, None),
    ({"respread_stuck_replacements": "3x20"}, 20, "RespreadReplacementsStuck"),
    ({"respread_stuck_replacements": "2x20"}, 20, None),
    ({"respread_stuck_replacements": "3x10 0x10"}, 20, None),
    ({UNSAVED: "0+1x60"}, 60, "RespreadStateNotSaved"),
    ({UNSAVED: "0 1x60"}, 60, None),
    ({UNSAVED: "1x60", "push_time_seconds": "0+60x60"}, 60, "RespreadStateNotSaved"),
    ({"respread_released_pods": "1x35"}, 35, "RespreadPodStaysReleased"),
    ({"respread_released_pods": "1x20 0 1x20"}, 40, None),
    ({GATED: "1x10"}, 10, "RespreadPodStaysGated"),
    ({GATED: "1x3 stale"}, 10, None),
    ({VIOLATIONS: "2x400"}, 400, "RespreadViolationsPersist"),
    ({VIOLATIONS: "2x200 0 2x200"}, 400, None),
]


def promtool_test(series, minute, alert):
    firing = [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else []
    query = 'count by (alertname) (ALERTS{alertstate="firing"})'
    return {
        "interval": "1m",
        "input_series": [{"series": k, "values": v} for k, v in {**HEALTHY, **series}.items()],
        "promql_expr_test": [{"expr": query, "eval_time": f"{minute}m", "exp_samples": firing}],
    }


class Alerts(program.TestCase):
    def test_each_fires_on_its_fault_and_not_on_a_near_miss(self):
        named = set(re.findall(r"alert: (\w+)", RULES.read_text()))
        self.assertEqual({alert for _, _, alert in CASES if alert}, named)
        tests = {"rule_files": [str(RULES)], "tests": [promtool_test(*case) for case in CASES]}
        execute(tool("promtool"), "check", "rules", RULES)
        execute(tool("promtool"), "test", "rules", program.write("tests.json", tests))

    def test_they_use_only_metrics_that_respread_has(self):
        source = "".join(path.read_text() for path in ROOT.glob("src/controller/*.c"))
        used = set(re.findall(r"respread_\w+", RULES.read_text()))
        self.assertEqual({name for name in used if f'"{name}"' not in source}, set())
