// The bar that says what the reader is looking at.
//
// It lives in a shadow tree outside the page's body and floats over it, so neither's styles nor
// layout touch the other.
/* exported showBanner, dateOptions */

/** @type {Sim["dateOptions"]} */
function dateOptions() {
  // A time within a crawl shows less than its snapshot, so it is a choice of its own.
  const own = isRunning(SIM.date) ? [SIM.date] : [];
  const current = own[0] ?? snapshotAt(SIM.date);
  const options = [...SITE.snapshots, ...own].sort((one, other) => other - one).map((time) =>
    element("option", { value: String(time), ...(time === current && { selected: "" }) }, time === own[0] ? formatMoment(time) : formatDate(time)),
  );
  return { current, options };
}

/** @param {string} url */
function datePicker(url) {
  const { current, options } = dateOptions();
  const picker = element("select", { "aria-label": say("banner.date"), autocomplete: "off" }, ...options);
  const go = () => {
    noteReaderActed();
    location.assign(resolver(url + location.hash, Number(picker.value)));
  };
  // Arrow keys change a closed list at once, and must not leave the page on the way to a date.
  let isBrowsing = false;
  picker.onpointerdown = () => (isBrowsing = false);
  picker.onkeydown = (event) => {
    isBrowsing = event.key !== "Enter";
    if (!isBrowsing && picker.value !== String(current)) go();
  };
  picker.onchange = () => isBrowsing || go();
  const reset = () => (picker.value = String(current));
  picker.onblur = reset;
  addEventListener("pageshow", reset);
  return picker;
}

/**
 * The version on the reader's date and those next to it, which a move puts at other addresses.
 * @param {Step[]} life
 * @returns {Promise<(Step | undefined)[]>} The previous, the current and the next.
 */
async function versionsAround(life) {
  const isVersion = (/** @type {Step} */ step) => step.folder !== undefined && step.is !== "continued";
  const due = stepAt(life, SIM.date)?.at ?? -1;
  const current = life.findLast((step) => isVersion(step) && step.at <= due);
  if (!current) return [];
  const end = life.find((step) => step.at > current.at && step.is !== "continued");
  const lifeAt = (/** @type {string | undefined} */ key) => (key ? SIM.life(key).catch(() => []) : life);
  const [before, after] = await Promise.all([lifeAt(current.movedFrom), lifeAt(end?.movedTo)]);
  const previous = before.findLast((step) => isVersion(step) && step.at < current.at);
  return [previous, current, end && after.find((step) => isVersion(step) && (step.at >= end.at || (step.movedFrom === end.key && step.at > current.at)))];
}

/**
 * @param {string} key
 * @param {(Step | undefined)[]} versions
 */
function versionLinks(key, [previous, current, next]) {
  // A bare link to a file that is no page would be kept on the reader's date.
  const hrefOf = (/** @type {Step} */ step) => (PAGE_PATH.test(step.path) ? linkTo(step, step.at) : resolver(step.url, step.at));
  /** @type {(step: Step | undefined, text: string, rel: string) => HTMLElement} */
  const link = (step, text, rel) =>
    step
      ? element("a", { href: hrefOf(step), rel, title: formatDate(step.from) }, text)
      : element("a", { role: "link", "aria-disabled": "true" }, text);
  const about = `key=${encodeURIComponent(key)}`;
  const changes = previous && current
    ? `compare.html?${about}&from=${previous.at}&to=${current.at}`
    : `changes/${snapshotAt(SIM.date)}.html`;
  return [
    link(previous, say("banner.previous"), "prev"),
    link(next, say("banner.next"), "next"),
    element("a", { href: `${ROOT}_viewer/history.html?${about}&sim=${SIM.date}` }, say("banner.history")),
    element("a", { href: `${ROOT}_viewer/${changes}` }, say("banner.changes")),
  ];
}

/** Which snapshot the reader is in. An exported copy has no other, and no report of changes. */
function snapshotPart() {
  const snapshot = snapshotAt(SIM.date) ?? SIM.date;
  const times = { time: formatMoment(snapshot), asked: formatMoment(SIM.date) };
  const running = isRunning(SIM.date) && ` ${say("banner.running")}`;
  return [
    element("p", {}, say(snapshot === SIM.date ? "banner.snapshot" : "banner.snapshot-before", times), running),
    element("p", {}, element("a", { href: `${ROOT}_viewer/changes/${snapshot}.html` }, say("banner.all-changes"))),
  ];
}

/** @param {string} url */
function morePanel(url) {
  const toggled = new URL(withDate(location.href, SIM.date));
  if (SIM.scriptsOff) toggled.searchParams.delete("sim-scripts");
  else toggled.searchParams.set("sim-scripts", "off");
  const scripts = say(SIM.scriptsOff ? "banner.scripts-on" : "banner.scripts-off");
  return element(
    "div",
    { class: "panel" },
    element("p", { class: "whole" }, addressNode(url)),
    ...(SIM.bundle ? [] : snapshotPart()),
    element("p", {}, element("a", { href: toggled.href, id: "scripts" }, scripts)),
    missingPart,
    standInPart,
  );
}

