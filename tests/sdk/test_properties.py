"""What must hold in every position of both games."""

import pickle
import random

import pytest

from conquian import Cards, IllegalMove, Move, Phase, Rules, State
from conquian._arena import wire
from conquian._native.wire_reading import MessageReader
from conquian._runtime.protocol import decode_rules
from conquian.v1 import arena_pb2 as pb
from positions import RULE_SETS, is_meld, shuffled, slow_moves, splits, states
from views_on_the_wire import by_protobuf, on_the_wire, read_view

every_rule_set = pytest.mark.parametrize("rules", RULE_SETS, ids=str)


@every_rule_set
@pytest.mark.parametrize("dense", [False, True])
def test_moves_are_those_of_a_slow_generator(rules, dense):
    for seed in range(0, 8 if rules.name == "classic" else 4, 2):
        for state in states(rules, seed, dense=dense):
            assert len(set(state.moves)) == len(state.moves)
            assert set(state.moves) == slow_moves(state), state
    splits.cache_clear()


@every_rule_set
def test_picking_by_index_agrees_with_the_list(rules):
    for state in states(rules, 2, dense=True):
        round = state._round
        assert tuple(map(round.move_at, range(round.count_moves()))) == round.moves()


@every_rule_set
def test_every_card_is_in_one_place_and_tables_split(rules):
    for seed in range(12):
        for state in states(rules, seed, dense=seed > 7):
            view = state.view(0)
            loose = [state.offer] if rules.name == "classic" and state.offer else []
            places = [*state.hands, *state.tables, state.stock, view.pile, loose]
            assert sorted(card for place in places for card in place) == list(Cards.ALL)
            for table in state.tables:
                melds = rules.melds(table)
                assert sorted(card for meld in melds for card in meld) == list(table)
                assert all(is_meld(set(meld), rules) for meld in melds)


def pack_behind(state):
    """A pack from which the state's history leads to it, if legal play can get there at all."""
    rules, view = state.rules, state.view(0)
    public = {e.card for e in view.history if e.move is None}
    queues = [[] for _ in range(rules.players)]  # each seat's secret cards, as it needed them
    for event in view.history:
        if event.move is not None:
            played = [*event.move.meld, *filter(None, [event.move.discard])]
            queues[event.seat] += [card for card in played if card not in public]
            public.update(played)
    drawn = state.view(state.seat).drawn
    for queue, hand in zip(queues, state.hands):
        queue += sorted(hand - public, key=lambda card: card == drawn)
    pack = [queue.pop(0) for _ in range(rules.hand_size) for queue in queues]
    for event in view.history:
        if event.move is None:
            pack.append(event.card)
        elif event.move == Move.DRAW and event.card is None:
            pack.append(queues[event.seat].pop(0))
    return pack if view.stock else [*pack, *state.stock]


@every_rule_set
def test_a_sample_agrees_with_its_view_and_could_be_reached(rules):
    rng, phases = random.Random(1), set()
    for seed in range(24 if rules.name == "classic" else 4):
        for state in states(rules, seed):
            phases.add(state.phase)
            view = state.view(rng.randrange(rules.players))
            sample = view.sample(rng)
            assert sample.view(view.seat) == view
            if rng.random() < 0.2 or state.phase in (Phase.FORCED, Phase.DECLINED, Phase.OVER):
                replayed = State.deal(rules, pack_behind(sample))
                for event in view.history:
                    replayed = replayed.play(event.move) if event.move else replayed
                assert replayed == sample
    rummy = {Phase.START, Phase.DRAWN}
    assert phases == (rummy | {Phase.OVER} if rules.name == "rummy" else set(Phase) - rummy)


@every_rule_set
def test_reshuffling_hidden_cards_leaves_the_bytes_of_a_view_alone(rules):
    rng, differed = random.Random(2), 0
    for seed in range(4):
        for state in states(rules, seed):
            seat = rng.randrange(rules.players)
            other = state.view(seat).sample(rng)
            differed += other != state
            assert on_the_wire(other.view(seat)) == on_the_wire(state.view(seat))
    assert differed > 50


