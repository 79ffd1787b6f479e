(() => {
'use strict';
// What a word is, and when two are the same. These are the rules of `src/document/words.rs`.
/* exported wordsOf, isAscii, utf8, sortsBefore */

const INVISIBLE = String.raw`\xAD\u200C-\u200F\u2060\uFEFF\p{Variation_Selector}`;
const ATTACHED = String.raw`[\p{M}\u1160-\u11FF\uFF9E\uFF9F${INVISIBLE}]`;
const LETTER = String.raw`[\p{Alphabetic}\p{N}]`;
const UNSPACED =
  String.raw`[\u0E00-\u0EFF\u1000-\u109F\u1100-\u115F\u1780-\u17FF\u3000-\u9FFF` +
  String.raw`\uAC00-\uD7FF\uF900-\uFAFF\uFF66-\uFFDC\u{20000}-\u{3FFFF}]`;
const WORD = new RegExp(
  `(?=${LETTER})(?!${ATTACHED})(?:${UNSPACED}${ATTACHED}*|(?:[a-zA-Z0-9]+|${ATTACHED}|(?!${UNSPACED})${LETTER})+)`,
  "gu",
);
const ASCII_WORD = /[a-zA-Z0-9]+/g;
const INVISIBLES = new RegExp(`[${INVISIBLE}]`, "gu");

/** @param {string} text */
function isAscii(text) {
  return !/[\u0080-\uFFFF]/.test(text);
}

/**
 * @param {string} text
 * @returns {Word[]}
 */
function wordsOf(text) {
  return Array.from(text.matchAll(isAscii(text) ? ASCII_WORD : WORD), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    folded: fold(word),
  }));
}

/** @param {string} word */
function fold(word) {
  if (isAscii(word)) return word.toLowerCase();
  const cased = word.replace(INVISIBLES, "").normalize("NFKC").toLowerCase().toUpperCase().toLowerCase();
  // JavaScript gives a word's last sigma its own form, and Rust's letter-by-letter casing does not.
  return cased.replaceAll("\u03C2", "\u03C3").normalize("NFC").replaceAll("i\u0307", "i");
}

/** @param {string} text */
function utf8(text) {
  return new TextEncoder().encode(text);
}

/**
 * The index is in the order of UTF-8 bytes, which is not quite that of `<`.
 * @param {string} a
 * @param {string} b
 */
function sortsBefore(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) < (b.codePointAt(at) ?? -1);
}
// What to search for. This is the syntax of `src/search/query.rs`.
/* exported parseQuery, patternMatches, longestFirst, underPath, decodePercents */

const MOST_CHARACTERS = 2000;
const QUOTES = /["\u201C\u201D\u201E\xAB\xBB\u300C\u300D]/;

/**
 * Words and "quoted phrases". Throws a message for the reader if there are none, or too many.
 * @param {string} text
 * @returns {Term[]}
 */
function parseQuery(text) {
  if ([...text].length > MOST_CHARACTERS) throw new Error(`A search may have at most ${MOST_CHARACTERS} characters.`);
  const phrases = text.split(QUOTES).flatMap((piece, position) => (position % 2 ? piece : piece.split(/\p{White_Space}/u)));
  const terms = phrases
    .map((phrase) => wordsOf(phrase).map(({ folded, end }) => ({ folded, isPrefix: phrase[end] === "*" })))
    .filter((term) => term.length > 0);
  if (terms.length === 0) throw new Error("Type at least one letter or digit. Punctuation is not searched.");
  return terms;
}

/**
 * @param {Pattern} pattern
 * @param {string} folded
 */
function patternMatches(pattern, folded) {
  return pattern.isPrefix ? folded.startsWith(pattern.folded) : folded === pattern.folded;
}

/**
 * The positions of a term's words.
 * @param {Term} term
 */
function longestFirst(term) {
  const lengths = term.map(({ folded }) => utf8(folded).length);
  return [...term.keys()].sort((a, b) => lengths[b] - lengths[a]);
}

/**
 * A test of whether a page's key is under a path as someone typed it.
 * @param {string} typed
 * @param {string} site
 * @returns {(key: string) => boolean}
 */
function underPath(typed, site) {
  const plain = decodePercents(typed.trim()).toLowerCase();
  const [start, ...rest] = plain.replace(/^.*?:\/\/[^/]*/, "").split("/");
  const isRoot = start === "" || (start === site && rest.length > 0);
  const path = `/${(isRoot ? rest : [start, ...rest]).join("/")}`;
  return (key) => decodePercents(key).toLowerCase().startsWith(path);
}

/** @param {string} text */
function decodePercents(text) {
  return text.replace(/(?:%[0-9a-f]{2})+/gi, (escapes) =>
    textOf(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16))),
  );
}
// Which pages had something at which snapshots, as in `src/search/postings.rs`.
// A list is sorted by page and snapshot, and has a posting wherever a page's weight changes.
/* exported weightOf, allOf, anyOf, inOrder, groupBy */

