// Defines `__sim`, which the hooks in stored pages and scripts call, and patches the browser.

/** @type {Record<string, (...args: any[]) => unknown>} */
const HOOKS = {
  adopt,
  assign: assignedLocation,
  import: importer,
  module: runParsedModule,
  owner: ownerOfAssigned,
  pack: receivePack,
  part: receivePart,
  release,
  resolve: (referrer, specifier) => resolveSpecifier(String(specifier), referrer),
  resume: (number) => continuations[number](),
};

/** @param {any[]} args */
function hook(...args) {
  if (args.length > 1) return HOOKS[args[0]](...args.slice(1));
  return standInOf(args[0]);
}

/**
 * Fetches what an earlier load of this page turned out to need from its start.
 * @param {string[]} urls
 * @returns {Task<void>}
 */
function* preload(urls) {
  for (const url of urls) {
    const capture = yield* findCapture(new URL(url));
    const body = capture ? yield* packedBody(capture.place) : undefined;
    if (capture?.href && !body) yield* contentInParts(capture.place, new Headers());
    if (!body?.pieces?.includes("/*sim*/")) continue;
    yield* loadModules([url]);
    link(url);
  }
}

function start() {
  const parameters = new URLSearchParams(location.search);
  if (Object.getOwnPropertyDescriptor(window, "__sim")?.configurable) window.__sim("release", window);
  Object.defineProperty(window, "__sim", { value: hook });
  patchMessages();
  if (parameters.has("sim-source")) return sendSource();
  document.currentScript?.remove();
  closeOtherWaysOut(window);
  greetOtherWindows();
  patchClock();
  seedRandom(window, nextSeed());
  excuseFileOrigin();
  patchStorage();
  listenForSources();
  patchLocation();
  guardNavigation(window);
  patchForms();
  patchFetch();
  patchXmlHttpRequest();
  patchWorkers();
  patchAttributeMethods();
  patchAttributeProperties();
  patchSelectors();
  patchMarkup();
  patchInsertion();
  patchGuests();
  patchStyleSheets();
  watchElements();
  // The banner needs this shard anyway, and with it most of a small site's look-ups need not wait.
  whileParsing(findExactly(PAGE.url, PAGE.key), () => {});
  openRoute();
  whileParsing(preload(parameters.getAll("sim-preload").filter((url) => parseUrl(url))), () => {});
}

start();
