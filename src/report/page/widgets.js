// The small parts of a page. Text enters it only as text nodes, never as markup.

const collator = new Intl.Collator("en", { numeric: true });

// make("td.number", "3"): an element with classes, and children that are nodes, text or lists.
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity))
    if (child !== null && child !== undefined) element.append(child);
  return element;
}

function button(classes, label, onclick) {
  return Object.assign(make(`button.${classes}`, label), { type: "button", onclick });
}

function searchBox(placeholder) {
  return Object.assign(make("input"), { type: "search", placeholder, ariaLabel: placeholder });
}

// Text that a screen reader speaks when it changes.
const statusLine = (selector) => Object.assign(make(selector), { role: "status" });

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const change = (before, after) => (before === after ? `${before}` : `${before}\u2192${after}`);
const badge = (text, tone) => make(`span.badge.${tone}`, text);
const notices = (texts, tone) => texts.map((text) => make(`p.notice.${tone}`, text));
const lines = (items) => items.map((item) => make("div", item));
const commas = (items) => items.map((item, index) => (index ? [", ", item] : item));
// A name, which a table keeps on one line if it can, and otherwise breaks between its parts.
const showName = (name) =>
  make(
    "span.name",
    name.split(/(?<=[/.])/).map((part, index) => (index ? [make("wbr"), part] : part)),
  );
const firstPart = (name) => name.split(".")[0];
const workloadKey = (row) => (row.namespace ? `${row.namespace}/${row.workload}` : row.workload);

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

// Gives a function from a node's name to its label. ip-10-0-1-7.eu-west-1.compute.internal goes by
// its first part, unless another node has that too, or it is the start of an address.
function nodeLabeller(nodes) {
  const names = nodes.map(([name]) => name);
  const labels = new Map();
  for (const [first, alike] of groupBy(names, firstPart))
    if (alike.length === 1 && /\D/.test(first)) labels.set(alike[0], first);
  return (name) => labels.get(name) ?? name;
}

// Says in a notice what `-n` or `-f` has confined the report to.
function scopeNotices({ namespace, manifests }) {
  if (manifests) {
    const files = manifests.map((path) => (path === "-" ? "stdin" : path)).join(", ");
    const text = `This is the cluster once ${files} is applied. Only those workloads are reported on.`;
    return notices([text], "plain");
  }
  return notices(namespace ? [`Only namespace ${namespace} is reported on.`] : [], "plain");
}

// The keyboard goes on from this element.
function giveFocus(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

function jumpTo(element) {
  giveFocus(element);
  element.scrollIntoView();
}

// A label that opens. `draw` makes what is inside, and is not called until then.
function fold(label, draw) {
  const summary = make("summary", label);
  const details = make("details", summary);
  summary.addEventListener("click", () => details.append(make("div", draw())), { once: true });
  return details;
}

// Draws the first `most` items, and the rest in a fold. `draw` gets a list of items.
function firstFew(items, most, draw) {
  const rest = items.slice(most);
  if (!rest.length) return draw(items);
  return [draw(items.slice(0, most)), fold(`and ${number(rest.length)} more`, () => draw(rest))];
}

// Each tile is [count, label, tone when the count is not 0, what a click does].
// "(s)" in a label marks a plural.
function tiles(list) {
  const tile = ([count, label, tone, onclick]) =>
    button(
      count && tone ? `tile.${tone}` : "tile",
      [make("b", number(count)), label.replace("(s)", count === 1 ? "" : "s")],
      onclick,
    );
  return make("div.tiles", list.map(tile));
}
