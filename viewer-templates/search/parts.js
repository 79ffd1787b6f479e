// Loading the parts of an index, and reading their bytes. `src/search/index/` writes them.
/* exported loadParts, unpack, textOf, linesOf, readShard, postingsIn, readPack, readRevisions, readRows, readStandings, pairHash, mayHavePair */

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
 * Rows of a page, a snapshot and a number.
 * @param {Uint8Array} bytes
 */
function readRows(bytes) {
  const rows = [];
  for (let cursor = new Cursor(bytes), page = 0; !cursor.isDone; ) {
    rows.push([(page += cursor.number()), cursor.number(), cursor.number()]);
  }
  return rows;
}

/** @param {Uint8Array} bytes */
function readStandings(bytes) {
  const cursor = new Cursor(bytes);
  /** @type {PageStanding[]} */
  const table = linesOf(cursor.field()).map((line) => JSON.parse(line));
  return readRows(bytes.subarray(cursor.at)).map(([page, snapshot, line]) => ({ page, snapshot, standing: table[line] }));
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
