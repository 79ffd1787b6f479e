// Addresses as people read them, as in `src/viewer/templates.rs`.
/* exported readable */

/**
 * The letters of one label of a host name, by RFC 3492. Browsers only offer the other direction.
 * @param {string} encoded What follows `xn--`.
 */
function fromPunycode(encoded) {
  const split = encoded.lastIndexOf("-");
  const letters = [...encoded.slice(0, Math.max(split, 0))];
  const digits = [...encoded.slice(split + 1)].map((digit) => (parseInt(digit, 36) + 26) % 36);
  let [code, place, bias, damping] = [128, 0, 72, 700];
  while (digits.length) {
    let delta = 0;
    for (let [weight, level] = [1, 36]; ; level += 36) {
      const digit = digits.shift() ?? 0;
      const threshold = Math.min(Math.max(level - bias, 1), 26);
      delta += digit * weight;
      if (digit < threshold) break;
      weight *= 36 - threshold;
    }
    const length = letters.length + 1;
    code += Math.floor((place + delta) / length);
    place = (place + delta) % length;
    letters.splice(place++, 0, String.fromCodePoint(code));
    let scaled = Math.floor(delta / damping);
    scaled += Math.floor(scaled / length);
    for (bias = 0; scaled > 455; bias += 36) scaled = Math.floor(scaled / 35);
    bias += Math.floor((36 * scaled) / (scaled + 38));
    damping = 2;
  }
  return letters.join("");
}

/**
 * What `decode` makes of a piece, if that is only letters, digits and hyphens.
 * @param {string} piece
 * @param {(piece: string) => string} decode
 */
function asLetters(piece, decode) {
  try {
    const decoded = decode(piece);
    return /^[\p{L}\p{N}\p{M}-]+$/u.test(decoded) && !/\p{DI}/u.test(decoded) ? decoded : piece;
  } catch {
    return piece;
  }
}

/** @type {Sim["readable"]} */
function readable(url) {
  const label = (/** @type {string} */ piece) => asLetters(piece, () => fromPunycode(piece.slice(4)));
  return url
    .replace(/^(\w+:\/\/|\/\/)?[^/?#]*/, (host) => host.replace(/(?<=^|[./])xn--[a-z\d-]+/g, label))
    .replace(/%[c-f][\da-f](%[89ab][\da-f])+/gi, (letter) => asLetters(letter, decodeURIComponent));
}
