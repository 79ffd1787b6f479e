// WebKit's one window, as a Puppeteer `Page`.

import { writeFileSync } from "node:fs";
import { View } from "./view.mjs";

/** The browser's toolbar keeps its window wider than a phone. */
const NARROWEST = 500;

export class Tab extends View {
  /**
   * @param {import("./driver.mjs").Send} send
   * @param {object} browser
   */
  constructor(send, browser) {
    super(send, [], { frames: [], patience: 60_000, url: "about:blank" });
    this.browser = () => browser;
  }

  /** @param {number} patience */
  setDefaultTimeout(patience) {
    this.tab.patience = patience;
  }

  /** @param {{width: number, height: number}} wanted */
  async setViewport({ width: asked, height }) {
    const width = Math.max(asked, NARROWEST);
    const sizes = () => this.evaluate("[outerWidth - innerWidth, outerHeight - innerHeight, innerWidth, innerHeight]");
    await this.waitFor(`a window of ${width} by ${height}`, async () => {
      const [sides, bars, ...inner] = await sizes();
      if (inner.join() === [width, height].join()) return true;
      await this.command("/window/rect", { width: width + sides, height: height + bars });
    });
  }

  /**
   * Waits for the document that `command` loads.
   * @param {string} command
   * @param {object} [body]
   */
  async load(command, body) {
    await this.waitFor("a page to leave", () => this.evaluate("document.isLeft = true"));
    await this.command(command, body);
    await this.waitFor("a page to load", () => this.evaluate("!document.isLeft && document.readyState === 'complete'"));
  }

  /** @param {string} url */
  goto = (url) => this.load("/url", { url });
  reload = () => this.load("/refresh");
  close = () => this.goto("about:blank");

  /** @param {{path: string}} options */
  async screenshot({ path }) {
    writeFileSync(path, await this.send("GET", "/screenshot"), "base64");
  }
}
