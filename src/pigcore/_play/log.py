"""The story of one game: it makes each move through `State`, and tells it as events."""

from __future__ import annotations

from .._rules.dice import Throw
from .._rules.drafts import draft_of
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

_HELD, _BUSTED = TurnEnd.HELD, TurnEnd.BUSTED
_rolled, _turn_ended, _turn_started = map(draft_of, (Rolled, TurnEnded, TurnStarted))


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
            for seat, face in self.roll_off._throws():
                self.events.append(RolledOff(seat, names[seat], face, state=state, revision=0))
        seat = state.current
        self.events.append(GameStarted(seat, names[seat], state=state, revision=0))
        if state.is_final_round:
            tie_break = not state.turn_total and seat == state._active_from(state.first)[0]
            self.events.append(FinalRoundStarted(tie_break, state=state, revision=0))
        self._go_on()

    def roll(self, throw: Throw) -> None:
        """Write a throw of the game's dice. The caller has seen that the game is not over."""
        if not self.events:
            self.open()
        before = self.state
        event = _rolled()
        event.state = self.state = after = before._after(throw)
        event.revision = self.revision = self.revision + 1
        event.seat = seat = before.current
        event.player = self.names[seat]
        event.throw = throw
        event.turn_total = after.turn_total
        event.__class__ = Rolled
        self.events.append(event)
        if not throw.points:
            self._end_turn(before, TurnEnd.WIPED if throw.effect is WIPE else _BUSTED)

    def hold(self) -> None:
        before = self.state
        self._advance(before.hold())
        self._end_turn(before, _HELD)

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
        event = _turn_ended()
        event.state = after
        event.revision = self.revision
        event.seat = seat
        event.player = self.names[seat]
        event.reason = reason
        event.banked = gain if gain > 0 else 0
        event.lost = before.turn_total - gain
        event.__class__ = TurnEnded
        self.events.append(event)

        # Play passes a seat if it lies no further round the table than the next mover's.
        seats = len(after.scores)
        step = (after.current - seat - 1) % seats
        if (self.opening.first - seat - 1) % seats <= step and not after.is_over:
            self.round += 1
        if after.is_final_round:
            tie_break = (after.first - seat - 1) % seats <= step
            if tie_break or not before.is_final_round:
                final = FinalRoundStarted(tie_break, state=after, revision=self.revision)
                self.events.append(final)
        self._go_on()

    def _go_on(self) -> None:
        """Announce the next turn, or the end."""
        state = self.state
        if state.is_over:
            winners = tuple([self.names[seat] for seat in state.winners])
            self.events.append(GameEnded(winners, state=state, revision=self.revision))
            return
        event = _turn_started()
        event.state = state
        event.revision = self.revision
        event.seat = seat = state.current
        event.player = self.names[seat]
        event.round = self.round
        event.__class__ = TurnStarted
        self.events.append(event)
