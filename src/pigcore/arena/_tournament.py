"""A tournament or a comparison: check the request, send out the jobs, add up what comes back."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from itertools import permutations
from math import inf
from typing import Literal, TypeVar

import attrs

from .._game.bot import Bot, check_callable, view_of
from .._game.policies import KeepPace
from .._game.protocols import Policy
from .._loading.load import LoadedPolicy
from .._rules import checks
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import PIG, Rules, refuse_solitaire
from .._support.text import one_line, show, unused
from ._children import Supervisor, check_series
from ._entrants import Fault, PackedPolicy, pack
from ._jobs import Games, Job, Pairing, SameGames, Schedule, Sitting, trial
from ._results import Comparison, Standing, Standings, Tally, merit, paired_interval

_R = TypeVar("_R")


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
) -> Standings:
    """Rank policies by their share of the wins, at balanced tables with rotating seats.

    Entrants are trusted code: this is no sandbox.

    :param entrants: Policies by name. Each piece of work plays with deep copies of them.
    :param rules: The variant to play.
    :param games: How many each entrant plays, rounded up to whole seat rotations at all its tables.
    :param table_size: How many play each game.
    :param seed: Fixes the standings, whatever the executor. Without one, one is drawn.
    :param exact: Work the shares out with :func:`~pigcore.analysis.evaluate`, for tables of two.
    :param on_error: With ``"raise"``, an entrant's first fault raises
        :class:`~pigcore.PolicyError`. With ``"forfeit"``, it loses that game and is counted. With
        ``"disqualify"``, it comes last, and the others get the results that they would without it.
    :param time_limit: The seconds that an entrant may take to load, or for one decision. With a
        limit, entrants run only in child processes, with no input and no output, and a crash or a
        call that takes too long is a fault like any other.
    :param executor: A :class:`concurrent.futures.Executor` of threads, processes or a cluster. It
        is not shut down.
    :param progress: Called with ``(done, total)`` as results come in.
    """
    time_limit, seed = check_series(executor, time_limit, progress, seed)
    field = pack(entrants, checks.instance("rules", rules, Rules), executor, time_limit)
    games = checks.whole("games", games, 1)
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
    seed = 0 if exact else seed
    return _Tournament(
        field, rules, games, size, seed, exact, on_error, time_limit, executor, progress
    ).run()


@attrs.define
class _Tournament:
    field: list[PackedPolicy]
    """Those who are still in. An entrant's number is its place here."""
    rules: Rules
    games: int
    size: int
    seed: int
    exact: bool
    on_error: str
    time_limit: float | None
    executor: Executor | None
    progress: Callable[[int, int], object] | None
    disqualified: dict[str, str] = attrs.Factory(dict)
    """The errors of those who are out, by name."""
    shares: dict[tuple[str, str], tuple[float, float]] = attrs.Factory(dict)
    """The exact results so far, which hold whoever else is disqualified."""

    def run(self) -> Standings:
        if self.on_error == "disqualify":
            self._hold_trials()
        while isinstance(
            outcome := self._evaluate() if self.exact else self._play(), Fault
        ):
            if self.on_error != "disqualify":
                raise outcome.public()
            self._disqualify(dict.fromkeys(outcome.entrants, outcome))
        return self._standings(outcome)

    def _outcomes(
        self, jobs: Iterable[Job[_R]]
    ) -> closing[Generator[_R | Fault, None, None]]:
        supervisor = Supervisor(self.time_limit, self.seed)
        return closing(supervisor.map(Supervisor.run, jobs, self.executor))

    def _hold_trials(self) -> None:
        settings = self.rules, self.size, self.games, self.seed, self.time_limit
        with self._outcomes(
            trial(entrant, *settings) for entrant in self.field
        ) as outcomes:
            faults = {
                key: each
                for key, each in enumerate(outcomes)
                if isinstance(each, Fault)
            }
        self._disqualify(faults)

    def _disqualify(self, faults: Mapping[int, Fault]) -> None:
        self.disqualified |= {
            self.field[key].name: str(fault) for key, fault in faults.items()
        }
        self.field = [
            entrant for key, entrant in enumerate(self.field) if key not in faults
        ]
        if len(self.field) < self.size:
            raise PolicyError(
                f"too few entrants are left for a table of {self.size}, as "
                + " And ".join(dict.fromkeys(self.disqualified.values()))
            )

    def _play(self) -> Tally | Fault:
        schedule = Schedule(len(self.field), self.size, self.games, self.seed)

        def job(piece: list[Sitting]) -> Games:
            present = {
                key: self.field[key] for sitting in piece for key in sitting.table
            }
            return Games(
                present, self.rules, piece, forfeits=self.on_error == "forfeit"
            )

        tally = Tally()
        with self._outcomes(map(job, schedule.pieces())) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, Fault):
                    return outcome
                tally.add(outcome)
                if self.progress:
                    self.progress(tally.games, schedule.total)
        return tally

    def _evaluate(self) -> Tally | Fault:
        pairs = {
            (self.field[a].name, self.field[b].name): (a, b)
            for a, b in permutations(range(len(self.field)), 2)
        }
        due = [names for names in pairs if names not in self.shares]
        is_strict = self.on_error == "disqualify"
        # In these seconds, a policy must answer the million questions of an analysis.
        allowance = (
            max(60.0, 12 * self.time_limit) if is_strict and self.time_limit else inf
        )
        tables = ({key: self.field[key] for key in pairs[names]} for names in due)
        jobs = (Pairing(table, self.rules, is_strict, allowance) for table in tables)
        with self._outcomes(jobs) as outcomes:
            for done, (names, outcome) in enumerate(zip(due, outcomes, strict=True), 1):
                if isinstance(outcome, Fault):
                    return outcome
                self.shares[names] = outcome
                if self.progress:
                    self.progress(len(pairs) - len(due) + done, len(pairs))
        tally = Tally()
        for names, pair in pairs.items():
            tally.add_exact(pair, self.shares[names])
        return tally

    def _standings(self, tally: Tally) -> Standings:
        names, size = [entrant.name for entrant in self.field], self.size
        rows = []
        for key, name in enumerate(names):
            total = tally.total(key, size)
            rows.append(
                Standing(
                    name,
                    share=total.mean,
                    interval=(total.mean, total.mean)
                    if self.exact
                    else tally.interval(key, size),
                    games=0 if self.exact else total.games,
                    by_seat=tuple(
                        tally.by_seat[key, seat].mean for seat in range(size)
                    ),
                    forfeits=tally.forfeits[key],
                    first_error=tally.first_errors.get(key),
                    stalled=tally.stalled[key],
                    walkovers=tally.walkovers[key],
                )
            )
        rows += [
            Standing(
                name, 0.0, (0.0, 0.0), 0, (0.0,) * size, 0, error, 0, disqualified=True
            )
            for name, error in self.disqualified.items()
        ]
        meetings = {
            (names[a], names[b]): part.mean for (a, b), part in tally.by_rival.items()
        }
        ranked = {row.name: row for row in sorted(rows, key=merit, reverse=True)}
        return Standings(None if self.exact else self.seed, ranked, meetings)


