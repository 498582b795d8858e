// Clicks, keys and the theme.

/** @param {string | null} theme Null to follow the system. */
function setTheme(theme) {
  document.documentElement.style.colorScheme = theme ?? "";
}

/** A browser may refuse storage, as for a file or in a private window. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // The theme then lasts until the page is closed.
  }
}

function toggleTheme() {
  const now = document.documentElement.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const theme = now === "dark" ? "light" : "dark";
  setTheme(theme);
  withStorage((storage) => storage.setItem("cavdax-theme", theme));
}

/** What a control's `data-action` does with its value. @type {Record<string, (value: string) => void>} */
const ACTIONS = {
  theme: toggleTheme,
  help: () => document.querySelector("dialog")?.showModal(),
  showAll: (name) => {
    opened.add(name);
    draw();
  },
  jump: jumpTo,
  followCalls,
  playAct,
  zoomIn: () => zoom(1.25),
  zoomOut: () => zoom(0.8),
  fit: () => frame(placed(), 0),
};

/** @type {Record<string, (value: string) => void>} */
const SHORTCUTS = {
  "/": () => byId("search").select(),
  "?": ACTIONS.help,
  j: () => stepThrough(listed(), 1),
  k: () => stepThrough(listed(), -1),
  n: () => stepThrough(boxesWhere(needsAttention), 1),
  p: () => stepThrough(boxesWhere(needsAttention), -1),
  w: () => chosen() !== null && go(addressWith({ preview: address().preview ? "" : "1" })),
  g: () => byId("switch").click(),
  t: toggleTheme,
  Escape: () => go(addressWith(address().preview ? { preview: "" } : address().view ? { view: "" } : { record: "" })),
};

/** @type {typeof SHORTCUTS} */
const GRAPH_SHORTCUTS = {
  "+": ACTIONS.zoomIn,
  "-": ACTIONS.zoomOut,
  0: ACTIONS.fit,
  ArrowLeft: () => pan(80, 0),
  ArrowRight: () => pan(-80, 0),
  ArrowUp: () => pan(0, 80),
  ArrowDown: () => pan(0, -80),
};

/** @param {MouseEvent} event */
function onClick(event) {
  const control = /** @type {Element} */ (event.target).closest("[data-action], a[href^='#']");
  if (!control || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  refused = "";
  const action = control.getAttribute("data-action");
  // The second click of a double click would land on the next act's button.
  if (action === "playAct" && event.detail > 1) return;
  if (action) ACTIONS[action](control.getAttribute("value") ?? "");
  else go(control.getAttribute("href") ?? "#");
}

/** The arrows move between the search box and the rows; Enter in the box opens the first. @param {KeyboardEvent} event */
async function onListKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.target === byId("search") ? 1 : 0 }[event.key];
  if (!step || event.target === byId("filter") || event.isComposing) return;
  event.preventDefault();
  const from = [byId("search"), ...byId("list").querySelectorAll("a")].findIndex((stop) => stop === event.target);
  await searching;
  const next = [byId("search"), ...byId("list").querySelectorAll("a")][from + step];
  next?.focus();
  if (event.key === "Enter") next?.click();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const field = /** @type {HTMLElement} */ (event.target).closest("input, select");
  if (field instanceof HTMLElement && event.key === "Escape") field.blur();
  const shortcut = SHORTCUTS[event.key] ?? (address().view ? GRAPH_SHORTCUTS[event.key] : null);
  if (!shortcut || field || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  shortcut("");
}

function listen() {
  document.onclick = onClick;
  document.onkeydown = onKey;
  document.querySelector("nav")?.addEventListener("keydown", onListKey);
  byId("search").oninput = () => {
    amend({ q: byId("search").value.trim() });
    searchOnServer();
    draw();
    byId("list").scrollTop = 0;
  };
  byId("filter").onchange = () => go(addressWith({ show: byId("filter").value, at: address().at }));
  let pause = 0;
  // Browsers limit how often the address may change.
  byId("main").onscroll = byId("list").onscroll = () => {
    clearTimeout(pause);
    pause = setTimeout(rememberScroll, 150);
  };
  window.onpopstate = () => {
    clearTimeout(pause);
    searchOnServer();
    draw();
    restoreScroll();
  };
  listenToPointers();
}
