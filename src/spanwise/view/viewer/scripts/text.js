// The text, in blocks. A block is plain until it nears the window, and is then painted with marks.

const TICKS = 150;
const NOTE_ROOM = 44; // pixels at the bottom that a passing note may cover
const SPECIAL = new RegExp(`(\\r\\n|\\n|${UNSAFE.source})`, "u");

class TextView {
  #root = byId("text");
  #blocks = [];
  #near = new Set();
  #mentionOf = new WeakMap();
  #spanOf = new WeakMap(); // of each text node
  #doc;
  #marks;
  #width;
  #observer;

  constructor(onPick) {
    this.#root.addEventListener("click", ({ target }) => {
      if (getSelection().isCollapsed) onPick(this.#mentionOf.get(target.closest("mark")));
    });
  }

  open(doc) {
    const starts = blockStarts(doc);
    this.#doc = doc;
    this.#marks = null;
    this.#width = wrappedWidth(doc.text);
    this.#blocks = starts.map((start, at) => {
      const end = starts[at + 1] ?? doc.text.length;
      // The plain text lets the browser's own search and "select all" reach the whole document.
      const node = element(
        "div",
        { className: "block" },
        this.#textNode(doc.text.slice(start, end), start, end),
      );
      node.style.containIntrinsicHeight = `auto ${Math.ceil((end - start) / 35)}em`;
      if (doc.pages[doc.pageAt(start) - 1] === start) node.dataset.page = doc.pageAt(start);
      return { start, end, node, mentions: [], marks: null };
    });
    this.update(doc);
    this.#root.replaceChildren();
    for (const { node } of this.#blocks) this.#root.append(node);
    this.#root.scrollTop = 0;
    this.#watch();
  }

  /** Take the mentions of a corrected document, and keep the place in its text. */
  update(doc) {
    this.#doc = doc;
    for (const block of this.#blocks) block.mentions = [];
    for (const mention of doc.mentions) {
      let at = this.#blockAt(mention.start);
      while (this.#blocks[at]?.start < mention.end) this.#blocks[at++].mentions.push(mention);
    }
  }

  /** The whole words that the user has selected, or null. */
  selectedSpan() {
    const span = selectionIn(this.#root, this.#spanOf);
    return span && wholeWords(this.#doc.text, span);
  }

  /** `marks` has `keeps`, `lit`, `evidence`, `outside`, `matches`, `places` and `current`. */
  show(marks) {
    if (marks.places !== this.#marks?.places) this.#drawTicks(marks.places);
    if (this.#root.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
    this.#marks = marks;
    this.#root.classList.toggle("selecting", marks.lit.size > 0);
    for (const block of this.#near) this.#paint(block);
  }

  /** Scroll to the current place. `scrollIntoView` would move a notebook around the page too. */
  reveal() {
    const at = this.#blockAt(this.#marks.current.start);
    // Painting changes a block's height, so the neighbours go before anything is measured.
    for (const block of this.#blocks.slice(Math.max(0, at - 1), at + 2)) this.#paint(block);
    const node = this.#blocks[at]?.node;
    if (!node) return;
    const view = this.#root.getBoundingClientRect();
    const { top, bottom } = (node.querySelector(".current") ?? node).getBoundingClientRect();
    // The evidence after it comes into view too, if there is room.
    const ends = Array.from(
      node.querySelectorAll(".evidence"),
      (each) => each.getBoundingClientRect().bottom,
    );
    const lowest = Math.max(bottom, ...ends.filter((end) => end - top < view.height - NOTE_ROOM));
    const target = { top, bottom: lowest, height: lowest - top };
    if (target.top >= view.top && target.bottom <= view.bottom - NOTE_ROOM) return;
    this.#root.scrollTop += target.top - view.top - Math.max(8, (view.height - target.height) / 3);
  }

  firstMentionInSight() {
    const { top } = this.#root.getBoundingClientRect();
    const marks = [...this.#root.querySelectorAll("mark")];
    return this.#mentionOf.get(marks.find((mark) => mark.getBoundingClientRect().top >= top));
  }

  #blockAt(offset) {
    return firstIndex(this.#blocks, ({ end }) => end > offset);
  }

  #watch() {
    const blockOf = new Map(this.#blocks.map((block) => [block.node, block]));
    const onChange = (entries) => {
      for (const { target, isIntersecting } of entries) {
        const block = blockOf.get(target);
        if (isIntersecting) this.#near.add(block);
        else this.#near.delete(block);
      }
      for (const block of this.#near) this.#paint(block);
    };
    this.#observer?.disconnect();
    this.#observer = new IntersectionObserver(onChange, { root: this.#root, rootMargin: "600px" });
    this.#near = new Set(this.#blocks.slice(0, 1));
    for (const { node } of this.#blocks) this.#observer.observe(node);
  }

  #drawTicks(places) {
    const scrolls = this.#root.scrollHeight > 2 * this.#root.clientHeight;
    const rowOf = ({ start }) => Math.floor((TICKS * start) / this.#doc.text.length);
    const ticks = [...new Set(scrolls ? places.map(rowOf) : [])].map((row) => {
      const tick = element("div");
      tick.style.top = `${(100 * row) / TICKS}%`;
      return tick;
    });
    byId("ticks").replaceChildren(...ticks);
  }

  /** Spans nest in the order evidence, mentions, matches. One that crosses another is split. */
  #paint(block) {
    if (block.marks === this.#marks) return;
    const { keeps, evidence, outside, matches } = (block.marks = this.#marks);
    const overlaps = ({ start, end }) => start < block.end && end > block.start;
    const nearMatches = matches.slice(
      firstIndex(matches, ({ end }) => end > block.start),
      firstIndex(matches, ({ start }) => start >= block.end),
    );
    const layers = [
      ...evidence.filter(overlaps).map((span) => ({ span, kind: "evidence" })),
      ...outside.filter(overlaps).map((span) => ({ span, kind: "outside" })),
      ...block.mentions.filter(keeps).map((span) => ({ span, kind: "mention" })),
      ...nearMatches.map((span) => ({ span, kind: "match" })),
    ];
    const cuts = [...new Set(layers.flatMap(({ span }) => [span.start, span.end]))]
      .filter((cut) => cut > block.start && cut < block.end)
      .sort((a, b) => a - b);

    const content = new DocumentFragment();
    const open = [];
    let start = block.start;
    for (const end of [...cuts, block.end]) {
      const active = layers.filter(({ span }) => span.start <= start && span.end >= end);
      let shared = 0;
      while (shared < open.length && open[shared] === active[shared]) shared++;
      open.length = shared;
      for (const layer of active.slice(shared)) {
        layer.node = this.#nodeFor(layer);
        (open.at(-1)?.node ?? content).append(layer.node);
        open.push(layer);
      }
      (open.at(-1)?.node ?? content).append(...this.#characters(start, end));
      this.#finishMarks(
        open.filter(({ kind }) => kind === "mention"),
        end,
      );
      start = end;
    }
    block.node.replaceChildren(content);
    block.node.classList.add("painted");
  }

  #nodeFor({ span, kind }) {
    const node = element(kind === "mention" ? "mark" : "span", { className: span.kind ?? kind });
    node.classList.toggle("current", span === this.#marks.current);
    if (kind === "mention") {
      const { name, label, look } = span.entity;
      const score = span.score === null ? "" : `, ${span.score.toFixed(2)}`;
      node.title = `${printable(name)} (${printable(label)}${score})`;
      node.classList.toggle("lit", this.#marks.lit.has(span.entity));
      node.style.setProperty("--colour", look.colour);
      node.style.setProperty("--depth", 0);
      this.#mentionOf.set(node, span);
    }
    return node;
  }

  /** Tag the mentions that end here, and pad outer ones so that each line shows. */
  #finishMarks(mentions, end) {
    mentions.forEach(({ span, node }, at) => {
      const depth = Math.min(3, mentions.length - 1 - at);
      if (depth > node.style.getPropertyValue("--depth")) node.style.setProperty("--depth", depth);
      const tagged = this.#doc.untyped || span.kind !== "pronoun";
      if (span.end === end && tagged) node.dataset.tag = span.entity.tag;
    });
  }

  #characters(start, end) {
    const pieces = this.#doc.text.slice(start, end).split(SPECIAL);
    let offset = start;
    return pieces.map((piece, at) => {
      offset += piece.length;
      const shown = (text) => this.#textNode(text, offset - piece.length, offset);
      if (at % 2 === 0) return shown(piece);
      if (piece.endsWith("\n")) {
        return this.#isWrap(offset)
          ? element("span", { className: "soft" }, shown("\n"))
          : shown("\n");
      }
      if ("\r\f\v".includes(piece)) return shown(this.#doc.text[offset] === "\n" ? "" : "\n");
      return element("span", { className: "escape" }, shown(escapeOf(piece)));
    });
  }

  #textNode(text, start, end) {
    const node = new Text(text);
    this.#spanOf.set(node, { start, end });
    return node;
  }

  /** Whether the line that ends just before `offset` only ran out of room. */
  #isWrap(offset) {
    if (!this.#width) return false;
    const { text } = this.#doc;
    const length = offset - text.lastIndexOf("\n", offset - 2);
    return length > 0.7 * this.#width && text[offset - 2] !== "\n" && /\S/.test(text[offset] ?? "");
  }
}
