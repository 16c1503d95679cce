"""A tournament: test the entrants, play their matches, and add up the results."""

import inspect
import math
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from itertools import combinations
from typing import Literal

import attrs

from .._game.protocols import Policy
from .._process.launcher import Launcher
from .._rules import checks
from .._rules.errors import PolicyError, SetupError, TurnLimitError
from .._rules.rules import PIG, Rules
from .._support.text import show
from ._entrants import Entrant, as_impure, notes_on, pack
from ._players import BotError, NotPure, blame
from ._purity import NotExact, exact_shares, trial_of
from ._referee import Referee
from ._results import ONE_MATCH, Standing, Standings, merit
from ._schedule import Match, Schedule, in_pieces
from ._tally import MatchResult, Tally
from ._workers import check_run, in_lots, piece_size, results_of

_TIME_LIMITS_FOR_ALL_GAMES = 100
_LEAST_TRIAL = 20  # Games. A short tournament tests with a tenth of its own.

_Shares = tuple[tuple[float, float], tuple[float, float]]
"""The exact shares of two entrants, each from seat 0 and from seat 1."""


def tournament(
    entrants: Mapping[str, Policy],
    rules: Rules = PIG,
    *,
    games: int = 10_000,
    table_size: int = 2,
    seed: int | None = None,
    exact: bool = False,
    on_error: Literal["raise", "forfeit", "disqualify"] = "raise",
    time_limit: float | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
    memory_limit: int | None = 4096,
    match: int = 100,
) -> Standings:
    """Rank policies by their share of the wins, at balanced tables with rotating seats.

    Each bot from a file runs in a process of its own. That is no sandbox: enter only
    code that you trust.

    :param entrants: Policies by name. Only copies of them play.
    :param rules: The variant to play.
    :param games: How many each entrant plays, rounded up to whole seat rotations at
        all its tables.
    :param table_size: How many play each game.
    :param seed: Fixes the standings, whatever the executor. Without one, one is drawn.
    :param exact: Work the shares out, for pure policies at tables of two.
    :param on_error: With ``"raise"``, an entrant's first fault raises
        :class:`~pigcore.PolicyError`. With ``"forfeit"``, it loses that game and is
        counted. With ``"disqualify"``, it comes last, and the others get the results
        that they would without it.
    :param time_limit: The seconds that an entrant may take to load, or for one
        decision. For a bot from a file, ``None`` means 5. If you give a limit, your
        own functions and objects get processes of their own too.
    :param executor: A :class:`concurrent.futures.Executor` of threads, processes or a
        cluster. It is not shut down.
    :param progress: Called with ``(done, total)`` as results come in.
    :param memory_limit: In MiB, for each entrant's own process, on Linux and Windows.
        ``None`` lifts it.
    :param match: The most games that one copy of a policy plays. Then a fresh copy
        takes over: its files run again, or the object is copied again.
    """
    seed = check_run(executor, progress, seed)
    field = pack(entrants, rules, executor, time_limit, memory_limit)
    size = checks.whole("table_size", table_size, 2, rules.max_players)
    if len(field) < size:
        raise SetupError(
            f"a table of {size} needs {size} entrants, not {len(field)}: "
            "a policy may enter under several names"
        )
    if on_error not in ("raise", "forfeit", "disqualify"):
        choices = '"raise", "forfeit" or "disqualify"'
        raise SetupError(f"on_error must be {choices}, not {show(on_error)}")
    if checks.instance("exact", exact, bool) and size != 2:
        raise SetupError(
            f"exact results need tables of 2, not {size}: play games instead"
        )
    if exact and on_error == "forfeit":
        raise SetupError(
            "exact results play no games to forfeit: ask for one or the other"
        )
    terms = _Terms(
        rules,
        size,
        checks.whole("games", games, 1),
        checks.whole("match", match, 1),
        0 if exact else seed,
        on_error,
    )
    functions = {name for name in entrants if inspect.isfunction(entrants[name])}
    return _Tournament(terms, field, exact, executor, progress).run(functions)


