// What a reader is told of a URL that is missing because of the archivist, as in `src/history/purged.rs`.
/* exported whyTakenOut */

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
