// Finding a page among all of the site's: by words of any title or address, by kind, section and date.
/* exported showListing */

const ROWS_AT_ONCE = 100;
const MOST_SECTIONS = 24;
const MOST_OTHER_TITLES = 3;
const LISTED_KINDS = ["page", "document", "file"];

/** @typedef {Name & {titles: string[], text: string}} Findable Its titles and text are folded. */

/** What the reader has chosen. It is kept in the page's address, so that Back and bookmarks have it. */
const chosen = {
  q: QUERY.get("q") ?? "",
  kind: LISTED_KINDS.find((kind) => kind === QUERY.get("kind")) ?? "",
  in: QUERY.get("in") ?? "",
  sim: !SIM.bundle && QUERY.get("sim") ? String(SIM.date) : "",
  rows: QUERY.get("rows") ?? "",
};

/** @param {Partial<typeof chosen>} change */
function listingAddress(change) {
  const filled = Object.entries({ ...chosen, rows: "", ...change }).filter(([, value]) => value);
  return `?${new URLSearchParams(filled)}`;
}

/**
 * @param {Name} name
 * @returns {Findable}
 */
function findable(name) {
  const titles = name.states.flatMap(({ title }) => (title ? [folded(title)] : []));
  return { ...name, titles, text: [...titles, folded(spelledOut(name.key))].join("\n") };
}

/**
 * Those that have all the typed words, with the best titles first.
 * @param {Findable[]} names
 */
