// Real sites that are nothing without their scripts.

import { inEachBrowser, open, until } from "../browsers.mjs";
import { importCrawls } from "./crawls.mjs";

const [svgedit, revealjs, [python]] = [importCrawls("svgedit"), importCrawls("revealjs"), importCrawls("python", 1)];

/** @type {(page: import("puppeteer-core").Page, selector: string) => Promise<{x: number, y: number}>} */
const middleOf = (page, selector) =>
  until(
    page,
    (wanted) => {
      const box = document.querySelector(wanted)?.getBoundingClientRect();
      return box?.width ? { x: box.x + box.width / 2, y: box.y + box.height / 2 } : null;
    },
    selector,
  );

inEachBrowser("real sites", (test) => {
  for (const [index, crawl] of svgedit.entries()) {
    test(`svgedit ${index + 1} draws its icons and a rectangle`, async (page) => {
      await open(page, `${crawl.addressOf(crawl.startUrl)}&noStorageOnLoad=true`);
      await until(page, () => {
        const icons = [...document.querySelectorAll("#tools_left > *")].flatMap(
          (tool) => tool.shadowRoot?.querySelector("img") ?? [],
        );
        return (
          icons.length > 10 &&
          icons.every((icon) => icon.naturalWidth > 0) &&
          document.querySelector("#tool_eyedropper") !== null
        );
      });
      await page.evaluate(
        "document.querySelector('se-storage-dialog')?.remove(); document.querySelector('#tool_rect').click()",
      );
      const { x, y } = await middleOf(page, "#workarea");
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + 80, y + 50, { steps: 3 });
      await page.mouse.up();
      await until(page, () => Number(document.querySelector("#svgcontent rect")?.getAttribute("width")) > 40);
    });
  }

  for (const [index, crawl] of revealjs.entries()) {
    test(`reveal.js ${index + 1} goes to the next slide, and keeps it on a reload`, async (page) => {
      await open(page, crawl.addressOf(crawl.startUrl));
      await until(page, () => document.querySelector(".reveal.ready") !== null);
      await page.keyboard.press("ArrowRight");
      await until(page, () => location.hash === "#/1");
      await page.reload();
      await until(page, () => document.querySelector(".reveal.ready .present h2")?.textContent === "Hello There");
    });
  }

  test("the Python manual's search box finds a page, quotes it and opens it", async (page) => {
    await open(page, python.addressOf(`${python.siteUrl}library/os.html`));
    await page.type(".related input[name=q]", "zipapp\n");
    await until(page, () => document.querySelector("ul.search p.context")?.textContent?.includes("zipapp"));
    await page.click("ul.search a");
    await until(page, () => document.title.startsWith("zipapp") && location.search.includes("sim="));
  });
});
