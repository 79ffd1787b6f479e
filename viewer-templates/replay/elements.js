// Watches what enters the document, for the cases that no setter sees: styles, adopted elements, and
// the sprites, tracks and modules that must be in a document before they can be made to work.
/* exported watch, watchDocument, completeElement, watchElements */

const WATCHED = `${Object.keys(USES).join()},style,[style*="url(" i],[style*="image-set(" i]`;
/** The prefix of each sprite's ids, in each tree that has a copy. @type {WeakMap<Node, Map<string, string>>} */
const spritesByTree = new WeakMap();
let spriteCount = 0;
let isWatching = false;

/** Unlike `instanceof`, this works in other frames. @type {(node: Node | null) => node is Element} */
const isElement = (node) => node?.nodeType === Node.ELEMENT_NODE;

const observer = new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records) {
    const changed = type === "characterData" ? target.parentNode : target;
    if (isElement(changed) && (type === "attributes" || changed.localName === "style")) repairStyle(changed, false);
    const isParsed = target.ownerDocument === document && document.readyState === "loading";
    for (const node of addedNodes) if (isElement(node)) repairTree(node, isParsed);
  }
});

/** @type {(tree: Node) => void} */
const watch = (tree) =>
  observer.observe(tree, { subtree: true, childList: true, characterData: true, attributeFilter: ["style"] });

/** Starts when the parser has finished, unless something is waiting, since every node costs a record. */
function watchDocument() {
  if (isWatching) return;
  isWatching = true;
  watch(document);
  repairTree(document.documentElement, true);
}

/** @type {(root: Element, isStored: boolean) => void} */
function repairTree(root, isStored) {
  for (const element of [root, ...root.querySelectorAll(WATCHED)]) {
    repairStyle(element, isStored);
    if (!Object.hasOwn(USES, element.localName)) continue;
    repairAttributes(element, isStored);
    completeElement(element);
  }
}

/** @type {(element: Element, isStored: boolean) => void} */
function repairStyle(element, isStored) {
  repairCss(
    () => rawAttribute(element, "style"),
    (css) => setRawAttribute(element, "style", css),
    isStored,
  );
  for (const text of element.localName === "style" ? element.childNodes : []) {
    repairCss(
      () => text.nodeValue,
      (css) => (text.nodeValue = css),
      isStored,
    );
  }
}

