"""The story of one game: it makes each move through `State`, and tells it as events."""

from __future__ import annotations

from .._rules.dice import Throw
from .._rules.enums import WIPE
from .._rules.errors import SetupError
from .._rules.rolloff import RollOff
from .._rules.state import State
from .events import (
    Event,
    FinalRoundStarted,
    GameEnded,
    GameStarted,
    Resigned,
    Rolled,
    RolledOff,
    TurnEnd,
    TurnEnded,
    TurnStarted,
    Undone,
)


class Log:
    """A game's events so far, and where they lead.

    A move that `State` refuses changes nothing. The opening is written by `open`, or else along
    with the first move. All events of one move carry its revision, which is how `undo` finds them.
    """

    __slots__ = ("draws", "events", "names", "opening", "revision", "roll_off", "round", "state")

    def __init__(
        self, names: tuple[str, ...], opening: State, roll_off: RollOff | None = None
    ) -> None:
        if len(names) != len(opening.scores):
            raise SetupError(f"{opening} takes {len(opening.scores)} players, not {len(names)}")
        self.names = names
        self.opening = opening
        self.roll_off = roll_off
        self.events: list[Event] = []
        self.state = opening
        self.revision = 0
        self.round = 1
        self.draws = 0

    def open(self) -> None:
        names, state = self.names, self.opening
        if self.roll_off:
            for seat, face in self.roll_off._throws:
                self.events.append(RolledOff(seat, names[seat], face, state=state, revision=0))
        seat = state.current
        self.events.append(GameStarted(seat, names[seat], state=state, revision=0))
        if state.is_final_round:
            tie_break = not state.turn_total and seat == state._active_from(state.first)[0]
            self.events.append(FinalRoundStarted(tie_break, state=state, revision=0))
        self._go_on()

    def roll(self, throw: Throw) -> None:
        """Write a throw of the game's dice. The caller has seen that the game is not over."""
        before = self.state
        self._advance(after := before._after(throw))
        seat, name = before.current, self.names[before.current]
        self.events.append(
            Rolled(seat, name, throw, after.turn_total, state=after, revision=self.revision)
        )
        if not throw.points:
            self._end_turn(before, TurnEnd.WIPED if throw.effect is WIPE else TurnEnd.BUSTED)

    def hold(self) -> None:
        before = self.state
        self._advance(before.hold())
        self._end_turn(before, TurnEnd.HELD)

    def skip_turn(self) -> None:
        before = self.state
        self._advance(before.skip_turn())
        self._end_turn(before, TurnEnd.SKIPPED)

    def resign(self, seat: int) -> None:
        before = self.state
        self._advance(after := before.resign(seat))
        self.events.append(Resigned(seat, self.names[seat], state=after, revision=self.revision))
        if seat == before.current or after.is_over:
            self._end_turn(before, TurnEnd.RESIGNED)

    @property
    def can_undo(self) -> bool:
        return bool(self.events) and self.events[-1].revision > 0

    def undo(self) -> Undone:
        events = self.events
        last_move = events[-1].revision
        while events[-1].revision == last_move:
            if isinstance(events.pop(), TurnStarted):
                self.round = next(e.round for e in reversed(events) if isinstance(e, TurnStarted))
        self.state = events[-1].state
        self.revision += 1
        return Undone(state=self.state, revision=self.revision)

    def _advance(self, after: State) -> None:
        if not self.events:
            self.open()
        self.state = after
        self.revision += 1

    def _end_turn(self, before: State, reason: TurnEnd) -> None:
        after, seat = self.state, before.current
        gain = after.scores[seat] - before.scores[seat]
        name, banked, lost = self.names[seat], max(gain, 0), before.turn_total - gain
        self.events.append(
            TurnEnded(seat, name, reason, banked, lost, state=after, revision=self.revision)
        )
        self.pass_on(seat, before.is_final_round)

    def pass_on(self, seat: int, was_final_round: bool) -> None:
        """Write what follows the end of this seat's turn."""
        state, seats = self.state, len(self.names)
        # Play passes a seat if it lies no further round the table than the next mover's.
        step = (state.current - seat - 1) % seats
        if (self.opening.first - seat - 1) % seats <= step and not state.is_over:
            self.round += 1
        if state.is_final_round:
            tie_break = (state.first - seat - 1) % seats <= step
            if tie_break or not was_final_round:
                final = FinalRoundStarted(tie_break, state=state, revision=self.revision)
                self.events.append(final)
        self._go_on()

    def _go_on(self) -> None:
        """Write the start of the next turn, or the end of the game."""
        state, seat, revision = self.state, self.state.current, self.revision
        if state.is_over:
            winners = tuple([self.names[seat] for seat in state.winners])
            self.events.append(GameEnded(winners, state=state, revision=revision))
        else:
            name = self.names[seat]
            self.events.append(TurnStarted(seat, name, self.round, state=state, revision=revision))
