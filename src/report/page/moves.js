// The moves of a plan.

const MOST_LANDINGS_NAMED = 2;
const MOST_STEERED_NAMED = 3;
const TONES_WORST_FIRST = ["bad", "warning", "plain", "good"];

// Gives each move its `ends` in the picture, and the `violation` that it is for. A planned landing is
// named if only one node is possible. Otherwise the plan goes on with one of them, which is `guessed`.
function linkMoves(data) {
  const byKey = groupBy(data.violations, workloadKey);
  data.moves.forEach((move, index) => {
    const near = [workloadKey(move), nodeKey(move.from)].flatMap((key) => byKey.get(key) ?? []);
    move.violation = near.find(
      (each) => each.strategy === move.strategy && each.rule === move.rule,
    );
    move.ends = data.ends[index];
    if (isPlanned(move) && move.toCount > 1) move.guessed = data.nodes[move.ends.to]?.[0];
  });
}

function moveTone({ miss, outcome }) {
  if (miss) return "bad";
  return { planned: "plain", landed: "good", removed: "good" }[outcome] ?? "warning";
}

function moveBadges(move) {
  return [
    [move.outcome, moveTone(move)],
    ...(move.method === "surge" ? [["surge", "good"]] : []),
    ...(move.goesDark ? [["goes dark", "bad"]] : []),
    ...(move.risk ? [["risk", "warning"]] : []),
  ];
}

function showPrediction({ to, toCount, toDomain, forAutoscaler, guessed }, cluster) {
  if (forAutoscaler) return "a new node";
  const where = toDomain && !to.includes(toDomain) ? ` in ${toDomain}` : "";
  const links = () => to.map((name) => cluster.link(name));
  if (toCount <= MOST_LANDINGS_NAMED) {
    const show = (name) => [cluster.link(name), name === guessed ? " (guessed)" : null];
    return [to.map((name, index) => [index ? " or " : null, show(name)]), where];
  }
  const unlisted = toCount - to.length;
  return fold(`any of ${counted(toCount, "node")}${where}`, () => [
    lines(links()),
    unlisted ? `and ${number(unlisted)} more that the report does not list` : null,
  ]);
}

function showLanding(move, cluster) {
  const links = (names) => lines(names.map((name) => cluster.link(name)));
  const predicted = move.toCount || move.forAutoscaler ? showPrediction(move, cluster) : null;
  const aside = (...content) => make("div.faint", content);
  let landing = [predicted, predicted && aside(move.certainty)];
  if (move.miss)
    landing = [
      cluster.link(move.landedOn ?? "nowhere"),
      predicted && aside("predicted: ", predicted),
    ];
  else if (move.landedOn) landing = cluster.link(move.landedOn);
  const steered = move.steeredFrom ?? [];
  return [
    landing,
    move.guessed && move.toCount > MOST_LANDINGS_NAMED
      ? aside("guessed: ", cluster.link(move.guessed))
      : null,
    move.steeredTo ? aside("nominated for ", cluster.link(move.steeredTo)) : null,
    steered.length ? aside("steered from ", firstFew(steered, MOST_STEERED_NAMED, links)) : null,
  ];
}

// Sentences, with what went wrong first.
function reasonsFor({ note, risk, makesRoomFor, violation, rule }) {
  let reason = rule;
  if (violation?.node) reason = `Its node is ${violation.detail} (${rule})`;
  else if (violation) reason = `${rule}: ${violation.detail}`;
  return [note, risk && `Risk: ${risk}`, makesRoomFor && `Makes room for ${makesRoomFor}`, reason].filter(Boolean);
}

function moveTable(moves, [namespace, workload], cluster) {
  const columns = [
    countColumn("Wave", "wave"),
    {
      title: "Outcome",
      kind: "badges",
      value: (move) =>
        moveBadges(move)
          .map(([text]) => text)
          .join(" "),
      order: (move) => `${TONES_WORST_FIRST.indexOf(moveTone(move))} ${move.outcome}`,
      show: (move) => moveBadges(move).map(([text, tone]) => [badge(text, tone), " "]),
    },
    namespace,
    {
      title: "Workload",
      value: (move) => `${move.workload} ${move.pod}`,
      show: (move) => [workload.show(move), make("div.faint", showName(move.pod))],
    },
    { ...textColumn("From", "from"), show: (move) => cluster.link(move.from) },
    {
      title: "To",
      value: (move) =>
        [
          move.landedOn ?? move.to,
          move.toDomain ?? [],
          move.certainty,
          move.guessed ? ["guessed", move.guessed] : move.toCount === 1 ? "named" : [],
        ]
          .flat()
          .join(" "),
      show: (move) => showLanding(move, cluster),
    },
    {
      title: "Why",
      kind: "prose",
      value: (move) => reasonsFor(move).join(" "),
      show: (move) => reasonsFor(move).map((reason) => make("p", reason)),
    },
  ];
  const missesFirst = [...moves].sort((a, b) => b.miss - a.miss);
  return new Table("Moves", columns, missesFirst, { empty: "No pod is moved.", pageRows: 10 });
}
