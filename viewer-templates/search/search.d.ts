// The index's files as the scripts hold them. `src/search/index/` defines their bytes.
// Within an index, a snapshot is its position in `Manifest.snapshots`.

interface Manifest {
  format: number;
  site: string;
  snapshots: number[];
  ends: number[];
  hosts: string[];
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
}

/** What a crawl made of a page. Empty if it confirmed it. */
interface PageStanding extends Standing {
  movedTo?: string;
  movedToPage?: number;
  inferredFrom?: string;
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
  revisions: Revised[];
  periods: Period[];
}

interface Revised extends Timed {
  snapshot: number;
}

/** `first` brought the text and `gone` took it away. `last` is when a crawl last confirmed it. */
interface Period {
  first: Revised;
  last: number;
  gone?: Revised;
}

/** How many pages a crawl confirmed with the text, and how many with it it did not. */
interface Column {
  date: number;
  pages: number;
  doubted: number;
}

/** A word or a quoted phrase, as it was typed. */
interface Piece {
  text: string;
  isQuoted: boolean;
}

interface Question {
  terms: Term[];
  /** The terms as the reader is told them. */
  words: string;
  path: string;
  /** The date to narrow to, and the same in words. */
  time: number | undefined;
  date: string | undefined;
  /** How many sites the reader did not choose. */
  unchosen: number;
}

interface SiteFolder extends Neighbour {
  root: string;
}

/** A site that can answer, with its pages in the section if there is one. */
interface Searched {
  name: string;
  index: SiteIndex;
  pages: Set<number> | undefined;
}

/** Called by each file of an index. */
declare var simSearchParts: (parts: string[]) => void;
