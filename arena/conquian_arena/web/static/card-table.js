// Lays one frame out on the card table, and slides each card from where it lay before.
"use strict";
class CardTable {
  #element;
  #game;
  #places = new Map(); // by card: the element that shows it, and the heap that it is in
  #frame;
  #hidden;

  /** `game` may have `labels`, which are short forms of its `bots`, and the `goal` that wins it. */
  constructor(element, game) {
    this.#element = element;
    this.#game = game;
  }

  /** `sight` is a seat, or null for all cards. Cards take `slide` milliseconds to move. */
  show(frame, { sight, hidden, ending, slide }) {
    const before = slide ? this.#measure() : new Map();
    [this.#frame, this.#hidden, this.#places] = [frame, hidden, new Map()];

    // Play goes clockwise from the seat whose cards are shown, which sits nearest.
    const count = this.#game.bots.length;
    const seats = this.#game.bots.map((_, place) => {
      const seat = this.#seat((place + (sight ?? 0)) % count, ending);
      seat.classList.add(`place-${place}`, place === 0 || place === 3 ? "near" : "far");
      return seat;
    });
    this.#element.replaceChildren(...seats, this.#middle(ending));
    this.#element.dataset.phase = frame.phase;
    if (slide) this.#slide(before, slide);
  }

  get #labels() {
    return this.#game.labels ?? this.#game.bots;
  }

  #seat(seat, ending) {
    const frame = this.#frame;
    const melds = frame.melds[seat].map(Cards.list);
    const name = this.#game.bots[seat];
    const { scored, goal } = this.#game;
    const reached = `${scored ? frame.scores[seat] : melds.flat().length}${goal ? ` of ${goal}` : ""}`;
    const plate = make(
      "div",
      "plate",
      Object.assign(make("bdi", "name", this.#labels[seat]), { title: name }),
      make("b", "points", `${reached} ${scored ? "pts" : "down"}`),
    );
    const won = ending ? this.#game.winner === seat : frame.outcome?.winner === seat;
    const moving = !ending && frame.turn === seat;
    if (won) plate.append(make("span", "badge", ending ? "★ wins" : "★ round"));
    else if (moving)
      plate.append(make("span", "badge", frame.phase === "forced" ? "forced" : "to play"));

    const hand = this.#fan("hand", `hand ${seat}`, Cards.list(frame.hands[seat]));
    const laid = make(
      "div",
      "melds",
      ...melds.map((meld) => this.#fan("meld", `table ${seat}`, meld)),
    );
    const element = make("div", "seat", plate, hand, laid);
    element.classList.toggle("moving", moving);
    element.classList.toggle("won", won);
    element.dataset.seat = seat;
    return Object.assign(element, { role: "group", ariaLabel: name });
  }

  // Backs go last, as their places among sorted cards would hint at what they are.
  #fan(kind, heap, cards) {
    const backs = cards.filter((card) => this.#hidden.has(card));
    const shown = cards
      .filter((card) => !this.#hidden.has(card))
      .map((card) => this.#face(card, heap));
    shown.push(...backs.map(Cards.back));
    for (const card of backs) this.#places.set(card, { element: shown.at(-1), heap, hidden: true });
    const fan = make("div", `fan ${kind}`, ...shown.map((card) => make("div", "slot", card)));
    fan.style.setProperty("--cards", cards.length);
    return Object.assign(fan, { role: "group", ariaLabel: kind });
  }

  #face(card, heap) {
    const element = Cards.face(card);
    const { drawn, played } = this.#frame;
    const melded = heap.startsWith("table") && Cards.list(played).includes(card);
    element.classList.toggle("fresh", melded || card === drawn);
    this.#places.set(card, { element, heap });
    return element;
  }

  #middle(ending) {
    const { offer, phase } = this.#frame;
    const stock = Cards.list(this.#frame.stock);
    const whole = Cards.list(this.#frame.pile);
    const pile = whole.filter((card) => card !== offer);
    const spot = (kind, label, cards, top) => {
      const place = make(
        "div",
        `place deep-${Math.min(Math.ceil((cards.length - 1) / 4), 3)}`,
        top,
      );
      for (const card of cards) {
        if (!this.#places.has(card))
          this.#places.set(card, { element: top, heap: kind, hidden: true });
      }
      return make("div", `spot ${kind}`, place, make("span", "label", label));
    };
    const top = (cards, heap) => (cards.length ? this.#face(cards.at(-1), heap) : "");
    const offered = Cards.list(offer);
    const middle = make(
      "div",
      "middle",
      spot("stock", `Stock · ${stock.length}`, stock, stock.length ? Cards.back() : ""),
      spot("offer", "On offer", offered, top(offered, "offer")),
      spot("pile", `${this.#element.dataset.pile} · ${whole.length}`, pile, top(pile, "pile")),
    );
    if (whole.includes(offer)) {
      middle.querySelector(".pile .label").append(" ", make("small", "", "with the offer"));
    }
    if (ending) {
      const banner = make("p", "ending", ...Cards.words(ending, this.#labels));
      if (!offer) middle.querySelector(".offer").replaceChildren(banner);
      else middle.append(banner); // a forfeit leaves the card that it came over
    } else if (phase === "forced") {
      middle.querySelector(".offer").append(make("p", "stamp", "Forced!"));
    }
    return middle;
  }

  #measure() {
    const measured = [...this.#places].map(([card, { element, heap }]) => [
      card,
      { heap, box: element.getBoundingClientRect() },
    ]);
    return new Map(measured);
  }

  #slide(before, duration) {
    const after = this.#measure();
    for (const [card, { element, heap, hidden }] of this.#places) {
      const [from, to] = [before.get(card), after.get(card)];
      if (!from || (hidden && from.heap === heap) || !from.box.width) continue;
      const [x, y] = [from.box.left - to.box.left, from.box.top - to.box.top];
      if (Math.abs(x) + Math.abs(y) < 1) continue;
      element.animate({ translate: [`${x}px ${y}px`, "0 0"] }, { duration, easing: "ease-out" });
    }
  }
}
