// The digest of a file of any size, in bounded memory.
/* exported digestOf */

/** Up to this size a file is read whole, and hashed by the browser, which is faster. */
const WHOLE_BYTES = 8 << 20;
const PIECE_BYTES = 1 << 20;

/**
 * @param {Blob} file
 * @param {(bytes: number) => void} [advance] Told of each piece that is done.
 */
async function digestOf(file, advance = () => {}) {
  // A page that came over plain HTTP has no `crypto.subtle`.
  if (file.size <= WHOLE_BYTES && crypto.subtle) {
    const digest = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
    advance(file.size);
    return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  }
  const hasher = new Sha256();
  // Slices, since a stream may read ahead of us without limit.
  for (let offset = 0; offset < file.size; offset += PIECE_BYTES) {
    const piece = new Uint8Array(await file.slice(offset, offset + PIECE_BYTES).arrayBuffer());
    hasher.update(piece);
    advance(piece.length);
  }
  return hasher.finish();
}
