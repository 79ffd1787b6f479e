// The search page. All that it shows follows from its address, so Back and bookmarks work.

const ROWS_AT_A_TIME = 10;
const MILLISECONDS_BETWEEN_RENDERS = 250;

/** @param {Searched} site */
function limitsOf({ name, index: { manifest } }) {
  const site = SIM.readable(name);
  return [manifest.unreadable > 0 && say("search.unreadable", { count: manifest.unreadable, site }), manifest.ignores && say("search.ignored", { site })];
}

/** The hits so far, and the part of the page that shows them. */
class Results {
  /**
   * @param {Question} question
   * @param {Scope} scope
   */
  constructor(question, scope) {
    this.question = question;
    this.scope = scope;
    this.indexes = scope.searched.map(({ index }) => index);
    this.matchers = question.terms.map((term) => new Matcher(term));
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
    const { time } = this.question;
    const listed = this.hits.filter((hit) => shownAt(hit, time));
    const byDate = parameter("sort") === "first" ? 1 : 0;
    listed.sort(
      (a, b) =>
        byDate * (a.periods[0].first.from - b.periods[0].first.from) ||
        b.relevance - a.relevance ||
        this.indexes.indexOf(a.index) - this.indexes.indexOf(b.index) ||
        a.page - b.page,
    );
    part("summary").replaceChildren(...summaryOf(this.question, this.scope, listed, this.done));
    if (this.hits.length > 0 && !SIM.bundle) part("chart").replaceChildren(chartOf(pagesByDate(this.indexes, this.hits), this.question));
    const list = part("hits");
    const shown = listed.slice(0, this.wanted);
    // One row at a time, so that the first shows before the text of the others is loaded.
    for (const [position, hit] of shown.entries()) {
      const pending = this.rows.get(hit) ?? rowOf(hit, shownAt(hit, time) ?? hit.periods[0].first, this.matchers, time);
      this.rows.set(hit, pending);
      const row = await pending;
      if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
    }
    while (list.children.length > shown.length) list.lastElementChild?.remove();
    part("more").hidden = part("listed").hidden = shown.length === listed.length;
    part("listed").textContent = say("search.listed", { shown: SIM.formatNumber(shown.length), count: listed.length });
  }

  /** The address keeps how many rows there are, for the way back. */
  async showMore() {
    const next = part("hits").children.length;
    this.wanted += 2 * ROWS_AT_A_TIME;
    history.replaceState(history.state, "", `${linkWith({})}&show=${this.wanted}`);
    await this.render();
    part("hits").children[next]?.querySelector("a")?.focus();
  }
}

async function search() {
  fillForm();
  // On Back, WebKit empties the form just after this event.
  addEventListener("pageshow", ({ persisted }) => persisted && setTimeout(fillForm));
  const { sites, unchosen } = await chosenSites();
  if (!parameter("q")) return part("q").focus();

  document.title = `${parameter("q")} \xB7 ${document.title}`;
  const terms = parseQuery(parameter("q"));
  part("advice").append(...adviceOn(parameter("q")));
  part("summary").textContent = say("search.searching");
  const opened = await Promise.all(sites.map(({ root }) => SiteIndex.open(root).catch(() => undefined)));
  const question = questionOf(terms, opened.flatMap((index) => index ?? []), unchosen);
  const scope = await Scope.of(sites, opened, question);
  part("limits").textContent = scope.searched.flatMap(limitsOf).filter(Boolean).join(" ");
  const results = new Results(question, scope);
  part("more").onclick = () => results.showMore().catch(fail);
  // The rows come too late for the browser to find the reader's place among them.
  part("hits").onclick = () => history.replaceState({ scrollY }, "");
  let renderedAt = performance.now();
  for await (const { hits, done } of findHits(scope.searched, terms)) {
    const areFirst = results.hits.length === 0 && hits.length > 0;
    Object.assign(results, { hits: results.hits.concat(hits), done });
    if (done < 1 && (areFirst || performance.now() - renderedAt > MILLISECONDS_BETWEEN_RENDERS)) {
      await results.render();
      renderedAt = performance.now();
    }
  }
  results.done = 1;
  await results.render();
  if (history.state?.scrollY) scrollTo(0, history.state.scrollY);
}

/** @param {Error} error */
function fail(error) {
  part("summary").textContent = "";
  part("notices").append(element("p", { class: "notice" }, error.message));
}

search()
  .catch(fail)
  .finally(() => part("results").setAttribute("aria-busy", "false"));
