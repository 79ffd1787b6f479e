// HTML that scripts write as text. Its URLs are replaced before the browser parses it, since a frame
// or a stylesheet starts to load the moment it exists.
/* exported withOriginalLinks, patchMarkup, patchBlankFrames */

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
      // A template's placeholder is no URL yet.
      if (!use || /\{\{|\$\{/.test(value)) return spelled;
      return respell(name.toLowerCase(), decodeEntities(value), use) ?? spelled;
    };
    return `<${tag}${attributes.replace(ATTRIBUTE, replace)}>${text}`;
  });
}

/**
 * An address that is not known yet waits in a `data-sim-late-` attribute.
 * @param {string} markup
 * @param {boolean} [runsScripts]
 */
function withStoredLinks(markup, runsScripts = false) {
  return mapAttributes(markup, (name, value, use) => {
    if (use === "dropped") return "";
    if (use === "base") return spellAttribute("data-sim-base", value);
    if (name === "type" && !runsScripts) return undefined;
    const actual = now(storedValue(use, value));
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
    if (use !== "dropped" && use !== "base") tasks.push(storedValue(use, value));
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
      : withStoredLinks(String(markup));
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
  // Parsed markup stays as it is until it enters the page, but for a frame that would be too late.
  patchMethod(DOMParser.prototype, "parseFromString", (_, native, args) => {
    const parsed = native(...args);
    for (const frame of parsed.querySelectorAll("iframe[src]")) {
      const source = frame.getAttribute("src");
      frame.removeAttribute("src");
      frame.setAttribute("src", source);
    }
    return parsed;
  });
  patchMethod(Range.prototype, "createContextualFragment", (_, native, [markup]) =>
    native(withStoredLinks(String(markup), true)),
  );
  patchWriting(Document.prototype);
}

/** @param {object} owner */
function patchWriting(owner) {
  for (const [name, ending] of [
    ["write", ""],
    ["writeln", "\n"],
  ]) {
    patchMethod(owner, name, (target, _, pieces) => {
      const markup = pieces.join("") + ending;
      const write = () => nativeWrite.call(target, withStoredLinks(markup, true));
      if (target === document && canWrite()) whileParsing(lookUpLinks(markup), write);
      else write();
    });
  }
}

/** Widgets and adverts fill an empty frame, which has the page's policy but none of its patches. */
function patchBlankFrames() {
  /** @type {(view: any) => void} */
  const adopt = (view) => {
    try {
      if (view.location.protocol !== "about:" || Object.hasOwn(view.document, "write")) return;
    } catch {
      return;
    }
    closeOtherWaysOut(view);
    shiftClock(view, CLOCK_SHIFT);
    seedRandom(view, nextSeed());
    patchWriting(view.document);
    watch(view.document);
  };
  for (const name of ["contentWindow", "contentDocument"]) {
    patchProperty(HTMLIFrameElement.prototype, name, {
      get(_, native) {
        adopt(name === "contentWindow" ? native() : native()?.defaultView);
        return native();
      },
    });
  }
}
