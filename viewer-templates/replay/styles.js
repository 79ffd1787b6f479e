// URLs in CSS that scripts write, and two things that stored CSS cannot do by itself: a mask may not
// come from a file, and the URL in a variable is relative to whichever sheet uses it.
/* exported inlinedAddress, sheetAddress, repairCss, patchStyleSheets */

const CSS_URL =
  /\/\*[^]*?\*\/|@namespace[^;]*|(@import\s*)?url\(\s*(?:"([^"]*)"|'([^']*)'|([^\s"')]*))\s*\)|(@import\s*)(?:"([^"]*)"|'([^']*)')/gi;
const PROPERTY_BEFORE = /(?:^|[;{\s])((?:-webkit-)?mask[\w-]*|--[\w-]+)\s*:[^;{}]*$/i;
const DEEPEST_IMPORT = 8;
/** The copy of each stored sheet that has masks. @type {Map<string, string>} */
const sheetCopies = new Map();

/**
 * @param {string} spelled
 * @param {{base?: string, isStored?: boolean, depth?: number}} [origin] `base` is the URL of a captured
 *   sheet. `isStored` says that relative URLs are most likely the import's.
 * @returns {Task<string>}
 */
function* withStoredUrls(spelled, { base, isStored = false, depth = 0 } = {}) {
  const css = SIM.withImageUrls(spelled);
  let [result, done] = ["", 0];
  for (const match of css.matchAll(CSS_URL)) {
    const text = [2, 3, 4, 6, 7]
      .map((group) => match[group])
      .find(Boolean)
      ?.replace(/\\([^\da-f])/gi, "$1");
    if (!text || /^(#|data:|blob:)/i.test(text)) continue;
    const keyword = match[1] ?? match[5] ?? "";
    const isSpecial = PROPERTY_BEFORE.test(css.slice(Math.max(0, match.index - 400), match.index));
    const linked = isStored && isPathRelative(text) ? new URL(text, location.href) : null;
    if (linked && namesItsFolder(text) && !isSpecial && !keyword) continue;
    // A script may have written it while the page was being parsed.
    const stored = (linked && (yield* datedAddress(linked))) ?? (yield* loadableAddress(text, base));
    let address = stored;
    if (keyword) address = yield* sheetAddress(stored, depth + 1);
    else if (isSpecial && location.protocol === "file:") address = yield* inlinedAddress(stored);
    if (address === NOWHERE && /image-set\(/i.test(css)) address = nowhereFor(text, base);
    if (address === text || (address === linked?.href && !isSpecial)) continue;
    result += `${css.slice(done, match.index)}${keyword}url("${address}")`;
    done = match.index + match[0].length;
  }
  return SIM.withHeldImages(result + css.slice(done));
}

/** @type {(href: string) => Task<string>} */
function* inlinedAddress(href) {
  const body = yield* bodyOfFile(href);
  return body ? dataUrlOf(body) + new URL(href).hash : href;
}

/**
 * The address from which a stored sheet works: its own, or that of a copy.
 * @param {string} href
 * @param {number} [depth]
 * @returns {Task<string>}
 */
function* sheetAddress(href, depth = 0) {
  const needsCopy = REPLAY.sheets.includes(href.slice(SIM.root.length)) && depth < DEEPEST_IMPORT;
  const body = needsCopy && !sheetCopies.has(href) ? yield* bodyOfFile(href) : undefined;
  if (body) {
    const css = yield* withStoredUrls(textOf(body), { base: body.url, depth });
    const copy = URL.createObjectURL(new Blob([css], { type: "text/css; charset=utf-8" }));
    sheetCopies.set(href, copy);
    originals.set(copy, body.url);
  }
  return sheetCopies.get(href) ?? href;
}

/** @type {(css: string | null) => css is string} */
const hasUrls = (css) => css !== null && /url\(|@import|image-set\(/i.test(css);

/**
 * Replaces CSS as soon as its URLs are known, unless it has changed by then.
 * @param {() => string | null} read
 * @param {(css: string) => void} write
 * @param {boolean} isStored
 */
function repairCss(read, write, isStored) {
  const given = read();
  if (!hasUrls(given)) return;
  const css = withoutHosts(given);
  if (css !== given) write(css);
  soon(withStoredUrls(css, { isStored }), (repaired) => {
    if (repaired !== css && read() === css) write(repaired);
  });
}

/** What stands in for CSS until its URLs are known. @type {(css: string) => string} */
const withoutUrls = (css) => css.replace(/url\(\s*(?:"[^"]*"|'[^']*'|[^\s"')]*)\s*\)/gi, 'url("data:,")');

/**
 * Inserts a rule at once, and again when its URLs are known.
 * @param {CSSStyleSheet | CSSGroupingRule} holder
 * @param {(css: string, index?: number) => number} insert
 * @param {any[]} args
 */
function insertRule(holder, insert, [rule, index]) {
  const css = String(rule);
  const ready = hasUrls(css) ? now(withStoredUrls(css)) : css;
  const position = insert(ready ?? withoutUrls(css), index);
  const inserted = ready === undefined && holder.cssRules[position];
  if (inserted) {
    soon(withStoredUrls(css), (repaired) => {
      const at = [...holder.cssRules].indexOf(inserted);
      if (at < 0) return;
      holder.deleteRule(at);
      insert(repaired, at);
    });
  }
  return position;
}

/** @type {WeakMap<CSSStyleDeclaration, CSSStyleDeclaration>} */
const ruleStyles = new WeakMap();

/** No observer sees a rule's declarations change, so scripts get a stand-in for them. @param {CSSStyleDeclaration} style */
function watchedStyle(style) {
  /** @type {(value: unknown, write: (css: unknown) => void) => void} */
  const set = (value, write) => {
    if (typeof value !== "string" || !hasUrls(value)) return write(value);
    if (now(withStoredUrls(value)) === undefined) write(withoutUrls(value));
    soon(withStoredUrls(value), write);
  };
  /** @type {CSSStyleDeclaration["setProperty"]} */
  const setProperty = (name, value, priority) => set(value, (css) => style.setProperty(name, /** @type {string} */ (css), priority));
  const watched =
    ruleStyles.get(style) ??
    new Proxy(style, {
      get(_, name) {
        const value = Reflect.get(style, name);
        return name === "setProperty" ? setProperty : typeof value === "function" && name !== "constructor" ? value.bind(style) : value;
      },
      set: (_, name, value) => (set(value, (css) => Reflect.set(style, name, css)), true),
    });
  ruleStyles.set(style, watched);
  return watched;
}

function patchStyleSheets() {
  for (const { prototype } of [CSSStyleSheet, CSSGroupingRule, CSSStyleRule]) {
    if (Object.hasOwn(prototype, "insertRule")) patchMethod(prototype, "insertRule", insertRule);
  }
  patchMethod(CSSStyleSheet.prototype, "addRule", (sheet, native, [selector, block, index = sheet.cssRules.length]) => {
    if (!hasUrls(String(block))) return native(selector, block, index);
    sheet.insertRule(`${selector}{${block}}`, index);
    return -1;
  });
  patchMethod(CSSKeyframesRule.prototype, "appendRule", (_, native, [rule]) => soon(withStoredUrls(String(rule)), native));
  for (const { prototype } of [CSSStyleRule, CSSKeyframeRule]) {
    patchProperty(prototype, "style", { get: (_, native) => watchedStyle(native()) });
  }
  patchMethod(CSSStyleSheet.prototype, "replace", async (_, native, [css]) =>
    native(await later(withStoredUrls(String(css)))),
  );
  patchMethod(CSSStyleSheet.prototype, "replaceSync", (_, native, [css]) => {
    if (now(withStoredUrls(String(css))) === undefined) native(withoutUrls(String(css)));
    soon(withStoredUrls(String(css)), native);
  });
  patchConstructor("FontFace", (native, [family, source, ...rest]) => {
    const ready = typeof source === "string" ? now(withStoredUrls(source)) : source;
    if (ready !== undefined) return native(family, ready, ...rest);
    // Its source cannot be changed, so a second face does the work once the address is known.
    const face = native(family, withoutUrls(source), ...rest);
    const loaded = later(withStoredUrls(source)).then((css) => {
      const real = native(family, css, ...rest);
      document.fonts.add(real);
      return real.load();
    });
    return Object.assign(face, { load: () => loaded });
  });
}
