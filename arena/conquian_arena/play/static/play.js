// Plays a game against a bot. The server sends each step of the round, and the legal moves.
"use strict";
{
  const BEAT = 1000; // milliseconds for a step that the player only watches
  const SLIDE = 280;
  const RETRY = 3000;

  const byId = (id) => document.getElementById(id);
  const game = JSON.parse(byId("game").textContent);
  const { address } = byId("game").dataset;
  const table = new CardTable(byId("table"), game);
  const lessons = new Lessons(byId("teach"));
  const calm = matchMedia("(prefers-reduced-motion: reduce)");

  let shown = null; // the step that is on the table
  let hurry = false; // skip to the player's next choice
  let endBeat = null;
  let onCard = null; // while the player is choosing, what picking a card does

  const say = (text) => Cards.words(text, game.labels);
  const chips = (cards) => cards.map((card) => `[${card}]`).join(" ");
  const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
  const handCards = () =>
    [...document.querySelectorAll(`.seat[data-seat="${game.seat}"] .hand [data-card]`)];

  // The table

  const heaps = (step) => [...step.melds.flat(), step.pile, step.offer, ...step.hands, step.stock];
  const cardsOf = (step) => heaps(step).flatMap(Cards.list);
  const standIns = (step) => new Set(cardsOf(step).filter((card) => card.startsWith("?")));

  function lay(step, slide, ending = null) {
    if (slide) nameWhatAppears(step);
    table.show(step, { sight: game.seat, hidden: standIns(step), ending, slide });
    shown = step;
  }

  // A card slides from where the table last had it, so the backs that it replaces get its name.
  function nameWhatAppears(step) {
    const [before, after] = [cardsOf(shown), cardsOf(step)];
    const gone = before.filter((card) => !after.includes(card));
    const come = after.filter((card) => !before.includes(card));
    if (step.outcome || gone.length !== come.length) return;
    const rename = (heap) => Cards.list(heap).map((card) => come[gone.indexOf(card)] ?? card);
    const hands = shown.hands.map((hand) => rename(hand).join(" "));
    const named = { ...shown, hands, stock: rename(shown.stock).join(" ") };
    const hidden = new Set([...standIns(shown), ...come]);
    table.show(named, { sight: game.seat, hidden, ending: null, slide: 0 });
  }

  const said = (step) => step.said + (step.choices === 1 ? " (Your only move.)" : "");

  function list(steps) {
    const { pile, stock } = steps.at(-1);
    const heaps = [
      [`${byId("table").dataset.pile}, oldest first`, pile],
      ["Stock, from the top", stock.startsWith("?") ? "" : stock],
    ];
    const rows = heaps.filter(([, cards]) => cards);
    byId("seen").replaceChildren(
      ...rows.flatMap(([label, cards]) => [make("b", "", label), ...say(chips(Cards.list(cards)))]),
    );
    const log = byId("moves");
    log.replaceChildren(...steps.map((step) => make("li", "", ...say(said(step)))));
    log.scrollTop = log.scrollHeight;
    if (game.scored) byId("log-title").textContent = `Moves of round ${steps[0].round}`;
  }

  // The words and buttons under it

  function tell(note, prompt, kind = "") {
    byId("note").replaceChildren(...say(note));
    byId("prompt").replaceChildren(...say(prompt));
    byId("console").className = `console ${kind}`;
  }

  function button(label, press, main = false) {
    const element = make("button", main ? "action main" : "action", ...say(label));
    element.addEventListener("click", press);
    element.dataset.key = element.ariaKeyShortcuts = label[0].toLowerCase();
    return element;
  }

  // The focus must not be lost with a button, or a keyboard would start again from the top.
  function offer(...buttons) {
    if (byId("actions").contains(document.activeElement)) focusConsole();
    byId("actions").replaceChildren(...buttons.filter(Boolean));
  }

  const focusConsole = () => byId("console").focus({ preventScroll: true });

  async function teach(step) {
    for (const lesson of step.lessons) {
      if (!lessons.isDue(lesson)) continue;
      tell(lesson.title, lesson.text, "lesson");
      const more = Object.assign(make("a", "action", "More"), { target: "_blank" });
      more.href = new URL(`rules.html#${lesson.topic}`, Server.root);
      more.dataset.key = "m";
      await new Promise((resolve) => {
        const stop = button("No more lessons", () => resolve(lessons.stop()));
        offer(button("Got it", resolve, true), more, stop);
      });
      lessons.markSeen(lesson);
      offer();
    }
  }

  // Watching

  /** A game that is `resumed` goes on from its last step, or from a lesson that was missed. */
  async function watch(steps, resumed) {
    let first = shown?.round === steps[0].round ? shown.move + 1 : 0;
    if (resumed) {
      first = steps.findIndex((step) => step.lessons.some((lesson) => lessons.isDue(lesson)));
      shown = null;
    }
    for (const step of steps.slice(first)) {
      if (shown && !hurry && !shown.answered) await beat();
      const slides = step.move > 0 && shown && !hurry && !calm.matches;
      lay(step, slides ? SLIDE : 0);
      list(steps.slice(0, step.move + 1));
      await teach(step);
      tell(said(step), step.prompt, "watching");
    }
  }

  // One button serves every step, or a tap could begin on one and end on the next.
  const skip = button("Skip", () => endBeat((hurry = true)));

  skip.id = "skip";

  const beat = () =>
    new Promise((resolve) => {
      endBeat = resolve;
      setTimeout(resolve, byId("quick").checked ? BEAT / 3 : BEAT);
      if (!skip.isConnected) offer(skip);
    });

  // Choosing

  /** Resolves to the state after the player's move. */
  const choose = (state) =>
    new Promise((resolve, reject) => {
      const picker = new MovePicker(state.moves, shown.offer);
      let busy = false;

      async function request(path, body, use) {
        if (busy) return;
        busy = true;
        await Server.ask(`${address}/${path}`, body).then(use, reject);
        busy = false;
      }

      const send = (move) =>
        request("answers", { answers: state.answers, move }, (next) =>
          next.refusal ? draw(next.refusal, "refusal") : resolve(next),
        );

      const hint = () =>
        request("hint", undefined, ({ text, move }) => {
          picker.suggest(move);
          draw(text, "hint", move.text);
        });

      function meld() {
        if (picker.move) return send(picker.move.text);
        if (!picker.meldIsWhole) return send(`meld ${picker.laid.join(" ")}`); // to be told why
        picker.discarding = true;
        draw();
      }

      function buttons(advised) {
        const { discarding, discard, laid, move, plainDiscard, meldIsWhole, words } = picker;
        if (discarding) {
          return [
            discard && button(`Discard [${discard}]`, () => send(move.text), true),
            picker.canGoBack && button("Back", () => redraw(() => picker.reset())),
          ];
        }
        const melding = picker.canMeld && laid.length && (meldIsWhole || !plainDiscard);
        const label = shown.offer ? `Take [${shown.offer}]` : "Meld these";
        const meldIsMain = melding && ![...words, plainDiscard?.text].includes(advised);
        return [
          melding && button(label, meld, meldIsMain && (meldIsWhole || picker.meld.length > 0)),
          plainDiscard &&
            button(`Discard [${plainDiscard.discard}]`, () => send(plainDiscard.text), !meldIsMain),
          ...words.map((word) =>
            button(word[0].toUpperCase() + word.slice(1), () => send(word), word === advised),
          ),
        ];
      }

      function prompt() {
        if (picker.discarding) {
          const lead = picker.canMeld ? `You ${picker.melding}. ` : "";
          return lead + (picker.discard ? `Discard [${picker.discard}]?` : "Pick a card to discard.");
        }
        if (!shown.offer) return "Pick green-edged cards to meld, or any one to discard.";
        const needsCards = picker.canMeld && !picker.meldIsWhole;
        const how = " To take it, pick green-edged cards. Dimmed ones do not fit.";
        return state.prompt + (needsCards ? how : "");
      }

      function draw(note = shown.said, kind = "", advised = null) {
        tell(note, prompt(), kind);
        offer(...buttons(advised), button("Hint", hint));
        for (const card of handCards()) {
          const use = picker.use(card.dataset.card);
          Object.assign(card, { role: "button", tabIndex: 0 });
          card.dataset.use = use;
          card.ariaPressed = use === "picked" || use === "melded";
          card.ariaDescription = { melds: "can be melded", idle: "makes no move" }[use] ?? null;
        }
      }

      function redraw(change) {
        change();
        draw();
      }

      onCard = (card) => redraw(() => picker.toggle(card));
      draw();
    }).finally(() => {
      onCard = null;
      if (byId("table").contains(document.activeElement)) focusConsole();
      offer();
    });

  async function nextRound(state) {
    tell(shown.said, state.prompt);
    await new Promise((resolve) => offer(button("Next round", resolve, true)));
    offer();
    return Server.ask(`${address}/answers`, { answers: state.answers, move: "" });
  }

  function finish(state) {
    game.winner = state.winner;
    if (shown) lay(shown, 0, state.ending);
    tell(state.note ?? "", state.prompt);
    offer();
    byId("afterwards").hidden = false;
    byId("review-link").hidden = !state.ending;
    document.querySelector(".leave").hidden = true;
  }

  /** Shows one state, and gives the next; or nothing, once the game has ended. */
  async function follow(state, resumed) {
    const steps = []; // each holds only what has changed
    for (const changes of state.steps) steps.push({ ...steps.at(-1), ...changes });
    if (steps.length) await watch(steps, resumed);
    if (state.stage === "waiting") return Server.ask(`${address}/state`);
    hurry = false;
    if (state.stage !== "choose" && state.stage !== "round over") return finish(state);
    const next = await (state.stage === "choose" ? choose(state) : nextRound(state));
    shown.answered = true; // so the next step follows at once
    return next;
  }

  async function run() {
    for (;;) {
      try {
        let state = await Server.ask(`${address}/state`);
        Server.complain(null);
        const [visit] = performance.getEntriesByType("navigation");
        let resumed = shown !== null || state.answers > 0 || visit?.type !== "navigate";
        for (; state; resumed = false) state = await follow(state, resumed);
        return;
      } catch (error) {
        if (error.status === 409) continue; // another tab has moved
        Server.complain(error);
        if ([401, 403, 404].includes(error.status)) return offer();
        await sleep(RETRY);
      }
    }
  }

  byId("table").addEventListener("click", ({ target }) => {
    const card = target.closest("[data-use]");
    if (card) return onCard?.(card.dataset.card);
    const word = (target.closest(".offer") && "Take") || (target.closest(".stock") && "Draw");
    [...byId("actions").children].find((action) => action.textContent.startsWith(word))?.click();
  });

  byId("review-link").addEventListener("click", () => {
    byId("note").textContent = "The coach is going through the game. That takes a few seconds.";
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const cards = onCard ? handCards() : [];
    const at = cards.indexOf(target);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const actions = [...document.querySelectorAll("[data-key]")].filter((each) => each.offsetParent);
    let pressed = actions.find(({ dataset }) => dataset.key === key.toLowerCase());
    if (key === "Escape") pressed = actions.find(({ dataset }) => dataset.key === "b");
    if (key === "Enter" && !target.matches("a, button"))
      pressed = document.querySelector("#console .actions:not([hidden]) .main:not([hidden])");

    if (step && cards.length) cards.at(at < 0 ? Math.min(step, 0) : (at + step) % cards.length).focus();
    else if (key === " " && at >= 0) onCard(target.dataset.card);
    else if (pressed && !event.repeat) pressed.click();
    else return;
    event.preventDefault();
  });

  run();
}
