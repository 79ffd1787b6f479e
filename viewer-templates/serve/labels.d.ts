/** The banner's own words, in the archive's language. */
declare const LABELS: { banner: string; close: string };
