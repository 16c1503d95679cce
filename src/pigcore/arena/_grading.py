"""Grading: each entrant alone against the best play, and exactly if it is pure."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Executor

import attrs

from .._game.listeners import check_callback
from .._game.protocols import Policy
from .._judging.sample import MOST_GAMES, Sample, opponent_at
from .._process.launcher import Launcher
from .._rules import checks
from .._rules.errors import SetupError
from .._rules.rules import PIG, Rules
from ..analysis import Critique, critique
from ._entrants import Entrant, built_in, pack
from ._grades import Grade, Grades
from ._players import BotError, NotPure, Player
from ._purity import NotExact, Trial, exactly, reads_its_seat, refute, trial_of
from ._referee import Referee
from ._schedule import Game, Schedule
from ._workers import check_run, results_of

_LEAST_MATCHES = 10  # A few copies can draw the same parameter, and so look alike.
_GAMES_AT_ONCE = 40

# The time limits that an entrant may have used by the end of each step, its test of
# purity included. That leaves 3 of the 12 for a last game.
_FOR_ANALYSIS = 7
_FOR_SAMPLE = 9

_READS_ITS_SEAT = (
    "reads `current` as the order of play, though a roll-off picks who starts: compare "
    "it with `first`, or use `seats_to_follow`"
)


def grade(
    entrants: Mapping[str, Policy],
    rules: Rules = PIG,
    *,
    time_limit: float | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
    games: int | None = None,
    on_grade: Callable[[Grade], object] | None = None,
    memory_limit: int | None = 4096,
    match: int = 100,
    table_size: int = 2,
) -> Grades:
    """Score each policy against the best play, and critique it.

    At a table of two that is perfect play, and a pure policy's share is exact. Any
    other is sampled, with a note that says why. At a larger table, each plays among
    :class:`~pigcore.analysis.Expert` opponents, and is always sampled. A broken one
    gets its error.

    Sampling stops at half a percentage point either way, at about 20,000 games, or once
    an entrant in a process of its own has used 12 time limits in all. The other
    parameters are those of :func:`tournament`, and ``progress`` counts entrants.

    :param games: How many a sampled entrant plays, however long they take.
    :param on_grade: Called with each :class:`Grade`, as soon as it is ready.
    """
    seed = check_run(executor, progress, seed)
    check_callback("on_grade", on_grade, "a grade")
    field = pack(entrants, rules, executor, time_limit, memory_limit)
    if not field:
        raise SetupError("there is nobody to grade: give at least one entrant")
    grader = _Grader(
        rules,
        checks.whole("table_size", table_size, 2, rules.max_players),
        None if games is None else checks.whole("games", games, 2),
        checks.whole("match", match, 1),
        seed,
    )
    grades: dict[str, Grade] = {}
    adapter_error = None
    pieces = ([entrant] for entrant in field)
    with results_of(grader.grade_all, pieces, executor, in_order=False) as results:
        for result, error in results:
            grades[result.name] = result
            adapter_error = adapter_error or error
            if on_grade:
                on_grade(result)
            if progress:
                progress(len(grades), len(field))
    from_files = [grades[entrant.name] for entrant in field if entrant.label.file]
    if adapter_error and all(result.error for result in from_files):
        raise adapter_error  # It fits nobody, so it is the one to blame.
    return Grades(seed, {entrant.name: grades[entrant.name] for entrant in field})


@attrs.frozen
class _Grader:
    rules: Rules
    size: int
    games: int | None
    match: int
    seed: int

    def grade_all(
        self, launcher: Launcher, entrants: Iterable[Entrant]
    ) -> Generator[tuple[Grade, SetupError | None], None, None]:
        """Yield each grade, and its error if that arose in an adapter."""
        for entrant in entrants:
            notes = list(entrant.label.notes)
            found = message = adapter_error = None
            try:
                found = self._critique(launcher, entrant, notes)
            except BotError as error:
                message, adapter_error = str(error), error.adapter_error
            result = Grade(
                entrant.name,
                found.strength if found else 0.0,
                found.interval if found else (0.0, 0.0),
                critique=found,
                error=message,
                file=entrant.label.file,
                notes=tuple(dict.fromkeys(notes)),
                label=entrant.label,
            )
            yield result, adapter_error

    def _critique(
        self, launcher: Launcher, entrant: Entrant, notes: list[str]
    ) -> Critique:
        """Return an entrant's critique, and add to the notes on it."""
        rules, size = self.rules, self.size
        opponent = opponent_at(rules, size)
        trial = trial_of(
            entrant, rules, launcher, size=size, seed=self.seed, match=self.match
        )
        notes += trial.notes
        rivals = [
            built_in(f"{entrant.name[:80]}'s rival {number}", opponent)
            for number in range(1, size)
        ]
        with Referee(rules, [trial.applied_to(entrant), *rivals], launcher) as referee:
            player = referee.players[0]
            player.spent = trial.spent
            if not trial.impurity and reads_its_seat(player, trial):
                notes.append(f"It is sampled, as it {_READS_ITS_SEAT}.")
            elif size == 2:
                exact = self._analyse(player, trial, notes)
                if exact:
                    return exact
            player.close()  # The games begin with a fresh copy.
            try:
                sample = self._sample(referee, trial, notes)
            except NotPure as error:
                refute(player, trial, error.impurity)
                sample = self._sample(referee, trial, notes)
            notes += player.notes()
        return sample.critique()

    def _analyse(
        self, player: Player, trial: Trial, notes: list[str]
    ) -> Critique | None:
        seconds = _FOR_ANALYSIS * _time_limit_of(player) - player.spent
        try:
            found = exactly(
                lambda policy: critique(policy, self.rules),
                self.rules,
                [(player, trial)],
                seconds,
            )
        except NotExact as why:
            notes.append(f"It is sampled, as {why.clause}.")
            return None
        notes += player.notes()
        return found

    def _sample(self, referee: Referee, trial: Trial, notes: list[str]) -> Sample:
        """Play until the share is known well enough, or the time is up."""
        sample = Sample(self.rules, self.size)
        player = referee.players[0]
        seconds = math.inf if self.games else _FOR_SAMPLE * _time_limit_of(player)
        at_once = 1 if trial.impurity or trial.is_slow else _GAMES_AT_ONCE
        for matches, games in enumerate(self._matches(), 1):
            referee.renew(set(range(self.size)), games[0].seed)
            for start in range(0, len(games), at_once):
                batch = games[start : start + at_once]
                referee.play(batch)
                for game in batch:
                    seat = game.lineup.index(0)
                    sample.add(seat, game.turn_starts(), list(game.choices(seat)))
                is_out_of_time = player.spent > seconds and sample.games >= 2
                if is_out_of_time:
                    break
            if trial.impurity:
                sample.end_match()
            if is_out_of_time:
                notes.append(
                    f"Its time ran out after {sample.games:,} games, so a seed "
                    "repeats its share only with --games."
                )
                break
            may_stop = matches >= _LEAST_MATCHES or not trial.impurity
            if may_stop and not self.games and sample.is_precise:
                break
        return sample

    def _matches(self) -> Iterator[list[Game]]:
        """Yield the games of each match. Each seat opens in turn, as by a roll-off."""
        size = self.size
        games_left = self.games or MOST_GAMES
        schedule = Schedule(size, size, games_left, self.seed, self.match)
        for (visit,) in schedule.matches():
            games = list(visit.to_play(keep_turns=True))[:games_left]
            for game, number in zip(games, visit.games, strict=False):
                game.first = number // size % size
            games_left -= len(games)
            if games:
                yield games


def _time_limit_of(player: Player) -> float:
    setup = player.entrant.setup
    return setup.time_limit if setup else math.inf
