// Shows the proxy's banner along the foot of the window. This runs inside the archived page, so it
// holds no secret and can change nothing: the banner itself is a frame from another origin.
/* global LABELS */
(() => {
  "use strict";

  const script = document.currentScript;
  if (window.top !== window || !(script instanceof HTMLScriptElement)) {
    return;
  }
  const address = new URL(script.src);
  address.pathname = "/banner";
  script.remove();

  const frame = document.createElement("iframe");
  frame.src = address.href;
  frame.title = LABELS.banner;
  frame.style.cssText = "all: initial; position: fixed; z-index: 2147483647; inset: auto 0 0; width: 100%; height: 48px";

  const close = document.createElement("button");
  close.textContent = "\u00d7";
  close.ariaLabel = LABELS.close;
  close.style.cssText =
    "position: fixed; z-index: 2147483647; right: 8px; bottom: 10px; width: 28px; height: 28px; " +
    "border: 0; padding: 0; background: #1b2636; color: #b9d5fb; font: 20px/1 sans-serif; cursor: pointer";

  // The page's styles and selectors do not reach into a shadow tree.
  const holder = document.createElement("simarc-banner");
  holder.style.cssText = "all: initial";
  holder.attachShadow({ mode: "open" }).append(frame, close);
  close.addEventListener("click", () => holder.remove());
  document.documentElement.append(holder);
})();
