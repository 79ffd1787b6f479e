/** The argument of the function in which simarc joins this folder's files. */
declare const PURGED: {
  /** The salted digests of the keys that amendments have removed. */
  removals: { salt: string; keys: string[] }[];
  /** What stands in the place of redacted texts. */
  marks: string[];
};
