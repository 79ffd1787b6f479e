// Any two versions of a page: their text with the edits marked, and the two side by side.
/* exported textOf, showComparison */

/** How long after its frame has loaded a page's text may still be on its way. */
const GRACE_MS = 3000;

/** @type {Map<string, Promise<string[] | null>>} */
const texts = new Map();
/** Why a document's text is missing, in whole or in part, by its name. @type {Map<string | undefined, string>} */
const flaws = new Map();

/**
 * A stored page's or document's lines of text, or null if it does not give them.
 * @param {Step} step
 */
function textOf(step) {
  if (step.text) {
    if (!texts.has(step.text)) texts.set(step.text, loadText(step.text));
    return texts.get(step.text);
  }
  if (SIM.plain || !/html/.test(step.type)) return null;
  const href = `${SIM.root}${step.folder}/${step.path}`;
  if (!texts.has(href)) texts.set(href, askForText(href));
  return texts.get(href);
}

/**
 * @param {string} name
 * @returns {Promise<string[] | null>}
 */
function loadText(name) {
  const script = element("script", { src: `${SIM.root}_viewer/texts/${name}.js` });
  return new Promise((done) => {
    script.addEventListener("text", (event) => {
      const { lines, flaw } = /** @type {CustomEvent} */ (event).detail;
      if (flaw) flaws.set(name, flaw);
      done(flaw && !lines.length ? null : lines);
    });
    script.onload = script.onerror = () => done(null);
    document.head.append(script);
  });
}

/**
 * @param {string} href
 * @returns {Promise<string[] | null>}
 */
async function askForText(href) {
  const frame = element("iframe", { hidden: "", src: `${href}?sim-text` });
  const listening = new AbortController();
  try {
    return await new Promise((done) => {
      /** @param {MessageEvent} message */
      const receive = ({ source, data }) => source === frame.contentWindow && data?.simText && done(data.simText);
      addEventListener("message", receive, { signal: listening.signal });
      frame.onload = () => setTimeout(done, GRACE_MS, null);
      document.body.append(frame);
    });
  } finally {
    listening.abort();
    frame.remove();
  }
}

/**
 * @param {Step} from
 * @param {Step} to
 */
async function differences(from, to) {
  const [old, now] = await Promise.all([textOf(from), textOf(to)]);
  const cause = flaws.get(to.text) ?? flaws.get(from.text);
  const caveats = cause ? [element("p", { class: "muted" }, say("document.unreadable", { cause }))] : [];
  if (!old || !now) return [element("p", { class: "lede" }, say("compare.by-eye")), ...caveats, sideBySide(from, to, [])];
  // Saving a document again may break its lines elsewhere.
  const isResaved = to.text && old.join(" ") === now.join(" ");
  const { parts, count } = compareTexts(isResaved ? now : old, now);
  const legend = [
    element("del", {}, say("compare.only-on", { date: SIM.formatDate(from.from) })),
    element("ins", {}, say("compare.only-on", { date: SIM.formatDate(to.from) })),
  ];
  const pages = element("details", { class: "aside" }, element("summary", {}, say("compare.side-by-side")));
  const showPages = () => {
    pages.append(sideBySide(from, to, to.text ? [] : editsBetween(old, now)));
    pages.scrollIntoView();
  };
  pages.addEventListener("toggle", showPages, { once: true });
  return [
    element("p", { class: "legend" }, element("b", { id: "verdict" }, say("compare.verdict", { count })), ...(count ? legend : [])),
    ...caveats,
    pages,
    element("div", { class: "card text" }, ...parts),
  ];
}

/**
 * The version that the query names. An address can have had several documents, so a date is not enough.
 * @param {"from" | "to"} name
 * @param {Step[]} all
 * @param {Step[]} likely Those that are meant if the query gives no key with the date.
 */
function askedVersion(name, all, likely) {
  const key = QUERY.get(`${name}-key`);
  const candidates = key ? all.filter((step) => step.key === key) : likely;
  return candidates.findLast(({ at }) => at <= Number(QUERY.get(name)));
}

async function showComparison() {
  const key = askedKey();
  const documents = (key ? await documentsAt(key) : []).map((versions) => versions.map(({ step }) => step));
  const steps = documents.flat().sort((one, other) => one.at - other.at);
  if (!steps.length || SIM.bundle) return byId("answer").replaceChildren(element("p", { class: "lede" }, say(SIM.bundle ? "compare.one-date" : "compare.no-versions")));
  const here = steps.filter((step) => step.key === key);
  const later = askedVersion("to", steps, here) ?? here[here.length - 1];
  const own = documents.find((versions) => versions.includes(later)) ?? [];
  const earlier = askedVersion("from", steps, own) ?? askedVersion("from", steps, here) ?? own[own.indexOf(later) - 1] ?? later;
  /** @type {(id: string, chosen: Step) => HTMLSelectElement} */
  const picker = (id, chosen) => {
    const options = steps.map((step) => {
      const date = SIM.formatDate(step.from);
      return element("option", {}, step.key === key ? date : say("compare.elsewhere", { date, address: SIM.readable(step.key) }));
    });
    return Object.assign(element("select", { id }, ...options), { selectedIndex: steps.indexOf(chosen) });
  };
  const [from, to] = [picker("from", earlier), picker("to", later)];
  const result = element("div", { id: "result" });
  let latest = 0;
  const compare = async () => {
    const [turn, old, now] = [++latest, steps[from.selectedIndex], steps[to.selectedIndex]];
    const query = { key: key ?? "", from: `${old.at}`, "from-key": old.key, to: `${now.at}`, "to-key": now.key };
    history.replaceState(null, "", `?${new URLSearchParams(query)}`);
    document.title = byId("heading").textContent = now.title || say("compare.title");
    result.replaceChildren(element("p", { class: "muted" }, say("compare.waiting")));
    const parts = await differences(old, now);
    if (turn === latest) result.replaceChildren(...parts);
  };
  from.onchange = to.onchange = compare;
  const { url } = here[here.length - 1];
  byId("answer").replaceChildren(
    element("p", { class: "url large" }, SIM.readable(url), " \u00b7 ", element("a", { href: historyLink(key ?? "") }, say("item.history"))),
    element("div", { class: "fields" }, element("label", {}, say("compare.from"), from), element("label", {}, say("compare.to"), to)),
    result,
  );
  await compare();
}
