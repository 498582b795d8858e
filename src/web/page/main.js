// Ties the controls, the keyboard and the server to the view.

function redraw() {
  lightGraph();
  drawPanel();
}

/** @param {string} message Empty to clear it. */
function alarm(message) {
  Object.assign(byId("alert"), { textContent: message, hidden: !message });
}

/** @type {(index: number | null, reveal?: boolean) => void} */
function select(index, reveal = false) {
  Object.assign(state, { selected: index, whatIf: false, verified: null, callers: null });
  redraw();
  byId("panel").scrollTop = 0;
  if (index !== null && reveal) frame([index, ...state.view.picture.nodes[index].lit], READABLE_SCALE);
}

function toggleWhatIf() {
  if (state.selected === null) return;
  state.whatIf = !state.whatIf;
  redraw();
  if (state.whatIf) frame([state.selected, ...(state.view.picture.nodes[state.selected].falls ?? [])], 0.3);
}

/** The server's answer; null if it refused. @type {(path: string, method?: string) => Promise<any>} */
async function ask(path, method = "GET") {
  try {
    const response = await fetch(path, { method });
    const answer = await response.json();
    alarm(response.ok ? "" : answer.error);
    return response.ok ? answer : null;
  } catch {
    alarm("The server does not answer.");
    return null;
  }
}

async function followCalls() {
  const { selected } = state;
  if (selected === null) return;
  /** @type {{code: Site[]} | null} */
  const impact = await ask(`/api/impact?id=${encodeURIComponent(state.view.picture.nodes[selected].id)}`);
  if (state.selected === selected) state.callers = impact?.code.filter((site) => site.hops) ?? null;
  drawPanel();
}

/** @param {string} id */
async function verify(id) {
  // Without a server, the answer is the one that the gate gave when the file was made.
  const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/\d+/g, (digits) => `-${Number(digits)}`).replace(/[^\p{L}\d]+/gu, "-");
  /** @type {Status | null} */
  const status = state.isLive ? await ask(`/api/verify?id=${encodeURIComponent(id)}`) : null;
  const [index] = boxesWhere((box) => (status ? box.id === status.id && box.record === status.record : !state.isLive && plain(box.id) === plain(id)));
  if (!state.isLive) alarm(index === undefined ? `This picture has no record called ${id}.` : "");
  select(index ?? null, true);
  if (status && state.view.picture.nodes[index]?.verdict !== status.verdict) {
    Object.assign(state, { selected: null, verified: status });
    redraw();
  }
}

/** Frames what is stale and why; else as much as stays readable. */
function frameNews() {
  const { nodes } = state.view.picture;
  frame([...drawn.boxes.keys()], 0);
  if (camera.scale >= READABLE_SCALE) return;
  const stale = boxesWhere((box) => box.state === "stale").flatMap((index) => [index, ...nodes[index].lit]);
  const corner = (/** @type {number} */ index) => (nodes[index].at ?? [0, 0]).reduce((x, y) => x + y);
  frame((stale.length ? stale : [...drawn.boxes.keys()]).sort((a, b) => corner(a) - corner(b)), READABLE_SCALE);
}

/** @param {View} view */
function show(view) {
  const before = state.view.picture;
  const was = state.selected === null ? null : before.nodes[state.selected];
  state.view = view;
  state.selected = boxesWhere((box) => box.id === was?.id && box.record === was.record)[0] ?? null;
  byId("name").textContent = view.name;
  drawGraph();
  redraw();
  if (String(before.size) !== String(view.picture.size)) frameNews();
}

/** @param {string} method POST plays the next act. */
async function showDemo(method) {
  const demo = await ask("/api/demo", method);
  if (!demo) return;
  byId("demo").hidden = false;
  byId("demo").replaceChildren();
  fill(byId("demo"), {}, [
    demo.next && button(`Play act ${demo.played + 1} →`, () => showDemo("POST")),
    html("h2", "", demo.played ? `Act ${demo.played}. ${demo.title}` : "A payment service, in four acts"),
    html("p", "", demo.story ?? "Each act stages a change in a scratch repository, and the real gate judges it."),
    demo.report && html("pre", "", demo.report),
  ]);
  frameNews();
}

/** @param {number} step */
function stepThroughStale(step) {
  const stale = boxesWhere((box) => isRecord(box) && box.state === "stale");
  if (stale.length) select(stale.at((Math.max(stale.indexOf(state.selected ?? -1), -Math.max(step, 0)) + step) % stale.length) ?? null, true);
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => byId("search").focus(),
  "?": () => document.querySelector("dialog")?.showModal(),
  v: () => byId("verify-id").focus(),
  n: () => stepThroughStale(1),
  p: () => stepThroughStale(-1),
  w: toggleWhatIf,
  t: toggleTheme,
  "+": () => zoom(1.25),
  "-": () => zoom(0.8),
  0: () => frame([...drawn.boxes.keys()], 0),
  ArrowLeft: () => pan(80, 0),
  ArrowRight: () => pan(-80, 0),
  ArrowUp: () => pan(0, 80),
  ArrowDown: () => pan(0, -80),
  Escape: () => select(null),
};

document.onkeydown = (event) => {
  const field = /** @type {HTMLElement} */ (event.target).closest("input, select");
  if (field instanceof HTMLElement && event.key === "Escape") field.blur();
  if (field || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]") || !SHORTCUTS[event.key]) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
};
for (const [id, key] of Object.entries({ "zoom-in": "+", "zoom-out": "-", fit: "0", theme: "t", help: "?" })) byId(id).onclick = SHORTCUTS[key];
for (const id of ["search", "kind", "state"]) byId(id).oninput = () => select(null);
byId("verify").onsubmit = (event) => {
  event.preventDefault();
  verify(byId("verify-id").value.trim());
};
listenToPointers();

/** @type {View | null} */
const exported = JSON.parse(byId("view").textContent ?? "null");
state.isLive = !exported;
if (exported) {
  show(exported);
} else {
  const events = new EventSource("/events");
  events.onerror = () => alarm("The server does not answer, so this picture may be out of date.");
  events.onmessage = (event) => {
    const view = JSON.parse(event.data);
    alarm(view.error ? `This picture is out of date: ${view.error}` : "");
    if (!view.error) show(view);
  };
  showDemo("GET");
}
