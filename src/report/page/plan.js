// The page of a plan.

const STATE_TONES = { remains: "warning", "would be cured": "good", cured: "good" };
const MOST_STORY_LINES = 4;
const MOST_DOMAINS_NAMED = 6;

const isPlanned = (move) => move.outcome === "planned";
const afterTitle = (moves) => (moves.some(isPlanned) ? "After, as predicted" : "After");
const storyLines = (all) => firstFew(all, MOST_STORY_LINES, (some) => some);

function showViolation({ state, rule, detail }) {
  return make("p", badge(state, STATE_TONES[state]), ` ${rule}: ${detail}`);
}

// What the moves do to hosts that are neither the fullest nor the emptiest, which a report omits.
function omittedChanges({ topologyKey, domains, domainsOmitted }, moves, nodes) {
  if (!domainsOmitted || topologyKey !== "kubernetes.io/hostname") return [];
  const net = new Map();
  const add = (node, count) => node >= 0 && net.set(node, (net.get(node) ?? 0) + count);
  for (const { ends } of moves) {
    add(ends.from, -1);
    add(ends.to, +1);
  }
  return [...net]
    .map(([node, count]) => [nodes[node].name, count])
    .filter(([name, count]) => count && !domains.some((domain) => domain.name === name))
    .map(([name, count]) => [name, `${count > 0 ? "+" : "\u2212"}${Math.abs(count)}`]);
}

// Pods per domain. Of many domains, it is those that do not change that are folded away.
function showCounts(violation, moves, cluster) {
  const { domains = [], domainsOmitted = 0 } = violation;
  const count = ({ name, before, after }) => [name, change(before, after)];
  const draw = (some) =>
    commas(
      some.map(([name, figures]) =>
        make("span.count", `${cluster.label(name)} `, make("b", figures)),
      ),
    );
  if (domains.length <= MOST_DOMAINS_NAMED) return draw(domains.map(count));
  const omitted = omittedChanges(violation, moves, cluster.nodes);
  const changed = [...domains.filter((each) => each.before !== each.after).map(count), ...omitted];
  const same = domains.filter((each) => each.before === each.after);
  const all = [...changed, ...same.sort((a, b) => b.before - a.before).map(count)];
  const unlisted = domainsOmitted - omitted.length;
  return [
    firstFew(all, Math.max(changed.length, MOST_DOMAINS_NAMED), draw),
    unlisted ? make("div.faint", `${counted(unlisted, "domain")} not in the report`) : null,
  ];
}

// By node name: what the plan makes of it.
function markNodes({ violations, moves, summary }) {
  const marks = new Map();
  const add = (name, mark) => marks.set(name, [...new Set([...(marks.get(name) ?? []), mark])]);
  for (const node of summary.freedNodes) add(node, summary.evictions ? "freed" : "to be freed");
  for (const { node, strategy, cured } of violations)
    if (strategy === "HighNodeUtilization" && !cured && !marks.has(node)) add(node, "stays");
  for (const move of moves) if (move.guessed) add(move.guessed, "guessed");
  return marks;
}

class PlanPage {
  constructor(data) {
    const cured = data.summary.evictions ? "cured" : "would be cured";
    for (const violation of data.violations) {
      violation.state = violation.cured ? cured : "remains";
      if (!violation.namespace) violation.node = violation.workload.slice(nodeKey("").length);
    }
    linkMoves(data);
    const held = heldOnce(data.held);
    this.data = data;
    this.movesOf = groupBy(data.moves, workloadKey);
    this.violationsOf = groupBy(data.violations, workloadKey);
    this.heldOf = groupBy(held, workloadKey);
    this.nodeOfHeld = new Map(data.heldOn.map(([pod, node]) => [pod, data.nodes[node]?.[0]]));

    const legend = {
      staying: "stays",
      leaving: data.summary.evictions ? "evicted" : "would be evicted",
      arriving: "its replacement",
      ...(data.moves.some((move) => move.guessed) && {
        arriving: "its replacement, on the one node that is named for it",
        guessed: "its replacement, on a node that is guessed among several",
      }),
      pending: "Pending",
    };
    this.picture = new Picture(data, legend, (key) => this.showWorkload(key));
    const storyOf = (name) => this.nodeStory(name);
    this.cluster = new Cluster(data, afterTitle(data.moves), storyOf, markNodes(data));
    const who = workloadColumns((row) => this.open(row));
    this.moves = moveTable(data.moves, who, this.cluster);
    this.held = heldTable(held, who);
    this.violations = this.violationTable(who);

    const first = this.moves.rows[0] ?? held[0] ?? this.picture.workloads[0];
    if (first) this.showWorkload(workloadKey(first), first);
  }

