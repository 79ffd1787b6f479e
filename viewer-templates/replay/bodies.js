// The bytes of captured files. A page on file:// cannot read a file, but it can run one, so bodies
// come in derived scripts called packs.
/* exported bodies, receivePack, packedBody, bytesOf, textOf, codeOf, blobOf, dataUrlOf, bodyOfFile, pageSource,
   listenForSources, sendSource */

/** How long a framed page that has loaded may take to hand over to the right version. */
const SOURCE_PATIENCE_MS = 5000;
const UTF_8 = new TextDecoder();

/** By the stored file's place in the site's folder. @type {Map<string, PackedBody>} */
const bodies = new Map();

/**
 * @param {Record<string, PackedBody> | number} content The bodies, or the size of their JSON.
 * @param {string} [base64] That JSON, compressed.
 */
function receivePack(content, base64) {
  /** @type {Record<string, PackedBody>} */
  const pack =
    typeof content === "number" ? nativeParseJson(UTF_8.decode(unpackLz4(bytesOf({ base64 }), content))) : content;
  for (const [place, body] of Object.entries(pack)) bodies.set(place, body);
}

/** @type {(place: string) => Task<PackedBody | undefined>} */
function* packedBody(place) {
  const pack = REPLAY.packs.findLast(([, first, last]) => first <= place && place <= last);
  if (pack && !bodies.has(place)) yield* need(`${SIM.root}_viewer/replay/${pack[0]}.js`);
  return bodies.get(place);
}

/** @type {(body: {base64?: string}) => Uint8Array<ArrayBuffer>} */
function bytesOf(body) {
  const binary = atob(body.base64 ?? "");
  const bytes = new Uint8Array(binary.length);
  // Several times as fast as `Uint8Array.from`, which a player's segments need.
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** @type {(body: PackedBody) => string} */
function textOf(body) {
  const charset = /charset=(.*)/.exec(body.type)?.[1];
  return body.pieces?.filter((_, index) => index % 2 === 0).join("") ?? new TextDecoder(charset).decode(bytesOf(body));
}

/** A script with its hooks. @type {(body: PackedBody) => string} */
const codeOf = (body) => (body.pieces?.join("") ?? textOf(body)).replace(/^\ufeff?#!/, "//");

/** @type {(body: PackedBody) => Blob} */
const blobOf = (body) => new Blob([body.pieces ? textOf(body) : bytesOf(body)], { type: body.type });

/** @type {(body: PackedBody) => string} */
function dataUrlOf(body) {
  const [type] = body.type.split(";");
  if (!body.pieces) return `data:${type};base64,${body.base64}`;
  const escaped = encodeURIComponent(textOf(body)).replace(/['()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `data:${type},${escaped}`;
}

/**
 * The body of a stored file, given its address.
 * @param {string} href
 * @returns {Task<PackedBody | undefined>}
 */
function* bodyOfFile(href) {
  return href.startsWith(SIM.root) ? yield* packedBody(href.slice(SIM.root.length).split(/[?#]/)[0]) : undefined;
}

/**
 * Whole pages are too many to pack. A hidden frame opens one, and it sends back its own source.
 * @param {string} href
 * @returns {Promise<Blob | null>}
 */
function pageSource(href) {
  const frame = /** @type {HTMLIFrameElement} */ (document.createElementNS(XHTML, "iframe"));
  return new Promise((resolve) => {
    /** @type {(source: Blob | null) => void} */
    const finish = (source) => {
      sourceFrames.delete(frame);
      frame.remove();
      resolve(source);
    };
    sourceFrames.set(frame, (text) => finish(new Blob([text], { type: "text/html; charset=utf-8" })));
    frame.onload = () => setTimeout(finish, SOURCE_PATIENCE_MS, null);
    frame.style.setProperty("display", "none", "important");
    setRawAttribute(frame, "src", SIM.framed(`${href}?sim-source&sim=${SIM.date}`));
    document.documentElement.append(frame);
  });
}

/** @type {Map<HTMLIFrameElement, (text: string) => void>} */
const sourceFrames = new Map();

function listenForSources() {
  addEventListener(
    "message",
    (event) => {
      for (const [frame, receive] of sourceFrames) {
        if (event.source !== frame.contentWindow) continue;
        event.stopImmediatePropagation();
        receive(String(event.data));
      }
    },
    true,
  );
}

/** The hidden frame's side: reads the rest of the page as text, and restores its links. */
function sendSource() {
  for (const ours of document.querySelectorAll("head > *")) ours.remove();
  const start = (document.doctype ? "<!doctype html>" : "") + document.documentElement.outerHTML.split("</head>")[0];
  nativeWrite.call(document, "<plaintext>");
  addEventListener("DOMContentLoaded", () => {
    const source = withOriginalLinks(document.querySelector("plaintext")?.textContent ?? "");
    parent.postMessage(start + source, location.protocol === "file:" ? "*" : "/");
  });
}
