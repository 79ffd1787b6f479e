// Ranges of bodies, and the files that come in parts because no pack holds them.
/* exported receivePart, contentOf, contentInParts */

/** By place. A browser may keep the blobs on disk. @type {Map<string, PartedFile & {parts: Blob[]}>} */
const partedFiles = new Map();

/** @type {(file: PartedFile, number: number, base64: string) => void} */
function receivePart(file, number, base64) {
  const parts = partedFiles.get(file.place)?.parts ?? [];
  parts[number] = new Blob([bytesOf({ base64 })]);
  partedFiles.set(file.place, { ...file, parts });
}

/** The name is the place's FNV-1a hash. @type {(place: string, number: number) => string} */
function partAddress(place, number) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(place)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  const name = hash.toString(16).padStart(16, "0");
  return `${SIM.root}_viewer/replay/parts/${name[15]}/${name}-${number}.js`;
}

/**
 * The bytes that a request selects, by RFC 9110, section 14. As it allows, several ranges get the whole.
 * @param {number} size
 * @param {number} status
 * @param {Headers} asked
 * @returns {{start: number, end: number, status: number, headers: Record<string, string>}}
 */
function selection(size, status, asked) {
  if (status === 206) {
    // Only the start of the file was captured, so `size` is not the file's.
    const part = selection(size, 200, asked);
    const range = `bytes ${part.start}-${part.end - 1}/*`;
    return part.status === 416 ? { ...part, headers: {} } : { ...part, status, headers: { "content-range": range } };
  }
  if (status !== 200) return { start: 0, end: size, status, headers: {} };
  const headers = { "accept-ranges": "bytes" };
  const [, first, last] = /^bytes=(\d*)-(\d*)$/i.exec(asked.get("range") ?? "") ?? [];
  if (!(first || last) || (first && last && Number(last) < Number(first))) return { start: 0, end: size, status, headers };
  const start = first ? Number(first) : Math.max(size - Number(last), 0);
  const end = first && last ? Math.min(Number(last) + 1, size) : size;
  if (start >= end) return { start: 0, end: 0, status: 416, headers: { "content-range": `bytes */${size}` } };
  return { start, end, status: 206, headers: { ...headers, "content-range": `bytes ${start}-${end - 1}/${size}` } };
}

/** @type {(whole: Blob, status: number, asked: Headers) => Content} */
function contentOf(whole, status, asked) {
  const { start, end, ...rest } = selection(whole.size, status, asked);
  return { ...rest, blob: whole.slice(start, end, whole.type) };
}

/**
 * Loads only the first part and those that the request selects. A web server needs none.
 * @type {(place: string, asked: Headers, isHead?: boolean) => Task<Content | null>}
 */
function* contentInParts(place, asked, isHead) {
  if (location.protocol !== "file:") return null;
  yield* need(partAddress(place, 0));
  const file = partedFiles.get(place);
  if (!file) return null;
  const { parts, partSize, type } = file;
  const { start, end, status, headers } = selection(file.size, file.status, asked);
  if (isHead) return { status, headers: { ...headers, "content-length": `${end - start}` }, blob: new Blob([], { type }) };
  const slices = [];
  for (let number = Math.floor(start / partSize); number * partSize < end; number++) {
    yield* need(partAddress(place, number));
    if (!parts[number]) return null;
    slices.push(parts[number].slice(Math.max(start - number * partSize, 0), end - number * partSize));
  }
  return { status, headers, blob: new Blob(slices, { type }) };
}
