// Where this script finds itself, and making elements in any page, XHTML included.
// Archived text only ever enters a page as text nodes and attribute values.
/* exported TAG, ROOT, QUERY, NONCE, webAddressIn, replaceState, setAttribute, element, runScript, writeScript, whenParsed, haltParser */

const TAG = /** @type {HTMLScriptElement} */ (document.currentScript);
// In a drawing, the element is SVG's and has an `href`.
const ROOT = new URL("..", TAG.src || new URL(TAG.getAttribute("href") ?? "", location.href)).href;
const QUERY = new URLSearchParams(location.search);
/** Marks the scripts that still run when the page's own are turned off. */
const NONCE = Math.random().toString(36).slice(2);

// A page may replace any of these once its own scripts run.
const createElement = document.createElementNS.bind(document, "http://www.w3.org/1999/xhtml");
const write = document.write.bind(document);
const replaceState = history.replaceState.bind(history);
const { setAttribute } = Element.prototype;

/**
 * The URL in a parameter of this page's query, if it is one of the web.
 * @param {string} name
 */
function webAddressIn(name) {
  const url = QUERY.get(name) ?? "";
  return /^https?:/.test(url) && URL.canParse(url) ? url : undefined;
}

/** @type {MakeElement} */
const element = (name, attributes = {}, ...children) => {
  const made = /** @type {HTMLElementTagNameMap[typeof name]} */ (createElement(name));
  for (const [attribute, value] of Object.entries(attributes)) setAttribute.call(made, attribute, value);
  made.append(...children.flatMap((child) => child || []));
  return made;
};

/**
 * Settles when the script has run or has failed to load.
 * @param {string} src
 * @returns {Promise<unknown>}
 */
function runScript(src) {
  const script = element("script", { src, nonce: NONCE });
  return new Promise((done) => {
    script.onload = script.onerror = done;
    (document.head ?? document.documentElement).append(script);
  }).finally(() => script.remove());
}

/**
 * Runs a script before the parser goes on, and then perhaps some code. XHTML allows no such thing,
 * so there the parser does not wait.
 * @param {string} src
 * @param {boolean} [thenResume]
 */
function writeScript(src, thenResume) {
  if (document.contentType !== "text/html" || document.readyState !== "loading") {
    runScript(src).then(() => thenResume && SIM.resume());
    return;
  }
  const quoted = src.replaceAll("&", "&amp;").replaceAll('"', "%22");
  write(`<script nonce="${NONCE}" src="${quoted}"></script>`);
  if (thenResume) write(`<script nonce="${NONCE}">document.currentScript.remove();SIM.resume()</script>`);
}

/** @param {() => void} action */
function whenParsed(action) {
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", action, { once: true });
  else action();
}

/** Has the parser take the rest of the page as hidden text, so that none of it shows or runs. */
function haltParser() {
  if (document.contentType === "text/html" && document.readyState === "loading") write("<plaintext hidden>");
}
