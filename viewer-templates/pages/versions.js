// A document's versions, traced through moves, and what the crawls show about each.
/* exported qualified, element, say, QUERY, byId, typedUrl, askedKey, versionsOf, isCurrent, documentsAt, answer, findingOf, historyLink, compareLink */

const { element, say } = SIM;
const QUERY = new URLSearchParams(location.search);

/**
 * @typedef {object} Version
 * @property {Step} step The one that began it.
 * @property {number | undefined} after When what was there before was last seen.
 * @property {number} confirmed The start of the last crawl that confirmed it, or else its capture.
 * @property {Step} last Its last step, which has the doubt if there is one.
 * @property {Step | undefined} end The step that ended it.
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Fills the resolver or a history.
 * @param {string} heading
 * @param {Content[]} parts
 */
function answer(heading, ...parts) {
  document.title = byId("heading").textContent = heading;
  byId("answer").replaceChildren(...parts.flatMap((part) => part || []));
}

/** @param {Reason} reason */
function findingOf(reason) {
  return SIM.findingOf({ ...reason, to: reason.to && SIM.readable(reason.to) });
}

/**
 * An address without the words, quotes or escapes that came around it.
 * @param {string} text
 */
function unwrapped(text) {
  const plain = /^https?%3a/i.test(text) ? (new URLSearchParams(`=${text.replaceAll("+", "%2B")}`).get("") ?? text) : text;
  const start = /^[\w.-]+(:\d*)?\/[^\s\]]*$/.test(plain) ? 0 : Math.max(0, plain.search(/https?:\/\//i));
  // A bracket or a full stop after a path may be part of it, so those are left to the near matches.
  return plain
    .slice(start)
    .replace(/^[\p{Ps}\p{Pi}\p{Pf}\p{Cf}<"'`*\s]+|[\p{Pi}\p{Pf}>"\s]+$/gu, "")
    .replace(/^((?:\w+:\/\/)?[^/?]*?)[\p{Pf}\p{Pi})>"'`*.,;!]+$/u, "$1")
    .replace(/^([^/:[]*)\]$/, "$1");
}

/**
 * Reads an address as people type or paste it: with or without its scheme, or as a path alone.
 * The scheme is no part of a key, so a guessed one is good for a look-up, but must not be shown.
 * @param {string} text
 */
function typedUrl(text) {
  // What a stored page links to is exact.
  const bare = /^https?:\/\/[^/]+\/[!#-;=?-~]*$/.test(text) ? text : unwrapped(text.trim());
  const hosts = SIM.hostsAt(SIM.date);
  const first = bare.split(/[/?#]/)[0];
  const isPath = !bare.startsWith("//") && (!/[.:]/.test(first) || /\.(html?|pdf|php|aspx?)$/i.test(first));
  let spelled = /^[a-z]+:\/\//i.test(bare) ? bare : `https://${bare}`;
  if (isPath && !hosts.includes(first)) spelled = `https://${hosts[0]}/${bare.replace(/^\//, "")}`;
  if (!URL.canParse(spelled)) return null;
  const url = new URL(spelled);
  return /^https?:$/.test(url.protocol) ? url : null;
}

/** The key that the page's query names, directly or by its URL. */
function askedKey() {
  const key = QUERY.get("key");
  const url = typedUrl(QUERY.get("url") ?? "");
  return key?.startsWith("/") ? key : url && SIM.keyOf(url.href);
}

/**
 * @param {Step[]} life
 * @returns {Version[]} Oldest first.
 */
function versionsOf(life) {
  /** @param {number} end */
  const lastConfirmedBefore = (end) =>
    SIM.snapshots.findLast((id) => {
      const step = id < end ? life.findLast(({ at }) => at <= id) : undefined;
      return step && !step.standing.doubt;
    });
  const starts = life.filter((step) => step.is !== "continued");
  return starts.flatMap((step, position) => {
    if (step.folder === undefined) return [];
    const end = starts.at(position + 1);
    const until = end?.at ?? Infinity;
    const after = step.is === "published" ? undefined : Math.max(starts[position - 1]?.from ?? 0, lastConfirmedBefore(step.at) ?? 0);
    const confirmed = Math.max(step.from, lastConfirmedBefore(until) ?? 0);
    return { step, after, confirmed, last: life.findLast(({ at }) => at < until) ?? step, end };
  });
}

/**
 * Whether a version had begun by a date, and not ended.
 * @param {Pick<Version, "step" | "end">} version
 * @param {number} time
 */
function isCurrent({ step, end }, time) {
  return SIM.stepAt(end ? [step, end] : [step], time) === step;
}

/**
 * The runs of versions at one key. A run ends where its document left.
 * @param {string} key
 */
async function runsAt(key) {
  /** @type {Version[][]} */
  const runs = [];
  for (const version of versionsOf(await SIM.life(key))) {
    const { is, movedTo, movedFrom } = version.step;
    if (is === "published" || movedTo || movedFrom || !runs.length) runs.push([]);
    runs[runs.length - 1].push(version);
  }
  return runs;
}

/**
 * Each document that has been at `key`, with its versions there, before and after. Oldest first.
 * @param {string} key
 */
async function documentsAt(key) {
  const runs = await runsAt(key);
  for (const run of runs) {
    for (let step = run[0].step; step.movedFrom; step = run[0].step) {
      // After a partial crawl, the two ends of a move are in different snapshots.
      const { key: here, at } = step;
      const earlier = (await runsAt(step.movedFrom)).findLast((other) => other.at(-1)?.end?.movedTo === here && other[0].step.at < at);
      if (!earlier) break;
      run[0].after = earlier[earlier.length - 1].confirmed;
      run.unshift(...earlier);
    }
    for (let end = run.at(-1)?.end; end?.movedTo; end = run.at(-1)?.end) {
      const [{ key: here, at, movedTo }, since] = [end, run[run.length - 1].step.at];
      const isSequel = (/** @type {Version[]} */ [{ step }]) => step.at === at || (step.movedFrom === here && step.at > since);
      const later = (await runsAt(movedTo ?? here)).find(isSequel);
      if (!later) break;
      later[0].after = run[run.length - 1].confirmed;
      run.push(...later);
    }
  }
  // A document that left and came back has been found twice.
  const start = (/** @type {Version[]} */ [{ step }]) => `${step.at} ${step.key}`;
  return [...new Map(runs.map((run) => [start(run), run])).values()];
}

/**
 * A statement of a move, followed by how it is known if that is by inference.
 * @param {string} statement
 * @param {Step} step
 */
function qualified(statement, { inferredFrom }) {
  return inferredFrom ? `${statement} ${say("inferred.sentence", { how: say(`inferred.${inferredFrom}`) })}` : statement;
}

/** @param {string} key */
function historyLink(key) {
  return `${SIM.root}_viewer/history.html?key=${encodeURIComponent(key)}`;
}

/**
 * @param {Step} from
 * @param {Step} to
 */
function compareLink(from, to) {
  return `${SIM.root}_viewer/compare.html?key=${encodeURIComponent(to.key)}&from=${from.at}&to=${to.at}`;
}
