// The start of every stored page: hand over to the version for the reader's date, or else stay.
// A drawing loads this script for its links. The viewer's own pages load it for `SIM` alone.

const file = storedAt(location.href);
const [pageUrl, pageKey] = [TAG.getAttribute("data-sim-url"), TAG.getAttribute("data-sim-key")];
const page = file && pageUrl && pageKey ? { ...file, url: pageUrl, key: pageKey } : null;
/** Shards that the parser has already waited for. */
const awaited = new Set();
let isStaying = false;
/** An exported copy has one date, whatever a link asks for. */
const readersDate = SITE.bundle?.date ?? parseTime(QUERY.get("sim")) ?? file?.folder ?? LATEST;
/** In a frame, the snapshot that the page around it brings with it. */
const framedIn = window === top ? undefined : parseTime(QUERY.get("sim-with"));
const ownSnapshot = Math.max(page?.folder ?? -1, framedIn ?? -1);

window.SIM = {
  root: ROOT,
  tag: TAG,
  page,
  date: readersDate,
  brought: isRunning(readersDate, ownSnapshot) ? ownSnapshot : undefined,
  snapshots: SITE.snapshots,
  plain: SITE.plain,
  bundle: SITE.bundle,
  scriptsOff: QUERY.get("sim-scripts") === "off",
  ownParameters: /^sim(-|$)/,
  keyOf,
  hostOf,
  hostsAt,
  snapshotAt,
  wholeAt,
  stepAt,
  isRunning,
  endOfDay,
  dateOptions,
  formatDate,
  formatMoment,
  formatNumber,
  period,
  readable,
  language: SITE.language,
  say,
  compose,
  phraseOf,
  findingOf,
  life: (key) => loaded(() => lifeOf(key)),
  trace: (url, time) => loaded(() => traceOf(url, time)),
  traceLink: (url, time) => loaded(() => traceOrAlike(url, time)),
  find: (url) => loaded(() => foundBy(traceOf(url, SIM.date, undefined, SIM.brought))),
  keyOfPath: (path) => loaded(() => keyOfPath(path)),
  sync: {
    traceOf,
    traceAlike,
    keysUnder,
    keyOfPath,
    awaitedBy(error) {
      if (error instanceof Unloaded) return shardHref(error.shard);
      throw error;
    },
  },
  otherSites,
  pinned,
  framed,
  resolver,
  linkTo,
  missing: noteMissing,
  standIn: noteStandIn,
  withHeldImages,
  withImageUrls,
  srcsetCandidate: CANDIDATE,
  element,
  table(shard, table) {
    tables.set(shard, table);
    document.currentScript?.remove();
  },
  sites: (list) => void neighbours.push(...list),
  resume: () => (isStaying ? pinNavigations() : checkVersion()),
};

function checkVersion() {
  if (!page) return;
  const asked = webAddressIn("sim-url");
  if (!asked && SIM.date === page.folder) return stay(page);
  let trace;
  try {
    trace = asked ? traceOrAlike(asked, SIM.date, framedIn) : traceOf(page.url, SIM.date, page.key, framedIn);
  } catch (error) {
    if (!(error instanceof Unloaded) || awaited.has(error.shard)) return stay(page);
    awaited.add(error.shard);
    return writeScript(shardHref(error.shard), true);
  }
  const { step } = trace;
  if (step?.folder === page.folder && step.path === page.path) {
    if (trace.hash && !location.hash) replaceState(history.state, "", trace.hash);
    return stay(Object.assign(page, { url: step.url, key: step.key }), trace.redirects, trace.standsFor);
  }
  const target = new URL(step?.folder === undefined ? resolver(asked ?? page.url) : linkTo(step, SIM.date));
  if (storedAt(target.href) && PAGE_PATH.test(target.pathname)) {
    if (trace.redirected || trace.standsFor) target.searchParams.set("sim-url", asked ?? page.url);
    for (const [name, value] of QUERY) {
      if (name !== "sim-url" && !target.searchParams.has(name)) target.searchParams.append(name, value);
    }
  }
  target.hash = trace.hash || location.hash;
  location.replace(target);
  haltParser();
}

/**
 * @param {NonNullable<Sim["page"]>} page
 * @param {Step[]} [redirects] Those by which the reader came.
 * @param {string} [standsFor] The address that they asked for, if that was not captured.
 */
function stay(page, redirects = [], standsFor) {
  // A hidden frame, through which another page's script fetches this one.
  if (QUERY.has("sim-source")) return writeScript(`${ROOT}_viewer/replay.js`);
  isStaying = true;
  pinLinks(window);
  pinFrames();
  failMissingScripts();
  mendEmbeds();
  if (SIM.scriptsOff) {
    const policy = { "http-equiv": "Content-Security-Policy", content: `script-src 'nonce-${NONCE}'` };
    document.head.append(element("meta", policy));
  }
  const needsReplay = SITE.replayEverywhere || TAG.hasAttribute("data-sim-replay");
  if (needsReplay && !SIM.scriptsOff) writeScript(`${ROOT}_viewer/replay.js`, true);
  else pinNavigations();
  if (window !== top) return;
  noteStoredStandIns();
  if (standsFor) noteStandIn(standsFor, page.url);
  watchMissing();
  whenParsed(() => showBanner(page, redirects, standsFor));
}

if (page && QUERY.has("sim-text")) postText();
else if (file && !page) pinLinks(window);
else checkVersion();
