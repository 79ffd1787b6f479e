(SITE => {
'use strict';
// Where this script finds itself, and making elements in any page, XHTML included.
// Archived text only ever enters a page as text nodes and attribute values.
/* exported TAG, ROOT, QUERY, NONCE, replaceState, element, runScript, writeScript, whenParsed, haltParser */

const TAG = /** @type {HTMLScriptElement} */ (document.currentScript);
const ROOT = new URL("..", TAG.src).href;
const QUERY = new URLSearchParams(location.search);
/** Marks the scripts that still run when the page's own are turned off. */
const NONCE = Math.random().toString(36).slice(2);

// A page may replace any of these once its own scripts run.
const createElement = document.createElementNS.bind(document, "http://www.w3.org/1999/xhtml");
const write = document.write.bind(document);
const replaceState = history.replaceState.bind(history);
const { setAttribute } = Element.prototype;

/** @type {MakeElement} */
const element = (name, attributes = {}, ...children) => {
  const made = /** @type {HTMLElementTagNameMap[typeof name]} */ (createElement(name));
  for (const [attribute, value] of Object.entries(attributes)) setAttribute.call(made, attribute, value);
  made.append(...children.flatMap((child) => child || []));
  return made;
};

/**
 * Settles when the script has run or has failed to load.
 * @param {string} src
 * @returns {Promise<unknown>}
 */
function runScript(src) {
  const script = element("script", { src, nonce: NONCE });
  return new Promise((done) => {
    script.onload = script.onerror = done;
    (document.head ?? document.documentElement).append(script);
  }).finally(() => script.remove());
}

/**
 * Runs a script before the parser goes on, and then perhaps some code. XHTML allows no such thing,
 * so there the parser does not wait.
 * @param {string} src
 * @param {boolean} [thenResume]
 */
function writeScript(src, thenResume) {
  if (document.contentType !== "text/html" || document.readyState !== "loading") {
    runScript(src).then(() => thenResume && SIM.resume());
    return;
  }
  const quoted = src.replaceAll("&", "&amp;").replaceAll('"', "%22");
  write(`<script nonce="${NONCE}" src="${quoted}"></script>`);
  if (thenResume) write(`<script nonce="${NONCE}">document.currentScript.remove();SIM.resume()</script>`);
}

/** @param {() => void} action */
function whenParsed(action) {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", action, { once: true });
  else action();
}

/** Has the parser take the rest of the page as hidden text, so that none of it shows or runs. */
function haltParser() {
  if (document.contentType === "text/html" && document.readyState === "loading") write("<plaintext hidden>");
}
// Which URLs are the same. This must agree with src/address/key.rs, which the browser tests check.
/* exported hostOf, keyAmong */

/** @param {string} url */
function hostOf(url) {
  const { hostname, port } = new URL(url);
  return hostname.replace(/\.$/, "") + (port && `:${port}`);
}

/**
 * @param {string[]} hosts The hosts that count as the site.
 * @param {string} url
 */
function keyAmong(hosts, url) {
  const { pathname, search } = new URL(url);
  const host = hostOf(url);
  // `/.` keeps a path that starts with two slashes from reading as a host.
  const start = !hosts.includes(host) ? `//${host}` : pathname.startsWith("//") ? "/." : "";
  return start + normalised(pathname + search);
}

/**
 * Spells each byte one way. A delimiter means something else when escaped, so it stays as written.
 * @param {string} text ASCII, as the URL parser leaves it.
 */
function normalised(text) {
  return text.replace(/%([0-9a-f]{2})|[^\w.~!*'()/?:@&=+$,;-]/gi, (match, hex) => {
    const byte = hex ? parseInt(hex, 16) : match.charCodeAt(0);
    const character = String.fromCharCode(byte);
    return /[\w.~!*'()-]/.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  });
}
// What a date means, as in `src/history/moment.rs`, and dates in words. Every date is in UTC, so that
// all readers see the same.
/* exported LATEST, snapshotAt, wholeAt, stepAt, isRunning, answeringFor, endOfDay, hostsAt, parseTime, formatDate, formatMoment */

const LATEST = SITE.snapshots[SITE.snapshots.length - 1];
const DAY = 86400;
const MONTHS = "January February March April May June July August September October November December".split(" ");

/** @param {number} time */
function snapshotAt(time) {
  return SITE.snapshots.findLast((id) => id <= time);
}

/** @type {Sim["wholeAt"]} */
function wholeAt(time, snapshots = SITE.snapshots) {
  return snapshots.includes(time) ? time : -1;
}

/** @type {Sim["stepAt"]} */
function stepAt(life, time, whole = wholeAt(time)) {
  return life.findLast(({ at, from }) => at <= whole || from <= time);
}

/**
 * Each snapshot with the time from which all of it counts.
 * @type {Timed[]}
 */
const CRAWLS = SITE.snapshots.map((at, position) => ({ at, from: at + SITE.durations[position] }));

/** @type {Sim["isRunning"]} */
function isRunning(time, upTo = time) {
  return wholeAt(time) < 0 && CRAWLS.some(({ at, from }) => at <= upTo && time < from);
}

/**
 * The snapshot that answers for the step in effect. A crawl that is still running confirms nothing.
 * @param {Step[]} life
 * @param {Step} step
 * @param {number} time
 */
function answeringFor(life, step, time) {
  const next = life.find(({ at }) => at > step.at)?.at ?? Infinity;
  return stepAt(CRAWLS.filter(({ at }) => step.at < at && at < next), time)?.at ?? step.at;
}

/** @type {Sim["endOfDay"]} */
function endOfDay(day, snapshots = SITE.snapshots) {
  const end = Math.max(0, Date.parse(`${day}T23:59:59Z`) / 1000);
  return snapshots.includes(end) ? end + 0.5 : end;
}

/** @param {number} time */
function hostsAt(time) {
  return (SITE.hosts.findLast(([since]) => since <= time) ?? SITE.hosts[0])[1];
}

/** @param {string | null} text */
function parseTime(text) {
  return text && /^\d{1,12}(\.5)?$/.test(text) ? Number(text) : undefined;
}

/** @param {number} time */
function formatDay(time) {
  const date = new Date(time * 1000);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

/** @param {number} time */
function formatMoment(time) {
  return `${formatDay(time)}, ${new Date((time % DAY) * 1000).toISOString().slice(11, 16)} UTC`;
}

/** @param {number} time */
function formatDate(time) {
  const previous = SITE.snapshots[SITE.snapshots.findLastIndex((id) => id <= time) - 1];
  return Math.floor(previous / DAY) === Math.floor(time / DAY) ? formatMoment(time) : formatDay(time);
}
// Wording codes from the catalogue of messages, as `src/history/messages.rs` does.
/* exported say, phraseOf, findingOf */

/** @type {Sim["say"]} */
function say(key, values = {}) {
  return (SITE.messages[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** @param {Reason} reason */
function phraseOf(reason) {
  return say(`reason.${reason.code}`, reason);
}

/** @param {Reason} reason */
function findingOf(reason) {
  const key = `finding.${reason.code}`;
  return key in SITE.messages ? say(key, reason) : phraseOf(reason);
}
// Looking URLs up as of a date. No answer comes from a later capture, except for what a page embeds.
//
// A look-up is written once, as a function that throws `Unloaded` when it lacks a shard. Its callers
// load that shard, by making the parser wait or in the background, and try again.
/* exported tables, Unloaded, shardHref, shardOf, loaded, keyOf, lifeOf, traceOf, foundBy, keysUnder, keyOfPath, otherSites, neighbours */

/** @type {Map<number, Table>} */
const tables = new Map();
/** @type {Map<string, Promise<unknown>>} */
const loads = new Map();
/** @type {Neighbour[]} */
const neighbours = [];

class Unloaded extends Error {
  /** @param {number} shard */
  constructor(shard) {
    super(`_viewer/urls/${shard}.js could not be read`);
    this.shard = shard;
  }
}

/** @param {number} shard */
function shardHref(shard) {
  return `${ROOT}_viewer/urls/${shard}.js`;
}

/** @param {string} key A key or a path. */
function shardOf(key) {
  return (SITE.shards.findLast(([start]) => start <= key) ?? SITE.shards[0])[1];
}

/** @param {number} shard */
function tableOf(shard) {
  const table = tables.get(shard);
  if (!table) throw new Unloaded(shard);
  return table;
}

/** @param {string} href */
function loadOnce(href) {
  if (!loads.has(href)) loads.set(href, runScript(href));
  return loads.get(href);
}

/**
 * @template T
 * @param {() => T} lookUp
 * @returns {Promise<T>}
 */
async function loaded(lookUp) {
  for (;;) {
    try {
      return lookUp();
    } catch (error) {
      if (!(error instanceof Unloaded)) throw error;
      await loadOnce(shardHref(error.shard));
      if (!tables.has(error.shard)) throw error;
    }
  }
}

/**
 * @param {string} url
 * @param {number} [time]
 */
function keyOf(url, time = SIM.date) {
  return keyAmong(hostsAt(time), url);
}

/**
 * A key's steps, oldest first, with what the shard leaves out filled in.
 * @param {string} key
 * @returns {Step[]}
 */
function lifeOf(key) {
  let [url, title, captured] = ["", "", 0];
  return (tableOf(shardOf(key)).lives[key] ?? []).map((step) => {
    if (step.url) url = /^\w+:\/\/[^/]+$/.test(step.url) ? step.url + key : step.url;
    const from = step.at + (step.delay ?? 0);
    if (step.is !== "continued") captured = step.captured ?? from;
    title = step.title ?? title;
    return { path: key.slice(1), type: "text/html", status: 200, standing: {}, ...step, from, key, url, title, captured };
  });
}

/**
 * Follows the redirects of a date.
 * @param {string} url
 * @param {number} time
 * @param {string} [key] If the URL's key is known.
 * @param {number} [brought] For what a page embeds, the snapshot that the page brings with it.
 * @returns {Trace}
 */
function traceOf(url, time, key, brought = -1) {
  const whole = Math.max(wholeAt(time), brought);
  const visited = new Set();
  let hash = "";
  for (let hops = 0; ; hops++) {
    if (!key) {
      // An address from after the site moved still finds the earlier pages.
      key = keyOf(url, time);
      if (hops === 0 && !lifeOf(key).length) key = keyOf(url, LATEST);
    }
    const life = lifeOf(key);
    const step = stepAt(life, time, whole);
    const to = step?.standing.absence?.to;
    if (!to || hops === SITE.mostRedirects) return { url, key, hash, redirected: hops > 0, isCircle: visited.has(key), life, step };
    visited.add(key);
    hash = new URL(to).hash || hash;
    [url, key] = [to.split("#")[0], undefined];
  }
}

/**
 * @param {{step?: Step, redirected: boolean}} trace
 * @returns {Found | null}
 */
function foundBy({ step, redirected }) {
  if (step?.folder === undefined) return null;
  return { ...step, folder: step.folder, href: `${ROOT}${step.folder}/${step.path}`, redirected };
}

/** @param {string} prefix */
function keysUnder(prefix) {
  const first = shardOf(prefix);
  const shards = SITE.shards.filter(([start, shard]) => shard === first || start.startsWith(prefix));
  const keys = shards.flatMap(([, shard]) => Object.keys(tableOf(shard).lives));
  return keys.filter((key) => key.startsWith(prefix));
}

/** @param {string} path Of a file that is no page, from its snapshot's folder. */
function keyOfPath(path) {
  const { keys } = tableOf(shardOf(path));
  return Object.hasOwn(keys, path) ? keys[path] : `/${path}`;
}

/** None if this site's folder was copied alone. */
async function otherSites() {
  await loadOnce(`${ROOT}../_sites.js`);
  return neighbours.filter(({ hosts }) => hosts[0] !== hostsAt(LATEST)[0]);
}
// Keeping the reader on one date.
//
// The date travels as `?sim=`. A link gets it at the moment it is used, with no look-up, and the page
// that it leads to checks that it is the right version. Other files cannot check, so links to them
// are looked up.
/* exported PAGE_PATH, choices, choose, storedAt, withDate, pinned, framed, resolver, linkTo, pinLinks, pinFrames, pinNavigations */

const RESOLVER = `${ROOT}_viewer/go.html`;
const PAGE_PATH = /\.(html?|xhtml)$/;
/** The reader's choices, which travel with the date. */
const choices = new URLSearchParams([...QUERY].filter(([name]) => name === "sim-scripts" || name === "sim-banner"));

/**
 * Notes a choice for the links used from now on, and in the address for a reload.
 * @param {string} name
 * @param {boolean} isOff
 */
function choose(name, isOff) {
  const address = new URL(location.href);
  for (const parameters of [choices, address.searchParams]) {
    if (isOff) parameters.set(name, "off");
    else parameters.delete(name);
  }
  replaceState(history.state, "", address);
}

/**
 * The stored file that a link leads to, if it does.
 * @param {string} href
 */
function storedAt(href) {
  const match = href.startsWith(ROOT) && /^(\d+)\/([^?#]+)/.exec(href.slice(ROOT.length));
  return match ? { folder: Number(match[1]), path: match[2] } : null;
}

/**
 * Adds to a link's query, and leaves what it has as it is spelled.
 * @param {string} href
 * @param {number} time
 * @param {Record<string, string>} [more]
 */
function withDate(href, time, more = {}) {
  const url = new URL(href);
  const all = [...Object.entries(more), ["sim", String(time)], ...choices];
  const added = all.filter(([name]) => !url.searchParams.has(name));
  const pairs = added.map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  url.search = [url.search.slice(1), ...pairs].filter(Boolean).join("&");
  return url.href;
}

/**
 * @param {string} url
 * @param {number} [time]
 */
function resolver(url, time = SIM.date) {
  const [address, ...fragment] = url.split("#");
  return withDate([RESOLVER, ...fragment].join("#"), time, { url: address });
}

/**
 * @param {Step} step
 * @param {number} time
 */
function linkTo(step, time) {
  const href = `${ROOT}${step.folder}/${step.path}`;
  return PAGE_PATH.test(step.path) ? withDate(href, time, step.shared ? { "sim-url": step.url } : {}) : href;
}

/** @param {string} href */
function pinned(href) {
  const url = new URL(href, location.href);
  const file = storedAt(url.href);
  if (url.searchParams.has("sim") || url.searchParams.has("embed")) return href;
  if (!file) return url.href.startsWith(`${RESOLVER}?`) ? withDate(url.href, SIM.date) : href;
  // A link to a place in this very page must not load it again.
  if (url.pathname === location.pathname && !url.search && url.hash) {
    url.search = location.search;
    return url.href;
  }
  if (PAGE_PATH.test(file.path)) return withDate(url.href, SIM.date);
  const original = url.searchParams.get("sim-url");
  if (original) return resolver(original + url.hash);
  if (file.folder === snapshotAt(SIM.date) && !isRunning(SIM.date)) return href;
  return withDate(RESOLVER + url.hash, SIM.date, { path: file.path });
}

/** @type {Sim["framed"]} */
function framed(href) {
  const { href: absolute } = new URL(href, location.href);
  const file = storedAt(absolute);
  if (!file || SIM.brought === undefined) return pinned(href);
  return PAGE_PATH.test(file.path) ? withDate(absolute, SIM.date, { "sim-with": String(SIM.brought) }) : href;
}

/**
 * Where a link to the resolver would end up, if that is a file which is no page.
 * @param {string} href
 */
async function fileBehind(href) {
  if (!href.startsWith(RESOLVER)) return href;
  const { searchParams, hash } = new URL(href);
  const [path, url] = [searchParams.get("path"), searchParams.get("url") ?? ""];
  const step = await loaded(() => (path ? stepAt(lifeOf(keyOfPath(path)), SIM.date) : traceOf(url, SIM.date).step));
  return step?.folder === undefined || PAGE_PATH.test(step.path) ? href : linkTo(step, SIM.date) + hash;
}

/** What became of each link that was used. @type {WeakMap<Attr, Pin>} */
const pins = new WeakMap();

/** @typedef {{stored: string, target: string, choices: string, lookUp?: Promise<unknown>}} Pin */

/** @param {Attr} href */
function pinOf(href) {
  const last = pins.get(href);
  const isOurs = last?.target === href.value;
  if (last && isOurs && last.choices === String(choices)) return last;
  const stored = last && isOurs ? last.stored : href.value;
  /** @type {Pin} */
  const pin = { stored, target: pinned(stored), choices: String(choices) };
  pins.set(href, pin);
  if (pin.target !== href.value) href.value = pin.target;
  if (pin.target === stored) return pin;
  pin.lookUp = fileBehind(pin.target)
    .then((file) => href.value === pin.target && (href.value = pin.target = file))
    .catch(() => {})
    .finally(() => delete pin.lookUp);
  return pin;
}

/** @param {Event} event */
function pinUsedLink(event) {
  const link = /** @type {HTMLElement[]} */ (event.composedPath()).find((node) => node.matches?.(":any-link"));
  // Attribute nodes give the stored link even where a page's scripts are shown the original one.
  const href = link?.getAttributeNode("href") ?? link?.getAttributeNode("xlink:href");
  if (!link || !href || href.value.startsWith("#") || !URL.canParse(href.value, location.href)) return;
  const { lookUp } = pinOf(href);
  // Otherwise the browser would save the resolver's page.
  if (lookUp && event.type === "click" && link.hasAttribute("download") && "click" in link) {
    event.preventDefault();
    event.stopImmediatePropagation();
    lookUp.then(() => link.click());
  }
}

/** @param {Window} view */
function pinLinks(view) {
  for (const type of ["pointerdown", "focusin", "click", "auxclick", "contextmenu", "dragstart"]) {
    view.addEventListener(type, pinUsedLink, true);
  }
  // A frame that has no file of its own has no runtime either.
  const adopt = (/** @type {Event} */ { target }) => {
    const inner = /** @type {HTMLIFrameElement} */ (target).contentDocument;
    if (inner?.URL.startsWith("about:") && inner.defaultView) pinLinks(inner.defaultView);
  };
  view.document.addEventListener("load", adopt, true);
}

/** A framed page is the right version already, but its links need the date. */
function pinFrames() {
  const lists = ["iframe", "frame", "object", "embed"].map((name) => document.getElementsByTagName(name));
  const pin = () => {
    for (const frame of lists.flatMap((list) => [...list])) {
      const source = frame.getAttributeNode(frame.localName === "object" ? "data" : "src");
      if (!source || !URL.canParse(source.value, location.href)) continue;
      const url = new URL(source.value, location.href);
      const file = storedAt(url.href);
      const isOnDate = file?.folder === SIM.date && !choices.size;
      if (!file || isOnDate || !PAGE_PATH.test(file.path)) continue;
      if (!url.searchParams.has("sim") && !url.searchParams.has("sim-source")) source.value = framed(url.href);
    }
  };
  new MutationObserver(pin).observe(document, { subtree: true, childList: true, attributeFilter: ["src", "data"] });
  pin();
}

/** Refreshes and scripts lead to other files with no link being used. */
function pinNavigations() {
  if (!window.navigation) return whenParsed(pinRefresh);
  window.navigation.addEventListener("navigate", (event) => {
    const { destination, navigationType } = event;
    const isNew = navigationType === "push" || navigationType === "replace";
    if (!isNew || destination.sameDocument || !event.cancelable || event.defaultPrevented) return;
    const file = storedAt(destination.url);
    if (event.formData || event.downloadRequest !== null || (file && lookedUp(file))) return;
    const target = pinned(destination.url);
    if (target === destination.url) return;
    event.preventDefault();
    setTimeout(() => (navigationType === "push" ? location.assign(target) : location.replace(target)));
  });
}

/** A browser's own timer starts only once the page has loaded, so this one comes first. */
function pinRefresh() {
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttributeNode("content")?.value;
  const [, seconds, href] = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?["']?([^"']+)/i.exec(content ?? "") ?? [];
  if (!href || !URL.canParse(href, location.href) || pinned(href) === href) return;
  const go = () => location.replace(pinned(href));
  if (parseInt(seconds) > 0) setTimeout(go, parseInt(seconds) * 1000);
  else go();
}

/**
 * Whether a file that is no page is already known to be the version for the reader's date.
 * @param {{folder: number, path: string}} file
 */
function lookedUp({ folder, path }) {
  try {
    const step = PAGE_PATH.test(path) ? undefined : stepAt(lifeOf(keyOfPath(path)), SIM.date);
    return step?.folder === folder && step.path === path;
  } catch {
    return false;
  }
}
// Giving a page's text to the comparison that framed it, since on file:// one page cannot read another.
/* exported postText */

const BLOCKS = new Set(
  `address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup
  option p plaintext pre search section select summary table td text textarea th tr ul xmp`.split(/\s+/),
);
const UNSEEN = new Set(["script", "style", "template", "title", "noframes", "noembed", "iframe"]);

/**
 * The title, then one line for each block.
 * @param {Document} page
 */
function linesOf(page) {
  let text = `${page.title}\n`;
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Text) text += node.data.replace(/\s+/g, " ");
    if (!(node instanceof Element) || UNSEEN.has(node.localName)) return;
    const edge = BLOCKS.has(node.localName) ? "\n" : "";
    text += edge;
    node.childNodes.forEach(read);
    text += edge;
  };
  read(page.documentElement);
  return text.split("\n").flatMap((line) => line.replace(/ +/g, " ").trim() || []);
}

/** The page is read as it was captured: nothing in it runs or loads. */
function postText() {
  haltParser();
  whenParsed(() => {
    const source = document.contentType === "text/html" && document.querySelector("plaintext")?.textContent;
    const page = source ? new DOMParser().parseFromString(`<!doctype html>${source}`, "text/html") : document;
    // On a web server, another site must not get the text by framing the page. None can frame a file.
    parent.postMessage({ simText: linesOf(page) }, location.protocol === "file:" ? "*" : location.origin);
  });
}
// The bar that says what the reader is looking at.
//
// It lives in a shadow tree outside the page's body and floats over it, so neither's styles nor
// layout touch the other.
/* exported showBanner, noteMissing, dateOptions */

const MOST_MISSING = 200;
/** @type {Set<string>} */
const missingUrls = new Set();
const missingList = element("ul", { tabindex: "0", "aria-label": "Missing addresses" });
const missingPart = element("div", { hidden: "" }, "This page asked for these, which the archive lacks:", missingList);
const missingCount = element("span", { class: "count" });

/** @param {string} url */
function noteMissing(url) {
  if (missingUrls.has(url) || missingUrls.size >= MOST_MISSING) return;
  missingUrls.add(url);
  missingList.append(element("li", {}, url));
  missingPart.hidden = false;
  missingCount.textContent = ` (${missingUrls.size} missing)`;
}

/**
 * What is known of the version that is showing, and whether that calls for care.
 * @param {Step | undefined} step
 * @param {number} snapshot The one that answers for it.
 * @returns {[string, boolean]}
 */
function statusOf(step, snapshot) {
  if (!step) return [say("banner.unchecked", { date: formatDate(snapshot) }), true];
  const { doubt, caveats = [] } = step.standing;
  const crawl = snapshot === snapshotAt(SIM.date) ? say("banner.this-crawl") : say("banner.earlier-crawl", { date: formatDate(snapshot) });
  // An exported copy has one snapshot, which also holds what earlier crawls captured.
  const isCopied = step.at === snapshot && step.is === "published" && step.captured < snapshot;
  const remarks = [
    say("banner.captured", { time: formatMoment(step.captured) }),
    ...(isCopied ? [] : [doubt ? say("banner.unconfirmed", { crawl, reason: phraseOf(doubt) }) : say("banner.confirmed", { crawl })]),
    ...caveats.map((code) => say(`caveat.${code}`)),
  ];
  return [remarks.join(" \u00b7 "), Boolean(doubt || caveats.length)];
}

/** @type {Sim["dateOptions"]} */
function dateOptions() {
  // A time within a crawl shows less than its snapshot, so it is a choice of its own.
  const own = isRunning(SIM.date) ? [SIM.date] : [];
  const current = own[0] ?? snapshotAt(SIM.date);
  const options = [...SITE.snapshots, ...own].sort((one, other) => other - one).map((time) =>
    element("option", { value: String(time), ...(time === current && { selected: "" }) }, time === own[0] ? formatMoment(time) : formatDate(time)),
  );
  return { current, options };
}

/** @param {string} url */
function datePicker(url) {
  const { current, options } = dateOptions();
  const picker = element("select", { "aria-label": "Date being viewed", autocomplete: "off" }, ...options);
  const go = () => location.assign(resolver(url + location.hash, Number(picker.value)));
  // Arrow keys change a closed list at once, and must not leave the page on the way to a date.
  let isBrowsing = false;
  picker.onpointerdown = () => (isBrowsing = false);
  picker.onkeydown = (event) => {
    isBrowsing = event.key !== "Enter";
    if (!isBrowsing && picker.value !== String(current)) go();
  };
  picker.onchange = () => isBrowsing || go();
  const reset = () => (picker.value = String(current));
  picker.onblur = reset;
  addEventListener("pageshow", reset);
  return picker;
}

/**
 * The version on the reader's date and those next to it, which a move puts at other addresses.
 * @param {Step[]} life
 * @returns {Promise<(Step | undefined)[]>} The previous, the current and the next.
 */
async function versionsAround(life) {
  const isVersion = (/** @type {Step} */ step) => step.folder !== undefined && step.is !== "continued";
  const due = stepAt(life, SIM.date)?.at ?? -1;
  const current = life.findLast((step) => isVersion(step) && step.at <= due);
  if (!current) return [];
  const end = life.find((step) => step.at > current.at && step.is !== "continued");
  const lifeAt = (/** @type {string | undefined} */ key) => (key ? SIM.life(key).catch(() => []) : life);
  const [before, after] = await Promise.all([lifeAt(current.movedFrom), lifeAt(end?.movedTo)]);
  const previous = before.findLast((step) => isVersion(step) && step.at < current.at);
  return [previous, current, end && after.find((step) => isVersion(step) && (step.at >= end.at || (step.movedFrom === end.key && step.at > current.at)))];
}

/**
 * @param {string} key
 * @param {(Step | undefined)[]} versions
 */
function versionLinks(key, [previous, current, next]) {
  // A bare link to a file that is no page would be kept on the reader's date.
  const hrefOf = (/** @type {Step} */ step) => (PAGE_PATH.test(step.path) ? linkTo(step, step.at) : resolver(step.url, step.at));
  /** @type {(step: Step | undefined, text: string, rel: string) => HTMLElement} */
  const link = (step, text, rel) =>
    step
      ? element("a", { href: hrefOf(step), rel, title: formatDate(step.from) }, text)
      : element("a", { role: "link", "aria-disabled": "true" }, text);
  const about = `key=${encodeURIComponent(key)}`;
  const changes = previous && current
    ? `compare.html?${about}&from=${previous.at}&to=${current.at}`
    : `changes/${snapshotAt(SIM.date)}.html`;
  return [
    link(previous, "\u2039 Previous version", "prev"),
    link(next, "Next version \u203a", "next"),
    element("a", { href: `${ROOT}_viewer/history.html?${about}&sim=${SIM.date}` }, "History"),
    element("a", { href: `${ROOT}_viewer/${changes}` }, "Changes"),
  ];
}

/** @param {string} url */
function morePanel(url) {
  const snapshot = snapshotAt(SIM.date) ?? SIM.date;
  const toggled = new URL(withDate(location.href, SIM.date));
  if (SIM.scriptsOff) toggled.searchParams.delete("sim-scripts");
  else toggled.searchParams.set("sim-scripts", "off");
  const asked = snapshot !== SIM.date && `, the last one up to ${formatMoment(SIM.date)}`;
  const running = isRunning(SIM.date) && ` ${say("banner.running")}`;
  const scripts = `Turn the site's own scripts ${SIM.scriptsOff ? "on" : "off"}`;
  return element(
    "div",
    { class: "panel" },
    element("p", { class: "whole" }, url),
    element("p", {}, `You are in the snapshot of ${formatMoment(snapshot)}`, asked, ".", running),
    element("p", {}, element("a", { href: `${ROOT}_viewer/changes/${snapshot}.html` }, "All changes in this snapshot")),
    element("p", {}, element("a", { href: toggled.href, id: "scripts" }, scripts)),
    missingPart,
  );
}

/**
 * Puts the banner's text above the page on paper and, where a browser can, at the foot of each sheet.
 * @param {Element} host
 * @param {string} footer
 */
function printWith(host, footer) {
  const quoted = footer.replace(/["\\\n]/g, (character) => `\\${character.charCodeAt(0).toString(16)} `);
  const style = element("style", {}, `@page{@bottom-left{content:"${quoted}";font:8pt sans-serif;color:#000}}`);
  addEventListener("beforeprint", () => {
    document.body?.before(host);
    host.append(style);
  });
  addEventListener("afterprint", () => {
    style.remove();
    document.documentElement.append(host);
  });
}

/** @param {NonNullable<Sim["page"]>} page */
async function showBanner(page) {
  const life = await SIM.life(page.key).catch(() => []);
  const versions = await versionsAround(life);
  const due = stepAt(life, SIM.date);
  // A page stays where it is if a shard on the way to the right one is lost.
  const step = due?.folder === page.folder && due.path === page.path ? due : undefined;
  const url = step?.url ?? page.url;
  const snapshot = step ? answeringFor(life, step, SIM.date) : page.folder;
  // A long crawl's copy is not as of the day on which that crawl began.
  const date = formatDate(Math.max(snapshot, (step && versions[1]?.from) ?? 0));
  const [status, needsCare] = statusOf(step, snapshot);
  const close = element("button", { class: "close", "aria-label": "Close the archive banner" }, "\u00d7");
  const reopen = element("button", { class: "tab", title: "Show the archive banner" }, `Archive \u00b7 ${date}`);
  const actions = element("div", { class: "actions" });
  const more = element("details");
  const bar = element(
    "aside",
    { class: "bar", "aria-label": "Web archive", lang: "en", dir: "ltr" },
    element("a", { class: "home", href: `${ROOT}index.html`, title: "The site's timeline" }, "Archive"),
    datePicker(url),
    element(
      "div",
      { class: "facts" },
      element("div", { class: "url", title: url }, url),
      element("div", { class: needsCare ? "status care" : "status", title: status }, status),
    ),
    actions,
    more,
    close,
  );
  /** @param {boolean} isOpen */
  const show = (isOpen) => {
    [bar.hidden, reopen.hidden] = [!isOpen, isOpen];
    if (isOpen === choices.has("sim-banner")) choose("sim-banner", !isOpen);
    // These links carry the choice.
    actions.replaceChildren(...versionLinks(page.key, versions));
    more.replaceChildren(element("summary", {}, "More", missingCount), morePanel(url));
  };
  close.onclick = () => (show(false), reopen.focus());
  reopen.onclick = () => (show(true), close.focus());
  show(!choices.has("sim-banner") || !step);

  const heading = say("banner.printed", { url, date });
  const printed = element("p", { class: "printed" }, element("b", {}, heading), element("br"), status);
  const room = element("div", { class: "room" });
  new ResizeObserver(() => (room.style.height = `${bar.offsetHeight}px`)).observe(bar);
  const host = createElement("sim-banner");
  host.attachShadow({ mode: "open" }).append(element("style", {}, SITE.bannerStyle), bar, reopen, room, printed);
  // Typing a date must not set off the page's own shortcuts.
  for (const type of ["keydown", "keypress", "keyup"]) host.addEventListener(type, (event) => event.stopPropagation());
  const attach = () => host.isConnected || document.documentElement?.append(host);
  attach();
  // A framework that renders the whole document removes what it does not know.
  new MutationObserver(attach).observe(document.documentElement, { childList: true });
  printWith(host, heading);
}
// The start of every stored page: hand over to the version for the reader's date, or else stay.
// The viewer's own pages load this script too, for `SIM` alone.

const file = storedAt(location.href);
const [pageUrl, pageKey] = [TAG.getAttribute("data-sim-url"), TAG.getAttribute("data-sim-key")];
const page = file && pageUrl && pageKey ? { ...file, url: pageUrl, key: pageKey } : null;
/** Shards that the parser has already waited for. */
const awaited = new Set();
let isStaying = false;
const readersDate = parseTime(QUERY.get("sim")) ?? page?.folder ?? LATEST;
/** In a frame, the snapshot that the page around it brings with it. */
const framedIn = window === top ? undefined : parseTime(QUERY.get("sim-with"));
const ownSnapshot = Math.max(page?.folder ?? -1, framedIn ?? -1);

window.SIM = {
  root: ROOT,
  tag: TAG,
  page,
  date: readersDate,
  brought: isRunning(readersDate, ownSnapshot) ? ownSnapshot : undefined,
  snapshots: SITE.snapshots,
  plain: SITE.plain,
  scriptsOff: QUERY.get("sim-scripts") === "off",
  ownParameters: /^sim(-|$)/,
  keyOf,
  hostOf,
  hostsAt,
  snapshotAt,
  wholeAt,
  stepAt,
  isRunning,
  endOfDay,
  dateOptions,
  formatDate,
  formatMoment,
  say,
  phraseOf,
  findingOf,
  life: (key) => loaded(() => lifeOf(key)),
  trace: (url, time) => loaded(() => traceOf(url, time)),
  find: (url) => loaded(() => foundBy(traceOf(url, SIM.date, undefined, SIM.brought))),
  keyOfPath: (path) => loaded(() => keyOfPath(path)),
  sync: {
    traceOf,
    keysUnder,
    keyOfPath,
    awaitedBy(error) {
      if (error instanceof Unloaded) return shardHref(error.shard);
      throw error;
    },
  },
  otherSites,
  pinned,
  framed,
  resolver,
  linkTo,
  missing: noteMissing,
  element,
  table(number, table) {
    tables.set(number, table);
    document.currentScript?.remove();
  },
  sites: (list) => void neighbours.push(...list),
  resume: () => (isStaying ? pinNavigations() : checkVersion()),
};

function checkVersion() {
  if (!page) return;
  const linked = QUERY.get("sim-url") ?? "";
  const asked = /^https?:/.test(linked) && URL.canParse(linked) ? linked : undefined;
  if (!asked && SIM.date === page.folder) return stay(page);
  let trace;
  try {
    trace = traceOf(asked ?? page.url, SIM.date, asked ? undefined : page.key, framedIn);
  } catch (error) {
    if (!(error instanceof Unloaded) || awaited.has(error.shard)) return stay(page);
    awaited.add(error.shard);
    return writeScript(shardHref(error.shard), true);
  }
  const { step } = trace;
  if (step?.folder === page.folder && step.path === page.path) {
    if (trace.hash && !location.hash) replaceState(history.state, "", trace.hash);
    return stay(Object.assign(page, { url: step.url, key: step.key }));
  }
  const target = new URL(step?.folder === undefined ? resolver(asked ?? page.url) : linkTo(step, SIM.date));
  if (storedAt(target.href) && PAGE_PATH.test(target.pathname)) {
    for (const [name, value] of QUERY) {
      if (name !== "sim-url" && !target.searchParams.has(name)) target.searchParams.append(name, value);
    }
  }
  target.hash = trace.hash || location.hash;
  location.replace(target);
  haltParser();
}

/** @param {NonNullable<Sim["page"]>} page */
function stay(page) {
  // A hidden frame, through which another page's script fetches this one.
  if (QUERY.has("sim-source")) return writeScript(`${ROOT}_viewer/replay.js`);
  isStaying = true;
  pinLinks(window);
  pinFrames();
  if (SIM.scriptsOff) {
    const policy = { "http-equiv": "Content-Security-Policy", content: `script-src 'nonce-${NONCE}'` };
    document.head.append(element("meta", policy));
  }
  const needsReplay = SITE.replayEverywhere || TAG.hasAttribute("data-sim-replay");
  if (needsReplay && !SIM.scriptsOff) writeScript(`${ROOT}_viewer/replay.js`, true);
  else pinNavigations();
  if (window !== top) return;
  whenParsed(() => showBanner(page));
}

if (page && QUERY.has("sim-text")) postText();
else checkVersion();
})({"snapshots":[1610704800,1613383200,1615802400,1621072800,1623715200],"durations":[0,0,0,0,0],"hosts":[[1610704800,["www.example.com","example.com"]]],"shards":[["",1]],"plain":false,"replayEverywhere":false,"mostRedirects":20,"messages":{"amended.distrust":"Distrusted the crawl of {dates}","amended.drop":"Dropped what was crawled on {dates}","amended.insert":"Inserted what was crawled on {dates}","amended.redact":"Redacted a text","amended.redate":"Moved the snapshot of {dates} to {date}","amended.rejudge":"Judged the history again","amended.remove":"Removed pages","amended.restore":"Brought back what was crawled on {dates}","amended.trust":"Trusted the crawl of {dates}","banner.captured":"Captured {time}","banner.confirmed":"confirmed by {crawl}","banner.earlier-crawl":"the crawl of {date}","banner.printed":"Archived copy of {url} as of {date}","banner.running":"A crawl was still running then, so you see only what had been captured.","banner.this-crawl":"this crawl","banner.unchecked":"Date not checked: part of the viewer is missing. This copy is from {date}.","banner.unconfirmed":"not confirmed by {crawl}: {reason}","caveat.altered":"this copy was altered since the crawl","caveat.cut-off":"the capture was cut off","caveat.ignored-text":"this copy differs in ignored text","caveat.redacted":"this copy was redacted by the archivist","command.circle":"{url} redirected in a circle","command.gone":"{url} was gone by {date}: {finding}. Use --at with an earlier date","command.later":"For the next copy, use --at {time}","command.long-chain":"{url} redirected more than {most} times in a row","command.never":"{url} was never captured","command.no-answer":"the crawl of {date} has no body from {url}: {finding}","command.no-copy":"{url} has no copy in the archive: on {date} {finding}","command.not-yet":"{url} had not been captured by {date}. It first was on {first}","command.taken-out":"{url} is not in the archive: {finding}","command.unconfirmed":"the crawl of {date} did not confirm this copy, which was captured on {captured}: {finding}","document.unreadable":"Not all of the text could be compared: {cause}.","finding.absent":"it was not in a complete crawl","finding.answered":"it answered {status}","finding.excluded":"it was excluded by the archivist","finding.no-answer":"it gave no answer","finding.not-reached":"it was not reached","finding.not-whole":"it was not captured whole","finding.redacted":"the archivist has redacted a text in this address","finding.redirected":"it redirected to {to}","finding.removed":"it was removed by the archivist","finding.unlinked":"it was no longer linked","heading.circle":"This address redirected in a circle","heading.gone":"This page was gone by then","heading.long-chain":"This address redirected too many times in a row","heading.moved":"This page had moved by then","heading.never":"This page is not in the archive","heading.no-copy":"No copy of this page was captured","heading.not-yet":"This page had not been captured yet","heading.unlinked":"This page was no longer linked by then","history.captured":"Captured {time}.","history.expired":"Expired by {date}.","history.finding":"In this crawl {finding}.","history.gone":"Gone","history.last-confirmed":"Last confirmed on {date}.","history.never":"No crawl has captured this address.","history.no-copy":"No copy","history.redirect":"Redirect","history.unconfirmed":"Not confirmed after that: {reason}.","inferred.content":"inferred from its content","inferred.move":"{move} ({how})","inferred.sentence":"The site did not say so: the move is {how}.","inferred.stable-address":"inferred from a stable address","missing.circle":"A browser would have given up too.","missing.first-found":"A crawl first found it on {date}.","missing.in-crawl":"In the crawl of {date} {finding}.","missing.last-found":"It was last found on {date}.","missing.moved":"It moved to {to} {between}.","missing.never":"No crawl captured it. That does not show whether it existed.","missing.not-yet":"It had not been captured by then.","missing.on-date":"On {date} {finding}.","missing.perhaps-removed":"It was either removed by the archivist or never found by a crawl.","missing.running":"You asked for {time}, when a crawl was still running.","missing.taken-out":"No date has it: {finding}.","note.cut-off":"Only the start of the file was captured.","note.post":"The answer to a POST request.","note.redacted":"The archivist has redacted a text in it.","note.unconfirmed":"Not confirmed by this crawl: {finding}.","reason.absent":"not in a complete crawl","reason.altered":"the crawler's file was altered after the crawl","reason.answered":"answered {status}","reason.challenged":"the crawler got a bot check","reason.cut-off":"the download was cut off","reason.excluded":"excluded by the archivist","reason.no-answer":"gave no answer","reason.not-reached":"not reached","reason.not-whole":"not captured whole","reason.original-missing":"the crawler referred to a copy that is not here","reason.redacted":"redacted by the archivist","reason.redirected":"redirected to {to}","reason.removed":"removed by the archivist","reason.suspect-challenge":"the crawl is suspect, since it got bot checks in place of the site","reason.suspect-collapse":"the crawl is suspect, since it got a page or two with nothing of the site in them","reason.suspect-distrusted":"the crawl is suspect, since the archivist distrusts it","reason.suspect-failing":"the crawl is suspect, since the site gave errors in place of its pages","reason.suspect-redirected":"the crawl is suspect, since the site redirected it to one place","reason.suspect-same-page":"the crawl is suspect, since many addresses gave one and the same page","reason.unlinked":"no longer linked","report.moved-from":"moved from {from}","report.new":"new","report.redirects":"now redirects to {to}","search.first-seen":"First seen","search.gone":"Gone by {date}","search.last-seen":"Last seen","search.seen-again":"Seen again","search.still-there":"Still there at that crawl, the latest searched","step.changed":"changed","step.confirmed-again":"confirmed again","step.gone":"gone ({detail})","step.ignored-text":"changed in ignored text only","step.moved":"moved","step.moved-and-edited":"moved here from {detail}, and edited","step.moved-from":"moved here from {detail}","step.moved-to":"moved to {detail}","step.no-copy":"no copy ({detail})","step.published":"published","step.redirected":"redirected to {detail}","step.restyled":"changed in markup only","step.shared":"changed in shared blocks only","step.stored-again":"same page, newer files in it","step.unchanged":"unchanged","step.unconfirmed":"not confirmed ({detail})","suspect.no-answer":"{reason}: {url} gave no answer","suspect.redirect":"{reason}: {url} led to {shown}","suspect.status":"{reason}: {url} answered {status}","suspect.title":"{reason}: {url} answered {status} with \u201c{shown}\u201d"},"bannerStyle":"/* Inside the banner's shadow tree. Important rules on :host beat any of the page's own.\n   The host lies just below the page and out of its flow, so .room lets the page's end scroll clear. */\n:host { all: initial !important; display: block !important; position: absolute !important; z-index: 2147483647 !important; }\n.room { width: 1px; }\n* { box-sizing: border-box; }\n[hidden], .printed { display: none !important; }\n.bar, .tab { background: #1b2636; color: #f2f4f8; font: 13px/1.35 system-ui, -apple-system, \"Segoe UI\", Roboto, sans-serif; color-scheme: dark; }\n.bar { position: fixed; inset: auto 0 0; display: flex; gap: 4px 14px; align-items: center; padding: 4px 8px 4px 14px; border-top: 1px solid #46556b; }\n.tab { position: fixed; right: 12px; bottom: 0; padding: 4px 10px; border: 1px solid #46556b; border-bottom: 0; border-radius: 6px 6px 0 0; white-space: nowrap; cursor: pointer; }\na, summary, .close { color: #b9d5fb; text-decoration: none; cursor: pointer; }\na[href]:hover, summary:hover, .panel a { text-decoration: underline; }\na[aria-disabled] { color: #8591a3; cursor: default; }\n:focus-visible { outline: 2px solid #b9d5fb; outline-offset: 1px; }\n.home { padding: 4px 0; color: #fff; font-weight: 600; }\nselect { height: 28px; padding: 0 6px; border: 1px solid #7b8ba3; border-radius: 5px; background: #2b3a50; color: #fff; font: inherit; font-weight: 600; }\n.facts { flex: 1; min-width: 0; }\n.facts > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.status { color: #b4bfce; font-size: 12px; }\n.care { color: #ffd57a; white-space: normal; }\n.actions { display: flex; gap: 0 16px; white-space: nowrap; }\n.actions > a, summary { padding: 5px 0; white-space: nowrap; list-style: none; }\n.count { color: #ffd57a; }\n.close { width: 28px; height: 28px; padding: 0; border: 0; background: none; font: 20px/1 sans-serif; }\n.panel { position: absolute; right: 8px; bottom: calc(100% + 6px); width: min(440px, 100% - 16px); padding: 6px 16px; border: 1px solid #46556b; border-radius: 8px; background: #1b2636; white-space: normal; overflow-wrap: anywhere; }\n.panel ul { max-height: 40vh; padding-left: 18px; overflow: auto; }\n.whole { max-height: 20vh; overflow: hidden; font-weight: 600; }\n@media (max-width: 960px) {\n  .bar { display: grid; grid-template-columns: auto 1fr auto auto; gap: 2px 12px; }\n  select { justify-self: start; max-width: 100%; }\n  details { grid-area: 1 / 3; }\n  .close { grid-area: 1 / 4; }\n  .facts, .actions { grid-column: 1 / -1; }\n  .actions { flex-wrap: wrap; gap: 0 12px; }\n  .status { font-size: 11px; white-space: normal; }\n}\n@media (max-width: 600px) {\n  .bar:not(:has([open])) .actions { display: none; }\n}\n@media print {\n  :host { position: static !important; }\n  .bar, .tab, .room { display: none !important; }\n  .printed { display: block !important; margin: 0 0 12pt; padding-bottom: 6pt; border-bottom: 1px solid #000; color: #000; font: 9pt/1.4 sans-serif; overflow-wrap: anywhere; }\n}\n"});
