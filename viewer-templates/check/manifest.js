// From what the reader pasted to the list of files that it vouches for.
/* exported hashesIn, findManifest */

const HASH_DIGITS = 64;

/**
 * Each way to read a hash in a text, which may group its digits, and have a label or a seal too.
 * A wrong reading does no harm: no manifest has that hash.
 * @param {string} text
 */
function hashesIn(text) {
  // Text from a PDF file or a letter may have "ff" as one character, and invisible breaks.
  const plain = text.normalize("NFKC").replace(/\p{Cf}/gu, "").toLowerCase();
  const words = plain.replace(/\b0x/g, "").split(/[^a-z0-9]+/).filter(Boolean);
  const readings = words.map((_, first) => {
    let digits = "";
    for (let next = first; next < words.length && digits.length < HASH_DIGITS; next++) digits += words[next];
    return digits;
  });
  return [...new Set(readings.filter((digits) => digits.length === HASH_DIGITS && /^[0-9a-f]+$/.test(digits)))];
}

/**
 * @param {string} text Lines as `sha256sum` writes them.
 * @returns {Manifest["digests"] | undefined}
 */
function parseManifest(text) {
  const digests = new Map();
  for (const line of text.replace(/\n$/, "").split("\n")) {
    const [, digest, path] = /^([0-9a-f]{64}) [ *](.+)$/s.exec(line) ?? [];
    if (!path || digests.has(path)) return undefined;
    digests.set(path, digest);
  }
  return digests;
}

/**
 * It may lie below the chosen folder, as in a bag. The nearest with the right hash counts.
 * @param {Picked[]} picked
 * @param {string[]} hashes
 * @returns {Promise<Manifest | Refusal>}
 */
async function findManifest(picked, hashes) {
  const candidates = picked.filter(({ path }) => `/${path}`.endsWith(`/${PAGE.manifest}`));
  /** @type {Refusal} */
  let refusal = candidates.length > 0 ? "wrong-hash" : "no-list";
  for (const { path, file } of candidates.sort((one, other) => one.path.length - other.path.length)) {
    try {
      if (!hashes.includes(await digestOf(file))) continue;
      // A drive could answer differently the second time, so the very bytes that we use are hashed too.
      const held = new Blob([await file.arrayBuffer()]);
      const hash = await digestOf(held);
      if (!hashes.includes(hash)) continue;
      const digests = parseManifest(await held.text());
      return digests ? { hash, root: path.slice(0, -PAGE.manifest.length), digests } : "not-a-list";
    } catch {
      refusal = "unreadable-list";
    }
  }
  return refusal;
}
