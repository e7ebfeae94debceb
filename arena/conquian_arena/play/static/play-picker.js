// Picking cards for a move: first those to meld, then the discard.
// It knows no rules. It only narrows down the list of legal moves that the server sent.
"use strict";
class MovePicker {
  meld = []; // the picked cards of the hand
  discard = null;
  discarding = false; // the meld is settled
  #moves;
  #offer;

  /** Each move has its `text`, the hand cards of its `meld` or null, and its `discard` or null. */
  constructor(moves, offer) {
    [this.#moves, this.#offer] = [moves, offer];
    this.reset();
  }

  /** The moves that need no cards, such as "pass". */
  get words() {
    return this.#moves.filter((move) => !move.meld && !move.discard).map((move) => move.text);
  }

  get canMeld() {
    return this.#moves.some((move) => move.meld);
  }

  get canGoBack() {
    return this.discarding && this.canMeld && !this.#onlyMeld;
  }

  /** The cards that would go to the table. */
  get laid() {
    return [...Cards.list(this.#offer), ...this.meld];
  }

  /** The picked meld in words, such as "meld [5h] [6h] [7h]". It must be whole. */
  get melding() {
    return this.#withMeld(this.meld)[0].melding;
  }

  /** Whether some legal move melds just the picked cards. */
  get meldIsWhole() {
    return this.#withMeld(this.meld).length > 0;
  }

  /** The move that discards the one picked card and melds nothing, if that is legal. */
  get plainDiscard() {
    const [card, another] = this.meld;
    return this.#moves.find((move) => !another && !move.meld && card && move.discard === card);
  }

  /** The move that the picks make, once it is complete. */
  get move() {
    const moves = this.canMeld ? this.#withMeld(this.meld) : this.#moves;
    return moves.find((move) => (move.meld || move.discard) && move.discard === this.discard);
  }

  /** "picked", "melded", "melds" if it can join the picks in a meld, "discards", or "idle". */
  use(card) {
    if (this.discarding) {
      if (this.meld.includes(card)) return "melded";
      return card === this.discard ? "picked" : "discards";
    }
    if (this.meld.includes(card)) return "picked";
    const cards = [...this.meld, card];
    if (this.#moves.some((move) => move.meld && cards.every((c) => move.meld.includes(c))))
      return "melds";
    const plain = this.#moves.some((move) => !move.meld && move.discard === card);
    return plain && !this.meld.length ? "discards" : "idle";
  }

  toggle(card) {
    if (this.discarding) {
      if (!this.meld.includes(card)) this.discard = card === this.discard ? null : card;
    } else if (this.meld.includes(card)) {
      this.meld = this.meld.filter((picked) => picked !== card);
    } else if (this.plainDiscard && !this.#moves.some((move) => move.meld?.includes(card))) {
      this.meld = [card]; // it can only be meant as another discard
    } else {
      this.meld = [...this.meld, card];
    }
  }

  /** Picks the cards of `move`, for the player to confirm. */
  suggest(move) {
    this.reset();
    if (move.meld) [this.meld, this.discard] = [move.meld, move.discard];
    else if (this.discarding) this.discard = move.discard;
    else if (move.discard) this.meld = [move.discard];
    if (move.meld && move.discard) this.discarding = true;
  }

  reset() {
    const onlyDiscards = this.#moves.every((move) => !move.meld && move.discard);
    [this.meld, this.discard] = [this.#onlyMeld ?? [], null];
    this.discarding = onlyDiscards || Boolean(this.#onlyMeld);
  }

  // If every move melds the same cards, only the discard is left to choose.
  get #onlyMeld() {
    const { meld } = this.#moves[0];
    return meld && this.#withMeld(meld).length === this.#moves.length ? meld : null;
  }

  #withMeld(cards) {
    return this.#moves.filter(
      ({ meld }) => meld?.length === cards.length && cards.every((card) => meld.includes(card)),
    );
  }
}
