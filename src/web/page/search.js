// Finds records by id and by the words of their text.

/** The server's hits for the last words that it answered. @type {{words: string, hits: {id: string, record: string | null}[]}} */
let serverHits = { words: "", hits: [] };
/** Settles when the list is final for the words in the box. */
let searching = Promise.resolve();

/** The words without their common endings, so that "caching" finds "cache". @param {string} words */
const stems = (words) =>
  words.toLowerCase().split(/\s+/).filter(Boolean).map((word) => word.replace(/(?<=\p{L}{4})(ing|ed|es|e|s)$/u, ""));

/** The boxes that have every word, ranked by BM25 with the title counting most. @param {string} words */
function matchWords(words) {
  const texts = model.boxes.map((box, index) => `${`${box.id} ${box.title ?? ""} `.repeat(3)}${box.record ?? ""} ${plainText(index)}`.toLowerCase());
  const usualLength = texts.reduce((sum, text) => sum + text.length, 0) / texts.length;
  const scores = texts.map(() => 0);
  for (const stem of stems(words)) {
    const counts = texts.map((text) => text.split(stem).length - 1);
    const rarity = Math.log(1 + texts.length / (counts.filter(Boolean).length + 0.5));
    counts.forEach((times, index) => {
      scores[index] += times ? (rarity * times) / (times + 0.3 + (0.9 * texts[index].length) / usualLength) : -Infinity;
    });
  }
  return boxesWhere((_, index) => scores[index] > 0).sort((a, b) => scores[b] - scores[a]);
}

/** The record of that id; then the hits of `cavdax search`, which are all in force; then the others. @param {string} words */
function search(words) {
  const hits = serverHits.words === words ? serverHits.hits : [];
  const ranked = hits.flatMap((hit) => (model.byName.get(hit.id) ?? []).filter((index) => model.boxes[index].record === hit.record));
  const named = boxesWhere((box) => [comparable(box.id), comparable(box.id).replace(/^\D+/, "")].includes(comparable(words)));
  return [...new Set([...named, ...ranked, ...matchWords(words)])];
}

/** Asks the server once the typing pauses. */
function searchOnServer() {
  const words = address().q;
  if (!model.isLive || !words || !model.view?.pages.length) return;
  searching = (async () => {
    await new Promise((resolve) => setTimeout(resolve, 150));
    const answer = address().q === words && (await ask(`/api/search?q=${encodeURIComponent(words)}`));
    if (!answer || address().q !== words) return;
    serverHits = { words, hits: answer.records };
    drawList();
  })();
}

/** The words around the first match in a box's text. @type {(index: number, words: string) => Child} */
function snippet(index, words) {
  const text = plainText(index);
  for (const stem of stems(words)) {
    const at = text.toLowerCase().indexOf(stem);
    if (at < 0) continue;
    const end = at + stem.length;
    return html("small", "", `…${text.slice(Math.max(0, at - 40), at)}`, html("mark", "", text.slice(at, end)), `${text.slice(end, end + 60)}…`);
  }
  return null;
}
