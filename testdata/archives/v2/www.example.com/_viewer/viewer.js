(PURGED => {
'use strict';
// A document's versions, traced through moves, and what the crawls show about each.
/* exported qualified, element, say, QUERY, byId, typedUrl, askedKey, versionsOf, isCurrent, documentsAt, between, period, historyLink, compareLink */

const { element, say } = SIM;
const QUERY = new URLSearchParams(location.search);

/**
 * @typedef {object} Version
 * @property {Step} step The one that began it.
 * @property {number | undefined} after When what was there before was last seen.
 * @property {number} confirmed The start of the last crawl that confirmed it, or else its capture.
 * @property {Step} last Its last step, which has the doubt if there is one.
 * @property {Step | undefined} end The step that ended it.
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Reads an address as people type or paste it: with or without its scheme, or as a path alone.
 * @param {string} text
 */
function typedUrl(text) {
  const bare = text.trim().replace(/^[<"\u201c]+|[>"\u201d]+$/g, "");
  const hosts = SIM.hostsAt(SIM.date);
  const first = bare.split(/[/?#]/)[0];
  const isPath = !bare.startsWith("//") && (!/[.:]/.test(first) || /\.(html?|pdf|php|aspx?)$/i.test(first));
  let spelled = /^[a-z]+:\/\//i.test(bare) ? bare : `https://${bare}`;
  if (isPath && !hosts.includes(first)) spelled = `https://${hosts[0]}/${bare.replace(/^\//, "")}`;
  if (!URL.canParse(spelled)) return null;
  const url = new URL(spelled);
  return /^https?:$/.test(url.protocol) ? url : null;
}

/** The key that the page's query names, directly or by its URL. */
function askedKey() {
  const key = QUERY.get("key");
  const url = typedUrl(QUERY.get("url") ?? "");
  return key?.startsWith("/") ? key : url && SIM.keyOf(url.href);
}

/**
 * @param {Step[]} life
 * @returns {Version[]} Oldest first.
 */
function versionsOf(life) {
  /** @param {number} end */
  const lastConfirmedBefore = (end) =>
    SIM.snapshots.findLast((id) => {
      const step = id < end ? life.findLast(({ at }) => at <= id) : undefined;
      return step && !step.standing.doubt;
    });
  const starts = life.filter((step) => step.is !== "continued");
  return starts.flatMap((step, position) => {
    if (step.folder === undefined) return [];
    const end = starts.at(position + 1);
    const until = end?.at ?? Infinity;
    const after = step.is === "published" ? undefined : Math.max(starts[position - 1]?.from ?? 0, lastConfirmedBefore(step.at) ?? 0);
    const confirmed = Math.max(step.from, lastConfirmedBefore(until) ?? 0);
    return { step, after, confirmed, last: life.findLast(({ at }) => at < until) ?? step, end };
  });
}

/**
 * Whether a version had begun by a date, and not ended.
 * @param {Pick<Version, "step" | "end">} version
 * @param {number} time
 */
function isCurrent({ step, end }, time) {
  return SIM.stepAt(end ? [step, end] : [step], time) === step;
}

/**
 * The runs of versions at one key. A run ends where its document left.
 * @param {string} key
 */
async function runsAt(key) {
  /** @type {Version[][]} */
  const runs = [];
  for (const version of versionsOf(await SIM.life(key))) {
    const { is, movedTo, movedFrom } = version.step;
    if (is === "published" || movedTo || movedFrom || !runs.length) runs.push([]);
    runs[runs.length - 1].push(version);
  }
  return runs;
}

/**
 * Each document that has been at `key`, with its versions there, before and after. Oldest first.
 * @param {string} key
 */
async function documentsAt(key) {
  const runs = await runsAt(key);
  for (const run of runs) {
    for (let step = run[0].step; step.movedFrom; step = run[0].step) {
      // After a partial crawl, the two ends of a move are in different snapshots.
      const { key: here, at } = step;
      const earlier = (await runsAt(step.movedFrom)).findLast((other) => other.at(-1)?.end?.movedTo === here && other[0].step.at < at);
      if (!earlier) break;
      run[0].after = earlier[earlier.length - 1].confirmed;
      run.unshift(...earlier);
    }
    for (let end = run.at(-1)?.end; end?.movedTo; end = run.at(-1)?.end) {
      const [{ key: here, at, movedTo }, since] = [end, run[run.length - 1].step.at];
      const isSequel = (/** @type {Version[]} */ [{ step }]) => step.at === at || (step.movedFrom === here && step.at > since);
      const later = (await runsAt(movedTo ?? here)).find(isSequel);
      if (!later) break;
      later[0].after = run[run.length - 1].confirmed;
      run.push(...later);
    }
  }
  // A document that left and came back has been found twice.
  const start = (/** @type {Version[]} */ [{ step }]) => `${step.at} ${step.key}`;
  return [...new Map(runs.map((run) => [start(run), run])).values()];
}

/**
 * A statement of a move, followed by how it is known if that is by inference.
 * @param {string} statement
 * @param {Step} step
 */
function qualified(statement, { inferredFrom }) {
  return inferredFrom ? `${statement} ${say("inferred.sentence", { how: say(`inferred.${inferredFrom}`) })}` : statement;
}

/**
 * @param {number} from
 * @param {number} to
 */
function between(from, to) {
  return `between ${period(from, to, "and")}`;
}

/**
 * Two dates, with a month or year that they share named once.
 * @param {number} from
 * @param {number} to
 * @param {string} joint
 */
function period(from, to, joint) {
  const [first, last] = [from, to].map((time) => SIM.formatDate(time).split(" "));
  if (first.length === 3 && last.length === 3 && first[2] === last[2]) first.length = first[1] === last[1] ? 1 : 2;
  return [...first, joint, ...last].join(" ");
}

/** @param {string} key */
function historyLink(key) {
  return `${SIM.root}_viewer/history.html?key=${encodeURIComponent(key)}`;
}

/**
 * @param {Step} from
 * @param {Step} to
 */
function compareLink(from, to) {
  return `${SIM.root}_viewer/compare.html?key=${encodeURIComponent(to.key)}&from=${from.at}&to=${to.at}`;
}
// What a reader is told of a URL that is missing because of the archivist, as in `src/history/purged.rs`.
/* exported whyTakenOut */

/** @param {string} text */
async function digestOf(text) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * A sentence, if an amendment is why the site has no such key.
 * @param {string} key
 */
async function whyTakenOut(key) {
  const told = (/** @type {string} */ code) => say("missing.taken-out", { finding: SIM.findingOf({ code }) });
  for (const { salt, keys } of PURGED.removals) {
    // A browser has no digests for a page that came by plain HTTP.
    if (!isSecureContext) return say("missing.perhaps-removed");
    if (keys.includes(await digestOf(salt + key.split("#")[0]))) return told("removed");
  }
  return PURGED.marks.some((mark) => key.includes(mark)) ? told("redacted") : undefined;
}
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
// The history of one URL: each document that has been there, version by version.
/* exported showHistory */

/** Each costs the loading of a page, so a long history shows the edits of its latest versions only. */
const MOST_PREVIEWS = 12;
const MOST_PASSAGES_IN_A_PREVIEW = 3;
const LONGEST_PREVIEW = 2000;
/** Each adds its edits to a version in the list. Oldest first. @type {(() => Promise<void>)[]} */
const previews = [];

/** @param {Version} version */
function beginning({ step, after }) {
  const when = after === undefined ? `by ${SIM.formatDate(step.from)}` : between(after, step.from);
  if (step.edited) return ["edited", "Moved and edited", qualified(`Moved here from ${step.movedFrom}, and edited, ${when}.`, step)];
  if (step.movedFrom) return ["moved", "Moved", qualified(`Moved here from ${step.movedFrom} ${when}.`, step)];
  if (step.is === "changed") return ["edited", "Changed", `Changed ${when}.`];
  if (step.is === "restyled") return ["routine", "Markup only", `Its markup changed ${when}, and nothing that a reader can see or follow.`];
  if (step.is === "shared") return ["routine", "Shared blocks only", `A menu, sidebar or footer changed ${when}. Its own part is the same.`];
  const isFirst = step.at === SIM.snapshots[0];
  return ["added", "Published", isFirst ? "It was there when the archive began." : "The snapshot before did not have it."];
}

/**
 * Lets each edit last through the routine versions after it, which still had its content.
 * @param {Version[]} versions
 */
function lasting(versions) {
  const isRoutine = (/** @type {Version} */ version) => beginning(version)[0] === "routine";
  return versions.map((version, number) => {
    if (isRoutine(version)) return version;
    while (versions[number + 1] && isRoutine(versions[number + 1])) number++;
    const { confirmed, last, end } = versions[number];
    return { ...version, confirmed, last, end };
  });
}

/**
 * @param {Version} version
 * @param {Version | undefined} previous
 * @param {string} key The one that the reader asked about.
 */
function versionItem(version, previous, key) {
  const { step, confirmed, last, end } = version;
  const [kind, label, sentence] = beginning(version);
  const isViewed = QUERY.has("sim") && isCurrent(version, SIM.date);
  const { doubt } = last.standing;
  const facts = [
    say("history.captured", { time: SIM.formatMoment(step.captured) }),
    confirmed > step.from && say("history.last-confirmed", { date: SIM.formatDate(confirmed) }),
    doubt && say("history.unconfirmed", { reason: SIM.phraseOf(doubt) }),
    step.standing.caveats?.includes("cut-off") && say("note.cut-off"),
    step.standing.caveats?.includes("redacted") && say("note.redacted"),
    end && say("history.expired", { date: SIM.formatDate(end.from) }),
  ];
  const marks = [
    element("span", { class: `tag ${kind}` }, label),
    !end && !doubt && element("span", { class: "tag" }, "Latest"),
    isViewed && element("span", { class: "tag" }, "You were here"),
  ];
  const preview = element("div", { class: "card" }, ...(step.passages ?? []).map(quotedPassage));
  preview.hidden = !step.passages;
  if (previous && kind === "edited" && !step.passages) previews.push(() => fillPreview(preview, previous.step, step));
  return element(
    "li",
    { class: `version ${kind}` },
    element("h3", {}, SIM.formatDate(step.from), ...marks.flatMap((mark) => (mark ? [" ", mark] : []))),
    step.key !== key && element("p", { class: "url" }, element("a", { href: historyLink(step.key) }, step.url)),
    element("p", { class: "finding" }, sentence),
    preview,
    element("p", { class: "muted" }, facts.filter(Boolean).join(" ")),
    element(
      "p",
      { class: "links" },
      element("a", { href: SIM.linkTo(step, step.at) }, "Open this version"),
      previous && element("a", { href: compareLink(previous.step, step) }, "Compare"),
      element("a", { href: `changes/${step.at}.html` }, "All changes in this snapshot"),
    ),
  );
}

/** @param {NonNullable<Step["passages"]>[number]} pieces */
function quotedPassage(pieces) {
  const marked = pieces.map(([mark, text]) => {
    if (mark === "removed") return element("del", {}, text);
    if (mark === "added") return element("ins", {}, text);
    return mark === "gap" ? " \u2026 " : text;
  });
  return element("p", { class: "passage" }, ...marked);
}

/**
 * A crawl that did not get the site, and so says nothing about the page.
 * @param {Step} step
 */
function suspectItem({ at, standing: { doubt } }) {
  return element(
    "li",
    { class: "doubted" },
    element("h3", {}, SIM.formatDate(at), " ", element("span", { class: "tag doubted" }, "Suspect crawl")),
    element("p", { class: "finding" }, doubt && say("note.unconfirmed", { finding: SIM.findingOf(doubt) })),
    element("p", { class: "links" }, element("a", { href: `changes/${at}.html` }, "What the crawler got")),
  );
}

/**
 * @param {HTMLElement} preview
 * @param {Step} from
 * @param {Step} to
 */
async function fillPreview(preview, from, to) {
  const [old, now] = await Promise.all([textOf(from), textOf(to)]);
  if (!old || !now) return;
  const passages = changedPassages(old, now);
  const isShort = (/** @type {HTMLElement} */ passage) => passage.textContent.length <= LONGEST_PREVIEW;
  const shown = passages.filter(isShort).slice(0, MOST_PASSAGES_IN_A_PREVIEW);
  const rest = `${shown.length} of ${passages.length} changed passages. Compare the versions to see all.`;
  preview.append(...shown, shown.length < passages.length ? element("p", { class: "muted" }, rest) : "");
  preview.hidden = !shown.length;
}

/**
 * A step that has no file.
 * @param {Step} step
 * @param {number} [confirmed] When it last had a file.
 */
function absenceItem(step, confirmed) {
  const { absence } = step.standing;
  const sentences = [
    absence && say("history.finding", { finding: SIM.findingOf(absence) }),
    confirmed && say("missing.last-found", { date: SIM.formatDate(confirmed) }),
  ];
  const label = say(absence?.to ? "history.redirect" : confirmed ? "history.gone" : "history.no-copy");
  return element(
    "li",
    { class: "version deleted" },
    element("h3", {}, SIM.formatDate(step.from), " ", element("span", { class: "tag deleted" }, label)),
    element("p", { class: "finding" }, sentences.filter(Boolean).join(" ")),
    absence?.to && element("p", { class: "links" }, element("a", { href: SIM.resolver(absence.to, step.at) }, "Follow it")),
  );
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} items Oldest first. Those that are routine are folded away below the rest.
 */
function historySection(heading, items) {
  const list = (/** @type {HTMLElement[]} */ some) => element("ol", { class: "events" }, ...some.reverse());
  const routine = items.filter((item) => item.classList.contains("routine"));
  const summary = `${routine.length === 1 ? "1 version" : `${routine.length} versions`} with changes only in shared blocks or markup`;
  return element(
    "section",
    {},
    element("h2", {}, heading),
    list(items.filter((item) => !item.classList.contains("routine"))),
    routine.length > 0 && element("details", { class: "aside" }, element("summary", {}, summary), list(routine)),
  );
}

async function showHistory() {
  const key = askedKey();
  const life = key ? await SIM.life(key) : [];
  const newest = life.at(-1);
  if (!key || !newest) {
    const why = (key && (await whyTakenOut(key))) || say("history.never");
    return byId("answer").replaceChildren(element("p", { class: "lede" }, why));
  }
  const documents = await documentsAt(key);
  const sections = documents.map((versions, position) => {
    const items = lasting(versions).map((version, number) => versionItem(version, versions[number - 1], key));
    const { end, confirmed, step } = versions[versions.length - 1];
    if (end && end.folder === undefined) items.push(absenceItem(end, confirmed));
    const count = versions.length === 1 ? "1 version" : `${versions.length} versions`;
    const isEarlier = position < documents.length - 1;
    return historySection(isEarlier ? `Earlier at this address: ${step.title || count}` : count, items);
  });
  const told = new Set(documents.flat().map(({ end }) => end?.key === key && end.at));
  const others = life.filter((step) => step.folder === undefined && step.is !== "continued" && !told.has(step.at));
  if (others.length) sections.unshift(historySection("Other answers", others.map((step) => absenceItem(step))));
  const keys = new Set([key, ...documents.flat().map(({ step }) => step.key)]);
  const steps = (await Promise.all([...keys].map((each) => SIM.life(each)))).flat();
  const doubted = steps.filter((step) => step.folder !== undefined && step.standing.doubt?.code.startsWith("suspect-"));
  const nights = [...new Map(doubted.map((step) => [step.at, step])).values()].sort((one, other) => one.at - other.at);
  if (nights.length) sections.unshift(historySection("Crawls that did not get the site", nights.map(suspectItem)));
  document.title = byId("heading").textContent = newest.title || "History";
  const versions = documents.flat();
  const [first, last] = [versions[0], versions.findLast(({ step }) => step.key === key)];
  const compare = versions.length > 1 && last && compareLink(first.step, last.step);
  byId("answer").replaceChildren(
    element("p", { class: "url large" }, newest.url),
    element("p", {}, compare && element("a", { class: "button", href: compare }, "Compare any two versions")),
    ...sections.reverse(),
  );
  for (const fill of previews.slice(-MOST_PREVIEWS).reverse()) await fill();
}
// The differences between two texts: lines first, then words within the lines that differ.
/* exported changedPassages, compareTexts */

/** Beyond this many edits, what is left is shown as replaced whole. */
const MOST_EDITS = 3000;

/** @typedef {{isSame: boolean, old: string[], now: string[]}} Run */

/**
 * The positions at which a longest common subsequence has its items, by Myers' algorithm.
 * @param {string[]} old
 * @param {string[]} now
 * @returns {[number, number][]}
 */
function matches(old, now) {
  /** For each count of edits, how far each diagonal got. @type {Int32Array[]} */
  const rounds = [];
  /** @type {(edits: number, slot: number) => boolean} */
  const isInsertion = (edits, slot) => slot === 0 || (slot < edits && rounds[edits - 1][slot - 1] < rounds[edits - 1][slot]);
  /** @type {(edits: number, slot: number) => number} */
  const startOf = (edits, slot) =>
    edits === 0 ? 0 : isInsertion(edits, slot) ? rounds[edits - 1][slot] : rounds[edits - 1][slot - 1] + 1;

  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const reach = (rounds[edits] = new Int32Array(edits + 1));
    for (let slot = 0; slot <= edits; slot++) {
      const diagonal = 2 * slot - edits;
      let x = startOf(edits, slot);
      while (x < old.length && old[x] === now[x - diagonal]) x++;
      reach[slot] = x;
      if (x < old.length || x - diagonal < now.length) continue;
      /** @type {[number, number][]} */
      const pairs = [];
      for (; edits >= 0; edits--) {
        for (x = rounds[edits][slot] - 1; x >= startOf(edits, slot); x--) pairs.push([x, x - 2 * slot + edits]);
        if (edits > 0 && !isInsertion(edits, slot)) slot--;
      }
      return pairs.reverse();
    }
  }
  return [];
}

/**
 * @param {string[]} old
 * @param {string[]} now
 */
function runsOf(old, now) {
  /** @type {Run[]} */
  const runs = [];
  let [x, y] = [0, 0];
  for (const [i, j] of [...matches(old, now), [old.length, now.length]]) {
    if (i > x || j > y) runs.push({ isSame: false, old: old.slice(x, i), now: now.slice(y, j) });
    if (i === old.length) break;
    if (!runs.at(-1)?.isSame) runs.push({ isSame: true, old: [], now: [] });
    runs[runs.length - 1].now.push(now[j]);
    [x, y] = [i + 1, j + 1];
  }
  return runs;
}

/**
 * Words with the space after them. Scripts that use no spaces go by character.
 * @param {string[]} lines
 */
function wordsOf(lines) {
  const word = /[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]|\s|[^\s\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]+/g;
  return lines.join("\n").match(word) ?? [];
}

/**
 * Changed lines with their edits marked. Edits with only a space between them are one.
 * @param {Run} lines
 */
function markedPassage(lines) {
  const passage = element("p", { class: "passage" });
  let [removed, added] = ["", ""];
  const flush = () => {
    if (removed) passage.append(element("del", {}, removed));
    if (added) passage.append(element("ins", {}, added));
    [removed, added] = ["", ""];
  };
  const runs = runsOf(wordsOf(lines.old), wordsOf(lines.now));
  for (const [position, run] of runs.entries()) {
    const text = run.now.join("");
    if (!run.isSame || (text === " " && position > 0 && position < runs.length - 1)) {
      removed += run.isSame ? text : run.old.join("");
      added += text;
    } else {
      flush();
      passage.append(text);
    }
  }
  flush();
  return passage;
}

/**
 * @param {string[]} old
 * @param {string[]} now
 */
function changedPassages(old, now) {
  return runsOf(old, now).flatMap((run) => (run.isSame ? [] : markedPassage(run)));
}

/**
 * The whole of the newer text with its edits marked, and long unchanged stretches folded.
 * @param {string[]} old
 * @param {string[]} now
 */
function compareTexts(old, now) {
  const runs = runsOf(old, now);
  /** @param {string[]} lines */
  const plain = (lines) => (lines.length ? [element("p", { class: "same" }, lines.join("\n"))] : []);
  const parts = runs.flatMap((run, position) => {
    if (!run.isSame) return markedPassage(run);
    const [head, tail] = [position > 0 ? 1 : 0, run.now.length - (position < runs.length - 1 ? 1 : 0)];
    if (tail - head < 3) return plain(run.now);
    const summary = element("summary", {}, `${tail - head} unchanged lines`);
    const folded = element("details", {}, summary, ...plain(run.now.slice(head, tail)));
    return [...plain(run.now.slice(0, head)), folded, ...plain(run.now.slice(tail))];
  });
  return { parts, count: runs.filter((run) => !run.isSame).length };
}
// Any two versions of a page: their text with the edits marked, and the two side by side.
/* exported textOf, showComparison */

/** How long after its frame has loaded a page's text may still be on its way. */
const GRACE_MS = 3000;

/** @type {Map<string, Promise<string[] | null>>} */
const texts = new Map();
/** Why a document's text is missing, in whole or in part, by its name. @type {Map<string | undefined, string>} */
const flaws = new Map();

/**
 * A stored page's or document's lines of text, or null if it does not give them.
 * @param {Step} step
 */
function textOf(step) {
  if (step.text) {
    if (!texts.has(step.text)) texts.set(step.text, loadText(step.text));
    return texts.get(step.text);
  }
  if (SIM.plain || !/html/.test(step.type)) return null;
  const href = `${SIM.root}${step.folder}/${step.path}`;
  if (!texts.has(href)) texts.set(href, askForText(href));
  return texts.get(href);
}

/**
 * @param {string} name
 * @returns {Promise<string[] | null>}
 */
function loadText(name) {
  const script = element("script", { src: `${SIM.root}_viewer/texts/${name}.js` });
  return new Promise((done) => {
    script.addEventListener("text", (event) => {
      const { lines, flaw } = /** @type {CustomEvent} */ (event).detail;
      if (flaw) flaws.set(name, flaw);
      done(flaw && !lines.length ? null : lines);
    });
    script.onload = script.onerror = () => done(null);
    document.head.append(script);
  });
}

/**
 * @param {string} href
 * @returns {Promise<string[] | null>}
 */
async function askForText(href) {
  const frame = element("iframe", { hidden: "", src: `${href}?sim-text` });
  const listening = new AbortController();
  try {
    return await new Promise((done) => {
      /** @param {MessageEvent} message */
      const receive = ({ source, data }) => source === frame.contentWindow && data?.simText && done(data.simText);
      addEventListener("message", receive, { signal: listening.signal });
      frame.onload = () => setTimeout(done, GRACE_MS, null);
      document.body.append(frame);
    });
  } finally {
    listening.abort();
    frame.remove();
  }
}

/** @param {Step} step */
function exhibit(step) {
  const [href, date] = [SIM.linkTo(step, step.at), SIM.formatDate(step.from)];
  return element(
    "figure",
    {},
    element("figcaption", {}, element("a", { href }, `Open the version of ${date}`)),
    step.type.startsWith("image/") && element("img", { src: href, alt: `The image on ${date}` }),
    /html|^text\/plain$/.test(step.type) && element("iframe", { src: href, title: `The page on ${date}` }),
  );
}

/**
 * @param {Step} from
 * @param {Step} to
 */
async function differences(from, to) {
  const [old, now] = await Promise.all([textOf(from), textOf(to)]);
  const pair = () => element("div", { class: "pair" }, exhibit(from), exhibit(to));
  const cause = flaws.get(to.text) ?? flaws.get(from.text);
  const caveats = cause ? [element("p", { class: "muted" }, say("document.unreadable", { cause }))] : [];
  if (!old || !now) return [element("p", { class: "lede" }, "These versions can only be compared by eye."), ...caveats, pair()];
  // Saving a document again may break its lines elsewhere.
  const isResaved = to.text && old.join(" ") === now.join(" ");
  const { parts, count } = compareTexts(isResaved ? now : old, now);
  const verdict = ["The text is the same.", "1 passage differs."][count] ?? `${count} passages differ.`;
  const sideBySide = element("details", { class: "aside" }, element("summary", {}, "See the two pages side by side"));
  sideBySide.addEventListener("toggle", () => sideBySide.append(pair()), { once: true });
  const legend = [
    element("del", {}, `only on ${SIM.formatDate(from.from)}`),
    element("ins", {}, `only on ${SIM.formatDate(to.from)}`),
  ];
  return [
    element("p", { class: "legend" }, element("b", { id: "verdict" }, verdict), ...(count ? legend : [])),
    ...caveats,
    element("div", { class: "card text" }, ...parts),
    sideBySide,
  ];
}

/**
 * The version that the query names. An address can have had several documents, so a date is not enough.
 * @param {"from" | "to"} name
 * @param {Step[]} all
 * @param {Step[]} likely Those that are meant if the query gives no key with the date.
 */
function askedVersion(name, all, likely) {
  const key = QUERY.get(`${name}-key`);
  const candidates = key ? all.filter((step) => step.key === key) : likely;
  return candidates.findLast(({ at }) => at <= Number(QUERY.get(name)));
}

async function showComparison() {
  const key = askedKey();
  const documents = (key ? await documentsAt(key) : []).map((versions) => versions.map(({ step }) => step));
  const steps = documents.flat().sort((one, other) => one.at - other.at);
  if (!steps.length) return byId("answer").replaceChildren(element("p", { class: "lede" }, "No crawl has captured this address."));
  const here = steps.filter((step) => step.key === key);
  const later = askedVersion("to", steps, here) ?? here[here.length - 1];
  const own = documents.find((versions) => versions.includes(later)) ?? [];
  const earlier = askedVersion("from", steps, own) ?? askedVersion("from", steps, here) ?? own[own.indexOf(later) - 1] ?? later;
  /** @type {(id: string, chosen: Step) => HTMLSelectElement} */
  const picker = (id, chosen) => {
    const options = steps.map((step) => element("option", {}, SIM.formatDate(step.from), step.key !== key && ` at ${step.key}`));
    return Object.assign(element("select", { id }, ...options), { selectedIndex: steps.indexOf(chosen) });
  };
  const [from, to] = [picker("from", earlier), picker("to", later)];
  const result = element("div", { id: "result" });
  let latest = 0;
  const compare = async () => {
    const [turn, old, now] = [++latest, steps[from.selectedIndex], steps[to.selectedIndex]];
    const query = { key: key ?? "", from: `${old.at}`, "from-key": old.key, to: `${now.at}`, "to-key": now.key };
    history.replaceState(null, "", `?${new URLSearchParams(query)}`);
    document.title = byId("heading").textContent = now.title || "Two versions";
    result.replaceChildren(element("p", { class: "muted" }, "Comparing\u2026"));
    const parts = await differences(old, now);
    if (turn === latest) result.replaceChildren(...parts);
  };
  from.onchange = to.onchange = compare;
  const { url } = here[here.length - 1];
  byId("answer").replaceChildren(
    element("p", { class: "url large" }, url, " \u00b7 ", element("a", { href: historyLink(key ?? "") }, "History")),
    element("div", { class: "fields" }, element("label", {}, "From", from), element("label", {}, "To", to)),
    result,
  );
  await compare();
}
// Narrowing the list of addresses, which covers every date, to the reader's.
/* exported narrowListing */

const DOCUMENT_TYPE = /html|pdf|msword|officedocument|opendocument|rtf|^text\/(plain|csv)$/;

/** The reader's date as a list to choose from. Choosing reloads the page. */
function listingPicker() {
  const picker = element("select", { name: "sim" }, element("option", { value: "" }, "All dates"), ...SIM.dateOptions().options);
  if (!QUERY.get("sim")) picker.value = "";
  const isAll = QUERY.has("all");
  const all = element("input", { type: "checkbox", name: "all", ...(isAll && { checked: "" }) });
  return element(
    "form",
    { class: "fields" },
    element("label", {}, "On", picker),
    element("label", { class: "choice" }, all, "With images, styles and scripts"),
    element("button", { class: "button" }, "Show"),
  );
}

/**
 * Returns whether the row stays.
 * @param {HTMLElement} row
 */
async function narrowRow(row) {
  const key = row.dataset.key ?? "";
  const life = await SIM.life(key);
  const step = QUERY.get("sim") ? SIM.stepAt(life, SIM.date) : life.findLast(({ folder }) => folder !== undefined);
  const hasFile = step?.folder !== undefined;
  const isWanted = QUERY.has("all") || (hasFile && DOCUMENT_TYPE.test(step.type));
  row.hidden = life.length > 0 && location.hash !== `#${row.id}` && (!isWanted || (Boolean(QUERY.get("sim")) && !hasFile));
  if (hasFile) {
    const href = SIM.linkTo(step, QUERY.get("sim") ? SIM.date : step.at);
    row.querySelector("b")?.replaceChildren(element("a", { href }, step.title || key));
  }
  if (!row.hidden) row.querySelector("p:last-child")?.append(element("a", { href: historyLink(key) }, "History"));
  return !row.hidden;
}

async function narrowListing() {
  const links = /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("a.range"));
  for (const link of links) link.search = location.search;
  const rows = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-key]"));
  if (!rows.length && links.length === 1) return location.replace(links[0].href);
  byId("picker").replaceChildren(listingPicker());
  if (!rows.length) return;
  const shown = (await Promise.all([...rows].map(narrowRow))).filter(Boolean).length;
  const current = QUERY.get("sim") && SIM.dateOptions().current;
  const date = current ? ` as of ${SIM.formatDate(current)}` : "";
  byId("picker").append(element("p", { class: "muted", id: "shown" }, `Showing ${shown} of ${rows.length} addresses${date}.`));
}
// Runs the part that the page names. Timelines, lists and reports are whole without it.

/** Links to the plain lists lead to the fuller history, and reports to the snapshot after. */
async function enrichReport() {
  for (const link of document.querySelectorAll("a[data-history]")) {
    link.setAttribute("href", historyLink(decodeURIComponent(link.getAttribute("data-history") ?? "")));
  }
  const place = byId("next");
  const next = SIM.snapshots.find((id) => id > Number(place.dataset.after));
  if (next) place.replaceWith(element("a", { href: `${next}.html` }, `${SIM.formatDate(next)} \u203a`));
}

/** @type {Record<string, () => Promise<unknown>>} */
const PARTS = { go: resolve, history: showHistory, compare: showComparison, listing: narrowListing, report: enrichReport };

PARTS[document.body.dataset.page ?? ""]?.().catch((/** @type {Error} */ error) => {
  const cure = "This copy of the archive may be incomplete. Copy it again, or run simarc reindex on it.";
  document.querySelector("main")?.append(element("p", { class: "notice", role: "alert" }, `${error.message}. ${cure}`));
});
})({"removals":[{"salt":"543656b39644de38e5db2c8c864d98177fefcc6b991bc57a2cbdb48e4c355be0","keys":["c0b754fd4460b4ebce34bd90b2abff5ceb4cc3de0a1fcb276d4d944f1056d64e"]}],"marks":["REDACTED"]});
