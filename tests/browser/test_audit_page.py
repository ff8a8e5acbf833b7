"""The page of an audit."""

from support import program
from support.browser import PageTest
from support.children import eventually
from support.objects import HOST, budget, daemon_set, deployment, node, zones

HARMED = "'What an outage would harm'"
APPS = [zones(a=1, b=1), [deployment(f"app-{i}", "a1 a1", cpu="1m") for i in range(40)]]


class Outages(PageTest):
    def test_a_zone_lists_its_own_casualties(self):
        apps = [deployment(f"cache-{zone}", f"{zone}1 {zone}1") for zone in "abc"]
        self.open([zones(a=1, b=1, c=1), apps], "audit")
        self.page.click("all('.link', section('Outages')).find((link) => text(link) === 'c')")
        self.expect(f"column({HARMED}, 'Workload')", ["Deployment/cache-c"])
        self.page.click("control('Only if c is lost')")
        self.expect(f"column({HARMED}, 'Workload').length", 3)

    def test_verdicts_lead_and_a_zone_turns_the_picture(self):
        self.open(
            [
                zones(a=1, b=1, c=1),
                deployment("web", "a1 b1", cpu=3),
                deployment("log", "c1", cpu=3),
            ],
            "audit",
            "-n",
            "default",
        )
        self.expect("text(one('section h2')).startsWith('Outages')", True)
        self.expect(
            "[column('Outages', 'Verdict'), column('Outages', 'Nodes lacking')]",
            [["fails"] * 3, ["1"] * 3],
        )
        for zone, workload in [("b", "web"), ("c", "log")]:
            self.page.click(
                f"all('.link', section('Outages')).find((link) => text(link) === '{zone}')"
            )
            self.expect(
                "texts('#picture h2, #picture h3')",
                [f"Deployment/{workload} in default", "Now", f"If {zone} is lost"],
            )

    def test_a_zone_without_pods_turns_it_too(self):
        self.open([zones(a=1, b=1), deployment("web", "a1 a1")], "audit")
        self.page.click("all('td .link', section('Outages')).at(-1)")
        self.expect("texts('#picture h3')[1]", "If b is lost")

    def test_a_filter_keeps_the_single_replicas_that_it_names(self):
        singles = [
            deployment(name, "a1", namespace=where)
            for where in ("bank", "shop")
            for name in (f"{where}-1", f"{where}-2")
        ]
        self.open(
            [zones(a=1, b=1), singles, deployment("pair", "a1 a1", namespace="shop")], "audit"
        )
        for typed, found in [
            ("shop", ["Deployment/pair", "2 single replicas"]),
            ("bank-2", ["Deployment/bank-2"]),
        ]:
            self.page.enter(f"one('input', section({HARMED}))", typed)
            self.expect(f"column({HARMED}, 'Workload')", found)

    def test_a_whole_name_without_rows_finds_no_other(self):
        nodes = [node("node-3", "c"), node("node-31", "a"), node("node-4", "b")]
        parts = [nodes, deployment("cache", "node-31 node-31")]
        for flags, typed in [([], "c"), ([], "b"), (["--topology-key", HOST], "node-3")]:
            self.open(parts, "audit", *flags)
            for table in (HARMED, "'Findings'"):
                self.page.enter(f"one('input', section({table}))", typed)
                self.expect(f"column({table}, 'Workload')", [])
        self.page.enter("one('input', section('Findings'))", "node-31")
        self.expect("column('Findings', 'Workload')", ["Deployment/cache"])

    def test_an_audit_of_manifests_says_what_it_leaves_out(self):
        release = program.write(
            "release.json", [deployment("api", replicas=2)[0], daemon_set("agent")[0]]
        )
        self.open([zones(a=1, b=1), deployment("web", "a1 a1")], "audit", "-f", release)
        self.assertIn("release.json is applied", self.page.ask("text(one('.notice'))"))
        self.expect("column('Findings', 'Workload')", ["DaemonSet/agent"])
        self.page.enter("boxIn('#picture')", "web")
        self.expect(
            "text(one('#picture .story'))", "Not examined: the manifests do not concern it."
        )

    def test_node_1_is_not_node_10(self):
        names = ["node-1", "node-10", "node-11"]
        parts = [[node(name, "a"), deployment(f"on-{name}", [name] * 2)] for name in names]
        self.open(parts, "audit", "--topology-key", HOST)
        lost = f"column({HARMED}, 'If this is lost')"
        for typed, found in [("node-1", ["node-1"]), ("ode-1", names)]:
            self.page.enter(f"one('input', section({HARMED}))", typed)
            self.expect(lost, found)
        self.page.click("control('node-1', section('Outages'))")
        self.expect(lost, ["node-1"])

    def test_another_namespace_is_not_called_safe(self):
        apps = [deployment("web", "a1 a1", namespace=where) for where in ("bank", "shop")]
        self.open([zones(a=1, b=1), apps], "audit", "-n", "shop")
        self.expect("text(one('#picture h2'))", "Deployment/web in shop")
        self.page.enter("boxIn('#picture')", "bank/web")
        story = "Not examined: this report covers only namespace shop."
        self.expect("text(one('#picture .story'))", story)

    def test_a_survivor_that_is_not_ready_looks_it(self):
        *web, sick = deployment("web", "a1 b1")
        sick["status"] = deployment("web", "b1", ready=False)[-1]["status"]
        self.open([zones(a=1, b=1), web, sick], "audit")
        self.expect("text(one('#picture .badge'))", "dark")
        self.expect("[marks('staying'), marks('unready'), marks('lost')]", [[1, 0], [1, 1], [0, 1]])

    def test_single_replicas_come_last(self):
        apps = [deployment("alone", "a1"), deployment("pair", "b1 b1")]
        self.open([zones(a=1, b=1), apps], "audit")
        self.expect(f"column({HARMED}, 'Workload')", ["Deployment/pair", "Deployment/alone"])

    def test_several_single_replicas_share_a_row(self):
        apps = [deployment("one", "a1"), deployment("two", "a1"), deployment("pair", "a1 a1")]
        self.open([zones(a=1, b=1), apps], "audit")
        self.expect(f"column({HARMED}, 'Workload')", ["Deployment/pair", "2 single replicas"])
        self.page.click("control('Each goes dark')")
        self.page.click("control('default/Deployment/two')")
        self.expect("[marks('staying'), marks('lost')]", [[1, 0], [0, 1]])

    def test_the_rest_of_a_picture_opens(self):
        self.open([zones(a=20, b=1), deployment("web", {"a1": 15})], "audit")
        self.page.click("control('and 3 more', one('#picture'))")
        self.page.click("control('none on 19 other nodes')")
        self.expect("[marks('staying')[0], sides('.node')[0].length]", [15, 21])


