"""`Batch`, and its two ways to play games out: by the throw, and by the turn."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import games as arrays
from .._arrays.games import CELLS, MAX_SEATS, Bools, BulkDice, Games, Ints, RowPolicy
from .._game.bot import view_of
from .._game.log import MAX_THROWS_IN_A_TURN, turn_limit
from .._game.policies import HoldAt, KeepPace
from .._game.seats import check_seed
from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL, SCORE, Ending
from .._rules.errors import PolicyError, SetupError, TurnLimitError
from .._rules.rules import PIG, Rules, is_plain, refuse_rounds_or_solitaire
from .._rules.state import State
from ..analysis import Expert, Optimal, Solution

_WHAT_PLAY_TAKES = (
    "give HoldAt(n), KeepPace(), solve(rules), or a function from the batch to a bool "
    "array, such as lambda batch: batch.turn_total >= 20. pigcore.arena.tournament "
    "plays any policy"
)
_FOR_STATES = (HoldAt, KeepPace, Optimal, Expert)
# This many games are played by the turn together. They fit a processor's cache.
_BLOCK = 2**16

_A = TypeVar("_A", bound=NDArray[Any])


class Batch:
    """Many games as arrays, one row a game. Seat 0 starts in each, and nobody resigns.

    The arrays are snapshots, which mean what the same names mean on a
    :class:`~pigcore.State`. House rules, rounds and one seat are refused. The dice come
    from NumPy's generator, so a seed does not give those of a
    :class:`~pigcore.PigGame`.

    >>> batch = Batch(1000, seed=1)
    >>> batch.play(HoldAt(20), KeepPace()).shape
    (1000, 2)
    """

    def __init__(
        self,
        games: SupportsIndex,
        players: SupportsIndex = 2,
        rules: Rules = PIG,
        *,
        seed: SupportsIndex | None = None,
    ) -> None:
        checks.instance("rules", rules, Rules)
        refuse_rounds_or_solitaire(rules, "Batch cannot play")
        if not is_plain(rules):
            raise SetupError(
                f"Batch cannot play house rules, and {rules} has some: "
                "play them with pigcore.arena.tournament, or in the v1 environments"
            )
        players = checks.whole("players", players, 2, rules.max_players)
        games = checks.whole("games", games, 1, MAX_SEATS // players)
        seed = check_seed(seed)
        self._rng = np.random.default_rng(seed and abs(seed))
        self._games = Games(games, players, rules)
        # This holds one start for all games, or one for each.
        self._starts = Games(1, players, rules)

    @classmethod
    def from_states(
        cls, states: Iterable[State], *, seed: SupportsIndex | None = None
    ) -> Batch:
        """Return a batch with a game at each of these positions.

        They must have the same rules and number of seats, none of which has resigned.

        >>> late = State((90, 95), current=1, turn_total=3)
        >>> Batch.from_states([State((0, 0)), late]).needed
        array([100,   2])
        """
        states = _check_states(states)
        batch = cls(len(states), len(states[0].scores), states[0].rules, seed=seed)
        batch._starts = Games.from_states(states)
        batch.reset(True)
        return batch

    def __len__(self) -> int:
        return len(self._games)

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} games, {self._games.is_over.sum():,} over>"

    def __copy__(self) -> Batch:
        # Moves change the arrays in place, so none can be shared.
        return copy.deepcopy(self)

    # What can be read off the games.

    @property
    def scores(self) -> NDArray[np.int64]:
        """The banked scores, of shape ``(games, players)``."""
        return _read_only(self._games.scores()).T

    @property
    def current(self) -> NDArray[np.int64]:
        """The mover's seat."""
        return _read_only(self._games.current.astype(np.int64))

    @property
    def turn_total(self) -> NDArray[np.int64]:
        """The mover's turn total."""
        return _read_only(self._games.turn_total.copy())

    @property
    def score(self) -> NDArray[np.int64]:
        """The mover's banked score."""
        score: NDArray[np.int64] = self._games.from_mover[0].copy()
        return score

    @property
    def opponent_scores(self) -> NDArray[np.int64]:
        """The others' scores in the order of play: ``(games, players - 1)``."""
        return self._games.from_mover[1:].copy().T

    @property
    def best_opponent_score(self) -> NDArray[np.int64]:
        """The highest of the other players' scores."""
        best: NDArray[np.int64] = self._games.from_mover[1:].max(axis=0)
        return best

    @property
    def needed(self) -> NDArray[np.int64]:
        """The points still to throw before a hold reaches the target and leads."""
        return self._games.needed()

    @property
    def is_final_round(self) -> NDArray[np.bool_]:
        """Whether somebody has banked the target, and the game is not over."""
        return self._games.is_final_round.copy()

    @property
    def can_hold(self) -> NDArray[np.bool_]:
        """Whether the mover may hold."""
        return self._games.can_hold()

    @property
    def is_over(self) -> NDArray[np.bool_]:
        """Whether the game has ended."""
        return _read_only(self._games.is_over.copy())

    @property
    def shares(self) -> NDArray[np.float64]:
        """Each seat's share of the win, 0 until the end: ``(games, players)``."""
        return arrays.shares(self._games.scores(), self._games.is_over).T

    def state(self, i: SupportsIndex) -> State:
        """Return the position of one game."""
        row = checks.whole("the game's row", i, -len(self), len(self) - 1)
        return self._games.state(row)

    # Moving.

    def reset(self, where: ArrayLike) -> None:
        """Put games back to their start, where ``where`` is true.

        The dice are not rewound. After :meth:`from_states`, a game's start is the
        position that it was given.
        """
        games = self._games
        rows = games.check_bools(where, "where", "batch.is_over").nonzero()[0]
        games.copy_from(self._starts, rows % len(self._starts), rows)

    def step(self, hold: ArrayLike) -> None:
        """Make one move in every game: hold where ``hold`` is true, else roll.

        A game that cannot hold rolls, and a finished game stays as it is. Each step
        draws one number for every row, so no game's dice depend on another's moves.
        """
        holds = self._games.check_bools(hold, "hold", "batch.turn_total >= 20")
        live = (~self._games.is_over).nonzero()[0]
        self._games.move(live, holds[live], self._rng.random(len(self))[live])

    def play(
        self, *policies: Callable[[Batch], ArrayLike] | HoldAt | KeepPace | Solution
    ) -> NDArray[np.float64]:
        """Play every game out, with a policy for each seat, and return :attr:`shares`.

        A policy here is a function from the batch to a bool array that says where to
        hold. It sees every row, finished games too, so it may keep data of its own for
        each. Only the rows of its own seat count. :class:`~pigcore.HoldAt`,
        :class:`~pigcore.KeepPace` and a :class:`~pigcore.analysis.Solution` run as
        arrays too, but no other policy of one :class:`~pigcore.State` does.
        """
        games = self._games
        if len(policies) != games.players:
            raise SetupError(
                f"give {games.players} policies, one for each seat, not {len(policies)}"
            )
        bare = [_unwrapped(policy) for policy in policies]
        asks = [
            arrays.as_arrays(policy, games.players, games.rules)
            or partial(self._ask, policy, seat)
            for seat, policy in enumerate(bare)
        ]
        if games.are_new():
            _refuse_hopeless_dice(games.rules)
            if all(isinstance(policy, (HoldAt, KeepPace)) for policy in bare):
                dice = _CodedDice(games.dice, self._rng)
                for start in range(0, len(games), _BLOCK):
                    rows = np.arange(start, min(start + _BLOCK, len(games)))
                    _play_by_the_turn(games, rows, bare, dice)
                return self.shares
        self._play_by_the_throw(asks)
        return self.shares

    def _play_by_the_throw(self, asks: list[RowPolicy]) -> None:
        """Ask the policies, hold where they say so, throw in every game, and repeat."""
        games = self._games
        throws = 0
        earlier_scores = games.scores()
        most_turns = turn_limit(games.rules, games.players)
        while not games.is_over.all():
            holds = np.zeros(len(games), bool)
            can_hold = games.can_hold()
            for seat, ask in enumerate(asks):
                rows = (can_hold & (games.current == seat)).nonzero()[0]
                if len(rows):
                    holds[rows] = ask(games, rows)
            games.end_turns(holds.nonzero()[0])
            live = (~games.is_over).nonzero()[0]
            throws += 1
            # Looking for games without an end takes time, so it is done seldom.
            if throws % 64 == 0 and (games.turns_ended[live] >= most_turns).any():
                raise _too_many_turns(most_turns)
            if throws % MAX_THROWS_IN_A_TURN == 0:
                if (games.scores() == earlier_scores).all(axis=0)[live].any():
                    raise _nobody_banks()
                earlier_scores = games.scores()
            scored = games.throw(live, self._rng.random(len(live)))
            games.end_turns(live.compress(~scored))

    def _ask(
        self, policy: Callable[[Any], Any], seat: int, games: Games, rows: Ints
    ) -> Bools:
        """Ask a user's policy about all games, and return its answers for some."""
        what = f"the answer of seat {seat}"
        example = "batch.turn_total >= 20"
        try:
            holds = games.check_bools(policy(self), what, example, PolicyError)
        except Exception as error:
            if not _answers_a_state(policy, games):
                raise
            raise PolicyError(
                f"the policy of seat {seat} takes one State, and Batch has many: "
                f"{_WHAT_PLAY_TAKES}"
            ) from error
        return holds.take(rows)


