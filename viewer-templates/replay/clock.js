// The page's clock, which starts at the reader's snapshot and runs on.
/* exported CLOCK_SHIFT, pageTime, wasOnClock, shiftClock, patchClock */

/** On a web server, a frame keeps the clock that its parent gave it while it was blank. */
const GIVEN_SHIFT = Reflect.get(Date, Symbol.for("sim-clock"));
/** What to add to the real time, in milliseconds. @type {number} */
const CLOCK_SHIFT = GIVEN_SHIFT ?? (SIM.snapshotAt(SIM.date) ?? PAGE.folder) * 1000 - Math.floor(performance.timeOrigin);
const readClock = Date.now;
const pageTime = () => readClock() + CLOCK_SHIFT - (GIVEN_SHIFT ?? 0);
const FIRST_READING = pageTime();

/**
 * Whether a script can have read these digits off the clock, as seconds or milliseconds. Any other
 * time near the crawl's may well name something.
 * @param {string} digits
 */
function wasOnClock(digits) {
  // Seconds may have been rounded up.
  const [earliest, latest] = digits.length === 10 ? [Math.floor(FIRST_READING / 1000), Math.ceil(pageTime() / 1000)] : [FIRST_READING, pageTime()];
  return earliest <= Number(digits) && Number(digits) <= latest;
}

/**
 * Also runs in workers, so it can use nothing outside itself.
 * @param {any} scope A window or a worker.
 * @param {number} shift
 */
function shiftClock(scope, shift) {
  const mark = Symbol.for("sim-clock");
  if (mark in scope.Date) return;
  scope.Date[mark] = shift;
  const { Date: RealDate, Intl, Temporal, Performance, PerformanceTiming } = scope;
  const real = RealDate.now;
  const time = () => real() + shift;
  /** @type {(owner: any, name: string, apply: (native: any, self: any, args: any[]) => unknown) => void} */
  const patch = (owner, name, apply) => {
    const native = Object.getOwnPropertyDescriptor(owner, name);
    const part = native?.get ? "get" : "value";
    if (native) Object.defineProperty(owner, name, { [part]: new Proxy(native[part], { apply }) });
  };

  patch(RealDate, "now", time);
  scope.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => String(new RealDate(time())),
    construct: (native, args, target) => Reflect.construct(native, args.length ? args : [time()], target),
  });

  const formats = Intl.DateTimeFormat.prototype;
  patch(formats, "formatToParts", (native, self, [date = time()]) => native.call(self, date));
  patch(formats, "format", (native, self) => {
    const format = native.call(self);
    return (date = time()) => format(date);
  });

  if (Temporal) {
    const { Now, Instant } = Temporal;
    const instant = () => Instant.fromEpochMilliseconds(time());
    const zoned = (zone = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
    patch(Now, "instant", instant);
    patch(Now, "zonedDateTimeISO", (_, __, [zone]) => zoned(zone));
    for (const kind of ["DateTime", "Date", "Time"]) {
      patch(Now, `plain${kind}ISO`, (_, __, [zone]) => zoned(zone)[`toPlain${kind}`]());
    }
  }

  /** Zero is for what has not happened. @type {(native: any, self: unknown) => number} */
  const shifted = (native, self) => native.call(self) && native.call(self) + shift;
  patch(Performance.prototype, "timeOrigin", shifted);
  for (const name of Object.keys(PerformanceTiming?.prototype ?? {})) {
    if (name !== "toJSON") patch(PerformanceTiming.prototype, name, shifted);
  }
}

function patchClock() {
  shiftClock(window, CLOCK_SHIFT);
  // Otherwise it is the day on which the archive was copied to the drive.
  patchProperty(Document.prototype, "lastModified", {
    get: () => new Date(PAGE.folder * 1000).toLocaleString("en-US", LAST_MODIFIED).replace(",", ""),
  });
}

/** @type {Intl.DateTimeFormatOptions} */
const LAST_MODIFIED = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
