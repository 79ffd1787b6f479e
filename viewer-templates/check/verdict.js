// The result, as the reader sees and prints it. Names of files only ever enter the page as text.
/* exported element, refusalOf, verdictOf */

/** The lists that are shown, in order. */
const LISTS = /** @type {const} */ (["altered", "missing", "added", "unreadable", "outside", "bag", "ignored"]);

/**
 * @param {string} name
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, value);
  made.append(...children);
  return made;
}

/**
 * Spells out the characters by which one name could pass for another, or for two.
 * @param {string} path
 */
function visible(path) {
  return path.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (it) => `<U+${it.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`);
}

/**
 * @param {"intact" | "changed" | "unproven"} outcome
 * @param {string[]} sentences
 */
function headline(outcome, sentences) {
  const heading = element("h2", { tabindex: "-1" }, say(`check.verdict.${outcome}`));
  return element("div", { class: "verdict", "data-outcome": outcome }, heading, ...sentences.map((it) => element("p", {}, it)));
}

/**
 * @param {string} folder
 * @param {string[]} hashes
 */
function facts(folder, hashes) {
  const now = new Date().toLocaleString(SITE.language, { dateStyle: "long", timeStyle: "long" });
  const row = (/** @type {string} */ term, /** @type {(Node | string)[]} */ ...values) => [
    element("dt", {}, term),
    element("dd", {}, ...values),
  ];
  return element(
    "dl",
    {},
    ...row(say("check.fact.folder"), element("bdi", {}, visible(folder))),
    ...row(say("check.fact.hash"), ...hashes.map((hash) => element("code", {}, hash))),
    ...row(say("check.fact.time"), now),
  );
}

/**
 * @param {typeof LISTS[number]} kind
 * @param {string[]} paths
 */
function listOf(kind, paths) {
  const list = element("ul", { dir: "ltr" });
  for (const path of paths.sort()) list.append(element("li", {}, visible(path)));
  const heading = element("h3", {}, `${say(`check.list.${kind}`)} (${formatNumber(paths.length)})`);
  return element("section", { "data-list": kind }, heading, list);
}

/**
 * @param {Refusal} refusal
 * @param {string} folder
 * @param {string[]} hashes
 */
function refusalOf(refusal, folder, hashes) {
  const sentences = [say(`check.refusal.${refusal}`, { file: PAGE.manifest }), say("check.nothing-checked")];
  return [headline("unproven", sentences), facts(folder, hashes)];
}

/**
 * @param {Findings} findings
 * @param {string} folder
 * @param {Manifest} manifest
 */
function verdictOf(findings, folder, { hash, root, digests }) {
  const { altered, missing, added, unreadable, outside, same } = findings;
  // Safari lists no hidden file, which looks the same as a copy that left them behind.
  const isHidden = (/** @type {string} */ path) => /(^|\/)\./.test(path.slice(root.length));
  const seen = [same, altered, added, unreadable, findings.ignored].flat();
  const unlisted = seen.some(isHidden) ? 0 : missing.filter(isHidden).length;
  const isChanged = altered.length + added.length + missing.length > unlisted;
  const isProven = same.length === digests.size && outside.length === 0;
  const outcome = isChanged ? "changed" : isProven ? "intact" : "unproven";

  const tally = { count: same.length, total: formatNumber(digests.size) };
  const sentences = [outcome === "intact" ? say("check.all-same", tally) : say("check.some-same", tally)];
  const checked = visible(`${folder}/${root}`.replace(/\/$/, ""));
  if (unlisted > 0) sentences.push(say("check.no-hidden"));
  if (unreadable.length > 0) sentences.push(say("check.try-again"));
  if (outside.length > 0) sentences.push(say("check.only-inside", { folder: checked }));
  const lists = LISTS.filter((kind) => findings[kind].length > 0).map((kind) => listOf(kind, findings[kind]));
  return [headline(outcome, sentences), facts(checked, [hash]), ...lists];
}
