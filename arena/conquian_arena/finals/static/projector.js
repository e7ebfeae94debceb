// Reveals a final a round or a game at a time. Until this runs, the styles hide every result.
"use strict";
{
  const INTERVAL = 2000;
  const SMALL_TYPE = 14; // pixels
  const SMALLEST_TYPE = 12;

  const board = document.getElementById("board");
  const statusAddress = document.currentScript.dataset.status; // only on a live site
  let { stamp } = document.getElementById("main").dataset;
  let rounds, stages, last;
  let revealed = 0; // whole rounds
  let games = 0; // of the next round

  const progressOf = (page) =>
    page.getElementById("progress").outerHTML + page.getElementById("verdict").textContent;
  const tiesOf = (round) => [...round.querySelectorAll(".tie")];
  const points = (results, win) =>
    [...results].reduce((sum, result) => sum + (result === win) + (result === "d") / 2, 0);

  function readBoard() {
    rounds = [...board.querySelectorAll(".round")];
    stages = [...board.querySelectorAll(".stage")];
    last = rounds.length || stages.length - 1;
  }

  function draw() {
    stages.forEach((stage, index) => (stage.hidden = index !== revealed));
    rounds.forEach((round, index) => {
      round.classList.toggle("drawn", index <= revealed);
      round.classList.toggle("revealed", index < revealed);
      round.classList.toggle("near", index === revealed || index === revealed - 1);
      for (const tie of tiesOf(round)) {
        const played = index === revealed ? tie.dataset.games.slice(0, games) : "";
        tie.querySelectorAll(".tally").forEach((tally, side) => {
          tally.textContent = played ? points(played, "wl"[side]) : "";
        });
      }
    });
    document.getElementById("verdict").hidden = revealed < last;
    fit();
  }

  /** Makes the type smaller until the board fits, and says whether it does. */
  function shrinkTo(smallest) {
    const fits = () =>
      board.scrollHeight <= board.clientHeight && board.scrollWidth <= board.clientWidth;
    board.style.fontSize = "";
    let size = parseFloat(getComputedStyle(board).fontSize);
    while (!fits() && --size >= smallest) board.style.fontSize = `${size}px`;
    return fits();
  }

  // A bracket that is too large shows only the latest round and the next.
  function fit() {
    board.classList.remove("crowded");
    if (shrinkTo(SMALL_TYPE)) return;
    board.classList.add("crowded");
    shrinkTo(SMALLEST_TYPE);
    board.scrollTo(0, games ? (rounds[revealed]?.offsetTop ?? 0) : 0);
  }

  function show(round, game) {
    [revealed, games] = [Math.max(0, Math.min(round, last)), game];
    history.replaceState(null, "", `#round=${revealed}&game=${games}`); // for a reload
    draw();
  }

  /** Takes in the games that have been played meanwhile, and reveals no more than before. */
  async function look() {
    const status = await (await fetch(statusAddress)).json();
    if (status.stamp === stamp) return;
    const html = await (await fetch(location.href)).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    const fresh = page.getElementById("board");
    if (!fresh) return;
    if (fresh.dataset.final !== board.dataset.final) return location.replace(location.pathname);
    ({ stamp } = page.getElementById("main").dataset);
    if (progressOf(page) === progressOf(document)) return; // the league changed, and not the final
    keepingFocus(() => {
      board.replaceChildren(...fresh.childNodes);
      for (const id of ["progress", "verdict"]) {
        document.getElementById(id).replaceWith(page.getElementById(id));
      }
      readBoard();
      show(revealed, games);
    });
  }

  async function follow() {
    if (!document.hidden) await look().catch(() => {}); // the next one may get through
    setTimeout(follow, INTERVAL);
  }

  const actions = {
    round: () => show(revealed + 1, 0),
    back: () => show(revealed - !games, 0),
    game() {
      if (!rounds[revealed]) return;
      const most = Math.max(...tiesOf(rounds[revealed]).map((tie) => tie.dataset.games.length));
      if (games < most) show(revealed, games + 1);
      else actions.round();
    },
    full: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
  };
  // A presenter's remote sends PageDown and PageUp.
  const keys = { g: "game", f: "full", ArrowLeft: "back", PageUp: "back" };
  for (const key of [" ", "ArrowRight", "PageDown"]) keys[key] = "round";

  for (const [id, action] of Object.entries(actions)) {
    document.getElementById(id)?.addEventListener("click", ({ currentTarget, detail }) => {
      if (detail) currentTarget.blur(); // after a click, Space should still mean the next round
      action();
    });
  }
  document.addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[keys[key] ?? keys[key.toLowerCase()]];
    if (target.matches("button") && [" ", "Enter"].includes(key)) {
      if (repeat) event.preventDefault(); // otherwise the key presses that button
    } else if (action) {
      event.preventDefault();
      if (!repeat) action();
    }
  });
  addEventListener("resize", fit);
  document.fonts.ready.then(fit);

  const asked = new URLSearchParams(location.hash.slice(1));
  const whole = (key) => Math.max(parseInt(asked.get(key)) || 0, 0);
  readBoard();
  show(whole("round"), whole("game"));
  if (statusAddress) follow();
}
