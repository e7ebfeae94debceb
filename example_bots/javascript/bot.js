// A Conquian bot in JavaScript. Its strategy is `choose`; the rest speaks arena.proto.
"use strict";

const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");

// Returns a position in view.moves: meld the most cards, and keep those with the most partners.
// A move with no alternative is played for you. Load large data out here, not in `choose`.
function choose(view) {
  const worths = view.moves.map((move) => {
    const kept = view.hand.filter((card) => card !== move.discard && !move.meld.includes(card));
    const pairs = kept.flatMap((a) => kept.filter((b) => a < b && arePartners(a, b)));
    return 100 * move.meld.length + pairs.length;
  });
  return worths.indexOf(Math.max(...worths));
}

// A card is the number 1 + 10 * suit + rank.
const suit = (card) => Math.floor((card - 1) / 10);
const rank = (card) => (card - 1) % 10;
const arePartners = (a, b) => rank(a) === rank(b) || (suit(a) === suit(b) && Math.abs(a - b) <= 2);

function answer(question) {
  try {
    return { game: question.game, index: choose(question.choose) };
  } catch (error) {
    // This forfeits one game. An uncaught error would end the process, and all its games.
    const failure = { message: String(error), trace: error?.stack };
    return { game: question.game, failure };
  }
}

// Stop after 5 ms, so that no answer starts on a clock that others have run down. The referee
// asks the remaining questions again.
function reply({ number, questions }) {
  const stop = performance.now() + 5;
  const answers = [];
  for (const question of questions) {
    answers.push(answer(question));
    if (performance.now() > stop) break;
  }
  return { number, answers };
}

const contract = protoLoader.loadSync(`${__dirname}/arena.proto`, { defaults: true, longs: Number });
const { Referee } = grpc.loadPackageDefinition(contract).conquian.v1;
const key = new grpc.Metadata(); // on Windows, it shows that this is the bot
key.set("conquian-key", process.env.CONQUIAN_KEY ?? "");
const stream = new Referee(process.env.CONQUIAN_ARENA, grpc.credentials.createInsecure()).Play(key);

stream.on("data", ({ welcome, request }) => {
  if (welcome) stream.write({ ready: { skipRoundOver: true, skipGameOver: true } });
  if (request) stream.write({ reply: reply(request) });
});
stream.on("end", () => process.exit(0));
stream.on("error", (error) => {
  console.error(error.message);
  process.exit(1);
});
stream.write({ hello: { protocol: 1 } });
