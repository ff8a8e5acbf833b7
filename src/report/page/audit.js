// The page of an audit.

const HARM_TONES = {
  dark: "bad",
  gone: "bad",
  pending: "warning",
  unfit: "warning",
  "below-budget": "warning",
  preempted: "warning",
  preempts: "warning",
  "not-replaced": "warning",
  unknown: "plain",
  recovers: "good",
};
const VERDICT_TONES = { fails: "bad", degraded: "warning", unknown: "plain", survives: "good" };
const SEVERITY_TONES = { critical: "bad", warning: "warning", info: "plain" };
const MOST_OUTAGE_CHOICES = 200;
const COPIED_FOR_MS = 2000;

// Worst first, over all outages. A single replica always goes dark with its node, so those are last.
function unpackImpacts(data) {
  const ranks = Object.keys(HARM_TONES);
  const impacts = data.outages.flatMap((outage) =>
    outage.impacts.map(
      ([index, harm, message, ready, readyLeft, pending, landings, preempted, unfit]) => ({
        outage,
        domain: outage.domain,
        namespace: data.workloads[index][0],
        workload: data.workloads[index][1],
        harm: data.texts[harm],
        rank: ranks.indexOf(data.texts[harm]),
        message: data.texts[message],
        single: data.workloads[index][2].length + data.workloads[index][3].length === 1,
        ready,
        readyLeft,
        pending,
        landings,
        preempted,
        unfit,
      }),
    ),
  );
  const lost = (impact) => impact.ready - impact.readyLeft;
  return impacts.sort((a, b) => a.single - b.single || a.rank - b.rank || lost(b) - lost(a));
}

function podsAfterOutage(pods, impact, dead) {
  const preempted = [...impact.preempted];
  const isTaken = (node) =>
    preempted.includes(node) && preempted.splice(preempted.indexOf(node), 1);
  return [
    ...pods.map(([node, state]) => [node, dead.has(node) || isTaken(node) ? "lost" : state]),
    ...impact.landings.map((node) => [node, "arriving"]),
    ...impact.unfit.map((node) => [node, "unready"]),
    ...Array.from({ length: impact.pending }, () => [-1, "pending"]),
  ];
}

// What an outage does to a workload that has no pod in it.
const spared = (outage) => ({
  outage,
  domain: outage.domain,
  harm: "recovers",
  message: "It loses no pod.",
  pending: 0,
  landings: [],
  preempted: [],
  unfit: [],
});

function auditPicture(data, impacts) {
  const impactsByKey = groupBy(impacts, workloadKey);
  const outageChoice = Object.assign(make("select"), { ariaLabel: "Outage" });
  const legend = {
    staying: "Ready",
    lost: "lost",
    arriving: "replacement, on one node that it may take",
    pending: "stays Pending",
  };
  const picture = new Picture(data, legend, show, outageChoice);

  let shownKey;

  // Without an outage, the workload's worst.
  function show(key, outage) {
    const workload = picture.byKey.get(key);
    const own = impactsByKey.get(key) ?? [];
    const impact = outage ? (own.find((each) => each.outage === outage) ?? spared(outage)) : own[0];
    shownKey = key;
    const now = { title: "Now", pods: workload.pods };
    outageChoice.hidden = !impact;
    if (!impact) {
      const safe = make("p.faint", "No outage in this report affects it.");
      return picture.show(workload, outOfScope(data, workload) ?? safe, [now]);
    }

    const choices = [...new Set([...own.slice(0, MOST_OUTAGE_CHOICES), impact])];
    outageChoice.replaceChildren(
      ...choices.map(
        (each) => new Option(`Lose ${each.domain}: ${each.harm}`, "", false, each === impact),
      ),
    );
    outageChoice.onchange = () => show(key, choices[outageChoice.selectedIndex].outage);
    const dead = new Set(impact.outage.deadNodes);
    const story = make("p", badge(impact.harm, HARM_TONES[impact.harm]), ` ${impact.message}`);
    const after = {
      title: `If ${impact.domain} is lost`,
      dead,
      pods: podsAfterOutage(workload.pods, impact, dead),
    };
    picture.show(workload, story, [now, after]);
  }

  const first =
    impacts.find((impact) => impact.harm !== "recovers") ??
    impacts[0] ??
    data.findings.find((finding) => picture.byKey.has(workloadKey(finding))) ??
    picture.workloads.find((workload) => !outOfScope(data, workload));
  if (first) show(workloadKey(first), first.outage);
  const choose = (row) => {
    show(workloadKey(row), row.outage);
    jumpTo(picture.element);
  };
  // With the workload that it harms most, or else the one on show.
  const showOutage = (outage) => {
    const worst = impacts.find((impact) => impact.outage === outage);
    if (worst || shownKey) show(worst ? workloadKey(worst) : shownKey, outage);
  };
  return { element: picture.element, choose, showOutage, has: (row) => picture.byKey.has(workloadKey(row)) };
}

