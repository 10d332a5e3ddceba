// Files count offsets in code points, and JavaScript in UTF-16 units, of which an emoji has two.

function offsetsOf(text) {
  const units = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  const points = units.map((unit, before) => unit - before);
  return {
    toUnits: (point) => point + firstIndex(points, (wide) => wide >= point),
    toPoints: (unit) => unit - firstIndex(units, (wide) => wide >= unit),
  };
}
