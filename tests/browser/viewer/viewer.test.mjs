// The viewer on a made-up site. The parts share one archive and one browser, which are slow to start.

import { inEachBrowser } from "../browsers.mjs";
import { access, withoutScripts } from "./access.mjs";
import { theBanner } from "./banner.mjs";
import { stayingInADate } from "./dates.mjs";
import { theViewersPages } from "./pages.mjs";
import { duringACrawl } from "./time.mjs";

inEachBrowser("the viewer", (test, browser) => {
  stayingInADate(test, browser);
  theBanner((title, body) => test(`the banner: ${title}`, body));
  duringACrawl((title, body) => test(`during a crawl: ${title}`, body));
  theViewersPages(test);
  access(test, browser);
});
inEachBrowser("the viewer with scripts off", withoutScripts, { scripts: false });
