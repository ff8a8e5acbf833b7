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

class Table {
  constructor(title, columns, rows, { empty, pageRows = PAGE_ROWS } = {}) {
    Object.assign(this, { columns, rows, pageRows });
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
    this.more = button("link.more", "Show more", () => giveFocus(this.addRows(MORE_ROWS)));
    this.element.replaceChildren(
      make("div.bar", make("h2", title), this.status, this.chip, this.filter),
      make("div.scroll", make("table", make("thead", make("tr", this.headings)), this.body)),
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
      this.entries.set(row, { text, names: [...names, ...names.map(firstPart)] });
    }
    return this.entries.get(row);
  }

  // A whole name means that name, so node-1 is not node-10. Any other word may be part of anything.
  matcher(word) {
    const hasName = (row) => this.entry(row).names.includes(word);
    return this.rows.some(hasName) ? hasName : (row) => this.entry(row).text.includes(word);
  }

  draw() {
    const tests = [this.passes, ...wordsOf(this.filter.value).map((word) => this.matcher(word))];
    this.found = this.rows.filter((row) => tests.every((test) => test(row)));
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
      shown < this.rows.length ? `${number(shown)} of ${number(found)}${noun}` : "";
    this.more.hidden = shown === found;
    return added[0];
  }

  drawRow(row) {
    const cell = ({ title, kind, value, show = value }) => {
      const content = make("div", show(row));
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
  const show = (row) => button("link", row.workload, () => choose(row));
  return [textColumn("Namespace", "namespace"), { ...textColumn("Workload", "workload"), show }];
}