/** @param {Notice} notice */
function noticeRow({ words, link, needsCare }) {
  return element("p", { class: needsCare ? "notice care" : "notice" }, element("span", {}, ...words), link && " ", link);
}

/**
 * Puts the banner's parts into the page, and keeps them there.
 * @param {Element} host
 * @param {HTMLElement} bar
 * @param {HTMLElement} tab
 * @param {HTMLElement} stamp
 */
function attachBanner(host, bar, tab, stamp) {
  const room = element("div", { class: "room" });
  new ResizeObserver(() => (room.style.height = `${bar.offsetHeight}px`)).observe(bar);
  host.attachShadow({ mode: "open" }).append(element("style", {}, SITE.bannerStyle), bar, tab, room, stamp);
  // Typing a date must not set off the page's own shortcuts.
  for (const type of ["keydown", "keypress", "keyup"]) host.addEventListener(type, (event) => event.stopPropagation());
  const attach = () => host.isConnected || document.documentElement?.append(host);
  attach();
  // A framework that renders the whole document removes what it does not know.
  new MutationObserver(attach).observe(document.documentElement, { childList: true });
  keepClear(bar, tab);
}

/**
 * @param {NonNullable<Sim["page"]>} page
 * @param {Step[]} redirects Those by which the reader came.
 * @param {string} [standsFor] The address that they asked for, if that was not captured.
 */
async function showBanner(page, redirects, standsFor) {
  const life = await SIM.life(page.key).catch(() => []);
  const versions = await versionsAround(life);
  const due = stepAt(life, SIM.date);
  // A page stays where it is if a shard on the way to the right one is lost.
  const step = due?.folder === page.folder && due.path === page.path ? due : undefined;
  const url = step?.url ?? page.url;
  const snapshot = step ? answeringFor(life, step, SIM.date) : page.folder;
  // A long crawl's copy is not as of the day on which that crawl began.
  const date = formatDate(Math.max(snapshot, (step && versions[1]?.from) ?? 0));
  const [status, needsCare] = statusOf(step, snapshot);
  const sender = webAddressIn("sim-from");
  const redirect = await redirectNotice(redirects, sender && keyOf(sender) !== page.key ? sender : undefined);
  const notices = [...standInNotices(standsFor), ...(redirect ? [redirect] : []), ...dateNotices()];

  const language = { lang: SITE.language, dir: "auto" };
  const close = element("button", { class: "close", "aria-label": say("banner.close") }, "\u00d7");
  const reopen = element(
    "button",
    { class: needsCare || notices.some((it) => it.needsCare) ? "tab care" : "tab", title: say("banner.show"), ...language },
    say(redirect ? "banner.tab-redirected" : "banner.tab", { date }),
  );
  const rows = element("div", { class: "notices", role: "status" }, ...notices.map(noticeRow));
  const actions = element("div", { class: "actions" });
  const more = element("details");
  const bar = element(
    "aside",
    { class: "bar", "aria-label": say("banner.name"), ...language },
    rows,
    element("a", { class: "home", href: `${ROOT}index.html`, title: say(SIM.bundle ? "banner.home-of-copy" : "banner.timeline") }, say("banner.home")),
    SIM.bundle ? element("b", { class: "date" }, formatDate(SIM.bundle.date)) : datePicker(redirects[0]?.url ?? url),
    element(
      "div",
      { class: "facts" },
      element("div", { class: "url", title: url, dir: "ltr" }, readable(url)),
      element("div", { class: needsCare ? "status care" : "status" }, status),
    ),
    actions,
    more,
    close,
  );
  /** @param {boolean} isOpen */
  const show = (isOpen) => {
    [bar.hidden, reopen.hidden] = [!isOpen, isOpen];
    if (isOpen === choices.has("sim-banner")) choose("sim-banner", !isOpen);
    // These links carry the choice.
    if (!SIM.bundle) actions.replaceChildren(...versionLinks(page.key, versions));
    more.replaceChildren(element("summary", {}, say("banner.more"), missingCount, standInCount), morePanel(url));
  };
  close.onclick = () => (show(false), reopen.focus());
  reopen.onclick = () => (show(true), close.focus());
  show(!choices.has("sim-banner") || !step);

  const host = createElement("sim-banner");
  const heading = element("b", {}, ...compose("banner.printed", { url: addressNode(url), date }));
  const remarks = [...rows.querySelectorAll("span")].map((words) => words.cloneNode(true));
  attachBanner(host, bar, reopen, stampOf(host, [heading, status, ...remarks].map((line) => element("p", {}, line))));

  const passage = QUERY.get("sim-find");
  if (passage && !(await showPassage(passage, host))) {
    rows.append(noticeRow({ words: compose("banner.passage-not-shown", { text: element("bdi", {}, passage) }), needsCare: false }));
  }
}
