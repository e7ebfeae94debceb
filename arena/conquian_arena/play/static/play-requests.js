// Talks to the server for the pages for playing, and works their buttons that lead elsewhere.
"use strict";
const Server = (() => {
  const root = new URL(document.currentScript.dataset.root || ".", location);
  const SILENT = "The server does not answer.";

  /** A GET, or with a `body` a POST. An error has the `status`, unless nothing answered. */
  async function ask(path, body) {
    const headers = { Accept: "application/json", "Content-Type": "application/json" };
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(new URL(path, root), { headers, ...post }).catch(() => {
      throw new Error(SILENT);
    });
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    const { status } = response;
    const text = answer?.error ?? `The server refused (${status}). Try reloading the page.`;
    throw Object.assign(new Error(text), { status });
  }

  function complain(error) {
    document.getElementById("trouble").textContent = error?.message ?? "";
  }

  async function follow(button, path, body) {
    button.disabled = true;
    try {
      location.assign(new URL((await ask(path, body)).address, root));
    } catch (error) {
      complain(error);
      button.disabled = false; // otherwise it stays off while the next page loads
    }
  }

  // A page that Back restores from memory has its old games, and a button that is off.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  document.addEventListener("click", ({ target }) => {
    const { post, body, sure } = target.dataset;
    if (post && (!sure || confirm(sure))) follow(target, post, JSON.parse(body ?? "{}"));
  });
  document.getElementById("new-game")?.addEventListener("submit", (event) => {
    event.preventDefault();
    const { opponent, seat } = event.target.elements;
    follow(event.submitter, "play/games", { opponent: opponent.value, seat: Number(seat.value) });
  });

  return { ask, complain, root };
})();
