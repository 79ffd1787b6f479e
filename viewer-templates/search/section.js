// The part of a site that a search is narrowed to, as `src/search/section.rs` reads it.
/* exported inSection, hostOfSection, withoutWww */

/** @param {string} host */
function withoutWww(host) {
  return host.replace(/^www\./, "");
}

/**
 * What is typed may start with a host or not, which only the site's hosts can tell.
 * @param {string} typed
 */
function piecesOfSection(typed) {
  const [address] = typed.trim().split("#");
  const bare = address.replace(/^[^/?]*?:\/\//, "");
  const [start, ...rest] = bare.split("/");
  const host = start && URL.canParse(`http://${start}`) ? withoutWww(SIM.hostOf(`http://${start}`)) : undefined;
  return { host, rest: rest.join("/"), path: bare === address ? `/${bare.replace(/^\//, "")}` : undefined };
}

/** @param {string} typed */
function hostOfSection(typed) {
  return piecesOfSection(typed).host;
}

/**
 * A test of whether a page's key is in a section as someone typed it.
 * @param {string} typed
 * @param {string[]} hosts Those of the page's site.
 * @returns {(key: string) => boolean}
 */
function inSection(typed, hosts) {
  const { host, rest, path } = piecesOfSection(typed);
  const elsewhere = host ? [`//${host}/${rest}`, `//www.${host}/${rest}`] : [];
  const isOwn = hosts.some((own) => withoutWww(own) === host);
  const prefixes = (isOwn ? [`/${rest}`] : elsewhere.concat(path ?? [])).map(plain);
  // A section's own page may lack the last slash.
  return (key) => prefixes.some((prefix) => `${plain(key)}/`.startsWith(prefix));
}

/** @param {string} text */
function plain(text) {
  const decode = (/** @type {string} */ escapes) => textOf(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16)));
  return text.replace(/(?:%[0-9a-f]{2})+/gi, decode).toLowerCase();
}
