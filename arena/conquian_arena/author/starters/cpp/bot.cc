// A Conquian bot in C++. Its strategy is `choose`; the rest speaks arena.proto. Build it with `make`.
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdlib>

#include "arena.grpc.pb.h"

using namespace conquian::v1;

// Returns a position in view.moves(): the move that melds the most cards.
// A move with no alternative is played for you. Load large data in main, before Ready.
int choose(const View& view) {
  int best = 0;
  for (int index = 0; index < view.moves_size(); ++index) {
    if (view.moves(index).meld_size() > view.moves(best).meld_size()) best = index;
  }
  return best;
}

// Stop after 5 ms, so that no answer starts on a clock that others have run down. The referee
// asks the remaining questions again.
BotMessage reply(const Request& request) {
  const auto stop = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
  BotMessage message;
  message.mutable_reply()->set_number(request.number());
  for (const Question& question : request.questions()) {
    Answer* answer = message.mutable_reply()->add_answers();
    answer->set_game(question.game());
    answer->set_index(choose(question.choose()));
    if (std::chrono::steady_clock::now() > stop) break;
  }
  return message;
}

int main() {
  const auto referee = Referee::NewStub(
      grpc::CreateChannel(std::getenv("CONQUIAN_ARENA"), grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  if (const char* key = std::getenv("CONQUIAN_KEY")) context.AddMetadata("conquian-key", key);
  const auto stream = referee->Play(&context);

  BotMessage hello, ready;
  hello.mutable_hello()->set_protocol(1);
  ready.mutable_ready()->set_skip_round_over(true);
  ready.mutable_ready()->set_skip_game_over(true);

  RefereeMessage message;
  stream->Write(hello);
  stream->Read(&message);  // the Welcome, with the rules and your parameters()
  stream->Write(ready);
  while (stream->Read(&message)) stream->Write(reply(message.request()));
}