@attrs.frozen
class _Terms:
    """What a worker needs to know of a tournament, and the tasks that it can do."""

    rules: Rules
    size: int
    games: int
    match: int
    seed: int
    on_error: str

    def test(
        self, launcher: Launcher, entrants: Iterable[Entrant]
    ) -> Generator[Entrant | BotError, None, None]:
        """Yield each entrant as tested, or else its fault."""
        for entrant in entrants:
            try:
                trial = trial_of(
                    entrant,
                    self.rules,
                    launcher,
                    size=self.size,
                    seed=self.seed,
                    match=self.match,
                    games=max(min(self.games, _LEAST_TRIAL), self.games // 10),
                    always_plays=self.on_error == "disqualify",
                )
            except BotError as error:
                yield error
                continue
            limit = entrant.setup.time_limit if entrant.setup else math.inf
            time_limits = trial.seconds_per_game * self.games / limit
            if trial.is_slow and time_limits > _TIME_LIMITS_FOR_ALL_GAMES:
                yield blame(
                    [entrant.name],
                    f"{entrant.name!r} keeps the time limit, but is too slow to get "
                    "through its games: take out any sleep, or raise the time limit.",
                )
            else:
                yield trial.applied_to(entrant)

    def play(
        self, field: list[Entrant], launcher: Launcher, matches: Iterable[Match]
    ) -> Generator[MatchResult, None, None]:
        forfeits = self.on_error == "forfeit"
        with Referee(
            self.rules, field, launcher, forfeits=forfeits, tells_replay=True
        ) as referee:
            yield from map(MatchResult.of, referee.play_matches(matches))

    def evaluate(
        self, launcher: Launcher, pairs: Iterable[tuple[Entrant, Entrant]]
    ) -> Generator[_Shares, None, None]:
        for pair in pairs:
            trials = [
                trial_of(
                    one, self.rules, launcher, size=2, seed=self.seed, match=self.match
                )
                for one in pair
            ]
            try:
                is_timed = self.on_error == "disqualify"
                yield exact_shares(pair, trials, self.rules, launcher, is_timed)
            except NotExact as why:
                if why.name is None:
                    raise SetupError(str(why.__cause__)) from None
                message = (
                    f"{why.name!r} has no exact share, as {why.clause}. That takes a "
                    "quick and pure function of the state: play games instead."
                )
                raise blame([why.name], message) from None
            except TurnLimitError as error:
                if self.on_error != "disqualify":
                    raise
                raise blame([one.name for one in pair], str(error)) from None


@attrs.define
class _Tournament:
    terms: _Terms
    field: list[Entrant]
    """Those who are still in. An entrant's number is its place here."""
    is_exact: bool
    executor: Executor | None
    progress: Callable[[int, int], object] | None
    disqualified: dict[str, str] = attrs.Factory(dict)
    """The errors of those who are out, by name."""
    shares: dict[tuple[str, str], _Shares] = attrs.Factory(dict)
    """The exact results so far, which hold whoever else is disqualified."""
    notes: list[str] = attrs.Factory(list)

    def run(self, functions: set[str]) -> Standings:
        self._test_entrants(functions)
        while True:
            if len(self.field) < self.terms.size:
                errors = " And ".join(dict.fromkeys(self.disqualified.values()))
                raise PolicyError(
                    f"too few entrants are left for a table of {self.terms.size}, "
                    f"as {errors}"
                )
            try:
                tally = self._evaluate() if self.is_exact else self._play()
                return self._standings(tally)
            except NotPure as error:
                self.field = as_impure(self.field, error.name)
            except BotError as error:
                if self.terms.on_error != "disqualify":
                    raise
                self._disqualify(error)

    def _test_entrants(self, functions: set[str]) -> None:
        """Find out who is pure, and take out those who fail if they are to go."""
        disqualifies = self.terms.on_error == "disqualify"
        is_local = not any(entrant.setup for entrant in self.field)
        due = []
        for number, entrant in enumerate(self.field):
            # A function that the caller passed is never copied, so `match` means
            # nothing to it. Among such, the test would only cost time.
            if is_local and not disqualifies and entrant.name in functions:
                self.field[number] = attrs.evolve(entrant, is_pure=True)
            elif not entrant.is_built_in:
                due.append(entrant)
        pieces = in_lots(due, piece_size(len(due)))
        with results_of(self.terms.test, pieces, self.executor) as results:
            outcomes = list(results)
        tested = {one.name: one for one in outcomes if isinstance(one, Entrant)}
        self.field = [tested.get(entrant.name, entrant) for entrant in self.field]
        self.notes += notes_on(self.field)
        for outcome in outcomes:
            if disqualifies and isinstance(outcome, BotError):
                self._disqualify(outcome)

    def _disqualify(self, error: BotError) -> None:
        self.disqualified |= dict.fromkeys(error.names, str(error))
        self.field = [one for one in self.field if one.name not in error.names]

    def _play(self) -> Tally:
        terms, field = self.terms, self.field
        schedule = Schedule(
            len(field), terms.size, terms.games, terms.seed, terms.match
        )
        by_match = not all(entrant.is_pure for entrant in field)
        tally = Tally(by_match)
        task = partial(terms.play, field)
        pieces = in_pieces(schedule.matches(), schedule.total)
        with results_of(task, pieces, self.executor) as results:
            for result in results:
                tally.add(result)
                if self.progress:
                    self.progress(tally.games, schedule.total)
        if by_match and any(tally.matches_of(n) < 2 for n in range(len(field))):
            self.notes.append(ONE_MATCH)
        return tally

    def _evaluate(self) -> Tally:
        pairs = list(combinations(self.field, 2))
        due = [(a, b) for a, b in pairs if (a.name, b.name) not in self.shares]
        pieces = ([pair] for pair in due)
        with results_of(self.terms.evaluate, pieces, self.executor) as results:
            done = len(pairs) - len(due)
            for (a, b), shares in zip(due, results, strict=True):
                self.shares[a.name, b.name] = shares
                done += 1
                if self.progress:
                    self.progress(done, len(pairs))
        tally = Tally()
        numbers = combinations(range(len(self.field)), 2)
        for (a, b), table in zip(pairs, numbers, strict=True):
            both = self.shares[a.name, b.name]
            for entrant, by_seat in zip(table, both, strict=True):
                for seat, share in enumerate(by_seat):
                    tally.add_shares(entrant, seat, frozenset(table), 1, share)
        return tally

    def _standings(self, tally: Tally) -> Standings:
        names = [entrant.name for entrant in self.field]
        seats = range(self.terms.size)
        rows = []
        for number, name in enumerate(names):
            share = tally.totals[number].mean
            row = Standing(
                name,
                share=share,
                interval=(share, share) if self.is_exact else tally.interval(number),
                games=0 if self.is_exact else tally.totals[number].games,
                by_seat=tuple(tally.by_seat[number, seat].mean for seat in seats),
                forfeits=tally.forfeits[number],
                first_error=tally.first_errors.get(number),
                stalled=tally.stalled[number],
                walkovers=tally.walkovers[number],
            )
            rows.append(row)
        zeros = (0.0,) * len(seats)
        for name, error in self.disqualified.items():
            row = Standing(
                name, 0.0, (0.0, 0.0), 0, zeros, 0, error, 0, disqualified=True
            )
            rows.append(row)
        rows.sort(key=merit, reverse=True)
        return Standings(
            None if self.is_exact else self.terms.seed,
            {row.name: row for row in rows},
            {(names[a], names[b]): sum.mean for (a, b), sum in tally.by_rival.items()},
            tuple(dict.fromkeys(self.notes)),
        )
