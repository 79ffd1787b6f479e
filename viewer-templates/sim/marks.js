// Marking edits in a page that the side-by-side view has framed. Highlights leave the page's own nodes as they are.

/**
 * A range over a stretch of a block's text, in which each run of white space counts once.
 * @param {Text[]} nodes
 * @param {[number, number]} span
 */
function rangeIn(nodes, [start, end]) {
  const range = new Range();
  let [position, wasSpace] = [0, true];
  for (const node of nodes) {
    for (let offset = 0; offset < node.length && position < end; offset++) {
      const isSpace = /\s/.test(node.data[offset]);
      if (isSpace && wasSpace) continue;
      wasSpace = isSpace;
      if (position++ === start) range.setStart(node, offset);
      if (position > start) range.setEnd(node, offset + 1);
    }
  }
  return range;
}

/** @param {Marks} marks */
function showMarks({ edits, current, isOld }) {
  /** @type {Map<string, ReturnType<typeof blocksOf>>} */
  const byText = new Map();
  for (const block of blocksOf(document)) {
    if (!byText.get(block.text)?.push(block)) byText.set(block.text, [block]);
  }
  /** @type {(line: MarkedLine, spans?: [number, number][]) => Range[]} */
  const rangesOf = ({ text, repeat, spans: own }, spans = own) => {
    // The title is a line of the comparison, but no block of the page.
    const block = byText.get(text)?.[repeat - Number(text === document.title)];
    return block ? spans.map((span) => rangeIn(block.nodes, span)) : [];
  };
  const ranges = edits.map((lines) => lines.flatMap((line) => rangesOf(line)));
  CSS.highlights?.set(isOld ? "sim-removed" : "sim-added", ranges.flat().reduce((all, range) => all.add(range), new Highlight()));
  CSS.highlights?.set("sim-current", ranges[current].reduce((all, range) => all.add(range), new Highlight()));
  const [first] = [...ranges[current], ...edits[current].flatMap((line) => rangesOf(line, [[0, 1]]))];
  if (first) reveal(first);
  const isShown = Boolean(first?.getClientRects().length) || edits[current].every(({ spans }) => !spans.length);
  parent.postMessage({ simShown: isShown }, FRAMER);
}

if (QUERY.has("sim-marks") && window !== top) {
  // Pages that dislike frames hide themselves until they have the whole window.
  whenParsed(() => {
    const isHidden = (/** @type {CSSStyleDeclaration} */ it) => it.display === "none" || it.visibility !== "visible" || it.opacity === "0";
    const hidden = [document.documentElement, document.body].filter((own) => own && isHidden(getComputedStyle(own)));
    for (const own of hidden) own.style.cssText += ";display:block!important;visibility:visible!important;opacity:1!important";
    document.head.append(element("style", {}, `::highlight(sim-removed){background:#ffc9c4;color:#6d120e}
      ::highlight(sim-added){background:#b9f0cd;color:#0b4425}::highlight(sim-current){text-decoration:underline 3px}`));
  });
  addEventListener("message", ({ source, origin, data }) => {
    if (source === parent && [origin, "*"].includes(FRAMER) && data?.simMarks) showMarks(data.simMarks);
  });
}
