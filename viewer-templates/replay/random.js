// Random numbers that are the same on every visit to a page, so that it looks the same to every reader.
/* exported nextSeed, seedRandom */

let seedCount = 0;

/** One for the page, and then one for each worker and blank frame, so that their ids do not collide. */
const nextSeed = () => `${seedCount++} ${PAGE.key}`;

/**
 * Also runs in workers, so it can use nothing outside itself.
 * @param {any} scope A window or a worker.
 * @param {string} seed
 */
function seedRandom(scope, seed) {
  /** Chris Doty-Humphrey's sfc32, which gives 32 bits a call. @param {string} text */
  function generator(text) {
    let [a, b, c, counter] = [0, 0, 0, 1];
    const next = () => {
      const result = (a + b + counter++) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + result) | 0;
      return result >>> 0;
    };
    for (const character of text.padEnd(text.length + 16)) {
      a ^= character.charCodeAt(0);
      next();
    }
    return next;
  }
  /** @type {(owner: any, name: string, apply: (native: any, self: any, args: any[]) => unknown) => void} */
  const patch = (owner, name, apply) => {
    if (owner[name]) owner[name] = new Proxy(owner[name], { apply });
  };
  // Apart, so that an id which is made only on a first visit does not shift what the page draws.
  const [forMath, forCrypto] = [generator(`math ${seed}`), generator(`crypto ${seed}`)];

  patch(scope.Math, "random", () => ((forMath() >>> 11) * 2 ** 32 + forMath()) / 2 ** 53);
  patch(scope.Crypto.prototype, "getRandomValues", (native, self, args) => {
    // The browser refuses what it should.
    const array = native.apply(self, args);
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach((_, at, bytes) => (bytes[at] = forCrypto()));
    return array;
  });
  patch(scope.Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
      (digit === "x" ? forCrypto() % 16 : 8 + (forCrypto() % 4)).toString(16),
    ),
  );
}
