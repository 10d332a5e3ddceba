// The graph. Zooming spreads the nodes and leaves all sizes alone, so labels stay readable.

const LONGEST_UNIT = 190; // pixels to a link, so that a small graph is not stretched over the pane
const UNSURE = 0.5; // below this score, an edge is dashed

const certaintyOf = (relation) => (isConfirmed(relation) ? 1 : Math.min(1, relation.score ?? 0.6));

function graphStyle() {
  const theme = getComputedStyle(document.documentElement);
  const names = ["paper", "ink", "muted", "faint", "edge", "accent", "good", "bad"];
  const [paper, ink, muted, faint, edge, accent, good, bad] = names.map((name) =>
    theme.getPropertyValue(`--${name}`),
  );
  const line = (colour) => ({
    "line-color": colour,
    "source-arrow-color": colour,
    "target-arrow-color": colour,
  });
  return Object.entries({
    core: { "active-bg-opacity": 0 },
    "node, edge": {
      "font-family": FONT_FAMILY,
      "overlay-opacity": 0,
      "text-events": "yes",
      "text-wrap": "wrap",
      "text-background-color": paper,
      "text-background-opacity": 0.9,
      "text-background-padding": 1,
    },
    node: {
      width: "data(size)",
      height: "data(size)",
      shape: "polygon",
      "shape-polygon-points": "data(shape)",
      "background-color": "data(colour)",
      color: ink,
      "font-size": NODE_FONT,
      "text-valign": "bottom",
      "text-margin-y": LABEL_GAP,
    },
    "node.above": { "text-valign": "top", "text-margin-y": -LABEL_GAP },
    "node.left, node.right": { "text-valign": "center", "text-margin-y": 0 },
    "node.left": { "text-halign": "left", "text-margin-x": -LABEL_GAP },
    "node.right": { "text-halign": "right", "text-margin-x": LABEL_GAP },
    edge: {
      ...line(edge),
      width: 1.2,
      color: muted,
      "font-size": EDGE_FONT,
      "curve-style": "bezier",
      "control-point-step-size": 36,
      "arrow-scale": 0.85,
      "source-distance-from-node": 3,
      "target-distance-from-node": 3,
    },
    "edge[width]": { width: "data(width)" },
    "edge.unsure": { "line-style": "dashed", "line-dash-pattern": [5, 4] },
    "edge.forward": { "target-arrow-shape": "triangle" },
    "edge.backward": { "source-arrow-shape": "triangle" },
    ".named, .pointed": { label: "data(name)" },
    ".faded": { color: faint, "z-index": 0 },
    "node.faded": { "background-opacity": 0.55 },
    "edge.faded": { "line-opacity": 0.55 },
    ".named": { "z-index": 1 },
    "edge.near": { ...line(muted), "z-index": 2 },
    "node.chosen": { "border-width": 2, "border-color": ink },
    "edge.chosen, edge.pointed": { ...line(accent), color: accent, "z-index": 3 },
    "edge.confirmed": line(good),
    "edge.rejected": { ...line(bad), color: bad, "line-style": "dotted" },
    "edge.chosen": { "underlay-color": accent, "underlay-opacity": 0.18, "underlay-padding": 5 },
    ".pointed": { "z-index": 9, "z-compound-depth": "top" },
    ".hidden": { display: "none" },
  }).map(([selector, style]) => ({ selector, style }));
}

class GraphView {
  #root = byId("graph");
  #drawn = [];
  #cy;

