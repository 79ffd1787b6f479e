// What pages keep in the browser. All of file:// can be one origin, and so is a web server, so
// without this a page could show what another site, or another date, had cached.
/* exported patchStorage */

const STORE_NAME = `${SIM.root} ${SIM.snapshotAt(SIM.date)}`;

const nativeCookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
/** Browsers drop a cookie of more than 4,096 bytes. */
const LONGEST_COOKIE = 4000;

/**
 * Firefox gives each file a store of its own, but all files share its cookies. So changes to a store
 * are noted in cookies, from which the next page catches up. Chromium ignores them, and has no need.
 * @param {Storage} store
 * @param {string} prefix
 * @returns {(name: string, value: string | null) => void} Notes a change. Null is a removal.
 */
function shareAmongFiles(store, prefix) {
  if (location.protocol !== "file:") return () => {};
  const start = `sim-${encodeURIComponent(prefix)}`;
  for (const cookie of String(nativeCookie?.get?.call(document)).split("; ").filter((own) => own.startsWith(start))) {
    const [name, value] = cookie.slice(start.length).split("=").map((part) => JSON.parse(decodeURIComponent(part)));
    if (value === null) store.removeItem(prefix + name);
    else store.setItem(prefix + name, value);
  }
  return (name, value) => {
    const [key, text] = [name, value].map((part) => encodeURIComponent(JSON.stringify(part)));
    const fits = start.length + key.length + text.length < LONGEST_COOKIE;
    nativeCookie?.set?.call(document, `${start}${key}=${fits ? text : "; max-age=0"}; path=/`);
  };
}

/**
 * The part of a real store whose names start with `prefix`.
 * @param {Storage} store
 * @param {string} prefix
 * @returns {Storage}
 */
function partOf(store, prefix) {
  const note = shareAmongFiles(store, prefix);
  const names = () => Object.keys(store).flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
  /** @type {Storage} */
  const methods = {
    get length() {
      return names().length;
    },
    key: (index) => names()[index] ?? null,
    getItem: (name) => store.getItem(prefix + String(name)),
    setItem: (name, value) => (store.setItem(prefix + String(name), value), note(String(name), String(value))),
    removeItem: (name) => (store.removeItem(prefix + String(name)), note(String(name), null)),
    clear: () => names().forEach(methods.removeItem),
  };
  const read = (/** @type {string | symbol} */ name) => methods.getItem(String(name)) ?? undefined;
  return new Proxy(Object.create(Storage.prototype), {
    get: (_, name) => (name in methods ? Reflect.get(methods, name) : read(name)),
    set: (_, name, value) => (methods.setItem(String(name), value), true),
    has: (_, name) => name in methods || read(name) !== undefined,
    deleteProperty: (_, name) => (methods.removeItem(String(name)), true),
    ownKeys: names,
    getOwnPropertyDescriptor: (_, name) =>
      read(name) === undefined ? undefined : { value: read(name), writable: true, enumerable: true, configurable: true },
  });
}

/**
 * Chromium has no cookies on file://, and pages reload for ever or nag when one does not stick.
 * @param {() => Storage} jar
 */
function emulateCookies(jar) {
  patchProperty(Document.prototype, "cookie", {
    get: () => Object.values(jar()).sort().join("; "),
    set(_, value) {
      const pair = String(value).split(";")[0].trim();
      const name = `${pair.split("=")[0].trim()}=`;
      const expiry = /;\s*expires=([^;]*)/i.exec(value)?.[1];
      const isGone = /;\s*max-age=(0|-)/i.test(value) || (expiry !== undefined && Date.parse(expiry) <= pageTime());
      if (isGone) jar().removeItem(name);
      else jar().setItem(name, pair);
    },
  });
}

function patchStorage() {
  const session = Object.getOwnPropertyDescriptor(window, "sessionStorage");
  /** @type {Storage | undefined} */
  let jar;
  emulateCookies(() => (jar ??= partOf(session?.get?.call(window), `cookie ${STORE_NAME} `)));
  for (const name of ["localStorage", "sessionStorage"]) {
    /** @type {Storage | undefined} */
    let part;
    patchProperty(window, name, { get: (_, native) => (part ??= partOf(native(), `${name} ${STORE_NAME} `)) });
  }
  for (const method of ["open", "deleteDatabase"]) {
    patchMethod(IDBFactory.prototype, method, (_, native, [name, ...rest]) => native(`${STORE_NAME} ${name}`, ...rest));
  }
  // It is searched as a whole, and pages do without it wherever they are not served securely.
  Reflect.deleteProperty(window, "caches");
}
