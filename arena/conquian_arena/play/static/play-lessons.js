// Remembers which lessons this browser has shown, and whether the player wants any.
"use strict";
class Lessons {
  static #KEY = "conquian-lessons";
  #seen = new Set();
  #box;

  /** `box` is the checkbox that turns them on. Turning them on again starts afresh. */
  constructor(box) {
    this.#box = box;
    box.checked = true;
    try {
      const kept = JSON.parse(localStorage.getItem(Lessons.#KEY));
      if (kept) [this.#seen, box.checked] = [new Set(kept.seen), kept.wanted];
    } catch {
      // Storage is switched off, so they are remembered for this page alone.
    }
    box.addEventListener("change", () => this.#want(box.checked));
    const asked = new URLSearchParams(location.hash.slice(1)).get("teach");
    if (asked) {
      this.#want(asked === "all");
      history.replaceState(null, "", location.pathname);
    }
  }

  isDue(lesson) {
    return this.#box.checked && !this.#seen.has(lesson.key);
  }

  markSeen(lesson) {
    this.#seen.add(lesson.key);
    this.#keep();
  }

  stop() {
    this.#want(false);
  }

  #want(wanted) {
    this.#box.checked = wanted;
    if (wanted) this.#seen.clear();
    this.#keep();
  }

  #keep() {
    const kept = { seen: [...this.#seen], wanted: this.#box.checked };
    try {
      localStorage.setItem(Lessons.#KEY, JSON.stringify(kept));
    } catch {
      // As above.
    }
  }
}
