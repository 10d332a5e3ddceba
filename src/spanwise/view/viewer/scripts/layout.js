// Places for nodes, by stress minimisation: distances on the page follow those in the graph.
// Cytoscape's own force layout starts at random, and a document should always look the same.

const LAYOUT_ROUNDS = 60;

/** A point for each of `count` nodes. `links` are pairs of their numbers. */
function layOut(count, links) {
  const pairs = wantedDistances(count, links);
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const attempts = Array.from({ length: count <= 30 ? 8 : 1 }, () => relax(count, pairs, random));
  const stress = (points) =>
    pairs.reduce((sum, [a, b, wanted]) => {
      const distance = Math.hypot(points[a].x - points[b].x, points[a].y - points[b].y);
      return sum + (distance / wanted - 1) ** 2;
    }, 0);
  return laidFlat(attempts.reduce((best, other) => (stress(other) < stress(best) ? other : best)));
}

function wantedDistances(count, links) {
  const hops = Array.from({ length: count }, () => Array(count).fill(Infinity));
  const degrees = Array(count).fill(0);
  for (const [a, b] of links) {
    if (a === b || hops[a][b] === 1) continue;
    hops[a][b] = hops[b][a] = 1;
    degrees[a]++;
    degrees[b]++;
  }
  hops.forEach((row, a) => {
    // Links between busy nodes are longer, which leaves each room for its neighbours.
    row.forEach((hop, b) => (row[b] = hop * (1 + 0.2 * (Math.min(degrees[a], degrees[b], 6) - 1))));
  });
  for (let via = 0; via < count; via++) {
    for (const row of hops) {
      if (!Number.isFinite(row[via])) continue;
      for (let b = 0; b < count; b++) row[b] = Math.min(row[b], row[via] + hops[via][b]);
    }
  }
  const reach = hops.map((row) => Math.max(1, ...row.filter(Number.isFinite)));
  const apart = (a, b) => (reach[a] + reach[b]) / 2 + Math.sqrt(count) / 3;
  const pairs = [];
  for (let a = 0; a < count; a++) {
    for (let b = 0; b < a; b++) {
      pairs.push([a, b, Number.isFinite(hops[a][b]) ? hops[a][b] : apart(a, b)]);
    }
  }
  return pairs;
}

/** Move one pair at a time towards its distance, in ever smaller steps. */
function relax(count, pairs, random) {
  const points = Array.from({ length: count }, () => ({ x: random(), y: random() }));
  const largest = Math.max(1, ...pairs.map(([, , wanted]) => wanted)) ** 2;
  for (let round = 0; round < LAYOUT_ROUNDS; round++) {
    const step = largest * (0.02 / largest) ** (round / (LAYOUT_ROUNDS - 1));
    for (let left = pairs.length; left > 0; left--) {
      const at = Math.floor(random() * left);
      const pair = pairs[at];
      pairs[at] = pairs[left - 1];
      pairs[left - 1] = pair;
      const a = points[pair[0]];
      const b = points[pair[1]];
      const dx = a.x - b.x;
      const dy = a.y - b.y;
      const distance = Math.sqrt(dx * dx + dy * dy) || 1e-6;
      const pull = (Math.min(1, step / pair[2] ** 2) * (distance - pair[2])) / (2 * distance);
      a.x -= pull * dx;
      a.y -= pull * dy;
      b.x += pull * dx;
      b.y += pull * dy;
    }
  }
  return points;
}

/** The points turned so that their long axis is horizontal, as panes and labels are. */
function laidFlat(points) {
  const mean = (value) => points.reduce((sum, point) => sum + value(point), 0) / points.length;
  const [cx, cy] = [mean(({ x }) => x), mean(({ y }) => y)];
  const spread = mean(({ x, y }) => (x - cx) ** 2 - (y - cy) ** 2);
  const angle = Math.atan2(2 * mean(({ x, y }) => (x - cx) * (y - cy)), spread) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map(({ x, y }) => ({ x: x * cos + y * sin, y: y * cos - x * sin }));
}
