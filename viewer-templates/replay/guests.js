// Guests: frames and pop-ups with no stored page, which are blank or come from `srcdoc`, `data:` or a
// blob. They have the page's policy but no runtime, so this one patches them too.
/* exported IS_MADE, guestMarkup, guestAddress, showAsSrcdoc, isGuest, adopt, release, adoptFrames, patchGuests */

const FRAMES = "iframe,frame,object,embed";
const MARKUP_TYPE = /^(text\/html|text\/xml|application\/xml|[^;,]*\+xml)\s*([;,]|$)/i;
const HAS_CODE = /<script|\son\w+\s*=|javascript:|data-sim-late-/i;
const IS_MADE = /^\s*(data|blob):/i;
const NO_SCRIPTS = `<meta http-equiv="Content-Security-Policy" content="script-src 'none'">`;
/** A sandbox may keep the guest from its host. Its hooks then do nothing. */
const ADOPTION = `<script>try{parent.__sim("adopt",self)}catch{self.__sim=(...a)=>a.pop()}document.currentScript.remove()</script>`;
/** @type {WeakSet<Document>} */
const adopted = new WeakSet();
/** What each guest had before it was patched. @type {WeakMap<object, [object, string, PropertyDescriptor][]>} */
const unpatched = new WeakMap();
/** @type {Set<string>} */
const guestCopies = new Set();
/** The frames whose `srcdoc` stands for their `src`. @type {WeakSet<Element>} */
const shownAsSrcdoc = new WeakSet();

/** @type {(view: any) => boolean} */
const isGuest = (view) => view !== window && view.__sim === window.__sim;

/** @type {(markup: string, first: string) => string} */
const startedWith = (markup, first) => markup.replace(/^(\s*<!doctype[^>]*>)?/i, (doctype) => doctype + first);

/** A `srcdoc` with stored links and hooks. @type {(markup: string) => Task<string>} */
function* guestMarkup(markup) {
  yield* lookUpLinks(markup);
  const stored = withStoredLinks(markup, false, true);
  return HAS_CODE.test(stored) ? startedWith(stored, ADOPTION) : stored;
}

/** The markup at a `data:` or `blob:` address, if that is what it has. @param {string} address */
function madeDocument(address) {
  const stated = /^\s*data:\s*([^,]*)/i.exec(address)?.[1];
  if (!IS_MADE.test(address) || guestCopies.has(withoutFragment(address))) return null;
  if (stated !== undefined && !MARKUP_TYPE.test(stated)) return null;
  const request = new XMLHttpRequest();
  try {
    request.open("GET", address, false);
    request.send();
  } catch {
    return null;
  }
  const type = MARKUP_TYPE.exec(request.getResponseHeader("Content-Type") ?? "")?.[1];
  return type ? { type, isXml: /xml$/i.test(type), markup: request.responseText } : null;
}

/**
 * Only as a `srcdoc` does a made document share the page's origin, and so its patches. Returns
 * whether `address` is shown that way.
 * @param {Element} frame
 * @param {string} address
 */
function showAsSrcdoc(frame, address) {
  if (shownAsSrcdoc.delete(frame)) frame.removeAttribute("srcdoc");
  const made = frame.hasAttribute("srcdoc") ? null : madeDocument(address);
  if (!made || made.isXml) return false;
  shownAsSrcdoc.add(frame);
  writeAttribute(frame, "srcdoc", "markup", made.markup);
  return true;
}

/**
 * Where to load any other made document from. No patch can reach it, so its copy runs no code.
 * @param {string} address
 */
