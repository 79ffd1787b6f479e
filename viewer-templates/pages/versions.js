// A document's versions, traced through moves, and what the crawls show about each.
/* exported qualified, element, say, QUERY, byId, typedUrl, askedKey, versionsOf, isCurrent, documentsAt, between, period, historyLink, compareLink */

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
 * Reads an address as people type or paste it: with or without its scheme, or as a path alone.
 * @param {string} text
 */
function typedUrl(text) {
  const bare = text.trim().replace(/^[<"\u201c]+|[>"\u201d]+$/g, "");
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

/**
 * @param {number} from
 * @param {number} to
 */
function between(from, to) {
  return `between ${period(from, to, "and")}`;
}

/**
 * Two dates, with a month or year that they share named once.
 * @param {number} from
 * @param {number} to
 * @param {string} joint
 */
function period(from, to, joint) {
  const [first, last] = [from, to].map((time) => SIM.formatDate(time).split(" "));
  if (first.length === 3 && last.length === 3 && first[2] === last[2]) first.length = first[1] === last[1] ? 1 : 2;
  return [...first, joint, ...last].join(" ");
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
