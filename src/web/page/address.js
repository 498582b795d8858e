// What the reader has chosen lives in the address, so that it can be copied, reloaded and gone back to.

/** @typedef {{record: string, q: string, show: string, view: string, preview: string, at: string}} Address */

/** @returns {Address} */
function address() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const field = (/** @type {keyof Address} */ name) => fields.get(name) ?? "";
  return { record: field("record"), q: field("q"), show: field("show"), view: field("view"), preview: field("preview"), at: field("at") };
}

/** The address after a change. The scroll position is kept only if it is given. @param {Partial<Address>} change */
function addressWith(change) {
  const fields = Object.entries({ ...address(), at: "", ...change }).filter(([, value]) => value);
  return `#${new URLSearchParams(fields)}`;
}

/** @param {number} index */
const addressOf = (index) => addressWith({ record: keyOf(index), view: "", preview: "" });

/** Goes there, leaving a step for Back. @param {string} hash */
function go(hash) {
  rememberScroll();
  if (hash !== (location.hash || "#")) history.pushState({ list: byId("list").scrollTop }, "", hash);
  draw();
  restoreScroll();
}

/** Changes the address in place. @param {Partial<Address>} change */
function amend(change) {
  history.replaceState({ list: byId("list").scrollTop }, "", addressWith({ at: address().at, ...change }));
}

function rememberScroll() {
  if (model.view) amend({ at: String(Math.round(byId("main").scrollTop) || "") });
}

function restoreScroll() {
  byId("main").scrollTop = Number(address().at);
  byId("list").scrollTop = history.state?.list ?? 0;
  const [row, room] = [document.querySelector("#list [aria-current]"), byId("list").getBoundingClientRect()];
  const { top, bottom } = row?.getBoundingClientRect() ?? room;
  row?.scrollIntoView({ block: top > room.bottom || bottom < room.top ? "center" : "nearest" });
}

/** The box that the address names, if it names exactly one. */
function chosen() {
  const found = address().record ? boxesCalled(address().record) : [];
  return found.length === 1 ? found[0] : null;
}