/**
 * @param {number} count
 * @param {number} [titleWords] The length of the title, if the text occurs in it.
 */
function weightOf(count, titleWords) {
  if (titleWords !== undefined) return titleWords <= 4 ? 7 : titleWords <= 8 ? 6 : 5;
  return count <= 1 ? count : count <= 7 ? 2 : 3;
}

/** @param {Posting[][]} lists */
function allOf(lists) {
  return combine(lists, (a, b) => (a && b ? a + b : 0));
}

/** @param {Posting[][]} lists */
function anyOf(lists) {
  return combine(lists, Math.max);
}

/**
 * @param {Posting} a
 * @param {Posting} b
 */
function inOrder(a, b) {
  return a.page - b.page || a.snapshot - b.snapshot;
}

/**
 * @param {Posting[][]} lists
 * @param {(a: number, b: number) => number} weigh
 * @returns {Posting[]}
 */
function combine(lists, weigh) {
  if (lists.length < 2) return lists[0] ?? [];
  const half = lists.length >> 1;
  const left = combine(lists.slice(0, half), weigh);
  const right = combine(lists.slice(half), weigh);
  const combined = [];
  let [l, r, currentPage, leftWeight, rightWeight, last] = [0, 0, 0, 0, 0, 0];
  while (l < left.length || r < right.length) {
    const order = l === left.length ? 1 : r === right.length ? -1 : inOrder(left[l], right[r]);
    const { page, snapshot } = order <= 0 ? left[l] : right[r];
    if (page !== currentPage) leftWeight = rightWeight = last = 0;
    if (order <= 0) leftWeight = left[l++].weight;
    if (order >= 0) rightWeight = right[r++].weight;
    const weight = weigh(leftWeight, rightWeight);
    if (weight !== last) combined.push({ page, snapshot, weight });
    currentPage = page;
    last = weight;
  }
  return combined;
}

/**
 * The groups are in the order of their first items.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @returns {Item[][]}
 */
