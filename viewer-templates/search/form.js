// The question, which is wholly in the page's address, and the form that shows it.
/* exported ALL_SITES, part, parameter, linkWith, listOf, fillForm, chosenSites, questionOf, adviceOn */

/** In an archive of more sites, a search of them all must be asked for. */
const MOST_SITES_BY_DEFAULT = 20;
const ALL_SITES = "*";

const PARAMETERS = new URLSearchParams(location.search);
const parameter = (/** @type {string} */ name) => PARAMETERS.get(name)?.trim() ?? "";
const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (part(id));
const listOf = (/** @type {string[]} */ items) => new Intl.ListFormat(SIM.language).format(items);
const quoted = (/** @type {string} */ text) => say("search.quoted", { text });
/** The value of the field for the site. */
let chosenSite = ALL_SITES;

/**
 * A link to this search with some parameters changed.
 * @param {Record<string, string>} changes
 */
function linkWith(changes) {
  const query = new URLSearchParams({ ...Object.fromEntries(PARAMETERS), ...changes });
  query.delete("show");
  return `?${query}`;
}

/** The time that `at` gives: a snapshot's id, or the start of a day. A bundle has one date only. */
function askedTime() {
  const at = SIM.bundle ? "" : parameter("at");
  const isId = /^\d{9,11}$/.test(at);
  return at ? { isId, time: isId ? Number(at) : Date.parse(`${at}T00:00:00Z`) / 1000 } : undefined;
}

/** On the way back, a browser would show what was typed for the next search. */
function fillForm() {
  for (const name of ["q", "path"]) field(name).value = parameter(name);
  field("sort").value = parameter("sort") === "first" ? "first" : "relevance";
  field("site").value = chosenSite;
  const time = askedTime()?.time ?? NaN;
  field("at").value = Number.isNaN(time) ? "" : new Date(1000 * time).toISOString().slice(0, 10);
  part("dates").hidden = part("order").hidden = part("lede").hidden = Boolean(SIM.bundle);
  if (SIM.bundle) part("heading").textContent = say("search.heading-bundle", { date: SIM.formatDate(SIM.bundle.date) });
}

/** Offers the sites that lie beside this one. Gives those to search, and how many that leaves out. */
async function chosenSites() {
  const hosts = SIM.hostsAt(Infinity);
  const own = { name: hosts[0], hosts, root: SIM.root };
  const others = (await SIM.otherSites()).map((site) => ({ ...site, root: new URL(`../${site.name}/`, SIM.root).href }));
  const all = [own, ...others];
  const isAll = parameter("sites") === "all" || all.length <= MOST_SITES_BY_DEFAULT;
  const asked = parameter("site") || (isAll ? ALL_SITES : own.name);
  const host = hostOfSection(parameter("path"));
  // A section that names a site says which is meant, whichever the list was left at.
  const ofSection = all.filter((site) => site.hosts.some((own) => withoutWww(own) === host));
  const named = ofSection.length > 0 ? ofSection : all.filter(({ name }) => name === asked);
  field("site").append(...all.map(({ name }) => element("option", { value: name }, SIM.readable(name))));
  field("site").value = chosenSite = named.length === 1 && asked !== ALL_SITES ? named[0].name : ALL_SITES;
  part("sites").hidden = others.length === 0;
  if (named.length === 0 && asked !== ALL_SITES) throw new Error(say("search.no-site", { site: SIM.readable(asked) }));
  const sites = (named.length > 0 ? named : all).sort((a, b) => (a.name < b.name ? -1 : 1));
  return { sites, unchosen: ofSection.length > 0 ? 0 : all.length - sites.length };
}

/**
 * @param {Term[]} terms
 * @param {SiteIndex[]} indexes
 * @param {number} unchosen
 * @returns {Question}
 */
function questionOf(terms, indexes, unchosen) {
  const asked = askedTime();
  if (Number.isNaN(asked?.time)) throw new Error(say("search.bad-date"));
  const ids = indexes.flatMap(({ manifest }) => manifest.snapshots);
  return {
    terms,
    words: listOf(phrasesOf(parameter("q")).map(quoted)),
    path: parameter("path"),
    time: asked && (asked.isId ? asked.time : SIM.endOfDay(parameter("at"), ids)),
    date: asked && SIM.formatDate(asked.time),
    unchosen,
  };
}

/**
 * Explains what other search boxes would take for an operator, and offers the exact phrase.
 * @param {string} typed
 */
function adviceOn(typed) {
  const link = (/** @type {string} */ q, text = quoted(q)) => element("a", { href: linkWith({ q }) }, text);
  const pieces = piecesOf(typed).filter(({ text }) => wordsOf(text).length > 0);
  const spell = (/** @type {Piece[]} */ some) => some.map(({ text, isQuoted }) => (isQuoted ? `"${text}"` : text)).join(" ");
  /** @type {(...names: string[]) => Piece[]} */
  const used = (...names) => pieces.slice(1, -1).filter(({ text, isQuoted }) => !isQuoted && names.includes(text));
  const [ors, ands] = [used("OR", say("search.operator-or")), used("AND", say("search.operator-and"))];
  const not = used("NOT")[0] ?? pieces.slice(1).find(({ text, isQuoted }) => !isQuoted && text.startsWith("-"));
  const kept = pieces.filter((piece) => !ands.includes(piece));
  const sides = groupBy(kept.filter((piece) => !ors.includes(piece)), (piece) => ors.filter((or) => pieces.indexOf(or) < pieces.indexOf(piece)).length);
  const searches = element("span", {}, ...sides.map(spell).flatMap((side, position) => [position > 0 && " \xB7 ", link(side, side)]));
  const phrase = pieces.map(({ text }) => text).join(" ");
  const advice = [
    ors.length > 0 && SIM.compose("search.advice-or", { word: ors[0].text, searches }),
    ands.length > 0 && ors.length === 0 && SIM.compose("search.advice-and", { word: ands[0].text, searches }),
    not && [say("search.advice-not", { word: not.text })],
    pieces.length > 1 && ors.length + ands.length === 0 && !not && SIM.compose("search.advice-phrase", { phrase: link(`"${phrase}"`, quoted(phrase)) }),
  ];
  return advice.flatMap((content) => (content ? element("p", {}, ...content) : []));
}
