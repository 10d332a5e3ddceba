// A sortable table that builds only the rows in sight, so its length costs nothing. Each row has
// a `key`. One whose words wrap counts as tall as it was when last drawn.

const SPARE_ROWS = 12;
const compareText = new Intl.Collator("en", { numeric: true }).compare;

class Table {
  #body = element("tbody");
  #head = element("tr");
  #empty = element("p", { className: "empty" });
  #columns = [];
  #given = [];
  #rows = [];
  #order = null;
  #selected = null;
  #first = 0;
  #taller = new Map(); // pixels beyond the usual height, by the row's place
  #pane;
  #table;
  #scroller;
  #rowHeight;
  #onPick;

  constructor(pane, onPick, rowHeight = 27) {
    this.#pane = pane;
    this.#onPick = onPick;
    this.#rowHeight = rowHeight;
    this.#table = element("table", { role: "grid" }, element("thead", {}, this.#head), this.#body);
    this.#scroller = element("div", { className: "rows", tabIndex: 0 }, this.#table, this.#empty);
    this.#scroller.role = "group";
    this.#scroller.ariaLabel = this.#table.ariaLabel = pane.querySelector("h2").textContent;
    pane.append(this.#scroller);
    this.#scroller.addEventListener("keydown", (event) => this.#onKey(event));
    this.#scroller.addEventListener("scroll", () => {
      if (this.#first !== this.#firstWanted()) this.draw();
    });
    new ResizeObserver(() => this.draw()).observe(this.#scroller);
  }

  /** A column has a `title` and a `cell`, and may have a `className` and a `key` to sort by. */
  setColumns(columns) {
    this.#columns = columns;
    this.#given = this.#rows = [];
    const kept = columns.find(({ title }) => title === this.#order?.column.title);
    this.#order = kept ? { ...this.#order, column: kept } : null;
    this.#head.replaceChildren(
      ...columns.map((column) => {
        const button = element("button", { onclick: () => this.#turn(column) }, column.title);
        if (column.name) button.title = button.ariaLabel = column.name;
        return element("th", { scope: "col", className: column.className ?? "" }, button);
      }),
    );
  }

  /** Other rows than before start at the top, unless the table is to `stay` where it is. */
  setRows(rows, total, emptyNote, stay = false) {
    this.#pane.querySelector(".count").textContent = shareOf(rows.length, total);
    this.#empty.textContent = emptyNote;
    this.#empty.hidden = rows.length > 0;
    if (rows === this.#given) return;
    const same = rows.length === this.#given.length && rows.every((r, i) => r === this.#given[i]);
    this.#given = rows;
    // The same rows may need another order: the slider changes an entity's count of mentions.
    this.#sort(stay || same);
  }

  /** From the smallest up, by the column of that title. Null gives the rows' own order. */
  sortBy(title) {
    const column = this.#columns.find((each) => each.title === title);
    this.#order = column ? { column, sign: 1 } : null;
    this.#sort();
  }

  /** The selected row's place, as "2 of 7". */
  get position() {
    return `${formatNumber(this.#rows.indexOf(this.#selected) + 1)} of ${formatNumber(this.#rows.length)}`;
  }

  get length() {
    return this.#rows.length;
  }

  /** The row so many places from the selected one. With `around`, the first follows the last. */
  neighbour(places, { around = false } = {}) {
    const at = this.#rows.indexOf(this.#selected) + places;
    return around ? this.#rows.at(at % this.#rows.length) : this.#rows[at];
  }

  select(row) {
    const at = row === this.#selected ? -1 : this.#rows.indexOf(row);
    const node = () => byId(`${this.#pane.id}-${at}`);
    this.#selected = row;
    this.draw();
    if (at < 0) return;
    if (!node()) {
      this.#scroller.scrollTop = this.#topOf(at);
      this.draw();
    }
    if (node()) scrollWithin(this.#scroller, node(), this.#head.offsetHeight);
  }

  /** Pick the row so many places from the selected one. */
  step(places) {
    const from = this.#rows.indexOf(this.#selected);
    const to = Math.max(0, Math.min(this.#rows.length - 1, from + places));
    if (this.#rows.length && to !== from) this.#onPick(this.#rows[to]);
  }

  draw() {
    const inSight = Math.ceil(this.#scroller.clientHeight / this.#rowHeight);
    this.#first = this.#firstWanted();
    const rows = this.#rows.slice(this.#first, this.#first + inSight + 3 * SPARE_ROWS);
    this.#scroller.removeAttribute("aria-activedescendant");
    this.#table.ariaRowCount = this.#rows.length + 1;
    const nodes = rows.map((row, at) => this.#rowNode(row, this.#first + at));
    const below = this.#topOf(this.#rows.length) - this.#topOf(this.#first + rows.length);
    this.#body.replaceChildren(
      this.#spacer(this.#topOf(this.#first)),
      ...nodes,
      this.#spacer(below),
    );
    nodes.forEach(({ offsetHeight }, at) => {
      if (offsetHeight > this.#rowHeight)
        this.#taller.set(this.#first + at, offsetHeight - this.#rowHeight);
      else this.#taller.delete(this.#first + at);
    });
  }

  #topOf(place) {
    let top = place * this.#rowHeight;
    for (const [at, more] of this.#taller) if (at < place) top += more;
    return top;
  }

  #firstWanted() {
    const { scrollTop } = this.#scroller;
    const top = firstIndex(this.#rows, (_, at) => this.#topOf(at + 1) > scrollTop);
    return Math.max(0, Math.floor(top / SPARE_ROWS) - 1) * SPARE_ROWS;
  }

  #spacer(height) {
    const node = element("tr", { ariaHidden: "true" });
    node.style.height = `${height}px`;
    return node;
  }

  #rowNode(row, at) {
    const cells = this.#columns.map(({ cell, hint, className = "" }) => {
      const node = element("td", { className }, ...[cell(row)].flat());
      node.title = hint?.(row) ?? node.textContent;
      return node;
    });
    const node = element("tr", { id: `${this.#pane.id}-${at}`, ariaRowIndex: at + 2 }, ...cells);
    node.onclick = () => this.#onPick(row);
    node.className = row.review ?? "";
    node.style.height = `${this.#rowHeight}px`;
    node.ariaSelected = row === this.#selected;
    if (row === this.#selected) this.#scroller.setAttribute("aria-activedescendant", node.id);
    return node;
  }

  #turn(column) {
    const again = this.#order?.column === column;
    this.#order = { column, sign: again ? -this.#order.sign : column.largestFirst ? -1 : 1 };
    this.#sort();
  }

  #sort(stay = false) {
    const { column, sign } = this.#order ?? {};
    this.#columns.forEach((each, at) => {
      const direction = sign > 0 ? "ascending" : "descending";
      this.#head.children[at].ariaSort = each === column ? direction : null;
    });
    this.#rows = this.#given;
    if (column) {
      const compare = (a, b) => (typeof a === "string" ? compareText(a, b) : a - b);
      // Rows with no value go last in either direction.
      this.#rows = this.#given
        .map((row) => [column.key(row), row])
        .sort(([a], [b]) => (a === null) - (b === null) || sign * compare(a, b))
        .map(([, row]) => row);
    }
    if (!stay) this.#scroller.scrollTop = 0;
    if (!stay) this.#taller.clear();
    this.#selected = this.#rows.find(({ key }) => key === this.#selected?.key) ?? null;
    this.draw();
  }

  #onKey(event) {
    const page = Math.floor(this.#scroller.clientHeight / this.#rowHeight) - 1;
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const places = { ...moves, End: Infinity, Home: -Infinity }[event.key];
    if (places === undefined) return;
    event.preventDefault();
    this.step(places);
  }
}
