// Two versions as they looked, with their edits marked in both. `sim/marks.js` is the frames' end of it.
/* exported sideBySide, editsBetween */

/** @typedef {{passage: HTMLElement, sides: [MarkedLine[], MarkedLine[]]}} Edit */

/**
 * The lines of one side of a passage, each with the stretches that the other side lacks.
 * @param {HTMLElement} passage
 * @param {"del" | "ins"} own
 */
function markedLines(passage, own) {
  /** @type {MarkedLine[]} */
  const lines = [{ text: "", repeat: 0, spans: [] }];
  for (const piece of passage.childNodes) {
    if (piece instanceof Element && piece.localName !== own) continue;
    for (const [position, text] of (piece.textContent ?? "").split("\n").entries()) {
      if (position > 0) lines.push({ text: "", repeat: 0, spans: [] });
      const line = lines[lines.length - 1];
      if (text && piece instanceof Element) line.spans.push([line.text.length, line.text.length + text.length]);
      line.text += text;
    }
  }
  return lines.filter(({ text }) => text);
}

/**
 * @param {string[]} old
 * @param {string[]} now
 * @returns {Edit[]}
 */
function editsBetween(old, now) {
  /** How often each side has had each line so far. @type {Map<string, number>[]} */
  const seen = [new Map(), new Map()];
  /** @type {(side: number, line: MarkedLine) => MarkedLine} */
  const counted = (side, line) => {
    const repeat = seen[side].get(line.text) ?? 0;
    seen[side].set(line.text, repeat + 1);
    return { ...line, repeat };
  };
  /** The line above places an edit on the side that has none of its own. @type {MarkedLine[][]} */
  let above = [[], []];
  return runsOf(old, now).flatMap((run) => {
    if (run.isSame) {
      above = [0, 1].map((side) => run.now.map((text) => counted(side, { text, repeat: 0, spans: [] })).slice(-1));
      return [];
    }
    const passage = markedPassage(run);
    const [removed, added] = [markedLines(passage, "del"), markedLines(passage, "ins")].map((lines, side) =>
      lines.length ? lines.map((line) => counted(side, line)) : above[side],
    );
    return { passage, sides: /** @type {Edit["sides"]} */ ([removed, added]) };
  });
}

/** @param {Step} step */
function exhibit(step) {
  const [href, date] = [SIM.linkTo(step, step.at), SIM.formatDate(step.from)];
  const title = say("compare.version", { date });
  const src = /html/.test(step.type) ? `${href}&sim-marks` : href;
  return element(
    "figure",
    {},
    element("figcaption", {}, element("a", { href }, say("compare.open", { date })), " ", element("span", { role: "status" })),
    step.type.startsWith("image/") && element("img", { src: href, alt: title }),
    // The sandbox keeps a page that dislikes frames from taking over the window.
    /html|^text\/plain$/.test(step.type) && element("iframe", { src, title, sandbox: "allow-scripts allow-same-origin" }),
  );
}

/**
 * Buttons that step through the edits in both frames.
 * @param {HTMLElement[]} figures
 * @param {Edit[]} edits
 */
function stepper(figures, edits) {
  const [place, quoted] = [element("b", { id: "place", role: "status" }), element("div", { class: "quoted", tabindex: "0" })];
  let current = 0;
  const tellers = figures.map((figure, side) => {
    const frame = figure.querySelector("iframe");
    /** @type {() => Marks} */
    const marks = () => ({ edits: edits.map(({ sides }) => sides[side]), current, isOld: side === 0 });
    const tell = () => frame?.contentWindow?.postMessage({ simMarks: marks() }, "*");
    frame?.addEventListener("load", tell);
    addEventListener("message", ({ source, data }) => {
      if (source !== frame?.contentWindow || data?.simShown === undefined) return;
      figure.querySelector("[role=status]")?.replaceChildren(data.simShown ? "" : say("compare.out-of-sight"));
    });
    return tell;
  });
  /** @param {number} by */
  const step = (by) => {
    current = (current + by + edits.length) % edits.length;
    place.textContent = say("compare.position", { number: current + 1, count: edits.length });
    quoted.replaceChildren(edits[current].passage);
    for (const tell of tellers) tell();
  };
  const [previous, next] = [say("compare.previous"), say("compare.next")].map((label) => element("button", { class: "button quiet" }, label));
  [previous.onclick, next.onclick] = [() => step(-1), () => step(1)];
  step(0);
  return element("div", { class: "stepper" }, previous, place, next, quoted);
}

/**
 * @param {Step} from
 * @param {Step} to
 * @param {Edit[]} edits
 */
function sideBySide(from, to, edits) {
  const figures = [exhibit(from), exhibit(to)];
  return element("div", { class: "side-by-side" }, edits.length > 0 && stepper(figures, edits), element("div", { class: "pair" }, ...figures));
}
