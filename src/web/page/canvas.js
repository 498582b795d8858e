// The graph: drawing, lighting, panning and zooming.

const [BOX_WIDTH, BOX_HEIGHT] = [220, 58];
const READABLE_SCALE = 0.7;
const camera = { x: 0, y: 0, scale: 1 };
/** @type {{boxes: Map<number, SVGElement>, edges: SVGElement[]}} */
const drawn = { boxes: new Map(), edges: [] };

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** As much of the text as fits in a box. @type {(text: string, weight: number) => string} */
function fitted(text, weight) {
  ruler.font = `${weight} 12px system-ui, sans-serif`;
  const fits = (/** @type {string} */ shown) => ruler.measureText(shown).width <= BOX_WIDTH - 20;
  if (fits(text)) return text;
  const letters = [...text].slice(0, 50);
  while (!fits(`${letters.join("")}…`)) letters.pop();
  return `${letters.join("")}…`;
}

function drawGraph() {
  const { nodes, edges } = state.view.picture;
  drawn.edges = edges.map(([from, relation, to]) => {
    const [[left, top], [x2, bottom]] = [nodes[from].at ?? [0, 0], nodes[to].at ?? [0, 0]];
    const [x1, y1, y2] = [left + BOX_WIDTH, top + BOX_HEIGHT / 2, bottom + BOX_HEIGHT / 2];
    const curve = svg("path", { d: `M${x1} ${y1}C${x1 + 44} ${y1} ${x2 - 44} ${y2} ${x2} ${y2}` });
    const label = relation === "depends" ? "depends on" : relation;
    return svg("g", {}, curve, svg("text", { x: (x1 + x2) / 2, y: (y1 + y2) / 2 - 4 }, label));
  });
  drawn.boxes.clear();
  nodes.forEach((box, index) => {
    if (!box.at) return;
    const title = box.title && box.title !== box.id ? box.title : (box.reason ?? "");
    const group = svg(
      "g",
      { transform: `translate(${box.at.join(" ")})`, tabindex: 0, role: "button", "data-id": box.id },
      svg("title", {}, `${box.id}, ${box.label}: ${title}`),
      svg("rect", { width: BOX_WIDTH, height: BOX_HEIGHT, rx: isRecord(box) ? 5 : 16 }),
      svg("text", { class: "id", x: 11, y: 18 }, fitted(box.id, 600)),
      svg("text", { x: 11, y: 34 }, fitted(title, 400)),
      svg("text", { class: "word", x: 11, y: 50 }),
    );
    group.onclick = () => select(index);
    group.onkeydown = (event) => void (event.key === "Enter" && select(index));
    drawn.boxes.set(index, group);
  });
  const parts = document.createDocumentFragment();
  for (const part of [...drawn.edges, ...drawn.boxes.values()]) parts.append(part);
  byId("world").replaceChildren(parts);
  byId("empty").hidden = drawn.boxes.size > 0;
}

function lightGraph() {
  const { nodes, edges } = state.view.picture;
  const { selected } = state;
  const lit = new Set(selected === null || state.whatIf ? [] : nodes[selected].lit);
  const falls = new Set(selected !== null && state.whatIf ? [selected, ...(nodes[selected].falls ?? [])] : []);
  const focus = lit.size ? lit : falls;
  const isDim = (/** @type {number} */ index) => (focus.size ? !focus.has(index) : !passesFilters(nodes[index]));
  const classes = (/** @type {(string | boolean)[]} */ names) => names.filter(Boolean).join(" ");
  for (const [index, group] of drawn.boxes) {
    const box = nodes[index];
    const [look, word] = falls.has(index) ? ["falls", "would fall"] : [box.state, box.label];
    const marks = [lit.has(index) && "lit", index === selected && "selected", isDim(index) && "dim"];
    group.setAttribute("class", classes(["node", look, ...marks]));
    if (group.lastChild) group.lastChild.textContent = `${SIGNS[look]} ${word} · ${box.kind}`;
  }
  edges.forEach(([from, relation, to], index) => {
    const isLit = relation !== "supersedes" && focus.has(from) && focus.has(to);
    drawn.edges[index].setAttribute("class", classes(["edge", relation, isLit && "lit", (isDim(from) || isDim(to)) && "dim"]));
  });
}

/** @type {(x: number, y: number, scale: number) => void} */
function moveCamera(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  byId("world").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  byId("world").classList.toggle("far", scale < 0.55);
}

/** @type {(dx: number, dy: number) => void} */
const pan = (dx, dy) => moveCamera(camera.x + dx, camera.y + dy, camera.scale);

/** @type {(factor: number, x?: number, y?: number) => void} */
function zoom(factor, x = byId("canvas").clientWidth / 2, y = byId("canvas").clientHeight / 2) {
  const ratio = Math.min(3, Math.max(0.02, camera.scale * factor)) / camera.scale;
  moveCamera(x - (x - camera.x) * ratio, y - (y - camera.y) * ratio, camera.scale * ratio);
}

/** Shows the boxes; or, if that takes a scale below `least`, the first. @type {(indexes: number[], least: number) => void} */
function frame(indexes, least) {
  const places = indexes.flatMap((index) => {
    const { at } = state.view.picture.nodes[index];
    return at ? [at] : [];
  });
  if (!places.length) return;
  const { clientWidth, clientHeight } = byId("canvas");
  const extent = (/** @type {0 | 1} */ axis, /** @type {number} */ size) =>
    places.reduce(([low, high], at) => [Math.min(low, at[axis]), Math.max(high, at[axis] + size)], [Infinity, -Infinity]);
  const [[left, right], [top, bottom]] = [extent(0, BOX_WIDTH), extent(1, BOX_HEIGHT)];
  const fits = Math.min(1.1, (clientWidth - 48) / (right - left), (clientHeight - 96) / (bottom - top));
  const scale = Math.max(fits, least);
  /** @type {(room: number, low: number, high: number, first: number) => number} */
  const offset = (room, low, high, first) =>
    (high - low) * scale < room ? (room - (low + high) * scale) / 2 : Math.max(48 - first * scale, room - 48 - high * scale);
  moveCamera(offset(clientWidth, left, right, places[0][0]), offset(clientHeight, top, bottom, places[0][1]), scale);
}

function listenToPointers() {
  const canvas = byId("canvas");
  /** @type {Map<number, PointerEvent>} */
  const down = new Map();
  canvas.onpointerdown = (event) => down.set(event.pointerId, event);
  window.onpointerup = window.onpointercancel = (event) => down.delete(event.pointerId);
  window.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return;
    const other = [...down.values()].find((pointer) => pointer !== last);
    if (other) zoom(Math.hypot(event.x - other.x, event.y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1));
    else pan(event.x - last.x, event.y - last.y);
    down.set(event.pointerId, event);
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = canvas.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 500), event.x - x, event.y - y);
  }, { passive: false });
}
