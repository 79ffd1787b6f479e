// Narrows the start page's sites to those whose host has what is typed. A pasted address works too.
(() => {
  const field = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
  const sites = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-hosts]"))];
  const bare = (/** @type {string} */ text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  const narrow = () => {
    const words = bare(field.value).replace(/^\s*(\w+:\/\/)?(www\.)?|\/.*/g, "").split(/\s+/);
    for (const site of sites) site.hidden = !words.every((word) => bare(site.dataset.hosts ?? "").includes(word));
    document.getElementById("no-site")?.toggleAttribute("hidden", sites.some((site) => !site.hidden));
  };
  field.addEventListener("input", narrow);
  addEventListener("pageshow", narrow);
})();
