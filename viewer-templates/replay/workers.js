// Workers, which cannot start from a file. A blob starts one, and the page gives it its code and
// answers its requests.
/* exported patchWorkers */

/**
 * Runs in the worker, so it can use nothing outside itself.
 * @param {AddressOf} addressOf
 */
function workerMain(addressOf) {
  const scope = /** @type {any} */ (self);
  // A frame that checks its `eval` passes the demand for Trusted Types on.
  scope.trustedTypes?.createPolicy("default", { createScript: String, createScriptURL: String });
  scope.addEventListener(
    "message",
    async (/** @type {MessageEvent} */ event) => {
      event.stopImmediatePropagation();
      const [{ url, isModule, scripts }, [page]] = [event.data, event.ports];
      /** @type {(question: object) => Promise<any>} */
      const ask = (question) =>
        new Promise((resolve) => {
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = ({ data }) => resolve(data);
          page.postMessage(question, [port2]);
        });
      /** @type {(code: string, type?: string) => string} */
      const scriptUrl = (code, type = "text/javascript") => addressOf(new TextEncoder().encode(code), type);
      const addresses = new Map();
      /** @type {(target: string, graph: Map<string, Module>) => string} */
      const linked = (target, graph) => {
        const { parts = [], type } = graph.get(target) ?? {};
        graph.delete(target);
        const code = parts.map((part, index) => (index % 2 ? JSON.stringify(linked(part, graph)) : part));
        if (code.length && !addresses.has(target)) addresses.set(target, scriptUrl(code.join(""), type));
        return addresses.get(target) ?? "about:invalid";
      };
      /** @type {(target: string) => Promise<unknown>} */
      const importModule = async (target) => import(linked(target, await ask({ module: target })));
      Object.defineProperty(scope, "location", { value: new URL(url) });
      scope.__sim = (/** @type {any[]} */ ...args) => {
        if (args.length === 3 && args[0] === "resolve") return new URL(args[2], args[1]).href;
        if (args.length === 3 && args[0] === "import")
          return (/** @type {string} */ name) => importModule(new URL(name, args[1] || url).href);
        return args.pop();
      };
      const { fetch, importScripts } = scope;
      scope.fetch = async (/** @type {any} */ input, /** @type {RequestInit} */ options) => {
        const request = new Request(input instanceof Request ? input : new URL(input, url), options);
        if (!request.url.startsWith("http")) return fetch(request);
        const { bytes, type, status, headers } = await ask({
          url: request.url,
          method: request.method,
          headers: [...request.headers],
          body: await request.arrayBuffer(),
        });
        return new Response(bytes.byteLength ? bytes : null, { status, headers: { "content-type": type, ...headers } });
      };
      scope.importScripts = (/** @type {string[]} */ ...names) =>
        names.forEach((name) => {
          const code = scripts.get(new URL(name, url).href.split(/[?#]/)[0]);
          importScripts(code === undefined ? name : scriptUrl(code));
        });
      try {
        if (isModule) await importModule(url);
        else scope.importScripts(url);
      } catch (error) {
        reportError(error);
      }
      page.postMessage({ isReady: true });
    },
    { once: true },
  );
}

/**
 * `importScripts` cannot wait, so a worker gets beforehand every script that its code names, and all
 * that came in the same packs.
 * @param {URL} url
 * @param {string} [composed] Its code, if the URL is a `blob:` or `data:` one.
 * @returns {Task<Map<string, string>>}
 */
function* scriptsForWorker(url, composed) {
  const scripts = new Map();
  const wanted = new Set([url.href]);
  for (const href of wanted) {
    const capture = /^(blob|data):/.test(href) ? null : yield* findCapture(new URL(href));
    const body = capture?.href ? yield* packedBody(capture.place) : undefined;
    const code = body ? codeOf(body) : href === url.href && composed;
    if (!code) continue;
    scripts.set(href.split(/[?#]/)[0], code);
    for (const [, name] of code.includes("importScripts") ? code.matchAll(/["'`]([^\s"'`]+\.js)[?"'`]/g) : []) {
      const named = parseUrl(name, composed ? baseUrl() : url);
      if (named && isWeb(named)) wanted.add(named.href);
    }
  }
  if (!scripts.size) SIM.missing(url.href);
  for (const [place, body] of bodies) {
    const isCurrent = body.type.startsWith("text/javascript") && now(findExactly(body.url))?.place === place;
    if (isCurrent) scripts.set(body.url.split("?")[0], codeOf(body));
  }
  return scripts;
}

/** @type {(question: any) => Promise<unknown>} */
async function answerWorker({ module, url, method, body, headers }) {
  if (!module) {
    const { blob, ...answer } = await answerTo(new URL(url), method, body, new Headers(headers));
    return { ...answer, type: blob.type, bytes: await blob.arrayBuffer() };
  }
  await later(loadModules([module]));
  const graph = new Map([[module, modules.get(module)]]);
  for (const loaded of graph.values()) for (const name of importsOf(loaded)) graph.set(name, modules.get(name));
  return graph;
}

/**
 * The code in a blob, if it has hooks, loads anything, or needs the clock or random numbers. Otherwise
 * the browser can run it as it is.
 * @param {URL} blob
 */
function composedCode(blob) {
  const request = new XMLHttpRequest();
  request.open("GET", blob, false);
  request.send();
  return /__sim\(|\bimport|\bfetch\(|XMLHttpRequest|Date|Temporal|timeOrigin|[rR]andom/.test(request.responseText) ? request.responseText : undefined;
}

function patchWorkers() {
  patchConstructor("Worker", (native, [source, options]) => {
    const url = meantBy(String(source));
    const composed = url && /^(blob|data):/.test(url.protocol) ? composedCode(url) : undefined;
    if (!url || !(isWeb(url) || composed)) return native(source, options);
    const isModule = options?.type === "module";
    if (composed && isModule) modules.set(url.href, moduleOf(withMarkedImports(composed), url.href));
    const loading = `{const addressOf=(${workerAddresses})();(${patchWorkerRequests})(addressOf);(${workerMain})(addressOf)}`;
    const code = `(${shiftClock})(self,${CLOCK_SHIFT});(${seedRandom})(self,${JSON.stringify(nextSeed())});${loading}`;
    const start = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    const worker = native(start, { name: options?.name ?? "" });
    const post = worker.postMessage.bind(worker);
    /** Messages sent before its code has run. @type {unknown[][]} */
    const held = [];
    worker.postMessage = (/** @type {unknown[]} */ ...args) => void held.push(args);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = async ({ data, ports }) => {
      if (!data.isReady) return ports[0].postMessage(await answerWorker(data));
      delete worker.postMessage;
      for (const args of held) post(...args);
    };
    const scripts = isModule ? Promise.resolve(new Map()) : later(scriptsForWorker(url, composed));
    scripts.then((found) => post({ url: url.href, isModule, scripts: found }, [port2]));
    return worker;
  });
}
