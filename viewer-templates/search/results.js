// The rows of results. Archived and typed text enters only as text nodes.
/* exported rowOf, say */

const { element, say } = SIM;
const MOST_PERIODS_SHOWN = 4;
const MOST_MARKS = 50;

/** @typedef {(page: string, time: number, more?: string) => {href: string}} LinkMaker */

/**
 * @param {Hit} hit
 * @param {Revised} shown
 * @param {Matcher[]} matchers
 * @param {number | undefined} time The date that the search is narrowed to.
 */
async function rowOf(hit, shown, matchers, time) {
  const { url, title, snippet, passage, sheet } = await describe(hit, shown, matchers);
  /** @type {LinkMaker} */
  const to = (page, date, more = "") => ({ href: `${hit.index.root}_viewer/${page}?url=${encodeURIComponent(url)}&sim=${date}${more}` });
  const atWords = sheet ? `#page=${sheet}` : passage && `&sim-find=${encodeURIComponent(passage)}`;
  const doubt = (time !== undefined || SIM.bundle) && doubtOf(hit, time);
  // A bundle's index has only the date of the export. Its shards have the archive's times.
  const step = SIM.bundle && hit.index.root === SIM.root ? await SIM.find(url) : null;
  const source = [
    step && say("history.captured", { time: SIM.formatMoment(step.captured) }),
    step?.answering !== undefined && say("cover.note.earlier", { date: SIM.formatDate(step.answering) }),
    !SIM.bundle && say("search.captured", { date: SIM.formatDate(shown.from) }),
    sheet > 0 && say("search.sheet", { count: sheet }),
    doubt && say("note.unconfirmed", { finding: SIM.findingOf(doubt) }),
  ].filter(Boolean);
  const date = time ?? shown.at;
  return element(
    "li",
    {},
    element("h3", { dir: "auto" }, element("a", to("go.html", date, atWords), ...marked(title || fileNameOf(url), matchers))),
    element("p", { class: "address" }, element("span", { class: "url" }, SIM.readable(url)), !SIM.bundle && element("a", to("history.html", date), say("search.history"))),
    element("div", { class: "quotation" }, snippet && element("p", { class: "snippet", dir: "auto" }, ...marked(snippet, matchers)), source.length > 0 && element("p", { class: "source" }, source.join(" "))),
    // The words may be on another sheet in another version.
    !SIM.bundle && (await periodsOf(hit, matchers, to, (own) => (sheet && own !== shown.from && own !== shown.at ? "" : atWords))),
  );
}

/**
 * @param {Hit} hit
 * @param {Matcher[]} matchers
 * @param {LinkMaker} to
 * @param {(time: number) => string} atWords
 */
async function periodsOf(hit, matchers, to, atWords) {
  /** @type {(key: string, time: number) => HTMLElement} */
  const seen = (key, time) =>
    element("span", {}, ...SIM.compose(key, { date: element("a", { ...to("go.html", time, atWords(time)), class: "seen" }, SIM.formatDate(time)) }));
  const doubt = doubtOf(hit, undefined);
  const standing = doubt
    ? element("span", { class: "doubted" }, say("search.not-confirmed", { reason: SIM.phraseOf(doubt) }))
    : element("span", { class: "standing" }, say("search.still-there"));
  const firstKey = matchers.length > 1 ? "search.first-seen-together" : "search.first-seen";
  const pending = hit.periods.map(async ({ first, last, gone }, position) => {
    const end = gone ? await endOf(hit, gone, matchers, to) : standing;
    return element("li", {}, seen(position === 0 ? firstKey : "search.seen-again", first.from), seen("search.last-seen", last), end);
  });
  const periods = await Promise.all(pending);
  const between = periods.length > MOST_PERIODS_SHOWN ? periods.splice(1, periods.length - 2) : [];
  if (between.length > 0) {
    const summary = element("summary", {}, say("search.periods-between", { count: between.length }));
    periods.splice(1, 0, element("li", {}, element("details", {}, summary, element("ol", { class: "periods" }, ...between))));
  }
  return element("ol", { class: "periods" }, ...periods);
}

/**
 * Says how the text went. An edit leads to the page without it, and all else to the address's history.
 * @param {Hit} hit
 * @param {Revised} gone
 * @param {Matcher[]} matchers
 * @param {LinkMaker} to
 */
async function endOf(hit, gone, matchers, to) {
  const { code, standing } = await endingOf(hit, gone, matchers);
  const { absence, movedTo, inferredFrom } = standing;
  const how = say(`search-ending.${code}`, { to: SIM.readable(movedTo ?? absence?.to ?? ""), reason: absence && SIM.phraseOf(absence) });
  const qualified = inferredFrom ? say("inferred.move", { move: how, how: say(`inferred.${inferredFrom}`) }) : how;
  const link = element("a", to(absence ? "history.html" : "go.html", gone.from), say("search.gone", { date: SIM.formatDate(gone.from) }));
  return element("span", { class: "gone" }, ...SIM.compose("search.gone-how", { gone: link, how: qualified }));
}

/** @param {string} url */
function fileNameOf(url) {
  return SIM.readable(url.split("?")[0].split("/").pop() || url).replaceAll("%20", " ");
}

/**
 * @param {string} text
 * @param {Matcher[]} matchers
 */
function marked(text, matchers) {
  const spans = matchers.flatMap((matcher) => matcher.spans(text, MOST_MARKS)).sort((a, b) => a.start - b.start);
  const pieces = [];
  let at = 0;
  for (const { start, end } of spans) {
    if (end <= at) continue;
    pieces.push(text.slice(at, start), element("mark", {}, text.slice(Math.max(at, start), end)));
    at = end;
  }
  return [...pieces, text.slice(at)];
}
