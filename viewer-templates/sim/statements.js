// What the banner says of the page that is showing. The screen and the paper get the same words.
/* exported addressNode, statusOf, redirectNotice, standInNotices, dateNotices */

/** A date this long after the last crawl gets a warning. */
const FAR = 30 * DAY;

/** @typedef {{words: (Node | string)[], link?: HTMLElement, needsCare: boolean}} Notice */

/** @param {string} url */
function addressNode(url) {
  return element("bdi", { dir: "ltr" }, readable(url));
}

/**
 * Whether a snapshot's crawl confirmed a step.
 * @param {Step} step
 * @param {number} snapshot The one that answers for it.
 */
function confirmationOf({ standing: { doubt, caveats } }, snapshot) {
  const values = { date: formatDate(snapshot), reason: doubt && phraseOf(doubt) };
  // No crawl saw the page as a redaction left it.
  if (!doubt && caveats?.includes("redacted")) return say("banner.original-found", values);
  if (snapshot === snapshotAt(SIM.date)) return say(doubt ? "banner.unconfirmed" : "banner.confirmed", values);
  return say(doubt ? "banner.unconfirmed-on" : "banner.confirmed-on", values);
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
  const remarks = [
    say("banner.captured", { time: formatMoment(step.captured) }),
    confirmationOf(step, snapshot),
    ...caveats.map((code) => say(`caveat.${code}`)),
  ];
  return [remarks.join(" \u00b7 "), Boolean(doubt || caveats.length)];
}

/**
 * A link to an address's history, in whichever site has its host.
 * @param {string} url
 * @param {string} [key] If this site has it.
 */
async function historyLinkOf(url, key) {
  const own = key ?? keyOf(url);
  const sites = !key && own.startsWith("//") ? await otherSites() : [];
  const site = sites.find(({ hosts }) => hosts.includes(hostOf(url)));
  const query = site ? `url=${encodeURIComponent(url)}` : `key=${encodeURIComponent(own)}`;
  const href = `${ROOT}${site ? `../${site.name}/` : ""}_viewer/history.html?${query}&sim=${SIM.date}`;
  return element("a", { href, id: "asked-history" }, say("banner.asked-history"));
}

/**
 * Tells a reader who asked for another address how they came here.
 * @param {Step[]} redirects Those that led here, in order.
 * @param {string | undefined} sender A page or another site's address that came before them.
 * @returns {Promise<Notice | undefined>}
 */
async function redirectNotice(redirects, sender) {
  const [first] = redirects;
  const url = sender ?? first?.url;
  if (!url) return undefined;
  const values = { url: addressNode(url), time: first && formatMoment(first.captured) };
  const words = compose(sender ? "banner.sent-on" : "banner.redirected", values);
  if (!sender) {
    const hadPage = lifeOf(first.key).some(({ at, folder }) => at < first.at && folder !== undefined);
    if (hadPage) words.push(" ", say("banner.had-page"));
  }
  const doubted = redirects.find(({ standing }) => standing.doubt);
  if (doubted?.standing.doubt) {
    const date = formatDate(answeringFor(lifeOf(doubted.key), doubted, SIM.date));
    words.push(" ", say("banner.redirect-unconfirmed", { date, reason: phraseOf(doubted.standing.doubt) }));
  }
  const link = SIM.bundle ? undefined : await historyLinkOf(url, sender ? undefined : first.key);
  return { words, link, needsCare: true };
}

/** @type {(asked?: string) => Notice[]} */
function standInNotices(asked) {
  return asked ? [{ words: compose("banner.stands-in", { url: addressNode(asked) }), needsCare: false }] : [];
}

/**
 * What the reader's date may lead them to assume, wrongly.
 * @returns {Notice[]}
 */
function dateNotices() {
  if (SIM.bundle) return [{ words: [say("banner.one-date", { date: formatDate(SIM.bundle.date) })], needsCare: false }];
  const end = Math.max(...CRAWLS.map(({ from }) => from));
  if (SIM.date - end <= FAR) return [];
  return [{ words: [say("banner.late", { asked: formatDay(SIM.date), last: formatDate(LATEST) })], needsCare: true }];
}
