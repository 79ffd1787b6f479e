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
  const dates = SIM.period(after ?? step.from, step.from);
  if (step.movedFrom) {
    const facts = { ...dates, address: SIM.readable(step.movedFrom) };
    if (step.edited) return ["edited", say("history.moved-and-edited"), qualified(say("history.moved-and-edited-between", facts), step)];
    return ["moved", say("history.moved"), qualified(say("history.moved-between", facts), step)];
  }
  if (step.is === "changed") return ["edited", say("history.changed"), say("history.changed-between", dates)];
  if (step.is === "restyled") return ["routine", say("history.restyled"), say("history.restyled-between", dates)];
  if (step.is === "shared") return ["routine", say("history.shared"), say("history.shared-between", dates)];
  return ["added", say("history.published"), step.at === SIM.snapshots[0] ? say("history.from-start") : say("history.new")];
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
    !end && !doubt && element("span", { class: "tag" }, say("history.latest")),
    isViewed && element("span", { class: "tag" }, say("history.you-were-here")),
  ];
  const preview = element("div", { class: "card" }, ...(step.passages ?? []).map(quotedPassage));
  preview.hidden = !step.passages;
  if (previous && kind === "edited" && !step.passages) previews.push(() => fillPreview(preview, previous.step, step));
  return element(
    "li",
    { class: `version ${kind}` },
    element("h3", {}, SIM.formatDate(step.from), ...marks.flatMap((mark) => (mark ? [" ", mark] : []))),
    step.key !== key && element("p", { class: "url" }, element("a", { href: historyLink(step.key) }, SIM.readable(step.url))),
    element("p", { class: "finding" }, sentence),
    preview,
    element("p", { class: "muted" }, facts.filter(Boolean).join(" ")),
    element(
      "p",
      { class: "links" },
      element("a", { href: SIM.linkTo(step, step.at) }, say("history.open")),
      previous && element("a", { href: compareLink(previous.step, step) }, say("history.compare")),
      element("a", { href: `changes/${step.at}.html` }, say("history.all-changes")),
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
    element("h3", {}, SIM.formatDate(at), " ", element("span", { class: "tag doubted" }, say("history.suspect"))),
    element("p", { class: "finding" }, doubt && say("note.unconfirmed", { finding: findingOf(doubt) })),
    element("p", { class: "links" }, element("a", { href: `changes/${at}.html` }, say("history.crawler-got"))),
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
  const rest = say("history.some-passages", { shown: shown.length, count: passages.length });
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
    absence && say("history.finding", { finding: findingOf(absence) }),
    confirmed && say("missing.last-found", { date: SIM.formatDate(confirmed) }),
  ];
  const label = say(absence?.to ? "history.redirect" : confirmed ? "history.gone" : "history.no-copy");
  return element(
    "li",
    { class: "version deleted" },
    element("h3", {}, SIM.formatDate(step.from), " ", element("span", { class: "tag deleted" }, label)),
    element("p", { class: "finding" }, sentences.filter(Boolean).join(" ")),
    absence?.to && element("p", { class: "links" }, element("a", { href: SIM.resolver(absence.to, step.at) }, say("history.follow"))),
  );
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} items Oldest first. Those that are routine are folded away below the rest.
 */
function historySection(heading, items) {
  const list = (/** @type {HTMLElement[]} */ some) => element("ol", { class: "events" }, ...some.reverse());
  const routine = items.filter((item) => item.classList.contains("routine"));
  const summary = say("history.routine", { count: routine.length });
  return element(
    "section",
    {},
    element("h2", {}, heading),
    list(items.filter((item) => !item.classList.contains("routine"))),
    routine.length > 0 && element("details", { class: "aside" }, element("summary", {}, summary), list(routine)),
  );
}

/**
 * All that an exported copy knows of an address.
 * @param {string} key
 * @param {Step} step
 */
