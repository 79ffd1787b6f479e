// All of Rust's documentation, which is slow to crawl and to import.

import { inEachBrowser, open, until } from "../../browsers.mjs";
import { importCrawls } from "../crawls.mjs";

const [rustDocs] = importCrawls("rust-docs", 1);

inEachBrowser("a large real site", (test) => {
  test("rustdoc's search box finds a type and opens it", async (page) => {
    await open(page, rustDocs.addressOf(`${rustDocs.siteUrl}std/index.html`));
    // rustdoc loads its index once the box has the focus, and ignores keys until then.
    await page.focus(".search-input");
    await until(page, () => "searchIndex" in window && "initSearch" in window);
    await page.type(".search-input", "BTreeMap");
    await until(page, () => document.querySelector(".search-results.active a")?.getBoundingClientRect().width);
    await page.click(".search-results.active a");
    await until(page, () => document.title.startsWith("BTreeMap in std"));
  });
});
