// The check page's own SHA-256, against the standard's examples and against Node's.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { runInThisContext } from "node:vm";

const Sha256 = runInThisContext(`${readFileSync("viewer-templates/check/sha256.js", "utf8")}; Sha256`);

/**
 * @param {Uint8Array} bytes
 * @param {number} piece
 */
function digest(bytes, piece) {
  const hasher = new Sha256();
  for (let offset = 0; offset < bytes.length; offset += piece) hasher.update(bytes.subarray(offset, offset + piece));
  return hasher.finish();
}

it("gives the digests that NIST publishes", () => {
  for (const [text, expected] of [
    ["", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"],
    ["abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"],
    ["abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"],
    ["a".repeat(1_000_000), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"],
  ]) {
    assert.equal(digest(Buffer.from(text), 1000), expected);
  }
});

it("agrees with Node at every length around a block, however the input is cut", () => {
  for (let length = 0; length <= 260; length++) {
    const bytes = Uint8Array.from({ length }, (_, index) => index * 167 + length);
    const expected = createHash("sha256").update(bytes).digest("hex");
    for (const piece of [1, 7, 63, 64, 65, 129, 260]) assert.equal(digest(bytes, piece), expected, `${length} by ${piece}`);
  }
});
