// The list of what a page needed and the archive lacks.
/* exported missingPart, missingCount, missingEmbed, noteMissing, forgetMissing, currentSourceOf, watchMissing */

const MOST_MISSING = 200;
/** What a page loads in order to show. An image is noted when it fails, since it may have several sources. */
const LOADED = {
  src: "script, iframe, frame, embed, video, audio, video > source, audio > source, track",
  data: "object",
  poster: "video",
  href: "link[rel~=stylesheet i]:not([rel~=alternate i])",
};

/** The original getter, since a page's scripts are shown original addresses. */
const currentSource = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "currentSrc")?.get;
/** @type {(image: HTMLImageElement) => string} */
const currentSourceOf = (image) => currentSource?.call(image) ?? "";

/** Each with its item in the list. @type {Map<string, Element>} */
const missingUrls = new Map();
const missingList = element("ul", { tabindex: "0", "aria-label": say("banner.missing-list") });
const missingPart = element("div", { hidden: "" }, say(SITE.bundle ? "banner.missing-in-copy" : "banner.missing-intro"), missingList);
const missingCount = element("span", { class: "count" });

/** @param {string} url */
function noteMissing(url) {
  if (missingUrls.has(url) || stoodInFor.has(url) || missingUrls.size >= MOST_MISSING) return;
  missingUrls.set(url, missingList.appendChild(element("li", {}, addressNode(url))));
  countMissing();
}

/** @param {string} url It has a stand-in after all. */
function forgetMissing(url) {
  missingUrls.get(url)?.remove();
  if (missingUrls.delete(url)) countMissing();
}

function countMissing() {
  missingPart.hidden = !missingUrls.size;
  missingCount.textContent = missingUrls.size ? ` ${say("banner.missing-count", { count: missingUrls.size })}` : "";
}

/** @param {string} href A stored link, which may stand for an embed that has no file (V11). */
function missingEmbed(href) {
  const address = URL.canParse(href, location.href) ? new URL(href, location.href) : undefined;
  return address?.href.startsWith(`${RESOLVER}?`) ? address.searchParams.get("embed") : null;
}

function noteIfMissing(href = "") {
  const url = missingEmbed(href);
  if (url) noteMissing(url);
}

/** Notes what the stored page embeds in vain. `replay.js` notes what its scripts ask for. */
function watchMissing() {
  addEventListener("error", ({ target }) => target instanceof HTMLImageElement && noteIfMissing(currentSourceOf(target)), true);
  whenParsed(() => {
    for (const [name, selector] of Object.entries(LOADED)) {
      for (const embed of document.querySelectorAll(selector)) noteIfMissing(embed.getAttributeNode(name)?.value);
    }
  });
}
