// Draws the whole graph, where the server has placed its boxes.

const [BOX_WIDTH, BOX_HEIGHT] = [220, 58];
const READABLE_SCALE = 0.6;

/** @type {Record<string, string>} */
const RELATIONS = { depends: "depends on", from: "stated in", supersedes: "replaces", amends: "amends", suggested: "suggested link" };

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** As much of the text as fits in a width. @type {(text: string, weight: number, width: number) => string} */
function fitted(text, weight, width) {
  ruler.font = `${weight} 12px system-ui, sans-serif`;
  const fits = (/** @type {string} */ shown) => ruler.measureText(shown).width <= width;
  if (fits(text)) return text;
  const letters = [...text].slice(0, width / 4);
  while (!fits(`${letters.join("")}…`)) letters.pop();
  return `${letters.join("")}…`;
}

/** The boxes that the preview would make stale; none outside a preview. */
function previewed() {
  const index = address().preview ? chosen() : null;
  return new Set(index === null ? [] : [index, ...(model.boxes[index].falls ?? [])]);
}

/** @type {(index: number, at: number[], width: number, marks: {current: number | null, stale: Set<number>}, relation?: string) => SVGElement} */
function drawBox(index, at, width, { current, stale }, relation) {
  const box = model.boxes[index];
  const [look, word] = stale.has(index) ? ["warning", `would be ${index === current ? "retired" : "stale"}`] : [box.state, standingOf(box)];
  const title = titleOf(box) || (box.reason ?? "");
  return svg(
    "a",
    { href: addressOf(index), class: `node ${look}${index === current ? " selected" : ""}`, transform: `translate(${at.join(" ")})`, "data-id": box.id },
    svg("title", {}, `${box.id}, ${word}: ${title}`),
    svg("rect", { width, height: BOX_HEIGHT, rx: isRecord(box) ? 5 : 16 }),
    svg("text", { class: "id", x: 11, y: 18 }, fitted(box.id, 600, width - 20)),
    svg("text", { x: 11, y: 34 }, fitted(title, 400, width - 20)),
    svg("text", { class: "word", x: 11, y: 50 }, `${SIGNS[look]} ${word}${relation ? ` · ${relation}` : ""}`),
  );
}

/** A sample of each kind of line among the edges. @param {Edge[]} edges */
const legend = (edges) =>
  Object.entries(RELATIONS)
    .filter(([relation]) => edges.some((edge) => edge[1] === relation))
    .map(([relation, name]) => html("span", "key", svg("svg", { width: 30, height: 10, "aria-hidden": "true" }, svg("path", { class: `edge ${relation}`, d: "M0 5H29" })), name));

function drawGraph() {
  const marks = { current: chosen(), stale: previewed() };
  const lit = new Set(marks.current === null ? [] : model.boxes[marks.current].lit);
  const edges = model.edges.map(([from, relation, to]) => {
    const [[left, top], [x2, bottom]] = [model.boxes[from].at ?? [0, 0], model.boxes[to].at ?? [0, 0]];
    const [x1, y1, y2] = [left + BOX_WIDTH, top + BOX_HEIGHT / 2, bottom + BOX_HEIGHT / 2];
    const mark = lit.has(from) && lit.has(to) ? " lit" : from === marks.current || to === marks.current ? " near" : "";
    return svg("path", { class: `edge ${relation}${mark}`, d: `M${x1} ${y1}C${x1 + 44} ${y1} ${x2 - 44} ${y2} ${x2} ${y2}` });
  });
  const { q, show } = address();
  const matches = q || show ? new Set(listed()) : null;
  const boxes = placed().map((index) => {
    const box = drawBox(index, model.boxes[index].at ?? [], BOX_WIDTH, marks);
    box.classList.toggle("dim", matches?.has(index) === false);
    return box;
  });
  byId("world").replaceChildren(svg("g", {}, edges, boxes));
  const apart = boxesWhere((box) => isRecord(box) && !box.at).length;
  replace(
    "legend",
    marks.stale.size > 0 && link(addressWith({ preview: "" }), "button", "Leave the preview"),
    legend(model.edges),
    boxes.length ? apart > 0 && `${count(apart, "record")} with no links ${apart === 1 ? "is" : "are"} only in the list.` : "No record links to another yet.",
  );
}

const placed = () => boxesWhere((box) => box.at !== null);

/** Shows everything if it stays readable; else the chosen box, or what is stale. */
function frameGraph() {
  frame(placed(), 0);
  if (camera.scale >= READABLE_SCALE) return;
  const current = chosen();
  const subjects = current !== null && model.boxes[current].at ? [current] : boxesWhere((box) => box.state === "stale" && box.at !== null).slice(0, 1);
  const near = model.edges.flatMap(([from, , to]) => (subjects.includes(from) ? [to] : subjects.includes(to) ? [from] : []));
  const fromCorner = (/** @type {number} */ index) => (model.boxes[index].at ?? [0, 0]).reduce((x, y) => x + y / 4);
  frame(subjects.length ? [...subjects, ...near] : placed().sort((a, b) => fromCorner(a) - fromCorner(b)), READABLE_SCALE);
}
