// Keeping the reader on one date.
//
// The date travels as `?sim=`. A link gets it at the moment it is used, with no look-up, and the page
// that it leads to checks that it is the right version. Other files cannot check, so links to them
// are looked up.
/* exported RESOLVER, PAGE_PATH, choices, noteReaderActed, choose, storedAt, withDate, pinned, framed, resolver, linkTo, pinLinks, pinFrames, pinNavigations */

const RESOLVER = `${ROOT}_viewer/go.html`;
const PAGE_PATH = /\.(html?|xhtml)$/;
/** A drawing cannot check its version, but its links need the date. */
const DRAWING_PATH = /\.svg$/;
/** Until then, a page that leads elsewhere does so by itself. */
let hasReaderActed = false;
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
  if (!PAGE_PATH.test(step.path)) return DRAWING_PATH.test(step.path) ? withDate(href, time) : href;
  return withDate(href, time, step.shared ? { "sim-url": step.url } : {});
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
  if (file.folder === snapshotAt(SIM.date) && !isRunning(SIM.date)) return DRAWING_PATH.test(file.path) ? withDate(url.href, SIM.date) : href;
  return withDate(RESOLVER + url.hash, SIM.date, { path: file.path });
}

/** @type {Sim["framed"]} */
function framed(href) {
  const { href: absolute } = new URL(href, location.href);
  const file = storedAt(absolute);
  if (file && DRAWING_PATH.test(file.path)) return withDate(absolute, SIM.date);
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

/**
 * What became of each link that was used. An attribute would not do as the key, since WebKit forgets its object.
 * @type {WeakMap<Element, Pin>}
 */
const pins = new WeakMap();

/** @typedef {{stored: string, target: string, choices: string, lookUp?: Promise<unknown>}} Pin */

/**
 * @param {Element} link
 * @param {Attr} href
 */
function pinOf(link, href) {
  const last = pins.get(link);
  const isOurs = last?.target === href.value;
  if (last && isOurs && last.choices === String(choices)) return last;
  const stored = last && isOurs ? last.stored : href.value;
  /** @type {Pin} */
  const pin = { stored, target: pinned(stored), choices: String(choices) };
  pins.set(link, pin);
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
  const href = link?.getAttributeNode("href") ?? link?.getAttributeNodeNS("http://www.w3.org/1999/xlink", "href");
  if (!link || !href || href.value.startsWith("#") || !URL.canParse(href.value, location.href)) return;
  const { lookUp } = pinOf(link, href);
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
      if (!file || isOnDate || ![PAGE_PATH, DRAWING_PATH].some((kind) => kind.test(file.path))) continue;
      if (!url.searchParams.has("sim") && !url.searchParams.has("sim-source")) source.value = framed(url.href);
    }
  };
  new MutationObserver(pin).observe(document, { subtree: true, childList: true, attributeFilter: ["src", "data"] });
  pin();
}

function noteReaderActed() {
  hasReaderActed = true;
}

/**
 * A link that also names this page, if the page is sending the reader on by itself.
 * @param {string} href
 */
function withSender(href) {
  const url = new URL(href, location.href);
  const leadsOn = url.href.startsWith(`${RESOLVER}?url=`) || (PAGE_PATH.test(storedAt(url.href)?.path ?? "") && url.pathname !== location.pathname);
  if (!SIM.page || hasReaderActed || window !== top || !leadsOn) return href;
  return withDate(url.href, SIM.date, { "sim-from": webAddressIn("sim-from") ?? webAddressIn("sim-url") ?? SIM.page.url });
}

/** Refreshes and scripts lead to other files with no link being used. */
function pinNavigations() {
  for (const type of ["pointerdown", "keydown", "click", "input"]) addEventListener(type, noteReaderActed, true);
  if (!window.navigation) return whenParsed(pinRefresh);
  window.navigation.addEventListener("navigate", (event) => {
    const { destination, navigationType } = event;
    const isNew = navigationType === "push" || navigationType === "replace";
    if (!isNew || destination.sameDocument || !event.cancelable || event.defaultPrevented) return;
    const file = storedAt(destination.url);
    if (event.formData || event.downloadRequest !== null || (file && lookedUp(file))) return;
    // Code in a `srcdoc` runs even in a page that has no script runtime.
    const isLive = /^https?:/.test(destination.url) && new URL(destination.url).origin !== location.origin;
    const stored = isLive ? resolver(destination.url) : pinned(destination.url);
    const target = event.userInitiated ? stored : withSender(stored);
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
  const go = () => location.replace(withSender(pinned(href)));
  if (parseInt(seconds) > 0) setTimeout(go, parseInt(seconds) * 1000);
  else go();
}

/**
 * Whether a file that needs no date is already known to be the version for the reader's date.
 * @param {{folder: number, path: string}} file
 */
function lookedUp({ folder, path }) {
  try {
    const step = PAGE_PATH.test(path) || DRAWING_PATH.test(path) ? undefined : stepAt(lifeOf(keyOfPath(path)), SIM.date);
    return step?.folder === folder && step.path === path;
  } catch {
    return false;
  }
}
