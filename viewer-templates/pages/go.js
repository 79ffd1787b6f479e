// The resolver: hands over to what a URL showed at a date, or says why it cannot.
/* exported resolve */

/** Sites can redirect to each other in a circle. */
const MOST_SITES = 8;

/** The start page's form gives a day, which means its end. */
function askedTime() {
  const day = SIM.endOfDay(QUERY.get("date") ?? "");
  return Number.isNaN(day) ? SIM.date : day;
}

/** @param {string} host */
function twinOf(host) {
  return host.startsWith("www.") ? host.slice(4) : `www.${host}`;
}

/**
 * Other spellings that someone who types `url` may mean.
 * @param {URL} url
 */
function nearMisses(url) {
  const [twin, slashed] = [new URL(url), new URL(url)];
  twin.host = twinOf(url.host);
  slashed.pathname = url.pathname.endsWith("/") ? url.pathname.slice(0, -1) : `${url.pathname}/`;
  return QUERY.has("date") ? [twin.href, slashed.href] : [];
}

/** @param {number} time */
async function traceAsked(time) {
  const path = QUERY.get("path");
  const life = path ? await SIM.life(await SIM.keyOfPath(path)) : [];
  const typed = QUERY.get("url")?.trim() || (QUERY.get("home") ?? "");
  const url = typedUrl(life.at(-1)?.url ?? (path ? `/${path}` : typed));
  if (!url) return null;
  const traces = await Promise.all([url.href, ...nearMisses(url)].map((href) => SIM.trace(href, time)));
  const trace = traces.find(({ life, redirected }) => life.length || redirected) ?? traces[0];
  return { ...trace, url: trace.url.split("#")[0], hash: trace.hash || location.hash || url.hash };
}

/**
 * The resolver of the site that has the traced URL's host, if this archive has one.
 * @param {Trace} trace
 * @param {number} time
 */
async function inOtherSite({ url, key, hash }, time) {
  const visited = Number(QUERY.get("sim-sites")) || 0;
  if (!key.startsWith("//") || visited >= MOST_SITES) return undefined;
  const sites = await SIM.otherSites();
  const site = sites.find(({ hosts }) => hosts.includes(SIM.hostOf(url)));
  const { search } = new URL(SIM.resolver(url, time));
  return site && `${SIM.root}../${site.name}/_viewer/go.html${search}&sim-sites=${visited + 1}${hash}`;
}

/**
 * A heading, and a sentence that says only what the crawls show.
 * @param {Trace} trace
 * @returns {[string, string]}
 */
function explanation({ life, step, isCircle }) {
  const versions = versionsOf(life);
  const earlier = versions.findLast((version) => version.step.at <= (step?.at ?? -1));
  /** @type {(step: Step, reason: Reason) => string} */
  const found = ({ from }, reason) => say("missing.on-date", { date: SIM.formatDate(from), finding: SIM.findingOf(reason) });
  if (step?.standing.absence?.to) return [say(isCircle ? "heading.circle" : "heading.long-chain"), say("missing.circle")];
  if (earlier?.end?.standing.absence) {
    const { end, confirmed } = earlier;
    const reason = earlier.end.standing.absence;
    if (end.movedTo) return [say("heading.moved"), qualified(say("missing.moved", { to: end.movedTo, between: between(confirmed, end.from) }), end)];
    // A page that nothing links to may still have answered at its address.
    const heading = say(reason.code === "unlinked" ? "heading.unlinked" : "heading.gone");
    return [heading, `${say("missing.last-found", { date: SIM.formatDate(confirmed) })} ${found(end, reason)}`];
  }
  if (step?.standing.absence) return [say("heading.no-copy"), found(step, step.standing.absence)];
  if (life.length) return [say("heading.not-yet"), say("missing.first-found", { date: SIM.formatDate(life[0].from) })];
  return [say("heading.never"), say("missing.never")];
}

/**
 * @param {Trace} trace
 * @param {number} time
 */
async function explain(trace, time) {
  const versions = (await documentsAt(trace.key)).flat().sort((one, other) => one.step.at - other.step.at);
  const takenOut = trace.life.length ? undefined : await whyTakenOut(trace.key);
  const [heading, sentence] = takenOut ? [say("heading.never"), takenOut] : explanation(trace);
  const snapshot = SIM.snapshotAt(time);
  const running = SIM.isRunning(time) && say("missing.running", { time: SIM.formatMoment(time) });
  const date = snapshot === undefined
    ? `You asked for ${SIM.formatDate(time)}, which is before the first snapshot.`
    : running || `You are in the snapshot of ${SIM.formatDate(snapshot)}.`;
  document.title = byId("heading").textContent = heading;
  const offers = versions.map(({ step, confirmed, end }) => {
    const dates = confirmed > step.from ? period(step.from, confirmed, "to") : SIM.formatDate(step.from);
    // A page that stood at another address on the reader's date opens on that date.
    const wasCurrent = isCurrent({ step, end }, time);
    const href = wasCurrent ? SIM.resolver(step.url, time) : SIM.linkTo(step, step.at);
    const link = element("a", { href: href + trace.hash }, dates);
    return element("li", {}, link, " ", element("span", { class: "muted" }, step.title, step.key !== trace.key && ` at ${step.key}`));
  });
  // A server can redirect to any scheme, `javascript:` included.
  const isOnWeb = /^https?:/.test(trace.url);
  const live = { href: trace.url + trace.hash, rel: "noreferrer", target: "_top", id: "live" };
  const caution = ". That shows today's page, and is not part of this archive.";
  byId("answer").replaceChildren(
    element("p", { class: "url large" }, trace.redirected && "Redirected to ", trace.url),
    element("p", { class: "lede" }, `${date} ${sentence}`),
    ...(offers.length ? [element("h2", {}, "Dates that have it"), element("ul", { class: "card table", id: "offers" }, ...offers.reverse())] : []),
    element("p", { class: "links" }, trace.life.length > 0 && element("a", { href: historyLink(trace.key) }, "The history of this address")),
    element("p", { class: "muted" }, ...(isOnWeb ? [element("a", live, "Try the address on the live web"), caution] : [])),
  );
}

async function resolve() {
  if (QUERY.has("embed")) return document.body.replaceChildren();
  const time = askedTime();
  const trace = await traceAsked(time);
  if (!trace) {
    byId("heading").textContent = "That is not a web address";
    return byId("answer").replaceChildren(element("p", { class: "lede" }, "Type one such as www.example.com/terms."));
  }
  const { step } = trace;
  const hasFile = step?.folder !== undefined;
  // Another site's own page is better than a copy that this one embedded.
  const elsewhere = hasFile && step.type !== "text/html" ? undefined : await inOtherSite(trace, time);
  const target = elsewhere ?? (hasFile ? SIM.linkTo(step, time) + trace.hash : undefined);
  if (!target) return explain(trace, time);
  // A file that the browser saves leaves this page showing.
  byId("heading").textContent = "Opening the archived file";
  byId("answer").replaceChildren(element("p", { class: "url large" }, element("a", { href: target }, trace.url)));
  location.replace(target);
}
