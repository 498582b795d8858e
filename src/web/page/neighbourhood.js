// The chosen box and its neighbours in one column, which stays readable however many there are.

const [COLUMN_WIDTH, GUTTER, MOST_NEIGHBOURS] = [284, 52, 6];

/** What a neighbour is to the chosen box: one that it points at, and one that points at it. @type {Record<string, [string, string]>} */
const ROLES = {
  depends: ["this rests on it", "rests on this"],
  from: ["states this", "stated here"],
  supersedes: ["replaced by this", "replaces this"],
  amends: ["amended by this", "amends this"],
  suggested: ["this may rest on it", "may rest on this"],
};

/** What it rests on stands above it, and what rests on it below. @param {number} index */
function neighbourhood(index) {
  /** @type {Map<number, string>[]} */
  const [above, below] = [new Map(), new Map()];
  for (const [from, relation, to] of model.edges) {
    if (from === to || above.has(from === index ? to : from) || below.has(from === index ? to : from)) continue;
    if (from === index) above.set(to, ROLES[relation][0]);
    if (to === index) below.set(from, ROLES[relation][1]);
  }
  const path = model.boxes[index].lit.filter((other) => other !== index && !below.has(other));
  const name = `${address().record} neighbours`;
  const some = (/** @type {number[]} */ all) => (opened.has(name) ? all : all.slice(0, MOST_NEIGHBOURS));
  const grounds = [...new Set([...path, ...above.keys()])];
  const column = [...some(grounds).reverse(), index, ...some([...below.keys()])];
  if (column.length === 1) return html("p", "faint", "It has no links to other records.");

  const rowOf = new Map(column.map((box, row) => [box, row]));
  const top = (/** @type {number} */ box) => 2 + (rowOf.get(box) ?? 0) * (BOX_HEIGHT + 10);
  const isLit = (/** @type {number} */ box) => model.boxes[index].lit.includes(box);
  const edges = model.edges.filter(([from, , to]) => from !== to && rowOf.has(from) && rowOf.has(to) && (from === index || to === index || (isLit(from) && isLit(to))));
  const arcs = edges.map(([from, relation, to]) => {
    const side = top(from) > top(to) ? -8 : 8;
    const [y1, y2] = [top(from) + BOX_HEIGHT / 2 + side, top(to) + BOX_HEIGHT / 2 - side];
    const bend = GUTTER - Math.min(GUTTER + 12, 22 + Math.abs(y2 - y1) / 8);
    return svg("path", { class: `edge ${relation}${isLit(from) && isLit(to) ? " lit" : ""}`, d: `M${GUTTER} ${y1}C${bend} ${y1} ${bend} ${y2} ${GUTTER} ${y2}` });
  });
  const marks = { current: index, stale: previewed() };
  const boxes = column.map((box) => drawBox(box, [GUTTER, top(box)], COLUMN_WIDTH, marks, above.get(box) ?? below.get(box)));
  const viewBox = `0 0 ${GUTTER + COLUMN_WIDTH + 2} ${column.length * (BOX_HEIGHT + 10)}`;
  const neighbours = grounds.length + below.size;
  return html(
    "div",
    "",
    svg("svg", { id: "neighbourhood", viewBox, role: "group", "aria-label": "Linked records" }, arcs, boxes),
    html("p", "faint", legend(edges)),
    neighbours >= column.length && button(`Show all ${neighbours}`, "showAll", name),
  );
}
