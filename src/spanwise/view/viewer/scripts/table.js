// A sortable table that builds only the rows in sight, so its length costs nothing.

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
        const button = element("button", { onclick: () => this.#sortBy(column) }, column.title);
        return element("th", { scope: "col", className: column.className ?? "" }, button);
      }),
    );
  }

  setRows(rows, total, emptyNote) {
    this.#pane.querySelector(".count").textContent = shareOf(rows.length, total);
    this.#empty.textContent = emptyNote;
    this.#empty.hidden = rows.length > 0;
    const same = rows.length === this.#given.length && rows.every((r, i) => r === this.#given[i]);
    this.#given = rows;
    if (!same || !rows.length) this.#sort();
  }

  select(row) {
    const at = row === this.#selected ? -1 : this.#rows.indexOf(row);
    this.#selected = row;
    this.draw();
    if (at < 0) return;
    const top = at * this.#rowHeight;
    const lowest = top + this.#rowHeight + this.#head.offsetHeight - this.#scroller.clientHeight;
    this.#scroller.scrollTop = Math.min(top, Math.max(lowest, this.#scroller.scrollTop));
    this.draw();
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
    this.#body.replaceChildren(
      this.#spacer(this.#first),
      ...rows.map((row, at) => this.#rowNode(row, this.#first + at)),
      this.#spacer(Math.max(0, this.#rows.length - this.#first - rows.length)),
    );
  }

  #firstWanted() {
    const batches = Math.floor(this.#scroller.scrollTop / this.#rowHeight / SPARE_ROWS);
    return Math.max(0, batches - 1) * SPARE_ROWS;
  }

  #spacer(rows) {
    const node = element("tr", { ariaHidden: "true" });
    node.style.height = `${rows * this.#rowHeight}px`;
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
    node.style.height = `${this.#rowHeight}px`;
    node.ariaSelected = row === this.#selected;
    if (row === this.#selected) this.#scroller.setAttribute("aria-activedescendant", node.id);
    return node;
  }

  #sortBy(column) {
    const again = this.#order?.column === column;
    this.#order = { column, sign: again ? -this.#order.sign : column.largestFirst ? -1 : 1 };
    this.#sort();
  }

  #sort() {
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
    this.#scroller.scrollTop = 0;
    this.#selected = this.#rows.includes(this.#selected) ? this.#selected : null;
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
