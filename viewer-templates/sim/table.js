// Looking URLs up as of a date. No answer comes from a later capture, except for what a page embeds.
//
// A look-up is written once, as a function that throws `Unloaded` when it lacks a shard. Its callers
// load that shard, by making the parser wait or in the background, and try again.
/* exported tables, Unloaded, shardHref, loaded, keyOf, lifeOf, traceOf, foundBy, keysUnder, keyOfPath, otherSites, neighbours */

/** @type {Map<Shard, Table>} */
const tables = new Map();
/** @type {Map<string, Promise<unknown>>} */
const loads = new Map();
/** @type {Neighbour[]} */
const neighbours = [];

class Unloaded extends Error {
  /** @param {Shard} shard */
  constructor(shard) {
    super(`_viewer/urls/${shard}.js could not be read`);
    this.shard = shard;
  }
}

/** @param {Shard} shard */
function shardHref(shard) {
  return `${ROOT}_viewer/urls/${shard}.js`;
}

/** @param {string} key A key or a path. */
function shardOf(key) {
  return (SITE.shards.findLast(([start]) => start <= key) ?? SITE.shards[0])[1];
}

/** @param {Shard} shard */
function tableOf(shard) {
  const table = tables.get(shard);
  if (!table) throw new Unloaded(shard);
  return table;
}

/** @param {string} href */
function loadOnce(href) {
  if (!loads.has(href)) loads.set(href, runScript(href));
  return loads.get(href);
}

/**
 * @template T
 * @param {() => T} lookUp
 * @returns {Promise<T>}
 */
async function loaded(lookUp) {
  for (;;) {
    try {
      return lookUp();
    } catch (error) {
      if (!(error instanceof Unloaded)) throw error;
      await loadOnce(shardHref(error.shard));
      if (!tables.has(error.shard)) throw error;
    }
  }
}

/**
 * @param {string} url
 * @param {number} [time]
 */
function keyOf(url, time = SIM.date) {
  return keyAmong(hostsAt(time), url);
}

/**
 * A key's steps, oldest first, with what the shard leaves out filled in.
 * @param {string} key
 * @returns {Step[]}
 */
function lifeOf(key) {
  let [url, title, captured] = ["", "", 0];
  const table = tableOf(shardOf(key));
  const earlier = table.earlier?.[key];
  // An import may have added to that file since the shard was loaded.
  const older = earlier ? tableOf(earlier.shard).lives[key].slice(0, earlier.steps) : [];
  if (earlier && older.length < earlier.steps) {
    // The file is older than the shard, as in a copy that was cut short. The gap would give a wrong version.
    tables.delete(earlier.shard);
    throw new Unloaded(earlier.shard);
  }
  return [...older, ...(table.lives[key] ?? [])].map((step) => {
    if (step.url) url = /^\w+:\/\/[^/]+$/.test(step.url) ? step.url + key : step.url;
    const from = step.at + (step.delay ?? 0);
    if (step.is !== "continued") captured = step.captured ?? from;
    title = step.title ?? title;
    const isVersion = ["published", "changed", "shared", "restyled"].includes(step.is);
    return { path: key.slice(1), type: "text/html", status: 200, standing: {}, ...(isVersion && { folder: step.at }), ...step, from, key, url, title, captured };
  });
}

/**
 * Follows the redirects of a date.
 * @param {string} url
 * @param {number} time
 * @param {string} [key] If the URL's key is known.
 * @param {number} [brought] For what a page embeds, the snapshot that the page brings with it.
 * @returns {Trace}
 */
function traceOf(url, time, key, brought = -1) {
  const whole = Math.max(wholeAt(time), brought);
  /** @type {Step[]} */
  const redirects = [];
  let hash = "";
  for (let hops = 0; ; hops++) {
    if (!key) {
      // An address from after the site moved still finds the earlier pages.
      key = keyOf(url, time);
      if (hops === 0 && !lifeOf(key).length) key = keyOf(url, LATEST);
    }
    const life = lifeOf(key);
    const step = stepAt(life, time, whole);
    const to = step?.standing.absence?.to;
    if (!step || !to || hops === SITE.mostRedirects) {
      return { url, key, hash, redirected: hops > 0, redirects, isCircle: redirects.some((passed) => passed.key === key), life, step };
    }
    redirects.push(step);
    hash = new URL(to).hash || hash;
    [url, key] = [to.split("#")[0], undefined];
  }
}

/**
 * @param {{step?: Step, redirected: boolean}} trace
 * @returns {Found | null}
 */
function foundBy({ step, redirected }) {
  if (step?.folder === undefined) return null;
  return { ...step, folder: step.folder, href: `${ROOT}${step.folder}/${step.path}`, redirected };
}

/** @param {string} prefix */
function keysUnder(prefix) {
  const first = shardOf(prefix);
  const shards = SITE.shards.filter(([start, shard]) => shard === first || start.startsWith(prefix));
  const keys = shards.flatMap(([, shard]) => Object.keys(tableOf(shard).lives));
  return keys.filter((key) => key.startsWith(prefix));
}

/** @param {string} path Of a file that is no page, from its snapshot's folder. */
function keyOfPath(path) {
  const { keys } = tableOf(shardOf(path));
  return Object.hasOwn(keys, path) ? keys[path] : `/${path}`;
}

/** None if this site's folder was copied alone. */
async function otherSites() {
  await loadOnce(`${ROOT}../_sites.js`);
  return neighbours.filter(({ hosts }) => hosts[0] !== hostsAt(LATEST)[0]);
}
