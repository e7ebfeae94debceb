// Draws the cards of the rules page. Without scripts they stay as text.
"use strict";
for (const group of document.querySelectorAll(".group")) {
  const cards = Cards.list(group.textContent);
  group.replaceChildren(...cards.map((card) => make("div", "slot", Cards.face(card))));
  group.style.setProperty("--cards", cards.length);
}
for (const words of document.querySelectorAll(".words")) {
  words.replaceChildren(...Cards.words(words.textContent, []));
}
