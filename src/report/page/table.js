// Tables to sort and filter. Only the rows on show are in the document, so 100,000 stay quick.
//
// A column has a `title` and a `value` of the row, by which it is filtered and sorted. It may have
// a `show` that draws the cell, an `order` to sort by instead, and a `kind`: number, list or prose.

const PAGE_ROWS = 25;
const MORE_ROWS = 100;
const LONGEST_UNBROKEN = 18;

const wordsOf = (text) =>
  text
    .toLowerCase()
    .split(/[\s/]+/)
    .filter(Boolean);

// The names in a sentence, without the punctuation around them.
const wordsInProse = (text) => text.match(/[\w-]+(\.[\w-]+)*/g) ?? [];

// Everything that the cluster has a name for, whether or not a table has a row of it.
function namesIn({ zones, nodes, workloads }) {
  const nodeNames = nodes.flatMap(([name]) => [name, firstPart(name)]);
  const others = workloads.flatMap(([namespace, title]) => [namespace, title.split("/").at(-1)]);
  return new Set([...zones, ...nodeNames, ...others].map((name) => name.toLowerCase()));
}

// Breaks names as little as lets the table fit its box. The style sheet says how each way does it.
function fitNames(box) {
  for (const way of ["whole", "parts", "anywhere"]) {
    box.dataset.names = way;
    if (box.scrollWidth <= box.clientWidth) return;
  }
}

class Table {
  static clusterNames = new Set();

  // `merge` gets the rows that pass the filter, and gives the ones to show for them.
  constructor(title, columns, rows, { empty, pageRows = PAGE_ROWS, merge = (all) => all } = {}) {
    Object.assign(this, { columns, rows, pageRows, merge });
    this.element = make("section", make("h2", title), make("p.faint", empty));
    if (!rows.length) return;
    this.entries = new Map();
    this.filter = searchBox("Filter");
    this.filter.oninput = () => this.draw();
    this.chip = button("button.chip", "", () => {
      this.narrow();
      this.filter.focus();
    });
    this.status = statusLine("span.faint");
    this.headings = columns.map((column) => this.heading(column));
    this.body = make("tbody");
    this.box = make("div.scroll", make("table", make("thead", make("tr", this.headings)), this.body));
    this.more = button("link.more", "Show more", () => giveFocus(this.addRows(MORE_ROWS)));
    this.element.replaceChildren(
      make("div.bar", make("h2", title), this.status, this.chip, this.filter),
      this.box,
      this.more,
    );
    this.narrow();
  }

  // Goes to the table. With a `test` it shows only the rows that pass, which `label` describes.
  open(label, test) {
    if (this.rows.length) this.narrow(label, test);
    jumpTo(this.element);
  }

  narrow(label, test = () => true) {
    this.passes = test;
    this.chip.hidden = !label;
    this.chip.textContent = `Only ${label} \u00d7`;
    this.filter.value = "";
    this.draw();
  }

  // What the filter looks in: all of a row's text, and the names in it.
  entry(row) {
    if (!this.entries.has(row)) {
      const textOf = (columns) => columns.map((column) => column.value(row)).join(" ");
      const named = this.columns.filter(({ kind }) => kind !== "prose" && kind !== "number");
      const text = textOf(this.columns).toLowerCase();
      const names = wordsOf(textOf(named));
      const sentences = textOf(this.columns.filter(({ kind }) => kind === "prose"));
      const prose = ` ${wordsInProse(sentences.toLowerCase()).join(" ")} `;
      this.entries.set(row, { text, prose, names: [...names, ...names.map(firstPart)] });
    }
    return this.entries.get(row);
  }

  // A whole name means that name, so node-1 is not node-10. Any other word may be part of anything.
  matcher(word) {
    const hasName = (row) => this.entry(row).names.includes(word);
    if (this.rows.some(hasName)) return hasName;
    if (!Table.clusterNames.has(word)) return (row) => this.entry(row).text.includes(word);
    // In a sentence, a zone called "a" cannot be told from the article.
    const isWord = (each) => each === word || firstPart(each) === word;
    return (row) => word !== "a" && this.entry(row).prose.split(" ").some(isWord);
  }

  draw() {
    const words = wordsOf(this.filter.value);
    const tests = words.map((word) => this.matcher(word));
    const hasPhrase = (row) =>
      words.length > 1 && this.entry(row).prose.includes(` ${words.join(" ")} `);
    const matches = (row) => tests.every((test) => test(row)) || hasPhrase(row);
    this.found = this.merge(this.rows.filter((row) => this.passes(row) && matches(row)));
    this.body.replaceChildren();
    this.addRows(this.pageRows);
  }

  // Returns the first that it adds.
  addRows(count) {
    const start = this.body.rows.length;
    const added = this.found.slice(start, start + count).map((row) => this.drawRow(row));
    this.body.append(...added);
    const [shown, found] = [start + added.length, this.found.length];
    const filtered = this.filter.value || !this.chip.hidden;
    const noun = !filtered ? "" : found === 1 ? " match" : " matches";
    this.status.textContent =
      filtered || shown < found ? `${number(shown)} of ${number(found)}${noun}` : "";
    this.more.hidden = shown === found;
    fitNames(this.box);
    return added[0];
  }

  drawRow(row) {
    const cell = ({ title, kind, value, show = value }) => {
      const shown = show(row);
      const content = make("div", !kind && typeof shown === "string" ? showName(shown) : shown);
      const element = make(kind ? `td.${kind}` : "td", content);
      // On a narrow screen a row is a card, in which each cell has its title beside it.
      element.dataset.title = title;
      // A long name may break anywhere, but a short one is not squeezed into doing so.
      const length = `${value(row)}`.length;
      if (!kind) element.style.setProperty("--least", `${Math.min(length, LONGEST_UNBROKEN)}ch`);
      return element;
    };
    return make("tr", this.columns.map(cell));
  }

  heading(column) {
    const heading = make(column.kind === "number" ? "th.number" : "th");
    heading.append(button("sort", column.title, () => this.sortBy(column, heading)));
    return heading;
  }

  sortBy(column, heading) {
    const first = column.kind === "number" ? "descending" : "ascending";
    const second = first === "ascending" ? "descending" : "ascending";
    const direction = heading.getAttribute("aria-sort") === first ? second : first;
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const keyOf = column.order ?? column.value;
    const compare = typeof keyOf(this.rows[0]) === "number" ? (a, b) => a - b : collator.compare;
    this.rows = this.rows
      .map((row) => [keyOf(row), row])
      .sort((a, b) => sign * compare(a[0], b[0]))
      .map((pair) => pair[1]);
    this.draw();
  }
}

const textColumn = (title, field, kind) => ({ title, kind, value: (row) => row[field] ?? "" });

function countColumn(title, field, tone) {
  const show = ({ [field]: count }) => {
    if (!count) return make("span.zero.faint", "0");
    return tone ? badge(number(count), tone) : number(count);
  };
  return { title, kind: "number", value: (row) => row[field], show };
}

// `tones` maps each value to its colour, worst first, and so gives the order too.
function badgeColumn(title, field, tones) {
  const ranks = Object.keys(tones);
  return {
    title,
    value: (row) => row[field],
    order: (row) => ranks.indexOf(row[field]),
    show: (row) => badge(row[field], tones[row[field]] ?? "plain"),
  };
}

// The namespace, and the workload as a link that puts it in the picture.
function workloadColumns(choose) {
  const show = (row) => button("link", showName(row.workload), () => choose(row));
  return [textColumn("Namespace", "namespace"), { ...textColumn("Workload", "workload"), show }];
}
