// The bar that says what the reader is looking at.
//
// It lives in a shadow tree outside the page's body and floats over it, so neither's styles nor
// layout touch the other.
/* exported showBanner, noteMissing, dateOptions */

const MOST_MISSING = 200;
/** @type {Set<string>} */
const missingUrls = new Set();
const missingList = element("ul", { tabindex: "0", "aria-label": "Missing addresses" });
const missingPart = element("div", { hidden: "" }, "This page asked for these, which the archive lacks:", missingList);
const missingCount = element("span", { class: "count" });

/** @param {string} url */
function noteMissing(url) {
  if (missingUrls.has(url) || missingUrls.size >= MOST_MISSING) return;
  missingUrls.add(url);
  missingList.append(element("li", {}, url));
  missingPart.hidden = false;
  missingCount.textContent = ` (${missingUrls.size} missing)`;
}

/**
 * What is known of the version that is showing, and whether that calls for care.
 * @param {Step | undefined} step
 * @param {number} snapshot The one that answers for it.
 * @returns {[string, boolean]}
 */
function statusOf(step, snapshot) {
  if (!step) return [say("banner.unchecked", { date: formatDate(snapshot) }), true];
  const { doubt, caveats = [] } = step.standing;
  const crawl = snapshot === snapshotAt(SIM.date) ? say("banner.this-crawl") : say("banner.earlier-crawl", { date: formatDate(snapshot) });
  // An exported copy has one snapshot, which also holds what earlier crawls captured.
  const isCopied = step.at === snapshot && step.is === "published" && step.captured < snapshot;
  const remarks = [
    say("banner.captured", { time: formatMoment(step.captured) }),
    ...(isCopied ? [] : [doubt ? say("banner.unconfirmed", { crawl, reason: phraseOf(doubt) }) : say("banner.confirmed", { crawl })]),
    ...caveats.map((code) => say(`caveat.${code}`)),
  ];
  return [remarks.join(" \u00b7 "), Boolean(doubt || caveats.length)];
}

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
  const picker = element("select", { "aria-label": "Date being viewed", autocomplete: "off" }, ...options);
  const go = () => location.assign(resolver(url + location.hash, Number(picker.value)));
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
    link(previous, "\u2039 Previous version", "prev"),
    link(next, "Next version \u203a", "next"),
    element("a", { href: `${ROOT}_viewer/history.html?${about}&sim=${SIM.date}` }, "History"),
    element("a", { href: `${ROOT}_viewer/${changes}` }, "Changes"),
  ];
}

/** @param {string} url */
function morePanel(url) {
  const snapshot = snapshotAt(SIM.date) ?? SIM.date;
  const toggled = new URL(withDate(location.href, SIM.date));
  if (SIM.scriptsOff) toggled.searchParams.delete("sim-scripts");
  else toggled.searchParams.set("sim-scripts", "off");
  const asked = snapshot !== SIM.date && `, the last one up to ${formatMoment(SIM.date)}`;
  const running = isRunning(SIM.date) && ` ${say("banner.running")}`;
  const scripts = `Turn the site's own scripts ${SIM.scriptsOff ? "on" : "off"}`;
  return element(
    "div",
    { class: "panel" },
    element("p", { class: "whole" }, url),
    element("p", {}, `You are in the snapshot of ${formatMoment(snapshot)}`, asked, ".", running),
    element("p", {}, element("a", { href: `${ROOT}_viewer/changes/${snapshot}.html` }, "All changes in this snapshot")),
    element("p", {}, element("a", { href: toggled.href, id: "scripts" }, scripts)),
    missingPart,
  );
}

/**
 * Puts the banner's text above the page on paper and, where a browser can, at the foot of each sheet.
 * @param {Element} host
 * @param {string} footer
 */
function printWith(host, footer) {
  const quoted = footer.replace(/["\\\n]/g, (character) => `\\${character.charCodeAt(0).toString(16)} `);
  const style = element("style", {}, `@page{@bottom-left{content:"${quoted}";font:8pt sans-serif;color:#000}}`);
  addEventListener("beforeprint", () => {
    document.body?.before(host);
    host.append(style);
  });
  addEventListener("afterprint", () => {
    style.remove();
    document.documentElement.append(host);
  });
}

/** @param {NonNullable<Sim["page"]>} page */
async function showBanner(page) {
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
  const close = element("button", { class: "close", "aria-label": "Close the archive banner" }, "\u00d7");
  const reopen = element("button", { class: "tab", title: "Show the archive banner" }, `Archive \u00b7 ${date}`);
  const actions = element("div", { class: "actions" });
  const more = element("details");
  const bar = element(
    "aside",
    { class: "bar", "aria-label": "Web archive", lang: "en", dir: "ltr" },
    element("a", { class: "home", href: `${ROOT}index.html`, title: "The site's timeline" }, "Archive"),
    datePicker(url),
    element(
      "div",
      { class: "facts" },
      element("div", { class: "url", title: url }, url),
      element("div", { class: needsCare ? "status care" : "status", title: status }, status),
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
    actions.replaceChildren(...versionLinks(page.key, versions));
    more.replaceChildren(element("summary", {}, "More", missingCount), morePanel(url));
  };
  close.onclick = () => (show(false), reopen.focus());
  reopen.onclick = () => (show(true), close.focus());
  show(!choices.has("sim-banner") || !step);

  const heading = say("banner.printed", { url, date });
  const printed = element("p", { class: "printed" }, element("b", {}, heading), element("br"), status);
  const room = element("div", { class: "room" });
  new ResizeObserver(() => (room.style.height = `${bar.offsetHeight}px`)).observe(bar);
  const host = createElement("sim-banner");
  host.attachShadow({ mode: "open" }).append(element("style", {}, SITE.bannerStyle), bar, reopen, room, printed);
  // Typing a date must not set off the page's own shortcuts.
  for (const type of ["keydown", "keypress", "keyup"]) host.addEventListener(type, (event) => event.stopPropagation());
  const attach = () => host.isConnected || document.documentElement?.append(host);
  attach();
  // A framework that renders the whole document removes what it does not know.
  new MutationObserver(attach).observe(document.documentElement, { childList: true });
  printWith(host, heading);
}