function showFinding(finding) {
  const fix = make("pre", finding.fix);
  const copy = button("button", "Copy", () => {
    getSelection().selectAllChildren(fix);
    // navigator.clipboard is missing from a page that is served without TLS.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (copy.textContent = "Copy"), COPIED_FOR_MS);
  });
  const advice = `Fix: ${finding.advice}`;
  return [finding.cause, finding.fix ? fold(advice, () => [fix, copy]) : make("p", advice)];
}

function findingTable(title, findings, picture) {
  const [namespace, workload] = workloadColumns(picture.choose);
  const columns = [
    badgeColumn("Severity", "severity", SEVERITY_TONES),
    namespace,
    // A manifest that was skipped has no pods to draw.
    { ...workload, show: (row) => (picture.has(row) ? workload.show(row) : row.workload) },
    textColumn("Finding", "name"),
    {
      title: "Cause and fix",
      kind: "prose",
      value: ({ cause, advice, fix }) => `${cause} ${advice} ${fix}`,
      show: showFinding,
    },
  ];
  return new Table(title, columns, findings, { empty: "None.", pageRows: 10 });
}

function outageTable(data, impactTable, picture) {
  const narrow = (outage) => {
    picture.showOutage(outage);
    impactTable.open(`if ${outage.domain} is lost`, (impact) => impact.outage === outage);
  };
  const columns = [
    {
      ...textColumn("If this is lost", "domain"),
      show: (outage) => button("link", showName(outage.domain), () => narrow(outage)),
    },
    badgeColumn("Verdict", "verdict", VERDICT_TONES),
    textColumn("Why", "message", "prose"),
    countColumn("Nodes", "nodes"),
    countColumn("Pods lost", "podsLost"),
    countColumn("Workloads dark", "dark", "bad"),
    countColumn("Pods Pending", "pending", "warning"),
    countColumn("Nodes lacking", "nodesLacking", "bad"),
  ];
  return new Table(`Outages by ${data.topologyKey}`, columns, data.outages, {
    empty: "None was tried.",
    pageRows: 6,
  });
}

// No placement can save a single replica, so those that one outage takes down share a row.
function foldSingles(impacts) {
  const isSingle = (impact) => impact.single && impact.harm === "dark";
  const byOutage = groupBy(impacts.filter(isSingle), (impact) => impact.outage);
  const folds = [...byOutage.values()].filter((singles) => singles.length > 1);
  const folded = new Set(folds.flat());
  const rowFor = (singles) => ({
    ...singles[0],
    singles,
    namespace: singles.every((each) => each.namespace === singles[0].namespace)
      ? singles[0].namespace
      : "",
    workload: `${number(singles.length)} single replicas`,
    pending: singles.filter((impact) => impact.pending).length,
  });
  return [...impacts.filter((impact) => !folded.has(impact)), ...folds.map(rowFor)];
}

function showSingles({ singles, pending }, choose) {
  const link = (impact) => button("link", workloadKey(impact), () => choose(impact));
  const fate = `Each goes dark${pending ? `, and ${number(pending)} left Pending` : ""}`;
  return fold(fate, () => commas(singles.map(link)));
}

function auditPage(data) {
  const impacts = unpackImpacts(data);
  const harmful = impacts.filter((impact) => impact.harm !== "recovers");
  const picture = auditPicture(data, impacts);
  const { choose } = picture;
  const who = workloadColumns(choose);
  const impactColumns = [
    badgeColumn("Harm", "harm", HARM_TONES),
    who[0],
    { ...who[1], show: (row) => (row.singles ? row.workload : who[1].show(row)) },
    textColumn("If this is lost", "domain"),
    {
      ...textColumn("What happens", "message", "prose"),
      show: (row) => (row.singles ? showSingles(row, choose) : row.message),
    },
  ];
  const impactTable = new Table("What an outage would harm", impactColumns, harmful, {
    empty: "Nothing.",
    pageRows: 10,
    merge: foldSingles,
  });
  const findings = findingTable("Findings", data.findings, picture);
  const harmTile = (label, tone, only, test) => [
    new Set(harmful.filter(test).map(workloadKey)).size,
    label,
    tone,
    () => impactTable.open(only, test),
  ];
  const findingTile = (label, severity) => [
    data.summary[severity],
    label,
    SEVERITY_TONES[severity],
    () => findings.open(severity, (finding) => finding.severity === severity),
  ];
  return [
    tiles([
      harmTile("workload(s) an outage takes down", "bad", "dark", (each) => each.harm === "dark"),
      harmTile("workload(s) left with Pending pods", "warning", "Pending", (each) => each.pending),
      findingTile("critical finding(s)", "critical"),
      findingTile("warning(s)", "warning"),
    ]),
    ...notices(data.notes, "warning"),
    outageTable(data, impactTable, picture).element,
    findings.element,
    picture.element,
    impactTable.element,
    ...(data.accepted.length ? [findingTable("Accepted", data.accepted, picture).element] : []),
  ];
}
