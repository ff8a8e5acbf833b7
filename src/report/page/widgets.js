// Tiles and tables. Text enters the page only as text nodes, never as markup.

const PAGE_ROWS = 25;
const collator = new Intl.Collator("en", { numeric: true });

// make("td.number", "3"): an element with classes, and children that are nodes or text.
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat())
    if (child !== null && child !== undefined) element.append(child);
  return element;
}

function button(classes, label, onclick) {
  return Object.assign(make(`button.${classes}`, label), { type: "button", onclick });
}

function searchBox(placeholder) {
  return Object.assign(make("input"), { type: "search", placeholder, ariaLabel: placeholder });
}

const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const badge = (text, tone) => make(`span.badge.${tone}`, text);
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

// Each tile is [count, label, tone when the count is not 0, the section that has the details].
// "(s)" in a label marks a plural.
function tiles(list) {
  const tile = ([count, label, tone, target]) =>
    button(
      count && tone ? `tile.${tone}` : "tile",
      [make("b", number(count)), label.replace("(s)", count === 1 ? "" : "s")],
      () => target.scrollIntoView(),
    );
  return make("div.tiles", list.map(tile));
}

const notices = (texts, tone) => texts.map((text) => make(`p.notice.${tone}`, text));

// A column has a `title` and a `value` of the row, by which it is filtered and sorted. It may have
// a `show` that draws the cell, an `order` to sort by instead, and a `kind`: number, list or prose.
// Only the rows on show are in the document, so a table of 100,000 stays quick.
function table(title, columns, rows, { empty, pageRows = PAGE_ROWS } = {}) {
  if (!rows.length) return make("section", make("h2", title), make("p.faint", empty));
  const filter = searchBox("Filter");
  const body = make("tbody");
  const status = make("span.faint");
  let sorted = rows;
  let limit = pageRows;
  const haystacks = new Map();

  function haystack(row) {
    if (!haystacks.has(row))
      haystacks.set(
        row,
        columns
          .map((column) => column.value(row))
          .join(" ")
          .toLowerCase(),
      );
    return haystacks.get(row);
  }

  function cell(column, row) {
    const content = column.show ? column.show(row) : String(column.value(row));
    return make(column.kind ? `td.${column.kind}` : "td", content);
  }

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = sorted.filter((row) => words.every((word) => haystack(row).includes(word)));
    const shown = found.slice(0, limit);
    body.replaceChildren(
      ...shown.map((row) =>
        make(
          "tr",
          columns.map((each) => cell(each, row)),
        ),
      ),
    );
    status.textContent =
      shown.length < rows.length ? `${number(shown.length)} of ${number(found.length)}` : "";
    if (words.length) status.append(found.length === 1 ? " match" : " matches");
    more.hidden = shown.length === found.length;
  }

  function sortBy(column, heading) {
    const first = column.kind === "number" ? "descending" : "ascending";
    const second = first === "ascending" ? "descending" : "ascending";
    const direction = heading.getAttribute("aria-sort") === first ? second : first;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const keyOf = column.order ?? column.value;
    const compare = typeof keyOf(rows[0]) === "number" ? (a, b) => a - b : collator.compare;
    sorted = rows
      .map((row) => [keyOf(row), row])
      .sort((a, b) => sign * compare(a[0], b[0]))
      .map((pair) => pair[1]);
    draw();
  }

  const headings = columns.map((column) => {
    const heading = make(column.kind === "number" ? "th.number" : "th");
    heading.append(button("sort", column.title, () => sortBy(column, heading)));
    return heading;
  });
  const more = button("link", "Show more", () => {
    limit += 4 * PAGE_ROWS;
    draw();
  });
  filter.oninput = () => {
    limit = pageRows;
    draw();
  };
  draw();
  return make(
    "section",
    make("div.bar", make("h2", title), status, filter),
    make("div.scroll", make("table", make("thead", make("tr", headings)), body)),
    more,
  );
}

const textColumn = (title, field, kind) => ({ title, kind, value: (row) => row[field] ?? "" });

function countColumn(title, field, tone) {
  const show = (row) => (row[field] && tone ? badge(number(row[field]), tone) : number(row[field]));
  return { title, kind: "number", value: (row) => row[field], show };
}

// `tones` maps each value to its colour, worst first, and so gives the order too.
function badgeColumn(title, field, tones, otherwise = "plain") {
  const ranks = Object.keys(tones);
  return {
    title,
    value: (row) => row[field],
    order: (row) => ranks.indexOf(row[field]),
    show: (row) => badge(row[field], tones[row[field]] ?? otherwise),
  };
}

// The namespace, and the workload as a link that puts it in the picture.
function workloadColumns(choose) {
  const show = (row) => button("link", row.workload, () => choose(row));
  return [textColumn("Namespace", "namespace"), { ...textColumn("Workload", "workload"), show }];
}
