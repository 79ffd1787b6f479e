// What a reader is told of a URL that is missing because of the archivist, as in `src/history/purged.rs`,
// or because this is an exported copy.
/* exported whyTakenOut, oneDate, notInCopy */

/** @param {string} text */
async function digestOf(text) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * A sentence, if an amendment is why the site has no such key.
 * @param {string} key
 */
async function whyTakenOut(key) {
  const told = (/** @type {string} */ code) => say("missing.taken-out", { finding: SIM.findingOf({ code }) });
  for (const { salt, keys } of PURGED.removals) {
    // A browser has no digests for a page that came by plain HTTP.
    if (!isSecureContext) return say("missing.perhaps-removed");
    if (keys.includes(await digestOf(salt + key.split("#")[0]))) return told("removed");
  }
  return PURGED.marks.some((mark) => key.includes(mark)) ? told("redacted") : undefined;
}

function oneDate() {
  return say("copy.one-date", { date: SIM.formatDate(SIM.bundle?.date ?? SIM.date) });
}

/**
 * Why an exported copy has no file for an address. It knows nothing of what was left out of it.
 * @param {string} key
 * @param {Step | undefined} step
 */
function notInCopy(key, step) {
  const absence = step?.standing.absence;
  if (step?.movedTo) return qualified(say("copy.moved", { address: SIM.readable(step.movedTo) }), step);
  if (step && absence) return say("missing.on-date", { date: SIM.formatDate(step.from), finding: findingOf(absence) });
  if (key.startsWith("//")) return say("copy.other-site");
  const { only = [], within = [] } = SIM.bundle ?? {};
  const isLeftOut = only.length > 0 && !within.some((prefix) => key.startsWith(prefix));
  return isLeftOut ? say("copy.left-out", { only: only.map(SIM.readable).join(", ") }) : say("copy.none-then");
}
