// Work that may have to wait for derived scripts. A task is a generator that yields the address of
// each script that it needs, so the same code can be run at once, later, or inside the parser.
/* exported settledScripts, continuations, need, now, soon, later, canWrite, whileParsing, writeScript,
   reloadWith, holdWhileLoading */

/** Scripts that have been asked for, whether or not they came. @type {Set<string>} */
const settledScripts = new Set();
/** @type {Map<string, Promise<void>>} */
const loadingScripts = new Map();
/** What the parser is to go on with. @type {(() => void)[]} */
const continuations = [];
const MOST_PRELOADS = 24;

/** @type {(address: string) => Task<void>} */
function* need(address) {
  if (!settledScripts.has(address)) yield address;
}

/** @type {Set<Element>} */
const heldScripts = new Set();

/**
 * WebKit collects an element that is in no document, with its listeners, even while it loads.
 * @param {Element} script
 */
function holdWhileLoading(script) {
  heldScripts.add(script);
  for (const type of ["load", "error"]) script.addEventListener(type, () => heldScripts.delete(script));
}

/** @type {(address: string) => Promise<void>} */
function loadScript(address) {
  const loading =
    loadingScripts.get(address) ??
    new Promise((resolve) => {
      const script = document.createElementNS(XHTML, "script");
      setRawAttribute(script, "src", address);
      script.onload = script.onerror = () => {
        settledScripts.add(address);
        resolve(undefined);
      };
      holdWhileLoading(script);
      // It runs even though it is gone, and the page's own scripts never see it.
      document.documentElement.appendChild(script).remove();
    });
  loadingScripts.set(address, loading);
  return loading;
}

/**
 * The task's result, or undefined if it would have to wait.
 * @template T
 * @param {Task<T>} task
 */
function now(task) {
  const step = task.next();
  return step.done ? step.value : undefined;
}

/**
 * Calls `done` with the task's result: before returning, if nothing has to be loaded.
 * @template T
 * @param {Task<T>} task
 * @param {(result: T) => void} done
 */
function soon(task, done) {
  const step = task.next();
  if (step.done) done(step.value);
  else loadScript(step.value).then(() => soon(task, done));
}

/**
 * @template T
 * @param {Task<T>} task
 * @returns {Promise<T>}
 */
async function later(task) {
  for (let step = task.next(); ; step = task.next()) {
    if (step.done) return step.value;
    await loadScript(step.value);
  }
}

/** Whether a script that the parser is waiting for can add to what it reads. */
const canWrite = () => document.readyState === "loading" && document.contentType === "text/html";

/**
 * As `soon`, but the parser waits, so `done` may write to the document.
 * @template T
 * @param {Task<T>} task
 * @param {(result: T) => void} done
 */
function whileParsing(task, done) {
  if (!canWrite()) return soon(task, done);
  const step = task.next();
  if (step.done) return done(step.value);
  writeScript(`src="${step.value.replaceAll("&", "&amp;")}"`, () => {
    settledScripts.add(step.value);
    whileParsing(task, done);
  });
}

/**
 * Hands the parser a script element, and calls `next` with it once the parser is past it.
 * @param {string} attributes
 * @param {(script: Element) => void} next
 */
function writeScript(attributes, next) {
  const number = continuations.push(() => {
    const resumer = /** @type {Element} */ (document.currentScript);
    const script = /** @type {Element} */ (resumer.previousElementSibling);
    resumer.remove();
    script.remove();
    next(script);
  });
  nativeWrite.call(document, `<script ${attributes}></script><script>__sim("resume",${number - 1})</script>`);
}

/**
 * For what has to be at hand from the page's start: loads the page again, with `url` fetched first.
 * @param {string} url
 */
function reloadWith(url) {
  const address = new URL(location.href);
  const preloads = address.searchParams.getAll("sim-preload");
  if (preloads.includes(url) || preloads.length >= MOST_PRELOADS) return;
  address.searchParams.append("sim-preload", url);
  nativeReplaceState.call(history, history.state, "", address);
  location.reload();
}