def _check_states(states: Iterable[State]) -> tuple[State, ...]:
    states = checks.several("states", states, MAX_SEATS // 2)
    if not states:
        raise SetupError("a batch needs a game: give at least one state")
    first = states[0]
    for row, state in enumerate(states):
        if checks.instance("each state", state, State).resigned:
            raise SetupError(
                f"nobody resigns in a batch: leave out state {row}, {state}"
            )
        if (len(state.scores), state.rules) != (len(first.scores), first.rules):
            raise SetupError(
                f"state {row}, {state}, has other rules or seats than {first}: "
                "make a batch for each kind of game"
            )
    return states


def _unwrapped(policy: Any) -> Any:
    """Return what a policy is underneath, unless that takes one position only."""
    if callable(policy) and not isinstance(policy, type):
        view = view_of(policy)
        is_for_states = view.is_random or isinstance(view.policy, _FOR_STATES)
        if type(view.policy) in (HoldAt, KeepPace) or not is_for_states:
            return view.policy
    raise SetupError(f"{show(policy)} cannot run as arrays: {_WHAT_PLAY_TAKES}")


def _answers_a_state(policy: Callable[[Any], Any], games: Games) -> bool:
    """Whether a function that failed on the batch is a policy of one position."""
    state = State([0] * games.players, turn_total=1, rules=games.rules)
    try:
        return policy(state) in (ROLL, HOLD)
    except Exception:
        return False


def _read_only(array: _A) -> _A:
    array.flags.writeable = False
    return array


# The limits that turn endless games into an error, as they do in `PigGame.play`.


def _refuse_hopeless_dice(rules: Rules) -> None:
    """Give up at once if a throw that allows a hold is too rare to come in time.

    A large batch would take many minutes to find that out by playing.
    """
    chances = rules.dice.chances
    scoring = sum(chance for throw, chance in chances if throw.effect is SCORE)
    if scoring * MAX_THROWS_IN_A_TURN < 1:
        raise TurnLimitError(
            f"only one throw in {1 / scoring:,.0f} lets a player hold, so the games "
            "would not end: give the throws that score more weight"
        )


def _too_many_turns(limit: int) -> TurnLimitError:
    return TurnLimitError(
        f"games have no end after {limit:,} turns: see that the policies hold"
    )


def _nobody_banks() -> TurnLimitError:
    return TurnLimitError(
        f"nobody has banked for {MAX_THROWS_IN_A_TURN:,} moves, in one turn or in "
        "many: see that the policies hold, and that the dice let them"
    )


# Playing by the turn.


def _play_by_the_turn(
    games: Games, rows: Ints, policies: Sequence[HoldAt | KeepPace], dice: _CodedDice
) -> None:
    """Play some new games to their ends, in a loop that is tuned for these policies.

    Their turns are just a run of throws up to a threshold, so all games can take each
    turn together, and only those still throwing need another throw.
    """
    rules = games.rules
    players = games.players
    throws_since_a_bank = 0
    # These two, like `rows`, shrink to the games that are still going.
    scores = np.zeros((players, len(rows)), dice.dtype)
    first: Ints = np.zeros(len(rows), np.int8)
    for turn in range(turn_limit(rules, players)):
        seat = turn % players
        up = (turn + 1) % players
        mine = scores[seat]
        theirs = scores[up]
        if players > 2:
            theirs = np.delete(scores, seat, axis=0).max(axis=0)
        limit = arrays.threshold(policies[seat], rules, mine, theirs)
        throws_left = MAX_THROWS_IN_A_TURN - throws_since_a_bank
        thrown, throws = _throw_until(limit, dice, throws_left)
        banks = thrown < dice.bust
        throws_since_a_bank = 0 if banks.any() else throws_since_a_bank + throws
        score = mine + thrown * banks
        if dice.can_wipe:
            score *= thrown < dice.wipe
        if rules.ending is Ending.ONE_MORE_TURN:
            was_final_round = np.maximum(mine, theirs) >= rules.target
            first = arrays.first_after_turn(rules, first, seat, was_final_round, score)
        scores[seat] = score
        if rules.ending is Ending.FINISH_ROUND and up != 0:
            continue  # No game can end in the middle of a round.
        is_over = arrays.has_ended(rules, scores, up, first)
        if not is_over.any():
            continue
        ended = rows.compress(is_over)
        for other in range(players):
            games.from_mover[other - up][ended] = scores[other].compress(is_over)
        games.current[ended] = up
        games.first[ended] = first.compress(is_over)
        games.goal[ended] = 0
        games.is_over[ended] = True
        going = (~is_over).nonzero()[0]
        if not len(going):
            return
        rows = rows.take(going)
        scores = scores.take(going, axis=1)
        first = first.take(going)
    raise _too_many_turns(turn_limit(rules, players))


def _throw_until(limit: Ints, dice: _CodedDice, max_throws: int) -> tuple[Ints, int]:
    """Throw until each game has reached its limit and may stop.

    Return the sum of each game's codes, and the number of throws in the longest turn.
    """
    # The points still to throw: in all games, and in those `rows` that are throwing.
    short_by = left = limit
    rows = None
    for throws in range(1, max_throws + 1):
        codes = dice.codes(len(left))
        if dice.can_force:
            left = left - abs(codes)
            going = ((left > 0) | (codes < 0)).nonzero()[0]
        else:
            left = left - codes
            going = (left > 0).nonzero()[0]
        if rows is None:
            short_by = left
            rows = going
        else:
            short_by[rows] = left
            rows = rows.take(going)
        if not len(going):
            return limit - short_by, throws
        left = left.take(going)
    raise _nobody_banks()


class _CodedDice:
    """Throws dice in bulk, each as a code, so that a turn is just a sum.

    A code is the throw's points, negated if it forces another. A bust or a wipe is a
    number so large that it passes any threshold. A code of 0 is no throw at all.
    """

    def __init__(self, dice: BulkDice, rng: np.random.Generator) -> None:
        self._dice = dice
        self._rng = rng
        self.can_force = dice.can_force
        self.can_wipe = dice.can_wipe
        is_small = not dice.can_force and dice.points.max() <= 1000
        self.dtype: type[np.int32 | np.int64] = np.int32 if is_small else np.int64
        self.bust = 2**29 if is_small else 2**61
        self.wipe = 2 * self.bust
        kinds = [dice.wipes, dice.points == 0, dice.forces]
        codes = np.select(kinds, [self.wipe, self.bust, -dice.points], dice.points)
        self.by_place: Ints = codes.astype(self.dtype)
        self._cells: Ints | None = None
        if not dice.can_force and dice.by_weight is not None:
            # Sixteen random bits pick a cell. The few cells that are left over stay
            # empty, which keeps the chances exact.
            copies = CELLS // len(dice.by_weight)
            cells = self.by_place.take(dice.by_weight).repeat(copies)
            self._cells = np.pad(cells, (0, CELLS - len(cells)))

    def codes(self, count: int) -> Ints:
        if self._cells is None:
            return self.by_place.take(self._dice.places(self._rng.random(count)))
        bits = self._rng.bit_generator.random_raw((count + 3) // 4).view(np.uint16)
        return self._cells.take(bits[:count], mode="wrap")
