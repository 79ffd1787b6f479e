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
  const pushed = address.searchParams.get("address");
  address.pathname = "/banner";
  script.remove();

  // The window is at most 860px wide, as in serve.css, when the banner has two rows.
  const height = "clamp(48px, (861px - 100vw) * 100, 88px)";
  let told = location.href;
  const newFrame = () => {
    const made = document.createElement("iframe");
    address.searchParams.set("address", told);
    made.src = address.href;
    made.title = LABELS.banner;
    made.referrerPolicy = "origin";
    made.style.cssText =
      "all: initial; position: fixed; z-index: 2147483647; inset: auto 0 0; width: 100%; " +
      `height: ${height}; background: #1b2636`;
    return made;
  };
  let frame = newFrame();

  // The buttons lead to the address that the window has. Loading that into the same frame would
  // add a step to the browser's Back button.
  const follow = () => {
    if (told !== location.href) {
      told = location.href;
      const old = frame;
      frame = newFrame();
      old.replaceWith(frame);
    }
  };
  addEventListener("popstate", follow);
  // Only some browsers have an event for history.pushState.
  Reflect.get(window, "navigation")?.addEventListener?.("currententrychange", follow);
  setInterval(follow, 200);

  // The reader changed the date at an address that this page had pushed, and the archive lacks.
  if (pushed) {
    const restore = () => {
      history.replaceState(history.state, "", pushed);
      dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
    };
    if (document.readyState === "complete") {
      setTimeout(restore);
    } else {
      addEventListener("load", restore);
    }
  }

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
