// The date that the resolver was asked for, and whether to query it before showing a page.
/* exported askedTime, dateField, dateProblem, whereInTime, NEWEST */

const NEWEST = SIM.snapshots[SIM.snapshots.length - 1];
/** A date this long after the last crawl needs a warning, as in the banner. */
const LONG_AFTER = 30 * 86400;
const FIRST_YEAR_OF_THE_WEB = 1990;
const TYPED_DAY = QUERY.get("date")?.trim() ?? "";

/** The start page's form gives a day, which means its end. */
function askedTime() {
  const day = SIM.endOfDay(TYPED_DAY);
  return Number.isNaN(day) ? SIM.date : day;
}

/** @param {number} time */
function dayOf(time) {
  return new Date(time * 1000).toISOString().slice(0, 10);
}

/** @param {string} day */
function isDay(day) {
  const time = Date.parse(`${day}T00:00:00Z`) / 1000;
  // Browsers take 31 February as a day in March.
  return !Number.isNaN(time) && dayOf(time) === day && parseInt(day) >= FIRST_YEAR_OF_THE_WEB;
}

/** Keeps the reader's date in a form, as a day that can be changed if it came as one. */
function dateField() {
  if (SIM.bundle) return false;
  if (!QUERY.has("date") && !dateProblem(false)) return element("input", { type: "hidden", name: "sim", value: String(SIM.date) });
  return element("label", {}, say("go.day"), element("input", { type: "date", name: "date", value: TYPED_DAY }));
}

/**
 * This page's address with another date.
 * @param {"date" | "sim"} name
 * @param {string | number} value
 */
function askedAgain(name, value) {
  const address = new URL(location.href);
  for (const old of ["date", "sim"]) address.searchParams.delete(old);
  address.searchParams.set(name, String(value));
  return address.href;
}

/**
 * Why no page should open before the reader has looked at the date, and what they may mean.
 * @param {boolean} checksReach Whether a date that the crawls do not reach counts too.
 * @returns {{heading: string, sentence: string, offer: [string, string]} | undefined}
 */
function dateProblem(checksReach) {
  /** @type {(date: number) => [string, string]} */
  const snapshot = (date) => [askedAgain("sim", NEWEST), say("go.show-on", { date: SIM.formatDate(date) })];
  const [heading, last] = [say("heading.check-date"), SIM.bundle?.date ?? NEWEST];
  const [, year, rest] = /^0*(\d{1,2})(-\d\d-\d\d)$/.exec(TYPED_DAY) ?? [];
  const meant = year && `${Number(year) + (Number(year) < FIRST_YEAR_OF_THE_WEB % 100 ? 2000 : 1900)}${rest}`;
  if (meant && isDay(meant)) {
    const label = say("go.show-on", { date: SIM.formatDate(SIM.endOfDay(meant)) });
    return { heading, sentence: say("go.short-year", { year }), offer: [askedAgain("date", meant), label] };
  }
  const given = TYPED_DAY || (!SIM.bundle && QUERY.get("sim"));
  if (given && !(TYPED_DAY ? isDay(given) : Number(given) === SIM.date)) {
    return { heading, sentence: say("go.no-date", { text: given }), offer: snapshot(last) };
  }
  const time = askedTime();
  if (!checksReach) return undefined;
  if (SIM.bundle) {
    const isOther = TYPED_DAY && TYPED_DAY !== dayOf(last);
    return isOther ? { heading: say("heading.other-date"), sentence: oneDate(), offer: snapshot(last) } : undefined;
  }
  return isLongAfter(time) ? { heading: say("heading.after-last"), sentence: whereInTime(time), offer: snapshot(last) } : undefined;
}

/** @param {number} time */
function isLongAfter(time) {
  return time > NEWEST + LONG_AFTER && !SIM.isRunning(time - LONG_AFTER);
}

/**
 * A sentence on how the reader's date stands to the crawls.
 * @param {number} time
 */
function whereInTime(time) {
  if (SIM.bundle) return oneDate();
  const snapshot = SIM.snapshotAt(time);
  if (snapshot === undefined) return say("go.before-first", { date: SIM.formatDate(time) });
  if (SIM.isRunning(time)) return say("missing.running", { time: SIM.formatMoment(time) });
  if (isLongAfter(time)) return say("go.after-last", { date: SIM.formatDate(time), last: SIM.formatDate(NEWEST) });
  return say("go.in-snapshot", { date: SIM.formatDate(snapshot) });
}
