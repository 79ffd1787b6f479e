// SHA-256 (FIPS 180-4) of input that comes in pieces. The browser's own takes only a whole buffer.
/* exported Sha256 */

const BLOCK_BYTES = 64;
const PRIMES = Array.from({ length: 310 }, (_, index) => index + 2).filter((number, _, all) =>
  all.every((divisor) => divisor >= number || number % divisor !== 0),
);

/**
 * The first 32 bits of the fraction of a root, which is how the standard defines its constants.
 * It is worked out in whole numbers, since browsers may round `Math.cbrt` as they like.
 * @param {number} prime
 * @param {bigint} degree
 */
function fractionOfRoot(prime, degree) {
  let root = 0n;
  for (let bit = 1n << 36n; bit > 0n; bit >>= 1n) {
    if ((root | bit) ** degree <= BigInt(prime) << (32n * degree)) root |= bit;
  }
  return Number(BigInt.asIntN(32, root));
}

const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => fractionOfRoot(prime, 3n));
const FIRST_STATE = Int32Array.from(PRIMES.slice(0, 8), (prime) => fractionOfRoot(prime, 2n));
const SCHEDULE = new Int32Array(64);

/**
 * Works one block into the state. The rotations are spelled out, which is faster than calls.
 * @param {Int32Array} state
 * @param {DataView} input
 * @param {number} offset
 */
function compress(state, input, offset) {
  const words = SCHEDULE;
  for (let t = 0; t < 16; t++) words[t] = input.getInt32(offset + 4 * t);
  for (let t = 16; t < 64; t++) {
    const x = words[t - 15], y = words[t - 2];
    const sigma0 = ((x >>> 7) | (x << 25)) ^ ((x >>> 18) | (x << 14)) ^ (x >>> 3);
    const sigma1 = ((y >>> 17) | (y << 15)) ^ ((y >>> 19) | (y << 13)) ^ (y >>> 10);
    words[t] = (((sigma1 + words[t - 7]) | 0) + ((sigma0 + words[t - 16]) | 0)) | 0;
  }
  let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (let t = 0; t < 64; t++) {
    const sum1 = ((e >>> 6) | (e << 26)) ^ ((e >>> 11) | (e << 21)) ^ ((e >>> 25) | (e << 7));
    const sum0 = ((a >>> 2) | (a << 30)) ^ ((a >>> 13) | (a << 19)) ^ ((a >>> 22) | (a << 10));
    const first = (h + sum1 + (g ^ (e & (f ^ g))) + ROUND_CONSTANTS[t] + words[t]) | 0;
    const second = (sum0 + ((a & b) | (c & (a | b)))) | 0;
    h = g; g = f; f = e; e = (d + first) | 0;
    d = c; c = b; b = a; a = (first + second) | 0;
  }
  state[0] += a; state[1] += b; state[2] += c; state[3] += d;
  state[4] += e; state[5] += f; state[6] += g; state[7] += h;
}

class Sha256 {
  #state = FIRST_STATE.slice();
  /** The start of a block that the next piece will complete. */
  #rest = new Uint8Array(BLOCK_BYTES);
  #length = 0;

  /** @param {Uint8Array} piece */
  update(piece) {
    const held = this.#length % BLOCK_BYTES;
    this.#length += piece.length;
    let offset = 0;
    if (held > 0) {
      offset = BLOCK_BYTES - held;
      this.#rest.set(piece.subarray(0, offset), held);
      if (piece.length < offset) return;
      compress(this.#state, new DataView(this.#rest.buffer), 0);
    }
    const input = new DataView(piece.buffer, piece.byteOffset, piece.length);
    for (; offset + BLOCK_BYTES <= piece.length; offset += BLOCK_BYTES) compress(this.#state, input, offset);
    this.#rest.set(piece.subarray(offset));
  }

  /** Ends the input, and gives its digest in hexadecimal. */
  finish() {
    const padding = new Uint8Array(BLOCK_BYTES - ((this.#length + 8) % BLOCK_BYTES) + 8);
    padding[0] = 0x80;
    new DataView(padding.buffer).setBigUint64(padding.length - 8, BigInt(this.#length) * 8n);
    this.update(padding);
    return Array.from(this.#state, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
  }
}
