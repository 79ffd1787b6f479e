// What the side-by-side view tells each of its frames.

interface MarkedLine {
  text: string;
  /** How many earlier lines of the page read the same. */
  repeat: number;
  /** The start and end of each stretch of the text that the other version lacks. */
  spans: [number, number][];
}

interface Marks {
  edits: MarkedLine[][];
  current: number;
  isOld: boolean;
}
