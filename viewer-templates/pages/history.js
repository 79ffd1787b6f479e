// The history of one URL: each document that has been there, version by version.
/* exported showHistory */

/** Each costs the loading of a page, so a long history shows the edits of its latest versions only. */
const MOST_PREVIEWS = 12;
const MOST_PASSAGES_IN_A_PREVIEW = 3;
const LONGEST_PREVIEW = 2000;
/** Each adds its edits to a version in the list. Oldest first. @type {(() => Promise<void>)[]} */
const previews = [];

/** @param {Version} version */
function beginning({ step, after }) {
  const when = after === undefined ? `by ${SIM.formatDate(step.from)}` : between(after, step.from);
  if (step.movedFrom) return ["moved", "Moved", `Moved here from ${step.movedFrom} ${when}.`];
  if (step.is === "changed") return ["edited", "Changed", `Changed ${when}.`];
  if (step.is === "restyled") return ["routine", "Markup only", `Its markup changed ${when}. The text is the same.`];
  const isFirst = step.at === SIM.snapshots[0];
  return ["added", "Published", isFirst ? "It was there when the archive began." : "The snapshot before did not have it."];
}

/**
 * @param {Version} version
 * @param {Version | undefined} previous
 * @param {string} key The one that the reader asked about.
 */
function versionItem(version, previous, key) {
  const { step, confirmed, last, end } = version;
  const [kind, label, sentence] = beginning(version);
  const isViewed = QUERY.has("sim") && isCurrent(version, SIM.date);
  const { doubt } = last.standing;
  const facts = [
    say("history.captured", { time: SIM.formatMoment(step.captured) }),
    confirmed > step.from && say("history.last-confirmed", { date: SIM.formatDate(confirmed) }),
    doubt && say("history.unconfirmed", { reason: SIM.phraseOf(doubt) }),
    step.standing.caveats?.includes("cut-off") && say("note.cut-off"),
    end && say("history.expired", { date: SIM.formatDate(end.from) }),
  ];
  const marks = [
    element("span", { class: `tag ${kind}` }, label),
    !end && !doubt && element("span", { class: "tag" }, "Latest"),
    isViewed && element("span", { class: "tag" }, "You were here"),
  ];
  const preview = element("div", { class: "card", hidden: "" });
  if (previous && kind !== "routine") previews.push(() => fillPreview(preview, previous.step, step));
  return element(
    "li",
    { class: `version ${kind}` },
    element("h3", {}, SIM.formatDate(step.from), ...marks.flatMap((mark) => (mark ? [" ", mark] : []))),
    step.key !== key && element("p", { class: "url" }, element("a", { href: historyLink(step.key) }, step.url)),
    element("p", { class: "finding" }, sentence),
    preview,
    element("p", { class: "muted" }, facts.filter(Boolean).join(" ")),
    element(
      "p",
      { class: "links" },
      element("a", { href: SIM.linkTo(step, step.at) }, "Open this version"),
      previous && element("a", { href: compareLink(previous.step, step) }, "Compare"),
      element("a", { href: `changes/${step.at}.html` }, "All changes in this snapshot"),
    ),
  );
}

/**
 * @param {HTMLElement} preview
 * @param {Step} from
 * @param {Step} to
 */
async function fillPreview(preview, from, to) {
  const [old, now] = await Promise.all([textOf(from), textOf(to)]);
  if (!old || !now) return;
  const passages = changedPassages(old, now);
  const isShort = (/** @type {HTMLElement} */ passage) => passage.textContent.length <= LONGEST_PREVIEW;
  const shown = passages.filter(isShort).slice(0, MOST_PASSAGES_IN_A_PREVIEW);
  const rest = `${shown.length} of ${passages.length} changed passages. Compare the versions to see all.`;
  preview.append(...shown, shown.length < passages.length ? element("p", { class: "muted" }, rest) : "");
  preview.hidden = !shown.length;
}

/**
 * A step that has no file.
 * @param {Step} step
 * @param {number} [confirmed] When it last had a file.
 */
function absenceItem(step, confirmed) {
  const { absence } = step.standing;
  const sentences = [
    absence && say("history.finding", { finding: SIM.findingOf(absence) }),
    confirmed && say("missing.last-found", { date: SIM.formatDate(confirmed) }),
  ];
  const label = say(absence?.to ? "history.redirect" : confirmed ? "history.gone" : "history.no-copy");
  return element(
    "li",
    { class: "version deleted" },
    element("h3", {}, SIM.formatDate(step.from), " ", element("span", { class: "tag deleted" }, label)),
    element("p", { class: "finding" }, sentences.filter(Boolean).join(" ")),
    absence?.to && element("p", { class: "links" }, element("a", { href: SIM.resolver(absence.to, step.at) }, "Follow it")),
  );
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} items Oldest first.
 */
function historySection(heading, items) {
  return element("section", {}, element("h2", {}, heading), element("ol", { class: "events" }, ...items.reverse()));
}

async function showHistory() {
  const key = askedKey();
  const life = key ? await SIM.life(key) : [];
  const newest = life.at(-1);
  if (!key || !newest) {
    return byId("answer").replaceChildren(element("p", { class: "lede" }, say("history.never")));
  }
  const documents = await documentsAt(key);
  const sections = documents.map((versions, position) => {
    const items = versions.map((version, number) => versionItem(version, versions[number - 1], key));
    const { end, confirmed, step } = versions[versions.length - 1];
    if (end && end.folder === undefined) items.push(absenceItem(end, confirmed));
    const count = versions.length === 1 ? "1 version" : `${versions.length} versions`;
    const isEarlier = position < documents.length - 1;
    return historySection(isEarlier ? `Earlier at this address: ${step.title || count}` : count, items);
  });
  const told = new Set(documents.flat().map(({ end }) => end?.key === key && end.at));
  const others = life.filter((step) => step.folder === undefined && step.is !== "continued" && !told.has(step.at));
  if (others.length) sections.unshift(historySection("Other answers", others.map((step) => absenceItem(step))));
  document.title = byId("heading").textContent = newest.title || "History";
  const versions = documents.flat();
  const [first, last] = [versions[0], versions.findLast(({ step }) => step.key === key)];
  const compare = versions.length > 1 && last && compareLink(first.step, last.step);
  byId("answer").replaceChildren(
    element("p", { class: "url large" }, newest.url),
    element("p", {}, compare && element("a", { class: "button", href: compare }, "Compare any two versions")),
    ...sections.reverse(),
  );
  for (const fill of previews.slice(-MOST_PREVIEWS).reverse()) await fill();
}
