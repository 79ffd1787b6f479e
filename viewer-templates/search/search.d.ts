// The index's files as the scripts hold them. `src/search/index/` defines their bytes.
// Within an index, a snapshot is its position in `Manifest.snapshots`.

interface Manifest {
  format: number;
  site: string;
  snapshots: number[];
  unindexed: number[];
  unreadable: number;
  ignores: boolean;
  segments: Segment[];
}

interface Segment {
  first: number;
  last: number;
  shards: string[];
  packs: number[];
  pages: number[];
  timed?: boolean;
}

interface Shard {
  words: string[];
  postings: Uint8Array;
  filter: Uint8Array;
}

interface Pack {
  table: string[];
  records: Map<number, Uint8Array>;
}

/** A page's text at one snapshot, as an edit of its text before. The first line is the title. */
interface Revision {
  snapshot: number;
  url: string;
  runs: { isKept: boolean; start: number; end: number }[];
  table: string[];
}

/** From `snapshot` until the page's next posting, the page has this weight. 0 is absence. */
interface Posting {
  page: number;
  snapshot: number;
  weight: number;
}

interface Pattern {
  folded: string;
  isPrefix: boolean;
}

/** Words that must follow each other. */
type Term = Pattern[];

interface Span {
  start: number;
  end: number;
}

interface Word extends Span {
  folded: string;
}

/** A page that had the text at some date. */
interface Hit {
  index: SiteIndex;
  page: number;
  relevance: number;
  /** The page's revisions, oldest first. */
  revisions: Timed[];
  /** `first` brought the text and `gone` took it away. `last` is when it was last seen. */
  periods: { first: Timed; last: number; gone?: Timed }[];
}

/** Called by each file of an index. */
declare var simSearchParts: (parts: string[]) => void;
