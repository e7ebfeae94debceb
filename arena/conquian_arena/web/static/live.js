// Follows a run: asks the server how things stand, and swaps in the page when they have changed.
"use strict";
{
  const INTERVAL = 2000;
  const address = document.currentScript.dataset.status;
  const bar = document.getElementById("live");
  const main = document.getElementById("main");

  async function get(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(response.statusText);
    return response;
  }

  function show(state, { played = 0, planned = 0, running = false } = {}) {
    const label = bar.querySelector(".state");
    if (label.textContent !== state) label.textContent = state; // or it is read aloud again
    bar.classList.toggle("running", running);
    const hidden = played >= planned;
    Object.assign(bar.querySelector("progress"), { max: planned || 1, value: played, hidden });
    const count = `${played.toLocaleString("en")} of ${planned.toLocaleString("en")} games`;
    bar.querySelector(".count").textContent = planned ? count : "";
  }

  // The reader keeps their order of rows, their focus, and how far each table is scrolled.
  function swapIn(fresh) {
    const focusable = () => [...main.querySelectorAll("a, button, [tabindex]")];
    const nameOf = (element) => element.getAttribute("href") ?? (element.id || element.textContent);
    const alike = (name) => focusable().filter((element) => nameOf(element) === name);
    const focused = nameOf(document.activeElement);
    const place = alike(focused).indexOf(document.activeElement);
    const scrolls = [...main.querySelectorAll(".sheet")].map((sheet) => [
      sheet.id,
      sheet.scrollLeft,
    ]);

    main.replaceChildren(...fresh.childNodes);
    main.dataset.stamp = fresh.dataset.stamp;
    Tables.prepare();
    for (const [id, left] of scrolls) document.getElementById(id)?.scrollTo({ left });
    alike(focused)[place]?.focus({ preventScroll: true });
  }

  async function look() {
    const status = await (await get(address)).json();
    const idle = status.played < status.planned ? "Live, waiting for games" : "Live, up to date";
    show(status.running ? "A run is in progress" : idle, status);
    if (status.stamp === main.dataset.stamp || !bar.querySelector("input").checked) return;
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) swapIn(page.getElementById("main"));
    else if (response.status === 404) location.reload(); // its bot has retired
  }

  async function follow() {
    if (!document.hidden) await look().catch(() => show("Not connected, trying again"));
    setTimeout(follow, INTERVAL);
  }

  follow();
}
