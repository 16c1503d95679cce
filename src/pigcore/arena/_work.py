"""The pieces of work that go to an executor."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import Any

import attrs

from .._play.protocols import Policy
from .._rules.errors import PolicyError
from .._rules.rules import Rules
from .._rules.state import State
from ..analysis import evaluate
from ._faults import Fault, what_happened
from ._host import Host
from ._loop import Winners
from ._parcels import Parcel
from ._schedule import Sitting, Table, shuffled
from ._tally import Tally


class Halt:
    """Tells threads that nobody is waiting for their piece any more. Processes get a mere copy."""

    is_set = False


class _Stop(Exception):
    """A fault ends the tournament."""


@attrs.frozen
class Games:
    """Games to be played."""

    rules: Rules
    parcels: dict[int, Parcel]
    sittings: list[Sitting]
    forfeits: bool
    halt: Halt

    def run(self) -> Tally:
        tally = Tally()

        def on_fault(entrant: int, fault: Fault) -> None:
            if not self.forfeits:
                tally.stopped_by = tally.stopped_by or fault
                raise _Stop
            tally.forfeits[entrant] += 1
            tally.first_errors.setdefault(entrant, fault.message)

        names = {key: parcel.name for key, parcel in self.parcels.items()}
        policies = {key: parcel.open() for key, parcel in self.parcels.items()}
        host = Host(self.rules, names, policies, on_fault)
        with contextlib.suppress(_Stop):
            for sitting in self.sittings:
                tally.add_sitting(self._sit(sitting, host))
        return tally

    def _sit(self, sitting: Sitting, host: Host) -> dict[Table, list[Winners]]:
        outcomes: dict[Table, list[Winners]] = {}

        @lru_cache(maxsize=720)
        def rotation(order: Table) -> list[tuple[Callable[[int], Winners], list[Winners]]]:
            lineups = [order[at:] + order[:at] for at in range(len(order))]
            return [(host.table(lineup), outcomes.setdefault(lineup, [])) for lineup in lineups]

        seed, halt, games = sitting.seed, self.halt, rotation(sitting.table)
        seating = Random(f"seating:{seed}") if len(sitting.table) > 2 else None
        for _ in range(sitting.rotations):
            if halt.is_set:
                break
            if seating:  # Rotating alone would leave everyone with the same neighbours.
                games = rotation(shuffled(sitting.table, seating))
            for play, results in games:
                results.append(play(seed))
                seed += 1
        return outcomes


@attrs.frozen
class Pairing:
    """Two entrants to be evaluated exactly, with the first moving first."""

    rules: Rules
    parcels: dict[int, Parcel]

    def run(self) -> Tally:
        first, second = (_Named(parcel.name, parcel.open()) for parcel in self.parcels.values())
        tally, (a, b) = Tally(games=1), self.parcels
        for seat, share in enumerate(evaluate(first, second, self.rules)):
            entrant, rival = (b, a) if seat else (a, b)
            tally.by_seat[entrant, seat].add(1, share, 0.0)
            tally.by_rival[entrant, rival].add(1, share, 0.0)
        return tally


class _Named:
    """A policy that goes by its entrant's name in every error."""

    def __init__(self, name: str, policy: Policy) -> None:
        self.__name__, self._policy = repr(name), policy

    def __call__(self, state: State, /) -> Any:
        try:
            return self._policy(state)
        except KeyboardInterrupt as error:
            raise KeyboardInterrupt(f"{self.__name__} was deciding at {state}") from error
        except BaseException as error:
            raise PolicyError(
                f"{self.__name__} failed while deciding at {state}: {what_happened(error)}. "
                "To see it again, call it with that state"
            ) from error

    def __getattr__(self, hook: str) -> Any:
        return getattr(self._policy, hook)


def run(piece: Games | Pairing) -> Tally:
    return piece.run()
