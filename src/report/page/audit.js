// The page of an audit.

const HARM_TONES = {
  dark: "bad",
  gone: "bad",
  pending: "warning",
  "below-budget": "warning",
  preempted: "warning",
  preempts: "warning",
  "not-replaced": "warning",
  recovers: "good",
};
const SEVERITY_TONES = { critical: "bad", warning: "warning", info: "plain" };
const MOST_OUTAGE_CHOICES = 200;

// Worst first, over all outages. A single replica always goes dark with its node, so those are last.
function unpackImpacts(data) {
  const ranks = Object.keys(HARM_TONES);
  const impacts = data.outages.flatMap((outage) =>
    outage.impacts.map(
      ([index, harm, message, ready, readyLeft, pending, landings, preempted]) => ({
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
    ...Array.from({ length: impact.pending }, () => [-1, "pending"]),
  ];
}

function auditPicture(data, impacts) {
  const impactsByKey = groupBy(impacts, workloadKey);
  const outageChoice = Object.assign(make("select"), { ariaLabel: "Outage" });
  const legend = {
    staying: "Ready",
    lost: "lost",
    arriving: "replacement",
    pending: "stays Pending",
  };
  const picture = new Picture(data, legend, show, outageChoice);

  // Without an outage, the workload's worst.
  function show(key, outage) {
    const workload = picture.byKey.get(key);
    const own = impactsByKey.get(key) ?? [];
    const impact = own.find((each) => each.outage === outage) ?? own[0];
    const now = { title: "Now", pods: workload.pods };
    outageChoice.hidden = !impact;
    if (!impact) {
      const spared = make("p.faint", "No outage in this report affects it.");
      return picture.show(workload, outOfScope(data, workload) ?? spared, [now]);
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
    data.findings[0] ??
    picture.workloads.find((workload) => !outOfScope(data, workload));
  if (first) show(workloadKey(first), first.outage);
  const choose = (row) => {
    show(workloadKey(row), row.outage);
    jumpTo(picture.element);
  };
  return [picture.element, choose];
}

function showFinding(finding) {
  const fix = make("pre", finding.fix);
  const copy = button("button", "Copy", () => {
    getSelection().selectAllChildren(fix);
    // navigator.clipboard is missing from a page that is served without TLS.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
  const advice = `Fix: ${finding.advice}`;
  return [finding.cause, finding.fix ? fold(advice, () => [fix, copy]) : make("p", advice)];
}

function outageTable(data, impactTable) {
  const narrow = (outage) =>
    impactTable.open(`if ${outage.domain} is lost`, (impact) => impact.outage === outage);
  const columns = [
    {
      ...textColumn("If this is lost", "domain"),
      show: (outage) => button("link", outage.domain, () => narrow(outage)),
    },
    countColumn("Nodes", "nodes"),
    countColumn("Pods lost", "podsLost"),
    countColumn("Workloads dark", "dark", "bad"),
    countColumn("Pods gone for good", "gone", "bad"),
    countColumn("Pods Pending", "pending", "warning"),
    countColumn("Below budget", "belowBudget", "warning"),
    countColumn("Pods preempted", "preempted", "warning"),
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
    namespace: "",
    workload: `${number(singles.length)} single replicas`,
    message: singles.map(workloadKey).join(" "),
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
  const [picture, choose] = auditPicture(data, impacts);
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
  const findingColumns = [
    badgeColumn("Severity", "severity", SEVERITY_TONES),
    ...who,
    textColumn("Finding", "name"),
    { ...textColumn("Cause and fix", "cause", "prose"), show: showFinding },
  ];
  const impactTable = new Table("What an outage would harm", impactColumns, foldSingles(harmful), {
    empty: "Nothing.",
    pageRows: 10,
  });
  const findingTable = new Table("Findings", findingColumns, data.findings, {
    empty: "None.",
    pageRows: 10,
  });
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
    () => findingTable.open(severity, (finding) => finding.severity === severity),
  ];
  return [
    tiles([
      harmTile("workload(s) an outage takes down", "bad", "dark", (each) => each.harm === "dark"),
      harmTile("workload(s) left with Pending pods", "warning", "Pending", (each) => each.pending),
      findingTile("critical finding(s)", "critical"),
      findingTile("warning(s)", "warning"),
    ]),
    ...notices(data.namespace ? [`Only namespace ${data.namespace} is reported on.`] : [], "plain"),
    ...notices(data.notes, "warning"),
    picture,
    findingTable.element,
    outageTable(data, impactTable).element,
    impactTable.element,
  ];
}
