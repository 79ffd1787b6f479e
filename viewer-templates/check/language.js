// The page opens in the archive's language, and links to itself in each of the others.
/* exported SITE */

/** What `sim/messages.js` words from. */
const SITE = (() => {
  const asked = new URLSearchParams(location.search).get("language") ?? "";
  const language = Object.hasOwn(PAGE.catalogues, asked) ? asked : PAGE.language;
  return { language, messages: PAGE.catalogues[language] };
})();
