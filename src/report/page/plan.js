// The page of a plan.

const OUTCOME_TONES = {
  "not-created": "bad",
  pending: "bad",
  preempted: "bad",
  "no-better": "bad",
  "not-ready": "bad",
  refused: "warning",
  evicted: "warning",
  planned: "plain",
  removed: "good",
  landed: "good",
};
const STATE_TONES = { remains: "warning", "would be cured": "good", cured: "good" };
const MOST_STORY_LINES = 4;

function shortList(names, total = names.length) {
  const shown = names.slice(0, 3);
  return (
    shown.join(", ") + (total > shown.length ? ` and ${number(total - shown.length)} more` : "")
  );
}

function describeLanding(move) {
  if (move.landedOn) return move.landedOn;
  if (move.forAutoscaler) return "a new node";
  const nodes = move.toCount > 2 ? `any of ${counted(move.toCount, "node")}` : move.to.join(" or ");
  return nodes + (move.toDomain && !move.to.includes(move.toDomain) ? ` in ${move.toDomain}` : "");
}

function describeCounts({ domains = [], domainsOmitted }) {
  const change = ({ name, before, after }) =>
    `${name} ${before}${before === after ? "" : `\u2192${after}`}`;
  const shown = domains.slice(0, 6);
  return (
    shown.map(change).join(", ") +
    (domainsOmitted || shown.length < domains.length ? ", \u2026" : "")
  );
}

function planPicture(data) {
  const nodeIndex = new Map(data.nodes.map(([name], index) => [name, index]));
  const moves = groupBy(data.moves.keys(), (index) => workloadKey(data.moves[index]));
  const violations = groupBy(data.violations, workloadKey);
  const held = groupBy(data.held, workloadKey);
  const legend = {
    staying: "stays",
    leaving: data.summary.evictions ? "evicted" : "would be evicted",
    arriving: "its replacement",
    pending: "Pending",
  };
  const picture = new Picture(data, legend, show);

  function story(key) {
    const lines = [
      ...(violations.get(key) ?? [])
        .map((each) => [
          badge(each.state, STATE_TONES[each.state]),
          ` ${each.rule}: ${each.detail}`,
        ])
        .slice(0, MOST_STORY_LINES),
      ...(held.get(key) ?? [])
        .map((each) => [badge(`held: ${each.reason}`, "warning"), ` ${each.message}`])
        .slice(0, MOST_STORY_LINES),
    ];
    return lines.length || moves.has(key)
      ? lines.map((line) => make("p", line))
      : [make("p.faint", "No violation.")];
  }

  function show(key) {
    const workload = picture.byKey.get(key);
    if (!workload && !moves.has(key)) return false;
    const before = (workload?.pods ?? []).map((node) => [node, "staying"]);
    const after = [...before];
    for (const index of moves.get(key) ?? []) {
      const move = data.moves[index];
      if (move.outcome === "refused") continue;
      before.push([nodeIndex.get(move.from) ?? -1, "leaving"]);
      if (data.landings[index] >= 0 || move.outcome === "pending" || move.forAutoscaler)
        after.push([data.landings[index], "arriving"]);
    }
    const planned =
      data.dryRun || moves.get(key)?.some((index) => data.moves[index].outcome === "planned");
    picture.show(workload ?? data.moves[moves.get(key)[0]], story(key), [
      { title: "Before", pods: before },
      {
        title: !moves.has(key) ? "After: nothing moves" : planned ? "After, as predicted" : "After",
        pods: after,
      },
    ]);
    return true;
  }

  const missed = data.moves.filter((move) => OUTCOME_TONES[move.outcome] === "bad");
  [...missed, ...data.moves, ...data.held, ...picture.workloads].some((row) =>
    show(workloadKey(row)),
  );
  return [picture.element, (row) => show(workloadKey(row)) && picture.element.scrollIntoView()];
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
  return table("Policies", columns, policies);
}

function planPage(data) {
  const cured = data.summary.evictions ? "cured" : "would be cured";
  for (const violation of data.violations) violation.state = violation.cured ? cured : "remains";
  const [picture, choose] = planPicture(data);
  const who = workloadColumns(choose);
  const moveColumns = [
    countColumn("Wave", "wave"),
    badgeColumn("Outcome", "outcome", OUTCOME_TONES),
    ...who,
    textColumn("Pod", "pod"),
    textColumn("From", "from"),
    { title: "To", value: describeLanding },
    textColumn("Certainty", "certainty"),
    { title: "Why", kind: "prose", value: (move) => move.note ?? move.rule },
  ];
  const heldColumns = [
    { ...textColumn("Reason", "reason"), show: (held) => badge(held.reason, "warning") },
    ...who,
    textColumn("Why", "message", "prose"),
    {
      title: "Pods",
      kind: "list",
      value: (held) => held.pods.join(" "),
      order: (held) => held.pods.length,
      show: (held) => shortList(held.pods),
    },
  ];
  const violationColumns = [
    badgeColumn("State", "state", STATE_TONES),
    ...who,
    { title: "Rule", kind: "prose", value: (each) => `${each.rule}: ${each.detail}` },
    { title: "Pods per domain", kind: "list", value: describeCounts },
  ];
  const moves = table("Moves", moveColumns, data.moves, {
    empty: "No pod is moved.",
    pageRows: 10,
  });
  const held = table("Held", heldColumns, data.held, { empty: "No pod is held.", pageRows: 10 });
  const violations = table("Violations", violationColumns, data.violations, { empty: "None." });
  const { summary } = data;
  const broken = data.policies.filter((policy) => policy.broken);
  return [
    tiles([
      [summary.moves, data.dryRun ? "move(s) planned" : "move(s)", null, moves],
      ...(data.dryRun ? [] : [[summary.misses, "missed landing(s)", "bad", moves]]),
      [
        summary.cured,
        data.dryRun ? "violation(s) to be cured" : "violation(s) cured",
        "good",
        violations,
      ],
      [summary.violations - summary.cured, "violation(s) left", "warning", violations],
      [summary.heldPods, "pod(s) held", "warning", held],
    ]),
    ...notices(
      broken.map((policy) => `Namespace ${policy.namespace} is off: ${policy.offReason}`),
      "bad",
    ),
    ...notices(
      data.ended ? [`Ended early: ${data.ended}`, ...data.warnings] : data.warnings,
      "warning",
    ),
    picture,
    moves,
    held,
    violations,
    policyTable(data.policies),
  ];
}