  open(row) {
    if (this.cluster.byName.has(row.node)) return this.cluster.open(row.node);
    this.showWorkload(workloadKey(row), row);
    jumpTo(this.picture.element);
  }

  // What keeps pods on the node, with a link to those rows.
  holdsOn(name) {
    const podsOf = (row) =>
      row.pods.filter((pod) => this.nodeOfHeld.get(`${row.namespace}/${pod}`) === name);
    const rows = this.held.rows.filter((row) => podsOf(row).length);
    if (!rows.length) return null;
    const open = () => this.held.open(`those on ${name}`, (row) => rows.includes(row));
    const show = (row) =>
      make("div", make("p.faint", `${podsOf(row).join(", ")} in ${row.namespace}:`), showHold(row));
    return [
      make("p", button("link", `${counted(rows.flatMap(podsOf).length, "pod")} held on it`, open)),
      storyLines(rows.map(show)),
    ];
  }

  nodeStory(name) {
    const link = (way, test) => {
      const count = this.data.moves.filter(test).length;
      const open = () => this.moves.open(`moves ${way} ${name}`, test);
      return count ? [button("link", `${counted(count, "move")} ${way} it`, open)] : [];
    };
    const links = [
      ...link("from", (move) => move.from === name),
      ...link("to", (move) => !move.guessed && this.data.nodes[move.ends.to]?.[0] === name),
      ...link("guessed to go to", (move) => move.guessed === name),
    ];
    return [
      (this.violationsOf.get(nodeKey(name)) ?? []).map(showViolation),
      make("p", links.length ? commas(links) : "No pod moves from it or to it."),
      this.holdsOn(name),
    ];
  }

  workloadStory(key, workload, moves) {
    const violations = new Set([
      ...(this.violationsOf.get(key) ?? []),
      ...moves.flatMap((move) => move.violation ?? []),
    ]);
    const named = (each) =>
      each.node ? { ...each, rule: `${this.cluster.label(each.node)}, ${each.rule}` } : each;
    const mark = (move, text, what, tone = "bad") =>
      make("p", badge(text, tone), ` ${move.pod}: ${what}`);
    const groups = [
      moves
        .filter((move) => move.miss)
        .map((move) => mark(move, move.outcome, reasonsFor(move)[0])),
      moves
        .filter((move) => move.goesDark)
        .map((move) => mark(move, "goes dark", "its only Ready replica")),
      moves.filter((move) => move.risk).map((move) => mark(move, "risk", move.risk, "warning")),
      [...violations].map(named).map(showViolation),
      (this.heldOf.get(key) ?? []).map((row) =>
        make("div", make("p.faint", `${counted(row.pods.length, "pod")} held:`), showHold(row)),
      ),
    ];
    if (moves.length || groups.some((group) => group.length)) return groups.map(storyLines);
    return (
      outOfScope(this.data, workload) ?? make("p.faint", "This report has no violation of it.")
    );
  }

  // `row` names a workload that may have no pod left.
  showWorkload(key, row) {
    const workload = this.picture.byKey.get(key) ?? { ...row, pods: [] };
    const moves = this.movesOf.get(key) ?? [];
    const [before, after] = [[...workload.pods], [...workload.pods]];
    for (const { ends, guessed } of moves) {
      const state = guessed ? "guessed" : ends.ready ? "arriving" : "unready";
      if ("from" in ends) before.push([ends.from, "leaving"]);
      if ("to" in ends) after.push([ends.to, state]);
    }
    this.picture.show(workload, this.workloadStory(key, workload, moves), [
      { title: "Before", pods: before },
      { title: moves.length ? afterTitle(moves) : "After: nothing moves", pods: after },
    ]);
  }