function onlyState(key, step) {
  const lede = (/** @type {Content[]} */ ...sentences) => element("p", { class: "lede" }, sentences.filter(Boolean).join(" "));
  if (step.folder === undefined) return [lede(oneDate(), notInCopy(key, step))];
  const { doubt, caveats = [] } = step.standing;
  const notes = [
    step.answering !== undefined && say("cover.note.earlier", { date: SIM.formatDate(step.answering) }),
    doubt && say("note.unconfirmed", { finding: findingOf(doubt) }),
    caveats.includes("cut-off") && say("note.cut-off"),
    caveats.includes("altered") && say("note.altered"),
    caveats.includes("redacted") && say("note.redacted"),
  ];
  return [
    lede(oneDate(), say("history.captured", { time: SIM.formatMoment(step.captured) }), ...notes),
    element("p", {}, element("a", { class: "button", href: SIM.linkTo(step, SIM.date) }, say("history.open"))),
  ];
}

/** @param {string | null} key */
async function showNoHistory(key) {
  const url = key?.startsWith("//") && !QUERY.has("sim-sites") ? typedUrl(key.slice(2)) : null;
  const site = url && (await SIM.otherSites()).find(({ hosts }) => hosts.includes(SIM.hostOf(url.href)));
  if (site) return location.replace(`${SIM.root}../${site.name}/_viewer/history.html?url=${encodeURIComponent(url.href)}&sim-sites=1`);
  const why = (key && (await whyTakenOut(key))) || undefined;
  answer(
    say("history.title"),
    element("p", { class: "lede" }, SIM.bundle ? `${oneDate()} ${why ?? notInCopy(key ?? "", undefined)}` : (why ?? say("history.never"))),
    ...(key ? await nearMatches(key, NEWEST, (name) => historyLink(name.key)) : []),
    retryForm(QUERY.get("url") ?? SIM.readable(key ?? ""), false),
  );
}

async function showHistory() {
  const key = askedKey();
  const life = key ? await SIM.life(key) : [];
  const newest = life.at(-1);
  if (!key || !newest) return showNoHistory(key);
  const [heading, address] = [newest.title || say("history.title"), element("p", { class: "url large" }, SIM.readable(newest.url))];
  if (SIM.bundle) return answer(heading, address, ...onlyState(key, newest));
  const documents = await documentsAt(key);
  const sections = documents.map((versions, position) => {
    const items = lasting(versions).map((version, number) => versionItem(version, versions[number - 1], key));
    const { end, confirmed, step } = versions[versions.length - 1];
    if (end && end.folder === undefined) items.push(absenceItem(end, confirmed));
    const count = say("history.versions", { count: versions.length });
    return historySection(position < documents.length - 1 ? say("history.earlier", { title: step.title || count }) : count, items);
  });
  const ends = documents.map((versions) => versions.at(-1)?.end);
  const isTold = (/** @type {Step} */ step) => ends.some((end) => end?.at === step.at && end.key === key) || (step.movedTo && !step.standing.absence?.to);
  const others = life.filter((step) => step.folder === undefined && step.is !== "continued" && !isTold(step));
  if (others.length) {
    const isLatest = life.every((step) => step.folder === undefined || step.at < others[others.length - 1].at);
    sections.splice(isLatest ? sections.length : 0, 0, historySection(say("history.without-page"), others.map((step) => absenceItem(step))));
  }
  const keys = new Set([key, ...documents.flat().map(({ step }) => step.key)]);
  const steps = (await Promise.all([...keys].map((each) => SIM.life(each)))).flat();
  const doubted = steps.filter((step) => step.folder !== undefined && step.standing.doubt?.code.startsWith("suspect-"));
  const nights = [...new Map(doubted.map((step) => [step.at, step])).values()].sort((one, other) => one.at - other.at);
  if (nights.length) sections.unshift(historySection(say("history.suspect-crawls"), nights.map(suspectItem)));
  const versions = documents.flat();
  const [first, last] = [versions[0], versions.findLast(({ step }) => step.key === key)];
  const compare = versions.length > 1 && last && compareLink(first.step, last.step);
  const button = compare && element("p", {}, element("a", { class: "button", href: compare }, say("history.compare-any")));
  answer(heading, address, button, ...sections.reverse());
  for (const fill of previews.slice(-MOST_PREVIEWS).reverse()) await fill();
}
