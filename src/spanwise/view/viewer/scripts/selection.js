// The browser's selection as offsets of the text.

/** The span that is selected within `root`, or null. `spanOf` has that of each text node. */
function selectionIn(root, spanOf) {
  const selection = getSelection();
  if (selection.isCollapsed || !root.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  if (spanOf.has(range.startContainer)) nodes.push((walker.currentNode = range.startContainer));
  while (walker.nextNode() && range.comparePoint(walker.currentNode, 0) <= 0) {
    if (range.intersectsNode(walker.currentNode)) nodes.push(walker.currentNode);
  }
  if (!nodes.length) return null;
  // An escape is longer than the character that it shows.
  const offset = (node, into) => {
    const { start, end } = spanOf.get(node);
    return into === node.length ? end : Math.min(start + into, end);
  };
  const [first, last] = [nodes[0], nodes.at(-1)];
  const start = offset(first, first === range.startContainer ? range.startOffset : 0);
  const end = offset(last, last === range.endContainer ? range.endOffset : last.length);
  return { start, end };
}
