// Compares the chosen folder with a manifest. Every path of either ends in one list of the findings.
/* exported compare */

const FILES_AT_ONCE = 8;
/** Opening a file takes about as long as hashing this much, which keeps the progress even. */
const BYTES_PER_OPENING = 100_000;
/** What RFC 8493 puts beside a bag's `data` folder. */
const TAG_FILE = /^(bagit|bag-info|(tag)?manifest-[a-z0-9]+)\.txt$/;
const LITTER_NAMES = new Set(PAGE.litter.names.map((name) => name.toLowerCase()));

/**
 * As `is_litter` in `src/address/name.rs`.
 * @param {string} name
 */
function isLitter(name) {
  const { prefixes, suffixes } = PAGE.litter;
  return LITTER_NAMES.has(name.toLowerCase()) || prefixes.some((it) => name.startsWith(it)) || suffixes.some((it) => name.endsWith(it));
}

/**
 * What a file is that the manifest does not list.
 * @param {string} path
 * @param {string} root
 * @returns {keyof Findings}
 */
function kindOfUnlisted(path, root) {
  if (path.split("/").some(isLitter)) return "ignored";
  if (path.startsWith(root)) {
    const inRoot = path.slice(root.length);
    return [inRoot, inRoot.slice(inRoot.indexOf("/") + 1)].includes(PAGE.lock) ? "ignored" : "added";
  }
  const bag = root.replace(/(^|\/)data\/$/, "$1");
  return bag !== root && path.startsWith(bag) && TAG_FILE.test(path.slice(bag.length)) ? "bag" : "outside";
}

/**
 * Pairs each listed path with its file, and notes what is left over on either side.
 * @param {Picked[]} picked
 * @param {Manifest} manifest
 * @param {Findings} findings
 */
function pair(picked, { root, digests }, findings) {
  const unseen = new Map([...digests].map(([path, digest]) => [root + path, digest]));
  /** @type {(Picked & {digest: string})[]} */
  const pairs = [];
  const take = (/** @type {Picked} */ own, /** @type {string} */ listed) => {
    const digest = unseen.get(listed);
    if (digest) pairs.push({ ...own, digest });
    return unseen.delete(listed);
  };
  const rest = picked.filter((own) => own.path !== root + PAGE.manifest && !take(own, own.path));
  // macOS may give a name in another Unicode form. A file with the exact name came first.
  const composed = new Map([...unseen.keys()].map((path) => [path.normalize(), path]));
  for (const own of rest) {
    if (!take(own, composed.get(own.path.normalize()) ?? "")) findings[kindOfUnlisted(own.path, root)].push(own.path);
  }
  findings.missing = [...unseen.keys()];
  return pairs;
}

/**
 * @param {Picked[]} picked
 * @param {Manifest} manifest
 * @param {(files: number, total: number, fraction: number) => void} progress
 */
async function compare(picked, manifest, progress) {
  /** @type {Findings} */
  const findings = { altered: [], missing: [], added: [], unreadable: [], outside: [], bag: [], ignored: [], same: [] };
  const pairs = pair(picked, manifest, findings);
  const work = pairs.reduce((sum, { file }) => sum + file.size + BYTES_PER_OPENING, 0);
  let [files, done] = [0, 0];
  const advance = (/** @type {number} */ bytes) => progress(files, pairs.length, (done += bytes) / work);
  const queue = pairs.values();
  const drain = async () => {
    for (const { path, file, digest } of queue) {
      const found = await digestOf(file, advance).catch(() => undefined);
      findings[found === undefined ? "unreadable" : found === digest ? "same" : "altered"].push(path);
      files += 1;
      advance(BYTES_PER_OPENING);
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, drain));
  return findings;
}
