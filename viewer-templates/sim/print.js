// Puts the banner's statements at the foot of every printed sheet.
//
// Both browsers repeat a fixed box on each sheet, and scale a transformed body sheet by sheet. So
// the page shrinks a little to make room, wherever its parts are positioned. Margin boxes would
// not do: Firefox has none, and Chromium drops them when a reader prints with no margins.
/* exported stampOf */

/** Cautious figures for the stamp's type on the short side of a sheet. They only decide how much room is made. */
const [LETTERS_IN_A_LINE, LINES_ON_A_SHEET] = [88, 42];
const PADDING_IN_LINES = 1.4;
/** In pixels: the strip of the window in which a site's bottom bar is looked for. */
const FOOT = 30;

/**
 * What was fixed or absolute now goes by the body. So the body must not be empty, and needs room
 * at its end for a bottom bar.
 * @param {number} scale
 */
function printStyle(scale) {
  const bar = footHeightUnder(new DOMRect(0, innerHeight - FOOT, innerWidth, FOOT));
  return `@media print {
    :root > :is(body, frameset) { scale: ${scale} !important; transform-origin: 50% 0 !important; }
    :where(body) { min-height: 90vh; }
    ${bar ? `body { padding-bottom: ${bar}px !important; }` : ""}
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
  addEventListener("beforeprint", () => {
    style.textContent = printStyle(Math.max(0.5, 1 - lines / LINES_ON_A_SHEET));
    host.append(style);
  });
  addEventListener("afterprint", () => style.remove());
  return element("div", { class: "printed", lang: SITE.language, dir: "auto" }, ...paragraphs);
}
