// What `_viewer/sim.js` offers to the other scripts, and the data that simarc writes for it.
// Times are Unix times. A snapshot's id is one.

/** What simarc hands to the runtime. */
interface Site {
  snapshots: number[];
  /** For each snapshot, the seconds until all of it counts. */
  durations: number[];
  /** The site's hosts from each snapshot on which they changed. */
  hosts: [number, string[]][];
  /** The first key and the number of each shard. */
  shards: [string, number][];
  /** Stored pages have no script of ours. */
  plain: boolean;
  /** Stylesheets need `replay.js`, so pages without scripts load it too. */
  replayEverywhere: boolean;
  /** How many redirects are followed before giving up. */
  mostRedirects: number;
  likeness: LikenessRules;
  language: string;
  /** The language's catalogue in `messages/`, by key. A message may have a form for each count or plural category. */
  messages: Record<string, string | Record<string, string>>;
  bannerStyle: string;
  bundle?: Bundle;
}

/** The patterns of `likeness.json`, which say what may stand in for an address. */
interface LikenessRules {
  pathSession: string;
  visitorFields: string[];
  codeFile: string;
  codeVersions: string[];
  mediaFile: string;
  mediaVersions: string[];
  sizeFields: string[];
  sizePaths: { pattern: string; replacement: string }[];
}

/** What an exported copy holds. An archive has none. */
interface Bundle {
  /** The one date. */
  date: number;
  /** The prefixes that it was narrowed to, if any. */
  only: string[];
  /** Those prefixes as keys. A narrowed copy knows nothing of other keys, unless a page embeds them. */
  within: string[];
}

type Happening = "published" | "changed" | "shared" | "restyled" | "deleted" | "redirected" | "failed" | "continued";

/** What a crawl got in place of a URL's file. The other fields fill the placeholders of its messages. */
type Reason = { code: string; status?: number; to?: string };

/** What is known of a URL at a date, from `src/history/standing.rs`. Empty for a whole file that was confirmed. */
interface Standing {
  /** Why there is no file. For a redirect, it has `to`. */
  absence?: Reason;
  /** It used to lead to a file or a redirect, and now leads nowhere. */
  gone?: boolean;
  /** Why the crawl did not confirm the file or redirect. */
  doubt?: Reason;
  /** The codes of the ways in which the file is not quite what the site served. */
  caveats?: string[];
}

/** Something that snapshot `at` found, and that is in effect `from` then. */
interface Timed {
  at: number;
  from: number;
}

/** The state of a URL until its next step. */
interface Step extends Timed {
  is: Happening;
  key: string;
  url: string;
  title: string;
  /** When this version, redirect or error was first captured. */
  captured: number;
  /** The snapshot whose folder holds the file, if there is one. */
  folder?: number;
  path: string;
  type: string;
  /** Names the script in `_viewer/texts/` with a document's text, once it has two versions. */
  text?: string;
  status: number;
  standing: Standing;
  /** In a bundle, the archive's snapshot that answers for it, if that is an earlier one than `at`. */
  answering?: number;
  /** Its content changed as it moved here. */
  edited?: boolean;
  /** All the passages of a short edit, as marked pieces of text. */
  passages?: ["kept" | "removed" | "added" | "gap", string][][];
  /** The file may be another URL's too. */
  shared?: boolean;
  movedTo?: string;
  movedFrom?: string;
  /** What the move was inferred from, unless a redirect says so. */
  inferredFrom?: "stable-address" | "content";
}

/** A shard. Its steps leave out what follows from the key or the step before. */
interface Table {
  lives: Record<string, (Partial<Step> & Pick<Step, "at" | "is"> & { delay?: number })[]>;
  /** The key of each file that is no page, unless that is `/` and its path. */
  keys: Record<string, string>;
  /** For a long life, the shard that has its first steps and nothing else, and how many those are. */
  earlier?: Record<string, { shard: string; steps: number }>;
}

/** The path of a table's script from `_viewer/urls/`, without its extension. */
type Shard = number | string;

/** Where a URL led at some date. */
interface Trace {
  /** The end of its redirects. */
  url: string;
  key: string;
  /** The fragment that a redirect gave, with its `#`, or nothing. */
  hash: string;
  redirected: boolean;
  /** The redirects that were followed, in order. */
  redirects: Step[];
  /** The redirects came back to a URL that they had passed. */
  isCircle: boolean;
  /** The URL that was asked for, if this is the trace of its stand-in. */
  standsFor?: string;
  life: Step[];
  /** None if the URL had not been seen by then. A redirect only if there were too many to follow. */
  step?: Step;
}

/** A stored file that answers for a URL. */
interface Found extends Step {
  folder: number;
  /** Its absolute URL, with no query. */
  href: string;
  redirected: boolean;
}

interface Neighbour {
  name: string;
  hosts: string[];
}

