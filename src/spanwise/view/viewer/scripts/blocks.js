// How a text is laid out: in blocks, and with or without its own line breaks.

const BLOCK_LENGTH = 3000;
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?。]\s*/g, /\s+/g, /[^\udc00-\udfff](?![\udc00-\udfff])/g];

/** Where blocks start: at each page, and at the best break within reach. */
function blockStarts({ text, pages }) {
  const starts = [];
  let start = 0;
  for (const limit of [...pages, text.length]) {
    while (start < Math.min(limit, text.length)) {
      starts.push(start);
      const from = start + BLOCK_LENGTH;
      if (from + BLOCK_LENGTH >= limit) {
        start = limit;
        continue;
      }
      const reach = text.slice(from, from + BLOCK_LENGTH);
      const found = BREAKS.map((pattern) => reach.matchAll(pattern).next().value).find(Boolean);
      start = from + (found ? found.index + found[0].length : 0);
    }
  }
  return starts;
}

/** The width at which prose was wrapped, as in a plain-text book, or 0 if its lines are meant. */
function wrappedWidth(text) {
  const lines = text.slice(0, 50_000).split("\n");
  const lengths = lines.map((line) => line.length).sort((a, b) => a - b);
  const width = lengths[Math.floor(0.9 * lengths.length)];
  const full = lines.filter((line, at) => line.length > 0.7 * width && lines[at + 1]?.trim());
  const open = full.filter((line) => /\p{L},?\s*$/u.test(line) && line.split(" ").length > 6);
  return width >= 50 && width <= 130 && open.length > Math.max(1, full.length / 2) ? width : 0;
}
