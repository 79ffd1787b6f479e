// What a search found, and exactly what it covered: the words, the section, the sites and the crawls.
/* exported Scope, summaryOf */

/** A date this soon after the last crawl is still that crawl's day. */
const SECONDS_OF_A_DAY = 86400;

/** Which of the chosen sites can answer a question, and why the others cannot. */
class Scope {
  /**
   * @param {SiteFolder[]} sites
   * @param {(SiteIndex | undefined)[]} opened The index of each.
   * @param {Question} question
   */
  static async of(sites, opened, { path, time }) {
    const scope = new Scope();
    for (const [position, { name }] of sites.entries()) {
      const index = opened[position];
      const pages = index && path ? await index.pagesIn(path) : undefined;
      if (!index) scope.skip(name, say("search.skipped-no-index"));
      else if (pages?.size === 0) scope.outside.push(name);
      else if (crawlsAt(index, time).begun < 0) scope.skip(name, say("search.skipped-too-early", { date: SIM.formatDate(index.manifest.snapshots[0]) }));
      else if ((time ?? -1) >= (index.manifest.unindexed[0] ?? Infinity)) scope.skip(name, turnedOff(index));
      else scope.searched.push({ name, index, pages });
    }
    await Promise.all(scope.searched.map(({ index }) => index.loadStandings()));
    return scope;
  }

  constructor() {
    /** @type {Searched[]} */
    this.searched = [];
    /** @type {[name: string, why: string][]} */
    this.skipped = [];
    /** @type {string[]} The sites with no page in the section. */
    this.outside = [];
  }

  /**
   * @param {string} name
   * @param {string} why
   */
  skip(name, why) {
    this.skipped.push([name, why]);
  }
}

/** @param {SiteIndex} index */
function turnedOff({ manifest }) {
  return say("search.skipped-turned-off", { date: SIM.formatDate(manifest.unindexed[0]) });
}

/**
 * @param {Question} question
 * @param {Scope} scope
 * @param {Hit[]} listed
 * @param {number} done The share of the work.
 */
function summaryOf(question, scope, listed, done) {
  const { words, time, path, terms } = question;
  const [count, { searched }] = [listed.length, scope];
  const heading = done < 1 ? say("search.so-far", { count, words, percent: Math.floor(100 * done) }) : headline(question, scope, listed);
  const first = listed.reduce((earliest, { periods }) => Math.min(earliest, periods[0].first.from), Infinity);
  const isDated = done === 1 && count > 0 && time === undefined && !SIM.bundle;
  const lacking = searched.filter(({ index }) => time === undefined && index.manifest.unindexed.length > 0);
  const skipped = [...scope.skipped, ...lacking.map(({ name, index }) => [name, turnedOff(index)])];
  const unchosen = question.unchosen > 0 && element("a", { href: linkWith({ site: ALL_SITES }) }, say("search.other-sites", { count: question.unchosen }));
  const outside = searched.length > 0 ? [] : scope.outside.map((name) => [name, say("search.skipped-no-section")]);
  /** @type {[string, Content[]][]} */
  const facts = [
    [say("search.fact-words"), [say(terms.length > 1 ? "search.all-words" : terms[0].length > 1 ? "search.exact-phrase" : "search.one-word", { words })]],
    [say("search.fact-section"), [path ? element("bdi", {}, SIM.readable(path)) : say("search.all-pages")]],
    [say("search.fact-date"), [question.date]],
    [say("search.fact-crawls"), bySite(searched.map(({ name, index }) => [name, crawlsUsed(index, time)]))],
    [say("search.fact-skipped"), [...bySite([...skipped, ...outside]), unchosen]],
  ];
  const rows = facts.filter(([, values]) => values.some(Boolean)).map(([name, values]) =>
    element("div", {}, element("dt", {}, name), ...values.map((value) => value && element("dd", {}, value))),
  );
  return [
    element("h2", {}, heading, isDated && ` ${say(terms.length > 1 ? "search.first-together" : "search.first", { date: SIM.formatDate(first) })}`),
    element("dl", { class: "scope" }, ...rows),
    ...cautions(question, scope).map((text) => element("p", { class: "notice" }, text)),
  ];
}

