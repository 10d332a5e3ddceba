// What a correction needs to know of the text: words, sentences and the kinds of mention.

// Scripts that are written without spaces have no word to extend a selection to.
const WORD_CHARACTER =
  "(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}])[\\p{L}\\p{N}\\p{M}]";
const [WORD_START, WORD_END] = [`^(?:${WORD_CHARACTER})+`, `(?:${WORD_CHARACTER})+$`].map(
  (source) => new RegExp(source, "u"),
);
const LONGEST_WORD = 48;
const BLANK = /[\s\x1c-\x1f\x85]/;
const NOMINAL = /^(?:an?|the|this|that|these|those|his|her|its|their|our|my)\s(?:.*\s)?(\S+)$/is;
const ABBREVIATION = /\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Gen|Sen|Rep|Gov|Rev|vs|[A-Z])\./g;
const SENTENCE_REACH = 1000;

function trimmed(text, { start, end }) {
  while (start < end && BLANK.test(text[start])) start++;
  while (start < end && BLANK.test(text[end - 1])) end--;
  return { start, end };
}

/** Without spaces at its ends and without half words, which no model could learn. Null if blank. */
function wholeWords(text, span) {
  let { start, end } = trimmed(text, span);
  if (start === end) return null;
  const inside = text.slice(start, end);
  const [before, after] = [
    text.slice(Math.max(0, start - LONGEST_WORD), start),
    text.slice(end, end + LONGEST_WORD),
  ];
  if (WORD_START.test(inside)) start -= WORD_END.exec(before)?.[0].length ?? 0;
  if (WORD_END.test(inside.slice(-2))) end += WORD_START.exec(after)?.[0].length ?? 0;
  return { start, end };
}

/** Words such as "nausea" are the name of their entity, so only a determiner makes a nominal. */
function kindOf(words) {
  if (VOCABULARY.pronouns.includes(words.toLowerCase()) && !["US", "IT"].includes(words))
    return "pronoun";
  return /^\p{Ll}/u.test(NOMINAL.exec(words)?.[1] ?? "") ? "nominal" : "name";
}

/** The sentence that holds the span, or all that it touches. */
function sentenceAround(text, { start, end }) {
  const from = Math.max(0, start - SENTENCE_REACH);
  // Both replacements keep the length. They hide what the browser would take for a sentence's end.
  const near = text
    .slice(from, end + SENTENCE_REACH)
    .replace(ABBREVIATION, (word) => word.replace(".", "_"))
    .replace(/\s+/g, (gap) => (gap.split("\n").length > 2 ? gap : " ".repeat(gap.length)));
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(near);
  const [first, last] = [start, end - 1].map((offset) => sentences.containing(offset - from));
  return trimmed(text, { start: from + first.index, end: from + last.index + last.segment.length });
}

/** The sentences in which the two lists of mentions come closest, at `preferred` if they meet there. */
function evidenceFor(text, heads, tails, preferred) {
  const gap = ([a, b]) => Math.max(a.start - b.end, b.start - a.end);
  const pairs = heads.flatMap((head) => {
    const after = firstIndex(tails, ({ start }) => start > head.start);
    return tails.slice(Math.max(0, after - 1), after + 1).map((tail) => [head, tail]);
  });
  pairs.sort((a, b) => gap(a) - gap(b));
  const candidates = [...pairs.filter(([head]) => head === preferred), ...pairs.slice(0, 20)];
  const sentencesOf = (pair) =>
    pair.map((mention) => sentenceAround(text, mention)).sort(inTextOrder);
  const together = candidates.map(sentencesOf).find(([a, b]) => b.start < a.end);
  if (!together) return sentencesOf(pairs[0]);
  return [{ start: together[0].start, end: Math.max(...together.map(({ end }) => end)) }];
}
