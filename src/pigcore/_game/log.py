"""The log of one game, which makes each move through `State` and keeps its events.

A move's events are first worked out in full, and then committed by one `list.extend`.
The position and the revision are read off the last event, and are stored nowhere else.
So an exception, at whatever moment it arrives, finds the move either whole or absent.

The list only ever grows, so that a listener can keep its place in it. An undo adds an
`Undone`, which links back past the events that it takes back.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from .._rules import checks
from .._rules.dice import Rng, Throw
from .._rules.enums import WIPE
from .._rules.errors import SetupError, TurnLimitError
from .._rules.rolloff import RollOff, throws_in
from .._rules.rules import Rules
from .._rules.state import State, active_from, draft_of, outcome_of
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

_Events = tuple[Event, ...]

# The limits that turn an endless game into an error.
MAX_TURNS = 10_000
# This is twice what any target takes. Only rigged dice get so far.
MAX_THROWS_IN_A_TURN = 200_000

# As in `enums`, a global is quicker to read than a member of its class.
_HELD, _BUSTED, _WIPED = TurnEnd.HELD, TurnEnd.BUSTED, TurnEnd.WIPED

# These three make up nearly all of a game, so they are filled in as drafts.
_RolledDraft = draft_of(Rolled)
_TurnEndedDraft = draft_of(TurnEnded)
_TurnStartedDraft = draft_of(TurnStarted)


class Log:
    """A game so far. A move returns its events, and a refused one changes nothing."""

    def __init__(
        self, names: tuple[str, ...], opening: State, roll_off: RollOff | None = None
    ) -> None:
        if len(names) != len(opening.scores):
            raise SetupError(
                f"{opening} takes {len(opening.scores)} players, not {len(names)}"
            )
        self.names = names
        self.opening = opening
        self.roll_off = roll_off
        # The first event only stands for the position. It is never delivered.
        self.journal: list[Event] = [Undone(state=opening, revision=0)]
        # From the place of each `Undone` to that of the last event that it leaves
        # standing.
        self._links: dict[int, int] = {}
        # These count work done, which no undo takes back: for resuming the dice, and
        # for limits.
        self.draws = self.turns_ended = 0
        self.last_bank = 0  # The revision at which somebody last banked.
        # For each seat: the revisions at which it went to a bot, and back to a person.
        self._handovers: list[list[int]] = [[] for _ in names]

    def hand_over(self, seat: int, revision: int, *, to_bot: bool) -> None:
        """Note whether a bot has this seat, from the move of this revision on."""
        if self.is_by_bot(seat, revision) != to_bot:
            self._handovers[seat].append(revision)

    def is_by_bot(self, seat: int, revision: int) -> bool:
        """Whether a bot had the seat when the move of this revision was made."""
        return bisect_right(self._handovers[seat], revision) % 2 == 1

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
        # This is `_standing` written out, as every turn asks and a generator is slow to
        # start.
        journal, at = self.journal, len(self.journal) - 1
        while at > 0:
            event = journal[at]
            if type(event) is TurnStarted:
                return event.round
            at = self._links[at] if type(event) is Undone else at - 1
        rounds, left = self.opening.rules.rounds, self.opening.rounds_left
        return rounds + 1 - (left or 1) if rounds else 1

    @property
    def history(self) -> _Events:
        return tuple([self.journal[at] for at in self._standing()][::-1])

    def events_since(self, revision: int) -> _Events:
        """Return the later events that stand, and the `Undone`s that a client needs.

        It needs one that goes back past its revision, and a last one, which alone has
        the game's.
        """
        journal, at = self.journal, len(self.journal) - 1
        events: list[Event] = []
        while at > 0 and journal[at].revision > revision:
            event = journal[at]
            is_undo = type(event) is Undone
            at = self._links[at] if is_undo else at - 1
            if not is_undo or not events or journal[at].revision < revision:
                events.append(event)
        return tuple(events[::-1])

    def _standing(self) -> Iterator[int]:
        """Yield the places of the events that were not taken back, newest first."""
        at = len(self.journal) - 1
        while at > 0:
            if type(self.journal[at]) is Undone:
                at = self._links[at]
            else:
                yield at
                at -= 1

    def open(self) -> _Events:
        """Write the opening. The first move does that too, if nobody has."""
        names, state, seat = self.names, self.opening, self.opening.current
        events: list[Event] = [
            RolledOff(thrower, names[thrower], face, state=state, revision=0)
            for thrower, face in (throws_in(self.roll_off) if self.roll_off else ())
        ]
        events.append(GameStarted(seat, names[seat], state=state, revision=0))
        if state.is_final_round:
            opener = active_from(state, state.first)[0]
            opens_round = seat == opener and not state.turn_total
            # The last of a fixed number of rounds may open on a tie, and is no
            # tie-break.
            tie_break = opens_round and not state.rules.rounds
            events.append(FinalRoundStarted(tie_break, state=state, revision=0))
        events.append(self._what_follows(state, 0, self.round))
        self.journal.extend(events)
        return tuple(events)

    def roll(self, source: Throw | Rng) -> _Events:
        """Write a throw that has landed, or draw one. The game must not be over."""
        last = self.journal[-1]
        before = last.state
        if not isinstance(source, Throw):
            source = before.rules.dice.draw(source)
            self.draws += 1
        throw, after = outcome_of(before, source)
        rolled = _RolledDraft()
        rolled.state = after
        rolled.revision = last.revision + 1
        rolled.seat = before.current
        rolled.player = self.names[before.current]
        rolled.throw = throw
        rolled.turn_total = after.turn_total
        rolled.__class__ = Rolled
        events = (rolled,)
        if after.turn_total:
            return self._commit(events)
        if throw.effect is WIPE:
            return self._end_turn(
                events, after, _WIPED, 0, before.turn_total + before.score
            )
        return self._end_turn(events, after, _BUSTED, throw.points, before.turn_total)

    def hold(self) -> _Events:
        before = self.journal[-1].state
        return self._end_turn((), before.hold(), _HELD, before.turn_total, 0)

    def skip_turn(self) -> _Events:
        return self._end_turn(
            (), self.state.skip_turn(), TurnEnd.SKIPPED, 0, self.state.turn_total
        )

    def resign(self, seat: int) -> _Events:
        before, after = self.state, self.state.resign(seat)
        events = (
            Resigned(seat, self.names[seat], state=after, revision=self.revision + 1),
        )
        if seat == before.current or after.is_over:
            return self._end_turn(events, after, TurnEnd.RESIGNED, 0, before.turn_total)
        return self._commit(events)

    def moves_back_to(
        self, to: int | None, *, only_past_bots: bool = False
    ) -> list[tuple[int, int]]:
        """Return the last move, or all down to the last of the seat `to`, newest first.

        Each is its seat and the place of the event before it. There are none if `to`
        has not moved, or with `only_past_bots` if a person has moved since.
        """
        journal, moves = self.journal, []
        for later, at in pairwise(self._standing()):
            if journal[later].revision == journal[at].revision:
                continue
            # `later` is the first event of a move, and so says whose move it is.
            seat = cast("Rolled | TurnEnded | Resigned", journal[later]).seat
            moves.append((seat, at))
            if to in (None, seat):
                return moves
            if only_past_bots and not self.is_by_bot(seat, journal[later].revision):
                break
        return []

    def undo(self, moves: list[tuple[int, int]]) -> _Events:
        """Take back the moves that `moves_back_to` has found."""
        undone: list[Event] = []
        for seat, at in moves:
            kept, revision = self.journal[at], self.revision + len(undone) + 1
            # A link is not read until its event is there.
            self._links[len(self.journal) + len(undone)] = at
            undone.append(
                Undone(
                    state=kept.state,
                    revision=revision,
                    seat=seat,
                    player=self.names[seat],
                    back_to=kept.revision,
                )
            )
        return self._commit(tuple(undone))

    def skip_to(self, revision: int) -> None:
        """While replaying a record, skip the revisions of moves that were undone."""
        if revision > self.revision:
            self._links[len(self.journal)] = len(self.journal) - 1
            self._commit(
                (Undone(state=self.state, revision=revision, back_to=self.revision),)
            )

    def _commit(self, events: _Events) -> _Events:
        if len(self.journal) == 1:
            self.open()
        self.journal.extend(events)
        return events

    def _end_turn(
        self, events: _Events, after: State, reason: TurnEnd, banked: int, lost: int
    ) -> _Events:
        """Commit a move that ends the turn, with all that follows from that."""
        last, seats, round = self.journal[-1], len(self.names), self.round
        seat, revision = last.state.current, last.revision + 1
        ended = _TurnEndedDraft()
        ended.state = after
        ended.revision = revision
        ended.seat = seat
        ended.player = self.names[seat]
        ended.reason = reason
        ended.banked = banked
        ended.lost = lost
        ended.__class__ = TurnEnded
        events += (ended,)
        # Play passes a seat if it lies no further round the table than the next
        # mover's.
        step = (after.current - seat - 1) % seats
        if (self.opening.first - seat - 1) % seats <= step:
            round += 1
        if after.is_final_round:
            passes_the_opener = (after.first - seat - 1) % seats <= step
            tie_break = last.state.is_final_round and passes_the_opener
            if tie_break or not last.state.is_final_round:
                events += (
                    FinalRoundStarted(tie_break, state=after, revision=revision),
                )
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
        started = _TurnStartedDraft()
        started.state = state
        started.revision = revision
        started.seat = state.current
        started.player = self.names[state.current]
        started.round = round
        started.__class__ = TurnStarted
        return started  # type: ignore[no-any-return]


class TurnBudget:
    """How long one call of `play` may go on. Every move counts, whoever makes it."""

    def __init__(self, log: Log, max_turns: int) -> None:
        self._log = log
        self._max_turns = checks.whole("max_turns", max_turns, 1)
        if max_turns == MAX_TURNS:
            self._max_turns += len(log.names) * (log.state.rounds_left or 0)
        self._last_turn = log.turns_ended + self._max_turns
        # Turns can be so long that memory would run out before the turns do.
        self._max_moves = max(MAX_THROWS_IN_A_TURN, 20 * self._max_turns)
        self._first_revision = log.revision

    def moves_left(self) -> int:
        """Return how many moves can surely be made, or raise `TurnLimitError`."""
        log = self._log
        turns = self._last_turn - log.turns_ended
        moves_made = log.revision - max(log.last_bank, self._first_revision)
        moves = self._max_moves - moves_made
        if turns <= 0:
            raise TurnLimitError(
                f"no end after {self._max_turns:,} turns, at {log.state.scores}: "
                "see that the players ever hold, or raise max_turns"
            )
        if moves <= 0:
            raise TurnLimitError(
                f"nobody has banked for {self._max_moves:,} moves, in one turn or in "
                "many: see that the players ever hold and the dice ever bust, or raise "
                "max_turns"
            )
        return min(turns, moves)


def turn_limit(rules: Rules, players: int) -> int:
    """Return the turns after which a simulated game is given up."""
    return max(MAX_TURNS, 4 * players * (rules.rounds or rules.target))
