// When a page had the text, by the crawls that confirmed it, as in `src/search/results/dating.rs`.
/* exported hitOf, shownAt, crawlsAt, doubtOf, endingOf, pagesByDate */

/**
 * @param {SiteIndex} index
 * @param {Posting[]} postings Those of one page.
 * @returns {Hit}
 */
function hitOf(index, postings) {
  const [ids, { page }] = [index.manifest.snapshots, postings[0]];
  const delays = index.delays.get(page) ?? new Map();
  const timed = (/** @type {number} */ snapshot) => ({ snapshot, at: ids[snapshot], from: ids[snapshot] + (delays.get(snapshot) ?? 0) });
  const revisions = [...delays.keys()].map(timed);
  /** @type {(first: Revised, gone?: Revised) => Period} */
  const periodOf = (first, gone) => {
    let confirmed = (gone?.snapshot ?? ids.length) - 1;
    while (confirmed > first.snapshot && index.standingAt(page, confirmed).doubt) confirmed--;
    const captured = revisions.findLast(({ snapshot }) => snapshot <= confirmed) ?? first;
    return { first, last: Math.max(ids[confirmed], captured.from), gone };
  };
  const edges = postings.filter(({ weight }, position) => !weight || !postings[position - 1]?.weight).map(({ snapshot }) => timed(snapshot));
  const periods = edges.flatMap((edge, position) => (position % 2 ? [] : periodOf(edge, edges[position + 1])));
  return { index, page, relevance: Math.max(...postings.map(({ weight }) => weight)), revisions, periods };
}

/**
 * The revision to show: the one in effect at the date asked for, or else the first with the text.
 * Nothing if the page is not known to have had the text at that date.
 * @param {Hit} hit
 * @param {number | undefined} time
 */
function shownAt({ index: { manifest }, revisions, periods }, time) {
  if (time === undefined) return periods[0].first;
  const shown = SIM.stepAt(revisions, time, SIM.wholeAt(time, manifest.snapshots));
  if (!shown || time >= (manifest.unindexed[0] ?? Infinity)) return undefined;
  return periods.some(({ first, gone }) => first.at <= shown.at && shown.at < (gone?.at ?? Infinity)) ? shown : undefined;
}

/**
 * The last snapshot that had begun by a date, and the last that had finished. -1 means none.
 * @param {SiteIndex} index
 */
function crawlsAt({ manifest: { snapshots, ends } }, time = Infinity) {
  const whole = SIM.wholeAt(time, snapshots);
  return {
    begun: snapshots.findLastIndex((id) => id <= time),
    finished: snapshots.findLastIndex((id, snapshot) => id <= whole || ends[snapshot] <= time),
  };
}

/**
 * Why the crawl that answers for a date, or else the latest, did not confirm the page.
 * @param {Hit} hit
 * @param {number | undefined} time
 */
function doubtOf(hit, time) {
  const snapshot = Math.max(crawlsAt(hit.index, time).finished, shownAt(hit, time)?.snapshot ?? 0);
  return hit.index.standingAt(hit.page, snapshot).doubt;
}

/**
 * How a page came to be without the text.
 * @param {Hit} hit
 * @param {Revised} gone
 * @param {Matcher[]} matchers
 * @returns {Promise<{code: string, standing: PageStanding}>}
 */
async function endingOf({ index, page }, { snapshot }, matchers) {
  const standing = index.departure(page, snapshot);
  if (!standing.absence) {
    const [, ...body] = textAfter((await index.history(page)).filter((revision) => revision.snapshot <= snapshot));
    return { code: body.some((line) => line.trim()) ? "edited" : "no-text", standing };
  }
  if (standing.movedTo) {
    const there = standing.movedToPage ?? -1;
    const history = await index.history(there);
    // After a partial crawl, the new address may be found later than the loss.
    const arrived = Math.max(snapshot, history[0]?.snapshot ?? 0);
    const postings = allOf(matchers.map((matcher) => matcher.postings(there, history)));
    return { code: postings.findLast((own) => own.snapshot <= arrived)?.weight ? "moved" : "moved-and-edited", standing };
  }
  const { code } = standing.absence;
  return { code: code === "redirected" || code === "unlinked" ? code : standing.gone ? "deleted" : "no-text", standing };
}

/**
 * For the date of every snapshot, how many pages were confirmed with the text, and how many more
 * had it when they last were.
 * @param {SiteIndex[]} indexes
 * @param {Hit[]} hits
 * @returns {Column[]}
 */
function pagesByDate(indexes, hits) {
  const dates = indexes.flatMap(({ manifest }) => manifest.snapshots).sort((a, b) => a - b);
  const gains = new Map(dates.map((date) => [date, { pages: 0, doubted: 0 }]));
  /** @type {(date: number | undefined, kind: "pages" | "doubted", gain: number) => void} */
  const add = (date, kind, gain) => {
    const own = gains.get(date ?? -1);
    if (own) own[kind] += gain;
  };
  for (const { index, page, periods } of hits) {
    for (const { first, gone } of periods) {
      const changes = (index.standings.get(page) ?? []).map(({ snapshot }) => snapshot);
      const edges = [first.snapshot, ...changes.filter((own) => first.snapshot < own && own < (gone?.snapshot ?? Infinity))];
      for (const [position, snapshot] of edges.entries()) {
        const kind = index.standingAt(page, snapshot).doubt ? "doubted" : "pages";
        add(index.manifest.snapshots[snapshot], kind, 1);
        add(index.manifest.snapshots[edges[position + 1]] ?? gone?.at, kind, -1);
      }
    }
  }
  let [pages, doubted] = [0, 0];
  return Array.from(gains, ([date, gain]) => ({ date, pages: (pages += gain.pages), doubted: (doubted += gain.doubted) }));
}