/**
 * @param {Question} question
 * @param {Scope} scope
 * @param {Hit[]} listed
 */
function headline({ words, time, path }, { searched, skipped }, listed) {
  if (searched.length === 0) return say(skipped.length ? "search.nothing-searched" : "search.no-section", { words, section: SIM.readable(path) });
  const values = { count: listed.length, words };
  if (SIM.bundle) return say("search.found-in-copy", values);
  if (time === undefined) return say("search.found", values);
  const isDoubted = listed.length > 0 ? listed.some((hit) => doubtOf(hit, time)) : doubtedPages(searched, time) > 0;
  if (isDoubted) return say("search.found-when-confirmed", values);
  const crawls = searched.map(({ index }) => ({ ...crawlsAt(index, time), ids: index.manifest.snapshots }));
  const dates = new Set(crawls.map(({ begun, ids }) => SIM.formatDate(ids[begun])));
  const isOne = dates.size === 1 && crawls.every(({ begun, finished }) => begun === finished);
  return say(isOne ? "search.found-in-crawl" : "search.found-in-crawls", { ...values, date: [...dates][0] });
}

/**
 * @param {SiteIndex} index
 * @param {number | undefined} time
 */
function crawlsUsed(index, time) {
  const [ids, { begun, finished }] = [index.manifest.snapshots, crawlsAt(index, time)];
  const date = SIM.formatDate(ids[begun]);
  if (time === undefined && ids.length > 1) return say("search.crawls", { count: ids.length, ...SIM.period(ids[0], ids[begun]) });
  return say(begun === finished ? "search.crawl" : "search.crawl-running", { date });
}

/**
 * One line for each thing that is said, with the sites that it is said of.
 * @param {string[][]} statements Each a site's name and a text.
 */
function bySite(statements) {
  return groupBy(statements, ([, text]) => text).map((group) =>
    say("search.of-sites", { sites: listOf(group.map(([name]) => SIM.readable(name))), text: group[0][1] }),
  );
}

/**
 * How many of the pages searched the crawls of a date did not confirm.
 * @param {Searched[]} searched
 * @param {number | undefined} time
 */
function doubtedPages(searched, time) {
  return searched.flatMap(({ index, pages }) => {
    const { finished } = crawlsAt(index, time);
    return [...index.standings.keys()].filter((page) => (pages?.has(page) ?? true) && index.standingAt(page, finished).doubt);
  }).length;
}

/**
 * What a reader might wrongly take the answer to show.
 * @param {Question} question
 * @param {Scope} scope
 */
function cautions({ time, date, terms }, { searched }) {
  const { bundle } = SIM;
  const ended = searched.filter(({ index: { manifest } }) => (time ?? 0) > Math.max(...manifest.ends) + SECONDS_OF_A_DAY);
  const lastOf = (/** @type {Searched} */ { index }) => SIM.formatDate(index.manifest.snapshots.at(-1) ?? 0);
  const doubted = time === undefined && !bundle ? 0 : doubtedPages(searched, time);
  return [
    bundle && say("search.bundle", { date: SIM.formatDate(bundle.date) }),
    bundle?.only.length && say("search.bundle-only", { sections: listOf(bundle.only.map(SIM.readable)) }),
    ...groupBy(ended, lastOf).map((group) =>
      say("search.after-last", { date, last: lastOf(group[0]), sites: listOf(group.map(({ name }) => SIM.readable(name))) }),
    ),
    doubted && say("search.unconfirmed-pages", { count: doubted }),
    terms.length > 1 && searched.length && !bundle && say("search.words-apart"),
  ].flatMap((text) => text || []);
}
