// Attributes that hold URLs. A script writes and reads original URLs; the element gets stored ones.
/* exported holdsOneUrl, USES, DROPPED, SRCSET_CANDIDATE, written, useOf, storedValue, writeAttribute, readAttribute, readUrl,
   whenWritten */

/** What each element's attributes are for. @type {Record<string, Record<string, Use>>} */
const USES = {
  a: { href: "link" },
  area: { href: "link" },
  audio: { src: "file" },
  base: { href: "base" },
  body: { background: "file" },
  button: { formaction: "link" },
  embed: { src: "frame" },
  feImage: { href: "file" },
  form: { action: "link" },
  frame: { src: "frame" },
  iframe: { src: "frame", srcdoc: "markup" },
  image: { href: "file" },
  img: { src: "file", srcset: "srcset" },
  input: { src: "file", formaction: "link" },
  link: { href: "related", imagesrcset: "srcset", rel: "kind" },
  object: { data: "frame" },
  script: { src: "script", type: "kind" },
  source: { src: "file", srcset: "srcset" },
  table: { background: "file" },
  td: { background: "file" },
  track: { src: "file" },
  use: { href: "file" },
  video: { src: "file", poster: "file" },
};
/** On file:// the first two make a load fail. The last reports to the live site. */
const DROPPED = ["crossorigin", "integrity", "ping"];
const MADE_INERT = /^(module|importmap|speculationrules|modulepreload|preconnect|dns-prefetch|prefetch|prerender)$/i;
/** How the page mostly wrote its links to its own host: `root`, `full`, or else relative. */
const SPELLING = rawAttribute(SIM.tag, "data-sim-replay");
const SRCSET_CANDIDATE = SIM.srcsetCandidate;

/** What scripts wrote, and what the element got. @type {WeakMap<Element, Map<string, Written>>} */
const written = new WeakMap();
/** Scripts get their addresses in the order in which they were given them. @type {Promise<void> | null} */
let scriptQueue = null;

/** @type {(use: Use) => boolean} */
const holdsOneUrl = (use) => !["srcset", "markup", "kind", "dropped"].includes(use);

/** @type {(tag: string, name: string) => Use | undefined} */
function useOf(tag, name) {
  if (!Object.hasOwn(USES, tag)) return undefined;
  const local = name.toLowerCase().replace("xlink:", "");
  if (DROPPED.includes(local)) return "dropped";
  return Object.hasOwn(USES[tag], local) ? USES[tag][local] : undefined;
}

/**
 * What an attribute must really hold for a script's `value` to work.
 * @param {Use} use
 * @param {string} value
 * @returns {Task<string>}
 */
