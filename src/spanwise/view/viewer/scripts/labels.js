// Labels in the graph: each takes a free place, in order of importance, or is left out.

const FONT_FAMILY = getComputedStyle(document.documentElement).fontFamily;
const [NODE_FONT, EDGE_FONT] = [12, 11];
const LABEL_GAP = 4;
const LINE_LENGTH = 24;
const SIDES = { below: [0, 1], above: [0, -1], right: [1, 0], left: [-1, 0] };
const ruler = element("canvas").getContext("2d");

/** A long label on several lines. */
function wrapped(label) {
  const line = printable(label, 120);
  const lines = Math.max(1, Math.ceil(line.length / LINE_LENGTH));
  const width = Math.min(LINE_LENGTH, Math.ceil(line.length / lines) + 4);
  return (
    line
      .match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{1,${LINE_LENGTH}}`, "gsu"))
      ?.join("\n") ?? ""
  );
}

function labelSize(item) {
  const size = item.isNode() ? NODE_FONT : EDGE_FONT;
  ruler.font = `${size}px ${FONT_FAMILY}`;
  const widths = item
    .data("name")
    .split("\n")
    .map((line) => ruler.measureText(line).width);
  return { width: Math.max(...widths) + 4, height: size * widths.length + 3 };
}

/** A node's sides, starting with the one that faces away from its edges. */
function sidesOf(node) {
  const { x, y } = node.position();
  const angles = node.neighborhood("node").map((other) => {
    return Math.atan2(other.position("y") - y, other.position("x") - x);
  });
  const crowding = ([dx, dy]) =>
    Math.max(0.3, ...angles.map((angle) => dx * Math.cos(angle) + dy * Math.sin(angle))) +
    (dx ? 0 : 0.1) * angles.length;
  return Object.keys(SIDES).sort((a, b) => crowding(SIDES[a]) - crowding(SIDES[b]));
}

function placeLabels(cy) {
  const shown = cy.elements().not(".hidden");
  const boxOf = (node) => ({
    ...node.position(),
    width: node.data("size"),
    height: node.data("size"),
  });
  const [taken, faded] = [shown.nodes().not(".faded").map(boxOf), shown.nodes(".faded").map(boxOf)];
  const { x1, x2, y1, y2 } = cy.extent();
  const misses = (boxes, box) =>
    !boxes.some(
      ({ x, y, width, height }) =>
        2 * Math.abs(x - box.x) < width + box.width &&
        2 * Math.abs(y - box.y) < height + box.height,
    );
  const inPane = ({ x, y, width = 0, height = 0 }) =>
    x - width / 2 >= x1 && x + width / 2 <= x2 && y - height / 2 >= y1 && y + height / 2 <= y2;

  function placesFor(item) {
    const size = labelSize(item);
    if (item.isEdge()) return [{ ...item.midpoint(), ...size }];
    const reach = item.data("size") / 2 + LABEL_GAP;
    return sidesOf(item).map((side) => ({
      x: item.position("x") + SIDES[side][0] * (reach + size.width / 2),
      y: item.position("y") + SIDES[side][1] * (reach + size.height / 2),
      side,
      ...size,
    }));
  }

  // In a crowd, edges are named only around the selection.
  const crowded = shown.edges().length > ((cy.width() * cy.height()) / 5000) * spreadOf(cy, shown);
  const rank = (item) =>
    (item.hasClass("chosen") ? 400 : 0) +
    (item.hasClass("faded") ? 0 : 200) +
    (item.isNode() ? 100 + item.data("size") : 0);
  const placed = shown
    .toArray()
    .sort((a, b) => rank(b) - rank(a))
    .map((item) => {
      const skipped = item.isEdge() && crowded && !item.is(".chosen, .near");
      // No label is cut by the pane's edge. What lies outside is named too, since panning shows it.
      const inside = inPane(item.isEdge() ? item.midpoint() : item.position());
      const places = skipped ? [] : placesFor(item).filter((place) => !inside || inPane(place));
      // Only the selection's labels may cover a faded node.
      const isFree = (place) =>
        misses(taken, place) && (!item.hasClass("faded") || misses(faded, place));
      const box =
        places.find(isFree) ?? (item.hasClass("chosen") && (places[0] ?? placesFor(item)[0]));
      if (box) taken.push(box);
      return [item, box];
    });
  cy.batch(() => {
    for (const [item, box] of placed) {
      item.toggleClass("named", Boolean(box));
      for (const side in SIDES) item.toggleClass(side, side === box?.side);
    }
  });
}

/** How many times the pane's area the nodes cover, at least 1. It grows as one zooms in. */
function spreadOf(cy, shown) {
  const { w, h } = shown.nodes().boundingBox({ includeLabels: false });
  return Math.max(1, (w * h) / (cy.width() * cy.height()));
}
