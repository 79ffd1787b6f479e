// Narrowing the list of addresses, which covers every date, to the reader's.
/* exported narrowListing */

const DOCUMENT_TYPE = /html|pdf|msword|officedocument|opendocument|rtf|^text\/(plain|csv)$/;

/** The reader's date as a list to choose from. Choosing reloads the page. */
function listingPicker() {
  const picker = element("select", { name: "sim" }, element("option", { value: "" }, "All dates"), ...SIM.dateOptions().options);
  if (!QUERY.get("sim")) picker.value = "";
  const isAll = QUERY.has("all");
  const all = element("input", { type: "checkbox", name: "all", ...(isAll && { checked: "" }) });
  return element(
    "form",
    { class: "fields" },
    element("label", {}, "On", picker),
    element("label", { class: "choice" }, all, "With images, styles and scripts"),
    element("button", { class: "button" }, "Show"),
  );
}

/**
 * Returns whether the row stays.
 * @param {HTMLElement} row
 */
async function narrowRow(row) {
  const key = row.dataset.key ?? "";
  const life = await SIM.life(key);
  const step = QUERY.get("sim") ? SIM.stepAt(life, SIM.date) : life.findLast(({ folder }) => folder !== undefined);
  const hasFile = step?.folder !== undefined;
  const isWanted = QUERY.has("all") || (hasFile && DOCUMENT_TYPE.test(step.type));
  row.hidden = life.length > 0 && location.hash !== `#${row.id}` && (!isWanted || (Boolean(QUERY.get("sim")) && !hasFile));
  if (hasFile) {
    const href = SIM.linkTo(step, QUERY.get("sim") ? SIM.date : step.at);
    row.querySelector("b")?.replaceChildren(element("a", { href }, step.title || key));
  }
  if (!row.hidden) row.querySelector("p:last-child")?.append(element("a", { href: historyLink(key) }, "History"));
  return !row.hidden;
}

async function narrowListing() {
  const links = /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("a.range"));
  for (const link of links) link.search = location.search;
  const rows = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-key]"));
  if (!rows.length && links.length === 1) return location.replace(links[0].href);
  byId("picker").replaceChildren(listingPicker());
  if (!rows.length) return;
  const shown = (await Promise.all([...rows].map(narrowRow))).filter(Boolean).length;
  const current = QUERY.get("sim") && SIM.dateOptions().current;
  const date = current ? ` as of ${SIM.formatDate(current)}` : "";
  byId("picker").append(element("p", { class: "muted", id: "shown" }, `Showing ${shown} of ${rows.length} addresses${date}.`));
}
