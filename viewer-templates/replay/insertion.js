// What must be mended before it enters a document, because it loads or runs at that moment. On a
// drive `//host/a` means `file://host/a`, a network share on Windows, and no policy can refuse that.
/* exported withoutHosts, movesOtherWindows, patchInsertion */

const NAMES_HOST = /^\s*([/\\]{2}|https?:|file:)/i;
const HOST_IN_CSS = /(@import\s*(?:url\(\s*)?["']?\s*)((?:https?:|file:)?(?:\\?\/){2}[^\s"');]+)|((?:url\(\s*["']?|image-set\(\s*["']|x\s*,\s*["'])\s*)(?:file:)?(?=(?:\\?\/){2}[^/])/gi;
const ACTS_ON_ENTRY = "style,script,link,meta,base,iframe,frame,object,embed,[src],[srcset],[poster],[background],[style*='//'],image,use";

/** CSS that is safe until its URLs are looked up. Firefox may import in spite of the policy. @type {(css: string) => string} */
function withoutHosts(css) {
  return css.replace(HOST_IN_CSS, (whole, keyword, imported, start, at) => {
    if (start) return css.startsWith(SIM.root, at + start.length) ? whole : start + new URL(PAGE.url).protocol;
    const url = imported.startsWith(SIM.root) ? null : meantBy(imported.replaceAll("\\/", "/"));
    return url ? `${keyword}${RESOLVER}?embed=${encodeURIComponent(url.href)}` : whole;
  });
}

/** What may become the text of `parent`. @type {(parent: Node | null, text: any) => any} */
function safeText(parent, text) {
  if (typeof text !== "string" || !isElement(parent)) return text;
  if (parent.localName === "style") return withoutHosts(text);
  const isCode = parent.localName === "script" && /^$|script/i.test(rawAttribute(parent, "type") ?? "");
  return isCode && movesOtherWindows(parent.ownerDocument) ? withHooks(text) : text;
}

/** @type {(owner: Document) => boolean} */
const movesOtherWindows = ({ defaultView: view }) => window !== top || Boolean(window.opener) || Boolean(view && (view !== top || view.opener));

/** @type {(parent: Node | null, node: Node) => void} */
function mendText(parent, node) {
  const text = node.nodeType === Node.TEXT_NODE ? safeText(parent, node.nodeValue) : node.nodeValue;
  if (text !== node.nodeValue) node.nodeValue = text;
}

/** Mends what no setter saw, such as the work of `DOMParser`. @param {Element} element */
function mendElement(element) {
  if (/^(style|script)$/.test(element.localName)) for (const text of element.childNodes) mendText(element, text);
  for (const name of element.getAttributeNames()) {
    const value = rawAttribute(element, name) ?? "";
    const use = written.get(element)?.has(name) ? undefined : useOf(element.localName, name);
    const isRefresh = name === "content" && element.matches("meta[http-equiv=refresh i]");
    const safe = name === "style" ? withoutHosts(value) : isRefresh ? storedRefresh(value) : value;
    if (safe !== value) setRawAttribute(element, name, safe);
    if (!use || use === "dropped" || use === "kind" || value.startsWith(SIM.root)) continue;
    const urls = use === "srcset" ? value.split(",") : [value];
    if (use === "markup" ? element.ownerDocument.defaultView : !urls.some((url) => NAMES_HOST.test(url))) continue;
    element.removeAttribute(name);
    writeAttribute(element, name, use, value);
  }
}

/** Returns whether it holds a frame. @type {(node: any) => boolean} */
function mendTree(node) {
  const elements = node?.firstElementChild ? [...node.querySelectorAll(ACTS_ON_ENTRY)] : [];
  if (isElement(node)) elements.push(node);
  elements.forEach(mendElement);
  return elements.some((element) => element.localName === "iframe");
}

/**
 * @param {object[]} owners
 * @param {string[]} names
 * @param {(self: any) => Node | null} parentOf
 * @param {number} [count] How many of the arguments are inserted.
 */
function patchInserting(owners, names, parentOf, count = Infinity) {
  for (const [owner, name] of owners.flatMap((owner) => names.map((name) => /** @type {const} */ ([owner, name])))) {
    patchMethod(owner, name, (self, native, args) => {
      const parent = parentOf(self);
      let hasFrame = false;
      const mended = args.map((node, index) => {
        if (index >= count || !parent) return node;
        if (!node?.nodeType) return safeText(parent, node);
        mendText(parent, node);
        if (parent.isConnected || node.ownerDocument !== parent.ownerDocument) hasFrame = mendTree(node) || hasFrame;
        return node;
      });
      const result = native(...mended);
      if (hasFrame) adoptFrames(parent?.ownerDocument ?? document);
      return result;
    });
  }
}

function patchInsertion() {
  const [element, text] = [Element.prototype, CharacterData.prototype];
  patchInserting([Node.prototype], ["appendChild", "insertBefore", "replaceChild"], (self) => self, 1);
  patchInserting([element, DocumentFragment.prototype, Document.prototype], ["append", "prepend", "replaceChildren"], (self) => self);
  patchInserting([element, text], ["before", "after", "replaceWith"], (self) => self.parentNode);
  patchInserting([element], ["insertAdjacentElement", "insertAdjacentText"], (self) => self);
  patchInserting([text], ["appendData"], (self) => self.parentNode);
  patchInserting([Range.prototype], ["insertNode"], (self) => self.startContainer);
  patchInserting([Document.prototype], ["importNode", "adoptNode"], (self) => self, 1);
  for (const [owner, name] of /** @type {const} */ ([
    [Node.prototype, "textContent"],
    [Node.prototype, "nodeValue"],
    [text, "data"],
    [HTMLElement.prototype, "innerText"],
    [element, "innerHTML"],
  ])) {
    patchProperty(owner, name, { set: (node, value, native) => native(safeText(isElement(node) ? node : node.parentNode, value)) });
  }
  patchProperty(CSSStyleDeclaration.prototype, "cssText", { set: (_, css, native) => native(withoutHosts(String(css ?? ""))) });
  patchMethod(CSSStyleDeclaration.prototype, "setProperty", (_, native, [name, value, ...rest]) =>
    native(name, typeof value === "string" ? withoutHosts(value) : value, ...rest),
  );
}
