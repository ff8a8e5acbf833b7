// One workload's pods on zones and nodes, twice: before and after. A side is a list of pods, each
// [node, state], where node -1 is Pending. In a large cluster the nodes that matter come first, and
// the rest are folded away.

const ALL_NODES_UP_TO = 18;
const MOST_ZONES = 12;
const MOST_NODES_IN_ZONE = 8;
const MOST_PODS_ON_NODE = 12;

const POD_MARKS = {
  staying: " ",
  unready: "!",
  leaving: "\u2212",
  arriving: "+",
  guessed: "+",
  lost: "\u00d7",
  pending: "?",
};

const isUnchanged = (state) => state === "staying" || state === "unready";

class Picture {
  // `legend` maps pod states to what they mean here. `onChoice` gets a workload's key.
  constructor(data, legend, onChoice, ...controls) {
    this.legend = { ...legend, unready: "not Ready" };
    this.nodes = data.nodes;
    this.label = nodeLabeller(data.nodes);
    this.zoneNames = data.zones;
    this.nodesByZone = groupBy(data.nodes.keys(), (node) => data.nodes[node][1]);
    this.workloads = data.workloads.map(([namespace, workload, ready, unready], index) => ({
      index,
      namespace,
      workload,
      pods: [
        ...ready.map((node) => [node, "staying"]),
        ...unready.map((node) => [node, "unready"]),
      ],
    }));
    this.byKey = new Map(this.workloads.map((each) => [workloadKey(each), each]));
    this.title = make("h2");
    this.story = make("div.story");
    this.panels = make("div.panels");
    const { box, answer } = finder("workload", [...this.byKey.keys()], onChoice);
    this.answer = answer;
    const entries = Object.entries(this.legend).map(([state, text]) =>
      make("span", this.podMark(state), ` ${text}`),
    );
    this.element = make(
      "section",
      make("div.bar", this.title, controls, box),
      answer,
      this.story,
      this.panels,
      make("div.legend", entries),
    );
    this.element.id = "picture";
    this.element.hidden = true;
  }

  podMark(state) {
    const mark = make(`span.pod.${state}`, POD_MARKS[state]);
    return Object.assign(mark, { title: this.legend[state], role: "img" });
  }

  podMarks(pods) {
    const states = pods.map(([, state]) => state);
    states.sort((a, b) => (a === "staying") - (b === "staying"));
    return firstFew(states, MOST_PODS_ON_NODE, (some) => some.map((state) => this.podMark(state)));
  }

  // The zones and nodes to draw, the same on both sides: what changes, then what is in use.
  layout(sides) {
    const weights = new Map();
    for (const [node, state] of sides.flatMap((side) => side.pods))
      if (node >= 0) weights.set(node, (weights.get(node) ?? 0) + (isUnchanged(state) ? 1 : 1000));
    const weightOf = (node) => weights.get(node) ?? 0;
    const small = this.nodes.length <= ALL_NODES_UP_TO;
    const zones = [...this.nodesByZone].map(([zone, all]) => {
      const used = small ? all : all.filter(weightOf).sort((a, b) => weightOf(b) - weightOf(a));
      const shown = small ? all : used.slice(0, MOST_NODES_IN_ZONE).sort((a, b) => a - b);
      const weight = used.reduce((sum, node) => sum + weightOf(node), 0);
      return { name: this.zoneNames[zone] ?? "no zone", all, shown, weight };
    });
    zones.sort((a, b) => b.weight - a.weight);
    const byName = (some) => some.sort((a, b) => collator.compare(a.name, b.name));
    return [...byName(zones.slice(0, MOST_ZONES)), ...byName(zones.slice(MOST_ZONES))];
  }

  drawNode(node, pods, dead) {
    const [name, , state] = this.nodes[node];
    const label = make(
      "span.node-name",
      this.label(name),
      state ? [" ", badge(state, "warning")] : [],
    );
    label.title = name;
    return make(dead ? "div.node.dead" : "div.node", label, this.podMarks(pods));
  }

  drawZone({ name, all, shown }, podsByNode, dead) {
    const podsOn = (node) => podsByNode.get(node) ?? [];
    const left = (nodes) => nodes.flatMap(podsOn).filter(([, state]) => state !== "lost").length;
    const draw = (nodes) => nodes.map((node) => this.drawNode(node, podsOn(node), dead.has(node)));
    const down = all.every((node) => dead.has(node));
    const rest = all.filter((node) => !shown.includes(node));
    rest.sort((a, b) => podsOn(b).length - podsOn(a).length);
    const others = counted(rest.length, shown.length ? "other node" : "node");
    const label = `${left(rest) ? number(left(rest)) : "none"} on ${others}`;
    return make(
      down ? "div.zone.dead" : "div.zone",
      make(
        "div.zone-name",
        make("b", name),
        make("span", down ? "lost" : counted(left(all), "pod")),
      ),
      draw(shown),
      rest.length ? fold(label, () => draw(rest)) : null,
    );
  }

  drawSide({ title, pods, dead = new Set() }, zones) {
    const podsByNode = groupBy(pods, ([node]) => node);
    const waiting = (podsByNode.get(-1) ?? []).map(([node]) => [node, "pending"]);
    const box = (zone) => this.drawZone(zone, podsByNode, dead);
    const pending = [make("b", `${number(waiting.length)} Pending `), this.podMarks(waiting)];
    return make(
      "div",
      make("h3", title),
      firstFew(zones, MOST_ZONES, (some) => make("div.zones", some.map(box))),
      waiting.length ? make("div.zone.waiting", pending) : null,
    );
  }

  // `story` is what is said above. Each side has a `title`, `pods` and perhaps `dead` nodes.
  show({ namespace, workload }, story, sides) {
    const zones = this.layout(sides);
    this.answer.replaceChildren();
    this.title.replaceChildren(workload, namespace ? make("span.faint", ` in ${namespace}`) : "");
    this.story.replaceChildren(make("div", story));
    this.panels.replaceChildren(...sides.map((side) => this.drawSide(side, zones)));
    this.element.hidden = false;
  }
}

// What to say of a workload that `-n` or `-f` has kept out of the report, or null if it is in.
function outOfScope(data, { namespace, index }) {
  if (data.covered && !data.covered.includes(index))
    return notices(["Not examined: the manifests do not concern it."], "warning");
  if (!data.namespace || data.namespace === namespace) return null;
  const text = `Not examined: this report covers only namespace ${data.namespace}.`;
  return notices([text], "warning");
}
