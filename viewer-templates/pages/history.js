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
  if (step.edited) return ["edited", "Moved and edited", qualified(`Moved here from ${step.movedFrom}, and edited, ${when}.`, step)];
  if (step.movedFrom) return ["moved", "Moved", qualified(`Moved here from ${step.movedFrom} ${when}.`, step)];
  if (step.is === "changed") return ["edited", "Changed", `Changed ${when}.`];
  if (step.is === "restyled") return ["routine", "Markup only", `Its markup changed ${when}, and nothing that a reader can see or follow.`];
  if (step.is === "shared") return ["routine", "Shared blocks only", `A menu, sidebar or footer changed ${when}. Its own part is the same.`];
  const isFirst = step.at === SIM.snapshots[0];
  return ["added", "Published", isFirst ? "It was there when the archive began." : "The snapshot before did not have it."];
}

/**
 * Lets each edit last through the routine versions after it, which still had its content.
 * @param {Version[]} versions
 */
function lasting(versions) {
  const isRoutine = (/** @type {Version} */ version) => beginning(version)[0] === "routine";
  return versions.map((version, number) => {
    if (isRoutine(version)) return version;
    while (versions[number + 1] && isRoutine(versions[number + 1])) number++;
    const { confirmed, last, end } = versions[number];
    return { ...version, confirmed, last, end };
  });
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
    step.standing.caveats?.includes("redacted") && say("note.redacted"),
    end && say("history.expired", { date: SIM.formatDate(end.from) }),
  ];
  const marks = [
    element("span", { class: `tag ${kind}` }, label),
    !end && !doubt && element("span", { class: "tag" }, "Latest"),
    isViewed && element("span", { class: "tag" }, "You were here"),
  ];
  const preview = element("div", { class: "card" }, ...(step.passages ?? []).map(quotedPassage));
  preview.hidden = !step.passages;
  if (previous && kind === "edited" && !step.passages) previews.push(() => fillPreview(preview, previous.step, step));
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

/** @param {NonNullable<Step["passages"]>[number]} pieces */
function quotedPassage(pieces) {
  const marked = pieces.map(([mark, text]) => {
    if (mark === "removed") return element("del", {}, text);
    if (mark === "added") return element("ins", {}, text);
    return mark === "gap" ? " \u2026 " : text;
  });
  return element("p", { class: "passage" }, ...marked);
}

/**
 * A crawl that did not get the site, and so says nothing about the page.
 * @param {Step} step
 */
function suspectItem({ at, standing: { doubt } }) {
  return element(
    "li",
    { class: "doubted" },
    element("h3", {}, SIM.formatDate(at), " ", element("span", { class: "tag doubted" }, "Suspect crawl")),
    element("p", { class: "finding" }, doubt && say("note.unconfirmed", { finding: SIM.findingOf(doubt) })),
    element("p", { class: "links" }, element("a", { href: `changes/${at}.html` }, "What the crawler got")),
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
 * @param {HTMLElement[]} items Oldest first. Those that are routine are folded away below the rest.
 */
function historySection(heading, items) {
  const list = (/** @type {HTMLElement[]} */ some) => element("ol", { class: "events" }, ...some.reverse());
  const routine = items.filter((item) => item.classList.contains("routine"));
  const summary = `${routine.length === 1 ? "1 version" : `${routine.length} versions`} with changes only in shared blocks or markup`;
  return element(
    "section",
    {},
    element("h2", {}, heading),
    list(items.filter((item) => !item.classList.contains("routine"))),
    routine.length > 0 && element("details", { class: "aside" }, element("summary", {}, summary), list(routine)),
  );
}

async function showHistory() {
  const key = askedKey();
  const life = key ? await SIM.life(key) : [];
  const newest = life.at(-1);
  if (!key || !newest) {
    const why = (key && (await whyTakenOut(key))) || say("history.never");
    return byId("answer").replaceChildren(element("p", { class: "lede" }, why));
  }
  const documents = await documentsAt(key);
  const sections = documents.map((versions, position) => {
    const items = lasting(versions).map((version, number) => versionItem(version, versions[number - 1], key));
    const { end, confirmed, step } = versions[versions.length - 1];
    if (end && end.folder === undefined) items.push(absenceItem(end, confirmed));
    const count = versions.length === 1 ? "1 version" : `${versions.length} versions`;
    const isEarlier = position < documents.length - 1;
    return historySection(isEarlier ? `Earlier at this address: ${step.title || count}` : count, items);
  });
  const told = new Set(documents.flat().map(({ end }) => end?.key === key && end.at));
  const others = life.filter((step) => step.folder === undefined && step.is !== "continued" && !told.has(step.at));
  if (others.length) sections.unshift(historySection("Other answers", others.map((step) => absenceItem(step))));
  const keys = new Set([key, ...documents.flat().map(({ step }) => step.key)]);
  const steps = (await Promise.all([...keys].map((each) => SIM.life(each)))).flat();
  const doubted = steps.filter((step) => step.folder !== undefined && step.standing.doubt?.code.startsWith("suspect-"));
  const nights = [...new Map(doubted.map((step) => [step.at, step])).values()].sort((one, other) => one.at - other.at);
  if (nights.length) sections.unshift(historySection("Crawls that did not get the site", nights.map(suspectItem)));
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
