// What a word is, and when two are the same. These are the rules of `src/document/words.rs`.
/* exported wordsOf, utf8, sortsBefore */

const INVISIBLE = String.raw`\xAD\u0640\u200C-\u200F\u2060\uFEFF\p{Variation_Selector}`;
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
/** Greek, Hebrew and Arabic are also written without their marks. */
const OPTIONAL_MARKS = /(?!\p{M})([\u0370-\u03FF\u0590-\u06FF])\p{M}+/gu;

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
  const cased = word.replace(INVISIBLES, "").normalize("NFKD").replace(OPTIONAL_MARKS, "$1").normalize("NFC").toLowerCase().toUpperCase().toLowerCase();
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
