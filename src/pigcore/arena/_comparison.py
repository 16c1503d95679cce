"""Which of two policies is better, and where they choose differently."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

import attrs

from .._game.bot import Bot, check_callable, view_of
from .._game.policies import KeepPace
from .._game.protocols import Policy
from .._judging.habits import situation_of
from .._loading.load import LoadedPolicy
from .._process.launcher import Launcher
from .._rules import checks
from .._rules.enums import ROLL, Action
from .._rules.errors import SetupError, TurnLimitError
from .._rules.rules import PIG, Rules
from .._rules.state import State
from .._support.statistics import Z_95, margin_between
from .._support.text import Displayed, one_line, unused
from ._entrants import Entrant, as_impure, notes_on, pack
from ._players import BotError, NotPure
from ._purity import NotExact, exact_shares, trial_of
from ._referee import Referee
from ._results import ONE_MATCH
from ._schedule import Game, Match, Schedule, games_in, in_pieces
from ._workers import check_run, results_of

_WATCHED_GAMES = 1000  # In these, it looks for where the two choose differently.
_SITUATIONS = {
    "near-target": "In the lead near the end",
    "when-threatened": "With an opponent near the end",
    "when-ahead": "Far ahead",
    "when-behind": "Far behind",
    "when-close": "In a close game",
}


@attrs.frozen
class Comparison(Displayed):
    """How two policies do against the same opponents. Get one from :func:`compare`.

    ``str()`` says which is better and by how much, or that the games cannot tell, and
    where the two choose differently.
    """

    shares: tuple[float, float]
    """The mean shares of the win of ``a`` and of ``b``."""
    difference: float
    """The share of ``a`` less that of ``b``."""
    interval: tuple[float, float]
    """The 95% confidence interval of the difference. An exact one is its own."""
    seed: int
    """The seed that repeats this comparison."""
    is_exact: bool = attrs.field(default=False, kw_only=True)
    """Whether the shares were worked out, rather than sampled by playing."""
    _text: str = attrs.field(default="", kw_only=True, eq=False, repr=False)

    def __str__(self) -> str:
        return self._text


def compare(
    a: Policy | Bot,
    b: Policy | Bot,
    rules: Rules = PIG,
    *,
    against: Policy | Bot | Sequence[Policy | Bot] = KeepPace(),
    table_size: int = 2,
    games: int = 10_000,
    seed: int | None = None,
    executor: Executor | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = 4096,
    match: int = 100,
    progress: Callable[[int, int], object] | None = None,
) -> Comparison:
    """Find out which of two policies does better against the same opponents.

    At a table of two the result is exact, if all are pure and quick enough, and the
    rules can be analysed. Otherwise each plays ``games`` games, from every seat in
    turn, and both get the same dice turn by turn.

    A :class:`~pigcore.Bot` gives a policy a name. The other parameters are those of
    :func:`tournament`, and the first fault raises :class:`~pigcore.PolicyError`.

    :param against: The other seats take these in turn. If there are more of them than
        seats, the games are shared out among as many tables as that takes.
    """
    seed = check_run(executor, progress, seed)
    opponents: list[Any] = [against]
    if isinstance(against, Sequence) and not isinstance(against, str):
        opponents = list(against)
    if not opponents:
        raise SetupError("against is empty: give at least one opponent")
    checks.instance("rules", rules, Rules)
    size = checks.whole("table_size", table_size, 2, max(2, rules.max_players))
    tables = math.ceil(len(opponents) / (size - 1))
    seated = [opponents[n % len(opponents)] for n in range(tables * (size - 1))]
    policies: dict[str, Policy] = {}
    for bot in [a, b, *seated]:
        name = unused(_name_of(bot), policies.__contains__)
        policies[name] = bot.policy if isinstance(bot, Bot) else bot
    field = pack(policies, rules, executor, time_limit, memory_limit)
    terms = _Terms(rules, field, size, checks.whole("match", match, 1), seed)
    games = checks.whole("games", games, 1)

    try:
        with results_of(terms.examine, [[None]], executor) as results:
            ((terms, exact),) = results
        played = None
        while played is None:
            try:
                games_due = _WATCHED_GAMES if exact else games
                played = terms.play_all(games_due, executor, progress)
            except NotPure as impure:
                terms = attrs.evolve(terms, field=as_impure(terms.field, impure.name))
                exact = None
    except BotError as error:
        error.add_sentence(f"The seed was {seed}.")
        raise
    names = " and ".join(dict.fromkeys(map(_name_of, opponents)))
    return _comparison(terms, played, exact, f"at a table of {size} against {names}")


def _name_of(bot: Policy | Bot) -> str:
    if isinstance(bot, Bot):
        name = bot.name
    elif isinstance(bot, LoadedPolicy):  # A view of it would run its file here.
        name = bot.label.file or repr(bot)
    else:
        name = view_of(check_callable(bot)).name
    return one_line(name)[-90:]  # A name has at most 100 characters, with its number.


class _Played(NamedTuple):
    """What came of the same games for both policies."""

    shares: Counter[tuple[float, float]]
    stalled: int
    watched: int
    """In how many games their choices were compared."""
    differences: list[tuple[State, Action]]
    """Where they first chose differently in each such game, and what `a` did."""


@attrs.frozen
class _Terms:
    """What a worker needs to know of a comparison, and the tasks that it can do."""

    rules: Rules
    field: list[Entrant]
    """First `a` and `b`, and then the opponents, table by table."""
    size: int
    match: int
    seed: int

    def examine(
        self, launcher: Launcher, _: object
    ) -> Generator[tuple["_Terms", tuple[float, float] | None], None, None]:
        """Yield the terms with all entrants tested, and any exact shares."""
        trials = {
            one.name: trial_of(
                one,
                self.rules,
                launcher,
                size=self.size,
                seed=self.seed,
                match=self.match,
            )
            for one in self.field
        }

        def share_of(entrant: Entrant) -> float:
            shares: list[float] = []
            for opponent in self.field[2:]:
                pair = entrant, opponent
                tested = [trials[entrant.name], trials[opponent.name]]
                shares += exact_shares(pair, tested, self.rules, launcher, True)[0]
            return fmean(shares)

        exact = None
        if self.size == 2 and not any(trial.impurity for trial in trials.values()):
            with suppress(NotExact, TurnLimitError):
                exact = share_of(self.field[0]), share_of(self.field[1])
        field = [trials[one.name].applied_to(one) for one in self.field]
        yield attrs.evolve(self, field=field), exact

    def play_all(
        self,
        games: int,
        executor: Executor | None,
        progress: Callable[[int, int], object] | None,
    ) -> list[_Played]:
        size = self.size
        tables = range(1, len(self.field) - 1, size - 1)
        each = math.ceil(games / len(tables))
        schedules = [
            Schedule(size, size, each, self.seed + first - 1, self.match)
            for first in tables
        ]
        total = sum(schedule.total for schedule in schedules)

        def matches() -> Iterator[Match]:
            for at_each_table in zip(*(s.matches() for s in schedules), strict=True):
                for first, (visit,) in zip(tables, at_each_table, strict=True):
                    yield [visit._replace(table=(0, *range(first, first + size - 1)))]

        played = []
        done = 0
        with results_of(self.play, in_pieces(matches(), total), executor) as results:
            for result in results:
                played.append(result)
                done += result.shares.total()
                if progress:
                    progress(done, total)
        return played

    def play(
        self, launcher: Launcher, matches: Iterable[Match]
    ) -> Generator[_Played, None, None]:
        a, b, *opponents = self.field
        with (
            Referee(self.rules, [a, *opponents], launcher, dice_by_turn=True) as for_a,
            Referee(self.rules, [b, *opponents], launcher, dice_by_turn=True) as for_b,
        ):
            for match in matches:
                is_watched = match[0].games[0] < _WATCHED_GAMES
                of_a = for_a.play_match(match, keep_turns=is_watched)
                of_b = for_b.play_match(match, keep_turns=is_watched)
                differences = map(_first_difference, of_a, of_b) if is_watched else ()
                yield _Played(
                    Counter(zip(map(_share, of_a), map(_share, of_b), strict=True)),
                    sum(game.winners is None for game in of_a + of_b),
                    games_in(match) if is_watched else 0,
                    list(filter(None, differences)),
                )


def _share(game: Game) -> float:
    if game.winners and game.lineup.index(0) in game.winners:
        return 1 / len(game.winners)
    return 0.0


def _first_difference(of_a: Game, of_b: Game) -> tuple[State, Action] | None:
    """With the same dice, two games are one until the policies choose differently."""
    seat = of_a.lineup.index(0)
    for (state, action), other in zip(
        of_a.choices(seat), of_b.choices(seat), strict=False
    ):
        if (state, action) != other:
            return (state, action) if state == other[0] else None
    return None


# Putting the result together.


def _comparison(
    terms: _Terms,
    played: list[_Played],
    exact: tuple[float, float] | None,
    setting: str,
) -> Comparison:
    results: Counter[tuple[float, float]] = sum((p.shares for p in played), Counter())
    games = results.total()
    of_a, of_b = exact or (
        sum(pair[0] * count for pair, count in results.items()) / games,
        sum(pair[1] * count for pair, count in results.items()) / games,
    )
    difference = of_a - of_b
    low, high = (difference, difference) if exact else _paired_interval(results)
    if not exact and not all(entrant.is_pure for entrant in terms.field):
        margin = margin_between([_games_and_lead(match.shares) for match in played])
        low = max(-1.0, min(low, difference - margin))
        high = min(1.0, max(high, difference + margin))
    result = Comparison(
        (of_a, of_b), difference, (low, high), terms.seed, is_exact=bool(exact)
    )

    a, b = terms.field[0].name, terms.field[1].name
    shares = f"{max(of_a, of_b):.2%} and {min(of_a, of_b):.2%}"
    lines = [_verdict(result, a, b)]
    if exact:
        lines.append(f"They take {shares}, {setting}.")
    else:
        lines.append(f"They took {shares} of {games:,} games each, {setting}.")
        stalled = sum(match.stalled for match in played)
        if stalled:
            lines.append(f"Nobody won {stalled:,} of them, which stalled.")
    if low == -1 and high == 1 and len(played) == 1:
        lines.append(ONE_MATCH)
    lines += _where_they_differ(result, played, a, b)
    lines += [f"\n{one_line(note)}" for note in notes_on(terms.field)]
    return attrs.evolve(result, text="\n".join(lines))


def _games_and_lead(results: Counter[tuple[float, float]]) -> tuple[int, float]:
    return results.total(), sum((a - b) * count for (a, b), count in results.items())


def _paired_interval(results: Counter[tuple[float, float]]) -> tuple[float, float]:
    """Return Bonett and Price's interval for the mean difference within the pairs.

    It adds a game that only `a` won and one that only `b` won. So bots that seldom
    differ are not taken for equal, or for unequal, on the strength of a few games.
    """
    padded = results + Counter([(1.0, 0.0), (0.0, 1.0)])
    games, lead = _games_and_lead(padded)
    mean = lead / games
    scatter = sum((a - b - mean) ** 2 * count for (a, b), count in padded.items())
    half = Z_95 * math.sqrt(scatter) / games
    return max(-1.0, mean - half), min(1.0, mean + half)


def _verdict(result: Comparison, a: str, b: str) -> str:
    low, high = result.interval
    if result.difference < 0:
        a, b, low, high = b, a, -high, -low
    lead = f"{abs(result.difference):.2%}"
    if result.is_exact and not result.difference:
        return f"{a} and {b} are exactly as good as each other."
    if result.is_exact:
        return f"{a} is better than {b} by {lead} (exact)."
    interval = f"(95% interval: {low:.2%} to {high:.2%})"
    if low > 0:
        return f"{a} is better than {b} by {lead} {interval}."
    return (
        f"These games cannot tell which is better: {a} leads {b} by {lead} {interval}."
    )


def _where_they_differ(
    result: Comparison, played: list[_Played], a: str, b: str
) -> list[str]:
    watched = sum(match.watched for match in played)
    differences = [each for match in played for each in match.differences]
    if not differences:
        if result.is_exact and not result.difference:
            return ["They never choose differently."]
        return [
            f"In the {watched:,} games that were watched, they never chose differently."
        ]
    kinds: Counter[tuple[str, Action]] = Counter()
    examples: dict[tuple[str, Action], State] = {}
    for state, action in differences:
        kind = _situation(state), action
        kinds[kind] += 1
        examples.setdefault(kind, state)
    lines = [f"\nWhere they first chose differently, in {watched:,} games:"]
    for (situation, action), count in kinds.most_common():
        rolls, holds = (a, b) if action is ROLL else (b, a)
        state = examples[situation, action]
        lines.append(
            f"{count:7,}  {situation}, {rolls} rolls where {holds} holds, as with "
            f"{state.score} against {max(state.opponent_scores)} and a turn total of "
            f"{state.turn_total}."
        )
    return lines


def _situation(state: State) -> str:
    if state.is_final_round:
        return "In the last round"
    if not state.needed:
        return "With the target in hand"
    return _SITUATIONS[situation_of(state)]
