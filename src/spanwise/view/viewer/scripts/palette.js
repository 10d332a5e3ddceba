// A colour and a shape for each label. The colours are mid tones, which show in both themes.

const COLOURS = [
  "#3584e4", "#b45fd6", "#27a269", "#d99100", "#1fa6b8", "#e2607a",
  "#8a9a1b", "#e8692c", "#7671ee", "#a5795a", "#dd5fb6", "#74879b",
];
const USUAL_LABELS = ["PER", "ORG", "LOC", "TIME", "NUM", "MISC"];

const regularPolygon = (corners) =>
  Array.from({ length: corners }, (_, corner) => {
    const angle = (2 * Math.PI * corner) / corners;
    return [Math.sin(angle), -Math.cos(angle)];
  });

// Seven shapes against twelve colours, so that a pair comes back only after 84 labels.
const SHAPES = [
  regularPolygon(24),
  [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
  regularPolygon(4),
  [[0, -0.9], [1, 0.85], [-1, 0.85]],
  regularPolygon(6),
  [[-1, -0.85], [1, -0.85], [0, 0.9]],
  regularPolygon(10).map((point, corner) => point.map((value) => value * (corner % 2 ? 0.55 : 1))),
];

const lookAt = (slot) => ({
  colour: COLOURS[slot % COLOURS.length],
  shape: SHAPES[slot % SHAPES.length],
});

/** The bundled model's labels look the same on every page, and others take the slots left. */
function looksOf(labels) {
  const taken = new Set(labels.map((label) => USUAL_LABELS.indexOf(label)));
  let free = 0;
  return new Map(
    labels.map((label) => {
      if (USUAL_LABELS.includes(label)) return [label, lookAt(USUAL_LABELS.indexOf(label))];
      while (taken.has(free)) free++;
      return [label, lookAt(free++)];
    }),
  );
}

function swatch({ colour, shape }) {
  const made = element("span", { className: "swatch" });
  const corners = shape.map(([x, y]) => `${50 + 50 * x}% ${50 + 50 * y}%`);
  made.style.setProperty("--colour", colour);
  made.style.setProperty("--shape", `polygon(${corners})`);
  return made;
}
