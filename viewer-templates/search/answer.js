// Answers a query from the indexes of some sites, as `src/search/results/` does.
/* exported findHits, describe */

/** How many packs are fetched while one is being checked. */
const READ_AHEAD = 1;
const CHARACTERS_BEFORE = 90;
const CHARACTERS_AFTER = 150;
const WORDS_IN_A_LINK = 20;
/** In a PDF file, the line that starts each sheet. */
const NEW_SHEET = "\f";

/**
 * Gives the hits in batches, the most promising first, each with the share of the work then done.
 * @param {Searched[]} sites
 * @param {Term[]} terms
 * @returns {AsyncGenerator<{hits: Hit[], done: number}>}
 */
async function* findHits(sites, terms) {
  const candidates = (await Promise.all(sites.map((site) => candidatesIn(site, terms)))).flat();
  if (terms.every((term) => term.length === 1)) {
    yield { hits: candidates, done: 1 };
    return;
  }
  const matchers = terms.map((term) => new Matcher(term));
  candidates.sort((a, b) => b.relevance - a.relevance);
  const batches = groupBy(candidates, ({ index, page }) => index.homeOf(page));
  for (const [position, batch] of batches.entries()) {
    const histories = Promise.all(batch.map(({ index, page }) => index.history(page)));
    const [ahead] = batches[position + READ_AHEAD] ?? [];
    // If it fails, it does so again in its turn.
    ahead?.index.history(ahead.page).catch(() => {});
    const hits = (await histories).flatMap((history, number) => {
      const { index, page } = batch[number];
      const postings = allOf(matchers.map((matcher) => matcher.postings(page, history)));
      return postings.length > 0 ? hitOf(index, postings) : [];
    });
    yield { hits, done: (position + 1) / batches.length };
  }
}

/**
 * @param {Searched} site
 * @param {Term[]} terms
 */
async function candidatesIn({ index, pages }, terms) {
  const all = allOf(await Promise.all(terms.map((term) => index.candidates(term))));
  const postings = pages ? all.filter(({ page }) => pages.has(page)) : all;
  if (postings.length > 0) await index.loadDelays();
  return groupBy(postings, ({ page }) => page).map((own) => hitOf(index, own));
}

/**
 * A hit's URL and title at one revision, and its first match: the words, their sheet and their context.
 * @param {Hit} hit
 * @param {Revised} shown
 * @param {Matcher[]} matchers
 */
async function describe({ index, page }, shown, matchers) {
  const history = (await index.history(page)).filter(({ snapshot }) => snapshot <= shown.snapshot);
  const [title, ...lines] = textAfter(history);
  const url = history.findLast((revision) => revision.url)?.url ?? "";
  const [match] = matchers.flatMap((matcher) => matcher.matches(lines.map((line) => matcher.line(line)), 1));
  const upTo = (/** @type {number} */ end) => lines.slice(0, end).filter((line) => line !== NEW_SHEET);
  const offsetOf = (/** @type {number} */ line) => upTo(line).reduce((sum, text) => sum + text.length + 1, 0);
  const start = match ? offsetOf(match.first.line) + match.first.word.start : 0;
  const end = match ? offsetOf(match.last.line) + match.last.word.end : 0;
  const text = upTo(lines.length).join(" ");
  const matched = text.slice(start, end);
  const passage = matched.slice(0, wordsOf(matched)[WORDS_IN_A_LINK]?.start);
  const sheet = match ? match.first.line - upTo(match.first.line).length : 0;
  return { url, title, passage, sheet, snippet: excerpt(text, start, end) };
}

/**
 * Cuts at spaces where there are any near, and never inside a character.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function excerpt(text, start, end) {
  let before = text.slice(Math.max(0, start - CHARACTERS_BEFORE), start);
  let after = text.slice(end, end + CHARACTERS_AFTER);
  if (before.length < start) before = before.replace(/^(?:\S{0,30} |\p{Surrogate})?/u, "\u2026 ");
  if (end + after.length < text.length) after = after.replace(/(?: \S{0,30}|\p{Surrogate})?$/u, " \u2026");
  return before + text.slice(start, end) + after;
}
