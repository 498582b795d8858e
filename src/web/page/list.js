// The list of records, and its filter.

const MOST_LISTED = 500;

/** @type {Record<string, {name: string, test: (box: Box, index: number) => boolean}>} */
const FILTERS = {
  "": { name: "All records", test: isRecord },
  attention: { name: "Need attention", test: needsAttention },
  ...TROUBLES,
  active: { name: "In force", test: (box) => isRecord(box) && box.standing === "active" },
  proposed: { name: "Proposed", test: (box) => isRecord(box) && box.standing === "proposed" },
  retired: { name: "Retired", test: (box) => isRecord(box) && box.state === "retired" },
  premises: { name: "Facts and premises", test: (box) => !isRecord(box) },
};

function listed() {
  const { q, show } = address();
  const { test } = FILTERS[Object.hasOwn(FILTERS, show) ? show : ""];
  if (q) return search(q).filter((index) => !show || test(model.boxes[index], index));
  const byNumber = new Intl.Collator("en", { numeric: true }).compare;
  return boxesWhere(test).sort((a, b) => byNumber(model.boxes[a].id, model.boxes[b].id));
}

/** What is notable about a box. One that is simply in force has nothing. @param {number} index */
function badges(index) {
  const box = model.boxes[index];
  return [
    box.state !== "valid" && badge(box.state, standingOf(box)),
    TROUBLES.cited.test(box, index) && badge("warning", `cited ${box.code_count}×`),
    box.drift.length > 0 && badge("warning", "drifted"),
    box.amended_by.length > 0 && html("span", "badge retired", "amended"),
  ];
}

function drawList() {
  const [{ q, show }, current, found] = [address(), chosen(), listed()];
  const row = (/** @type {number} */ index) => {
    const box = model.boxes[index];
    const file = keyOf(index) !== box.id && html("small", "", box.record);
    const item = link(addressOf(index), box.state, html("span", "", html("b", "", box.id), ...badges(index)), html("span", "title", titleOf(box)), file, q && snippet(index, q));
    return html("li", "", fill(item, index === current ? { "aria-current": "page" } : {}, []));
  };
  if (found.indexOf(current ?? -1) >= MOST_LISTED) opened.add("list");
  replace("list", rows("list", found, MOST_LISTED, row));
  byId("count").textContent = !model.view || !(q || show) ? "" : found.length ? count(found.length, "result") : "Nothing matches.";

  const options = Object.entries(FILTERS).flatMap(([value, { name, test }]) => {
    const number = boxesWhere(test).length;
    return number || !value || value === show ? [new Option(`${name} (${number})`, value)] : [];
  });
  if (byId("filter").textContent !== options.map((option) => option.text).join("")) byId("filter").replaceChildren(...options);
  byId("filter").value = show;
  if (byId("search").value.trim() !== q) byId("search").value = q;
}

/** Opens the next or the previous of these boxes. @type {(boxes: number[], step: 1 | -1) => void} */
function stepThrough(boxes, step) {
  const position = boxes.indexOf(chosen() ?? -1);
  const next = boxes.at(position < 0 ? Math.min(step, 0) : (position + step) % boxes.length);
  if (next !== undefined) go(addressOf(next));
}
