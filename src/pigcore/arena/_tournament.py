"""Running a tournament: check the request, send out the pieces, add up what comes back."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Executor, Future
from contextlib import closing
from itertools import permutations
from random import SystemRandom
from typing import Literal

from .._play.audience import check_listener, check_progress
from .._play.bot import check_policy_type
from .._play.protocols import Policy
from .._play.seats import check_seed
from .._rules import checks
from .._rules.checks import show
from .._rules.errors import SetupError
from .._rules.rules import PIG, Rules
from ._parcels import pack
from ._schedule import Schedule
from ._standings import Standing, Standings
from ._tally import Tally
from ._work import Games, Halt, Pairing, run

_PIECES_IN_FLIGHT = 64


def tournament(
    entrants: Mapping[str, Policy],
    rules: Rules = PIG,
    *,
    games: int = 10_000,
    table_size: int = 2,
    seed: int | None = None,
    exact: bool = False,
    on_error: Literal["raise", "forfeit"] = "raise",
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
        :class:`~pigcore.PolicyError`. With ``"forfeit"``, it loses that game and is counted.
    :param executor: Any :class:`concurrent.futures.Executor`. It is not shut down.
    :param progress: Called with ``(done, total)`` as results come in.
    """
    names = _check_entrants(entrants)
    games = checks.whole("games", games, 1)
    size = checks.whole(
        "table_size", table_size, 2, checks.instance("rules", rules, Rules).max_players
    )
    if len(names) < size:
        raise SetupError(
            f"a table of {size} needs {size} entrants, not {len(names)}: "
            "a policy may enter under several names"
        )
    if on_error not in ("raise", "forfeit"):
        raise SetupError(f'on_error must be "raise" or "forfeit", not {show(on_error)}')
    if executor is not None and not isinstance(executor, Executor):
        raise SetupError(
            f"executor must be a concurrent.futures.Executor, not {show(executor)}: "
            "for Dask, pass client.get_executor()"
        )
    check_progress(progress)
    if checks.instance("exact", exact, bool) and size != 2:
        raise SetupError(f"exact results need tables of 2, not {size}: play games instead")
    if exact and on_error == "forfeit":
        raise SetupError("exact results play no games to forfeit: ask for one or the other")
    seed = check_seed(seed)
    parcels = [pack(name, entrants[name], executor) for name in names]

    halt = Halt()
    pieces: Iterable[Games | Pairing]
    if exact:
        seed, total = None, len(names) * (len(names) - 1)
        pairs = permutations(range(len(names)), 2)
        pieces = (Pairing(rules, {key: parcels[key] for key in pair}) for pair in pairs)
    else:
        seed = SystemRandom().getrandbits(32) if seed is None else seed
        schedule = Schedule(len(names), size, games, seed)
        total, forfeits = schedule.total, on_error == "forfeit"
        pieces = (
            Games(rules, {k: parcels[k] for s in piece for k in s.table}, piece, forfeits, halt)
            for piece in schedule.pieces()
        )

    tally = Tally()
    with closing(_in_order(pieces, executor, halt)) as parts:
        for part in parts:
            if part.stopped_by:
                raise part.stopped_by.error()
            tally.add(part)
            if progress:
                progress(tally.games, total)
    return _standings(names, size, seed, tally)


def _check_entrants(entrants: Mapping[str, Policy]) -> list[str]:
    if not isinstance(entrants, Mapping):
        raise SetupError(f"entrants must be a dict of policies by name, not {show(entrants)}")
    for name, policy in entrants.items():
        try:
            if hasattr(check_policy_type(policy), "observe"):
                check_listener(policy.observe)  # type: ignore[attr-defined]
        except SetupError as error:
            raise SetupError(f"{show(name)} cannot enter: {error}") from None
    return [checks.label("an entrant's name", name) for name in entrants]


def _in_order(
    pieces: Iterable[Games | Pairing], executor: Executor | None, halt: Halt
) -> Generator[Tally, None, None]:
    """Yield results in the order of the pieces, which makes sums and first errors repeatable."""
    if executor is None:
        yield from map(run, pieces)
        return
    flying: deque[Future[Tally]] = deque()
    try:
        for piece in pieces:
            flying.append(executor.submit(run, piece))
            if len(flying) == _PIECES_IN_FLIGHT:
                yield flying[0].result()
                flying.popleft()
        while flying:
            yield flying[0].result()
            flying.popleft()
    finally:
        halt.is_set = True
        for future in flying:
            future.cancel()


def _standings(names: list[str], size: int, seed: int | None, tally: Tally) -> Standings:
    rows = []
    for key, name in enumerate(names):
        total = tally.total(key, size)
        rows.append(
            Standing(
                name,
                share=total.mean,
                interval=(total.mean, total.mean) if seed is None else tally.interval(key, size),
                games=0 if seed is None else total.games,
                by_seat=tuple(tally.by_seat[key, seat].mean for seat in range(size)),
                forfeits=tally.forfeits[key],
                first_error=tally.first_errors.get(key),
                stalled=tally.stalled[key],
            )
        )
    meetings = {(names[a], names[b]): part.mean for (a, b), part in tally.by_rival.items()}
    return Standings(seed, tuple(sorted(rows, key=lambda row: -row.share)), meetings)
