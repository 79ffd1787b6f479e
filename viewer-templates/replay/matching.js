// Which capture answers a request. Only parameters that cannot choose content are overlooked,
// because the wrong content is worse than none.
/* exported findCapture, findDestination, datedAddress, capturedAddress, loadableAddress, aliasCallback */

const TRACKING = /^(utm_\w+|fbclid|gclid|dclid|msclkid|mc_[ce]id|_ga|_gl)$/i;
const CACHE_BUSTER = /^(_|_dc|_rsc|cb|(cache[_-]?)?bust(er)?|no[_-]?cache|rand(om)?|rnd)$/i;
/** Parameters that are noise only when they hold the clock or a random number. */
const MAYBE_NOISE = /^(_?t|_?ts|time(stamp)?|_?r|_?v|ver(sion)?|dummy)$/i;
const CLOCK_OR_RANDOM = /^(\d{10}|\d{13}|0\.\d{6,})$/;
const JSONP_CALLBACK = /^(callback|jsonp|jsoncallback)$/i;
const VERSION = /^(_?v|ver(sion)?|rev|hash|build|_?t|_?ts|time(stamp)?)$/i;
/** Scripts, styles and fonts, which are sent whatever the query says. */
const CODE_FILE = /\.(m?js|css|wasm|woff2?|ttf|otf|eot)$/i;
/** Files whose query may choose one, as in `chart.png?year=2019`, but whose version does not. */
const MEDIA_FILE = /\.(png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|vtt)$/i;

/** Whether a value was made up on the spot, whatever its name. @type {(value: string) => boolean} */
const isFresh = (value) => /^0\.\d{14,}$/.test(value) || (CLOCK_OR_RANDOM.test(value) && wasOnClock(value));

/**
 * What is left of a query without its noise, in a fixed order.
 * @param {string} query
 * @param {URL} asked The request, for which both it and a capture are judged.
 */
function essenceOf(query, asked) {
  const isFile = CODE_FILE.test(asked.pathname) || MEDIA_FILE.test(asked.pathname);
  /** @type {(pair: string[]) => boolean} */
  const isNoise = ([name, value]) =>
    [TRACKING, CACHE_BUSTER, JSONP_CALLBACK].some((kind) => kind.test(name)) ||
    (CLOCK_OR_RANDOM.test(value) && (MAYBE_NOISE.test(name) || isFresh(asked.searchParams.get(name) ?? ""))) ||
    (value === "" && CLOCK_OR_RANDOM.test(name)) ||
    (isFile && (value === "" || VERSION.test(name)));
  const essence = new URLSearchParams([...new URLSearchParams(query)].filter((pair) => !isNoise(pair)));
  essence.sort();
  return String(essence);
}

/**
 * The stored file that answers a request at the reader's date. The banner lists a stand-in.
 * @param {URL} url
 * @param {string} [posted] The SHA-256 of a POST's body.
 * @param {boolean} [mayResize] Whether another size of a picture will do.
 * @returns {Task<Capture | null>}
 */
function* findCapture(url, posted = "", mayResize = true) {
  const found = yield* findDestination(url, posted);
  const capture = found ?? (posted ? null : yield* findAlike(withoutFragment(url), mayResize));
  if (!capture?.href) return capture;
  originals.set(capture.href, capture.url);
  if (!found || found.isVariant) SIM.standIn(withoutFragment(url), capture.url);
  return capture;
}

/**
 * The same for a place to go to, which is no part of this page.
 * @param {URL} url
 * @param {string} [posted] The SHA-256 of a POST's body.
 * @returns {Task<Capture | null>}
 */
function* findDestination(url, posted = "") {
  const address = withoutFragment(url);
  const exact = yield* findExactly(address, posted ? `${SIM.keyOf(address)}#${posted}` : undefined);
  const guessed = posted ? undefined : guesses.get(address);
  const capture = exact ?? (guessed ? yield* captureOfFile(guessed, url) : yield* findVariant(url, posted));
  if (capture?.href) originals.set(capture.href, capture.url);
  return capture;
}

