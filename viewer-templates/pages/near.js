// The addresses that someone may mean by one that the site never had, and a field to try again.
/* exported nearMatches, retryForm */

const MOST_NEAR_MATCHES = 10;
const TRACKING = /^(utm_\w*|\w*clid|mc_[ce]id|_ga|_gl|_hs\w+|mkt_tok|(php|j)?sess(ion)?id)=/;

/**
 * What is left of a key without the ways in which pasted addresses differ.
 * @param {string} key
 */
function outlineOf(key) {
  const text = folded(spelledOut(key)).replace(/\s/g, "").replace(/[\p{Pe}\p{Pf}\p{Pi}.,;:!?'"<>*`|\u3002]+$/u, "");
  const [whole, query = ""] = text.split(/\?(.*)/);
  const path = whole
    .replace(/^\/\/www\./, "//")
    .replace(/;jsessionid=.*/, "")
    .replace(/(?<=.)\/{2,}/g, "/")
    .replace(/\/$/, "")
    .replace(/\/(index|default)(\.\w+)?$|\.([sx]?html?|php|aspx?|jsp|cfm)$/, "");
  return { path, parameters: query.split(/&(?:amp;)?/).filter((pair) => pair && !TRACKING.test(pair)) };
}

/**
 * From 0, for another spelling of the same address, to 4. Infinity if they are not alike.
 * @param {ReturnType<typeof outlineOf>} asked
 * @param {ReturnType<typeof outlineOf>} known
 */
function distanceBetween(asked, known) {
  if (asked.path === known.path) {
    const isCovered = known.parameters.every((pair) => asked.parameters.includes(pair));
    if (isCovered) return known.parameters.length === asked.parameters.length ? 0 : 1;
    return asked.parameters.length ? Infinity : 2;
  }
  const last = asked.path.slice(asked.path.lastIndexOf("/"));
  if (last.length < 4 || known.parameters.length || known.path.startsWith("//") !== asked.path.startsWith("//")) return Infinity;
  // An address that was cut short, or else the same name in another section.
  if (known.path.startsWith(asked.path)) return 3;
  return known.path.endsWith(last) && !asked.path.startsWith("//") ? 4 : Infinity;
}

/**
 * A heading and a list, or nothing.
 * @param {string} key
 * @param {number} time
 * @param {(name: Name) => string} linkOf
 */
async function nearMatches(key, time, linkOf) {
  const twin = /^\/\/([^/]+)(.*)/.exec(key);
  const isOwn = twin && SIM.hostsAt(Infinity).includes(twinOf(twin[1]));
  const asked = outlineOf(isOwn ? twin[2] : key);
  const ranked = (await allNames())
    .map((name) => ({ name, distance: name.key === key ? Infinity : distanceBetween(asked, outlineOf(name.key)) }))
    .filter(({ distance }) => distance < Infinity)
    .sort((one, other) => one.distance - other.distance || one.name.key.length - other.name.key.length);
  const nearest = ranked.filter(({ distance }) => distance <= Math.max(1, ranked[0].distance)).slice(0, MOST_NEAR_MATCHES);
  const items = nearest.map(({ name }) => {
    const title = name.kind === "redirect" ? say("history.redirect") : titleOf(name, time);
    return element("li", {}, element("a", { href: linkOf(name) }, SIM.readable(name.key)), " ", element("bdi", { class: "muted" }, title));
  });
  return items.length ? [element("h2", {}, say("go.near")), element("ul", { class: "card table", id: "near" }, ...items)] : [];
}

/**
 * A form that asks this page again, and a way on for a reader who has no address.
 * @param {string} address
 * @param {HTMLElement | false} date The field for it.
 */
function retryForm(address, date) {
  const field = element("input", { name: "url", value: address, autocapitalize: "off", spellcheck: "false" });
  const home = QUERY.get("home");
  const form = element(
    "form",
    { class: "fields", id: "retry" },
    element("label", { class: "wide" }, say("go.address"), field),
    date,
    home && element("input", { type: "hidden", name: "home", value: home }),
    element("button", { class: "button" }, say("go.retry")),
  );
  const list = element("a", { href: `${SIM.root}_viewer/urls/index.html` }, say("list.find"));
  return element("div", { class: "card retry" }, form, element("p", { class: "links" }, list));
}
