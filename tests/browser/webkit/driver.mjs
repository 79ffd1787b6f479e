// Starts WebKitGTK's own browser through WebKitWebDriver. It needs an X display.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Tab } from "./tab.mjs";

/** @typedef {(method: string, path: string, body?: object) => Promise<any>} Send */

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

function program() {
  const places = readdirSync("/usr/lib").map((folder) => `/usr/lib/${folder}/webkit2gtk-4.1/MiniBrowser`);
  return process.env.WEBKIT ?? places.find(existsSync);
}

/** @type {(base: string, patience: number) => Send} */
const sender = (base, patience) => async (method, path, body) => {
  const sent = method === "POST" ? JSON.stringify(body ?? {}) : undefined;
  const response = await fetch(base + path, { method, body: sent, signal: AbortSignal.timeout(patience) });
  const { value } = /** @type {{value: any}} */ (await response.json());
  if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
  return value;
};

/**
 * @param {number} proxy
 * @param {number} patience
 */
async function startSession(proxy, patience) {
  const port = await freePort();
  // There is no graphics card, and imitating one is slow.
  const env = { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1" };
  const driver = spawn("WebKitWebDriver", [`--port=${port}`], { env });
  await once(driver, "spawn");
  process.once("exit", () => driver.kill());
  let complaints = "";
  driver.stderr.on("data", (text) => (complaints += text));
  const origin = `http://127.0.0.1:${port}`;
  const alwaysMatch = {
    pageLoadStrategy: "none",
    timeouts: { script: patience },
    proxy: { proxyType: "manual", httpProxy: `127.0.0.1:${proxy}`, sslProxy: `127.0.0.1:${proxy}`, noProxy: ["127.0.0.1"] },
    "webkitgtk:browserOptions": { binary: program(), args: ["--automation", "--enable-write-console-messages-to-stdout=true"] },
  };
  try {
    for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(50)) {
      if (await fetch(`${origin}/status`).catch(() => false)) break;
    }
    const { sessionId } = await sender(origin, patience)("POST", "/session", { capabilities: { alwaysMatch } });
    return { driver, send: sender(`${origin}/session/${sessionId}`, 2 * patience) };
  } catch (cause) {
    driver.kill();
    throw new Error(`WebKit did not start: ${complaints}`, { cause });
  }
}

/**
 * The little of Puppeteer's `Browser` that the tests use.
 * @param {number} proxy A port on this machine.
 * @param {{width: number, height: number}} viewport
 * @param {number} patience In milliseconds.
 */
export async function launchWebKit(proxy, viewport, patience) {
  const { driver, send } = await startSession(proxy, patience);
  /** @type {Tab | undefined} */
  let current;
  createInterface(driver.stdout).on("line", (line) => {
    if (/CONSOLE JS ERROR/.test(line)) current?.emit("pageerror", new Error(line));
  });
  const browser = {
    version: async () => "WebKit",
    async newPage() {
      current = new Tab(send, browser);
      await current.setViewport(viewport);
      return current;
    },
    async close() {
      await send("DELETE", "").finally(() => driver.kill());
    },
  };
  return browser;
}
