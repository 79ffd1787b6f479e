// Keeps the banner off what a site pins to the foot of the window, which no scrolling brings clear.
//
// Such a part is moved by an animation that never ends, so the page's markup and styles stay as they are.
/* exported footHeightUnder, keepClear */

/** In pixels: less than the smallest button that sites float in a corner. */
const PROBE_SPACING = 40;
const LOOK_AGAIN_MS = 250;

/**
 * The page's elements at a point, and all that hold them.
 * @param {Document | ShadowRoot} tree
 * @param {number} x
 * @param {number} y
 * @param {Set<Element>} found
 */
function collectAt(tree, x, y, found) {
  for (const hit of tree.elementsFromPoint(x, y)) {
    if (hit.localName === "sim-banner" || hit.getRootNode() !== tree) continue;
    for (let part = /** @type {Element | null} */ (hit); part && !found.has(part); part = part.parentElement) found.add(part);
    if (hit.shadowRoot) collectAt(hit.shadowRoot, x, y, found);
  }
}

/** @param {DOMRect} area */
function partsUnder({ left, right, top, bottom }) {
  /** @type {Set<Element>} */
  const found = new Set();
  for (let x = left + 1; x < right; x += PROBE_SPACING) {
    for (const y of [top + 1, bottom - 2]) collectAt(document, x, y, found);
  }
  return [...found];
}

/** @param {Element} part */
function isPinned(part) {
  const { position, bottom } = getComputedStyle(part);
  return position === "fixed" || (position === "sticky" && bottom !== "auto");
}

/**
 * How far up the site's own bars reach from the foot of an area. What fills half the window is no bar.
 * @param {DOMRect} area
 */
function footHeightUnder(area) {
  const heights = partsUnder(area).filter(isPinned).map((part) => area.bottom - part.getBoundingClientRect().top);
  return Math.max(0, ...heights.filter((height) => height < innerHeight / 2));
}

/**
 * Moves a part above the bar, if it would otherwise stay under it.
 * @param {Element} part
 * @param {DOMRect} bar
 */
function lift(part, bar) {
  const { top, bottom, height } = part.getBoundingClientRect();
  const { position } = getComputedStyle(part);
  const canScroll = ![document.documentElement, document.body].some((it) => it && /hidden|clip/.test(getComputedStyle(it).overflowY));
  // An application that fills the window has its own bar at its foot.
  if (Math.abs(top) < 1 && Math.abs(bottom - bar.bottom) < 1 && (position === "fixed" || !canScroll)) {
    const cap = { minHeight: "0px", maxHeight: `${height - bar.height}px`, boxSizing: "border-box" };
    return part.animate([cap, cap], { fill: "forwards" });
  }
  if (!isPinned(part)) return undefined;
  const rise = { [position === "fixed" ? "marginBottom" : "bottom"]: `${bar.height}px` };
  return part.animate([rise, rise], { fill: "forwards", composite: "add" });
}

/**
 * An open banner moves the page's parts. A closed one leaves the page alone, and moves its own tab.
 * @param {HTMLElement} bar
 * @param {HTMLElement} tab
 */
function keepClear(bar, tab) {
  /** @type {Map<Element, Animation>} */
  const lifts = new Map();
  let isDue = false;
  const look = () => {
    isDue = false;
    if (bar.hidden) {
      tab.style.bottom = "";
      tab.style.bottom = `${footHeightUnder(tab.getBoundingClientRect())}px`;
      return;
    }
    const box = bar.getBoundingClientRect();
    for (const part of partsUnder(box)) {
      const animation = lifts.has(part) ? undefined : lift(part, box);
      if (animation) lifts.set(part, animation);
    }
  };
  const lookSoon = () => {
    if (!isDue) setTimeout(look, LOOK_AGAIN_MS);
    isDue = true;
  };
  const putBack = () => {
    for (const animation of lifts.values()) animation.cancel();
    lifts.clear();
  };
  const startOver = () => (putBack(), look());
  new ResizeObserver(startOver).observe(bar);
  addEventListener("resize", () => matchMedia("print").matches || startOver(), true);
  addEventListener("beforeprint", putBack);
  for (const type of ["load", "scroll", "transitionend", "animationend", "afterprint"]) addEventListener(type, lookSoon, true);
  new MutationObserver(lookSoon).observe(document, { subtree: true, childList: true, attributeFilter: ["class", "style", "hidden", "open"] });
}
