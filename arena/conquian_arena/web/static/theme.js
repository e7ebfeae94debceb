// Light or dark. This runs before the page is drawn, so that the wrong one never flashes.
"use strict";
{
  const root = document.documentElement;
  const remembered = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // storage is switched off, so the choice lasts for this page alone
    }
  };
  root.dataset.theme = remembered((storage) => storage.getItem("conquian-theme")) ?? "";

  document.addEventListener("click", (event) => {
    if (event.target.id !== "theme") return;
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
    root.dataset.theme = chosen === usual ? "" : chosen;
    remembered((storage) => storage.setItem("conquian-theme", root.dataset.theme));
  });
}
