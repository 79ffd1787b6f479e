// Wording codes from the catalogue of messages, as `src/history/messages.rs` does.
/* exported say, phraseOf, findingOf */

/** @type {Sim["say"]} */
function say(key, values = {}) {
  return (SITE.messages[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** @param {Reason} reason */
function phraseOf(reason) {
  return say(`reason.${reason.code}`, reason);
}

/** @param {Reason} reason */
function findingOf(reason) {
  const key = `finding.${reason.code}`;
  return key in SITE.messages ? say(key, reason) : phraseOf(reason);
}
