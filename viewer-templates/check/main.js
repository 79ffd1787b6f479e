// The form, and one check from start to end.

const PROGRESS_EVERY_MS = 100;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const hashField = /** @type {HTMLTextAreaElement} */ (byId("hash"));
const folderField = /** @type {HTMLInputElement} */ (byId("folder"));
const fields = /** @type {HTMLFieldSetElement} */ (byId("fields"));
const bar = /** @type {HTMLProgressElement} */ (byId("bar"));

function showWords() {
  Object.assign(document.documentElement, { lang: SITE.language, dir: say("language.direction") });
  for (const place of document.querySelectorAll("[data-say]")) place.textContent = say(place.getAttribute("data-say") ?? "");
  for (const code of Object.keys(PAGE.catalogues).filter((code) => code !== SITE.language)) {
    const name = new Intl.DisplayNames(code, { type: "language" }).of(code) ?? code;
    byId("languages").append(element("a", { href: `?language=${code}`, lang: code }, name));
  }
}

/** @param {HTMLElement[]} parts */
function showResult(parts) {
  byId("result").replaceChildren(...parts);
  byId("print").hidden = parts.length === 0;
  byId("result").querySelector("h2")?.focus();
}

/** A result must not stand beside a hash or a folder that it is not about. */
function forgetResult() {
  showResult([]);
  byId("problem").textContent = "";
  const count = folderField.files?.length ?? 0;
  byId("chosen").textContent = count > 0 ? say("check.chosen", { count, folder: visible(chosenFolder()) }) : "";
}

function chosenFolder() {
  return folderField.files?.[0].webkitRelativePath.split("/")[0] ?? "";
}

function progressShower() {
  let shown = -Infinity;
  return (/** @type {number} */ count, /** @type {number} */ total, /** @type {number} */ fraction) => {
    if (performance.now() - shown < PROGRESS_EVERY_MS) return;
    shown = performance.now();
    bar.value = fraction;
    byId("done").textContent = say("check.progress", { count, total: formatNumber(total), percent: Math.floor(100 * fraction) });
  };
}

/**
 * @param {File[]} files
 * @param {string[]} hashes
 */
async function check(files, hashes) {
  const folder = chosenFolder();
  const picked = files.map((file) => ({ file, path: file.webkitRelativePath.replace(/^[^/]*\//, "") }));
  const manifest = await findManifest(picked, hashes);
  if (typeof manifest === "string") return refusalOf(manifest, folder, hashes);
  const findings = await compare(picked, manifest, progressShower());
  // The browser listed the folder when it was chosen, so a second check would miss a file added since.
  folderField.value = "";
  byId("chosen").textContent = "";
  return verdictOf(findings, folder, manifest);
}

/** @param {boolean} isBusy */
function showBusy(isBusy) {
  fields.disabled = isBusy;
  byId("progress").hidden = !isBusy;
  bar.removeAttribute("value");
  byId("done").textContent = "";
}

async function start() {
  forgetResult();
  const [files, hashes] = [[...(folderField.files ?? [])], hashesIn(hashField.value)];
  if (hashes.length === 0 || files.length === 0) {
    byId("problem").textContent = hashes.length === 0 ? say("check.no-hash") : say("check.no-folder");
    return;
  }
  showBusy(true);
  try {
    showResult(await check(files, hashes));
  } catch (error) {
    showResult([headline("unproven", [say("check.failed", { error: String(error) })])]);
  } finally {
    showBusy(false);
  }
}

showWords();
fields.hidden = false;
hashField.addEventListener("input", forgetResult);
folderField.addEventListener("change", forgetResult);
byId("choose").addEventListener("click", () => folderField.click());
byId("start").addEventListener("click", start);
byId("print").addEventListener("click", () => print());
