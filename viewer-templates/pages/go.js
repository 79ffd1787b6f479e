// The resolver: hands over to what a URL showed at a date, or says why it does not.
/* exported resolve, twinOf, addressAndRedirect */

/** Sites can redirect to each other in a circle. */
const MOST_SITES = 8;
/** A page, or another site's address, that sent the reader on. */
const SENDER = /^https?:/.test(QUERY.get("sim-from") ?? "") ? QUERY.get("sim-from") : null;

/**
 * A trace, with its end as a reader is shown it, and the step that redirected if one did.
 * @typedef {Trace & {shown: string, asked?: Step & {shown: string}}} Route
 */

/** @param {string} host */
function twinOf(host) {
  return host.startsWith("www.") ? host.slice(4) : `www.${host}`;
}

/**
 * Other spellings that someone who types `url` surely means.
 * @param {URL} url
 */
function nearMisses(url) {
  const [twin, slashed] = [new URL(url), new URL(url)];
  twin.host = twinOf(url.host);
  slashed.pathname = url.pathname.endsWith("/") ? url.pathname.slice(0, -1) : `${url.pathname}/`;
  return QUERY.has("date") ? [twin.href, slashed.href] : [];
}

async function askedAddress() {
  const [path, key] = [QUERY.get("path"), QUERY.get("key")];
  const known = path ? await SIM.keyOfPath(path) : key;
  if (known) return (await SIM.life(known)).at(-1)?.url ?? known;
  return QUERY.get("url")?.trim() || (QUERY.get("home") ?? "");
}

/**
 * An address with the scheme that the crawls recorded. Of another host's, only the reader's own is shown.
 * @param {string} href
 * @param {Step | undefined} step
 * @param {string} typed
 */
