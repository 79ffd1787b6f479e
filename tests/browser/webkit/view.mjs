// A page or a frame in WebKit, with those of Puppeteer's methods that the shared tests use.
// Puppeteer cannot drive WebKit, so they are put in terms of WebDriver.

import { EventEmitter } from "node:events";
import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Script } from "node:vm";

/** @typedef {Function | string} Code A function, or statements that end in an expression. */

const KEYS = { Backspace: "\uE003", Tab: "\uE004", Enter: "\uE007", "\n": "\uE007", Escape: "\uE00C", ArrowLeft: "\uE012", ArrowUp: "\uE013", ArrowRight: "\uE014", ArrowDown: "\uE015" };

let scriptsRun = 0;

/**
 * Runs in the page. Knows Puppeteer's `>>>` and `::-p-text()`.
 * @param {string} selector
 * @returns {Element[]}
 */
function matches(selector) {
  const [, css, text] = /^(.*?)(?:::-p-text\((.*)\))?$/s.exec(selector) ?? [];
  const [outer, inner] = css.split(">>>");
  const found = [...document.querySelectorAll(outer.trim() || ":root")];
  /** @type {(node: Element | ShadowRoot) => (Element | ShadowRoot)[]} */
  const trees = (node) => [node, ...[node, ...node.querySelectorAll("*")].flatMap((it) => (it instanceof Element && it.shadowRoot ? trees(it.shadowRoot) : []))];
  const deep = inner ? found.flatMap(trees).flatMap((tree) => [...tree.querySelectorAll(inner)]) : found;
  return deep.filter((it) => text === undefined || it.textContent.includes(text));
}

/** The source of an expression that gives all matches. @param {string} selector */
const all = (selector) => `(${matches})(${JSON.stringify(selector)})`;
/** @param {unknown[]} values */
const listed = (values) => values.map((value) => JSON.stringify(value) ?? "undefined").join();

/** @param {string} source */
function isExpression(source) {
  try {
    return Boolean(new Script(`(${source})`));
  } catch {
    return false;
  }
}

/** An element, which is looked up anew each time. */
class Handle {
  /**
   * @param {View} view
   * @param {string} selector
   */
  constructor(view, selector, index = 0) {
    this.view = view;
    this.source = `(${all(selector)}[${index}] ?? (() => { throw Error(${listed([`nothing matches ${selector}`])}) })())`;
  }

  /** @type {(code: (element: any, ...args: any[]) => unknown, ...args: unknown[]) => Promise<any>} */
  evaluate = (code, ...args) => this.view.evaluate(`(${code})(${this.source}, ${listed(args)})`);
  reference = () => this.view.command("/execute/sync", { script: `return ${this.source}`, args: [] });
  boundingBox = () => this.evaluate((it) => it.getBoundingClientRect());
  isVisible = () => this.evaluate((it) => it.getBoundingClientRect().width > 0 && getComputedStyle(it).visibility === "visible");
  focus = () => this.evaluate((it) => it.focus());
  contentFrame = async () => new View(this.view.send, [...this.view.frames, await this.reference()], this.view.tab, this);

  /**
   * The driver cannot list a folder. So the field gets the files, and we tell their paths.
   * @param {string} folder
   */
  async uploadFile(folder) {
    const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
    const files = entries.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
    const paths = files.map((file) => relative(dirname(folder), file));
    await this.evaluate((field, /** @type {string[]} */ paths) => {
      Object.assign(field, { multiple: true, webkitdirectory: false });
      const name = () => (field.named = paths.map((value, index) => Object.defineProperty(field.files[index], "webkitRelativePath", { value })));
      for (const type of ["input", "change"]) addEventListener(type, name, { capture: true, once: true });
    }, paths);
    const text = files.join("\n");
    await this.view.command(`/element/${Object.values(await this.reference())[0]}/value`, { text });
  }

  /** @param {string} text */
  async fill(text) {
    await this.evaluate((it) => (it.focus(), it.select()));
    await this.view.keyboard.type(text);
  }

  async click() {
    const { x, y } = await this.evaluate((it) => {
      const middle = () => {
        const box = [...it.getClientRects()].find(({ width }) => width) ?? it.getBoundingClientRect();
        return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      };
      if (!it.contains(it.getRootNode().elementFromPoint(middle().x, middle().y))) it.scrollIntoView({ block: "center", behavior: "instant" });
      return middle();
    });
    await this.clickAt(x, y);
  }

  /**
   * The driver misplaces a pointer within a frame, so it is moved in the page.
   * @type {(x: number, y: number) => Promise<void>}
   */
  async clickAt(x, y) {
    const { holder, mouse } = this.view;
    if (!holder) return mouse.click(x, y);
    const [left, top] = await holder.evaluate((it) => [it.getBoundingClientRect().x + it.clientLeft, it.getBoundingClientRect().y + it.clientTop]);
    await holder.clickAt(left + x, top + y);
  }
}

