// What the server sends, what the reader has chosen, and helpers that put text on the page as text.

/**
 * @typedef {{kind: string, id: string, title: string, file: string | null, line: number | null}} Hop
 * @typedef {{id: string, title: string | null, record: string | null, standing: string | null, verdict: string,
 *   path: Hop[], path_length: number, cause: string | null, reason: string | null, help: string | null,
 *   drift: {cause: string, reason: string, quote: string}[], amended_by: string[], evidence: {file: string, line: number} | null}} Status
 * @typedef {{file: string, line: number | null, via: string | null, owners: string[], symbol?: string | null,
 *   hops?: number, chain?: string[]}} Site
 * @typedef {Status & {kind: string, state: string, label: string, at: [number, number] | null, lit: number[],
 *   falls: number[] | null, code: Site[], code_count: number}} Box
 * @typedef {{nodes: Box[], edges: [number, string, number][], size: [number, number], summary: string}} Picture
 * @typedef {{tool: string, target_file: string, verdict: string, timestamp: number, decision: string | null,
 *   reason: string | null}} Action
 * @typedef {{name: string, picture: Picture, actions?: Action[]}} View
 */

const state = {
  /** @type {View} */
  view: { name: "", picture: { nodes: [], edges: [], size: [0, 0], summary: "" } },
  isLive: false,
  /** @type {number | null} */
  selected: null,
  whatIf: false,
  /** @type {Status | null} The answer of the verify box. */
  verified: null,
  /** @type {Site[] | null} The callers of the selected record's code, once asked for. */
  callers: null,
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string | null | false)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {(tag: string, className: string, ...children: (Node | string | null | false)[]) => HTMLElement} */
const html = (tag, className, ...children) =>
  fill(document.createElement(tag), className ? { class: className } : {}, children);

/** @type {(label: Node | string, act: () => void, className?: string) => HTMLElement} */
const button = (label, act, className = "") => Object.assign(html("button", className, label), { onclick: act });

/** @type {Record<string, string>} */
const SIGNS = { valid: "✓", stale: "✕", retired: "⊘", proposed: "…", falls: "↓" };

/** @param {Box} box */
const isRecord = (box) => box.kind === "adr" || box.kind === "directive";

const isFiltering = () => ["search", "kind", "state"].some((id) => byId(id).value.trim());

/** @param {Box} box */
function passesFilters(box) {
  const text = `${box.id} ${box.title ?? ""} ${box.record ?? ""}`.toLowerCase();
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const allows = (/** @type {"kind" | "state"} */ filter) => ["", box[filter]].includes(byId(filter).value);
  return allows("kind") && allows("state") && words.every((word) => text.includes(word));
}

/** The indexes of the boxes that pass a test. @param {(box: Box) => boolean} test */
const boxesWhere = (test) => state.view.picture.nodes.flatMap((box, index) => (test(box) ? [index] : []));