class Tables(PageTest):
    def test_sorting_and_filtering(self):
        self.open(APPS, "audit")
        self.expect("zoneCounts()", [["2 pods", "0 pods"], ["lost", "2 pods"]])
        for _ in range(2):
            self.page.click("control('Workload', section('Findings'))")
        workloads = "column('Findings', 'Workload')"
        self.expect(f"{workloads}.slice(0, 2)", ["Deployment/app-39", "Deployment/app-38"])
        for typed, found in [("APP-27 single", "app-27"), ("default/app-2", "app-2")]:
            self.page.enter("one('input', section('Findings'))", typed)
            self.expect(workloads, [f"Deployment/{found}"])

    def test_the_findings_filter_reads_advice_and_fixes(self):
        self.open(
            [
                zones(a=1, b=1),
                deployment("web", "a1 a1"),
                deployment("api", "a1 b1"),
                budget("api", max_unavailable=0),
            ],
            "audit",
        )
        for typed, found in [("at a time", "api"), ("matchLabelKeys", "web")]:
            self.page.enter("one('input', section('Findings'))", typed)
            self.expect("column('Findings', 'Workload')", [f"Deployment/{found}"])

    def test_passing_messages_go_away(self):
        self.open([zones(a=1, b=1), deployment("web", "a1 a1")], "audit")
        self.page.click("control('Fix:')")
        self.page.click("control('Copy')")
        self.expect("texts('td .button')", ["Copied"])
        self.page.enter("boxIn('#picture')", "nope")
        self.page.click("control('Deployment/web', section('Findings'))")
        self.expect("text(one('#picture .answer'))", "")
        eventually(lambda: self.page.ask("texts('td .button')") == ["Copy"], "the button to reset")

    def test_the_keyboard_goes_on_from_the_first_new_row(self):
        self.open(APPS, "audit")
        self.page.ask("control('Show more', section('Findings')).focus()")
        self.page.press("Enter")
        self.page.press("Tab")
        workloads = self.page.ask("column('Findings', 'Workload')")
        self.assertEqual(len(workloads), 40)
        self.expect("text(focused())", workloads[10])

    def test_the_keyboard_follows_a_jump(self):
        self.open(APPS, "audit")
        for link, target in [
            ("control('Deployment/app-1', section('Findings'))", "Deployment/app-1"),
            ("control('critical finding')", "Findings"),
            ("one('td .link', section('Outages'))", "What an outage would harm"),
        ]:
            with self.subTest(target):
                self.page.ask(f"{link}.focus()")
                self.page.press("Enter")
                self.page.press("Tab")
                self.expect(f"section('{target}').contains(focused())", True)
