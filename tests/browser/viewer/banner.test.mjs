// The banner on a site that is awkward for it. The parts share one archive and one browser.

import { inEachBrowser } from "../browsers.mjs";
import { whereItIs } from "../banner/placing.mjs";
import { whatItSays } from "../banner/saying.mjs";

inEachBrowser("the banner", (test) => {
  whatItSays(test);
  whereItIs(test);
});
