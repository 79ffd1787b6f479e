// Finds what may stand in for a URL that was not captured. The rules are in `likeness.json`, and this
// must agree with src/address/likeness.rs and src/reconcile/stand_ins.rs.
/* exported traceAlike, traceOrAlike */

/** @type {(patterns: string[]) => RegExp} */
const anyField = (patterns) => new RegExp(`^(?:${patterns.join("|")})$`, "i");
const PATH_SESSION = new RegExp(SITE.likeness.pathSession, "gi");
const [VISITOR_FIELD, SIZE_FIELD] = [SITE.likeness.visitorFields, SITE.likeness.sizeFields].map(anyField);
const MEDIA_PATH = new RegExp(SITE.likeness.mediaFile, "i");
const VERSION_FIELDS = [
  [new RegExp(SITE.likeness.codeFile, "i"), anyField(SITE.likeness.codeVersions)],
  [MEDIA_PATH, anyField(SITE.likeness.mediaVersions)],
];
const SIZE_PATHS = SITE.likeness.sizePaths.map((rule) => ({ ...rule, size: new RegExp(rule.pattern, "i") }));
/** The keys under each prefix that has been searched, by their picture. @type {Map<string, Map<string, string[]>>} */
const keysByPicture = new Map();

/** @type {(text: string) => number[]} */
const numbersIn = (text) => (text.match(/\d+/g) ?? []).filter((digits) => digits.length <= 4).map(Number);

/** @param {string} key */
function likenessOf(key) {
  const [spelled, query = ""] = key.split(/\?(.*)/);
  const path = spelled.replace(PATH_SESSION, "");
  const fields = query.split("&").filter((field) => field && !VISITOR_FIELD.test(field));
  const versions = fields.filter((field) => VERSION_FIELDS.some(([file, version]) => file.test(path) && version.test(field)));
  const rest = fields.filter((field) => !versions.includes(field));
  const essence = `${path}?${rest.join("&")}`;
  const unsized = SIZE_PATHS.reduce((text, { size, replacement }) => text.replace(size, replacement), path);
  const picture = `${unsized}?${rest.filter((field) => !SIZE_FIELD.test(field)).join("&")}`;
  const kept = numbersIn(picture);
  const removed = numbersIn(essence).filter((number) => !kept.includes(number));
  const extent = removed.length ? Math.max(...removed) : Number.MAX_SAFE_INTEGER;
  return { path, essence, version: versions.join("&"), unsized, picture, extent };
}

/**
 * The keys that may be other sizes of a picture. Only those that begin alike are searched.
 * @param {ReturnType<typeof likenessOf>} asked
 */
function sizesOf({ path, unsized, picture }) {
  const stem = unsized.replace(MEDIA_PATH, "");
  let shared = 0;
  while (shared < stem.length && stem[shared] === path[shared]) shared++;
  const prefix = stem === path ? `${path}?` : path.slice(0, shared);
  const known = keysByPicture.get(prefix) ?? new Map();
  for (const key of keysByPicture.has(prefix) ? [] : keysUnder(prefix)) {
    const name = likenessOf(key).picture;
    if (!known.has(name)) known.set(name, []);
    known.get(name).push(key);
  }
  keysByPicture.set(prefix, known);
  return /** @type {string[]} */ ([unsized, ...(known.get(picture) ?? [])]);
}

/** @type {Sim["sync"]["traceAlike"]} */
function traceAlike(url, time, brought, mayResize = false) {
  const asked = likenessOf(keyOf(url, time));
  /** @type {(keys: string[], part: "essence" | "picture") => {trace: Trace, step: Step, extent: number, isOther: boolean}[]} */
  const heldAmong = (keys, part) =>
    keys.flatMap((key) => {
      const own = likenessOf(key);
      if (key.includes("#") || own[part] !== asked[part]) return [];
      const trace = traceOf(lifeOf(key).at(-1)?.url ?? url, time, key, brought);
      const { step } = trace;
      if (step?.folder === undefined || (part === "picture" && !step.type.startsWith("image/"))) return [];
      const isOther = own.version !== asked.version;
      // No crawl has seen that version since the page was stored, so the page may mean a newer one.
      const isOutdated = isOther && step.standing.doubt && step.at <= (SIM.page?.folder ?? time);
      return isOutdated ? [] : [{ trace, step, extent: own.extent, isOther }];
    });
  /** @type {(one: {step: Step}, other: {step: Step}) => number} */
  const byDoubt = (one, other) => Number(Boolean(one.step.standing.doubt)) - Number(Boolean(other.step.standing.doubt));

  const keys = [asked.path, ...keysUnder(`${asked.path}?`), ...keysUnder(`${asked.path};`)];
  const alike = heldAmong(keys, "essence").sort(
    (one, other) => Number(one.isOther) - Number(other.isOther) || byDoubt(one, other) || other.step.captured - one.step.captured,
  );
  if (alike.length || !mayResize) return alike[0]?.trace;
  const sizes = heldAmong(sizesOf(asked), "picture").sort((one, other) => byDoubt(one, other) || one.extent - other.extent);
  const surest = sizes.filter((size) => byDoubt(size, sizes[0]) === 0);
  return (surest.find(({ extent }) => extent >= asked.extent) ?? surest.at(-1))?.trace;
}

/**
 * Where a link leads: to its own URL's file, or to a stand-in if the site never answered for that.
 * @param {string} url
 * @param {number} time
 * @param {number} [brought]
 * @returns {Trace}
 */
function traceOrAlike(url, time, brought) {
  const exact = traceOf(url, time, undefined, brought);
  const { step } = exact;
  const isSettled = step && (step.folder !== undefined || step.standing.absence?.to || [404, 410].includes(step.standing.absence?.status ?? step.status));
  const alike = isSettled ? undefined : traceAlike(exact.url, time, brought);
  if (!alike) return exact;
  const redirects = [...exact.redirects, ...alike.redirects];
  return { ...alike, redirects, redirected: redirects.length > 0, hash: alike.hash || exact.hash, standsFor: url };
}