function groupBy(items, keyOf) {
  /** @type {Map<unknown, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
// Loading the parts of an index, and reading their bytes. `src/search/index/` writes them.
/* exported loadParts, unpack, textOf, linesOf, readShard, postingsIn, readPack, readRevisions, readDelays, pairHash, mayHavePair */

/** @type {WeakMap<object, string[]>} */
const delivered = new WeakMap();
window.simSearchParts = (parts) => void delivered.set(document.currentScript ?? {}, parts);

/**
 * The parts in a file, or nothing if it cannot be read.
 * @param {string} src
 * @returns {Promise<string[] | undefined>}
 */
async function loadParts(src) {
  const script = SIM.element("script", { src });
  await new Promise((done) => {
    script.onload = script.onerror = done;
    document.head.append(script);
  });
  script.remove();
  return delivered.get(script);
}

/** @param {string} part Gzip in Base64. */
async function unpack(part) {
  const binary = atob(part);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {Uint8Array} bytes */
function textOf(bytes) {
  return DECODER.decode(bytes);
}

/** @param {Uint8Array} bytes */
function linesOf(bytes) {
  return textOf(bytes).split("\n").slice(0, -1);
}

class Cursor {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }

  number() {
    for (let number = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      number += (byte & 127) * scale;
      if (!(byte & 128)) return number;
    }
  }

  field() {
    const length = this.number();
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

/**
 * @param {Uint8Array} bytes
 * @returns {Shard}
 */
function readShard(bytes) {
  const cursor = new Cursor(bytes);
  return { words: linesOf(cursor.field()), postings: cursor.field(), filter: cursor.field() };
}

/**
 * The words of a shard that match, with their postings.
 * @param {Shard} shard
 * @param {Segment} segment
 * @param {Pattern} pattern
 */
function postingsIn(shard, { first, last }, pattern) {
  const fields = new Cursor(shard.postings);
  const found = [];
  for (const word of shard.words) {
    const field = fields.field();
    if (!patternMatches(pattern, word)) continue;
    const postings = [];
    for (let cursor = new Cursor(field), page = 0; !cursor.isDone; ) {
      const number = cursor.number();
      page += number >>> 3;
      postings.push({ page, snapshot: first + (first < last ? cursor.number() : 0), weight: number & 7 });
    }
    found.push({ word, postings });
  }
  return found;
}

/**
 * @param {Uint8Array} bytes
 * @returns {Pack}
 */
function readPack(bytes) {
  const cursor = new Cursor(bytes);
  const pack = { table: linesOf(cursor.field()), records: new Map() };
  for (let page = 0; !cursor.isDone; ) pack.records.set((page += cursor.number()), cursor.field());
  return pack;
}

/**
 * @param {Pack} pack
 * @param {number} page
 * @returns {Revision[]}
 */
function readRevisions({ table, records }, page) {
  const cursor = new Cursor(records.get(page) ?? new Uint8Array());
  const revisions = [];
  while (!cursor.isDone) {
    const [snapshot, url] = [cursor.number(), textOf(cursor.field())];
    const runs = [];
    for (let count = cursor.number(); count > 0; count--) {
      const first = cursor.number();
      runs.push({ isKept: first % 2 === 1, start: first >>> 1, end: (first >>> 1) + cursor.number() });
    }
    revisions.push({ snapshot, url, runs, table });
  }
  return revisions;
}

/**
 * For each revision: its page, its snapshot, and the seconds until it came into effect.
 * @param {Uint8Array} bytes
 */
function readDelays(bytes) {
  const delays = [];
  for (let cursor = new Cursor(bytes), page = 0; !cursor.isDone; ) {
    delays.push([(page += cursor.number()), cursor.number(), cursor.number()]);
  }
  return delays;
}

/**
 * @param {string} first
 * @param {string} second
 */
function pairHash(first, second) {
  const [a, b] = [first, second].map((word) => utf8(word).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5));
  return mix(mix(a) ^ b);
}

/**
 * Asks the shard's Bloom filter. An empty one rules nothing out.
 * @param {Shard} shard
 * @param {number} pair
 * @param {number} pack
 */
function mayHavePair({ filter }, pair, pack) {
  const bits = [0, 1, 2].map((probe) => mix(mix(pair + pack) + probe) % (8 * filter.length));
  return filter.length === 0 || bits.every((bit) => (filter[bit >>> 3] >> (bit & 7)) & 1);
}

/** @param {number} hash */
function mix(hash) {
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}
// One site's index: which file holds what, and what its shards say of a term.
// It follows `src/search/index/` and `src/search/answer/candidates.rs`.
/* exported SiteIndex */

const FORMAT = 1;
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
  }

  /** Learns how long after its snapshot's id each revision came into effect. */
  async loadDelays() {
    const segments = this.manifest.segments.filter(({ timed }) => timed);
    const parts = await Promise.all(segments.map((segment) => this.part(segment, "times", 3, readDelays)));
    for (const [page, snapshot, delay] of parts.flat()) {
      this.delays.set(page, (this.delays.get(page) ?? new Map()).set(snapshot, delay));
    }
  }

  /** The key of every page, by its number. */
  async keys() {
    return (await Promise.all(this.manifest.segments.map((segment) => this.part(segment, "keys", 0, linesOf)))).flat();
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
    const isOneFile = shards.length === 1 && packs.length === 1;
    const file = `_viewer/search/${first}-${last}${isOneFile ? "" : `-${name}`}.js`;
    const load = () => loadParts(this.root + file);
    return this.keep(`${file} ${name}`, async () => {
      try {
        const parts = await (isOneFile ? this.keep(file, load) : load());
        return read(await unpack(parts?.[isOneFile ? position : 0] ?? ""));
      } catch (cause) {
        const cure = "Copy the archive again, or ask its keeper to run simarc reindex.";
        throw new Error(`The search is incomplete: ${this.manifest.site}/${file} is missing or damaged. ${cure}`, { cause });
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
// Finds a term in a page's text, as `src/search/answer/matching.rs` does.
// A phrase may run on from one line to the next, but not from the title into the body.
/* exported Matcher, textAfter */

/** No count of occurrences above this has a greater weight. */
const MOST_COUNTED = 8;

/** @typedef {{text: string, mayHaveAnchor: boolean, words?: Word[]}} Line */

/**
 * The text after a revision. Each line that it adds goes through `make`.
 * @template Item
 * @param {Item[]} before
 * @param {Revision} revision
 * @param {(line: string) => Item} make
 */
function applyRevision(before, { runs, table }, make) {
  const after = [];
  for (const { isKept, start, end } of runs) {
    for (let line = start; line < end; line++) after.push(isKept ? before[line] : make(table[line]));
  }
  return after;
}

/** @param {Revision[]} history */
function textAfter(history) {
  return history.reduce((text, revision) => applyRevision(text, revision, String), /** @type {string[]} */ ([]));
}

/** Looks for a term's longest word, and from there at the words on either side. */
class Matcher {
  /** @param {Term} term */
  constructor(term) {
    const [longest] = longestFirst(term);
    this.before = term.slice(0, longest).reverse();
    this.anchor = term[longest];
    this.after = term.slice(longest + 1);
    // Only a line with the anchor's letters, or with letters that may fold to them, can have it.
    const letters = this.anchor.folded.replace(/[^a-z0-9]/g, "[^]");
    this.hint = new RegExp(`${letters}|[\\u0080-\\uFFFF]`, "i");
  }

  /**
   * When, and how prominently, the page with this history had the term.
   * @param {number} page
   * @param {Revision[]} history
   * @returns {Posting[]}
   */
  postings(page, history) {
    const postings = [];
    /** @type {Line[]} */
    let text = [];
    let last = 0;
    for (const revision of history) {
      text = applyRevision(text, revision, (line) => this.line(line));
      const isInTitle = this.matches(text.slice(0, 1), 1).length > 0;
      const weight = isInTitle ? weightOf(1, wordsIn(text[0]).length) : weightOf(this.matches(text.slice(1), MOST_COUNTED).length);
      if (weight !== last) postings.push({ page, snapshot: revision.snapshot, weight });
      last = weight;
    }
    return postings;
  }

  /**
   * Where the term is in one piece of text, at most so many times.
   * @param {string} text
   * @param {number} most
   * @returns {Span[]}
   */
  spans(text, most) {
    return this.matches([this.line(text)], most).map(({ first, last }) => ({ start: first.word.start, end: last.word.end }));
  }

  /**
   * @param {string} text
   * @returns {Line}
   */
  line(text) {
    return { text, mayHaveAnchor: this.hint.test(text), words: undefined };
  }

  /**
   * The first and last word of each match.
   * @param {Line[]} text
   * @param {number} most
   */
  matches(text, most) {
    const found = [];
    for (let line = 0; line < text.length; line++) {
      if (!text[line].mayHaveAnchor) continue;
      for (const [position, word] of wordsIn(text[line]).entries()) {
        const last = patternMatches(this.anchor, word.folded) && follow(text, line, position, 1, this.after);
        const first = last && follow(text, line, position, -1, this.before);
        if (first && found.push({ first, last }) === most) return found;
      }
    }
    return found;
  }
}

/** @param {Line} line */
function wordsIn(line) {
  return (line.words ??= wordsOf(line.text));
}

/**
 * The word that matches the last of `patterns`, if the words from a position on match them in turn.
 * @param {Line[]} text
 * @param {number} line
 * @param {number} position
 * @param {1 | -1} step
 * @param {Pattern[]} patterns
 */
function follow(text, line, position, step, patterns) {
  let words = wordsIn(text[line]);
  for (const pattern of patterns) {
    for (position += step; !words[position]; position = step > 0 ? 0 : words.length - 1) {
      line += step;
      if (!text[line]) return undefined;
      words = wordsIn(text[line]);
    }
    if (!patternMatches(pattern, words[position].folded)) return undefined;
  }
  return { line, word: words[position] };
}
// Answers a query from the indexes of some sites, as `src/search/answer/` does.
/* exported findHits, shownAt, pagesByDate, describe */

/** How many packs are fetched while one is being checked. */
const READ_AHEAD = 1;
const CHARACTERS_BEFORE = 90;
const CHARACTERS_AFTER = 150;

/**
 * Gives the hits in batches, the most promising first, each with the share of the work then done.
 * @param {SiteIndex[]} indexes
 * @param {Term[]} terms
 * @param {string} path
 * @returns {AsyncGenerator<{hits: Hit[], done: number}>}
 */
async function* findHits(indexes, terms, path) {
  const candidates = (await Promise.all(indexes.map((index) => candidatesIn(index, terms, path)))).flat();
  if (terms.every((term) => term.length === 1)) {
    yield { hits: candidates, done: 1 };
    return;
  }
  const matchers = terms.map((term) => new Matcher(term));
  candidates.sort((a, b) => b.relevance - a.relevance);
  const batches = groupBy(candidates, ({ index, page }) => index.homeOf(page));
  for (const [position, batch] of batches.entries()) {
    const histories = Promise.all(batch.map(({ index, page }) => index.history(page)));
    const [ahead] = batches[position + READ_AHEAD] ?? [];
    // If it fails, it does so again in its turn.
    ahead?.index.history(ahead.page).catch(() => {});
    const hits = (await histories).flatMap((history, number) => {
      const { index, page } = batch[number];
      const postings = allOf(matchers.map((matcher) => matcher.postings(page, history)));
      return postings.length > 0 ? hitOf(index, postings) : [];
    });
    yield { hits, done: (position + 1) / batches.length };
  }
}

/**
 * @param {SiteIndex} index
 * @param {Term[]} terms
 * @param {string} path
 */
async function candidatesIn(index, terms, path) {
  const postings = allOf(await Promise.all(terms.map((term) => index.candidates(term))));
  if (postings.length > 0) await index.loadDelays();
  const hits = groupBy(postings, ({ page }) => page).map((own) => hitOf(index, own));
  if (!path) return hits;
  const [keys, isUnder] = [await index.keys(), underPath(path, index.manifest.site)];
  return hits.filter(({ page }) => isUnder(keys[page]));
}

/**
 * @param {SiteIndex} index
 * @param {Posting[]} postings Those of one page.
 * @returns {Hit}
 */
function hitOf(index, postings) {
  const [ids, { page }] = [index.manifest.snapshots, postings[0]];
  const delays = index.delays.get(page) ?? new Map();
  const timed = (/** @type {number} */ snapshot) => ({ at: ids[snapshot], from: ids[snapshot] + (delays.get(snapshot) ?? 0) });
  const revised = new Set([...delays.keys(), ...postings.map(({ snapshot }) => snapshot)]);
  const revisions = [...revised].sort((a, b) => a - b).map(timed);
  const lastSeen = (/** @type {number} */ id) => Math.max(id, revisions.findLast(({ at }) => at <= id)?.from ?? 0);
  /** @type {Hit["periods"]} */
  const periods = [];
  let relevance = 0;
  for (const { snapshot, weight } of postings) {
    const period = periods.at(-1);
    if (!period || period.gone) periods.push({ first: timed(snapshot), last: lastSeen(ids[ids.length - 1]) });
    else if (weight === 0) Object.assign(period, { last: lastSeen(ids[snapshot - 1]), gone: timed(snapshot) });
    relevance = Math.max(relevance, weight);
  }
  return { index, page, relevance, revisions, periods };
}

/**
 * The snapshot whose revision is shown: the one in effect at the date asked for, or else the first with the text.
 * Nothing if the page is not known to have had the text at that date.
 * @param {Hit} hit
 * @param {number | undefined} time
 */
function shownAt({ index: { manifest }, revisions, periods }, time) {
  if (time === undefined) return periods[0].first.at;
  const id = SIM.stepAt(revisions, time, SIM.wholeAt(time, manifest.snapshots))?.at ?? -1;
  const isCovered = time < (manifest.unindexed[0] ?? Infinity);
  return isCovered && periods.some(({ first, gone }) => first.at <= id && id < (gone?.at ?? Infinity)) ? id : undefined;
}

/**
 * For the date of every snapshot, how many pages had the text.
 * @param {SiteIndex[]} indexes
 * @param {Hit[]} hits
 */
function pagesByDate(indexes, hits) {
  const dates = indexes.flatMap(({ manifest }) => manifest.snapshots).sort((a, b) => a - b);
  const gains = new Map(dates.map((date) => [date, 0]));
  for (const { first, gone } of hits.flatMap(({ periods }) => periods)) {
    gains.set(first.at, (gains.get(first.at) ?? 0) + 1);
    if (gone) gains.set(gone.at, (gains.get(gone.at) ?? 0) - 1);
  }
  let pages = 0;
  return Array.from(gains, ([date, gain]) => ({ date, pages: (pages += gain) }));
}

/**
 * A hit's URL, title and the text around its first match, at one snapshot.
 * @param {Hit} hit
 * @param {number} id
 * @param {Matcher[]} matchers
 */
async function describe({ index, page }, id, matchers) {
  const history = (await index.history(page)).filter(({ snapshot }) => index.manifest.snapshots[snapshot] <= id);
  const [title, ...body] = textAfter(history);
  const url = history.findLast((revision) => revision.url)?.url ?? "";
  const [match] = matchers.flatMap((matcher) => matcher.matches(body.map((line) => matcher.line(line)), 1));
  const offsetOf = (/** @type {number} */ line) => body.slice(0, line).reduce((sum, text) => sum + text.length + 1, 0);
  const start = match ? offsetOf(match.first.line) + match.first.word.start : 0;
  const end = match ? offsetOf(match.last.line) + match.last.word.end : 0;
  return { url, title, snippet: excerpt(body.join(" "), start, end) };
}

/**
 * Cuts at spaces where there are any near, and never inside a character.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function excerpt(text, start, end) {
  let before = text.slice(Math.max(0, start - CHARACTERS_BEFORE), start);
  let after = text.slice(end, end + CHARACTERS_AFTER);
  if (before.length < start) before = before.replace(/^(?:\S{0,30} |\p{Surrogate})?/u, "\u2026 ");
  if (end + after.length < text.length) after = after.replace(/(?: \S{0,30}|\p{Surrogate})?$/u, " \u2026");
  return before + text.slice(start, end) + after;
}
// The chart and the rows of results. Archived and typed text enters only as text nodes.
/* exported chartOf, rowOf, counted */

const { element } = SIM;
/** With more dates than this, bars have no labels and are left out of the tab order. */
const MOST_LABELLED = 8;
const MOST_PERIODS_SHOWN = 4;
const MOST_MARKS = 50;

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
function counted(count, one, many) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * A bar for each date. It links to the same search at that date.
 * @param {{date: number, pages: number}[]} counts
 * @param {number | undefined} time The date that the search is narrowed to.
 */
function chartOf(counts, time) {
  const most = counts.reduce((greatest, { pages }) => Math.max(greatest, pages), 1);
  const chosen = counts.findLast(({ date }) => date <= (time ?? -1));
  const isLabelled = counts.length <= MOST_LABELLED;
  const bars = counts.map((count) => {
    const query = new URLSearchParams(location.search);
    query.set("at", String(count.date));
    const label = `${SIM.formatDate(count.date)}: ${counted(count.pages, "page", "pages")}`;
    const bar = element("span", { class: count.pages ? "filled" : "empty", style: `--share: ${count.pages / most}` });
    const link = element("a", { href: `?${query}`, title: label }, bar);
    if (count === chosen) link.setAttribute("aria-current", "date");
    if (!isLabelled) link.tabIndex = -1;
    else {
      link.prepend(element("b", {}, count.pages.toLocaleString("en")));
      link.append(element("small", {}, SIM.formatDate(count.date)));
    }
    return link;
  });
  const ends = [counts[0], counts[counts.length - 1]].map(({ date }) => element("small", {}, SIM.formatDate(date)));
  return element(
    "figure",
    { class: "card frequency" },
    element("figcaption", { class: "muted" }, "Pages with this text at each crawl", !isLabelled && `, at most ${most.toLocaleString("en")}`),
    element("div", { class: isLabelled ? "columns labelled" : "columns" }, ...bars),
    !isLabelled && element("div", { class: "ends" }, ...ends),
  );
}

/**
 * @param {Hit} hit
 * @param {number} id The snapshot whose version is shown.
 * @param {Matcher[]} matchers
 * @param {number} [date] The one that the search is narrowed to.
 */
async function rowOf(hit, id, matchers, date = id) {
  const { url, title, snippet } = await describe(hit, id, matchers);
  /** @type {(page: string, time: number, ...content: Content[]) => HTMLElement} */
  const link = (page, time, ...content) =>
    element("a", { href: `${hit.index.root}_viewer/${page}?url=${encodeURIComponent(url)}&sim=${time}` }, ...content);
  const dated = (/** @type {number} */ time) => link("go.html", time, SIM.formatDate(time));
  const periods = hit.periods.map(({ first, last, gone }, position) =>
    element(
      "li",
      {},
      element("span", {}, SIM.say(position === 0 ? "search.first-seen" : "search.seen-again"), " ", dated(first.from)),
      element("span", {}, SIM.say("search.last-seen"), " ", dated(last)),
      element("span", { class: gone ? "gone" : "standing" }, gone ? SIM.say("search.gone", { date: SIM.formatDate(gone.from) }) : SIM.say("search.still-there")),
    ),
  );
  const between = periods.length > MOST_PERIODS_SHOWN ? periods.splice(1, periods.length - 2) : [];
  if (between.length > 0) {
    const summary = element("summary", {}, `${between.length} periods in between`);
    periods.splice(1, 0, element("li", {}, element("details", {}, summary, element("ol", { class: "periods" }, ...between))));
  }
  return element(
    "li",
    {},
    element("h3", { dir: "auto" }, link("go.html", date, ...marked(title || fileNameOf(url), matchers))),
    element("p", { class: "address" }, element("span", { class: "url" }, url), link("history.html", date, "History")),
    snippet && element("p", { class: "snippet", dir: "auto" }, ...marked(snippet, matchers)),
    element("ol", { class: "periods" }, ...periods),
  );
}

/** @param {string} url */
function fileNameOf(url) {
  return decodePercents(url.split("?")[0].split("/").pop() || url);
}

/**
 * @param {string} text
 * @param {Matcher[]} matchers
 */
function marked(text, matchers) {
  const spans = matchers.flatMap((matcher) => matcher.spans(text, MOST_MARKS)).sort((a, b) => a.start - b.start);
  const pieces = [];
  let at = 0;
  for (const { start, end } of spans) {
    if (end <= at) continue;
    pieces.push(text.slice(at, start), element("mark", {}, text.slice(Math.max(at, start), end)));
    at = end;
  }
  return [...pieces, text.slice(at)];
}
// The search page. All that it shows follows from its address, so Back and bookmarks work.

const ROWS_AT_A_TIME = 10;
/** In an archive of more sites, a search of them all must be asked for. */
const MOST_SITES_BY_DEFAULT = 20;
const MILLISECONDS_BETWEEN_RENDERS = 250;
const ALL_SITES = "*";

const PARAMETERS = new URLSearchParams(location.search);
const parameter = (/** @type {string} */ name) => PARAMETERS.get(name)?.trim() ?? "";
const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (part(id));
const notice = (/** @type {string} */ text) => part("notices").append(element("p", { class: "notice" }, text));

/**
 * The date to narrow to: a snapshot's id, or the end of a day.
 * @param {SiteIndex[]} indexes
 */
function chosenTime(indexes) {
  const at = parameter("at");
  const time = /^\d{9,11}$/.test(at) ? Number(at) : SIM.endOfDay(at, indexes.flatMap(({ manifest }) => manifest.snapshots));
  if (at && !Number.isFinite(time)) throw new Error("Choose the date again. It could not be read.");
  return at ? time : undefined;
}

/** Offers the sites that lie beside this one, and gives the folders of those to search. */
async function chosenSites() {
  const own = { name: SIM.hostsAt(Infinity)[0], root: SIM.root };
  const others = (await SIM.otherSites()).map(({ name }) => ({ name, root: new URL(`../${name}/`, SIM.root).href }));
  const sites = [own, ...others];
  const asked = parameter("site") || (sites.length > MOST_SITES_BY_DEFAULT ? own.name : ALL_SITES);
  const named = sites.filter(({ name }) => name === asked);
  field("site").append(...sites.map(({ name }) => element("option", {}, name)));
  field("site").value = named[0]?.name ?? ALL_SITES;
  part("sites").hidden = others.length === 0;
  if (named.length === 0 && asked !== ALL_SITES) throw new Error(`This copy of the archive has no site ${asked}.`);
  return named.length > 0 ? named : sites;
}

/**
 * Opens the indexes, and tells the reader whatever they do not cover.
 * @param {{name: string, root: string}[]} sites
 */
async function openIndexes(sites) {
  const opened = await Promise.all(sites.map(({ root }) => SiteIndex.open(root).catch(() => undefined)));
  const lacking = sites.filter((_, position) => !opened[position]).map(({ name }) => name);
  const complaint = `Not searched, for lack of a search index: ${lacking.join(", ")}.`;
  if (lacking.length === sites.length) throw new Error(complaint);
  if (lacking.length > 0) notice(complaint);
  const indexes = opened.flatMap((index) => index ?? []);
  for (const { site, unindexed, unreadable, ignores } of indexes.map(({ manifest }) => manifest)) {
    if (unindexed.length > 0) notice(`Crawls of ${site} from ${SIM.formatDate(unindexed[0])} on were not searched: search was turned off.`);
    const limits = [
      unreadable > 0 && `${counted(unreadable, "document", "documents")} of ${site} could not be searched in full.`,
      ignores && `Text that the archivist chose to ignore on ${site}, such as a date stamp, is found only as the stored copy has it.`,
    ];
    part("limits").append(...limits.flatMap((limit) => (limit ? `${limit} ` : [])));
  }
  return indexes.sort((a, b) => (a.manifest.site < b.manifest.site ? -1 : 1));
}

/** The hits so far, and the part of the page that shows them. */
class Results {
  /**
   * @param {SiteIndex[]} indexes
   * @param {Term[]} terms
   * @param {number | undefined} time
   */
  constructor(indexes, terms, time) {
    this.indexes = indexes;
    this.matchers = terms.map((term) => new Matcher(term));
    this.time = time;
    /** @type {Hit[]} */
    this.hits = [];
    /** @type {Map<Hit, Promise<HTMLElement>>} */
    this.rows = new Map();
    this.wanted = Math.max(ROWS_AT_A_TIME, Number(parameter("show")) || 0);
    this.done = 0;
    this.rendering = Promise.resolve();
  }

  /** Renders take turns, so that a slow one cannot undo a later one. */
  render() {
    return (this.rendering = this.rendering.then(() => this.renderNow()));
  }

  async renderNow() {
    const listed = this.hits.filter((hit) => shownAt(hit, this.time) !== undefined);
    const byDate = parameter("sort") === "first" ? 1 : 0;
    listed.sort(
      (a, b) =>
        byDate * (a.periods[0].first.from - b.periods[0].first.from) ||
        b.relevance - a.relevance ||
        this.indexes.indexOf(a.index) - this.indexes.indexOf(b.index) ||
        a.page - b.page,
    );
    part("summary").textContent = this.summary(listed);
    if (this.hits.length > 0) part("chart").replaceChildren(chartOf(pagesByDate(this.indexes, this.hits), this.time));
    const list = part("hits");
    const shown = listed.slice(0, this.wanted);
    // One row at a time, so that the first shows before the text of the others is loaded.
    for (const [position, hit] of shown.entries()) {
      const pending = this.rows.get(hit) ?? rowOf(hit, shownAt(hit, this.time) ?? 0, this.matchers, this.time);
      this.rows.set(hit, pending);
      const row = await pending;
      if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
    }
    while (list.children.length > shown.length) list.lastElementChild?.remove();
    part("more").hidden = shown.length === listed.length;
  }

  /** @param {Hit[]} listed */
  summary(listed) {
    const pages = counted(listed.length, "page", "pages");
    if (this.done < 1) return `${pages} so far. Still searching, ${Math.floor(100 * this.done)}% done.`;
    const subject = listed.length > 0 ? pages : "No page";
    if (this.time !== undefined) return `${subject} had this text as of ${SIM.formatDate(this.time)}.`;
    if (listed.length === 0) return "No page had this text in any crawl that was searched.";
    const first = listed.reduce((earliest, { periods }) => Math.min(earliest, periods[0].first.from), Infinity);
    return `First seen on ${SIM.formatDate(first)}. ${subject} had this text.`;
  }
}

async function search() {
  for (const name of ["q", "path"]) field(name).value = parameter(name);
  field("sort").value = parameter("sort") === "first" ? "first" : "relevance";
  const time = chosenTime([]);
  if (time !== undefined) field("at").value = new Date(1000 * time).toISOString().slice(0, 10);
  const sites = await chosenSites();
  if (!parameter("q")) return field("q").focus();

  document.title = `${parameter("q")} \xB7 ${document.title}`;
  const terms = parseQuery(parameter("q"));
  part("summary").textContent = "Searching\u2026";
  const indexes = await openIndexes(sites);
  const results = new Results(indexes, terms, chosenTime(indexes));
  part("more").onclick = async () => {
    const next = part("hits").children.length;
    results.wanted += 2 * ROWS_AT_A_TIME;
    await results.render().catch(fail);
    part("hits").children[next]?.querySelector("a")?.focus();
  };
  let renderedAt = performance.now();
  for await (const { hits, done } of findHits(results.indexes, terms, parameter("path"))) {
    const areFirst = results.hits.length === 0 && hits.length > 0;
    Object.assign(results, { hits: results.hits.concat(hits), done });
    if (done < 1 && (areFirst || performance.now() - renderedAt > MILLISECONDS_BETWEEN_RENDERS)) {
      await results.render();
      renderedAt = performance.now();
    }
  }
  results.done = 1;
  await results.render();
}

/** @param {Error} error */
function fail(error) {
  part("summary").textContent = "";
  notice(error.message);
}

search()
  .catch(fail)
  .finally(() => part("results").setAttribute("aria-busy", "false"));
})();
