// The differences between two texts: lines first, then words within the lines that differ.
/* exported changedPassages, compareTexts, runsOf, markedPassage */

/** Beyond this many edits, what is left is shown as replaced whole. */
const MOST_EDITS = 3000;

/** @typedef {{isSame: boolean, old: string[], now: string[]}} Run */

/**
 * The positions at which a longest common subsequence has its items, by Myers' algorithm.
 * @param {string[]} old
 * @param {string[]} now
 * @returns {[number, number][]}
 */
function matches(old, now) {
  /** For each count of edits, how far each diagonal got. @type {Int32Array[]} */
  const rounds = [];
  /** @type {(edits: number, slot: number) => boolean} */
  const isInsertion = (edits, slot) => slot === 0 || (slot < edits && rounds[edits - 1][slot - 1] < rounds[edits - 1][slot]);
  /** @type {(edits: number, slot: number) => number} */
  const startOf = (edits, slot) =>
    edits === 0 ? 0 : isInsertion(edits, slot) ? rounds[edits - 1][slot] : rounds[edits - 1][slot - 1] + 1;

  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const reach = (rounds[edits] = new Int32Array(edits + 1));
    for (let slot = 0; slot <= edits; slot++) {
      const diagonal = 2 * slot - edits;
      let x = startOf(edits, slot);
      while (x < old.length && old[x] === now[x - diagonal]) x++;
      reach[slot] = x;
      if (x < old.length || x - diagonal < now.length) continue;
      /** @type {[number, number][]} */
      const pairs = [];
      for (; edits >= 0; edits--) {
        for (x = rounds[edits][slot] - 1; x >= startOf(edits, slot); x--) pairs.push([x, x - 2 * slot + edits]);
        if (edits > 0 && !isInsertion(edits, slot)) slot--;
      }
      return pairs.reverse();
    }
  }
  return [];
}

/**
 * @param {string[]} old
 * @param {string[]} now
 */
function runsOf(old, now) {
  /** @type {Run[]} */
  const runs = [];
  let [x, y] = [0, 0];
  for (const [i, j] of [...matches(old, now), [old.length, now.length]]) {
    if (i > x || j > y) runs.push({ isSame: false, old: old.slice(x, i), now: now.slice(y, j) });
    if (i === old.length) break;
    if (!runs.at(-1)?.isSame) runs.push({ isSame: true, old: [], now: [] });
    runs[runs.length - 1].now.push(now[j]);
    [x, y] = [i + 1, j + 1];
  }
  return runs;
}

/**
 * Words with the space after them. Scripts that use no spaces go by character.
 * @param {string[]} lines
 */
function wordsOf(lines) {
  const word = /[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]|\s|[^\s\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]+/g;
  return lines.join("\n").match(word) ?? [];
}

/**
 * Changed lines with their edits marked. Edits with only a space between them are one.
 * @param {Run} lines
 */
function markedPassage(lines) {
  const passage = element("p", { class: "passage" });
  let [removed, added] = ["", ""];
  const flush = () => {
    if (removed) passage.append(element("del", {}, removed));
    if (added) passage.append(element("ins", {}, added));
    [removed, added] = ["", ""];
  };
  const runs = runsOf(wordsOf(lines.old), wordsOf(lines.now));
  for (const [position, run] of runs.entries()) {
    const text = run.now.join("");
    if (!run.isSame || (text === " " && position > 0 && position < runs.length - 1)) {
      removed += run.isSame ? text : run.old.join("");
      added += text;
    } else {
      flush();
      passage.append(text);
    }
  }
  flush();
  return passage;
}

/**
 * @param {string[]} old
 * @param {string[]} now
 */
function changedPassages(old, now) {
  return runsOf(old, now).flatMap((run) => (run.isSame ? [] : markedPassage(run)));
}

/**
 * The whole of the newer text with its edits marked, and long unchanged stretches folded.
 * @param {string[]} old
 * @param {string[]} now
 */
function compareTexts(old, now) {
  const runs = runsOf(old, now);
  /** @param {string[]} lines */
  const plain = (lines) => (lines.length ? [element("p", { class: "same" }, lines.join("\n"))] : []);
  const parts = runs.flatMap((run, position) => {
    if (!run.isSame) return markedPassage(run);
    const [head, tail] = [position > 0 ? 1 : 0, run.now.length - (position < runs.length - 1 ? 1 : 0)];
    if (tail - head < 3) return plain(run.now);
    const summary = element("summary", {}, say("compare.unchanged-lines", { count: tail - head }));
    const folded = element("details", {}, summary, ...plain(run.now.slice(head, tail)));
    return [...plain(run.now.slice(0, head)), folded, ...plain(run.now.slice(tail))];
  });
  return { parts, count: runs.filter((run) => !run.isSame).length };
}
