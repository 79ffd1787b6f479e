// fetch() and XMLHttpRequest, answered from the archive at the reader's date.
/* exported hookedCode, answerTo, digestOf, patchFetch, patchXmlHttpRequest */

/** @type {Record<number, string>} */
const STATUS_TEXTS = { 200: "OK", 206: "Partial Content", 416: "Range Not Satisfiable" };
const STATUSES_WITHOUT_BODY = [204, 205, 304];
/** By these a script asks for something other than the page. */
const SCRIPT_HEADERS = ["hx-request", "rsc", "turbo-frame", "x-inertia", "x-pjax", "x-requested-with", "x-up-target"];
/** Each script that has been fetched as text, with its hooks. @type {Map<string, string>} */
const hookedCode = new Map();

/** @type {(url: URL, status?: number, remark?: string) => Answer} */
function refusal(url, status = 404, remark = "") {
  SIM.missing(withoutFragment(url) + remark);
  return { url: withoutFragment(url), status, redirected: false, blob: new Blob([], { type: "text/plain" }) };
}

/** Whether a script asks for the page itself, as one does that swaps pages. @type {(headers: Headers) => boolean} */
const wantsPage = (headers) =>
  Boolean(headers.get("accept")?.startsWith("text/html")) && !SCRIPT_HEADERS.some((name) => headers.has(name));

/**
 * What an address gave scripts, where it gave browsers a page.
 * @type {(url: URL, page: Capture | null) => Task<Capture | null>}
 */
function* captureForScripts(url, page) {
  const address = page?.href ? page.url : withoutFragment(url);
  const capture = yield* findExactly(address, `${SIM.keyOf(address)}#script`);
  return capture?.href ? { ...capture, redirected: Boolean(page?.href && page.redirected) } : null;
}

/**
 * An answer whose body is in a pack, or else its capture.
 * @param {URL} url
 * @param {Headers} headers
 * @param {string} [posted]
 * @param {boolean} [isHead]
 * @returns {Task<Answer | Capture>}
 */
function* packedAnswer(url, headers, posted, isHead) {
  const found = yield* findCapture(url, posted);
  const mayDiffer = !posted && !wantsPage(headers) && (!found?.href || isPage(found.href));
  const capture = (mayDiffer ? yield* captureForScripts(url, found) : null) ?? found;
  if (!capture) return refusal(url);
  const body = yield* packedBody(capture.place);
  const { redirected } = capture;
  const source = { url: redirected ? capture.url : withoutFragment(url), redirected };
  if (!body) {
    if (!capture.href) return refusal(url, capture.status);
    const content = isPage(capture.href) ? null : yield* contentInParts(capture.place, headers, isHead);
    return content ? { ...source, ...content } : capture;
  }
  if (body.pieces && body.pieces.length > 1) hookedCode.set(textOf(body), codeOf(body));
  return { ...source, ...contentOf(blobOf(body), body.status, headers) };
}

/**
 * A stored file, from the web server that has the archive.
 * @type {(capture: Capture, headers: Headers) => Promise<Content>}
 */
async function servedContent({ href, status }, headers) {
  const range = headers.get("range");
  const response = await nativeFetch(href, { headers: range ? { range } : {} });
  const [blob, sent] = [await response.blob(), response.headers.get("content-range")];
  if (!sent) return contentOf(blob, response.ok ? status : response.status, headers);
  return { status: response.status, blob, headers: { "accept-ranges": "bytes", "content-range": sent } };
}

/**
 * @param {URL} url
 * @param {string} method
 * @param {BodyInit | null} [body]
 * @param {Headers} [headers]
 * @returns {Promise<Answer>}
 */
async function answerTo(url, method, body, headers = new Headers()) {
  const isPost = method === "POST";
  if (!(isPost ? crypto.subtle : ["GET", "HEAD"].includes(method))) return refusal(url);
  const found = await later(packedAnswer(url, headers, isPost ? await digestOf(body) : "", method === "HEAD"));
  if ("blob" in found) return found;
  let blob = null;
  if (method === "HEAD") blob = new Blob([], { type: found.type });
  else if (isPage(found.href)) blob = await pageSource(found.href);
  else if (location.protocol !== "file:") return { ...found, ...(await servedContent(found, headers)) };
  return blob ? { ...found, blob } : refusal(url, 404, " (archived, but a script cannot read it from a drive)");
}

