// Messages between windows, with their original origins. In the archive no window has its origin, so
// a message is sent to any, and the runtimes tell each other the rest in notes that pages never see.
/* exported posterTo, patchMessages, greetOtherWindows */

const POST_FROM_HERE = Symbol.for("sim-post");
const nativePostMessage = window.postMessage;
/** The original origin of each window that has sent a note. @type {WeakMap<object, string>} */
const windowOrigins = new WeakMap();
/** Windows whose next message is meant for another origin than this page's. @type {WeakSet<object>} */
const misdirected = new WeakSet();

/** @type {(target: Window, note?: {to?: string, wantsReply?: boolean}) => void} */
const sendNote = (target, note) =>
  Reflect.apply(nativePostMessage, target, [{ simNote: { from: pageUrl().origin, ...note } }, "*"]);

/** @param {MessageEvent} event */
function receiveNote(event) {
  const source = /** @type {Window | null} */ (event.source);
  const note = event.data?.simNote;
  if (note || (source && misdirected.delete(source))) event.stopImmediatePropagation();
  if (!note || !source) return;
  windowOrigins.set(source, note.from);
  if (note.to && !isOwnOrigin(note.to)) misdirected.add(source);
  if (note.wantsReply) sendNote(source);
}

/** The archive does not tell http from https, nor a site's hosts apart. @param {string} origin */
const isOwnOrigin = (origin) => SIM.keyOf(origin) === SIM.keyOf(pageUrl().origin);

/**
 * The origin on the web that a call of `postMessage` names, if it does, and arguments that name none.
 * @param {any[]} args
 * @returns {[string | undefined, any[]]}
 */
function withoutTargetOrigin(args) {
  const [data, second, ...rest] = args;
  const options = typeof second === "object" && !(second instanceof URL) ? second : undefined;
  const stated = String((options === undefined ? second : options?.targetOrigin) ?? "/");
  const url = stated === "/" ? pageUrl() : parseUrl(stated);
  if (!url || !isWeb(url) || !args.length) return [undefined, args];
  // Code without hooks sees the real origin of a web server.
  const origin = url.origin === location.origin ? pageUrl().origin : url.origin;
  return [origin, [data, "*", options?.transfer ?? rest[0] ?? []]];
}

/** A frame that a script has filled has no runtime to read a note. @param {Window} view */
function isBlank(view) {
  try {
    return view.location.protocol === "about:";
  } catch {
    return false;
  }
}

/**
 * What a hooked script gets for a window's `postMessage`, which cannot be patched in another origin.
 * @param {Window} target
 */
function posterTo(target) {
  return (/** @type {any[]} */ ...args) => {
    if (target === window) return Reflect.apply(window.postMessage, window, args);
    const [to, open] = withoutTargetOrigin(args);
    if (to && !isBlank(target)) sendNote(target, { to });
    Reflect.apply(nativePostMessage, target, open);
  };
}

/**
 * A message's source is the frame whose code makes the native call, so that is left to the caller's
 * frame, which is known by its array of arguments.
 */
function patchMessages() {
  Object.defineProperty(Array, POST_FROM_HERE, {
    value: (/** @type {Window} */ target, /** @type {any[]} */ args) => Reflect.apply(nativePostMessage, target, args),
  });
  patchMethod(window, "postMessage", (_, __, args) => {
    const [to, open] = withoutTargetOrigin(args);
    if (to && !isOwnOrigin(to)) return;
    (Reflect.get(args.constructor, POST_FROM_HERE) ?? Reflect.get(Array, POST_FROM_HERE))(window, open);
  });
  const isReal = (/** @type {string} */ origin) => ["null", "file://", location.origin].includes(origin);
  patchProperty(MessageEvent.prototype, "origin", {
    get: (event, native) => (isReal(native()) ? (windowOrigins.get(event.source) ?? pageUrl().origin) : native()),
  });
  addEventListener("message", receiveNote, true);
}

/** A message to any origin comes with no note, so those who are likely to get one are told now. */
function greetOtherWindows() {
  for (let view = /** @type {Window} */ (window); view !== view.parent; view = view.parent) {
    sendNote(view.parent, { wantsReply: true });
  }
  if (window.opener) sendNote(window.opener, { wantsReply: true });
}
