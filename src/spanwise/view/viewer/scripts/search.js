// A query as a pattern that ignores case and accents. It runs on the text as it is, so a match
// has the text's own offsets.

// Unicode does not take these apart.
const PLAIN_FORMS = {
  ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe",
  "‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "–": "-",
};
const ACCENT = "[\\u0300-\\u036f]";
const ACCENTS = new RegExp(ACCENT, "g");

function withoutAccents(text) {
  const bare = text.toLowerCase().normalize("NFD").replace(ACCENTS, "").normalize();
  return bare.replace(/[^\0-\x7f]/g, (letter) => PLAIN_FORMS[letter] ?? letter);
}

// For each plain form, the Latin, Greek and Cyrillic letters and the punctuation that have it.
const SPELLINGS = new Map();
for (const [first, last] of [[0xc0, 0x24f], [0x370, 0x4ff], [0x1e00, 0x201f]]) {
  for (let code = first; code <= last; code++) {
    const letter = String.fromCharCode(code);
    const plain = withoutAccents(letter);
    if (plain !== letter.toLowerCase()) SPELLINGS.set(plain, (SPELLINGS.get(plain) ?? "") + letter);
  }
}

/** Null for an empty query. A space matches any whitespace, such as a line break. */
function patternOf(query) {
  const one = (letter) => `[\\u{${letter.codePointAt(0).toString(16)}}${SPELLINGS.get(letter) ?? ""}]${ACCENT}*`;
  const source = withoutAccents(query).trim().replace(/\s+|ss|ae|oe|./gsu, (piece) => {
    if (!piece.trim()) return "\\s+";
    const [first, second] = piece;
    return second ? `(?:${one(first)}${one(second)}|[${SPELLINGS.get(piece)}])` : one(first);
  });
  return source ? new RegExp(source, "iu") : null;
}

const matchesOf = (pattern, text) =>
  Array.from(text.matchAll(new RegExp(pattern, "giu")), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }));

/** The span in a few words of its context, on one line. */
function inContext(text, { start, end }, reach = 14) {
  const tidy = (part) => part.toWellFormed().replace(/\s+/g, " ").replace(UNSAFE, escapeOf);
  const before = text.slice(Math.max(0, start - reach), start);
  return [
    tidy(start > reach ? `…${before.replace(/^\S*\s/, "")}` : before),
    element("span", { className: "match" }, tidy(text.slice(start, end))),
    tidy(text.slice(end, end + 120)),
  ];
}
