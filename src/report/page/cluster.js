// The whole cluster: each node's load before and after a plan, by zone.

const MOST_LOADS_IN_ZONE = 8;

const MARK_TONES = { freed: "good", "to be freed": "good", stays: "warning", guessed: "plain" };

const isFreed = (node) => node.marks.some((mark) => mark.endsWith("freed"));
const nodeKey = (name) => `Node/${name}`;

class Cluster {
  // `storyOf` gets a node's name, and gives what else the plan says of it. `marks` maps names to
  // what becomes of a node: "freed" or "to be freed", "stays", or "guessed" if its load is.
  constructor(data, afterTitle, storyOf, marks) {
    this.storyOf = storyOf;
    this.loads = data.loads;
    this.label = nodeLabeller(data.nodes);
    this.nodes = data.nodes.map(([name, zone, state], index) => ({
      name,
      zone: data.zones[zone] ?? "no zone",
      state,
      index,
      marks: marks.get(name) ?? [],
    }));
    this.byName = new Map(this.nodes.map((node) => [node.name, node]));
    this.resource = Object.assign(make("select"), { ariaLabel: "Resource" });
    this.resource.append(...Object.keys(this.loads).map((name) => new Option(name)));
    this.resource.value = this.scarcest();
    this.resource.onchange = () => this.draw();
    this.story = make("div.story");
    this.zones = make("div.zones");
    const { box, answer } = finder("node", [...this.byName.keys()], (name) => this.show(name));
    this.answer = answer;
    const key = (classes, text) => make("span", make(`span.swatch.${classes}`), ` ${text}`);
    this.element = make(
      "section",
      make("div.bar", make("h2", "Load on each node"), this.resource, box),
      answer,
      this.story,
      this.zones,
      make(
        "div.legend",
        key("before", "before"),
        key("after", afterTitle.toLowerCase()),
        make("span", "Requests, in percent of what the node can allocate"),
      ),
    );
    this.element.id = "cluster";
    this.element.hidden = !this.nodes.length;
    this.draw();
  }

  // The resource of which some node had the least to spare.
  scarcest() {
    const peak = (name) => this.loads[name].reduce((most, [before]) => Math.max(most, before), 0);
    return Object.keys(this.loads).reduce((a, b) => (peak(b) > peak(a) ? b : a));
  }

  // "cpu 80→45%, memory 12%, pods 9→5%"
  describe(name) {
    const node = this.byName.get(name);
    const part = ([resource, loads]) => `${resource} ${change(...loads[node.index])}%`;
    return node ? Object.entries(this.loads).map(part).join(", ") : "";
  }

  // A node that has left the cluster since has nothing to link to.
  link(name) {
    if (!this.byName.has(name)) return name;
    return Object.assign(
      button("link", showName(this.label(name)), () => this.open(name)),
      { title: name },
    );
  }

  open(name) {
    this.show(name);
    jumpTo(this.element);
  }

  show(name) {
    this.chosen = this.byName.get(name);
    this.answer.replaceChildren();
    const heading = make("p", make("b", name), ` in ${this.chosen.zone}: ${this.describe(name)}`);
    this.story.replaceChildren(make("div", heading, this.storyOf(name)));
    this.draw();
  }

  drawNode(node, [before, after]) {
    const bar = (side, percent) => {
      const filled = make(`div.${side}`);
      filled.style.width = `${Math.min(percent, 100)}%`;
      return filled;
    };
    const state = node.state ? [" ", badge(node.state, "warning")] : [];
    const marks = node.marks.map((mark) => [
      " ",
      button(`badge.${MARK_TONES[mark]}`, mark, () => this.open(node.name)),
    ]);
    return make(
      node === this.chosen ? "div.load.chosen" : "div.load",
      make("span.node-name", this.link(node.name), state, marks),
      make(before === after ? "span.figures" : "b.figures", `${change(before, after)}%`),
      make("div.meter", bar("before", before), bar("after", after)),
    );
  }

  // Of many nodes it leads with the chosen one, then all that are freed, then those that were to be
  // and stay, then those that change most, then the fullest.
  drawZone(name, nodes) {
    const load = (node) => this.loads[this.resource.value][node.index];
    const shift = (node) => Math.abs(load(node)[0] - load(node)[1]);
    const lead = (node) =>
      node === this.chosen ? 3 : isFreed(node) ? 2 : +node.marks.includes("stays");
    const most = Math.max(MOST_LOADS_IN_ZONE, nodes.filter((node) => lead(node) > 1).length);
    if (nodes.length > MOST_LOADS_IN_ZONE)
      nodes.sort((a, b) => lead(b) - lead(a) || shift(b) - shift(a) || load(b)[0] - load(a)[0]);
    const range = (side) => {
      const figures = nodes.map((node) => load(node)[side]);
      return `${[...new Set([Math.min(...figures), Math.max(...figures)])].join("\u2013")}%`;
    };
    const draw = (some) => some.map((node) => this.drawNode(node, load(node)));
    return make(
      "div.zone",
      make(
        "div.zone-name",
        make("b", name),
        make("span", [...new Set([range(0), range(1)])].join(" \u2192 ")),
      ),
      firstFew(nodes, most, draw),
    );
  }

  draw() {
    const zones = [...groupBy(this.nodes, (node) => node.zone)];
    zones.sort(([a], [b]) => collator.compare(a, b));
    this.zones.replaceChildren(...zones.map(([name, nodes]) => this.drawZone(name, nodes)));
  }
}