/** @type {(url: URL, posted: string) => Task<Capture | null>} */
function* findVariant(url, posted) {
  const variants = yield* variantsOf(url, posted);
  const essence = essenceOf(url.search, url);
  const alike = variants.filter(({ query }) => essenceOf(query, url) === essence);
  // The first has no query.
  const others = CODE_FILE.test(url.pathname) ? variants.slice(0, 1) : [];
  // Of several with a clock in their query, the last is the latest.
  for (const { key, query } of [...alike.reverse(), ...others]) {
    const capture = yield* findExactly(url.origin + url.pathname + query, key);
    if (capture?.href) return { ...capture, isVariant: true };
  }
  return null;
}

/**
 * The version of a stored file at the reader's date. A page sees to that itself when it is opened.
 * @type {(href: string, url: URL) => Task<Capture | null>}
 */
function* captureOfFile(href, url) {
  const place = href.slice(SIM.root.length);
  const path = place.slice(place.indexOf("/") + 1);
  if (isPage(path)) return { href, place: "", path, url: withoutFragment(url), status: 200, redirected: false };
  const key = yield* fromTable(() => SIM.sync.keyOfPath(path));
  return key ? yield* findExactly(url.href, key) : null;
}

/**
 * The file to load for an address in the site's folder, if there is one at the reader's date. Even
 * a link that the import wrote is looked up: a page is not stored again when a hyperlink's file changes.
 * @param {URL} stored
 * @param {boolean} [mayResize]
 * @returns {Task<string | undefined>}
 */
function* datedAddress(stored, mayResize) {
  const [file] = stored.href.split(/[?#]/);
  if (file === NOWHERE) return undefined;
  if (isPage(file) && file !== RESOLVER) return stored.href;
  const url = originalOf(stored);
  const isIndirect = file === RESOLVER || stored.searchParams.has("sim-url");
  const capture = url && (isIndirect ? yield* findCapture(url, "", mayResize) : yield* captureOfFile(file, url));
  return capture?.href ? capture.href + stored.hash : undefined;
}

/**
 * The address to load in place of a URL that a script has set, if the archive has one.
 * @param {string} text
 * @param {string | URL} [base]
 * @param {boolean} [mayResize]
 * @returns {Task<string | undefined>}
 */
function* capturedAddress(text, base, mayResize) {
  const url = /^\s*(#|$)/.test(text) ? null : meantBy(text, base);
  if (!url || /^(data|blob|about|javascript):$/.test(url.protocol)) return text;
  const stored = base ? null : asStoredLink(text);
  const capture = !stored && isWeb(url) ? yield* findCapture(url, "", mayResize) : null;
  if (capture?.href) return capture.href + url.hash;
  // It may be a stored link after all, taken from a style or a template.
  const copied = stored ?? (!base && isPathRelative(text) ? parseUrl(text, location.href) : null);
  return copied?.href.startsWith(SIM.root) ? yield* datedAddress(copied, mayResize) : undefined;
}

/**
 * The same for something that the page needs, so that the banner lists it if it is missing.
 * @param {string} text
 * @param {string | URL} [base]
 * @returns {Task<string>}
 */
function* loadableAddress(text, base) {
  const address = yield* capturedAddress(text, base);
  if (address === undefined && text !== NOWHERE) SIM.missing(withoutFragment(meantBy(text, base) ?? text));
  return address ?? NOWHERE;
}

/**
 * A JSONP answer calls the function that the crawler's browser named, so that is given a name here.
 * @param {URL} asked
 * @param {string} captured
 */
function aliasCallback(asked, captured) {
  /** @type {(url: URL) => string | undefined} */
  const callbackOf = (url) => [...url.searchParams].find(([name]) => JSONP_CALLBACK.test(name))?.[1];
  const [ours, theirs] = [callbackOf(asked), callbackOf(new URL(captured))];
  const globals = /** @type {any} */ (window);
  if (ours && theirs && ours !== theirs) globals[theirs] = (/** @type {any} */ data) => globals[ours](data);
}
