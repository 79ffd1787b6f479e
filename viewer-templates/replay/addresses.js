// The two names of everything: the original URL, which the page's scripts see, and the stored
// file, which the browser loads.
/* exported nowhereFor, isPage, PAGE, RESOLVER, NOWHERE, originals, guesses, isWeb, pageUrl, baseUrl, originalOf, isPathRelative,
   namesItsFolder, asStoredLink, meantBy */

const PAGE = /** @type {NonNullable<Sim['page']>} */ (SIM.page);
const RESOLVER = `${SIM.root}_viewer/go.html`;
/** Loading this fails, as a 404 would. */
const NOWHERE = `${SIM.root}_viewer/not-captured`;
/** The original URL of each stored file that has been looked up or guessed. @type {Map<string, string>} */
const originals = new Map();
/** The file behind each original URL that had to be guessed. @type {Map<string, string>} */
const guesses = new Map();
/** As `NOWHERE`, for an image of which another may be shown. @type {(text: string, base?: string) => string} */
const nowhereFor = (text, base) => `${NOWHERE}?embed=${encodeURIComponent(withoutFragment(meantBy(text, base) ?? text))}`;
const baseElements = document.getElementsByTagName("base");

/** @type {(url: URL) => boolean} */
const isWeb = (url) => url.protocol === "http:" || url.protocol === "https:";

/** @type {(path: string) => boolean} */
const isPage = (path) => /\.(html?|xhtml)$/i.test(path);

/** The address that the page would have on the live site, as its router has left it. */
function pageUrl() {
  const url = new URL(PAGE.url);
  const route = parseUrl(new URLSearchParams(location.search).get("sim-at") ?? "");
  // A page that sends itself to https, or to its www twin, must see that it has arrived.
  const shown = route && isWeb(route) && SIM.keyOf(route.origin) === SIM.keyOf(url.origin) ? route : url;
  const typed = location.search
    .slice(1)
    .split("&")
    .filter((pair) => pair && !/^sim[=-]/.test(pair));
  if (!shown.search) shown.search = typed.join("&");
  shown.hash = location.hash;
  return shown;
}

function baseUrl() {
  const own = pageUrl();
  for (const base of baseElements) {
    const href = rawAttribute(base, "data-sim-base");
    if (href !== null) return parseUrl(href, own) ?? own;
  }
  return own;
}

/**
 * The original URL of an address in the site's folder.
 * @param {URL} stored
 * @returns {URL | null}
 */
function originalOf(stored) {
  const [file] = stored.href.split(/[?#]/);
  const parameters = stored.searchParams;
  const stated = file === RESOLVER || file === NOWHERE ? (parameters.get("url") ?? parameters.get("embed")) : parameters.get("sim-url");
  const path = /^\d+\/(.*)/.exec(file.slice(SIM.root.length))?.[1];
  const known = stated ?? originals.get(file) ?? (path === PAGE.path ? PAGE.url : undefined);
  const url = parseUrl(known ?? (path === undefined ? "" : guessUrl(path)));
  if (url && known === undefined) {
    guesses.set(url.href, file);
    originals.set(file, url.href);
  }
  if (url) url.hash = stored.hash;
  return url;
}

/**
 * Undoes the naming of a stored file. A name that had to be altered gives a URL that never was.
 * @param {string} path
 */
function guessUrl(path) {
  const own = new URL(PAGE.url);
  const [, host, rest] = /^_hosts\/([^/]+)\/(.*)/.exec(path) ?? [];
  const url = host ? `${own.protocol}//${host.replace(/_(\d+)$/, ":$1")}/${rest}` : `${siteOrigin()}/${path}`;
  if (!url.endsWith(".html")) return now(urlOfFile(path)) ?? url;
  const short = url.endsWith("/index.html") ? url.slice(0, -"index.html".length) : url.slice(0, -".html".length);
  const proven = [short, url].find((candidate) => now(findExactly(candidate))?.path === path);
  const ownIsShort = !/(\/|\.html)$/.test(own.pathname);
  return proven ?? (short.endsWith("/") || ownIsShort ? short : url);
}

/** @type {{values: Set<string | null>, elements: number}} */
const staticLinks = { values: new Set(), elements: 0 };

/**
 * Whether a relative link is one that the import wrote, which a script has copied.
 * @param {string} text
 */
function isStaticLink(text) {
  const elements = document.readyState === "loading" ? document.getElementsByTagName("*").length : -1;
  if (elements !== staticLinks.elements) {
    staticLinks.elements = elements;
    for (const element of document.querySelectorAll("[href],[src]")) {
      staticLinks.values.add(rawAttribute(element, "href") ?? rawAttribute(element, "src"));
    }
  }
  return staticLinks.values.has(text);
}

/** @type {(text: string) => boolean} */
const isPathRelative = (text) => !/^\s*([/\\?#]|[a-z][a-z\d+.-]*:|$)/i.test(text);

/** Only the import spells a link so. @type {(text: string) => boolean} */
const namesItsFolder = (text) => /^(\.\.\/)+(\d{9,}|_viewer)\//.test(text);

/**
 * The address in the site's folder that `text` is a stored link to, if it is one.
 * @param {string} text
 */
function asStoredLink(text) {
  const isStored = isPathRelative(text) ? namesItsFolder(text) || isStaticLink(text) : text.startsWith(SIM.root);
  const stored = isStored ? parseUrl(text, location.href) : null;
  return stored?.href.startsWith(SIM.root) ? stored : null;
}

/**
 * The URL that a script means by `text`.
 * @param {string} text
 * @param {string | URL} [base]
 */
function meantBy(text, base) {
  const stored = base ? null : asStoredLink(text);
  const url = stored ?? parseUrl(text, base ?? baseUrl());
  if (url?.href.startsWith(SIM.root)) return originalOf(url) ?? url;
  // Code without hooks saw the real location, and built on its origin.
  if (url?.protocol !== "file:") return url;
  const host = url.host && url.host !== location.host ? `//${url.host}` : "";
  // On Windows, a path from the root keeps the drive's letter.
  return parseUrl(host + url.pathname.replace(/^\/[a-z]:(\/|$)/i, "/") + url.search + url.hash, siteOrigin());
}
