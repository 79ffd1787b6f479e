// What a date means, as in `src/history/moment.rs`, and dates in words. Every date is in UTC, so that
// all readers see the same.
/* exported LATEST, snapshotAt, wholeAt, stepAt, isRunning, answeringFor, endOfDay, hostsAt, parseTime, formatDay, formatDate, formatMoment, period */

const LATEST = SITE.snapshots[SITE.snapshots.length - 1];
const DAY = 86400;

/** @param {number} time */
function snapshotAt(time) {
  return SITE.snapshots.findLast((id) => id <= time);
}

/** @type {Sim["wholeAt"]} */
function wholeAt(time, snapshots = SITE.snapshots) {
  return snapshots.includes(time) ? time : -1;
}

/** @type {Sim["stepAt"]} */
function stepAt(life, time, whole = wholeAt(time)) {
  return life.findLast(({ at, from }) => at <= whole || from <= time);
}

/**
 * Each snapshot with the time from which all of it counts.
 * @type {Timed[]}
 */
const CRAWLS = SITE.snapshots.map((at, position) => ({ at, from: at + SITE.durations[position] }));

/** @type {Sim["isRunning"]} */
function isRunning(time, upTo = time) {
  return wholeAt(time) < 0 && CRAWLS.some(({ at, from }) => at <= upTo && time < from);
}

/**
 * The snapshot that answers for the step in effect. A crawl that is still running confirms nothing.
 * @param {Step[]} life
 * @param {Step} step
 * @param {number} time
 */
function answeringFor(life, step, time) {
  if (step.answering !== undefined) return step.answering;
  const next = life.find(({ at }) => at > step.at)?.at ?? Infinity;
  return stepAt(CRAWLS.filter(({ at }) => step.at < at && at < next), time)?.at ?? step.at;
}

/** @type {Sim["endOfDay"]} */
function endOfDay(day, snapshots = SITE.snapshots) {
  const end = Math.max(0, Date.parse(`${day}T23:59:59Z`) / 1000);
  return snapshots.includes(end) ? end + 0.5 : end;
}

/** @param {number} time */
function hostsAt(time) {
  return (SITE.hosts.findLast(([since]) => since <= time) ?? SITE.hosts[0])[1];
}

/** @param {string | null} text */
function parseTime(text) {
  return text && /^\d{1,12}(\.5)?$/.test(text) ? Number(text) : undefined;
}

/** @param {number} time */
function formatDay(time, pattern = "date.day") {
  const date = new Date(time * 1000);
  const month = say("date.month", { count: date.getUTCMonth() + 1 });
  return say(pattern, { count: date.getUTCDate(), month, year: date.getUTCFullYear() });
}

/** @param {number} time */
function formatMoment(time) {
  return say("date.moment", { day: formatDay(time), time: new Date((time % DAY) * 1000).toISOString().slice(11, 16) });
}

/** @param {number} time */
function formatDate(time) {
  const previous = SITE.snapshots[SITE.snapshots.findLastIndex((id) => id <= time) - 1];
  return Math.floor(previous / DAY) === Math.floor(time / DAY) ? formatMoment(time) : formatDay(time);
}

/** @type {Sim["period"]} */
function period(start, end) {
  const [from, to] = [formatDate(start), formatDate(end)];
  const [first, last] = [new Date(start * 1000), new Date(end * 1000)];
  const areDays = from === formatDay(start) && to === formatDay(end);
  if (!areDays || first.getUTCFullYear() !== last.getUTCFullYear()) return { from, to };
  return { from: formatDay(start, first.getUTCMonth() === last.getUTCMonth() ? "date.day-in-month" : "date.day-in-year"), to };
}
