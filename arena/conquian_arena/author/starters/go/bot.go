// A Conquian bot in Go. Its strategy is `choose`; the rest speaks arena.proto. Build it with `make`.
package main

import (
	"context"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// Returns a position in view.Moves: the move that melds the most cards.
// A move with no alternative is played for you. Load large data in main, before Ready.
func choose(view *View) uint32 {
	best := 0
	for index, move := range view.Moves {
		if len(move.Meld) > len(view.Moves[best].Meld) {
			best = index
		}
	}
	return uint32(best)
}

// Stop after 5 ms, so that no answer starts on a clock that others have run down. The referee
// asks the remaining questions again.
func reply(request *Request) *Reply {
	began, reply := time.Now(), &Reply{Number: request.Number}
	for _, question := range request.Questions {
		choice := &Answer_Index{Index: choose(question.GetChoose())}
		reply.Answers = append(reply.Answers, &Answer{Game: question.Game, Choice: choice})
		if time.Since(began) > 5*time.Millisecond {
			break
		}
	}
	return reply
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	// "unix://" and the path is the form that every release of grpc-go reads.
	target := strings.Replace(os.Getenv("CONQUIAN_ARENA"), "unix:", "unix://", 1)
	connection, err := grpc.Dial(target, grpc.WithInsecure())
	check(err)
	key := metadata.Pairs("conquian-key", os.Getenv("CONQUIAN_KEY")) // needed on Windows
	stream, err := NewRefereeClient(connection).Play(metadata.NewOutgoingContext(context.Background(), key))
	check(err)
	check(stream.Send(&BotMessage{Body: &BotMessage_Hello{Hello: &Hello{Protocol: 1}}}))
	_, err = stream.Recv() // the Welcome, with the rules and your Parameters
	check(err)
	ready := &Ready{SkipRoundOver: true, SkipGameOver: true}
	check(stream.Send(&BotMessage{Body: &BotMessage_Ready{Ready: ready}}))
	for message, err := stream.Recv(); err == nil; message, err = stream.Recv() {
		check(stream.Send(&BotMessage{Body: &BotMessage_Reply{Reply: reply(message.GetRequest())}}))
	}
}
