// The location that scripts see, and navigation that stays in the archive and on the date.
// A page on file:// may change only its query, so a router's route is kept in `sim-at`.
/* exported URL_PARTS, linkTo, navigateTo, addStandIns, standInOf, assignedLocation, openRoute, patchLocation, guardNavigation
 */

const URL_PARTS = /** @type {const} */ ([
  "href",
  "origin",
  "protocol",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
]);
/** Links to the resolver that stand for addresses made by scripts. @type {Map<string, URL>} */
const madeLinks = new Map();

/**
 * A link that leads to `url` without any look-up beforehand.
 * @param {URL} url
 */
function linkTo(url) {
  if (!isWeb(url) || url.href.startsWith(SIM.root)) return url.href;
  const guessed = guesses.get(withoutFragment(url));
  if (guessed) return SIM.pinned(guessed + url.hash);
  const href = SIM.resolver(url.href);
  madeLinks.set(href, url);
  return href;
}

/**
 * Where to go for `url`. If only its query is unknown, the page's own scripts may answer that, as
 * those of a search page do.
 * @param {URL} url
 * @param {string} [posted]
 * @returns {Task<string>}
 */
function* destinationOf(url, posted) {
  const exact = yield* findDestination(url, posted);
  const capture = exact ?? (url.search && !posted ? yield* findDestination(new URL(url.pathname, url)) : null);
  if (!capture?.href) return posted ? `${RESOLVER}?embed=${encodeURIComponent(url.href)}` : SIM.resolver(url.href);
  // What the page brought with it may be later than the reader's date.
  if (!isPage(capture.href)) return SIM.brought && !posted ? SIM.resolver(capture.url + url.hash) : capture.href + url.hash;
  const address = new URL(SIM.pinned(capture.href));
  const isElsewhere = !capture.redirected && capture.url !== withoutFragment(url);
  if (isElsewhere) address.searchParams.set("sim-at", withoutFragment(url));
  if (capture.redirected && exact) address.searchParams.set("sim-url", withoutFragment(url));
  address.hash = url.hash;
  return address.href;
}

/**
 * @param {unknown} target
 * @param {{replace?: boolean, posted?: string, view?: Window}} [how]
 */
function navigateTo(target, { replace = false, posted, view = window } = {}) {
  const url = meantBy(String(target));
  if (!url) throw new DOMException(`'${target}' is not a valid URL`, "SyntaxError");
  /** @type {(href: string) => void} */
  const go = (href) => {
    madeLinks.delete(href);
    if (replace) view.location.replace(href);
    else view.location.href = href;
  };
  const isJump = view === window && url.href.includes("#") && withoutFragment(url) === withoutFragment(pageUrl());
  if (isJump) go(withoutFragment(location.href) + (url.hash || "#"));
  else if (!isWeb(url) || url.href.startsWith(SIM.root)) go(url.href);
  else soon(destinationOf(url, posted), go);
}

/**
 * A frame's location cannot be read on file://, so there it reads as this one.
 * @param {any} view
 * @param {(typeof URL_PARTS)[number]} part
 */
function readLocation(view, part) {
  try {
    if (isGuest(view)) return view.location[part];
    if (view !== window) return (view.__sim?.(view.location) ?? view.location)[part];
  } catch {
    // It is another origin.
  }
  return pageUrl()[part];
}

/** @type {(view: Window) => Location} */
function standInFor(view) {
  const standIn = Object.create(Location.prototype);
  for (const part of URL_PARTS) {
    Object.defineProperty(standIn, part, {
      enumerable: true,
      get: () => readLocation(view, part),
      set(value) {
        if (part === "hash" && view === window) location.hash = value;
        else navigateTo(part === "href" ? value : Object.assign(pageUrl(), { [part]: value }), { view });
      },
    });
  }
  return Object.assign(standIn, {
    ancestorOrigins: location.ancestorOrigins,
    assign: (/** @type {unknown} */ url) => navigateTo(url, { view }),
    replace: (/** @type {unknown} */ url) => navigateTo(url, { view, replace: true }),
    reload: () => view.location.reload(),
    toString: () => standIn.href,
  });
}

/** What `__sim` gives for each location and each owner of one. @type {WeakMap<object, unknown>} */
const standIns = new WeakMap();

/**
 * @param {Window} view
 * @param {boolean} [isReadable] Whether its document can be reached.
 */
