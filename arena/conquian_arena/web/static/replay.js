// Steps through a game. It knows no rules: the frames say where each card is, and who has seen it.
"use strict";
{
  const BEAT = 1100; // milliseconds for a move, at normal speed
  const LINGER = 2.2; // times as long at a mark
  const SLIDE = 280;

  const byId = (id) => document.getElementById(id);
  const game = JSON.parse(byId("game").textContent);
  const frames = []; // the page holds only what changes from each to the next
  for (const changes of game.frames) frames.push({ ...frames.at(-1), ...changes });
  const last = frames.length - 1;
  const notes = new Map(game.notes.map((note) => [note.move, note]));
  const table = new CardTable(byId("table"), game);
  const calm = matchMedia("(prefers-reduced-motion: reduce)");

  let position = 0;
  let sight = null; // a seat, or null for all cards
  let noSpoilers = false;
  let timer = null;
  let addressTimer = null;
  let listed = ""; // the round and sight that the list of moves was made for

  const hiddenAt = (index) =>
    new Set(sight === null ? [] : Cards.list(frames[index].unseen[sight]));
  const say = (text, index) => Cards.words(text, game.labels, hiddenAt(index));
  // The options that another seat had, and the coach's word on them, would give its hand away.
  const privy = (seat) => sight === null || sight === seat;
  const noteAt = (index) => (privy(notes.get(index)?.seat) ? notes.get(index) : undefined);
  // A seat does not know what is to come, and nor should the audience of a final.
  const inSuspense = () => sight !== null || noSpoilers;
  const points = (score) => (100 * score).toFixed(1);

  function markAt(index) {
    if (noteAt(index)?.better) return "mistake";
    if (frames[index].phase === "forced") return "force";
    return index > 0 && frames[index].move === 0 ? "round" : null;
  }

  // The address: #round=2&move=14&seat=1, where move 0 is the deal.

  function hashOf(index) {
    const { round, move } = frames[index];
    return hashWith(round > 1 && `round=${round}`, `move=${move}`);
  }

  // Every link keeps what is hidden from the viewer hidden.
  function hashWith(...place) {
    const parts = [...place, sight !== null && `seat=${sight}`, noSpoilers && "spoilers=off"];
    return `#${parts.filter(Boolean).join("&")}`;
  }

  function readAddress(hash = location.hash) {
    const asked = new URLSearchParams(hash.slice(1));
    noSpoilers ||= asked.get("spoilers") === "off";
    document.body.classList.toggle("no-spoilers", noSpoilers);
    const whole = (key) => (/^\d+$/.test(asked.get(key)) ? Number(asked.get(key)) : null);
    const toEnd = asked.get("move") === "end"; // of the round, if one is named
    const round = whole("round") ?? (toEnd ? Infinity : 1);
    const [move, seat] = [toEnd ? Infinity : (whole("move") ?? 0), whole("seat")];
    const reached = (frame) => frame.round < round || (frame.round === round && frame.move <= move);
    setSight(seat !== null && seat < game.bots.length ? seat : null);
    jump(frames.findLastIndex(reached));
  }

  // Drawing

  function draw(slide = 0) {
    const frame = frames[position];
    const ending = position === last ? game.ending : null;
    table.show(frame, { sight, hidden: hiddenAt(position), ending, slide });

    const lone =
      frame.choices === 1 && privy(frame.mover) ? [make("small", "", " (no choice)")] : [];
    const next = ending ? `${frame.prompt} ${game.verdict}` : frame.prompt;
    byId("caption").replaceChildren(
      make("span", "said", ...say(frame.said, position), ...lone),
      " ",
      make("span", "next", ...say(next, position)),
    );
    const where = `${game.scored ? `Round ${frame.round}, move` : "Move"} ${frame.move}`;
    Object.assign(byId("scrub"), { value: position, ariaValueText: where });
    Object.assign(byId("link"), { href: hashOf(position), textContent: where });
    for (const id of ["first", "back"]) byId(id).ariaDisabled = position === 0;
    for (const id of ["forward", "last"]) byId(id).ariaDisabled = position === last;

    drawMarks();
    drawMoves();
    drawElsewhere();
    if (game.forfeiter !== null) drawForfeit();
    if (game.scored) drawRounds();
    if (notes.size) drawReview();
    if (byId("prints")) drawPrints();
  }

  // The box follows the game, to the latest of the prints so far.
  function drawPrints() {
    const { round, move } = frames[position];
    const prints = [...byId("prints").querySelectorAll("[data-move]")];
    const latest = prints.findLast(
      ({ dataset }) => (dataset.round - round || dataset.move - move) <= 0,
    );
    const now = ({ dataset }) => Number(dataset.round) === round && Number(dataset.move) === move;
    for (const print of prints) print.ariaCurrent = now(print) ? "step" : null;
    byId("prints").scrollTop = (prints.find(now) ?? latest)?.offsetTop ?? 0;
  }

  function linkTo(index, ...children) {
    const link = make("a", "", ...children);
    link.href = hashOf(index);
    link.dataset.frame = index;
    return link;
  }

  function drawMoves() {
    const { round } = frames[position];
    const log = byId("log");
    if (listed !== (listed = `${round} ${sight}`)) {
      const items = frames.flatMap((frame, index) => {
        if (frame.round !== round) return [];
        const words = make("span", "", ...say(frame.said, index));
        const link = linkTo(index, make("b", "", frame.move || "·"), words);
        link.tabIndex = -1; // the arrow keys reach every move
        if (noteAt(index)?.better) words.append(" ", make("span", "mark mistake", "?"));
        if (frame.phase === "forced") words.append(" ", make("span", "mark force", "!"));
        return [make("li", frame.choices === 1 && privy(frame.mover) ? "lone" : "", link)];
      });
      log.replaceChildren(...items);
      if (game.scored) byId("log-title").textContent = `Moves of round ${round}`;
    }
    for (const [move, item] of [...log.children].entries()) {
      item.ariaCurrent = move === frames[position].move ? "step" : null;
      item.classList.toggle("ahead", move > frames[position].move);
    }
    const current = log.children[frames[position].move];
    log.scrollTop = current.offsetTop + current.offsetHeight - log.clientHeight * 0.7;
  }

  // The message of a refused move may list the bot's whole hand.
  function drawForfeit() {
    byId("forfeit").hidden = inSuspense() && position < last;
    byId("forfeit").querySelector("samp").hidden = !privy(game.forfeiter);
  }

  function drawElsewhere() {
    const { stock, pile } = frames[position];
    const hidden = hiddenAt(position);
    const rows = [
      ["Stock, from the top", Cards.list(stock)],
      [`${byId("table").dataset.pile}, oldest first`, Cards.list(pile)],
    ];
    if (sight !== null) rows.push(["Never seen", [...hidden], true]);
    const entries = rows.flatMap(([label, cards, open]) => {
      const secret = !open && cards.some((card) => hidden.has(card));
      const chips = secret
        ? ["Unknown to this seat"]
        : cards.flatMap((card) => [Cards.chip(card), " "]);
      return [make("dt", "", label), make("dd", "", ...(cards.length ? chips : ["None"]))];
    });
    byId("elsewhere").replaceChildren(...entries);
  }

  function drawRounds() {
    const rows = byId("rounds").tBodies[0].rows;
    frames.forEach((frame, index) => {
      const row = rows[frame.round - 1];
      if (frame.move === 0) {
        row.ariaCurrent = frame.round === frames[position].round ? "step" : null;
        row.querySelector("a").href = hashOf(index);
        row.hidden = inSuspense() && index > position;
      }
      if (!frame.outcome) return;
      frame.scores.forEach((total, seat) => {
        const gain = frame.outcome.points[seat];
        const score = gain ? [make("small", "", `+${gain} `), make("b", "", total)] : [total];
        row.cells[seat + 1].replaceChildren(...(index <= position ? score : []));
      });
    });
  }

  function drawReview() {
    const cursor = byId("cursor");
    cursor.setAttribute("transform", `translate(${position * cursor.dataset.step})`);
    // The rest of a line would tell how the game is going to go.
    const chart = cursor.ownerSVGElement;
    const edge = cursor.getBBox().x + (inSuspense() ? position : last + 1) * cursor.dataset.step;
    for (const line of chart.querySelectorAll("polyline")) {
      line.style.clipPath = `polygon(0 0, ${edge}px 0, ${edge}px 100%, 0 100%) view-box`;
    }
    for (const mark of chart.querySelectorAll(".mistake")) {
      mark.style.visibility = inSuspense() && mark.dataset.frame > position ? "hidden" : "";
    }
    const note = noteAt(position);
    let text = "";
    if (note?.better) {
      const better = `Better: ${note.better}, for ${points(note.expected + note.loss)}.`;
      const who = note.seat === game.you ? "Your move" : `{${note.seat}}`;
      text = `${who} ${note.habit}, and loses about ${points(note.loss)}. ${better}`;
    } else if (note) {
      const expects = note.seat === game.you ? "You can expect" : `{${note.seat}} expects`;
      text = `${expects} about ${points(note.expected)} after this move.`;
    }
    byId("verdict").replaceChildren(...say(text, position));
    byId("verdict").classList.toggle("flagged", Boolean(note?.better));
  }

  function drawMarks() {
    const marks = frames.flatMap((_, index) => {
      const kind = markAt(index);
      if (!kind || (inSuspense() && index > position)) return [];
      const mark = make("span", `mark ${kind}`, { mistake: "?", force: "!", round: "" }[kind]);
      mark.title = { mistake: "A mistake", force: "A forced card", round: "A new round" }[kind];
      mark.style.left = `${(100 * index) / last}%`;
      mark.dataset.frame = index;
      return [mark];
    });
    byId("marks").replaceChildren(...marks);
  }

  // Moving about

  function go(index) {
    const target = Math.min(Math.max(index, 0), last);
    const near =
      Math.abs(target - position) === 1 && frames[target].round === frames[position].round;
    position = target;
    draw(near && !calm.matches ? SLIDE / Math.max(byId("speed").value / 2, 1) : 0);
    // Browsers limit how often an address may change, and scrubbing would pass that limit.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", hashOf(position)), 150);
  }

  function jump(index) {
    pause();
    go(index);
  }

  function jumpToMark(step) {
    let index = position + step;
    while (index > 0 && index < last && !markAt(index)) index += step;
    jump(index);
  }

  function play() {
    go(position === last ? 0 : position + 1);
    if (position === last) return pause();
    const beats = markAt(position) || frames[position].outcome ? LINGER : 1;
    timer = setTimeout(play, (beats * BEAT) / byId("speed").value);
    showPlaying(true);
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    showPlaying(false);
  }

  function showPlaying(playing) {
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    byId("play").classList.toggle("playing", playing);
    byId("caption").ariaLive = playing ? "off" : "polite";
  }

  function setSight(seat) {
    sight = seat;
    byId("log").classList.toggle("one-seat", seat !== null);
    byId("sight").elements[seat === null ? 0 : seat + 1].checked = true;
    for (const part of document.querySelectorAll("#review [data-seat]")) {
      part.classList.toggle("withheld", !privy(Number(part.dataset.seat)));
    }
    for (const link of document.querySelectorAll("#same-deal a")) link.hash = hashWith();
    for (const print of document.querySelectorAll("#prints [data-move]")) {
      const { round, move } = print.dataset;
      print.querySelector("a").hash = hashWith(`round=${round}`, `move=${move}`);
    }
  }

  function lookAs(seat) {
    setSight(seat);
    go(position);
  }

  const actions = {
    first: () => jump(0),
    back: () => jump(position - 1),
    play: () => (timer === null ? play() : pause()),
    forward: () => jump(position + 1),
    last: () => jump(last),
  };
  const keys = {
    Home: actions.first,
    ArrowLeft: actions.back,
    " ": actions.play,
    ArrowRight: actions.forward,
    End: actions.last,
    p: () => jumpToMark(-1),
    n: () => jumpToMark(1),
    v: () => lookAs(sight === game.bots.length - 1 ? null : (sight ?? -1) + 1),
  };

  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  byId("scrub").max = last;
  byId("scrub").addEventListener("input", ({ target }) => jump(Number(target.value)));
  byId("sight").addEventListener("change", ({ target }) =>
    lookAs(target.value ? Number(target.value) : null),
  );
  window.addEventListener("hashchange", (event) => {
    // Not location.hash: our own delayed update may have overwritten that already.
    readAddress(new URL(event.newURL).hash);
  });
  document.querySelector(".skip").addEventListener("click", (event) => {
    event.preventDefault(); // its address would replace that of the move
    byId("main").focus();
  });
  // A choice with the pointer is over, but one with the up and down keys may go on.
  byId("speed").addEventListener("pointerdown", () => {
    byId("speed").onchange = () => byId("main").focus({ preventScroll: true });
  });
  byId("speed").addEventListener("blur", () => (byId("speed").onchange = null));

  document.addEventListener("click", (event) => {
    // After a click the keys should still step and play, not work the control that was clicked.
    if (event.detail && event.target.closest("#sight, .controls button")) {
      setTimeout(() => byId("main").focus({ preventScroll: true }));
    }
    const link = event.target.closest("[data-frame]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    jump(Number(link.dataset.frame));
    if (link.closest("#rounds")) byId("table").scrollIntoView({ block: "nearest" });
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const action = keys[key.length === 1 ? key.toLowerCase() : key];
    const ownKey =
      (key === " " && target.matches("button, select")) ||
      (key.startsWith("Arrow") && target.matches("[type=radio], .sheet"));
    if (!action || ownKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });

  frames.forEach((frame, index) => {
    if (!game.scored || frame.move > 0) return;
    const heading = Object.assign(make("th", "text", linkTo(index, frame.round)), { scope: "row" });
    byId("rounds").tBodies[0].append(make("tr", "", heading, ...game.bots.map(() => make("td"))));
  });
  readAddress();
  new ResizeObserver(drawMoves).observe(byId("log")); // to keep the current move in view
  if (byId("prints")) new ResizeObserver(drawPrints).observe(byId("prints"));
}
