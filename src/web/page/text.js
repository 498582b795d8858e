// A record's own text.

/** @param {Exclude<Token, string | null>} token */
function elementFor({ tag, start, record, href }) {
  if (record !== undefined) {
    const box = model.boxes[record];
    return fill(link(addressOf(record), `to-${box.state}`), { title: `${titleOf(box)} (${standingOf(box)})` }, []);
  }
  if (href?.startsWith("#")) return fill(link(addressWith({}), ""), { "data-action": "jump", value: href.slice(1) }, []);
  if (href) return fill(link(href, ""), { rel: "noopener noreferrer" }, []);
  if (start !== undefined) return fill(html("ol", ""), { start }, []);
  // These may scroll sideways, which the keyboard must be able to do.
  return fill(html(tag ?? "span", ""), tag === "pre" || tag === "table" ? { tabindex: 0 } : {}, []);
}

/** @param {Token[]} tokens */
function renderText(tokens) {
  const open = [html("div", "text")];
  for (const token of tokens) {
    const parent = open[open.length - 1];
    if (token === null) open.pop();
    else if (typeof token === "string") parent.append(token);
    else open.push(parent.appendChild(elementFor(token)));
  }
  return open[0];
}

/** Scrolls to the heading that a link such as `#consequences` means. @param {string} anchor */
function jumpTo(anchor) {
  const letters = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\d]/gu, "");
  const headings = [...document.querySelectorAll(".text :is(h3, h4, h5, h6)")];
  headings.find((heading) => letters(heading.textContent ?? "") === letters(anchor))?.scrollIntoView();
}

/** @type {WeakMap<Token[], string>} */
const plainTexts = new WeakMap();

/** A box's text without its formatting, and without its front matter. @param {number} index */
function plainText(index) {
  const { text } = pageOf(index);
  if (!plainTexts.has(text)) {
    const hasFrontMatter = typeof text[0] === "object" && text[0]?.tag === "details";
    const start = hasFrontMatter ? text.findIndex((token, at) => at > 4 && token === null && text[at + 1] === null && typeof text[at - 1] === "string") : 0;
    const isBlock = (/** @type {Token} */ token) => typeof token === "object" && /^(p|li|t[dh]|h\d|pre|br)$/.test(token?.tag ?? "");
    plainTexts.set(text, text.slice(start).map((token) => (typeof token === "string" ? token : isBlock(token) ? " " : "")).join("").replace(/\s+/g, " "));
  }
  return plainTexts.get(text) ?? "";
}