/** @type {(body?: BodyInit | null) => Promise<string>} */
async function digestOf(body) {
  const digest = await crypto.subtle.digest("SHA-256", await new Response(body).arrayBuffer());
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @type {(content: Content) => Record<string, string>} */
const headersOf = ({ blob, headers }) => ({
  "content-length": String(blob.size),
  "content-type": blob.type,
  ...headers,
});

/** @type {(answer: Answer, isHead: boolean) => Response} */
function responseOf(answer, isHead) {
  const { blob, status, url, redirected } = answer;
  const headers = headersOf(answer);
  const body = isHead || STATUSES_WITHOUT_BODY.includes(status) ? null : blob;
  return Object.defineProperties(new Response(body, { status, headers, statusText: STATUS_TEXTS[status] ?? "" }), {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: "basic" },
    clone: { value: () => responseOf(answer, isHead) },
  });
}

function patchFetch() {
  patchConstructor("Request", (native, [input, ...rest]) =>
    native(input instanceof Request ? input : (meantBy(String(input)) ?? input), ...rest),
  );
  patchMethod(window, "fetch", async (_, __, [input, options]) => {
    const request = new Request(input, options);
    const url = new URL(request.url);
    if (!isWeb(url)) return nativeFetch(request);
    const answer = await answerTo(url, request.method, await request.arrayBuffer(), request.headers);
    request.signal.throwIfAborted();
    return responseOf(answer, request.method === "HEAD");
  });
  patchMethod(Navigator.prototype, "sendBeacon", () => true);
}

/** A request waits for its answer, and then really loads a blob that holds it. */
function patchXmlHttpRequest() {
  const prototype = XMLHttpRequest.prototype;
  const nativeOpen = prototype.open;
  /** @type {WeakMap<XMLHttpRequest, {url: URL, method: string, isAsync: boolean, headers: Headers, answer?: Answer}>} */
  const requests = new WeakMap();
  patchMethod(prototype, "open", (request, native, args) => {
    const url = meantBy(String(args[1]));
    requests.delete(request);
    if (!url || !isWeb(url)) return native(...args);
    const isAsync = args.length < 3 || Boolean(args[2]);
    requests.set(request, { url, method: String(args[0]).toUpperCase(), isAsync, headers: new Headers() });
    native("GET", NOWHERE, isAsync);
  });
  patchMethod(prototype, "setRequestHeader", (request, native, args) => {
    native(...args);
    requests.get(request)?.headers.append(args[0], args[1]);
  });
  patchMethod(prototype, "send", (request, native, [body]) => {
    const asked = requests.get(request);
    if (!asked) return native(body);
    /** @type {(answer: Answer) => void} */
    const deliver = (answer) => {
      if (requests.get(request) !== asked) return;
      asked.answer = answer;
      const address = URL.createObjectURL(answer.blob);
      request.addEventListener("loadend", () => URL.revokeObjectURL(address), { once: true });
      nativeOpen.call(request, "GET", address, asked.isAsync);
      native();
    };
    if (asked.isAsync) return void answerTo(asked.url, asked.method, body, asked.headers).then(deliver);
    const found = asked.method === "GET" ? now(packedAnswer(asked.url, asked.headers)) : refusal(asked.url);
    if (!found && document.readyState !== "complete") reloadWith(asked.url.href);
    if (!found) soon(packedAnswer(asked.url, asked.headers), () => {});
    deliver(found && "blob" in found ? found : refusal(asked.url));
  });
  patchMethod(prototype, "abort", (request, native) => {
    const isWaiting = requests.has(request) && !requests.get(request)?.answer;
    requests.delete(request);
    native();
    if (isWaiting) for (const type of ["abort", "loadend"]) request.dispatchEvent(new ProgressEvent(type));
  });
  /** @type {(name: string, read: (answer: Answer) => unknown) => void} */
  const report = (name, read) =>
    patchProperty(prototype, name, {
      get(request, native) {
        const answer = requests.get(request)?.answer;
        return answer && request.readyState >= XMLHttpRequest.HEADERS_RECEIVED ? read(answer) : native();
      },
    });
  report("status", (answer) => answer.status);
  report("statusText", (answer) => STATUS_TEXTS[answer.status] ?? "");
  report("responseURL", (answer) => answer.url);
  /** @type {(request: XMLHttpRequest) => Headers | undefined} */
  const received = (request) => {
    const answer = requests.get(request)?.answer;
    return answer && request.readyState >= XMLHttpRequest.HEADERS_RECEIVED ? new Headers(headersOf(answer)) : undefined;
  };
  patchMethod(prototype, "getResponseHeader", (request, native, [name]) => received(request)?.get(name) ?? native(name));
  patchMethod(prototype, "getAllResponseHeaders", (request, native) => {
    const headers = received(request);
    return headers ? [...headers].map(([name, value]) => `${name}: ${value}\r\n`).join("") : native();
  });
}
