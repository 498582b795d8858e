// Draws what the address asks for, and starts the page.

function draw() {
  const [{ record, view }, index] = [address(), chosen()];
  const [isGraph, wasGraph] = [!!view && !!model.view, !byId("stage").hidden];
  const name = demo ? "demo" : (model.view?.name ?? "");
  const subject = isGraph ? "Whole graph" : index === null ? record : `${model.boxes[index].id} ${titleOf(model.boxes[index])}`;
  document.title = [subject, `Decisions${name && ` of ${name}`}`].filter(Boolean).join(" · ");
  document.body.className = isGraph || record ? "detail" : address().q || address().show ? "results" : "";
  byId("name").textContent = name;
  fill(byId("switch"), { href: addressWith({ view: isGraph ? "" : "graph" }) }, []).textContent = isGraph ? "Back to reading" : "Whole graph";
  byId("stage").hidden = !isGraph;
  byId("reading").hidden = isGraph;
  drawList();
  if (isGraph) {
    drawGraph();
    // Only on the way in, so that an edit on disk does not move the view.
    if (!wasGraph) frameGraph();
  } else if (!model.view) {
    replace("reading", html("div", "overview", html("h2", "", "The records cannot be read"), html("p", "", "Fix the error above, and this page will follow.")));
  } else {
    replace("reading", index !== null ? recordPane(index) : record ? choice(record) : overview());
  }
}

/** @param {View | null} view */
function show(view) {
  const isFirst = !model.view;
  setView(view);
  searchOnServer();
  draw();
  if (isFirst) restoreScroll();
}

withStorage((storage) => setTheme(storage.getItem("cavdax-theme")));
listen();
/** @type {View | null} */
const exported = JSON.parse(byId("view").textContent ?? "null");
model.isLive = !exported;
if (exported) show(exported);
else follow();