export class View extends EventEmitter {
  /**
   * @param {import("./driver.mjs").Send} send
   * @param {object[]} frames The elements that lead from the page to this frame.
   * @param {{frames: object[], patience: number, url: string}} tab What a tab's views share.
   * @param {Handle} [holder] The last of those elements.
   */
  constructor(send, frames, tab, holder) {
    super();
    this.holder = holder;
    this.send = send;
    this.frames = frames;
    this.tab = tab;
  }

  /**
   * @param {string} path
   * @param {object} [body]
   */
  async command(path, body) {
    // The driver falls back to the page whenever a frame navigates.
    if (this.frames.length || this.tab.frames !== this.frames) {
      for (const id of [null, ...this.frames]) await this.send("POST", "/frame", { id });
      this.tab.frames = this.frames;
    }
    return this.send("POST", path, body);
  }

  /**
   * A page that is put away for Back never answers, so a slow script's page is asked whether it is still there.
   * @param {string} script
   */
  async run(script) {
    const number = ++scriptsRun;
    const execute = (/** @type {string} */ script) => this.command("/execute/sync", { script, args: [] });
    const answer = execute(`document.lastScript = ${number}; ${script}`);
    const isAnswered = () => Promise.race([answer.then(() => true), sleep(3000, false, { ref: false })]);
    while (!(await isAnswered())) {
      const isThere = await execute(`return document.lastScript >= ${number}`);
      if (!isThere && !(await isAnswered())) throw new Error("the page went away");
    }
    return answer;
  }

  /**
   * @param {Code} code
   * @param {unknown[]} args
   */
  async evaluate(code, ...args) {
    const source = typeof code === "string" ? code : `(${code})(${listed(args)})`;
    // A page's policy may forbid `eval`, so the last statement is made to return.
    const last = isExpression(source) ? 0 : source.lastIndexOf("; ") + 1;
    const guard = this.frames.length ? 'if (window === top) throw new Error("the frame went away");' : "";
    const body = `${guard}${source.slice(0, last)}\nreturn (${source.slice(last)})`;
    const script = `return (async () => {${body}})().then((value) => JSON.stringify({ value, url: location.href }))`;
    const { value, url } = JSON.parse(await this.run(script));
    if (!this.frames.length) this.tab.url = url;
    return value;
  }

  /**
   * Tries until `attempt` gives something true.
   * @template T
   * @param {string} what
   * @param {() => Promise<T>} attempt
   */
  async waitFor(what, attempt) {
    for (const deadline = Date.now() + this.tab.patience; Date.now() < deadline; await sleep(30)) {
      const value = await attempt().catch(() => undefined);
      if (value) return value;
    }
    throw new Error(`waited in vain for ${what} at ${this.url()}`);
  }

  /** @type {(type: string, actions: object[]) => Promise<void>} */
  act = (type, actions) => this.command("/actions", { actions: [{ type, id: type, actions }] });

  keyboard = {
    /** @param {string} key */
    press: (key) => this.keyboard.type([key]),
    /** @param {Iterable<string>} keys */
    type: (keys) => this.act("key", [...keys].flatMap((key) => ["keyDown", "keyUp"].map((type) => ({ type, value: Reflect.get(KEYS, key) ?? key })))),
  };

  mouse = {
    /** @type {(x: number, y: number) => Promise<void>} */
    click: async (x, y) => {
      await this.act("pointer", [{ type: "pointerMove", x: Math.round(x), y: Math.round(y), duration: 0 }]);
      await this.act("pointer", ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 })));
    },
  };

  /** As of the last script that was run. */
  url = () => this.tab.url;
  title = () => this.evaluate("document.title");
  /** @param {string} selector */
  locator = (selector) => new Handle(this, selector);
  /** @param {string} selector */
  $$ = async (selector) => Array.from({ length: await this.evaluate(`${all(selector)}.length`) }, (_, index) => new Handle(this, selector, index));
  /** @param {string} selector */
  $ = async (selector) => (await this.$$(selector))[0] ?? null;
  /** @type {(selector: string, code: (element: any) => unknown, ...args: unknown[]) => Promise<any>} */
  $eval = (selector, code, ...args) => this.locator(selector).evaluate(code, ...args);
  /** @type {(selector: string, code: Function, ...args: unknown[]) => Promise<any>} */
  $$eval = (selector, code, ...args) => this.evaluate(`(${code})(${all(selector)}, ${listed(args)})`);
  /** @param {string} selector */
  waitForSelector = (selector) => this.waitFor(selector, () => this.$(selector));
  /** @param {string} selector */
  click = (selector) => this.locator(selector).click();
  /** @param {string} selector */
  focus = (selector) => this.locator(selector).focus();
  /** @type {(selector: string, text: string) => Promise<void>} */
  type = (selector, text) => this.focus(selector).then(() => this.keyboard.type(text));

  /** @type {(selector: string, value: string) => Promise<void>} */
  select = (selector, value) =>
    this.locator(selector).evaluate((it, value) => {
      it.value = value;
      for (const type of ["input", "change"]) it.dispatchEvent(new Event(type, { bubbles: true }));
    }, value);

  /** @param {{content: string}} style */
  addStyleTag = ({ content }) => this.locator("head").evaluate((head, textContent) => head.append(Object.assign(document.createElement("style"), { textContent })), content);
}
