// Shows what is held where a page offers what is not: in pages that were stored before the import
// saw to that, and in pictures that scripts put together.
//
// Attribute nodes are used throughout, since a page's scripts are shown original addresses.
/* exported mendEmbeds, withHeldImages, withImageUrls, CANDIDATE */

const CANDIDATE = /([^\s,]\S*[^\s,]|[^\s,])(\s+[^,]*|,*)/g;
const IMAGE_SET = /(image-set\()((?:"[^"]*"|'[^']*'|\((?:"[^"]*"|'[^']*'|[^"'()])*\)|[^"'()])*)\)/gi;
const IMAGE_OPTION = /(?:"[^"]*"|'[^']*'|\((?:"[^"]*"|'[^']*'|[^"'()])*\)|[^"'(),])+/g;

/** @type {(link: string) => boolean} */
const isUnheld = (link) => /_viewer\/(go\.html\?embed=|not-captured)/.test(link);

/** The URL that a link which leads nowhere stands for, if it says. @param {string} link */
function embedIn(link) {
  return new URLSearchParams(/_viewer\/(?:go\.html|not-captured)(\?embed=[^\s"')#]*)/.exec(link)?.[1]).get("embed");
}

/**
 * Lists a held file as the stand-in for links that lead nowhere.
 * @param {string[]} unheld
 * @param {string} held
 */
async function noteOffered(unheld, held) {
  const path = URL.canParse(held, location.href) && storedAt(new URL(held, location.href).href)?.path;
  const life = path ? await loaded(() => lifeOf(keyOfPath(path))).catch(() => []) : [];
  for (const asked of unheld.map(embedIn)) if (asked) noteStandIn(asked, life.at(-1)?.url ?? held);
}

/** @type {Sim["withImageUrls"]} */
function withImageUrls(css) {
  const spell = (/** @type {string} */ option) => option.replace(/^(\s*)("[^"]*"|'[^']*')/, "$1url($2)");
  return css.replace(IMAGE_SET, (_, start, /** @type {string} */ inside) => `${start}${inside.replace(IMAGE_OPTION, spell)})`);
}

/** @type {Sim["withHeldImages"]} */
function withHeldImages(css) {
  return css.replace(IMAGE_SET, (whole, start, /** @type {string} */ inside) => {
    const options = inside.match(IMAGE_OPTION) ?? [];
    const held = options.filter((option) => !isUnheld(option));
    if (!held.length || held.length === options.length) return whole;
    noteOffered(options.filter(isUnheld), /^\s*(?:url\(\s*)?["']?([^"')\s]*)/i.exec(held[0])?.[1] ?? "");
    return `${start}${held.join(",")})`;
  });
}

/**
 * @param {Element} owner
 * @param {string} name
 * @param {string} [value] None removes it.
 */
function setStored(owner, name, value) {
  const attribute = owner.getAttributeNode(name);
  if (attribute && value) attribute.value = value;
  else if (attribute) owner.removeAttributeNode(attribute);
  else if (value) owner.setAttributeNode(Object.assign(document.createAttribute(name), { value }));
}

/** @param {HTMLImageElement} image */
function setsOf(image) {
  const sources = image.parentElement?.localName === "picture" ? image.parentElement.querySelectorAll("source") : [];
  return [image, ...sources].map((owner) => ({ owner, candidates: [...(owner.getAttributeNode("srcset")?.value ?? "").matchAll(CANDIDATE)] }));
}

/**
 * Takes what is not held out of a picture. Returns whether that leaves the browser something new to try.
 * @param {HTMLImageElement} image
 */
function offerHeld(image) {
  const [sets, src] = [setsOf(image), image.getAttributeNode("src")?.value ?? ""];
  const links = [src, ...sets.flatMap(({ candidates }) => candidates.map(([, link]) => link))].filter(Boolean);
  const held = links.find((link) => !isUnheld(link) && !link.startsWith("data:"));
  if (!held || !links.some(isUnheld)) return false;
  // What a script has set is known only to the runtime for scripts.
  const setByScript = isUnheld(src) && !embedIn(src) ? [`${RESOLVER}?embed=${encodeURIComponent(image.src)}`] : [];
  for (const { owner, candidates } of sets) {
    const kept = candidates.filter(([, link]) => !isUnheld(link));
    if (kept.length < candidates.length) setStored(owner, "srcset", kept.map(([, link, rest]) => link + rest.replace(/^,+/, "")).join(", "));
  }
  if (isUnheld(src)) setStored(image, "src", image.hasAttribute("srcset") ? undefined : held);
  noteOffered([...setByScript, ...links.filter(isUnheld)], held);
  return true;
}

/**
 * The file that stands in for a link to the resolver, if there is one.
 * @param {string} link
 */
async function standInFor(link) {
  const url = embedIn(link);
  if (!url || !URL.canParse(url)) return undefined;
  const lookUp = () => !traceOf(url, SIM.date, undefined, SIM.brought).step && traceAlike(url, SIM.date, SIM.brought, true);
  const trace = await loaded(lookUp).catch(() => undefined);
  const found = trace && foundBy(trace);
  if (found) noteStandIn(url, found.url);
  return found ? found.href : undefined;
}

/** @param {Event} event */
async function mendImage(event) {
  const image = event.target;
  if (!(image instanceof HTMLImageElement)) return;
  const failed = currentSourceOf(image);
  if (!isUnheld(failed)) return;
  // The page's own handlers would hide a picture that is about to show.
  if (offerHeld(image)) return event.stopImmediatePropagation();
  const href = await standInFor(failed);
  if (!href || currentSourceOf(image) !== failed) return;
  for (const { owner } of setsOf(image)) setStored(owner, "srcset");
  setStored(image, "src", href);
}

function mendStyles() {
  const styled = [...document.querySelectorAll('[style*="image-set(" i]')].map((owner) => owner.getAttributeNode("style"));
  for (const node of [...styled, ...[...document.querySelectorAll("style")].map((sheet) => sheet.firstChild)]) {
    const css = node?.nodeValue ?? "";
    const mended = isUnheld(css) ? withHeldImages(css) : css;
    if (node && mended !== css) node.nodeValue = mended;
  }
  for (const sheet of document.querySelectorAll("link[rel~=stylesheet i]")) {
    standInFor(sheet.getAttributeNode("href")?.value ?? "").then((href) => href && setStored(sheet, "href", href));
  }
}

function mendEmbeds() {
  addEventListener("error", mendImage, true);
  whenParsed(mendStyles);
}
