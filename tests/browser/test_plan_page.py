"""The page of a dry run."""

from support import program
from support.browser import PageTest
from support.objects import HOST, SPREAD, deployment, node, policy, spread, zones
from support.tools import ROOT

WEB = deployment("web", "a1 a1 a1 b1 b1 b1", spread=spread())
DRIFTED = [zones(a=1, b=1, c=1), WEB]
LOADED = [zones(a=1, b=1), deployment("batch", {"a1": 4}, cpu="800m", memory="1Gi")]
EVEN_LOAD = policy(LowNodeUtilization={"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}})
MARKUP = "</script><img src=x>&amp;<!--'\""


class Cluster(PageTest):
    def test_each_nodes_load_before_and_after_by_zone(self):
        self.open(LOADED, policy=EVEN_LOAD)
        loads = "all('#cluster .zone').map((zone) => texts('.zone-name b, .load', zone))"
        self.expect(loads, [["a", "a1 80→40%"], ["b", "b1 0→40%"]])
        self.expect("all('.meter div').map((bar) => bar.style.width)", ["80%", "40%", "0%", "40%"])
        self.page.ask("one('#cluster select').focus()")
        self.page.press("ArrowDown")
        self.expect(loads, [["a", "a1 25→12%"], ["b", "b1 0→12%"]])

    def test_a_load_move_says_why_and_its_node_has_an_after(self):
        self.open(LOADED, policy=EVEN_LOAD)
        why = "Its node is over its target at cpu 80% (targetThresholds)"
        self.expect("column('Moves', 'Why')", [why, why])
        after = "cpu 80→40%, memory 25→12%, pods 4→2%"
        self.expect("column('Violations', 'Pods per domain, or load')", [after])

    def test_links_lead_to_the_node_and_back_to_its_moves(self):
        for link in ("'Node/a1', section('Violations')", "'a1', section('Moves')"):
            self.open(LOADED, policy=EVEN_LOAD)
            self.page.click(f"control({link})")
            self.expect("[focused().id, texts('.load.chosen')]", ["cluster", ["a1 80→40%"]])
            self.assertIn("over its target", self.page.ask("text(one('#cluster .story'))"))
        self.page.click("control('2 moves from it')")
        self.expect("text(one('.chip', focused()))", "Only moves from a1 ×")

    def test_freed_nodes_are_marked_and_one_that_stays_links_to_why(self):
        light = [f"a{i}" for i in range(1, 11)]
        kept = {"karpenter.sh/do-not-disrupt": "true"}
        apps = [
            deployment("web", light),
            deployment("pinned", "a11 a12", annotations=kept),
            deployment("big", "a12", cpu=2),
        ]
        self.open(
            [zones(a=12), apps],
            policy=policy(
                HighNodeUtilization={"thresholds": {"cpu": 20}},
                respread={"steering": True, "maxSteeredNodes": 20},
            ),
        )
        marked = [each for each in self.page.ask("texts('#cluster .node-name')") if "freed" in each]
        self.assertCountEqual(marked, [f"{name} to be freed" for name in light])
        self.page.enter("boxIn('#cluster')", "a11")
        self.page.click("control('stays', one('#cluster'))")
        self.assertIn("do-not-disrupt", self.page.ask("text(one('#cluster .story'))"))
        self.page.click("control('1 pod held on it')")
        self.expect(
            "[text(one('.chip', focused())), column('Held', 'Pods')]",
            ["Only those on a11 ×", ["pinned-0"]],
        )

    def test_the_example_shows_what_its_story_says(self):
        folder = ROOT / "examples/reading-the-page"
        flags = [
            "--snapshot",
            folder / "snapshot.yaml",
            "--policy-config-file",
            folder / "policy.yaml",
        ]
        self.page.open(program.run(*flags, "-o", "html").out)
        marked = [
            "node-1 to be freed",
            "node-2 to be freed",
            "node-3 stays",
            "node-4 guessed",
            "node-5",
        ]
        self.expect("texts('#cluster .node-name')", marked)
        self.expect("[marks('guessed'), marks('arriving')]", [[0, 1], [0, 1]])

    def test_a_large_zone_leads_with_what_changes_and_opens(self):
        self.open([zones(a=30), node("b1", "b"), deployment("web", "a27 a27", spread=spread())])
        self.expect("text(one('.load'))", "a27 5→2%")
        self.page.click("control('and 22 more', one('#cluster'))")
        self.expect("all('.load').length", 31)
        self.page.enter("boxIn('#cluster')", "a9")
        self.expect("text(one('.load'))", "a9 0%")


class Workloads(PageTest):
    def test_the_chosen_workload_is_drawn_and_names_stay_text(self):
        self.open([DRIFTED, deployment(MARKUP, "c1 c1 c1", spread=spread())])
        self.page.enter("boxIn('#picture')", "web")
        self.expect("zoneCounts()", [["3 pods", "3 pods", "0 pods"], ["2 pods"] * 3])
        self.page.click("one('button.link', section('Violations'))")
        self.expect("text(one('#picture h2'))", f"Deployment/{MARKUP} in default")
        self.expect("[zoneCounts()[1], all('img').length]", [["1 pod"] * 3, 0])

    def test_finding_a_workload_by_name(self):
        names = [("a", "webhooks"), ("shop", "my-web"), ("shop", "web"), ("test", "web")]
        self.open([zones(a=1), [deployment(name, "a1", namespace=where) for where, name in names]])
        for typed, shown, answer in [
            ("web", "web in shop", "Also matches test/Deployment/web"),
            ("test/web", "web in test", ""),
            ("webh", "webhooks in a", ""),
            (" Shop/Deployment/web ", "web in shop", ""),
            ("y-w", "my-web in shop", ""),
            ("nope", "my-web in shop", 'No workload matches "nope".'),
        ]:
            with self.subTest(typed):
                self.page.enter("boxIn('#picture')", typed)
                self.expect(
                    "texts('#picture h2, #picture .answer')", [f"Deployment/{shown}", answer]
                )

    def test_a_landing_is_named_or_guessed(self):
        for count, drawn, column in [
            (1, [1, 0], "b1 in b certain"),
            (3, [0, 1], "any of 3 nodes in b certain guessed: b1"),
        ]:
            self.open([zones(a=1, b=count), deployment("web", "a1 a1", spread=spread())])
            self.expect("[marks('arriving')[1], marks('guessed')[1]]", drawn)
            self.expect("column('Moves', 'To')", [column])
            self.expect("texts('.load .badge')", ["guessed"] * drawn[1])

    def test_says_when_it_covers_one_namespace(self):
        self.open(DRIFTED, "-n", "default")
        self.expect("text(one('.notice'))", "Only namespace default is reported on.")

    def test_pods_that_are_not_ready_look_it(self):
        self.open([zones(a=1), deployment("sick", "a1 a1", ready=False)])
        self.expect("[marks('unready'), marks('staying')]", [[2, 2], [0, 0]])


class Lists(PageTest):
    def test_the_nodes_of_a_landing_open(self):
        for count, rest in [(4, []), (14, ["and 4 more that the report does not list"])]:
            self.open([zones(a=1, b=count), deployment("web", "a1 a1", spread=spread())])
            self.page.click(f"control('any of {count} nodes in b')")
            lines = self.page.ask("one('details > div', section('Moves')).innerText.split('\\n')")
            self.assertRegex(" ".join(lines[:10]), rf"^(b\d+ ?){{{min(count, 10)}}}$")
            self.assertEqual(lines[10:], rest)

    def test_held_pods_open(self):
        web = deployment("web", {"a1": 18}, spread=spread())
        self.open([node("a1", "a"), node("b1", "b", cordoned=True), web])
        self.page.click("control('and 15 more', section('Held'))")
        (pods,) = self.page.ask("column('Held', 'Pods')")
        self.assertEqual(pods.count("web-"), 18)

    def test_the_domains_that_change_are_never_folded_away(self):
        web = deployment("web", "a1 a2 a3 a4 a5 a6 a7 a8 a8 a8", spread=spread(HOST))
        self.open([zones(a=9), web])
        self.expect("texts('.count').slice(0, 3)", ["a8 3→2", "a9 0→1", "a1 1"])
        self.page.click("control('and 3 more', section('Violations'))")
        self.expect("all('.count').length", 9)

    def test_hosts_that_the_report_omits_show_their_change(self):
        self.open([zones(a=90), deployment("web", {"a1": 30}, spread=spread(HOST))])
        changes = self.page.ask("texts('.count b')")
        self.assertEqual(changes.count("0→1") + changes.count("+1"), 29)
        self.assertIn("+1", changes)

    def test_a_held_pod_is_listed_once_with_all_that_blocks_it(self):
        def hold(pods, strategy, reason, **more):
            about = {"namespace": "default", "workload": "Deployment/web", "strategy": strategy}
            return {**about, "pods": pods, "reason": reason, "message": f"Why {reason}.", **more}

        quota = {"reason": "quota", "message": "Why quota."}
        held = [
            hold(["web-0", "web-1", "web-2"], SPREAD, "protected", also=[quota], next="Allow it."),
            hold(["web-0"], "RemoveDuplicates", "no-room", also=[quota], next=None),
            hold(["web-1"], "LowNodeUtilization", "protected", next="Allow it."),
        ]
        self.open(DRIFTED, edit=lambda data: data.update(held=held))
        self.expect("column('Held', 'Pods')", ["web-0", "web-1, web-2"])
        both = "protected Why protected. quota Why quota."
        self.expect(
            "column('Held', 'Why')",
            [f"{both} no-room Why no-room. Next: Allow it.", f"{both} Next: Allow it."],
        )


class Moves(PageTest):
    def test_how_a_pod_moves_and_what_that_costs(self):
        def edit(data):
            first, second = data["moves"]
            first.update(method="surge", steeredFrom=["b1"], makesRoomFor="default/big-0")
            second.update(method="evict", steeredFrom=[], makesRoomFor=None, goesDark=True)
            data["summary"].update(dark=1, nodesFreed=2, cpuFreed="8", memoryFreed="32Gi")

        self.open(DRIFTED, edit=edit)
        self.expect("column('Moves', 'Outcome')", ["planned surge", "planned goes dark"])
        self.expect("column('Moves', 'To')", ["c1 in c certain steered from b1", "c1 in c certain"])
        first, second = self.page.ask("column('Moves', 'Why')")
        self.assertEqual(first, f"Makes room for default/big-0 {second}")
        tiles = ["1 move taking a workload dark", "2 nodes to be freed: cpu 8, memory 32Gi"]
        self.expect("texts('.tile').slice(1, 3)", tiles)
        self.page.click("control('taking a workload dark')")
        self.expect("column('Moves', 'Outcome')", ["planned goes dark"])

    def test_a_risk_is_shown(self):
        self.open(DRIFTED, edit=lambda data: data["moves"][0].update(risk="It has no probe."))
        self.expect("column('Moves', 'Outcome')", ["planned risk", "planned"])
        self.assertIn("Risk: It has no probe.", self.page.ask("column('Moves', 'Why')[0]"))
        self.assertIn("It has no probe.", self.page.ask("text(one('#picture .story'))"))

    def test_the_report_says_which_outcomes_are_misses(self):
        for harmless, missed in [("superseded", "crashed"), ("undone", "not-placed")]:

            def edit(data, outcomes=((harmless, False), (missed, True))):
                for move, (outcome, miss) in zip(data["moves"], outcomes):
                    move.update(outcome=outcome, miss=miss)

            self.open(DRIFTED, edit=edit)
            self.expect("column('Moves', 'Outcome')", [missed, harmless])
            self.expect("texts('.bad', section('Moves'))", [missed])

    def test_what_would_unlock_more_comes_last(self):
        unlock = {"setting": "scratchStorage: true", "cures": 5, "message": "Five more."}
        self.open(DRIFTED, edit=lambda data: data.update(unlocks=[unlock]))
        self.expect("texts('section:last-child td')", ["scratchStorage: true", "5", "Five more."])
        self.open(DRIFTED, edit=lambda data: data.update(unlocks=[]))
        self.expect("text(one('section:last-child h2'))", "Policies")