  constructor({ onEntity, onRelations, onNothing }) {
    const cy = (this.#cy = cytoscape({
      container: this.#root,
      style: graphStyle(),
      zoomingEnabled: false,
      boxSelectionEnabled: false,
      autounselectify: true,
    }));
    cy.on("tap", ({ target }) => {
      if (target === cy) onNothing();
      else if (target.isNode()) onEntity(target.scratch("entity"));
      else onRelations(target.scratch("kept"));
    });
    cy.on("mouseover mouseout", "node, edge", ({ target, type }) => {
      target.toggleClass("pointed", type === "mouseover");
      this.#root.style.cursor = type === "mouseover" ? "pointer" : "";
    });
    cy.on("dragfree", () => placeLabels(cy));
    // Cytoscape remembers where its pane lies, and misses moves that bring no change of size.
    this.#root.addEventListener("pointerenter", () => cy.resize());
    this.#root.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    new ResizeObserver(() => this.fit()).observe(this.#root);
  }

  restyle() {
    this.#cy.style(graphStyle());
  }

  /** Lay out `relations`. If they were only `corrected`, and among the same entities, no node moves. */
  draw(relations, corrected) {
    const same = relations.length === this.#drawn.length;
    if (same && relations.every((relation, at) => relation === this.#drawn[at])) return;
    this.#drawn = relations;
    const entities = [...endsOf(relations)];
    const earlier = entities.map(({ key }) => this.#cy.getElementById(`entity ${key}`));
    const stays =
      corrected &&
      entities.length === this.#cy.nodes().length &&
      earlier.every(({ length }) => length);
    const links = relations.map(({ head, tail }) => [head, tail].map((e) => entities.indexOf(e)));
    const points = stays
      ? earlier.map((node) => node.scratch("point"))
      : layOut(entities.length, links);
    const smallest = entities.length > 30 ? 9 : 14;
    const nodes = entities.map((entity, at) => ({
      data: {
        id: `entity ${entity.key}`,
        name: wrapped(entity.name),
        size: smallest + Math.min(12, 3 * Math.log2(entity.relations.length)),
        colour: entity.look.colour,
        shape: entity.look.shape.flat(),
      },
      scratch: { entity, point: points[at] },
      position: stays ? { ...earlier[at].position() } : undefined,
    }));
    const edges = groupIntoEdges(relations).map((group) => ({
      data: {
        source: `entity ${group[0].head.key}`,
        target: `entity ${group[0].tail.key}`,
        name: wrapped(group[0].label),
      },
      scratch: { group },
    }));
    this.#cy.elements().remove();
    this.#cy.add({ nodes, edges });
    if (!stays) this.#spread();
  }

  /** Hide what is not `kept`, and fade what is not `stressed`, unless that is null. */
  show({ kept, stressed, entity, relation }) {
    const cy = this.#cy;
    const shownEnds = endsOf(this.#drawn.filter(kept));
    const stressedEnds = endsOf(this.#drawn.filter((each) => stressed?.has(each)));
    cy.batch(() => {
      cy.edges().forEach((edge) => {
        const group = edge.scratch("group").filter(kept);
        const source = edge.source().scratch("entity");
        const near = group.some((each) => stressed?.has(each));
        const certainty = Math.max(0, ...group.map(certaintyOf));
        edge.scratch("kept", group).data("width", 0.8 + 2 * certainty ** 2);
        edge.toggleClass("unsure", certainty < UNSURE);
        edge.toggleClass("confirmed", group.length > 0 && group.every(isConfirmed));
        edge.toggleClass("rejected", group.length > 0 && group.every(isRejected));
        edge.toggleClass("hidden", !group.length);
        edge.toggleClass(
          "forward",
          group.some(({ head }) => head === source),
        );
        edge.toggleClass(
          "backward",
          group.some(({ head }) => head !== source),
        );
        edge.toggleClass("near", near).toggleClass("faded", stressed !== null && !near);
        edge.toggleClass("chosen", group.includes(relation));
      });
      cy.nodes().forEach((node) => {
        const own = node.scratch("entity");
        node.toggleClass("hidden", !shownEnds.has(own));
        node.toggleClass("faded", stressed !== null && !stressedEnds.has(own));
        node.toggleClass("chosen", [entity, relation?.head, relation?.tail].includes(own));
      });
    });
    this.#label();
  }

  fit() {
    this.#spread();
    this.#label();
  }

  zoom(factor, about = { x: this.#cy.width() / 2, y: this.#cy.height() / 2 }) {
    const cy = this.#cy;
    const { w, h } = cy.nodes().boundingBox({ includeLabels: false });
    const size = Math.max(w, h) * factor;
    if (factor < 1 ? size < 120 : size > 20_000) return;
    const [x, y] = [about.x - cy.pan("x"), about.y - cy.pan("y")];
    cy.nodes().positions((node) => ({
      x: x + (node.position("x") - x) * factor,
      y: y + (node.position("y") - y) * factor,
    }));
    this.#label();
  }

  pan(x, y) {
    this.#cy.panBy({ x, y });
  }

  #label() {
    if (this.#root.clientWidth) placeLabels(this.#cy);
  }

  /** Stretch the layout over the pane, with room at the sides for labels. */
  #spread() {
    const cy = this.#cy.resize();
    const scaled = (axis, room, margin) => {
      const values = cy.nodes().map((node) => node.scratch("point")[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const scale = Math.min(LONGEST_UNIT, Math.max(40, room - 2 * margin) / (high - low));
      return (node) => room / 2 + (node.scratch("point")[axis] - (low + high) / 2) * scale;
    };
    const x = scaled("x", cy.width(), Math.min(85, cy.width() / 7));
    const y = scaled("y", cy.height(), 36);
    cy.pan({ x: 0, y: 0 });
    cy.nodes().positions((node) => ({ x: x(node), y: y(node) }));
  }

  #onWheel(event) {
    // In a frame, the plain wheel belongs to the page around it.
    if (window.parent !== window && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = this.#root.getBoundingClientRect();
    const turn = Math.max(-30, Math.min(30, event.deltaY));
    this.zoom(Math.exp(-turn / 150), { x: event.clientX - left, y: event.clientY - top });
  }
}