/** @type {(element: Element, isStored: boolean) => void} */
function repairAttributes(element, isStored) {
  for (const spelled of element.getAttributeNames()) {
    const name = spelled.replace("data-sim-late-", "");
    const use = useOf(element.localName, name);
    const value = use && !written.get(element)?.has(name) ? rawAttribute(element, spelled) : null;
    if (!use || value === null || use === "kind" || use === "dropped" || (use === "markup" && name === spelled))
      continue;
    if (name !== spelled) element.removeAttribute(spelled);
    else if (value.startsWith(SIM.root) || /^(#|$|data:|blob:|about:)/.test(value)) continue;
    else if (value.includes(RESOLVER.slice(SIM.root.length))) {
      // The runtime notes the images and stylesheets that were really needed.
      const isNeeded = !["link", "related", "srcset"].includes(use) && element.localName !== "img";
      if (isNeeded) SIM.missing(withoutFragment(meantBy(value) ?? value));
      continue;
    } else if (isPathRelative(value) && (isStored || use === "srcset" || asStoredLink(value))) continue;
    writeAttribute(element, name, use, value);
  }
}

/** Does what the browser will not, for an element that is in a document. @param {Element} element */
function completeElement(element) {
  if (element instanceof HTMLScriptElement) {
    const isDue = document.readyState !== "loading" || written.has(element);
    if (isDue && rawAttribute(element, "type")?.toLowerCase() === "sim-module") runInsertedModule(element);
  } else if (element instanceof HTMLLinkElement) {
    const isLacking = rawAttribute(element, "href") === NOWHERE && element.matches("[rel~=stylesheet i]:not([rel~=alternate i])");
    const url = isLacking ? readUrl(element, "href", "related") : null;
    if (url) SIM.missing(withoutFragment(url));
    if (REPLAY.sheets.length) swapAddress(element, "href", sheetAddress);
  } else if (element instanceof HTMLTrackElement && location.protocol === "file:") {
    swapAddress(element, "src", inlinedAddress, () => restartTrack(element));
  } else if (element instanceof SVGUseElement && location.protocol === "file:") {
    swapAddress(element, element.hasAttribute("href") ? "href" : "xlink:href", (href) => spriteAddress(href, element));
  }
}

/**
 * Gives an element another address in place of a stored file's, unseen by scripts.
 * @param {Element} element
 * @param {string} name
 * @param {(href: string) => Task<string>} addressFor
 * @param {() => void} [afterwards]
 */
function swapAddress(element, name, addressFor, afterwards) {
  const actual = rawAttribute(element, name);
  const href = actual && !actual.startsWith("#") ? parseUrl(actual, location.href)?.href : undefined;
  if (!href?.startsWith(SIM.root)) return;
  soon(addressFor(href), (address) => {
    if (address === href || rawAttribute(element, name) !== actual) return;
    const value = readAttribute(element, name, "file") ?? href;
    written.set(element, (written.get(element) ?? new Map()).set(name, { value, actual: address }));
    setRawAttribute(element, name, address);
    afterwards?.();
  });
}

/** After one source has failed, Firefox tries the next only when the mode changes. @param {HTMLTrackElement} element */
function restartTrack(element) {
  const restart = () => {
    if (element.readyState !== HTMLTrackElement.ERROR) return;
    for (const mode of /** @type {const} */ (["disabled", element.track.mode])) element.track.mode = mode;
  };
  element.addEventListener("error", () => setTimeout(restart), { once: true });
  setTimeout(restart);
}

/**
 * Copies a sprite into the tree that uses it, with ids of its own, and returns the fragment to use.
 * @param {string} href
 * @param {Element} user
 * @returns {Task<string>}
 */
function* spriteAddress(href, user) {
  const body = yield* bodyOfFile(href);
  if (!body || !user.isConnected) return href;
  const tree = user.getRootNode();
  const sprites = spritesByTree.get(tree) ?? new Map();
  spritesByTree.set(tree, sprites);
  if (!sprites.has(body.url)) {
    sprites.set(body.url, `sim-sprite-${++spriteCount}-`);
    (tree instanceof ShadowRoot ? tree : document.documentElement).append(
      spriteHolder(textOf(body), sprites.get(body.url)),
    );
  }
  return `#${sprites.get(body.url)}${new URL(href).hash.slice(1)}`;
}

/** @type {(source: string, prefix: string) => Element} */
function spriteHolder(source, prefix) {
  const renamed = source.replace(/\sid\s*=\s*["']|href\s*=\s*["']#|url\(\s*["']?#/g, `$&${prefix}`);
  const sprite = new DOMParser().parseFromString(renamed, "image/svg+xml").documentElement;
  for (const script of sprite.querySelectorAll("script")) script.remove();
  for (const element of [sprite, ...sprite.querySelectorAll("*")]) {
    for (const name of element.getAttributeNames()) if (name.startsWith("on")) element.removeAttribute(name);
  }
  sprite.id ||= prefix;
  const holder = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  // Gradients do not work inside `display: none`.
  setRawAttribute(holder, "style", "position:absolute;width:0;height:0;overflow:hidden");
  setRawAttribute(holder, "aria-hidden", "true");
  holder.append(sprite);
  return holder;
}

function watchElements() {
  patchMethod(Element.prototype, "attachShadow", (_, native, args) => {
    const root = native(...args);
    watch(root);
    return root;
  });
  // This comes before deferred scripts, so whatever is there by then is the stored page's own.
  if (document.readyState === "loading") document.addEventListener("readystatechange", watchDocument, { once: true });
  else watchDocument();
}
