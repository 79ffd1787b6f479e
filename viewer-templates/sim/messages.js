// Wording from the catalogue of messages, as `src/language.rs` does.
/* exported say, compose, formatNumber, phraseOf, findingOf */

const PLURALS = new Intl.PluralRules(SITE.language);

/**
 * @param {string} key
 * @param {unknown} [count]
 */
function formOf(key, count) {
  const message = SITE.messages[key] ?? key;
  if (typeof message === "string") return message;
  return message[Number(count)] ?? message[PLURALS.select(Number(count))] ?? message.other;
}

/** @param {number} count */
function formatNumber(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, formOf("number.thousands"));
}

/** @type {Sim["compose"]} */
function compose(key, values = {}) {
  return formOf(key, values.count).split(/\{(\w+)\}/).map((piece, position) => {
    if (position % 2 === 0) return piece;
    const value = values[piece];
    if (piece === "count") return formatNumber(Number(value));
    return typeof value === "object" ? value : String(value);
  });
}

/** @type {Sim["say"]} */
function say(key, values) {
  return compose(key, values).join("");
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
