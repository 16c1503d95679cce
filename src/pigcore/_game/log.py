"""The log of one game: it makes each move through `State`, and keeps it as events.

A move's events are first worked out in full, and then committed by one `list.extend`. The position
and the revision are read off the last event, and are stored nowhere else. So an exception, at
whatever moment it arrives, finds the move either whole or absent.

The list only ever grows, so that a listener can keep its place in it. An undo adds an `Undone`,
which links back past the events that it takes back.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from .._rules.dice import Rng, Throw
from .._rules.enums import WIPE
from .._rules.errors import SetupError
from .._rules.rolloff import RollOff, throws_in
from .._rules.state import State, active_from, outcome_of
from .event_drafts import rolled, turn_ended, turn_started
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

Events = tuple[Event, ...]

_HELD, _BUSTED, _WIPED = TurnEnd.HELD, TurnEnd.BUSTED, TurnEnd.WIPED  # As in `enums`, for speed.


class Log:
    """A game so far. Each move returns its events, and one that `State` refuses changes nothing."""

    __slots__ = (
        "_links",
        "draws",
        "journal",
        "last_bank",
        "names",
        "opening",
        "roll_off",
        "turns_ended",
    )

    def __init__(
        self, names: tuple[str, ...], opening: State, roll_off: RollOff | None = None
    ) -> None:
        if len(names) != len(opening.scores):
            raise SetupError(f"{opening} takes {len(opening.scores)} players, not {len(names)}")
        self.names = names
        self.opening = opening
        self.roll_off = roll_off
        # The first event only stands for the position. It is never delivered.
        self.journal: list[Event] = [Undone(state=opening, revision=0)]
        # From the place of each `Undone` to that of the last event that it leaves standing.
        self._links: dict[int, int] = {}
        # These count work done, which no undo takes back: for resuming the dice, and for limits.
        self.draws = self.turns_ended = 0
        self.last_bank = 0  # The revision at which somebody last banked.

    @property
    def state(self) -> State:
        return self.journal[-1].state

    @property
    def revision(self) -> int:
        return self.journal[-1].revision

    @property
    def is_open(self) -> bool:
        return len(self.journal) > 1

    @property
    def round(self) -> int:
        # This is `_standing` written out, as every turn asks and a generator is slow to start.
        journal, at = self.journal, len(self.journal) - 1
        while at > 0:
            if type(event := journal[at]) is TurnStarted:
                return event.round
            at = self._links[at] if type(event) is Undone else at - 1
        return 1

    @property
    def history(self) -> Events:
        return tuple([self.journal[at] for at in self._standing()][::-1])

    @property
    def can_undo(self) -> bool:
        return self.journal[next(self._standing(), 0)].revision > 0

    @property
    def score_sheet(self) -> tuple[dict[str, TurnEnded], ...]:
        rows: dict[int, dict[str, TurnEnded]] = {}
        round = 1
        for event in self.history:
            if isinstance(event, TurnStarted):
                round = event.round
            elif isinstance(event, TurnEnded):
                rows.setdefault(round, {})[event.player] = event
        return tuple(rows.values())

    def _standing(self) -> Iterator[int]:
        """Yield the places of the events that have not been taken back, newest first."""
        at = len(self.journal) - 1
        while at > 0:
            if type(self.journal[at]) is Undone:
                at = self._links[at]
            else:
                yield at
                at -= 1

    def open(self) -> Events:
        """Write the opening. The first move does that too, if nobody has."""
        names, state, seat = self.names, self.opening, self.opening.current
        events: list[Event] = [
            RolledOff(thrower, names[thrower], face, state=state, revision=0)
            for thrower, face in (throws_in(self.roll_off) if self.roll_off else ())
        ]
        events.append(GameStarted(seat, names[seat], state=state, revision=0))
        if state.is_final_round:
            tie_break = not state.turn_total and seat == active_from(state, state.first)[0]
            events.append(FinalRoundStarted(tie_break, state=state, revision=0))
        events.append(self._what_follows(state, 0, 1))
        self.journal.extend(events)
        return tuple(events)

    def roll(self, source: Throw | Rng) -> Events:
        """Write a throw that has landed, or draw one. The game must not be over."""
        last = self.journal[-1]
        before = last.state
        if not isinstance(source, Throw):
            source = before.rules.dice.draw(source)
            self.draws += 1
        throw, after = outcome_of(before, source)
        seat = before.current
        events = (rolled(seat, self.names[seat], throw, after, last.revision + 1),)
        if after.turn_total:
            return self._commit(events)
        if throw.effect is WIPE:
            return self._end_turn(events, after, _WIPED, 0, before.turn_total + before.score)
        return self._end_turn(events, after, _BUSTED, throw.points, before.turn_total)

    def hold(self) -> Events:
        before = self.journal[-1].state
        return self._end_turn((), before.hold(), _HELD, before.turn_total, 0)

    def skip_turn(self) -> Events:
        return self._end_turn((), self.state.skip_turn(), TurnEnd.SKIPPED, 0, self.state.turn_total)

    def resign(self, seat: int) -> Events:
        before, after = self.state, self.state.resign(seat)
        events = (Resigned(seat, self.names[seat], state=after, revision=self.revision + 1),)
        if seat == before.current or after.is_over:
            return self._end_turn(events, after, TurnEnd.RESIGNED, 0, before.turn_total)
        return self._commit(events)

    def undo(self, to: int | None = None) -> Events:
        """Take back the last move, or all moves down to the last of the seat `to`.

        If there is no such move, nothing changes, and there are no events.
        """
        journal = self.journal
        undone: list[Event] = []
        for later, at in pairwise(self._standing()):
            if journal[later].revision == journal[at].revision:
                continue
            # `later` is the first event of a move, and so says whose move it is.
            seat = cast("Rolled | TurnEnded | Resigned", journal[later]).seat
            revision = self.revision + len(undone) + 1
            self._links[len(journal) + len(undone)] = at  # Not read until an `Undone` is there.
            undone.append(
                Undone(
                    state=journal[at].state, revision=revision, seat=seat, player=self.names[seat]
                )
            )
            if to in (None, seat):
                return self._commit(tuple(undone))
        return ()

    def skip_to(self, revision: int) -> None:
        """Leave the gap in the revisions that undone moves left, while replaying a record."""
        if revision > self.revision:
            self._links[len(self.journal)] = len(self.journal) - 1
            self._commit((Undone(state=self.state, revision=revision),))

    def _commit(self, events: Events) -> Events:
        if len(self.journal) == 1:
            self.open()
        self.journal.extend(events)
        return events

    def _end_turn(
        self, events: Events, after: State, reason: TurnEnd, banked: int, lost: int
    ) -> Events:
        """Commit a move that ends the turn, with all that follows from that."""
        last, seats, round = self.journal[-1], len(self.names), self.round
        seat, revision = last.state.current, last.revision + 1
        events += (turn_ended(seat, self.names[seat], reason, banked, lost, after, revision),)
        # Play passes a seat if it lies no further round the table than the next mover's.
        step = (after.current - seat - 1) % seats
        if (self.opening.first - seat - 1) % seats <= step:
            round += 1
        if after.is_final_round:
            tie_break = (after.first - seat - 1) % seats <= step
            if tie_break or not last.state.is_final_round:
                events += (FinalRoundStarted(tie_break, state=after, revision=revision),)
        events += (self._what_follows(after, revision, round),)
        self.turns_ended += 1
        if banked:
            self.last_bank = revision
        return self._commit(events)

    def _what_follows(self, state: State, revision: int, round: int) -> Event:
        """Return the start of the next turn, or the end of the game."""
        if state.is_over:
            winners = tuple([self.names[seat] for seat in state.winners])
            return GameEnded(winners, state=state, revision=revision)
        return turn_started(self.names[state.current], round, state, revision)
