// ES modules, which file:// refuses. Each becomes a blob whose imports name other blobs. An import
// that closes a cycle cannot know its blob yet, so it goes through an import map.
/* exported modules, resolveSpecifier, moduleOf, withMarkedImports, importsOf, loadModules, link, importer, runParsedModule,
   runInsertedModule */

/** The mark that the import put before each static import's specifier. */
const MARKED_SPECIFIER = /\/\*sim\*\/("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/;
/** For a module that a script has composed, which no parser has seen. */
const BARE_SPECIFIER = /(^|[;}\n])(\s*(?:import|export)\b(?:[^'"();]*?\bfrom)?\s*)(?=["'])/g;

/** By URL. Null for one that the archive lacks. @type {Map<string, Module | null>} */
const modules = new Map();
/** The blob of each module that has been linked. @type {Map<string, string>} */
const moduleBlobs = new Map();
/** Modules that others import by name, and that no import map holds yet. @type {Set<string>} */
const unmapped = new Set();
/** @type {WeakSet<Element>} */
const startedScripts = new WeakSet();
let hasStartedModules = false;

/** @type {(specifier: string, base: string | URL) => string | undefined} */
const asUrl = (specifier, base) =>
  (/^\.{0,2}\//.test(specifier) ? meantBy(specifier, base) : parseUrl(specifier))?.href;

/**
 * The URL that a specifier names, by the page's own import maps.
 * @param {string} specifier
 * @param {string} referrer
 */
function resolveSpecifier(specifier, referrer) {
  const url = asUrl(specifier, referrer);
  const wanted = url ?? specifier;
  /** @type {(name: string, whole: string) => boolean} */
  const covers = (name, whole) => name === whole || (name.endsWith("/") && whole.startsWith(name));
  const [rule] = [...document.querySelectorAll('script[type="sim-importmap" i]')]
    .flatMap(rulesOf)
    .filter(({ scope, name }) => covers(name, wanted) && (!scope || covers(scope, referrer)))
    .sort((one, other) => other.scope.length - one.scope.length || other.name.length - one.name.length);
  return rule ? asUrl(rule.target + wanted.slice(rule.name.length), baseUrl()) : url;
}

/** @type {WeakMap<Element, {scope: string, name: string, target: string}[]>} */
const importRules = new WeakMap();

/** The entries of an import map. One that is not valid has none. @param {Element} script */
function rulesOf(script) {
  if (!importRules.has(script)) {
    const base = baseUrl();
    try {
      const { imports = {}, scopes = {} } = JSON.parse(script.textContent ?? "");
      const rules = [["", imports], ...Object.entries(scopes)].flatMap(([scope, entries]) =>
        Object.entries(entries).map(([name, target]) => ({
          scope: scope && new URL(scope, base).href,
          name: asUrl(name, base) ?? name,
          target,
        })),
      );
      importRules.set(script, rules);
    } catch {
      importRules.set(script, []);
    }
  }
  return importRules.get(script) ?? [];
}

/** @type {(code: string) => string} */
const withMarkedImports = (code) => (code.includes("/*sim*/") ? code : code.replace(BARE_SPECIFIER, "$1$2/*sim*/"));

/** @type {(code: string, url: string) => Module} */
function moduleOf(code, url) {
  const own = JSON.stringify(url);
  const parts = code
    .split(MARKED_SPECIFIER)
    .map((part, index) =>
      index % 2 ? (resolveSpecifier(part.slice(1, -1).replaceAll("\\/", "/"), url) ?? NOWHERE) : part,
    );
  parts[0] = `import.meta.url=${own};import.meta.resolve=s=>__sim("resolve",${own},s);${parts[0]}`;
  return { type: "text/javascript", parts };
}

/** @type {(module: Module | null | undefined) => string[]} */
const importsOf = (module) => module?.parts.filter((_, index) => index % 2) ?? [];

/**
 * Loads these modules, and all that they import.
 * @param {string[]} urls
 * @returns {Task<void>}
 */
function* loadModules(urls) {
  const wanted = new Set(urls);
  for (const url of wanted) {
    if (moduleBlobs.has(url) || url === NOWHERE) continue;
    if (!modules.has(url) && isWeb(new URL(url))) modules.set(url, yield* fetchModule(url));
    for (const imported of importsOf(modules.get(url))) wanted.add(imported);
  }
}

/** @type {(url: string) => Task<Module | null>} */
function* fetchModule(url) {
  const capture = yield* findCapture(new URL(url));
  const body = capture?.href ? yield* packedBody(capture.place) : undefined;
  if (!capture || !body) {
    SIM.missing(url);
    return null;
  }
  const [type] = body.type.split(";");
  if (/json$|^text\/css$/.test(type)) return { type, parts: [textOf(body)] };
  return moduleOf(codeOf(body), capture.redirected ? capture.url : url);
}

/**
 * The address from which the browser can import a loaded module.
 * @param {string} url
 * @param {Set<string>} [importers] The modules being linked, which import this one.
 * @returns {string}
 */
function link(url, importers = new Set()) {
  const module = modules.get(url);
  if (!module) return /^(data|blob):/.test(url) ? url : NOWHERE;
  if (importers.has(url)) {
    unmapped.add(url);
    return `sim:${url}`;
  }
  const blob = moduleBlobs.get(url) ?? blobOfModule(module, importers.add(url));
  importers.delete(url);
  moduleBlobs.set(url, blob);
  return blob;
}

/** @type {(module: Module, importers?: Set<string>) => string} */
function blobOfModule({ parts, type }, importers) {
  const code = parts.map((part, index) => (index % 2 ? JSON.stringify(link(part, importers)) : part));
  return URL.createObjectURL(new Blob(code, { type }));
}

/** To be called before the browser is given a module. */
function mapCycles() {
  const [first] = unmapped;
  if (first) {
    const probe = `sim:probe:${first}`;
    const imports = Object.fromEntries([...unmapped].map((url) => [`sim:${url}`, moduleBlobs.get(url)]));
    const script = document.createElementNS(XHTML, "script");
    setRawAttribute(script, "type", "importmap");
    script.textContent = JSON.stringify({ imports: { ...imports, [probe]: "data:text/javascript," } });
    document.documentElement.appendChild(script).remove();
    // Firefox ignores a map that comes after a module, so there the cycle has to come first.
    const late = [...unmapped];
    if (hasStartedModules) import(probe).catch(() => late.forEach(reloadWith));
    unmapped.clear();
  }
  hasStartedModules = true;
}

/**
 * Stands in for `import()` in the code at `referrer`.
 * @param {string} referrer
 * @param {(address: string, options: unknown) => Promise<unknown>} nativeImport
 */
function importer(referrer, nativeImport) {
  return async (/** @type {unknown} */ specifier, /** @type {unknown} */ options) => {
    const url = resolveSpecifier(String(specifier), referrer || baseUrl().href);
    if (!url) throw new TypeError(`Failed to resolve module specifier '${specifier}'`);
    await later(loadModules([url]));
    const address = link(url);
    mapCycles();
    return nativeImport(address, options);
  };
}

/**
 * A loader that copies a script's attributes one by one hands over the stored link.
 * @param {HTMLScriptElement} script
 */
function sourceOf(script) {
  const link = script.getAttribute("src") ?? "";
  if (link !== written.get(script)?.get("src")?.value || !asStoredLink(link)) return script.src;
  const was = rawAttribute(script, "data-sim-was");
  return (was ? parseUrl(was, baseUrl()) : meantBy(link))?.href ?? script.src;
}

/**
 * The address of the module that an inert script element holds or names.
 * @param {HTMLScriptElement} script
 * @returns {Task<string>}
 */
function* linkScript(script) {
  startedScripts.add(script);
  const url = sourceOf(script);
  const inline = url ? null : moduleOf(withMarkedImports(script.text), baseUrl().href);
  yield* loadModules(inline ? importsOf(inline) : [url]);
  const address = inline ? blobOfModule(inline) : link(url);
  mapCycles();
  return address;
}

/** @type {(real: Element, inert: Element) => void} */
function forwardEvents(real, inert) {
  holdWhileLoading(real);
  for (const type of ["load", "error"]) real.addEventListener(type, () => inert.dispatchEvent(new Event(type)));
}

/** Called by the script after a module in the page. The parser defers the stand-in, as it would have. */
function runParsedModule() {
  const hook = document.currentScript;
  const script = hook?.previousElementSibling;
  hook?.remove();
  if (!(script instanceof HTMLScriptElement) || startedScripts.has(script)) return;
  if (!canWrite()) return runInsertedModule(script);
  whileParsing(linkScript(script), (address) => {
    const timing = script.hasAttribute("async") ? " async" : "";
    writeScript(`type="module" src="${address}"${timing}`, (real) => forwardEvents(real, script));
  });
}

/** Modules run in the order in which they were inserted. @type {Promise<unknown>} */
let insertedModules = Promise.resolve();

/** @param {HTMLScriptElement} script */
function runInsertedModule(script) {
  if (startedScripts.has(script) || !(script.src || script.text)) return;
  const linked = later(linkScript(script));
  insertedModules = insertedModules.then(async () => {
    const real = /** @type {HTMLScriptElement} */ (document.createElementNS(XHTML, "script"));
    real.async = false;
    setRawAttribute(real, "type", "module");
    setRawAttribute(real, "src", await linked);
    forwardEvents(real, script);
    document.documentElement.appendChild(real).remove();
  });
}
