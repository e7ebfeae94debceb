// Reveals a final a round or a game at a time. Until this runs, the styles hide every result.
"use strict";
{
  const rounds = [...document.querySelectorAll(".round")];
  const stages = [...document.querySelectorAll(".stage")];
  const last = rounds.length || stages.length - 1;
  let revealed = 0; // whole rounds
  let games = 0; // of the next round

  const tiesOf = (round) => [...round.querySelectorAll(".tie")];
  const points = (results, win) =>
    [...results].reduce((sum, result) => sum + (result === win) + (result === "d") / 2, 0);

  function draw() {
    stages.forEach((stage, index) => (stage.hidden = index !== revealed));
    rounds.forEach((round, index) => {
      round.classList.toggle("drawn", index <= revealed);
      round.classList.toggle("revealed", index < revealed);
      for (const tie of tiesOf(round)) {
        const played = index === revealed ? tie.dataset.games.slice(0, games) : "";
        tie.querySelectorAll(".tally").forEach((tally, side) => {
          tally.textContent = played ? points(played, "wl"[side]) : "";
        });
      }
    });
    document.getElementById("verdict").hidden = revealed < last;
  }

  function show(round, game) {
    [revealed, games] = [Math.max(0, Math.min(round, last)), game];
    draw();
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
    document.getElementById(id)?.addEventListener("click", action);
  }
  document.addEventListener("keydown", (event) => {
    const action = actions[keys[event.key] ?? keys[event.key.toLowerCase()]];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    document.activeElement.blur(); // or Space would press the last button too
    action();
  });
  draw();
}