interface Sim {
  /** The URL of the site's folder, ending in `/`. */
  root: string;
  /** The element that loaded the runtime. */
  tag: HTMLScriptElement;
  /** The stored page that is showing. None on the viewer's own pages. */
  page: { url: string; key: string; folder: number; path: string } | null;
  /** The reader's date: any time, or a snapshot's id for its whole crawl. */
  date: number;
  /** The page's snapshot, if it was not complete at that date. It counts whole for what the page embeds. */
  brought: number | undefined;
  snapshots: number[];
  plain: boolean;
  bundle: Bundle | undefined;
  scriptsOff: boolean;
  /** Matches the names of the query parameters that are the viewer's. */
  ownParameters: RegExp;

  keyOf(url: string, time?: number): string;
  hostOf(url: string): string;
  hostsAt(time: number): string[];
  snapshotAt(time: number): number | undefined;
  /** The snapshot that a date names, or else -1. */
  wholeAt(time: number, snapshots?: number[]): number;
  /** The last step in effect. Those up to snapshot `whole` are, whenever they were captured. */
  stepAt<T extends Timed>(life: T[], time: number, whole?: number): T | undefined;
  /** Whether a crawl that began by `upTo` had yet to finish. */
  isRunning(time: number, upTo?: number): boolean;
  /** The end of a day written as `2021-03-01`, as a date that names no snapshot. NaN for other text. */
  endOfDay(day: string, snapshots?: number[]): number;
  /** The dates to choose from, newest first, and the reader's among them. */
  dateOptions(): { current: number | undefined; options: HTMLOptionElement[] };
  /** `1 March 2021`, with the time if the snapshot before its own began on that day too. */
  formatDate(time: number): string;
  formatMoment(time: number): string;
  formatNumber(count: number): string;
  /** Two dates, with a month or year that they share named once. */
  period(start: number, end: number): { from: string; to: string };
  /** An address or host name with its encoded letters spelled out. Anything else stays encoded, so that two never look alike. */
  readable(url: string): string;
  /** The code of the archive's language. */
  language: string;
  /** A message whose placeholders may be filled by nodes. */
  compose(key: string, values?: Record<string, Node | string | number | undefined>): (Node | string)[];
  /** A message of the catalogue, with its placeholders filled. */
  say(key: string, values?: Record<string, string | number | undefined>): string;
  /** A phrase that stands alone, such as "answered 404". */
  phraseOf(reason: Reason): string;
  /** A clause for use in a sentence, such as "it answered 404". */
  findingOf(reason: Reason): string;

  /** These fail if a shard cannot be read. */
  life(key: string): Promise<Step[]>;
  trace(url: string, time: number): Promise<Trace>;
  /** The same, or the trace of a stand-in. */
  traceLink(url: string, time: number): Promise<Trace>;
  find(url: string): Promise<Found | null>;
  keyOfPath(path: string): Promise<string>;
  otherSites(): Promise<Neighbour[]>;
  /** Look-ups that throw when they lack a shard. `awaitedBy` gives the address of its script. */
  sync: {
    traceOf(url: string, time: number, key?: string, brought?: number): Trace;
    /** The trace of what may stand in for a URL. Another size of a picture only if `mayResize`. */
    traceAlike(url: string, time: number, brought?: number, mayResize?: boolean): Trace | undefined;
    keyOfPath(path: string): string;
    keysUnder(prefix: string): string[];
    awaitedBy(error: unknown): string;
  };

  /** A link into the site's folder, made to keep the reader's date. Any other comes back as it is. */
  pinned(href: string): string;
  /** The same for a frame, which its page brings with it. */
  framed(href: string): string;
  /** A link that leads to whatever an original URL showed at a date. */
  resolver(url: string, time?: number): string;
  /** A link to a step's file, for a reader on a date. */
  linkTo(step: Step, time: number): string;
  /** Has the banner list a URL that the page asked for in vain. */
  missing(url: string): void;
  /** Has the banner list a URL that the page asked for, with the one that it got. */
  standIn(asked: string, given: string): void;
  /** CSS with stored links, whose `image-set()` offers only what is held. */
  withHeldImages(css: string): string;
  /** CSS in which each image of an `image-set()` is spelled with `url()`. */
  withImageUrls(css: string): string;
  /** Finds each URL of a `srcset`, and its descriptor. */
  srcsetCandidate: RegExp;
  element: MakeElement;

  /** Called by shards, by the list of sites, and by the parser once a shard has loaded. */
  table(shard: Shard, table: Table): void;
  sites(list: Neighbour[]): void;
  resume(): void;
}

type Content = Node | string | false | null | undefined;
type MakeElement = <Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  attributes?: Record<string, string>,
  ...children: Content[]
) => HTMLElementTagNameMap[Name];

interface NavigateEvent extends Event {
  destination: { url: string; sameDocument: boolean };
  navigationType: "push" | "replace" | "reload" | "traverse";
  userInitiated: boolean;
  formData: FormData | null;
  downloadRequest: string | null;
}

declare var SIM: Sim;
declare var navigation:
  | { addEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void }
  | undefined;