@every_rule_set
def test_unseen_is_exactly_what_a_seat_has_never_seen(rules):
    for seed in range(4):
        seen = [Cards()] * rules.players
        for state in states(rules, seed):
            for seat in range(rules.players):
                view = state.view(seat)
                seen[seat] |= Cards(view.pile) | view.hand | filter(None, [view.offer])
                for cards in (*state.tables, *(state.hands if state.outcome else ())):
                    seen[seat] |= cards
                assert view.unseen == Cards.ALL - seen[seat]


@every_rule_set
def test_text_wire_and_pickle_round_trip(rules):
    welcome = pb.Welcome(protocol=1, rules=wire.encode_rules(rules), move_time=0.3, margin=0.1)
    data = pb.RefereeMessage(welcome=welcome).SerializeToString()
    fields, move_time = MessageReader(data).welcome()
    assert (decode_rules(fields), move_time) == (rules, 0.3)
    assert Rules.from_dict(rules.to_dict()) == eval(repr(rules)) == rules
    for seed in range(4):
        for state in states(rules, seed, dense=seed == 2):
            for seat in range(rules.players):
                data = on_the_wire(state.view(seat))
                view = read_view(rules, data)
                assert pb.RefereeMessage.FromString(data) == by_protobuf(view)
                assert view == state.view(seat)
                assert hash(view) == hash(state.view(seat))
            assert pickle.loads(pickle.dumps(view)) == view
            assert pickle.loads(pickle.dumps(state)) == state
            assert [Move.parse(str(move)) for move in state.moves] == list(state.moves)
            assert Cards.parse(str(view.hand)) == view.hand


@every_rule_set
def test_outs_are_the_cards_that_could_be_taken(rules):
    for seed in range(6):
        for state in states(rules, seed):
            view = state.view(state.seat)
            if view.offer and view.phase is not Phase.DECLINED:
                assert (view.offer in view.outs) == any(move.meld for move in view.moves)


@every_rule_set
def test_any_other_move_is_refused_and_changes_nothing(rules):
    rng = random.Random(3)
    for state in states(rules, 4):
        before = pickle.dumps(state.view(state.seat))
        near = [*state.hands[state.seat], *filter(None, [state.offer]), *shuffled(rng)[:1]]
        melds = [rng.sample(near, rng.randrange(len(near) + 1)) for _ in range(5)]
        for move in [Move.PASS, Move.FORCE, Move.DRAW, *(Move(m, rng.choice(near)) for m in melds)]:
            if move not in state.moves:
                with pytest.raises(IllegalMove, match=f'^"{move}" is not legal. [A-Z2-7]'):
                    state.play(move)
            else:
                state.play(move)
        assert pickle.dumps(state.view(state.seat)) == before


@every_rule_set
def test_skipping_to_the_next_choice_equals_playing_each_lone_move(rules):
    for seed in range(20 if rules.name == "classic" else 2):
        for state in states(rules, seed):
            skipped = state._round.copy()
            skipped.next_choice()
            while len(state.moves) == 1:
                state = state.play(state.moves[0])
            assert State(skipped) == state


def test_random_classic_games_have_the_known_statistics():
    rng, games = random.Random(4), 2000
    draws = moves = choices = 0
    for _ in range(games):
        state = State.deal(Rules.classic(), shuffled(rng))
        draws += state.playout(rng).winner is None
        if _ % 4 == 0:
            while state.moves:
                moves, choices = moves + 4, choices + 4 * (len(state.moves) > 1)
                state = state.play(rng.choice(state.moves))
    assert draws / games == pytest.approx(0.73, abs=0.03)
    assert moves / games == pytest.approx(42.3, abs=0.7)
    assert choices / games == pytest.approx(9.2, abs=0.4)


def test_after_a_turn_over_the_stock_and_the_drawn_cards_are_known():
    known = 0
    for before, state in zip(*(list(states(Rules.rummy(), 1))[i:] for i in (0, 1))):
        old, view = before.view(0), state.view(0)
        if view.turnovers_left < old.turnovers_left:
            assert view.stock == tuple(
                card for card in old.pile if card not in state.tables[before.seat]
            )
            assert len(view.pile) == 1
        assert view.stock == (state.stock if view.turnovers_left < 2 else ())
        if old.stock and before.seat == 1 and state.phase is Phase.DRAWN:
            known += 1
            assert view.drawn == old.stock[0]
            assert view.drawn in view.known[1] & view.sample(random.Random(known)).hands[1]
    assert known
