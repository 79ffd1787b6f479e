// The titles and addresses of the whole site, which `src/viewer/names.rs` writes in a few volumes.
/* exported allNames, folded, spelledOut, titleOf, stateAt, linkToName, siteOrigin */

/** @typedef {"page" | "document" | "file" | "redirect"} Kind */
/** @typedef {Timed & {title: string | null}} NameState The title is null while there is no file. */
/** @typedef {{key: string, kind: Kind, states: NameState[]}} Name */
/** @typedef {[number, number, string | null][]} Titles */
/** @typedef {Record<string, [Kind, number, Titles]>} Volume */
/** @typedef {[string, Titles][]} PastVolume The older titles of addresses that have had many, oldest first. */

/**
 * @template T
 * @param {string} name
 * @returns {Promise<T>}
 */
function loadVolume(name) {
  const file = `_viewer/urls/titles-${name}.js`;
  const script = element("script", { src: SIM.root + file });
  return new Promise((done, fail) => {
    script.onload = script.onerror = () => {
      const volume = Reflect.get(script, "names");
      script.remove();
      if (volume) done(volume);
      else fail(new Error(file));
    };
    document.head.append(script);
  });
}

/** @type {Promise<Name[]> | undefined} */
let loadedNames;

/** In the order of their keys, with other hosts last. */
function allNames() {
  return (loadedNames ??= loadNames());
}

/** @returns {Promise<Name[]>} */
async function loadNames() {
  const { volumes: numbers, pastVolumes } = byId("answer").dataset;
  const pastNumbers = Array.from({ length: Number(pastVolumes) }, (_, index) => `past-${index + 1}`);
  const [volumes, past] = /** @type {[Volume[], PastVolume[]]} */ (
    await Promise.all([numbers?.match(/\d+/g) ?? [], pastNumbers].map((names) => Promise.all(names.map(loadVolume))))
  );
  /** @type {Map<string, Titles>} */
  const older = new Map();
  for (const [key, titles] of past.flat()) older.set(key, (older.get(key) ?? []).concat(titles));
  const names = volumes.flatMap(Object.entries).map(([key, [kind, , titles]]) => ({
    key,
    kind,
    states: (older.get(key) ?? []).concat(titles).map(([at, delay, title]) => ({ at, from: at + delay, title })),
  }));
  return [...names.filter(({ key }) => !key.startsWith("//")), ...names.filter(({ key }) => key.startsWith("//"))];
}

/**
 * Text without capitals and accents.
 * @param {string} text
 */
function folded(text) {
  return text.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase();
}

/**
 * An address with every escape decoded, for comparing and not for showing.
 * @param {string} address
 */
function spelledOut(address) {
  const decoded = (/** @type {string} */ run) => new URLSearchParams(`=${run}`).get("") ?? run;
  return SIM.readable(address).replace(/%25(?=[0-9a-f]{2})/gi, "%").replace(/(%[0-9a-f]{2})+/gi, decoded);
}

/**
 * The state on a date, if it had a file then.
 * @param {Name} name
 * @param {number} time
 */
function stateAt({ states }, time) {
  const state = SIM.stepAt(states, time);
  return state?.title === null ? undefined : state;
}

/**
 * Its title on a date, or else its last.
 * @param {Name} name
 * @param {number} time
 */
function titleOf(name, time) {
  return (stateAt(name, time) ?? name.states.findLast(({ title }) => title !== null))?.title ?? "";
}

/**
 * @param {Name} name
 * @param {number} time
 */
function linkToName({ key }, time) {
  const query = new URLSearchParams({ key, sim: String(time) });
  return `${SIM.root}_viewer/go.html?${query}`;
}

/** How the site's own addresses begin, for one that no crawl recorded. */
async function siteOrigin() {
  const key = (await SIM.life("/")).length ? "/" : (await allNames())[0]?.key;
  const step = key && !key.startsWith("//") ? (await SIM.life(key)).at(-1) : undefined;
  return step && new URL(step.url);
}
