// What the resolver says of an address that had no file on the reader's date.
/* exported explain */

/** @param {Step} step The one in which a page went. */
function headingOfGone({ movedTo, standing }) {
  if (movedTo) return "heading.moved";
  // A page that nothing links to may still have answered at its address.
  return standing.absence?.code === "unlinked" ? "heading.unlinked" : "heading.gone";
}

/**
 * A heading, and sentences that say only what the crawls show.
 * @param {Trace} trace
 * @param {boolean} hasNearMatches
 * @returns {[string, string]}
 */
function explanation({ key, life, step, isCircle }, hasNearMatches) {
  const absence = step?.standing.absence;
  if (absence?.to) return [say(isCircle ? "heading.circle" : "heading.long-chain"), say("missing.circle")];
  if (SIM.bundle) return [say(step?.standing.gone ? headingOfGone(step) : "heading.not-in-copy"), notInCopy(key, step)];
  const earlier = versionsOf(life).findLast((version) => version.step.at <= (step?.at ?? -1));
  /** @type {(step: Step, reason: Reason) => string} */
  const found = ({ from }, reason) => say("missing.on-date", { date: SIM.formatDate(from), finding: findingOf(reason) });
  if (earlier?.end?.standing.absence) {
    const { end, confirmed } = earlier;
    const [reason, heading] = [earlier.end.standing.absence, say(headingOfGone(end))];
    if (end.movedTo) {
      const moved = say("missing.moved-between", { address: SIM.readable(end.movedTo), ...SIM.period(confirmed, end.from) });
      return [heading, qualified(moved, end)];
    }
    return [heading, `${say("missing.last-found", { date: SIM.formatDate(confirmed) })} ${found(end, reason)}`];
  }
  if (step && absence) return [say("heading.no-copy"), found(step, absence)];
  const firstCopy = life.find(({ folder }) => folder !== undefined);
  if (firstCopy) return [say("heading.not-yet"), say("missing.first-found", { date: SIM.formatDate(firstCopy.from) })];
  const firstTry = life.at(0);
  if (firstTry?.standing.absence) return [say("heading.no-copy"), `${say("missing.not-tried")} ${found(firstTry, firstTry.standing.absence)}`];
  return hasNearMatches ? [say("heading.not-exact"), say("missing.not-exact")] : [say("heading.never"), say("missing.never")];
}

/**
 * @param {Trace} trace
 * @param {number} time
 */
async function datesThatHave(trace, time) {
  const versions = (await documentsAt(trace.key)).flat().sort((one, other) => other.step.at - one.step.at);
  const offers = versions.map(({ step, confirmed, end }) => {
    const dates = confirmed > step.from ? say("go.period", SIM.period(step.from, confirmed)) : SIM.formatDate(step.from);
    // A page that stood at another address on the reader's date opens on that date.
    const href = isCurrent({ step, end }, time) ? SIM.resolver(step.url, time) : SIM.linkTo(step, step.at);
    const address = step.key !== trace.key && element("span", { class: "url" }, SIM.readable(step.key));
    return element("li", {}, element("a", { href: href + trace.hash }, dates), " ", element("bdi", { class: "muted" }, step.title, " ", address));
  });
  return offers.length ? [element("h2", {}, say("go.dates")), element("ul", { class: "card table", id: "offers" }, ...offers)] : [];
}

/**
 * @param {Route} route
 * @param {number} time
 */
async function explain(route, time) {
  const { key, life, url, hash } = route;
  const takenOut = life.length ? undefined : await whyTakenOut(key);
  const offers = SIM.bundle ? [] : await datesThatHave(route, time);
  const near = offers.length || route.redirected ? [] : await nearMatches(key, time, (name) => linkToName(name, time) + hash);
  const [heading, sentence] = takenOut ? [say("heading.never"), takenOut] : explanation(route, near.length > 0);
  // A server can redirect to any scheme, `javascript:` included.
  const isOnWeb = /^https?:/.test(url);
  const live = element("a", { href: url + hash, rel: "noreferrer", target: "_top", id: "live" }, say("go.live-link"));
  answer(
    heading,
    ...addressAndRedirect(route),
    element("p", { class: "lede" }, `${whereInTime(time)} ${sentence}`),
    ...offers,
    ...near,
    life.length > 0 && !SIM.bundle && element("p", { class: "links" }, element("a", { href: historyLink(key) }, say("go.history"))),
    retryForm(route.asked?.shown ?? route.shown, dateField()),
    isOnWeb && element("p", { class: "muted" }, ...SIM.compose("go.live", { link: live })),
  );
}
