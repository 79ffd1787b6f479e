// Finds a term in a page's text, as `src/search/results/matching.rs` does.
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
