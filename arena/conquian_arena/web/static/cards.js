// Draws cards, and the sentences that mention them. A card is its text, such as "7h".
"use strict";

/** An element. Strings among its children become text, never markup. */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const Cards = (() => {
  const folder = new URL(".", document.currentScript.src);
  const SUITS = {
    c: {
      name: "clubs",
      sign: "♣",
      breaks: 3,
      shape:
        "M0-10a4.7 4.7 0 0 0-3.6 7.7A4.7 4.7 0 1 0-1 4.5Q-1 8-3.5 10h7Q1 8 1 4.5a4.7 4.7 0 1 0 2.6-6.8A4.7 4.7 0 0 0 0-10",
    },
    d: {
      name: "diamonds",
      sign: "♦",
      breaks: 0,
      shape: "M0-11Q3.5-5 8.5 0 3.5 5 0 11-3.5 5-8.5 0-3.5-5 0-11",
    },
    h: {
      name: "hearts",
      sign: "♥",
      breaks: 1,
      shape: "M0 10C-3 5-9.5 1-9.5-4.2-9.5-10.5-1.5-11 0-5 1.5-11 9.5-10.5 9.5-4.2 9.5 1 3 5 0 10",
    },
    s: {
      name: "spades",
      sign: "♠",
      breaks: 2,
      shape: "M0-10.5C-3-6-9-3-9 2-9 7-3 8-1 4Q-1 8-3.5 10h7Q1 8 1 4C3 8 9 7 9 2 9-3 3-6 0-10.5",
    },
  };
  const COURTS = { J: "jack", Q: "queen", K: "king" };
  // Where a number's pips lie: columns -1 to 1, and rows -1 to 1.
  const CORNERS = [
    [-1, -1],
    [1, -1],
    [-1, 1],
    [1, 1],
  ];
  const PIPS = {
    A: [[0, 0]],
    2: [
      [0, -0.8],
      [0, 0.8],
    ],
    3: [
      [0, -1],
      [0, 0],
      [0, 1],
    ],
    4: CORNERS,
    5: [...CORNERS, [0, 0]],
    6: [...CORNERS, [-1, 0], [1, 0]],
    7: [...CORNERS, [-1, 0], [1, 0], [0, -0.5]],
  };

  const PANEL = '<rect x="23.5" y="8" width="29" height="72" rx="2" opacity="0.1"/>';

  const nameOf = ([rank, suit]) =>
    `${{ A: "ace", ...COURTS }[rank] ?? rank} of ${SUITS[suit].name}`;

  // As on a Spanish pack, the breaks in the frame tell the suit: none for diamonds, up to three.
  function frame(breaks) {
    const dash = (52 - 5 * breaks) / (breaks + 1);
    return `<path class="frame" d="M4 4v80M56 4v80"/>
      <path class="frame" d="M4 4h52M4 84h52" stroke-dasharray="${dash} 5"/>`;
  }

  function picture([rank, suit]) {
    const { shape, breaks } = SUITS[suit];
    const pip = (x, y, size) =>
      `<path d="${shape}" transform="translate(${x} ${y})scale(${size})"/>`;
    const size = { A: 1.3, 2: 0.85, 3: 0.85 }[rank] ?? 0.58;
    const middle = COURTS[rank]
      ? `<image href="${folder}${COURTS[rank]}.svg" x="15" y="32" width="40" height="51"/>`
      : PANEL + PIPS[rank].map(([x, y]) => pip(38 + 7 * x, 44 + 24 * y, size)).join("");
    return `<svg viewBox="0 0 60 88" aria-hidden="true">${frame(breaks)}
      <text x="13.5" y="22">${rank}</text>${pip(13.5, 33, 0.62)}${middle}</svg>`;
  }

  function face(card) {
    const element = make("div", `card suit-${card[1]}`);
    element.innerHTML = picture(card);
    element.dataset.card = card;
    return Object.assign(element, { role: "img", ariaLabel: nameOf(card) });
  }

  const back = () =>
    Object.assign(make("div", "card back"), { role: "img", ariaLabel: "face down" });

  function chip(card) {
    const element = make("span", `chip suit-${card[1]}`, `${card[0]}${SUITS[card[1]].sign}\ufe0e`);
    return Object.assign(element, { role: "img", ariaLabel: nameOf(card) });
  }

  /** Fills in "{0} draws [7h]" with a bot's name, and with the card unless it is `hidden`. */
  const words = (text, bots, hidden = new Set()) =>
    text.split(/(\{\d\}|\[..\])/).map((part, index) => {
      if (index % 2 === 0) return part;
      const inner = part.slice(1, -1);
      if (part[0] === "{") return make("bdi", "name who", bots[inner]);
      return hidden.has(inner) ? "a card" : chip(inner);
    });

  const list = (text) => (text ? text.split(" ") : []);

  return { face, back, chip, words, list };
})();