  violationTable(who) {
    const { violations } = this.data;
    const columns = [
      badgeColumn("State", "state", STATE_TONES),
      ...who,
      { title: "Rule", kind: "prose", value: (each) => `${each.rule}: ${each.detail}` },
      {
        title: "Pods per domain, or load",
        kind: "list",
        value: ({ domains = [] }) => domains.map((domain) => domain.name).join(" "),
        show: (each) =>
          each.node
            ? this.cluster.describe(each.node)
            : showCounts(each, this.movesOf.get(workloadKey(each)) ?? [], this.cluster),
      },
    ];
    return new Table("Violations", columns, violations, { empty: "None." });
  }

  tiles() {
    const { summary, dryRun } = this.data;
    const { moves, violations, held, cluster } = this;
    const freed = `${dryRun ? "to be freed" : "freed"}: cpu ${summary.cpuFreed}, memory ${summary.memoryFreed}`;
    const list = [
      [summary.moves, dryRun ? "move(s) planned" : "move(s)", null, () => moves.open()],
      !dryRun && [
        summary.misses,
        "missed landing(s)",
        "bad",
        () => moves.open("misses", (move) => move.miss),
      ],
      summary.dark && [
        summary.dark,
        "move(s) taking a workload dark",
        "bad",
        () => moves.open("moves that go dark", (move) => move.goesDark),
      ],
      summary.nodesFreed && [
        summary.nodesFreed,
        `node(s) ${freed}`,
        "good",
        () => jumpTo(cluster.element),
      ],
      [
        summary.cured,
        dryRun ? "violation(s) to be cured" : "violation(s) cured",
        "good",
        () => violations.open("those cured", (each) => each.cured),
      ],
      [
        summary.violations - summary.cured,
        "violation(s) left",
        "warning",
        () => violations.open("those left", (each) => !each.cured),
      ],
      [summary.heldPods, "pod(s) held", "warning", () => held.open()],
    ];
    return tiles(list.filter(Boolean));
  }
}

function policyTable(policies) {
  const settings = (policy) =>
    policy.offReason ??
    Object.entries(policy.settings)
      .map((pair) => pair.join(": "))
      .join("; ");
  const columns = [
    {
      title: "Namespace",
      value: (policy) => policy.namespace ?? (policies.length > 1 ? "all others" : "all"),
    },
    textColumn("File", "file"),
    { title: "Settings in effect", kind: "prose", value: settings },
  ];
  return new Table("Policies", columns, policies);
}

function unlockTable(unlocks) {
  const columns = [
    { ...textColumn("Setting", "setting"), show: (each) => make("code", each.setting) },
    countColumn("Cures", "cures", "good"),
    textColumn("What it does", "message", "prose"),
  ];
  return new Table("What would unlock more", columns, unlocks);
}

function planPage(data) {
  const page = new PlanPage(data);
  const broken = data.policies.filter((policy) => policy.broken);
  const { evictions, freedNodes } = data.summary;
  const freed = `${evictions ? "Freed" : "To be freed"}: ${freedNodes.join(", ")}`;
  const parts = [page.cluster, page.picture, page.moves, page.held, page.violations];
  parts.push(policyTable(data.policies));
  if (data.unlocks?.length) parts.push(unlockTable(data.unlocks));
  return [
    page.tiles(),
    ...notices(
      broken.map((policy) => `Namespace ${policy.namespace} is off: ${policy.offReason}`),
      "bad",
    ),
    ...notices(
      data.ended ? [`Ended early: ${data.ended}`, ...data.warnings] : data.warnings,
      "warning",
    ),
    ...notices(freedNodes.length ? [freed] : [], "plain"),
    ...parts.map((part) => part.element),
    ...notices(data.unlocksLeftOut ? [data.unlocksLeftOut] : [], "plain"),
  ];
}
