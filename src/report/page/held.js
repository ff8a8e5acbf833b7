// The pods that a plan holds.

const MOST_PODS_NAMED = 3;

// A report has a pod under each strategy that wanted it moved. Here it has one row, with all its
// `blocks` and `steps`, which it shares with those of its workload that are held just the same.
function heldOnce(held) {
  // An entry that names no pod is about replacements that a dry run only imagines.
  const entries = held.flatMap((entry) =>
    entry.pods.length ? entry.pods.map((pod) => ({ ...entry, pod })) : [entry],
  );
  const byPod = groupBy(entries, (entry) => `${entry.namespace}/${entry.pod ?? entry.workload}`);
  const rows = new Map();
  for (const own of byPod.values()) {
    const { namespace, workload, pod } = own[0];
    const all = own.flatMap((entry) => [entry, ...(entry.also ?? [])]);
    const blocks = new Map(all.map((each) => [`${each.reason} ${each.message}`, each]));
    const steps = new Set(own.map((entry) => entry.next).filter(Boolean));
    const key = JSON.stringify([namespace, workload, [...blocks.keys(), ...steps].sort()]);
    if (!rows.has(key))
      rows.set(key, {
        namespace,
        workload,
        blocks: [...blocks.values()],
        steps: [...steps],
        pods: [],
      });
    if (pod) rows.get(key).pods.push(pod);
  }
  return [...rows.values()];
}

function showHold({ blocks, steps }) {
  return [
    blocks.map(({ reason, message }) => make("p", badge(reason, "warning"), ` ${message}`)),
    steps.map((step) => make("p", make("b", "Next: "), step)),
  ];
}

function heldTable(rows, who) {
  const words = ({ blocks, steps }) =>
    [...blocks.flatMap(({ reason, message }) => [reason, message]), ...steps].join(" ");
  const columns = [
    ...who,
    {
      title: "Pods",
      kind: "list",
      value: (row) => row.pods.join(" "),
      order: (row) => row.pods.length,
      show: (row) => firstFew(row.pods, MOST_PODS_NAMED, (some) => commas(some.map(showName))),
    },
    { title: "Why", kind: "prose", value: words, show: showHold },
  ];
  return new Table("Held", columns, rows, { empty: "No pod is held.", pageRows: 10 });
}
