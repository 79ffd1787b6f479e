/** `PageData` in `src/viewer/check.rs`. */
declare const PAGE: {
  language: string;
  catalogues: Record<string, Record<string, string | Record<string, string>>>;
  litter: { names: string[]; prefixes: string[]; suffixes: string[] };
  manifest: string;
  lock: string;
};

/** A file of the chosen folder. `path` begins below that folder. */
interface Picked {
  path: string;
  file: File;
}

/** A manifest that the reader's hash vouches for. */
interface Manifest {
  hash: string;
  /** Its folder within the chosen one: empty, or ending in `/`. */
  root: string;
  /** The digest of each path from there. */
  digests: Map<string, string>;
}

/** Why no file could be checked. */
type Refusal = "no-list" | "wrong-hash" | "unreadable-list" | "not-a-list";

/** Paths from the chosen folder, by what was found of them. */
type Findings = Record<"altered" | "missing" | "added" | "unreadable" | "outside" | "bag" | "ignored" | "same", string[]>;