function guestAddress(address) {
  const made = madeDocument(address);
  if (!made) return address;
  const stored = withStoredLinks(made.markup, false, false);
  const markup = made.isXml
    ? stored.replace(/(<\/?(?:\w+:)?)(?=script\b)|(\s)(?=on\w+\s*=)|(["'])(?=javascript:)/g, "$&sim-")
    : startedWith(stored, NO_SCRIPTS);
  if (markup === made.markup) return address;
  const copy = URL.createObjectURL(new Blob([markup], { type: `${made.type};charset=utf-8` }));
  guestCopies.add(copy);
  return copy + new URL(address).hash;
}

/** The browser's functions work on any window's objects, so a guest can share the patched ones. @param {any} view */
function sharePatches(view) {
  const shared = [Node, DOMParser, Range, CSSStyleSheet, CSSStyleDeclaration].map((it) => it.prototype);
  /** @type {[object, string, PropertyDescriptor][]} */
  const before = [];
  /** @type {(owner: object, name: string) => unknown} */
  const keep = (owner, name) => {
    const descriptor = owner && Object.getOwnPropertyDescriptor(owner, name);
    return descriptor && before.push([owner, name, descriptor]);
  };
  for (const name of ["open", "eval", "Function", "setTimeout", "setInterval"]) keep(view, name);
  for (const [owner, name] of patchedMembers) {
    const twin = (shared.includes(owner) || owner instanceof Node) && view[owner.constructor.name]?.prototype;
    const patched = Object.getOwnPropertyDescriptor(owner, name);
    if (patched && keep(twin, name)) Object.defineProperty(twin, name, patched);
  }
  unpatched.set(view.Object, before);
}

/** A blank window's globals live on in the first page that it loads, which has its own runtime. @param {any} view */
function release(view) {
  for (const entry of unpatched.get(view.Object)?.reverse() ?? []) Object.defineProperty(...entry);
  delete view.__sim;
}

/** @param {any} view */
function adopt(view) {
  try {
    if (adopted.has(view.document) || !view.location.href.startsWith("about:")) return;
  } catch {
    return;
  }
  adopted.add(view.document);
  if (!view.__sim) {
    sharePatches(view);
    Object.defineProperty(view, "__sim", { value: window.__sim, configurable: true });
    closeOtherWaysOut(view);
    shiftClock(view, CLOCK_SHIFT);
    seedRandom(view, nextSeed());
    patchOpen(view);
    guardCode(view);
  }
  addStandIns(view, true);
  guardNavigation(view);
  watch(view.document);
  watchForCode(view);
}

/** @type {(frame: Element) => boolean} */
const staysBlank = (frame) => /^\s*($|about:|javascript:)/i.test(shownAsSrcdoc.has(frame) ? "" : (readAttribute(frame, "src", "frame") ?? ""));

/** Scripts reach these as `frames[0]` or by name, which no patch sees. @type {(owner: Document) => void} */
function adoptFrames(owner) {
  // Reading the property adopts the window.
  if (owner.defaultView) for (const frame of owner.getElementsByTagName("iframe")) void frame.contentWindow;
}

/** A stored guest has had its links rewritten at most. This comes before it starts to load. @param {Element} frame */
function restartGuest(frame) {
  for (const [name, use] of Object.entries(USES[frame.localName])) {
    const value = written.get(frame)?.has(name) ? null : rawAttribute(frame, name);
    if (!value) continue;
    const isDue = use === "markup" ? HAS_CODE.test(value) && !value.includes(ADOPTION) : madeDocument(value);
    if (!isDue) continue;
    frame.removeAttribute(name);
    writeAttribute(frame, name, use, use === "markup" ? withOriginalLinks(value) : value);
  }
}

/** Watches what the parser adds too, but only as much as this window's place calls for. @param {Window} view */
function watchForCode(view) {
  const movesOthers = view !== top || Boolean(view.opener);
  const lists = FRAMES.split(",").map((name) => view.document.getElementsByTagName(name));
  const seen = new WeakSet();
  const observer = new MutationObserver((records) => {
    for (const frame of lists.flatMap((list) => [...list]).filter((it) => !seen.has(it))) {
      seen.add(frame);
      restartGuest(frame);
      void (/** @type {HTMLIFrameElement} */ (frame).contentWindow);
    }
    for (const { target, addedNodes } of movesOthers ? records : []) {
      for (const node of [target, ...addedNodes]) if (isElement(node)) hookHandlers(node);
    }
  });
  observer.observe(view.document, { subtree: true, childList: true });
  // A script may have given a handler to an element since.
  for (const type of movesOthers ? ["pointerdown", "click", "change", "submit"] : []) {
    view.addEventListener(type, (event) => /** @type {Node[]} */ (event.composedPath()).filter(isElement).forEach(hookHandlers), true);
  }
}

/** @param {Element} element */
function hookHandlers(element) {
  for (const name of element.getAttributeNames()) {
    const hook = name.startsWith("on") ? withHooks : name === "href" ? withHookedUrl : null;
    const code = hook && rawAttribute(element, name);
    const hooked = code && hook(code);
    if (hooked && hooked !== code) setRawAttribute(element, name, hooked);
  }
}

/** @param {Window} view */
function patchOpen(view) {
  patchMethod(view, "open", (_, native, [text, ...rest]) => {
    const url = text ? meantBy(String(text)) : null;
    const address = url && guestAddress(withHookedUrl(linkTo(url)));
    const opened = native(address ?? text, ...rest);
    if (!url || /^(about|javascript):/.test(url.href)) adopt(opened);
    return opened;
  });
}

function patchGuests() {
  patchOpen(window);
  guardCode(window);
  watchForCode(window);
  for (const { prototype } of [HTMLIFrameElement, HTMLFrameElement]) {
    for (const name of ["contentWindow", "contentDocument"]) {
      patchProperty(prototype, name, {
        get(frame, native) {
          if (staysBlank(frame)) adopt(name === "contentWindow" ? native() : native()?.defaultView);
          return native();
        },
      });
    }
  }
}