async function shownAddress(href, step, typed) {
  if (step) return { url: step.url, shown: SIM.readable(step.url) };
  const url = new URL(href);
  const isOwn = [url.host, twinOf(url.host)].some((host) => SIM.hostsAt(NEWEST).includes(host));
  const origin = isOwn ? await siteOrigin() : undefined;
  if (origin) url.protocol = origin.protocol;
  const shown = SIM.readable(url.href);
  return { url: url.href, shown: origin || typed.includes("://") ? shown : shown.replace(/^\w+:\/\//, "") };
}

/**
 * @param {string} typed
 * @param {number} time
 * @returns {Promise<Route | null>}
 */
async function routeOf(typed, time) {
  const url = typedUrl(typed);
  if (!url) return null;
  // Someone who types an address chooses among its near matches.
  const follow = QUERY.has("date") ? SIM.trace : SIM.traceLink;
  const traces = await Promise.all([url.href, ...nearMisses(url)].map((href) => follow(href, time)));
  const found = traces.find(({ life, redirected }) => life.length || redirected) ?? traces[0];
  const trace = { ...found, url: found.url.split("#")[0], hash: found.hash || location.hash || url.hash };
  const first = trace.redirects.at(0);
  if (first) return { ...trace, shown: SIM.readable(trace.url), asked: { ...first, shown: SIM.readable(first.url) } };
  return { ...trace, ...(await shownAddress(trace.url, trace.step ?? trace.life.at(0), typed)) };
}

/**
 * Adds what the page at the end needs of this one's query.
 * @param {URLSearchParams} query
 */
function passedOn(query) {
  for (const [name, value] of QUERY) {
    if (name === "sim-from" || name === "sim-find") query.set(name, value);
  }
  return query;
}

/**
 * The resolver of the site that has the route's host, if this archive has one.
 * @param {Route} route
 * @param {number} time
 */
async function inOtherSite({ url, key, hash, asked }, time) {
  const visited = Number(QUERY.get("sim-sites")) || 0;
  if (!key.startsWith("//") || visited >= MOST_SITES) return undefined;
  const [sites, host] = [await SIM.otherSites(), SIM.hostOf(url)];
  const isTyped = QUERY.has("date") && !asked;
  const having = (/** @type {string} */ name) => sites.find(({ hosts }) => hosts.includes(name));
  const site = having(host) ?? (isTyped ? having(twinOf(host)) : undefined);
  const query = passedOn(new URL(SIM.resolver(url, time)).searchParams);
  if (asked && !SENDER) query.set("sim-from", asked.url);
  // That site's crawls decide whether a typed day needs a warning.
  if (QUERY.has("date")) query.set("date", TYPED_DAY);
  return site && `${SIM.root}../${site.name}/_viewer/go.html?${query}&sim-sites=${visited + 1}${hash}`;
}

/**
 * The route's end, after what was asked for if that redirected.
 * @param {Route} route
 */
function addressAndRedirect({ asked, shown, standsFor }) {
  const address = element("p", { class: "url large" }, shown);
  /** @type {(href: string, ...sentences: Content[]) => HTMLElement} */
  const notice = (href, ...sentences) =>
    element("p", { class: "notice redirect" }, sentences.filter(Boolean).join(" "), " ", element("a", { href }, say("go.asked-history")));
  const sent = SENDER && notice(`history.html?url=${encodeURIComponent(SENDER)}`, say("go.sent-on", { url: SIM.readable(SENDER) }));
  const to = asked?.standing.absence?.to;
  const stoodIn = standsFor && element("p", { class: "notice" }, say("go.stands-in", { url: SIM.readable(standsFor) }));
  if (!asked || !to) return [sent, stoodIn, address];
  const { doubt } = asked.standing;
  const redirected = notice(
    historyLink(asked.key),
    say("go.redirected", { url: asked.shown, to: SIM.readable(to), date: SIM.formatDate(asked.captured) }),
    SIM.readable(to.split("#")[0]) !== shown && say("go.redirected-on", { to: shown }),
    doubt && say("history.unconfirmed", { reason: SIM.phraseOf(doubt) }),
  );
  return [sent, stoodIn, redirected, address];
}

/**
 * Keeps the reader here until they choose to go on.
 * @param {NonNullable<ReturnType<typeof dateProblem>>} problem
 * @param {string} address
 */
function queryDate({ heading, sentence, offer: [href, label] }, address) {
  answer(
    heading,
    element("p", { class: "lede" }, sentence),
    element("p", {}, element("a", { class: "button", id: "onward", href }, label)),
    retryForm(address, dateField()),
  );
}

/**
 * The link to a route's file. A page is told what was asked for, so that its banner can say so.
 * @param {Step} step
 * @param {Route} route
 * @param {number} time
 */
function fileLink(step, { asked, hash, standsFor }, time) {
  const link = new URL(SIM.linkTo(step, time) + hash);
  const wanted = standsFor ?? asked?.url;
  if (wanted && link.search) link.searchParams.set("sim-url", wanted);
  if (link.search) passedOn(link.searchParams);
  return link.href;
}

/** Fills a frame whose page was not captured. The stylesheet hides this in one that is too small. @param {string} url */
function showMissingEmbed(url) {
  document.title = say(SIM.bundle ? "go.embed-in-copy" : "go.embed");
  const address = element("p", { class: "url" }, SIM.readable(url));
  document.body.append(element("div", { class: "absent" }, element("h1", {}, document.title), address));
}

async function resolve() {
  if (QUERY.has("embed")) return showMissingEmbed(QUERY.get("embed") ?? "");
  const [time, typed] = [SIM.bundle?.date ?? askedTime(), await askedAddress()];
  const mistake = dateProblem(false);
  if (mistake) return queryDate(mistake, typed);
  const route = await routeOf(typed, time);
  if (!route) return answer(say("heading.no-address"), element("p", { class: "lede" }, say("go.no-address")), retryForm(typed, dateField()));
  const { step } = route;
  const hasFile = step?.folder !== undefined;
  // Another site's own page is better than a copy that this one embedded.
  const elsewhere = hasFile && step.type !== "text/html" ? undefined : await inOtherSite(route, time);
  const target = elsewhere ?? (hasFile ? fileLink(step, route, time) : undefined);
  const hasBanner = hasFile && !SIM.plain && /html/.test(step.type);
  // A link's date is left for the banner to warn of, where there is one.
  const problem = !elsewhere && window === top && (SIM.bundle || (hasFile && (TYPED_DAY || !hasBanner))) && dateProblem(true);
  if (problem) return queryDate(problem, route.asked?.shown ?? route.shown);
  if (!target) return explain(route, time);
  const onward = element("p", {}, element("a", { class: "button", id: "onward", href: target }, say("go.onward")));
  // With no banner to tell of a redirect, someone who typed the address is told here.
  if ((route.asked || SENDER) && !elsewhere && !hasBanner && QUERY.has("date")) {
    return answer(say("heading.redirected"), ...addressAndRedirect(route), onward);
  }
  // A file that the browser saves leaves this page showing.
  answer(say("heading.opening"), ...addressAndRedirect(route), onward);
  location.replace(target);
}
