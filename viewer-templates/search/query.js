// What to search for. This is the syntax of `src/search/query.rs`.
/* exported parseQuery, piecesOf, phrasesOf, patternMatches, longestFirst */

const MOST_CHARACTERS = 2000;
const QUOTES = /["\u201C\u201D\u201E\xAB\xBB\u300C\u300D]/;

/**
 * Words and "quoted phrases", as they were typed.
 * @param {string} typed
 * @returns {Piece[]}
 */
function piecesOf(typed) {
  return typed.split(QUOTES).flatMap((piece, position) => {
    const isQuoted = position % 2 === 1;
    return (isQuoted ? [piece.trim()] : piece.split(/\p{White_Space}/u)).map((text) => ({ text, isQuoted }));
  });
}

/** @param {string} typed */
function phrasesOf(typed) {
  return piecesOf(typed).map(({ text }) => text).filter((text) => wordsOf(text).length > 0);
}

/**
 * Throws a message for the reader if there are no words, or too many.
 * @param {string} typed
 * @returns {Term[]}
 */
function parseQuery(typed) {
  if ([...typed].length > MOST_CHARACTERS) throw new Error(SIM.say("search.too-long", { count: MOST_CHARACTERS }));
  const terms = phrasesOf(typed).map((phrase) => wordsOf(phrase).map(({ folded, end }) => ({ folded, isPrefix: phrase[end] === "*" })));
  if (terms.length === 0) throw new Error(SIM.say("search.no-words"));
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