function* storedValue(use, value) {
  if (use === "frame" && IS_MADE.test(value)) return guestAddress(value);
  switch (use) {
    case "kind":
      return MADE_INERT.test(value) ? `sim-${value}` : value;
    case "link": {
      const url = /^\s*(#|$)/.test(value) || asStoredLink(value) ? null : meantBy(value);
      if (!url || !isWeb(url)) return value;
      return url.hash && withoutFragment(url) === withoutFragment(pageUrl()) ? url.hash : linkTo(url);
    }
    case "markup":
      return yield* guestMarkup(value);
    case "srcset":
      return yield* heldCandidates(value);
    // Most such links load nothing that the page needs. `completeElement` notes a stylesheet.
    case "related":
      return (yield* capturedAddress(value)) ?? NOWHERE;
    default:
      return adapt(use, yield* loadableAddress(value), value);
  }
}

/**
 * A `srcset` of what is held. A descriptor would misstate another size, so that is the last resort.
 * @param {string} value
 * @returns {Task<string>}
 */
function* heldCandidates(value) {
  const candidates = [...value.matchAll(SRCSET_CANDIDATE)].map(([, url, rest]) => ({ url, rest: rest.replace(/^,+/, ""), address: NOWHERE }));
  const held = () => candidates.filter(({ address }) => address !== NOWHERE);
  for (const mayResize of [false, true]) {
    if (held().length) break;
    for (const it of candidates) it.address = (yield* capturedAddress(it.url, undefined, mayResize)) ?? NOWHERE;
  }
  const given = held().at(-1)?.address;
  for (const { url } of candidates.filter((it) => it.address === NOWHERE && it.url !== NOWHERE)) {
    const asked = withoutFragment(meantBy(url) ?? url);
    if (given?.startsWith(SIM.root)) SIM.standIn(asked, originals.get(withoutFragment(given)) ?? given);
    else SIM.missing(asked);
  }
  return (given ? held() : candidates).map(({ url, address, rest }) => (given ? address : nowhereFor(url)) + rest).join(", ");
}

/** @type {(use: Use, address: string, value: string) => string} */
function adapt(use, address, value) {
  const url = use !== "file" && address.startsWith(SIM.root) && !asStoredLink(value) ? meantBy(value) : null;
  if (!url) return address;
  if (address === NOWHERE) return use === "frame" ? `${RESOLVER}?embed=${encodeURIComponent(url.href)}` : address;
  if (use === "script") {
    aliasCallback(url, originals.get(withoutFragment(address)) ?? url.href);
    return address;
  }
  const frame = new URL(SIM.framed(address));
  if (url.search) frame.searchParams.set("sim-at", withoutFragment(url));
  return frame.href;
}

/**
 * Sets an attribute for a script. The element gets its value as soon as that is known.
 * @param {Element} element
 * @param {string} name
 * @param {Use} use
 * @param {string} value
 */
function writeAttribute(element, name, use, value) {
  /** @type {Written} */
  const entry = { value, actual: rawAttribute(element, name) };
  written.set(element, (written.get(element) ?? new Map()).set(name, entry));
  if (use === "dropped") return;
  if (element.localName === "iframe" && name === "src" && showAsSrcdoc(element, value)) return;
  if (use === "base") return setRawAttribute(element, "data-sim-base", value);
  /** @type {(actual: string) => void} */
  const apply = (actual) => {
    if (written.get(element)?.get(name) !== entry) return;
    entry.actual = actual;
    entry.isWaiting = false;
    // A clone would otherwise claim the first address.
    if (name === "src" && use !== "script") element.removeAttribute("data-sim-was");
    if (name.startsWith("xlink:")) nativeSetAttributeNS.call(element, "http://www.w3.org/1999/xlink", name, actual);
    else setRawAttribute(element, name, actual);
    if (element.isConnected) completeElement(element);
    // A player gives up on sources that had no address when it looked.
    const player = element.localName === "source" && isLate ? element.parentNode : null;
    if (player instanceof HTMLMediaElement && !player.currentSrc) player.load();
  };
  let isLate = false;
  entry.isWaiting = true;
  if (use !== "script" || !scriptQueue) soon(storedValue(use, value), apply);
  isLate = true;
  if (use === "script" && entry.isWaiting) {
    const queue = Promise.all([later(storedValue(use, value)), scriptQueue]).then(([actual]) => {
      if (entry.isWaiting) apply(actual);
      if (scriptQueue === queue) scriptQueue = null;
    });
    scriptQueue = queue;
  }
}

/**
 * Does what needs these elements' sources, once they have them.
 * @template T
 * @param {Element[]} elements
 * @param {() => Promise<T>} action
 */
function whenWritten(elements, action) {
  const waiting = elements.flatMap((element) => written.get(element)?.get("src") ?? []).filter((it) => it.isWaiting);
  if (!waiting.length) return action();
  return Promise.all(waiting.map(({ value }) => later(loadableAddress(value)))).then(action);
}

/**
 * The attribute as the site or its scripts wrote it, as nearly as can be told.
 * @param {Element} element
 * @param {string} name
 * @param {Use} use
 */
function readAttribute(element, name, use) {
  const actual = rawAttribute(element, name);
  const entry = written.get(element)?.get(name);
  // A link's pin is added behind our back.
  if (entry && (entry.actual === actual || (use === "link" && actual !== null))) return entry.value;
  if (use === "base") return rawAttribute(element, "data-sim-base");
  if (actual === null) {
    const unheld = name === "src" ? rawAttribute(element, "data-sim-unheld-src") : null;
    return rawAttribute(element, `data-sim-late-${name}`) ?? (unheld && asWritten(unheld));
  }
  if (use === "kind") return actual.replace(/^sim-/, "");
  if (!holdsOneUrl(use)) return actual;
  return (name === "poster" ? null : rawAttribute(element, "data-sim-was")) ?? asWritten(actual);
}

/** A link in a stored page, spelled as a link on the live page. @type {(actual: string) => string} */
function asWritten(actual) {
  const stored = /^\s*(#|$)/.test(actual) ? null : parseUrl(actual, location.href);
  const url = stored?.href.startsWith(SIM.root) ? originalOf(stored) : parseUrl(originals.get(actual) ?? "");
  if (!url) return actual;
  const base = baseUrl();
  if (!SPELLING && parseUrl(actual, base)?.href === url.href) return actual;
  return url.origin === base.origin && SPELLING !== "full" ? url.href.slice(url.origin.length) : url.href;
}

/** @type {(element: Element, name: string, use: Use) => URL | null} */
function readUrl(element, name, use) {
  const value = readAttribute(element, name, use);
  if (value === null) return null;
  return value.startsWith(SIM.root) || namesItsFolder(value) ? meantBy(value) : parseUrl(value, baseUrl());
}