function havingWords(names) {
  const own = (/** @type {string} */ host) => [host, twinOf(host)].some((it) => SIM.hostsAt(NEWEST).map(SIM.readable).includes(it));
  const bare = (/** @type {string} */ word) => word.replace(/^https?:\/\//, "").replace(/^[^/]+(?=\/)/, (host) => (own(host) ? "" : host));
  const words = folded(spelledOut(chosen.q)).split(/[\s"\u201c\u201d]+/).map(bare).filter(Boolean);
  if (!words.length) return names;
  const phrase = words.join(" ");
  /** @type {((title: string) => boolean)[]} */
  const grades = [
    (title) => `${title} `.startsWith(`${phrase} `),
    (title) => ` ${title} `.includes(` ${phrase} `),
    (title) => title.includes(phrase),
    (title) => words.every((word) => title.includes(word)),
  ];
  /** The last is for those that fit no grade. @type {Findable[][]} */
  const graded = [...grades.map(() => []), []];
  for (const name of names) {
    if (words.every((word) => name.text.includes(word))) graded.at(grades.findIndex((fits) => name.titles.some(fits)))?.push(name);
  }
  return graded.flat();
}

/**
 * The largest folders directly below the chosen section.
 * @param {Name[]} names
 */
function sectionsAmong(names) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { key } of names) {
    const section = key.slice(0, key.split("?")[0].indexOf("/", Math.max(chosen.in.length, key.startsWith("//") ? 2 : 1)) + 1);
    if (section) counts.set(section, (counts.get(section) ?? 0) + 1);
  }
  const largest = [...counts].filter(([, count]) => count > 1).sort(([, one], [, other]) => other - one);
  return largest.slice(0, MOST_SECTIONS).sort(([one], [other]) => one.localeCompare(other));
}

/**
 * @param {string} label
 * @param {Partial<typeof chosen>} change
 * @param {{count?: number, isCurrent?: boolean}} state
 */
function chip(label, change, { count, isCurrent }) {
  const attributes = { class: "chip", href: listingAddress(change), ...(isCurrent && { "aria-current": "true" }) };
  return element("a", attributes, element("bdi", {}, label), count !== undefined && " ", count !== undefined && element("span", {}, SIM.formatNumber(count)));
}

/** @param {Name[]} names */
function sectionChips(names) {
  const above = [...chosen.in.matchAll(/(?<=[^/])\//g)].map(({ index }) => chosen.in.slice(0, index + 1));
  const below = sectionsAmong(names).map(([section, count]) => chip(SIM.readable(section), { in: section }, { count }));
  if (!chosen.in && !below.length) return [];
  const trail = ["", ...above].map((section) => chip(SIM.readable(section) || say("list.whole-site"), { in: section }, { isCurrent: section === chosen.in }));
  return [...trail, ...below];
}

/** @param {Name} name */
function nameRow(name) {
  const time = Number(chosen.sim || NEWEST);
  const [title, isThere] = [titleOf(name, time), stateAt(name, time)];
  const others = [...new Set(name.states.map((state) => state.title ?? "").reverse())].filter((other) => other && other !== title);
  // The title that was typed comes first, to show why the row is here.
  const isTyped = (/** @type {string} */ other) => Number(folded(chosen.q).split(/\s+/).every((word) => folded(other).includes(word)));
  others.sort((one, other) => isTyped(other) - isTyped(one));
  const end = name.states[name.states.length - 1].at;
  const date = isThere ? time : (SIM.snapshots.findLast((id) => id < end) ?? time);
  return element(
    "li",
    { "data-key": name.key },
    element(
      "div",
      {},
      element("b", {}, element("a", { href: linkToName(name, date), dir: "auto" }, title || SIM.readable(name.key))),
      " ",
      title && element("span", { class: "url" }, SIM.readable(name.key)),
      " ",
      !isThere && element("span", { class: "tag" }, say("list.not-in-latest")),
      ...others.slice(0, MOST_OTHER_TITLES).map((other) => element("span", { class: "note" }, say("list.also-titled", { title: other }))),
    ),
    element("p", { class: "links" }, !SIM.bundle && element("a", { href: historyLink(name.key) }, say("history.title"))),
  );
}

/** @param {Findable[]} names */
function showChosen(names) {
  const inScope = names.filter((name) => name.key.startsWith(chosen.in) && (!chosen.sim || stateAt(name, Number(chosen.sim))));
  const matching = havingWords(inScope);
  const ofKind = new Map(LISTED_KINDS.map((kind) => [kind, matching.filter((name) => name.kind === kind)]));
  const kind = chosen.kind || (LISTED_KINDS.find((each) => ofKind.get(each)?.length) ?? "page");
  const found = ofKind.get(kind) ?? [];
  const shown = found.slice(0, Number(chosen.rows) || ROWS_AT_ONCE);
  byId("kinds").replaceChildren(...[...ofKind].map(([each, { length }]) => chip(say(`list.kind.${each}`), { kind: each }, { count: length, isCurrent: each === kind })));
  byId("sections").replaceChildren(...sectionChips(found));
  byId("sections").hidden = !byId("sections").hasChildNodes();
  const when = chosen.sim || SIM.bundle ? whereInTime(Number(chosen.sim)) : "";
  byId("shown").textContent = `${say("list.found", { count: found.length })} ${when}`.trim();
  byId("names").replaceChildren(...shown.map(nameRow));
  byId("names").hidden = !shown.length;
  byId("more").hidden = shown.length === found.length;
}

async function showListing() {
  // A part of the list with its histories is whole as it is.
  if (!document.getElementById("finder")) return;
  const [field, dates] = /** @type {[HTMLInputElement, HTMLSelectElement]} */ ([byId("words"), byId("dates")]);
  dates.append(...SIM.dateOptions().options);
  dates.value = chosen.sim && String(SIM.dateOptions().current ?? "");
  if (SIM.bundle) dates.closest("label")?.remove();
  field.value ||= chosen.q;
  byId("finder").onsubmit = (event) => event.preventDefault();
  const names = (await allNames()).filter(({ kind }) => kind !== "redirect").map(findable);
  names.sort((one, other) => Number(!stateAt(one, NEWEST)) - Number(!stateAt(other, NEWEST)));
  /** @param {Partial<typeof chosen>} change */
  const choose = (change) => {
    Object.assign(chosen, { rows: "" }, change);
    showChosen(names);
    history.replaceState(null, "", listingAddress({ rows: chosen.rows }));
  };
  field.oninput = () => choose({ q: field.value });
  dates.onchange = () => choose({ sim: dates.value });
  byId("more").onclick = () => {
    const count = byId("names").children.length;
    choose({ rows: String(count + ROWS_AT_ONCE) });
    byId("names").children[count].querySelector("a")?.focus();
  };
  for (const place of ["kinds", "sections"].map(byId)) {
    place.onclick = (event) => {
      const link = /** @type {Element} */ (event.target).closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      choose({ in: "", ...Object.fromEntries(new URLSearchParams(link.search)) });
      /** @type {HTMLElement | null} */ (place.querySelector("[aria-current]"))?.focus();
    };
  }
  chosen.q = field.value;
  showChosen(names);
}
