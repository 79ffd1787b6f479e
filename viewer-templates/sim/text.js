// Giving a page's text to the comparison that framed it, since on file:// one page cannot read another.
/* exported FRAMER, blocksOf, postText */

const BLOCKS = new Set(
  `address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup
  option p plaintext pre search section select summary table td text textarea th tr ul xmp`.split(/\s+/),
);
const UNSEEN = new Set(["script", "style", "template", "title", "noframes", "noembed", "iframe"]);

/** The origin of a comparison that may frame this page. On a web server no other site may, and none can frame a file. */
const FRAMER = location.protocol === "file:" ? "*" : location.origin;

/**
 * The text of each block that has some, and the nodes that it is in.
 * @param {Document} page
 */
function blocksOf(page) {
  /** @type {Text[][]} */
  const blocks = [[]];
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Text) blocks[blocks.length - 1].push(node);
    if (!(node instanceof Element) || UNSEEN.has(node.localName)) return;
    if (node.localName === "noscript" && page.defaultView) return;
    const isBlock = BLOCKS.has(node.localName);
    if (isBlock) blocks.push([]);
    node.childNodes.forEach(read);
    if (isBlock) blocks.push([]);
  };
  read(page.documentElement);
  const textOf = (/** @type {Text[]} */ nodes) => nodes.map(({ data }) => data).join("").replace(/\s+/g, " ").trim();
  return blocks.map((nodes) => ({ nodes, text: textOf(nodes) })).filter(({ text }) => text);
}

/**
 * The title, then one line for each block.
 * @param {Document} page
 */
function linesOf(page) {
  return [page.title, ...blocksOf(page).map(({ text }) => text)].filter(Boolean);
}

/** The page is read as it was captured: nothing in it runs or loads. */
function postText() {
  haltParser();
  whenParsed(() => {
    const source = document.contentType === "text/html" && document.querySelector("plaintext")?.textContent;
    const page = source ? new DOMParser().parseFromString(`<!doctype html>${source}`, "text/html") : document;
    parent.postMessage({ simText: linesOf(page) }, FRAMER);
  });
}
