// One site's index: which file holds what, and what its shards say of a term.
// It follows `src/search/index/` and `src/search/results/candidates.rs`.
/* exported SiteIndex */

const FORMAT = 2;
const MOST_LOOKED_UP = 4;
/** A phrase may need every pack, and a large site's do not fit in memory together. */
const MOST_KEPT = 96;

class SiteIndex {
  /**
   * Nothing if the site has no index that this script can read.
   * @param {string} root The URL of the site's folder, ending in `/`.
   */
  static async open(root) {
    const parts = await loadParts(`${root}_viewer/search/manifest.js`);
    const manifest = parts && JSON.parse(textOf(await unpack(parts[0])));
    return manifest?.format === FORMAT ? new SiteIndex(root, manifest) : undefined;
  }

  /**
   * @param {string} root
   * @param {Manifest} manifest
   */
  constructor(root, manifest) {
    this.root = root;
    this.manifest = manifest;
    /** @type {Map<string, Promise<unknown>>} The least recently used comes first. */
    this.kept = new Map();
    /** @type {Map<number, Map<number, number>>} By page and snapshot, once `loadDelays` is done. */
    this.delays = new Map();
    /** @type {Map<number, {snapshot: number, standing: PageStanding}[]>} By page, once `loadStandings` is done. */
    this.standings = new Map();
  }

  /** Learns how long after its snapshot's id each revision came into effect. */
  async loadDelays() {
    const parts = await Promise.all(this.manifest.segments.map((segment) => this.part(segment, "times", 3, readRows)));
    for (const [page, snapshot, delay] of parts.flat()) {
      this.delays.set(page, (this.delays.get(page) ?? new Map()).set(snapshot, delay));
    }
  }

  async loadStandings() {
    const parts = await Promise.all(this.manifest.segments.map((segment) => this.part(segment, "standings", 4, readStandings)));
    for (const rows of groupBy(parts.flat(), ({ page }) => page)) this.standings.set(rows[0].page, rows);
  }

  /**
   * @param {number} page
   * @param {number} snapshot
   * @returns {PageStanding}
   */
  standingAt(page, snapshot) {
    return this.standings.get(page)?.findLast((row) => row.snapshot <= snapshot)?.standing ?? {};
  }

  /**
   * The same, but with where the page went, even if a later crawl found that out.
   * @param {number} page
   * @param {number} snapshot
   */
  departure(page, snapshot) {
    const later = this.standings.get(page)?.find((row) => row.snapshot >= snapshot && (row.standing.movedTo || !row.standing.absence));
    return later?.standing.absence && this.standingAt(page, snapshot).absence ? later.standing : this.standingAt(page, snapshot);
  }

  /** @param {string} section As it was typed. */
  async pagesIn(section) {
    const keys = await Promise.all(this.manifest.segments.map((segment) => this.part(segment, "keys", 0, linesOf)));
    const has = inSection(section, this.manifest.hosts);
    return new Set(keys.flat().flatMap((key, page) => (has(key) ? page : [])));
  }

  /**
   * Every revision of a page, oldest first.
   * @param {number} page
   */
  async history(page) {
    const segments = this.manifest.segments.filter((segment) => hasPage(segment, page));
    const packs = segments.map((segment) => this.part(segment, `text-${packOf(segment, page)}`, 2, readPack));
    return (await Promise.all(packs)).flatMap((pack) => readRevisions(pack, page));
  }

  /**
   * Names the pack that a page's history starts in.
   * @param {number} page
   */
  homeOf(page) {
    const segment = this.manifest.segments.find((own) => hasPage(own, page));
    return segment && `${this.root} ${segment.first} ${packOf(segment, page)}`;
  }

  /**
   * Exactly where a word was, or where a phrase may have been.
   * @param {Term} term
   */
  async candidates(term) {
    const positions = longestFirst(term).slice(0, MOST_LOOKED_UP);
    return allOf(await Promise.all(positions.map((position) => this.lookUp(term[position], pairsOf(term, position)))));
  }

  /**
   * The postings of a word, without the pages that surely never had one of its pairs.
   * @param {Pattern} pattern
   * @param {number[]} pairs
   */
  async lookUp(pattern, pairs) {
    const loads = this.manifest.segments.flatMap((segment) =>
      shardsOf(segment, pattern).map(async (number) => ({
        segment,
        shard: await this.part(segment, `words-${number}`, 1, readShard),
      })),
    );
    const shards = await Promise.all(loads);
    const found = shards.flatMap(({ segment, shard }) => postingsIn(shard, segment, pattern));
    const lists = groupBy(found, ({ word }) => word).map((own) => own.flatMap(({ postings }) => postings).sort(inOrder));
    return anyOf(lists).filter(({ page }) =>
      pairs.every((pair) =>
        shards.some(({ segment, shard }) => hasPage(segment, page) && mayHavePair(shard, pair, packOf(segment, page))),
      ),
    );
  }

  /**
   * @template Part
   * @param {Segment} segment
   * @param {string} name
   * @param {number} position Where the part is in a segment that is one file.
   * @param {(bytes: Uint8Array) => Part} read
   */
  part({ first, last, shards, packs }, name, position, read) {
    const isOneFile = shards.length === 1 && packs.length <= 1;
    const file = `_viewer/search/${first}-${last}${isOneFile ? "" : `-${name}`}.js`;
    const load = () => loadParts(this.root + file);
    return this.keep(`${file} ${name}`, async () => {
      try {
        const parts = await (isOneFile ? this.keep(file, load) : load());
        return read(await unpack(parts?.[isOneFile ? position : 0] ?? ""));
      } catch (cause) {
        throw new Error(SIM.say("search.damaged", { file: `${this.manifest.site}/${file}` }), { cause });
      }
    });
  }

  /**
   * @template Value
   * @param {string} key
   * @param {() => Promise<Value>} make
   */
  keep(key, make) {
    const value = /** @type {Promise<Value>} */ (this.kept.get(key) ?? make());
    this.kept.delete(key);
    this.kept.set(key, value);
    if (this.kept.size > MOST_KEPT) this.kept.delete([...this.kept.keys()][0]);
    return value;
  }
}

/**
 * @param {Segment} segment
 * @param {number} page
 */
function hasPage(segment, page) {
  return countUpTo(segment.pages, page) % 2 === 1;
}

/**
 * @param {Segment} segment
 * @param {number} page
 */
function packOf(segment, page) {
  return countUpTo(segment.packs, page) - 1;
}

/**
 * @param {number[]} sorted
 * @param {number} value
 */
function countUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Segment} segment
 * @param {Pattern} pattern
 */
function shardsOf({ shards }, pattern) {
  const first = shards.findLastIndex((bound) => !sortsBefore(pattern.folded, bound));
  return [...shards.keys()].filter((number) => number === first || patternMatches(pattern, shards[number]));
}

/**
 * The pairs of whole words that belong to the word at `position`: to the longer, or else the first.
 * @param {Term} term
 * @param {number} position
 */
function pairsOf(term, position) {
  return [position - 1, position].flatMap((start) => {
    const [first, second] = [term[start], term[start + 1]];
    if (!first || !second || first.isPrefix || second.isPrefix) return [];
    const owner = start + longestFirst([first, second])[0];
    return owner === position ? pairHash(first.folded, second.folded) : [];
  });
}
