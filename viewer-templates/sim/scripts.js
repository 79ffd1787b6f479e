// A stored page names the resolver for a script that was not captured (V11). That file exists, so the
// browser would run it as code, where the page's fallback waits for an error.
/* exported failMissingScripts */

/** @param {Element} script */
function failIfMissing(script) {
  const source = script.getAttributeNode("src");
  const url = source && missingEmbed(source.value);
  if (!url) return;
  noteMissing(url);
  setAttribute.call(script, "data-sim-was", url);
  source.value = `${ROOT}_viewer/not-captured`;
  // Firefox has taken the address already, but not yet the digest that the file must have.
  setAttribute.call(script, "integrity", `sha256-${"A".repeat(43)}=`);
}

/** Observers are told of a script before the parser starts it. */
function failMissingScripts() {
  /** Their content comes unobserved, and perhaps in parts. @type {HTMLTemplateElement[]} */
  const templates = [];
  const observer = new MutationObserver((records) => {
    for (const { addedNodes } of records) {
      for (const node of addedNodes) {
        if (node instanceof HTMLTemplateElement) templates.push(node);
        if (node instanceof HTMLScriptElement) failIfMissing(node);
      }
    }
    for (const { content } of templates) content.querySelectorAll("script").forEach(failIfMissing);
    templates.splice(0, templates.length - 1);
  });
  observer.observe(document, { subtree: true, childList: true });
  whenParsed(() => observer.disconnect());
}
