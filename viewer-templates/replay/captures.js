// What the site's look-up table says about a URL at the reader's date.
/* exported siteOrigin, findExactly, findAlike, urlOfFile, variantsOf */

/**
 * Runs one of the viewer's look-ups, which throw when they lack a shard.
 * @template T
 * @param {() => T} lookUp
 * @returns {Task<T | null>}
 */
function* fromTable(lookUp) {
  for (;;) {
    try {
      return lookUp();
    } catch (error) {
      const shard = SIM.sync.awaitedBy(error);
      if (settledScripts.has(shard)) return null;
      yield shard;
    }
  }
}

/** The origin of the site itself, which is the page's unless the page came from another host. */
function siteOrigin() {
  const own = new URL(PAGE.url);
  return PAGE.key.startsWith("//") ? `${own.protocol}//${SIM.hostsAt(SIM.date)[0]}` : own.origin;
}

/**
 * @param {string} url
 * @param {string} [key] If it is not simply the URL's.
 * @returns {Task<Capture | null>}
 */
function* findExactly(url, key) {
  const trace = yield* fromTable(() => SIM.sync.traceOf(url, SIM.date, key, SIM.brought));
  return captureOf(trace);
}

/** @type {(url: string, mayResize: boolean) => Task<Capture | null>} */
function* findAlike(url, mayResize) {
  return captureOf(yield* fromTable(() => SIM.sync.traceAlike(url, SIM.date, SIM.brought, mayResize)));
}

/** @type {(trace?: Trace | null) => Capture | null} */
function captureOf(trace) {
  if (!trace?.step || trace.step.standing.absence?.to) return null;
  const { step, life, redirected } = trace;
  if (step.folder !== undefined) {
    const place = `${step.folder}/${step.path}`;
    return { ...step, place, href: SIM.root + place, redirected };
  }
  const began = life.findLast(({ at, is }) => at <= step.at && is !== "continued") ?? step;
  return { url: step.url, status: 404, place: `${began.at}/!${step.key}`, path: "", href: "", redirected };
}

/**
 * The URL of a file that is no page, from its path.
 * @type {(path: string) => Task<string | undefined>}
 */
function* urlOfFile(path) {
  const key = yield* fromTable(() => SIM.sync.keyOfPath(path));
  const capture = key ? yield* findExactly(PAGE.url, key) : null;
  return capture?.path === path ? capture.url : undefined;
}

/**
 * The keys that differ from the URL's only in their query.
 * @param {URL} url
 * @param {string} posted
 * @returns {Task<{key: string, query: string}[]>}
 */
function* variantsOf(url, posted) {
  const bare = SIM.keyOf(url.origin + url.pathname);
  const keys = (yield* fromTable(() => SIM.sync.keysUnder(`${bare}?`))) ?? [];
  return [posted ? `${bare}#${posted}` : bare, ...keys]
    .filter((key) => (key.split("#")[1] ?? "") === posted)
    .map((key) => ({ key, query: key.slice(bare.length).split("#")[0] }));
}
