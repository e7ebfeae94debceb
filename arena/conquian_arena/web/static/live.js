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

  function show(state, { played = 0, planned = 0, running = false, final_games = null } = {}) {
    const label = bar.querySelector(".state");
    if (label.textContent !== state) label.textContent = state; // or it is read aloud again
    bar.classList.toggle("running", running);
    const hidden = played >= planned;
    Object.assign(bar.querySelector("progress"), { max: planned || 1, value: played, hidden });
    const count = `${played.toLocaleString("en")} of ${planned.toLocaleString("en")} games`;
    const inFinal = final_games ? `${final_games.toLocaleString("en")} games in the final` : "";
    bar.querySelector(".count").textContent = inFinal || (planned ? count : "");
  }

  // The search box stays in the page, or a phone would put its keyboard away.
  function replaceAroundSearch(fresh) {
    const [search, twin] = [main, fresh].map((each) => each.querySelector(":scope > #search"));
    const nodes = [...fresh.childNodes];
    if (!search || !twin) return main.replaceChildren(...nodes);
    for (const node of [...main.childNodes]) if (node !== search) node.remove();
    search.before(...nodes.slice(0, nodes.indexOf(twin)));
    search.after(...nodes.slice(nodes.indexOf(twin) + 1));
  }

  // The reader keeps their order of rows, and how far each table is scrolled.
  function swapIn(page) {
    const fresh = page.getElementById("main");
    const [nav, freshNav] = [document, page].map((each) => each.querySelector(".masthead nav"));
    if (!nav.isEqualNode(freshNav)) nav.replaceWith(freshNav);
    document.title = page.title;
    const scrolls = [...main.querySelectorAll(".sheet")].map((sheet) => [
      sheet.id,
      { left: sheet.scrollLeft, top: sheet.scrollTop },
    ]);

    replaceAroundSearch(fresh);
    main.dataset.stamp = fresh.dataset.stamp;
    Tables.prepare();
    for (const [id, to] of scrolls) document.getElementById(id)?.scrollTo(to);
  }

  function stateOf({ running, played, planned, behind, paused, uploads, final_games }, held) {
    if (running && final_games !== null) return "A final is being played";
    if (paused) return "The league is paused";
    if (running) return "A run is in progress";
    if (uploads) return uploads > 1 ? `${uploads} uploads are being tried` : "An upload is being tried";
    if (held) return "Held still: the league has changed";
    if (played < planned) return "Live, games are still owed";
    if (final_games !== null) return "Live, the final is not finished";
    return behind ? "Live, updating" : "Live, up to date";
  }

  async function look() {
    const status = await (await get(address)).json();
    const current = status.stamp === main.dataset.stamp;
    const held = !current && !bar.querySelector("input").checked;
    const waits = !current && Math.random() >= status.reload_chance; // its turn in a crowd
    show(stateOf({ ...status, behind: status.behind || waits }, held), status);
    if (current || held || waits) return;
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) keepingFocus(() => swapIn(page));
    else if (response.status === 404) location.reload(); // its bot has retired
  }

  async function follow() {
    if (!document.hidden) await look().catch(() => show("Not connected, trying again"));
    setTimeout(follow, INTERVAL);
  }

  follow();
}
