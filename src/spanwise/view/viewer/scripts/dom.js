// Building elements. Users' strings enter the page only as text nodes, never as markup.

// As on the terminal: control characters, direction overrides and lone surrogates.
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]/gu;

const byId = (id) => document.getElementById(id);
const formatNumber = new Intl.NumberFormat("en").format;
const counted = (count, one, many = `${one}s`) =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;
const shareOf = (part, whole) =>
  part === whole ? formatNumber(whole) : `${formatNumber(part)} of ${formatNumber(whole)}`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function escapeOf(character) {
  const hex = character.charCodeAt(0).toString(16);
  return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, "0")}`;
}

/** The text on one line, with visible escapes, and with an ellipsis if it is over `limit`. */
function printable(text, limit = 300) {
  const line = text.replace(/[ \t\r\n]+/g, " ").trim();
  const cut = line.length > limit ? `${[...line].slice(0, limit - 1).join("")}…` : line;
  return cut.replace(UNSAFE, escapeOf);
}

/** A user's string, kept from reordering its neighbours if it runs right to left. */
const isolated = (text) => element("bdi", {}, printable(text));

/** A name that may wrap where a path divides. */
const breakable = (text) =>
  printable(text)
    .split(/(?<=[/\\_])/)
    .flatMap((part) => [part, element("wbr")]);

const quoted = (text) => element("q", {}, element("bdi", {}, printable(text, 80)));

/** Bring a node into sight. `scrollIntoView` would move a notebook around the page too. */
function scrollWithin(scroller, node, covered = 0) {
  const [view, { top, bottom }] = [scroller.getBoundingClientRect(), node.getBoundingClientRect()];
  scroller.scrollTop += Math.min(top - view.top - covered, Math.max(0, bottom - view.bottom));
}

/** The index of the first item that passes a test which all later items pass too. */
function firstIndex(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle], middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
