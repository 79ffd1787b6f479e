// The chart and the rows of results. Archived and typed text enters only as text nodes.
/* exported chartOf, rowOf, counted */

const { element } = SIM;
/** With more dates than this, bars have no labels and are left out of the tab order. */
const MOST_LABELLED = 8;
const MOST_PERIODS_SHOWN = 4;
const MOST_MARKS = 50;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
function counted(count, one, many) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * A bar for each date. It links to the same search at that date.
 * @param {{date: number, pages: number}[]} counts
 * @param {number | undefined} time The date that the search is narrowed to.
 */
function chartOf(counts, time) {
  const most = counts.reduce((greatest, { pages }) => Math.max(greatest, pages), 1);
  const chosen = counts.findLast(({ date }) => date <= (time ?? -1));
  const isLabelled = counts.length <= MOST_LABELLED;
  const bars = counts.map((count) => {
    const query = new URLSearchParams(location.search);
    query.set("at", String(count.date));
    const label = `${SIM.formatDate(count.date)}: ${counted(count.pages, "page", "pages")}`;
    const bar = element("span", { class: count.pages ? "filled" : "empty", style: `--share: ${count.pages / most}` });
    const link = element("a", { href: `?${query}`, title: label }, bar);
    if (count === chosen) link.setAttribute("aria-current", "date");
    if (!isLabelled) link.tabIndex = -1;
    else {
      link.prepend(element("b", {}, count.pages.toLocaleString("en")));
      link.append(element("small", {}, SIM.formatDate(count.date)));
    }
    return link;
  });
  const ends = [counts[0], counts[counts.length - 1]].map(({ date }) => element("small", {}, SIM.formatDate(date)));
  return element(
    "figure",
    { class: "card frequency" },
    element("figcaption", { class: "muted" }, "Pages with this text at each crawl", !isLabelled && `, at most ${most.toLocaleString("en")}`),
    element("div", { class: isLabelled ? "columns labelled" : "columns" }, ...bars),
    !isLabelled && element("div", { class: "ends" }, ...ends),
  );
}

/**
 * @param {Hit} hit
 * @param {number} id The snapshot whose version is shown.
 * @param {Matcher[]} matchers
 * @param {number} [date] The one that the search is narrowed to.
 */
async function rowOf(hit, id, matchers, date = id) {
  const { url, title, snippet } = await describe(hit, id, matchers);
  /** @type {(page: string, time: number, ...content: Content[]) => HTMLElement} */
  const link = (page, time, ...content) =>
    element("a", { href: `${hit.index.root}_viewer/${page}?url=${encodeURIComponent(url)}&sim=${time}` }, ...content);
  const dated = (/** @type {number} */ time) => link("go.html", time, SIM.formatDate(time));
  const periods = hit.periods.map(({ first, last, gone }, position) =>
    element(
      "li",
      {},
      element("span", {}, SIM.say(position === 0 ? "search.first-seen" : "search.seen-again"), " ", dated(first.from)),
      element("span", {}, SIM.say("search.last-seen"), " ", dated(last)),
      element("span", { class: gone ? "gone" : "standing" }, gone ? SIM.say("search.gone", { date: SIM.formatDate(gone.from) }) : SIM.say("search.still-there")),
    ),
  );
  const between = periods.length > MOST_PERIODS_SHOWN ? periods.splice(1, periods.length - 2) : [];
  if (between.length > 0) {
    const summary = element("summary", {}, `${between.length} periods in between`);
    periods.splice(1, 0, element("li", {}, element("details", {}, summary, element("ol", { class: "periods" }, ...between))));
  }
  return element(
    "li",
    {},
    element("h3", { dir: "auto" }, link("go.html", date, ...marked(title || fileNameOf(url), matchers))),
    element("p", { class: "address" }, element("span", { class: "url" }, url), link("history.html", date, "History")),
    snippet && element("p", { class: "snippet", dir: "auto" }, ...marked(snippet, matchers)),
    element("ol", { class: "periods" }, ...periods),
  );
}

/** @param {string} url */
function fileNameOf(url) {
  return decodePercents(url.split("?")[0].split("/").pop() || url);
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
