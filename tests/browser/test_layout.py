"""Nothing is off the screen, on a phone or with a cloud's names."""

from support.browser import PageTest
from support.objects import HOST, SPREAD, deployment, node, policy, spread

NAMES = {
    "aws": [f"ip-10-{i}-142-217.eu-central-1.compute.internal" for i in range(9)],
    "gke": [f"gke-production-europe-west4-general-purpose-3f9a1c7e-x7k{i}" for i in range(9)],
}
RULES = policy(
    SPREAD, LowNodeUtilization={"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}
)
OFF_THE_SCREEN = """all("main *")
    .filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth)
    .map((each) => text(each).slice(0, 40))"""
SCROLLS_SIDEWAYS = "all('html, .scroll').filter((box) => box.scrollWidth > box.clientWidth).length"


def cluster(names):
    common = {"namespace": "production-storefront-payments"}
    scratch = [{"name": "tmp", "emptyDir": {}}]
    return [
        [node(name, f"europe-west4-{'abc'[i % 3]}") for i, name in enumerate(names)],
        deployment("checkoutpaymentgatewayworker" * 2, names[:2] * 3, spread=spread(), **common),
        deployment("batch", [names[3]] * 8, cpu="400m", **common),
        deployment("cache", [names[4]] * 18, spread=spread(HOST), volumes=scratch, **common),
    ]


class Layout(PageTest):
    def check(self, *args, policy=None):
        for cloud, width in [("aws", 390), ("gke", 390), ("aws", 1280), ("gke", 1100)]:
            with self.subTest(cloud, width=width):
                self.open(cluster(NAMES[cloud]), *args, policy=policy, width=width)
                self.page.ask("all('summary').forEach((summary) => summary.click())")
                self.expect(OFF_THE_SCREEN, [])
                self.expect(SCROLLS_SIDEWAYS, 0)

    def test_a_plan(self):
        self.check(policy=RULES)
        for heading in ("From", "To", "Why"):
            self.expect(f"cells('Moves', '{heading}')[0].offsetWidth > 100", True)

    def test_an_audit(self):
        self.check("audit")

    def test_names_of_a_usual_length_stay_on_one_line(self):
        names, where = NAMES["aws"], {"namespace": "production-storefront"}
        apps = [
            deployment("recommendationservice", names[:1] * 4, spread=spread(), **where),
            deployment("checkout-gateway", names[:1] * 2, **where),
        ]
        parts = [[node(name, f"eu-central-1{'abc'[i % 3]}") for i, name in enumerate(names)], apps]
        broken = "all('td .name').filter((name) => name.offsetHeight > 25).map(text)"
        for command in ("run", "audit"):
            self.open(parts, command)
            self.expect(f"[all('td .name').length > 5, {broken}]", [True, []])

    def test_a_node_is_shortened_only_where_that_still_names_it(self):
        names = ["10.0.0.1", "db.east", "db.west", NAMES["aws"][0]]
        self.open([node(name, "a") for name in names])
        self.expect("texts('#cluster .node-name')", [*names[:3], "ip-10-0-142-217"])
