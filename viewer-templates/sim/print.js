// Puts the banner's statements along the edge of every printed sheet.
//
// Both browsers repeat a fixed box on each sheet, and the page shrinks a little to make room for it.
// At the foot it would hide lines, since a browser slices what it cannot break (in Firefox, any grid)
// at the very end of the sheet. Firefox has no margin boxes, and Chromium's need margins.
/* exported stampOf */

/** Cautious figures for the stamp's type on a sheet held either way. They only decide how much room is made. */
const [LETTERS_IN_A_LINE, LINES_ON_A_SHEET] = [95, 42];
const PADDING_IN_LINES = 1.4;
/** In pixels: the strip of the window in which a site's bottom bar is looked for. */
const FOOT = 30;

/** Marks a link whose stored path must stay off the sheet. */
const STORED_LINK = "data-sim-stored-link";

/**
 * A site's print style often spells each link out with `attr(href)`, which would give a stored path
 * as the site's own address. Styles from file:// cannot be read, so these are the links that would
 * lose nothing that the screen shows, other than that path.
 */
function storedLinks() {
  return [...document.querySelectorAll(":any-link")].filter((link) => {
    const href = link.getAttributeNode("href")?.value ?? "#";
    if (href.startsWith("#") || !URL.canParse(href, location.href)) return false;
    if (!new URL(href, location.href).href.startsWith(ROOT)) return false;
    const { content } = getComputedStyle(link, "::after");
    return content === "none" || content.includes("attr(href)") || content.includes(href);
  });
}

/**
 * What was fixed or absolute now goes by the body. So the body must not be empty, and needs room
 * at its end for a bottom bar.
 * @param {number} scale
 */
function printStyle(scale) {
  const bar = footHeightUnder(new DOMRect(0, innerHeight - FOOT, innerWidth, FOOT));
  const isRightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  // The stamp takes the edge at which lines start, since a wide page overflows the other.
  const [origin, inset] = isRightToLeft ? ["calc(100% - 100vw)", "0 0 0 auto"] : ["100vw", "0 auto 0 0"];
  return `@media print {
    sim-banner { --sim-stamp-inset: ${inset}; }
    :root { transform: none !important; perspective: none !important; will-change: auto !important; contain: none !important; }
    :root > :is(body, frameset) { scale: ${scale} !important; transform-origin: ${origin} 0 !important; }
    :where(body) { min-height: 90vh; }
    ${bar ? `body { padding-bottom: ${bar}px !important; }` : ""}
    @layer { [${STORED_LINK}]::after { content: none !important; } }
    ::backdrop { display: none !important; }
  }`;
}

/**
 * @param {Element} host
 * @param {HTMLElement[]} paragraphs
 */
function stampOf(host, paragraphs) {
  const lines = paragraphs.reduce((sum, { textContent }) => sum + Math.ceil(textContent.length / LETTERS_IN_A_LINE), PADDING_IN_LINES);
  const style = element("style");
  /** @type {Element[]} */
  let links = [];
  addEventListener("beforeprint", () => {
    links = storedLinks();
    for (const link of links) link.toggleAttribute(STORED_LINK, true);
    style.textContent = printStyle(Math.max(0.5, 1 - lines / LINES_ON_A_SHEET));
    host.append(style);
  });
  addEventListener("afterprint", () => {
    style.remove();
    for (const link of links) link.removeAttribute(STORED_LINK);
  });
  return element("div", { class: "printed", lang: SITE.language, dir: "auto" }, ...paragraphs);
}
