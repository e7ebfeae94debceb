"""Builds a whole round from the cards given to `position`, or says why that is impossible."""

from dataclasses import dataclass
from random import Random

from conquian._engine import bits
from conquian._engine.chance import AuthorsChance
from conquian._engine.codes import DRAW, FORCE, PASS, TURN, code_of, step_of
from conquian._engine.melds import completers, fits
from conquian._engine.notation import text
from conquian._engine.refusals import unmelded
from conquian._engine.round import Round
from conquian._engine.sampling import Sampler
from conquian._engine.sight import Sight
from conquian.errors import ConquianError
from conquian.outcome import Phase
from conquian.rules import Rules, rule_set


@dataclass
class Layout:
    """The arguments of `position`. `round` checks them, and fills in the rest in place."""

    rules: Rules
    seat: int
    phase: Phase
    hand: int
    offer: int
    drawn: int
    tables: list[int]
    known: list[int]
    pile: list[int]  # oldest first
    stock: list[int]  # top first
    stock_size: int | None
    turnovers_left: int | None
    leader: int
    history: list[tuple[int, int, int]]  # seat, move and card; made up if empty

    def round(self, number: int, scores: tuple[int, ...]) -> Round:
        rules, seat = self.rules, self.seat
        self.hand |= self.drawn
        self._check_places()
        self._check_tables()
        sizes = self._hand_sizes()
        self._check_offer()
        turnovers_left = self._turnovers_left()
        turned_over = turnovers_left < rules.turnovers
        self._check_known(sizes, shown=turned_over or self.phase is Phase.OVER)
        stock_size = self._fill(sizes, turnovers_left)
        if turned_over:
            self.known[seat] |= self.drawn
        steps = self.history or self._steps_to_offer()
        turn = seat
        if self.phase is Phase.OVER:
            turn = steps[-1][0] if steps else [*self._gone_out(), seat][0]
        sight = Sight(
            seat=seat,
            turn=turn,
            phase=self.phase,
            offer=self.offer,
            drawn=self.drawn,
            stock_size=stock_size,
            turnovers_left=turnovers_left,
            number=number,
            leader=self.leader,
            hand=self.hand,
            unseen=bits.PACK & ~self._named(),
            tables=tuple(self.tables),
            hand_sizes=tuple(sizes),
            known=tuple(self.known),
            scores=scores,
            pile=tuple(self.pile),
            stock=tuple(self.stock),
            outcome=None,
        )
        history = tuple([step_of(*step) for step in steps])
        round = Sampler(rules, sight, history).sample(AuthorsChance(Random(0)))
        if self.phase is Phase.OVER:
            round.finish()
        return round

    def _places(self) -> dict[str, int]:
        # In rummy the card on offer lies in the pile, and may be listed there too.
        offer = self.offer & ~sum(self.pile) if rule_set(self.rules).draws else self.offer
        places = {"in your hand": self.hand, "on offer": offer}
        for seat, (table, known) in enumerate(zip(self.tables, self.known, strict=True)):
            places[f"on {self._whose(seat)} table"] = table
            if seat != self.seat:
                places[f"in {self._whose(seat)} hand"] = known
        return places | {"in the pile": sum(self.pile), "in the stock": sum(self.stock)}

    def _named(self) -> int:
        return sum(self._places().values())

    def _whose(self, seat: int) -> str:
        return "your" if seat == self.seat else f"seat {seat}'s"

    def _check_places(self) -> None:
        seen: dict[str, int] = {}
        for place, cards in self._places().items():
            for earlier, there in seen.items():
                if both := cards & there:
                    raise ConquianError(f"{text(both)} cannot be both {earlier} and {place}.")
            seen[place] = cards

    def _check_tables(self) -> None:
        for seat, table in enumerate(self.tables):
            most = self.rules.hand_size + (self.phase is Phase.OVER)
            if table.bit_count() > most:
                why = f"it has {table.bit_count()} cards, and can have {most} at most."
            elif not (why := unmelded(self.rules, table) or ""):
                continue
            raise ConquianError(f"{text(table)} cannot be {self._whose(seat)} table: {why}")

    def _hand_sizes(self) -> list[int]:
        rules, table = self.rules, self.tables[self.seat]
        sizes = [max(0, rules.hand_size - down.bit_count()) for down in self.tables]
        sizes[self.seat] += self.phase is Phase.DRAWN
        if self.hand.bit_count() != sizes[self.seat]:
            total = max(rules.hand_size + (self.phase is Phase.DRAWN), table.bit_count())
            raise ConquianError(
                f"Your hand ({text(self.hand) or 'empty'}) and table ({text(table) or 'empty'}) "
                f"hold {(self.hand | table).bit_count()} cards. In {rules} they hold {total}"
                f"{', with the card just drawn' if self.phase is Phase.DRAWN else ''}."
            )
        if rule_set(rules).draws and self.phase is not Phase.OVER:
            for seat, down in enumerate(self.tables):
                if down.bit_count() == rules.hand_size:
                    raise ConquianError(
                        f"With {text(down)} on {self._whose(seat)} table no card is left in "
                        "hand, so the round is over."
                    )
        return sizes

    def _check_offer(self) -> None:
        phase, card = self.phase, text(self.offer)
        if (phase is Phase.DRAWN) != bool(self.drawn):
            raise ConquianError("Name the card that was drawn in phase drawn, and in no other.")
        if phase in (Phase.DRAWN, Phase.OVER):
            if self.offer:
                raise ConquianError(f"{card} cannot be on offer: in phase {phase} nothing is.")
        elif not self.offer:
            if not (phase is Phase.START and (self.pile or self.rules.pickup == "second")):
                raise ConquianError("Name the card on offer, as in position(hand, '7h').")
        elif phase is Phase.DISCARDED and not self.tables[1 - self.seat]:
            raise ConquianError(
                f"Your opponent cannot have discarded {card}: nobody discards without melding, "
                "and their table is empty. Give it in `tables`."
            )
        elif phase in (Phase.FORCED, Phase.DECLINED):
            victim = self.seat if phase is Phase.FORCED else 1 - self.seat
            if not fits(self.offer, self.tables[victim]):
                raise ConquianError(
                    f"{card} cannot be forced: it does not fit {self._whose(victim)} table "
                    f"({text(self.tables[victim]) or 'empty'}) without a hand card."
                )

    def _turnovers_left(self) -> int:
        turnovers, left = self.rules.turnovers, self.turnovers_left
        if left is None:
            public = self.stock or (any(self.known) and self.phase is not Phase.OVER)
            blocked = self.phase is Phase.OVER and not self._gone_out()
            left = 0 if blocked else max(0, turnovers - bool(public))
        if self.stock and left == turnovers:
            raise ConquianError(
                "The stock is hidden until a rummy turn-over. Give stock_size instead of its cards."
            )
        return left

    def _gone_out(self) -> list[int]:
        """The seats whose tables end the round."""
        enough = rule_set(self.rules).cards_to_win or self.rules.hand_size
        return [seat for seat, table in enumerate(self.tables) if table.bit_count() >= enough]

    def _check_known(self, sizes: list[int], *, shown: bool) -> None:
        if stray := self.known[self.seat] & ~self.hand:
            raise ConquianError(f"{text(stray)} cannot be known to be in your hand: it is not.")
        for seat, (known, size) in enumerate(zip(self.known, sizes, strict=True)):
            if known and not shown:
                raise ConquianError(
                    f"Nobody can know that {self._whose(seat)} hand holds {text(known)}. Hands "
                    "are hidden until a rummy turn-over or the end of the round."
                )
            if known.bit_count() > size:
                raise ConquianError(
                    f"{text(known)} cannot all be in {self._whose(seat)} hand, which holds {size}."
                )

    def _fill(self, sizes: list[int], turnovers_left: int) -> int:
        """Pick the face-up cards that were not named. Return the size of the stock."""
        useful = completers(self.hand | sum(self.tables), rule_set(self.rules).high_ace)
        spare = sorted(bits.each(bits.PACK & ~self._named()), key=lambda card: card & useful == 0)
        loose = 40 - sum(sizes) - sum(self.tables).bit_count()
        if not rule_set(self.rules).draws:
            loose -= bool(self.offer)
        elif self.phase is not Phase.OVER:
            self._set_top_of_pile(spare)
        stock_size = self._stock_size(loose, turnovers_left)
        self.pile[:0] = [spare.pop() for _ in range(loose - stock_size - len(self.pile))]
        if turnovers_left < self.rules.turnovers:
            self.stock += [spare.pop() for _ in range(stock_size - len(self.stock))]
        if self.phase is Phase.OVER:
            self.known[self.seat] = self.hand
            for seat, size in enumerate(sizes):
                self.known[seat] |= sum(
                    [spare.pop() for _ in range(size - self.known[seat].bit_count())]
                )
        return stock_size

    def _set_top_of_pile(self, spare: list[int]) -> None:
        second = self.rules.pickup == "second"
        if not self.pile and (second or not self.offer):
            self.pile += spare[-1:]
            del spare[-1:]
        if self.offer and self.offer not in self.pile:
            self.pile.insert(len(self.pile) - second, self.offer)
        if self.phase is Phase.START:
            offer = self.pile[-1 - second] if len(self.pile) > second else 0
            if self.offer not in (0, offer):
                raise ConquianError(
                    f"{text(self.offer)} cannot be on offer: that is the pile's "
                    f"{'last card but one' if second else 'last card'}, {text(offer) or 'if any'}."
                )
            self.offer = offer

    def _stock_size(self, loose: int, turnovers_left: int) -> int:
        """`loose` cards lie in the pile or the stock."""
        ran_out = self.phase is Phase.OVER and not self._gone_out()
        least = int(self.phase is Phase.START)  # a turn that empties the stock turns the pile over
        size = self.stock_size
        if size is None:
            size = len(self.stock) or (0 if ran_out else max(least, loose - len(self.pile)))
        if size < len(self.stock):
            raise ConquianError(f"The stock lists {len(self.stock)} cards, not {size}.")
        if size + len(self.pile) > loose:
            raise ConquianError(
                f"The pile and the stock hold {loose} cards between them, so there is no room for "
                f"{len(self.pile)} in the pile and {size} in the stock."
            )
        if size < least:
            raise ConquianError("No rummy turn starts with an empty stock.")
        if ran_out and (size or turnovers_left):
            raise ConquianError(
                "The round is not over: nobody is out, and cards are still to come."
            )
        if len(self._gone_out()) > 1:
            raise ConquianError("Two players cannot both have gone out.")
        return size

    def _steps_to_offer(self) -> list[tuple[int, int, int]]:
        me, other, card = self.seat, (self.seat - 1) % self.rules.players, self.offer
        if self.phase is Phase.OVER:
            return []
        if rule_set(self.rules).draws:
            discarded = (other, code_of(0, self.pile[-1]), 0)
            draws = [(me, DRAW, self.drawn & self.known[me])] if self.drawn else []
            return [discarded, *draws]
        table = self.tables[other]
        return {
            Phase.TURNED: [(me, TURN, card)],
            Phase.PASSED: [(other, TURN, card), (other, PASS, card)],
            Phase.DISCARDED: [(other, code_of(table, card), table & -table)],
            Phase.DECLINED: [(me, TURN, card), (me, PASS, card), (other, PASS, card)],
            Phase.FORCED: [(me, TURN, card), (me, PASS, card), (other, FORCE, card)],
        }[self.phase]
