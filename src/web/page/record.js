// The reading pane: one record's standing, text, links and code.

/** The callers of a record's code, once asked for; `sites` is null while the server looks. @type {{key: string, sites: Site[] | null} | null} */
let callers = null;

/** @type {Record<string, string>} */
const GROUNDED_BY = { marker: "marked as grounded in it", governs: "in its scope" };

/** @param {Site} site */
function siteRow(site) {
  const how = site.hops ? `calls ${site.chain?.join(" → ")}` : GROUNDED_BY[site.via ?? ""];
  const remarks = [how, ...site.owners].filter(Boolean).join(" · ");
  const isNew = demo?.files.includes(site.file) && badge("warning", "in this act");
  return html("li", "site", html("code", "faint", place(site), site.symbol && ` ${site.symbol}`), isNew, site.text && html("code", "line", site.text), remarks && html("small", "", remarks));
}

/** @param {number} index */
const boxRow = (index) => html("li", "", boxLink(index), " ", badges(index), keyOf(index) !== model.boxes[index].id && html("small", "", model.boxes[index].record));

/** The box's standing in a sentence. @param {Box} box */
function standingSentence(box) {
  const why = box.cause === box.id ? `It is ${box.reason}.` : `It rests on ${box.cause}: ${box.reason}.`;
  if (!isRecord(box)) return box.state === "valid" ? "This holds." : box.cause === box.id ? `This no longer holds: ${box.reason}.` : why;
  if (box.state === "valid") return "This decision is in force.";
  if (box.state === "proposed") return "This is a proposal. It is not in force yet.";
  if (box.standing === "rejected") return "This was rejected, and is not in force.";
  if (box.state === "retired") return `This decision is no longer in force. ${why}`;
  return `This ${box.standing === "proposed" ? "proposal" : "decision"} is stale. ${why} New code that cites it is blocked.`;
}

/** @param {number} index */
function standing(index) {
  const box = model.boxes[index];
  /** @type {(label: string, relation: string, isSource: boolean) => Child[]} */
  const related = (label, relation, isSource) =>
    model.edges.filter((edge) => edge[1] === relation && edge[isSource ? 0 : 2] === index).map((edge) => html("p", "", `${label} `, boxLink(edge[isSource ? 2 : 0])));
  const { doubt } = pageOf(index);
  return html(
    "div",
    `standing ${box.state}`,
    html("p", "", html("b", "", standingSentence(box))),
    related("Replaced by", "supersedes", false),
    related("Amended by", "amends", false),
    related("Replaces", "supersedes", true),
    related("Amends", "amends", true),
    box.evidence && html("p", "", "Retired at ", html("code", "", place(box.evidence))),
    box.state === "stale" && box.help && html("p", "", `To fix it: ${box.help}`),
    box.unchecked.length > 0 && html("p", "", `Not checked: ${box.unchecked.join(", ")}`),
    doubt && html("p", "", `It may be superseded: ${doubt}`),
  );
}

/** @param {Drift} drift */
const driftSentence = (drift) => [html("code", "", drift.cause.replace(/^path:/, "")), ` ${drift.reason}`];

/** What retiring the box would make stale, and the code that would then be blocked. @param {number} index */
function preview(index) {
  const box = model.boxes[index];
  const stale = (box.falls ?? []).filter((other) => model.boxes[other].state !== "retired");
  const records = stale.filter((other) => isRecord(model.boxes[other]));
  const affected = [index, ...stale].map((other) => model.boxes[other]);
  const places = affected.reduce((sum, other) => sum + other.code_count, 0);
  const code = model.view?.is_without_code ? "" : `, and changes in ${count(places, "place")} in the code would be blocked`;
  const mayRest = model.edges.filter(([, relation, to]) => relation === "suggested" && to === index).map(([from]) => from);
  return html(
    "div",
    "standing warning preview",
    link(addressWith({ preview: "" }), "button", "Leave the preview"),
    html("p", "", html("b", "", "Preview: nothing has changed.")),
    html("p", "", box.falls ? `If ${box.id} no longer held, ${count(records.length, "record")} would become stale${code}.` : `The graph is too deep to preview here. Run: cavdax impact ${box.id}`),
    section("Records that would become stale", records, boxRow),
    section("Records that may rest on it, by their own words", mayRest, boxRow),
    section("Code that would be blocked", affected.flatMap((other) => other.code), siteRow),
  );
}

/** @param {number} index */
function code(index) {
  const box = model.boxes[index];
  if (model.view?.is_without_code) return [];
  const calls = callers?.key === keyOf(index) ? callers : null;
  const unlisted = box.code_count - box.code.length;
  return [
    section("Code", box.code, siteRow) || [html("h3", "", "Code"), html("p", "faint", "No code cites it.")],
    unlisted > 0 && html("p", "faint", `For the other ${count(unlisted, "place")}, run: cavdax impact ${box.id}`),
    model.isLive && box.code_count > 0 && !calls && html("p", "", button("Follow the calls", "followCalls")),
    calls && fill(html("div", ""), { id: "callers", role: "status" }, [
      calls.sites ? section("Code that calls it", calls.sites, siteRow) || html("p", "faint", "No caller was found.") : html("p", "", html("progress", ""), " Following the calls…"),
    ]),
  ].flat();
}

async function followCalls() {
  const index = chosen();
  if (index === null) return;
  const { id, record } = model.boxes[index];
  /** @type {NonNullable<typeof callers>} */
  const asked = (callers = { key: keyOf(index), sites: null });
  const reveal = () => {
    draw();
    document.getElementById("callers")?.scrollIntoView({ block: "nearest" });
  };
  reveal();
  /** @type {{code: Site[]} | null} */
  const impact = await ask(`/api/impact?id=${encodeURIComponent(asked.key === id ? id : (record ?? id))}`);
  if (callers !== asked) return;
  callers = impact && { ...asked, sites: impact.code.filter((site) => site.hops) };
  reveal();
}

/** @param {number} index */
function recordPane(index) {
  const [box, { text }, isPreview] = [model.boxes[index], pageOf(index), !!address().preview];
  const driftRow = (/** @type {Drift} */ drift) => html("li", "", driftSentence(drift), html("small", "", `Line ${drift.line}: “${drift.quote}”`));
  const article = html(
    "article",
    "",
    html("p", "faint", link(addressWith({ record: "", preview: "" }), "back", "← All records"), html("code", "", box.record)),
    html("h2", "", html("span", "faint", box.id), ` ${titleOf(box)}`),
    isPreview ? preview(index) : standing(index),
    box.drift.length > 0 && html("div", "standing warning", section("Relies on what is gone", box.drift, driftRow)),
    renderText(text),
    isRecord(box) && !model.view?.pages.length && html("p", "faint", "The published graph holds no text or code. Read them in the record's own repository."),
  );
  const canPreview = !isPreview && box.state !== "retired";
  const whatIf = canPreview && link(addressWith({ preview: "1" }), "button", isRecord(box) ? "What if this is retired?" : "What if this stops holding?");
  return html("div", "record", article, html("div", "side", html("p", "", whatIf), html("h3", "", "Links"), neighbourhood(index), code(index)));
}