def compare(
    a: Policy | Bot,
    b: Policy | Bot,
    rules: Rules = PIG,
    *,
    against: Policy | Bot = KeepPace(),
    table_size: int = 2,
    games: int = 10_000,
    seed: int | None = None,
    executor: Executor | None = None,
) -> Comparison:
    """Find out which of two policies does better among copies of ``against``.

    Each plays ``games`` games, from every seat in turn, and both get the same dice turn by turn.
    A :class:`~pigcore.Bot` gives a policy a name. The other parameters are those of
    :func:`tournament`, and the first fault raises :class:`~pigcore.PolicyError`.
    """
    _, seed = check_series(executor, None, None, seed)
    refuse_solitaire(checks.instance("rules", rules, Rules), "the arena cannot play")
    size = checks.whole("table_size", table_size, 2, rules.max_players)
    schedule = Schedule(size, size, checks.whole("games", games, 1), seed)
    entrants: dict[str, Policy] = {}
    for bot in [a, b, *[against] * (size - 1)]:
        name = unused(_name_of(bot), entrants.__contains__)
        entrants[name] = bot.policy if isinstance(bot, Bot) else bot
    field = dict(enumerate(pack(entrants, rules, executor, None)))
    jobs = (SameGames(field, rules, sitting) for (sitting,) in schedule.pieces())
    results: Counter[tuple[float, float]] = Counter()
    stalled, played = 0, schedule.total
    with closing(
        Supervisor(None, seed).map(Supervisor.run, jobs, executor)
    ) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Fault):
                raise Fault(
                    (), f"{outcome} The seed was {seed}.", outcome.cause
                ).public()
            results.update((of_a or 0.0, of_b or 0.0) for of_a, of_b in outcome)
            stalled += sum(pair.count(None) for pair in outcome)
    mine, theirs = (
        sum(pair[at] * n for pair, n in results.items()) / played for at in (0, 1)
    )
    setting = f"{played:,} games each, at a table of {size} against {_name_of(against)}"
    setting += f". Nobody won {stalled:,} of them, which stalled" if stalled else ""
    interval = paired_interval(results)
    return Comparison(
        (mine, theirs), mine - theirs, interval, seed, [*entrants], setting
    )


def _name_of(bot: Policy | Bot) -> str:
    if isinstance(
        bot, Bot | LoadedPolicy
    ):  # A view would load it here, where no fault is caught.
        name = bot.name if isinstance(bot, Bot) else repr(bot)
    else:
        name = view_of(check_callable(bot)).name
    return one_line(name)[
        -90:
    ]  # A name has at most 100 characters, and may need a number.
