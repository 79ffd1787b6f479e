// Unpacks the LZ4 block format, in which large packs come.
/* exported unpackLz4 */

/**
 * A block is a series of steps. Each brings some bytes, and then repeats some of those before.
 * @param {Uint8Array} block
 * @param {number} size That of the result.
 */
function unpackLz4(block, size) {
  const bytes = new Uint8Array(size);
  let read = 0;
  let written = 0;
  /** Half a byte gives a length. At its highest, further bytes add to it. @param {number} length */
  const extended = (length) => {
    for (let goesOn = length === 15; goesOn; goesOn = block[read++] === 255) length += block[read];
    return length;
  };
  for (;;) {
    const token = block[read++];
    for (let brought = extended(token >> 4); brought > 0; brought--) bytes[written++] = block[read++];
    if (read >= block.length) return bytes;
    let from = written - block[read++] - 256 * block[read++];
    for (let repeated = 4 + extended(token & 15); repeated > 0; repeated--) bytes[written++] = bytes[from++];
  }
}