function addStandIns(view, isReadable = false) {
  const standIn = standInFor(view);
  standIns.set(view.location, standIn);
  for (const owner of isReadable ? [view, view.document] : [view]) {
    /** @type {ProxyHandler<object>} */
    const handler = {
      get(_, name) {
        if (name === "postMessage") return posterTo(view);
        const value = name === "location" ? standIn : Reflect.get(owner, name);
        // `top[name]()` must call it on the window itself.
        return typeof value === "function" ? new Proxy(value, { apply: (call, _, args) => Reflect.apply(call, owner, args) }) : value;
      },
      set: (_, name, value) => (name === "location" ? Reflect.set(standIn, "href", value) : Reflect.set(owner, name, value)),
      deleteProperty: (_, name) => Reflect.deleteProperty(owner, name),
    };
    standIns.set(owner, new Proxy({}, handler));
  }
}

/** What a script gets for `location`, or for something whose `location` it takes. @param {any} value */
function standInOf(value) {
  const isNewWindow = typeof value === "object" && value && !standIns.has(value) && isWindow(value);
  if (isNewWindow) addStandIns(value);
  return standIns.get(value) ?? value;
}

/** Unlike `instanceof`, this works for other frames. @param {object} value */
function isWindow(value) {
  try {
    return Object.getOwnPropertyDescriptor(value, "window")?.get?.call(value) === value;
  } catch {
    return false;
  }
}

/** What to assign to a variable named `location`. @type {(current: unknown, value: unknown) => unknown} */
function assignedLocation(current, value) {
  const url = current === location ? meantBy(String(value)) : null;
  if (!url) return value;
  return withoutFragment(url) === withoutFragment(pageUrl()) && url.hash ? url.hash : linkTo(url);
}

/** The real address at which the page shows `route`. @type {(route: URL) => URL} */
function addressOfRoute(route) {
  const address = new URL(location.href);
  const ours = [...address.searchParams].filter(([name]) => /^sim(-|$)/.test(name) && name !== "sim-at");
  if (withoutFragment(route) !== PAGE.url) ours.push(["sim-at", withoutFragment(route)]);
  address.search = String(new URLSearchParams(ours));
  address.hash = route.hash;
  return address;
}

/** On a reload, a route that has a page of its own is shown by that page. */
function openRoute() {
  const route = pageUrl();
  if (withoutFragment(route) === PAGE.url) return;
  whileParsing(findDestination(route), (capture) => {
    const hasOwnPage = capture && isPage(capture.href) && capture.path !== PAGE.path;
    if (hasOwnPage) navigateTo(route.href, { replace: true });
    else if (!capture && route.pathname === new URL(PAGE.url).pathname) SIM.missing(withoutFragment(route));
  });
}

function patchLocation() {
  addStandIns(window, true);
  for (const name of ["pushState", "replaceState"]) {
    patchMethod(History.prototype, name, (_, native, [state, title, url]) => {
      const route = url === undefined || url === null ? null : meantBy(String(url));
      return native(state, title, route ? addressOfRoute(route) : url);
    });
  }
  /** @type {(owner: object, name: string, read: () => string) => void} */
  const show = (owner, name, read) =>
    patchProperty(owner, name, {
      get: (node, native) => ((node.ownerDocument ?? node) === document ? read() : native()),
    });
  show(Document.prototype, "URL", () => pageUrl().href);
  show(Document.prototype, "documentURI", () => pageUrl().href);
  show(Node.prototype, "baseURI", () => baseUrl().href);
  patchProperty(Document.prototype, "domain", { get: () => pageUrl().hostname, set() {} });
  patchProperty(window, "origin", { get: () => pageUrl().origin });
}

/** Catches what no hook saw, such as an assignment inside `eval`. @param {Window} view */
function guardNavigation(view) {
  const archive = new URL("..", SIM.root).href;
  /** @type {any} */ (view).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    const { url, sameDocument } = event.destination;
    const isOurs = url.startsWith(SIM.root) || (url.startsWith(archive) && event.userInitiated);
    const made = madeLinks.get(url);
    if (sameDocument || !event.cancelable || !/^(https?|file):/.test(url) || (isOurs && !made)) return;
    event.preventDefault();
    const real = new URL(url);
    const target = made ?? (isWeb(real) && real.origin === location.origin ? real.pathname + real.search + real.hash : url);
    setTimeout(navigateTo, 0, target, { view, replace: event.navigationType === "replace" });
  });
}
