// The chart of how many pages each crawl found with the text.
/* exported chartOf */

/** With more dates than this, bars have no labels and are left out of the tab order. */
const MOST_LABELLED = 8;

/**
 * A bar for each date. It links to the same search at that date.
 * @param {Column[]} counts
 * @param {Question} question
 */
function chartOf(counts, { time, words }) {
  const most = counts.reduce((greatest, { pages, doubted }) => Math.max(greatest, pages + doubted), 1);
  const chosen = counts.findLast(({ date }) => date <= (time ?? -1));
  const isLabelled = counts.length <= MOST_LABELLED;
  const bars = counts.map((column) => {
    const { pages, doubted } = column;
    const values = { date: SIM.formatDate(column.date), count: pages, more: SIM.formatNumber(doubted) };
    const style = `--share: ${(pages + doubted) / most}; --confirmed: ${pages / (pages + doubted || 1)}`;
    const bar = element("span", { class: doubted ? "striped" : pages ? "filled" : "empty", style });
    const title = say(doubted ? "search.bar-doubted" : "search.bar", values);
    const link = element("a", { href: linkWith({ at: String(column.date) }), title }, bar);
    if (column === chosen) link.setAttribute("aria-current", "date");
    if (!isLabelled) link.tabIndex = -1;
    else {
      link.prepend(element("b", {}, SIM.formatNumber(pages)));
      link.append(element("small", {}, values.date));
    }
    return link;
  });
  const ends = [counts[0], counts[counts.length - 1]].map(({ date }) => element("small", {}, SIM.formatDate(date)));
  const caption = say(isLabelled ? "search.chart" : "search.chart-with-most", { words, count: most });
  return element(
    "figure",
    { class: "card frequency" },
    element("figcaption", { class: "muted" }, caption, counts.some(({ doubted }) => doubted) && ` ${say("search.chart-doubted")}`),
    element("div", { class: isLabelled ? "columns labelled" : "columns" }, ...bars),
    !isLabelled && element("div", { class: "ends" }, ...ends),
  );
}
