// Reads the responses of a WARC file from wget, with no code of simarc's.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** @typedef {{status: number, headers: Record<string, string>, body: Buffer}} Response */

/**
 * A first line, fields by their lower-case names, and what follows them.
 * @param {Buffer} message
 */
function split(message) {
  const end = message.indexOf("\r\n\r\n");
  const [first, ...lines] = message.toString("latin1", 0, end).split("\r\n");
  const pairs = lines.map((line) => [line.split(":")[0].toLowerCase(), line.replace(/^[^:]*:\s*/, "")]);
  return { first, fields: Object.fromEntries(pairs), rest: message.subarray(end + 4) };
}

/** @param {Buffer} rest */
function joinChunks(rest) {
  const chunks = [];
  for (let size; (size = parseInt(rest.toString("latin1", 0, 16), 16)); ) {
    const start = rest.indexOf("\r\n") + 2;
    chunks.push(rest.subarray(start, start + size));
    rest = rest.subarray(start + size + 2);
  }
  return Buffer.concat(chunks);
}

/** @param {string} path */
export function responsesIn(path) {
  /** @type {Map<string, Response>} */
  const responses = new Map();
  for (let rest = /** @type {Buffer} */ (gunzipSync(readFileSync(path))); rest.length; ) {
    const record = split(rest);
    const length = Number(record.fields["content-length"]);
    rest = record.rest.subarray(length + 4);
    if (record.fields["warc-type"] !== "response") continue;
    const { first, fields, rest: body } = split(record.rest.subarray(0, length));
    const { "transfer-encoding": transfer, ...headers } = fields;
    const url = new URL(record.fields["warc-target-uri"].replace(/^<|>$/g, "")).href;
    responses.set(url, { status: Number(first.split(" ")[1]), headers, body: transfer ? joinChunks(body) : body });
  }
  return responses;
}
