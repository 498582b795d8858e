// The side panel: the overview, one record, or the verify box's answer.

const MOST_ROWS = 400;

/** @type {(look: string, word: string) => HTMLElement} */
const badge = (look, word) => html("span", `badge ${look}`, `${SIGNS[look]} ${word}`);

/** @param {{file: string | null, line: number | null}} at */
const place = ({ file, line }) => (line ? `${file}:${line}` : (file ?? ""));

/** A heading and its list; nothing if the list is empty. @type {<T>(title: string, items: T[], row: (item: T) => HTMLElement, total?: number) => HTMLElement[]} */
function section(title, items, row, total = items.length) {
  const rows = items.slice(0, MOST_ROWS).map(row);
  const more = total > rows.length && html("li", "faint", `and ${total - rows.length} more`);
  return rows.length ? [html("h3", "", `${title} (${total})`), html("ul", "", ...rows, more)] : [];
}

/** @param {number} index */
function boxRow(index) {
  const box = state.view.picture.nodes[index];
  const why = box.reason !== box.label && box.reason && (box.cause === box.id ? box.reason : `rests on ${box.cause}, ${box.reason}`);
  const text = html("span", "", badge(box.state, box.label), html("b", "", box.id), ` ${box.title ?? ""}`, why && html("small", "", why));
  return html("li", "", button(text, () => select(index, true), "row"));
}

/** @param {Site} site */
function siteRow(site) {
  const how = site.via ?? `calls ${site.chain?.join(" → ")}`;
  return html("li", "", site.symbol ? html("b", "", `${site.symbol} `) : null, html("code", "", place(site)), html("small", "", [how, ...site.owners].join(" · ")));
}

/** @param {Action} action */
function actionRow(action) {
  const verdict = badge(action.verdict === "APPROVED" ? "valid" : "stale", action.verdict.toLowerCase());
  const facts = [new Date(action.timestamp).toLocaleString(), action.tool, action.decision, action.reason];
  return html("li", "", verdict, html("code", "", action.target_file), html("small", "", facts.filter(Boolean).join(" · ")));
}

function overview() {
  if (isFiltering()) {
    const matches = section("Matches", boxesWhere(passesFilters), boxRow);
    return matches.length ? matches : [html("p", "faint", "Nothing matches.")];
  }
  return [
    html("h2", "", state.view.picture.summary),
    ...section("Stale", boxesWhere((box) => isRecord(box) && box.state === "stale"), boxRow),
    ...section("Drifted", boxesWhere((box) => box.drift.length > 0), boxRow),
    ...section("Agent actions", state.view.actions ?? [], actionRow),
    ...section("Records with no links", boxesWhere((box) => !box.at && box.state !== "stale"), boxRow),
  ];
}

/** @param {Status} status */
function verdictOf(status) {
  const hops = status.path.filter((hop, at) => !hop.id.endsWith(`F-${status.path[at + 1]?.id.split("#").pop()}`));
  const steps = hops.filter((hop, at) => hop.id !== hops[at + 1]?.id);
  const step = (/** @type {Hop} */ hop) => html("li", "", html("b", "", hop.id), ` ${hop.title}`, html("small", "", place(hop)));
  const omitted = status.path_length - status.path.length;
  return [
    html("h2", "", status.id, html("span", "faint", ` ${status.title ?? ""}`)),
    html("p", "verdict", badge(status.verdict === "APPROVED" ? "valid" : "stale", status.verdict), status.standing),
    status.record && html("p", "faint", html("code", "", status.record)),
    steps.length > 0 && html("h3", "", omitted ? `Violation path (${omitted} hops left out)` : "Violation path"),
    html("ol", "", ...steps.map(step)),
    status.reason && html("p", "", html("b", "", status.cause), `: ${status.reason}`),
    status.evidence && html("p", "faint", "Retired by ", html("code", "", place(status.evidence))),
    status.amended_by.length > 0 && html("p", "", `Partly superseded by ${status.amended_by.join(", ")}`),
    ...section("Drifted", status.drift, (drift) => html("li", "", html("code", "", drift.cause), ` ${drift.reason}`, html("small", "", drift.quote))),
    status.help && html("p", "faint", status.help),
  ];
}

/** @param {Box} box */
function details(box) {
  const whatIf = button("What if this falls?", toggleWhatIf);
  whatIf.id = "what-if";
  whatIf.ariaPressed = String(state.whatIf);
  const falling = section("Would fall with it", box.falls ?? [], boxRow);
  const nothing = box.falls ? "Nothing rests on it." : "The graph is too deep to preview; run cavdax impact.";
  const callers = section("Code that calls it", state.callers ?? [], siteRow);
  return [
    whatIf,
    state.isLive && button("Follow the calls", followCalls),
    ...verdictOf(box),
    ...(!state.whatIf ? [] : falling.length ? falling : [html("p", "", nothing)]),
    ...section("Code grounded in it", box.code, siteRow, box.code_count),
    ...(state.callers && !callers.length ? [html("p", "faint", "No caller was found.")] : callers),
  ];
}

function drawPanel() {
  const box = state.selected === null ? null : state.view.picture.nodes[state.selected];
  const one = box ? details(box) : state.verified && verdictOf(state.verified);
  byId("panel").replaceChildren();
  fill(byId("panel"), {}, one ? [button("← Back", () => select(null)), ...one] : overview());
}
