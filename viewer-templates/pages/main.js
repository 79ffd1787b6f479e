// Runs the part that the page names. Timelines, lists and reports are whole without it.

/** Links to the plain lists lead to the fuller history, and reports to the snapshot after. */
async function enrichReport() {
  for (const link of document.querySelectorAll("a[data-history]")) {
    link.setAttribute("href", historyLink(decodeURIComponent(link.getAttribute("data-history") ?? "")));
  }
  const place = byId("next");
  const next = SIM.snapshots.find((id) => id > Number(place.dataset.after));
  if (next) place.replaceWith(element("a", { href: `${next}.html` }, `${SIM.formatDate(next)} \u203a`));
}

/** @type {Record<string, () => Promise<unknown>>} */
const PARTS = { go: resolve, history: showHistory, compare: showComparison, listing: showListing, report: enrichReport };

PARTS[document.body.dataset.page ?? ""]?.().catch((/** @type {Error} */ error) => {
  const file = /_viewer\/\S+/.exec(error.message)?.[0];
  const message = file ? say("error.unreadable", { file }) : say("error.other", { cause: error.message });
  document.querySelector("main")?.append(element("p", { class: "notice", role: "alert" }, message));
});
