// Talks to `cavdax serve`.

const POLL_MILLISECONDS = 700;
/** Of the view that the page has. */
let version = "";
/** Why the server has no view. */
let viewError = "";
let refreshing = Promise.resolve();

/** The server's answer; null if it gave none. @type {(path: string, method?: string) => Promise<any>} */
async function ask(path, method = "GET") {
  try {
    const response = await fetch(path, { method });
    if (response.ok) return await response.json();
    const refusal = await response.text();
    showRefusal(refusal.startsWith("{") ? JSON.parse(refusal).error : refusal);
  } catch {
    alarm("The server does not answer, so this page may be out of date. Start it again with: cavdax serve");
  }
  return null;
}

/** The last request that the server refused. It is shown until the reader does something else. */
let refused = "";

/** @param {string} message */
function showRefusal(message) {
  refused = message;
  alarm(viewError || refused);
}

/** One at a time, so that an older answer never replaces a newer one. */
function refresh() {
  return (refreshing = refreshing.then(async () => {
    /** @type {{version: string, demo: Demo | null, view: (View & {error?: string}) | null} | null} */
    const answer = await ask(version ? `/api/view?known=${version}` : "/api/view");
    if (!answer) return;
    version = answer.version;
    if (answer.view) {
      viewError = answer.view.error ?? "";
      callers = callers?.sites ? null : callers;
      show(viewError ? null : answer.view);
    }
    alarm(viewError || refused);
    showDemo(answer.demo);
  }));
}

async function follow() {
  for (;;) {
    await refresh();
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS * (document.hidden ? 5 : 1)));
  }
}
