// Opens a page at the passage that `sim-find` gives, and marks it without changing the page's markup.
/* exported reveal, showPassage */

const NOT_SHOWN = "script, style, noscript, template, textarea, select, title";
/** How long a page's scripts get to put the passage in. */
const PASSAGE_WAITS_MS = [300, 1000, 3000];

/**
 * Only letters and digits count, since spaces and punctuation depend on how a page's text was read.
 * @param {string} text
 */
function lettersOf(text) {
  return text.normalize("NFKD").toUpperCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * The characters of a text node that hold one of its letters.
 * @param {Text} node
 * @param {number} wanted The letter's number, from 0.
 */
function spanOfLetter({ data }, wanted) {
  let letters = 0;
  for (const { 0: character, index } of data.matchAll(/.\p{M}*/gsu)) {
    letters += lettersOf(character).length;
    if (letters > wanted) return [index, index + character.length];
  }
  return [data.length, data.length];
}

/**
 * Each place where the page has these letters.
 * @param {string} wanted
 */
function* rangesOf(wanted) {
  /** @type {{node: Text, start: number}[]} */
  const pieces = [];
  let all = "";
  const walker = document.createTreeWalker(document.body ?? document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    const letters = node.parentElement?.closest(NOT_SHOWN) ? "" : lettersOf(node.data);
    if (letters) pieces.push({ node, start: all.length });
    all += letters;
  }
  const placeOf = (/** @type {number} */ letter) => {
    const { node, start } = pieces.findLast((piece) => piece.start <= letter) ?? pieces[0];
    return { node, span: spanOfLetter(node, letter - start) };
  };
  for (let at = all.indexOf(wanted); at >= 0; at = all.indexOf(wanted, at + 1)) {
    const [first, last] = [placeOf(at), placeOf(at + wanted.length - 1)];
    const range = new Range();
    range.setStart(first.node, first.span[0]);
    range.setEnd(last.node, last.span[1]);
    yield range;
  }
}

/** @param {Range} range */
function isWholeWords({ startContainer, startOffset, endContainer, endOffset }) {
  const around = (startContainer.nodeValue?.charAt(startOffset - 1) ?? "") + (endContainer.nodeValue?.charAt(endOffset) ?? "");
  return !lettersOf(around);
}

/**
 * The first place that shows or can be unfolded, and if possible not one within longer words.
 * @param {string} passage
 */
function bestRangeOf(passage) {
  let best;
  for (const range of rangesOf(lettersOf(passage))) {
    const isFolded = range.startContainer.parentElement?.closest("details:not([open])");
    if (!isFolded && !range.getClientRects().length) continue;
    if (isWholeWords(range)) return range;
    best ??= range;
  }
  return best;
}

/**
 * Brings a range to the middle of its window. `scrollIntoView` would also move the page around a frame.
 * @param {Range} range
 */
function reveal(range) {
  const holder = range.startContainer.parentElement;
  for (let box = holder; box; box = box.parentElement) if (box instanceof HTMLDetailsElement) box.open = true;
  for (let box = holder; box; box = box.parentElement) {
    const { top, left } = range.getBoundingClientRect();
    const by = { top: top - innerHeight * 0.4, left: left < 0 || left > innerWidth * 0.9 ? left - innerWidth / 2 : 0 };
    (box === document.documentElement ? window : box).scrollBy({ ...by, behavior: "instant" });
  }
}

/**
 * @param {string} passage
 * @param {Element} host Holds the mark's style.
 * @returns {Promise<boolean>} Whether the page shows it.
 */
async function showPassage(passage, host) {
  if (!lettersOf(passage)) return true;
  // Images move the text until they have loaded.
  if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
  let range = bestRangeOf(passage);
  for (const wait of PASSAGE_WAITS_MS) {
    range ??= await new Promise((done) => setTimeout(done, wait)).then(() => bestRangeOf(passage));
  }
  if (!range) return false;
  // On paper, a mark would pass for the site's own.
  host.append(element("style", {}, "@media screen { ::highlight(sim-find) { background-color: #ffe14d; color: #000; } }"));
  if (CSS.highlights) CSS.highlights.set("sim-find", new Highlight(range));
  else getSelection()?.addRange(range);
  // After Back or a reload, the browser returns to where the reader was.
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (!scrollY || arrival?.type === "navigate") reveal(range);
  return true;
}
