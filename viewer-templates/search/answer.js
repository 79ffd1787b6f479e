// Answers a query from the indexes of some sites, as `src/search/answer/` does.
/* exported findHits, shownAt, pagesByDate, describe */

/** How many packs are fetched while one is being checked. */
const READ_AHEAD = 1;
const CHARACTERS_BEFORE = 90;
const CHARACTERS_AFTER = 150;

/**
 * Gives the hits in batches, the most promising first, each with the share of the work then done.
 * @param {SiteIndex[]} indexes
 * @param {Term[]} terms
 * @param {string} path
 * @returns {AsyncGenerator<{hits: Hit[], done: number}>}
 */
async function* findHits(indexes, terms, path) {
  const candidates = (await Promise.all(indexes.map((index) => candidatesIn(index, terms, path)))).flat();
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
 * @param {SiteIndex} index
 * @param {Term[]} terms
 * @param {string} path
 */
async function candidatesIn(index, terms, path) {
  const postings = allOf(await Promise.all(terms.map((term) => index.candidates(term))));
  if (postings.length > 0) await index.loadDelays();
  const hits = groupBy(postings, ({ page }) => page).map((own) => hitOf(index, own));
  if (!path) return hits;
  const [keys, isUnder] = [await index.keys(), underPath(path, index.manifest.site)];
  return hits.filter(({ page }) => isUnder(keys[page]));
}

/**
 * @param {SiteIndex} index
 * @param {Posting[]} postings Those of one page.
 * @returns {Hit}
 */
function hitOf(index, postings) {
  const [ids, { page }] = [index.manifest.snapshots, postings[0]];
  const delays = index.delays.get(page) ?? new Map();
  const timed = (/** @type {number} */ snapshot) => ({ at: ids[snapshot], from: ids[snapshot] + (delays.get(snapshot) ?? 0) });
  const revised = new Set([...delays.keys(), ...postings.map(({ snapshot }) => snapshot)]);
  const revisions = [...revised].sort((a, b) => a - b).map(timed);
  const lastSeen = (/** @type {number} */ id) => Math.max(id, revisions.findLast(({ at }) => at <= id)?.from ?? 0);
  /** @type {Hit["periods"]} */
  const periods = [];
  let relevance = 0;
  for (const { snapshot, weight } of postings) {
    const period = periods.at(-1);
    if (!period || period.gone) periods.push({ first: timed(snapshot), last: lastSeen(ids[ids.length - 1]) });
    else if (weight === 0) Object.assign(period, { last: lastSeen(ids[snapshot - 1]), gone: timed(snapshot) });
    relevance = Math.max(relevance, weight);
  }
  return { index, page, relevance, revisions, periods };
}

/**
 * The snapshot whose revision is shown: the one in effect at the date asked for, or else the first with the text.
 * Nothing if the page is not known to have had the text at that date.
 * @param {Hit} hit
 * @param {number | undefined} time
 */
function shownAt({ index: { manifest }, revisions, periods }, time) {
  if (time === undefined) return periods[0].first.at;
  const id = SIM.stepAt(revisions, time, SIM.wholeAt(time, manifest.snapshots))?.at ?? -1;
  const isCovered = time < (manifest.unindexed[0] ?? Infinity);
  return isCovered && periods.some(({ first, gone }) => first.at <= id && id < (gone?.at ?? Infinity)) ? id : undefined;
}

/**
 * For the date of every snapshot, how many pages had the text.
 * @param {SiteIndex[]} indexes
 * @param {Hit[]} hits
 */
function pagesByDate(indexes, hits) {
  const dates = indexes.flatMap(({ manifest }) => manifest.snapshots).sort((a, b) => a - b);
  const gains = new Map(dates.map((date) => [date, 0]));
  for (const { first, gone } of hits.flatMap(({ periods }) => periods)) {
    gains.set(first.at, (gains.get(first.at) ?? 0) + 1);
    if (gone) gains.set(gone.at, (gains.get(gone.at) ?? 0) - 1);
  }
  let pages = 0;
  return Array.from(gains, ([date, gain]) => ({ date, pages: (pages += gain) }));
}

/**
 * A hit's URL, title and the text around its first match, at one snapshot.
 * @param {Hit} hit
 * @param {number} id
 * @param {Matcher[]} matchers
 */
async function describe({ index, page }, id, matchers) {
  const history = (await index.history(page)).filter(({ snapshot }) => index.manifest.snapshots[snapshot] <= id);
  const [title, ...body] = textAfter(history);
  const url = history.findLast((revision) => revision.url)?.url ?? "";
  const [match] = matchers.flatMap((matcher) => matcher.matches(body.map((line) => matcher.line(line)), 1));
  const offsetOf = (/** @type {number} */ line) => body.slice(0, line).reduce((sum, text) => sum + text.length + 1, 0);
  const start = match ? offsetOf(match.first.line) + match.first.word.start : 0;
  const end = match ? offsetOf(match.last.line) + match.last.word.end : 0;
  return { url, title, snippet: excerpt(body.join(" "), start, end) };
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
