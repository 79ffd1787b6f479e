// The list of what a page shows in place of what it asked for.
/* exported stoodInFor, standInPart, standInCount, noteStandIn, noteStoredStandIns */

const MOST_STAND_INS = 2000;

/** @type {Set<string>} */
const stoodInFor = new Set();
const standInList = element("ul", { tabindex: "0", "aria-label": say("banner.stand-in-list") });
const standInPart = element("div", { id: "stand-ins", hidden: "" }, say("banner.stand-in-intro"), standInList);
const standInCount = element("span", { class: "stand-in-count" });

/** @type {Sim["standIn"]} */
function noteStandIn(asked, given) {
  if (stoodInFor.has(asked)) return;
  stoodInFor.add(asked);
  forgetMissing(asked);
  // A page that polls makes up addresses without end.
  if (stoodInFor.size <= MOST_STAND_INS) {
    standInList.append(element("li", {}, ...compose("banner.stand-in", { asked: addressNode(asked), given: addressNode(given) })));
  }
  standInPart.hidden = false;
  standInCount.textContent = ` ${say("banner.stand-in-count", { count: stoodInFor.size })}`;
}

/** Those that the import chose (P22). */
function noteStoredStandIns() {
  for (const [, asked, given] of (TAG.getAttribute("data-sim-stand-ins") ?? "").matchAll(/(\S+) (\S+)/g)) noteStandIn(asked, given);
}
