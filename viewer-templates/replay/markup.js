// HTML that scripts write as text. Its URLs are replaced before the browser parses it, since a frame
// or a stylesheet starts to load the moment it exists.
/* exported withStoredLinks, storedRefresh, lookUpLinks, withOriginalLinks, patchMarkup */

/** A comment, or a start tag with the raw text that belongs to it. */
const START_TAG =
  /<!--[^]*?-->|<([a-z][^\s/>]*)((?:[^>"']|"[^"]*"|'[^']*')*)>((?<=<(script|style|textarea)\b[^>]*>)[^]*?(?=<\/\4|$))?/gi;
const ATTRIBUTE = /([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;
const MAY_HOLD_URLS = /<[a-z][^]*\b(src|srcset|srcdoc|href|action|data|poster|background|type)\s*=/i;
const entityDecoder = new DOMParser();

/** @type {(text: string) => string} */
function decodeEntities(text) {
  if (!text.includes("&")) return text;
  const { body } = entityDecoder.parseFromString(`<p title="${text.replaceAll('"', "&quot;")}">`, "text/html");
  return rawAttribute(body.children[0], "title") ?? text;
}

/** @type {(name: string, value: string) => string} */
const spellAttribute = (name, value) => `${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;

/**
 * Gives `respell` each attribute that matters to the archive, to return its new spelling if any.
 * @param {string} markup
 * @param {(name: string, value: string, use: Use) => string | undefined} respell
 */
function mapAttributes(markup, respell) {
  if (!MAY_HOLD_URLS.test(markup)) return markup;
  return markup.replace(START_TAG, (whole, tag, attributes, text = "") => {
    if (!tag || !Object.hasOwn(USES, tag.toLowerCase())) return whole;
    /** @type {(spelled: string, name: string, ...values: (string | undefined)[]) => string} */
    const replace = (spelled, name, ...values) => {
      const use = useOf(tag.toLowerCase(), name);
      const value = values.slice(0, 3).find((it) => it !== undefined) ?? "";
      if (!use) return spelled;
      // A template's placeholder is no URL yet.
      if (use !== "markup" && !/^\s*data:/i.test(value) && /\{\{|\$\{/.test(value)) {
        return spelled.replace(/^([^=]*=\s*["']?)(?=\/\/)/, `$1${new URL(PAGE.url).protocol}`);
      }
      return respell(name.toLowerCase(), decodeEntities(value), use) ?? spelled;
    };
    return `<${tag}${attributes.replace(ATTRIBUTE, replace)}>${text}`;
  });
}

/** The `content` of a refresh. @type {(content: string) => string} */
function storedRefresh(content) {
  const [, delay, text] = /^(\s*[\d.]+)[\s;,]+(?:url\s*=\s*)?["']?([^"']+)/i.exec(content) ?? [];
  const url = text && !asStoredLink(text) ? meantBy(text) : null;
  return url ? `${delay};url=${linkTo(url)}` : content;
}

/**
 * Mends the URLs that are no attribute's whole value: those of styles, refreshes and code.
 * @param {string} markup
 * @param {boolean} needsHooks
 */
function withSafeContent(markup, needsHooks) {
  if (!/\/\/|refresh|speculationrules/i.test(markup) && !(needsHooks && MAY_NAVIGATE.test(markup))) return markup;
  return markup.replace(START_TAG, (whole, tag, attributes, text = "") => {
    if (!tag) return whole;
    /** @type {Record<string, ((value: string) => string) | false>} */
    const menders = {
      style: withoutHosts,
      type: (type) => type.replace(/^\s*speculationrules/i, "sim-speculationrules"),
      content: /^meta$/i.test(tag) && /equiv\s*=\s*["']?refresh/i.test(attributes) && storedRefresh,
      href: needsHooks && withHookedUrl,
      on: needsHooks && withHooks,
    };
    /** @type {(spelled: string, name: string, ...values: (string | undefined)[]) => string} */
    const replace = (spelled, name, ...values) => {
      const kind = name.toLowerCase().replace(/^on.*/, "on");
      const mend = Object.hasOwn(menders, kind) && menders[kind];
      if (!mend) return spelled;
      const value = decodeEntities(values.slice(0, 3).find((it) => it !== undefined) ?? "");
      const mended = mend(value);
      return mended === value ? spelled : spellAttribute(name, mended);
    };
    const isCode = needsHooks && /^script$/i.test(tag) && !/\btype\s*=\s*["']?[\w/+-]*(json|template|html)/i.test(attributes);
    const content = /^style$/i.test(tag) ? withoutHosts(text) : isCode ? withHooks(text) : text;
    return `<${tag}${attributes.replace(ATTRIBUTE, replace)}>${content}`;
  });
}

/**
 * An address that is not known yet waits in a `data-sim-late-` attribute.
 * @param {string} markup
 * @param {boolean} [runsScripts]
 * @param {boolean} [needsHooks] Whether its code could move a window that cannot stop it.
 */
function withStoredLinks(markup, runsScripts = false, needsHooks = movesOtherWindows(document)) {
  return mapAttributes(withSafeContent(markup, needsHooks), (name, value, use) => {
    if (use === "dropped") return "";
    if (use === "base") return spellAttribute("data-sim-base", value);
    if (name === "type" && !runsScripts) return undefined;
    // What becomes of a made document depends on its element.
    const actual = use === "frame" && IS_MADE.test(value) ? undefined : now(storedValue(use, value));
    if (actual === value) return undefined;
    if (actual === undefined) {
      watchDocument();
      return spellAttribute(`data-sim-late-${name}`, value);
    }
    const isMain = holdsOneUrl(use) && name !== "poster";
    return spellAttribute(name, actual) + (isMain ? ` ${spellAttribute("data-sim-was", value)}` : "");
  });
}

/** Loads what `withStoredLinks` needs to leave nothing for later. @type {(markup: string) => Task<void>} */
function* lookUpLinks(markup) {
  /** @type {Task<string>[]} */
  const tasks = [];
  mapAttributes(markup, (_, value, use) => {
    if (use !== "dropped" && use !== "base" && !IS_MADE.test(value)) tasks.push(storedValue(use, value));
    return undefined;
  });
  for (const task of tasks) yield* task;
}

/** A stored page's source, for a script that has fetched it. @type {(markup: string) => string} */
function withOriginalLinks(markup) {
  return mapAttributes(markup, (name, value, use) => {
    if ((!holdsOneUrl(use) && use !== "srcset") || /^\s*(#|$)/.test(value)) return undefined;
    const absolute = (/** @type {string} */ text) => parseUrl(text, location.href)?.href ?? text;
    if (use === "srcset")
      return spellAttribute(
        name,
        value.replace(SRCSET_CANDIDATE, (_, url, rest) => absolute(url) + rest),
      );
    // A file's address is exact and works in any page. A link's must suit the site's router.
    const url = use === "link" ? meantBy(absolute(value))?.href : undefined;
    return spellAttribute(name, url ?? absolute(value));
  });
}

function patchMarkup() {
  /** @type {(node: Node, markup: unknown) => unknown} */
  const adapted = (node, markup) =>
    markup === null || /^(script|style|textarea|title)$/i.test(node.nodeName)
      ? markup
      : withStoredLinks(String(markup), false, movesOtherWindows(node.ownerDocument ?? document));
  for (const [owner, name] of /** @type {const} */ ([
    [Element.prototype, "innerHTML"],
    [Element.prototype, "outerHTML"],
    [ShadowRoot.prototype, "innerHTML"],
  ])) {
    patchProperty(owner, name, { set: (node, markup, native) => native(adapted(node, markup)) });
  }
  for (const owner of [Element.prototype, ShadowRoot.prototype]) {
    patchMethod(owner, "setHTMLUnsafe", (node, native, [markup, ...rest]) => native(adapted(node, markup), ...rest));
  }
  patchMethod(Element.prototype, "insertAdjacentHTML", (node, native, [where, markup]) =>
    native(where, adapted(node, markup)),
  );
  patchMethod(Range.prototype, "createContextualFragment", (_, native, [markup]) =>
    native(withStoredLinks(String(markup), true)),
  );
  for (const [name, ending] of [
    ["write", ""],
    ["writeln", "\n"],
  ]) {
    patchMethod(Document.prototype, name, (target, _, pieces) => {
      const markup = pieces.join("") + ending;
      const write = () => {
        nativeWrite.call(target, withStoredLinks(markup, true, movesOtherWindows(target)));
        adoptFrames(target);
      };
      if (target === document && canWrite()) whileParsing(lookUpLinks(markup), write);
      else write();
    });
  }
}
