// One workload's pods on zones and nodes, twice: before and after. A side is a list of pods, each
// [node, state], where node -1 is Pending. In a large cluster only the nodes that matter are drawn.

const ALL_NODES_UP_TO = 18;
const MOST_ZONES = 12;
const MOST_NODES_IN_ZONE = 8;
const MOST_PODS_ON_NODE = 12;
const MOST_CHOICES = 50;

const POD_MARKS = { staying: " ", leaving: "\u2212", arriving: "+", lost: "\u00d7", pending: "?" };

function podMark(state) {
  return Object.assign(make(`span.pod.${state}`, POD_MARKS[state]), { title: state });
}

function podMarks(pods) {
  const changedFirst = [...pods].sort((a, b) => (a[1] === "staying") - (b[1] === "staying"));
  const marks = changedFirst.slice(0, MOST_PODS_ON_NODE).map(([, state]) => podMark(state));
  const rest = pods.length - marks.length;
  return rest ? [...marks, `+${number(rest)}`] : marks;
}

class Picture {
  // `legend` maps pod states to what they mean here. `onChoice` gets a workload's key.
  constructor(data, legend, onChoice, ...controls) {
    this.nodes = data.nodes;
    this.zoneNames = data.zones;
    this.nodesByZone = groupBy(data.nodes.keys(), (node) => data.nodes[node][1]);
    this.workloads = data.workloads.map(([namespace, workload, pods]) => ({
      namespace,
      workload,
      pods,
    }));
    this.byKey = new Map(this.workloads.map((each) => [workloadKey(each), each]));
    this.title = make("h2");
    this.story = make("div");
    this.panels = make("div.panels");
    const entries = Object.entries(legend).map(([state, text]) =>
      make("span", podMark(state), ` ${text}`),
    );
    this.element = make(
      "section",
      make("div.bar", this.title, controls, this.chooser(onChoice)),
      this.story,
      this.panels,
      make("div.legend", entries),
    );
    this.element.id = "picture";
    this.element.hidden = true;
  }

  chooser(onChoice) {
    const keys = [...this.byKey.keys()];
    const input = searchBox("Find a workload");
    const choices = Object.assign(make("datalist"), { id: "workloads" });
    const matching = () =>
      keys.filter((key) => key.toLowerCase().includes(input.value.toLowerCase()));
    const offer = () =>
      choices.replaceChildren(
        ...matching()
          .slice(0, MOST_CHOICES)
          .map((key) => new Option(key)),
      );
    input.setAttribute("list", choices.id);
    input.onfocus = input.oninput = offer;
    input.onchange = () => {
      const key = this.byKey.has(input.value) ? input.value : input.value && matching()[0];
      if (!key) return;
      input.value = "";
      onChoice(key);
    };
    return [input, choices];
  }

  // The zones and nodes to draw, the same on both sides: what changes, then what is in use.
  layout(sides) {
    const weights = new Map();
    for (const [node, state] of sides.flatMap((side) => side.pods))
      if (node >= 0) weights.set(node, (weights.get(node) ?? 0) + (state === "staying" ? 1 : 1000));
    const weightOf = (node) => weights.get(node) ?? 0;
    const small = this.nodes.length <= ALL_NODES_UP_TO;
    const zones = [...this.nodesByZone].map(([zone, all]) => {
      const used = small ? all : all.filter(weightOf).sort((a, b) => weightOf(b) - weightOf(a));
      const shown = small ? all : used.slice(0, MOST_NODES_IN_ZONE).sort((a, b) => a - b);
      const weight = used.reduce((sum, node) => sum + weightOf(node), 0);
      return { name: this.zoneNames[zone] ?? "no zone", all, shown, weight };
    });
    zones.sort((a, b) => b.weight - a.weight);
    return zones.slice(0, MOST_ZONES).sort((a, b) => collator.compare(a.name, b.name));
  }

  drawNode(node, pods, dead) {
    const [name, , state] = this.nodes[node];
    const label = make("span.node-name", name, state ? [" ", badge(state, "warning")] : []);
    return make(dead ? "div.node.dead" : "div.node", label, podMarks(pods));
  }

  drawZone({ name, all, shown }, podsByNode, dead) {
    const podsOn = (node) => podsByNode.get(node) ?? [];
    const running = (nodes) => nodes.flatMap(podsOn).filter(([, state]) => state !== "lost").length;
    const down = all.every((node) => dead.has(node));
    const hiddenPods = running(all) - running(shown);
    const others = counted(all.length - shown.length, shown.length ? "other node" : "node");
    const rest = `${hiddenPods ? number(hiddenPods) : "none"} on ${others}`;
    return make(
      down ? "div.zone.dead" : "div.zone",
      make(
        "div.zone-name",
        make("b", name),
        make("span", down ? "lost" : counted(running(all), "pod")),
      ),
      shown.map((node) => this.drawNode(node, podsOn(node), dead.has(node))),
      all.length > shown.length ? make("p.faint", rest) : null,
    );
  }

  drawSide({ title, pods, dead = new Set() }, zones) {
    const podsByNode = groupBy(pods, ([node]) => node);
    const waiting = (podsByNode.get(-1) ?? []).map(([node]) => [node, "pending"]);
    const boxes = zones.map((zone) => this.drawZone(zone, podsByNode, dead));
    if (waiting.length)
      boxes.push(
        make(
          "div.zone.waiting",
          make("b", `${number(waiting.length)} Pending `),
          podMarks(waiting),
        ),
      );
    const hidden = this.nodesByZone.size - zones.length;
    const rest = hidden ? make("p.faint", `and ${counted(hidden, "more domain")}`) : null;
    return make("div", make("h3", title), make("div.zones", boxes), rest);
  }

  // `story` is a list of paragraphs, and each side has a `title`, `pods` and perhaps `dead` nodes.
  show({ namespace, workload }, story, sides) {
    const zones = this.layout(sides);
    this.title.replaceChildren(workload, namespace ? make("span.faint", ` in ${namespace}`) : "");
    this.story.replaceChildren(...story);
    this.panels.replaceChildren(...sides.map((side) => this.drawSide(side, zones)));
    this.element.hidden = false;
  }
}
