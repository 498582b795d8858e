// The acts of `cavdax demo --serve`.

/** @typedef {{played: number, title: string | null, story: string | null, record: string | null, files: string[], report: string, next: string | null}} Demo */

/** @type {Demo | null} */
let demo = null;

/** Shows the act that the server is at, on the record that it is about. @param {Demo | null} progress */
function showDemo(progress) {
  const before = demo;
  demo = progress;
  byId("demo").hidden = !demo;
  if (!demo || before?.played === demo.played) return;
  const { played, title, story, report, next, record } = demo;
  const controls = [played > 0 && button("Restart", "playAct", 0), played > 0 && button("← Previous", "playAct", played - 1), next && button(`Play act ${played + 1} →`, "playAct", played + 1)];
  const heading = html("h2", "", played ? `Act ${played}. ${title}` : "A payment service, in four acts");
  replace(
    "demo",
    html("div", "", heading, html("p", "", story ?? "Each act stages a change in a scratch repository, and the real gate checks it."), html("p", "controls", controls)),
    report && fill(html("pre", "", `$ cavdax check --staged\n${report}`), { tabindex: 0 }, []),
  );
  if (before) /** @type {HTMLElement | null} */ (document.querySelector("#demo button:last-child"))?.focus();
  if (before || !address().record) amend({ record: record ?? "", preview: "", at: "" });
  draw();
}

/** @param {string} act */
async function playAct(act) {
  if (await ask(`/api/demo?to=${act}`, "POST")) await refresh();
}
