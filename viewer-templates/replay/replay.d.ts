// Types that the files of the script runtime share. They are joined into one function.

/** What the site's packs hold, as `src/replay/` writes it. */
declare const REPLAY: {
  /** Each pack's name, and the first and last place in it. */
  packs: [name: string, first: string, last: string][];
  /** The places of stylesheets that work only as copies. */
  sheets: string[];
};

interface Window {
  __sim(...args: unknown[]): unknown;
}

/** Yields the address of each script that must load before it can go on. */
type Task<T> = Generator<string, T, undefined>;

/** What a URL answered at the reader's date, after its redirects. */
interface Capture {
  url: string;
  status: number;
  redirected: boolean;
  type?: string;
  /** It was captured with another query than was asked for. */
  isVariant?: boolean;
  /** The stored file's address. Empty for an error. */
  href: string;
  /** Its name in the packs: for a stored file, its path from the site's folder. */
  place: string;
  /** Its path from the snapshot's folder. */
  path: string;
}

interface PackedBody {
  url: string;
  status: number;
  /** With the charset, if the header gave one. */
  type: string;
  /** UTF-8 text at even positions, and a script's hooks between. */
  pieces?: string[];
  base64?: string;
}

/** What each part of a file says of the whole. */
interface PartedFile {
  place: string;
  status: number;
  type: string;
  size: number;
  partSize: number;
}

/** A body, or the range of it that was asked for. */
interface Content {
  status: number;
  blob: Blob;
  /** By lower-case name. They add to, or replace, the blob's type and size. */
  headers?: Record<string, string>;
}

interface Answer extends Content {
  url: string;
  redirected: boolean;
}

interface Module {
  type: string;
  /** Code at even positions, and the URLs of its static imports between. */
  parts: string[];
}

/** What an attribute is for. A `kind` is a `type` or `rel`, some of which are made inert. */
type Use = "link" | "file" | "related" | "srcset" | "markup" | "frame" | "script" | "base" | "kind" | "dropped";

interface Written {
  value: string;
  actual: string | null;
  isWaiting?: boolean;
}
