// The search page. All that it shows follows from its address, so Back and bookmarks work.

const ROWS_AT_A_TIME = 10;
/** In an archive of more sites, a search of them all must be asked for. */
const MOST_SITES_BY_DEFAULT = 20;
const MILLISECONDS_BETWEEN_RENDERS = 250;
const ALL_SITES = "*";

const PARAMETERS = new URLSearchParams(location.search);
const parameter = (/** @type {string} */ name) => PARAMETERS.get(name)?.trim() ?? "";
const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (part(id));
const notice = (/** @type {string} */ text) => part("notices").append(element("p", { class: "notice" }, text));

/**
 * The date to narrow to: a snapshot's id, or the end of a day.
 * @param {SiteIndex[]} indexes
 */
function chosenTime(indexes) {
  const at = parameter("at");
  const time = /^\d{9,11}$/.test(at) ? Number(at) : SIM.endOfDay(at, indexes.flatMap(({ manifest }) => manifest.snapshots));
  if (at && !Number.isFinite(time)) throw new Error("Choose the date again. It could not be read.");
  return at ? time : undefined;
}

/** Offers the sites that lie beside this one, and gives the folders of those to search. */
async function chosenSites() {
  const own = { name: SIM.hostsAt(Infinity)[0], root: SIM.root };
  const others = (await SIM.otherSites()).map(({ name }) => ({ name, root: new URL(`../${name}/`, SIM.root).href }));
  const sites = [own, ...others];
  const asked = parameter("site") || (sites.length > MOST_SITES_BY_DEFAULT ? own.name : ALL_SITES);
  const named = sites.filter(({ name }) => name === asked);
  field("site").append(...sites.map(({ name }) => element("option", {}, name)));
  field("site").value = named[0]?.name ?? ALL_SITES;
  part("sites").hidden = others.length === 0;
  if (named.length === 0 && asked !== ALL_SITES) throw new Error(`This copy of the archive has no site ${asked}.`);
  return named.length > 0 ? named : sites;
}

/**
 * Opens the indexes, and tells the reader whatever they do not cover.
 * @param {{name: string, root: string}[]} sites
 */
async function openIndexes(sites) {
  const opened = await Promise.all(sites.map(({ root }) => SiteIndex.open(root).catch(() => undefined)));
  const lacking = sites.filter((_, position) => !opened[position]).map(({ name }) => name);
  const complaint = `Not searched, for lack of a search index: ${lacking.join(", ")}.`;
  if (lacking.length === sites.length) throw new Error(complaint);
  if (lacking.length > 0) notice(complaint);
  const indexes = opened.flatMap((index) => index ?? []);
  for (const { site, unindexed, unreadable, ignores } of indexes.map(({ manifest }) => manifest)) {
    if (unindexed.length > 0) notice(`Crawls of ${site} from ${SIM.formatDate(unindexed[0])} on were not searched: search was turned off.`);
    const limits = [
      unreadable > 0 && `${counted(unreadable, "document", "documents")} of ${site} could not be searched in full.`,
      ignores && `Text that the archivist chose to ignore on ${site}, such as a date stamp, is found only as the stored copy has it.`,
    ];
    part("limits").append(...limits.flatMap((limit) => (limit ? `${limit} ` : [])));
  }
  return indexes.sort((a, b) => (a.manifest.site < b.manifest.site ? -1 : 1));
}

/** The hits so far, and the part of the page that shows them. */
class Results {
  /**
   * @param {SiteIndex[]} indexes
   * @param {Term[]} terms
   * @param {number | undefined} time
   */
  constructor(indexes, terms, time) {
    this.indexes = indexes;
    this.matchers = terms.map((term) => new Matcher(term));
    this.time = time;
    /** @type {Hit[]} */
    this.hits = [];
    /** @type {Map<Hit, Promise<HTMLElement>>} */
    this.rows = new Map();
    this.wanted = Math.max(ROWS_AT_A_TIME, Number(parameter("show")) || 0);
    this.done = 0;
    this.rendering = Promise.resolve();
  }

  /** Renders take turns, so that a slow one cannot undo a later one. */
  render() {
    return (this.rendering = this.rendering.then(() => this.renderNow()));
  }

  async renderNow() {
    const listed = this.hits.filter((hit) => shownAt(hit, this.time) !== undefined);
    const byDate = parameter("sort") === "first" ? 1 : 0;
    listed.sort(
      (a, b) =>
        byDate * (a.periods[0].first.from - b.periods[0].first.from) ||
        b.relevance - a.relevance ||
        this.indexes.indexOf(a.index) - this.indexes.indexOf(b.index) ||
        a.page - b.page,
    );
    part("summary").textContent = this.summary(listed);
    if (this.hits.length > 0) part("chart").replaceChildren(chartOf(pagesByDate(this.indexes, this.hits), this.time));
    const list = part("hits");
    const shown = listed.slice(0, this.wanted);
    // One row at a time, so that the first shows before the text of the others is loaded.
    for (const [position, hit] of shown.entries()) {
      const pending = this.rows.get(hit) ?? rowOf(hit, shownAt(hit, this.time) ?? 0, this.matchers, this.time);
      this.rows.set(hit, pending);
      const row = await pending;
      if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
    }
    while (list.children.length > shown.length) list.lastElementChild?.remove();
    part("more").hidden = shown.length === listed.length;
  }

  /** @param {Hit[]} listed */
  summary(listed) {
    const pages = counted(listed.length, "page", "pages");
    if (this.done < 1) return `${pages} so far. Still searching, ${Math.floor(100 * this.done)}% done.`;
    const subject = listed.length > 0 ? pages : "No page";
    if (this.time !== undefined) return `${subject} had this text as of ${SIM.formatDate(this.time)}.`;
    if (listed.length === 0) return "No page had this text in any crawl that was searched.";
    const first = listed.reduce((earliest, { periods }) => Math.min(earliest, periods[0].first.from), Infinity);
    return `First seen on ${SIM.formatDate(first)}. ${subject} had this text.`;
  }
}

async function search() {
  for (const name of ["q", "path"]) field(name).value = parameter(name);
  field("sort").value = parameter("sort") === "first" ? "first" : "relevance";
  const time = chosenTime([]);
  if (time !== undefined) field("at").value = new Date(1000 * time).toISOString().slice(0, 10);
  const sites = await chosenSites();
  if (!parameter("q")) return field("q").focus();

  document.title = `${parameter("q")} \xB7 ${document.title}`;
  const terms = parseQuery(parameter("q"));
  part("summary").textContent = "Searching\u2026";
  const indexes = await openIndexes(sites);
  const results = new Results(indexes, terms, chosenTime(indexes));
  part("more").onclick = async () => {
    const next = part("hits").children.length;
    results.wanted += 2 * ROWS_AT_A_TIME;
    await results.render().catch(fail);
    part("hits").children[next]?.querySelector("a")?.focus();
  };
  let renderedAt = performance.now();
  for await (const { hits, done } of findHits(results.indexes, terms, parameter("path"))) {
    const areFirst = results.hits.length === 0 && hits.length > 0;
    Object.assign(results, { hits: results.hits.concat(hits), done });
    if (done < 1 && (areFirst || performance.now() - renderedAt > MILLISECONDS_BETWEEN_RENDERS)) {
      await results.render();
      renderedAt = performance.now();
    }
  }
  results.done = 1;
  await results.render();
}

/** @param {Error} error */
function fail(error) {
  part("summary").textContent = "";
  notice(error.message);
}

search()
  .catch(fail)
  .finally(() => part("results").setAttribute("aria-busy", "false"));
