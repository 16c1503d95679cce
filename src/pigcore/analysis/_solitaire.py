"""Playing alone: the best way to do it, and how any policy fares."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from math import ceil, inf

import attrs

from .._game.protocols import Policy
from .._rules import checks
from .._rules.enums import HOLD, ROLL, WIPE, Action
from .._rules.errors import SetupError, TurnLimitError
from .._rules.rules import PIG, Rules, is_built_in
from .._rules.state import State, opening
from ._chain import turn_by_turn
from ._graph import MAX_POINTS_AHEAD, SweptGraph, Throws, TurnGraph
from ._races import break_even
from ._tracer import PolicyTracer
from ._turn import MAX_TARGET, Plan, best_action, chance_of

_MAX_ROUNDS, _MAX_MEAN_TURNS = 100, 300
_MAX_POINTS = 1000  # Where the score matters to a turn: the rounds, times the points looked ahead.
_HOPELESS = (
    10_000.0  # The turns that a score counts as, if a game from it may never end.
)
_ROUNDING = 1e-12

_Turns = tuple[float, float]
"""The mean turns from a score until the target or a wipe, and the chance that it is a wipe."""


@attrs.frozen(repr=False)
class Solitaire:
    """How a game goes for a player who is alone. Get one from :func:`solitaire`."""

    mean: float
    """The expected turns to bank the target, or with rounds the expected score."""
    chances: dict[int, float] = attrs.field(hash=False)
    """The chance of each such number, rising. Those with next to no chance are left out."""
    policy: Policy
    """The policy that was given, or else the best one, which plays games with one seat."""

    def __repr__(self) -> str:
        return f"<Solitaire: mean {self.mean:.4f}>"


def solitaire(rules: Rules = PIG, policy: Policy | None = None) -> Solitaire:
    """Work out exactly how a policy fares alone, under any rules as if they had one seat.

    With no policy, find the one that takes the fewest turns on average, or with rounds scores the
    most. A given one must be as for :func:`evaluate`. :ref:`The manual <solitaire-limits>` has the
    limits.

    >>> round(solitaire().mean, 3), round(solitaire(PIG, HoldAt(20)).mean, 3)
    (12.545, 12.637)
    """
    rules = _check_size(checks.instance("rules", rules, Rules).replace(max_players=1))
    tracer = None if policy is None else PolicyTracer(policy, rules)
    plan_of = tracer.plan if tracer else best_play(rules).plan
    chances: defaultdict[int, float] = defaultdict(float)
    if rules.rounds or _mean_turns(rules, plan_of) <= _MAX_MEAN_TURNS:
        for turns, state, chance in turn_by_turn(opening(1, 0, rules), plan_of):
            if state.is_over:
                chances[state.score if rules.rounds else turns] += chance
    if tracer:
        tracer.confirm()
    if sum(chances.values()) < 1 - 1e-9:
        raise _too_long(rules, tracer)
    mean = sum([number * chance for number, chance in chances.items()])
    best = BestAlone() if policy is None else policy
    return Solitaire(mean, dict(sorted(chances.items())), best)


def _check_size(rules: Rules) -> Rules:
    what, most = ("rounds", _MAX_ROUNDS) if rules.rounds else ("points", MAX_TARGET)
    if (size := rules.rounds or rules.target) > most:
        raise SetupError(
            f"solitaire takes at most {most} {what}, not {size:,}: use Expert to play"
        )
    return rules


def _too_long(rules: Rules, tracer: PolicyTracer | None) -> Exception:
    fault = (
        f"may never get to {rules.target}, or takes too long to work out "
        f"(the limit is {_MAX_MEAN_TURNS} turns on average): lower the target, or"
    )
    if tracer:
        return TurnLimitError(
            f"{tracer.name} {fault} see that it can bank from every score"
        )
    return SetupError(
        f"under these rules even the best play {fault} let more throws score"
    )


def _mean_turns(rules: Rules, plan_of: Callable[[State], Plan]) -> float:
    """Return the mean length of a game to the target: infinite, if it may never end."""
    plans, reached = {}, {0}
    for score in range(rules.target):
        if score in reached:
            plans[score] = plan = plan_of(State((score,), rules=rules))
            reached.update([score + points for points, chance in plan.banks if chance])
    known: dict[int, _Turns] = {}
    for score, plan in reversed(plans.items()):
        known[score] = _turns_from(score, plan, known)
    return _turns_from_zero(known)


def _turns_from(score: int, plan: Plan, known: dict[int, _Turns]) -> _Turns:
    """Work a score out from the higher ones. Those that are not `known` are past the target."""
    turns, wipe, moves = 1.0, plan.wipe, plan.wipe
    for points, chance in plan.banks:
        if chance:
            later, wiped = known.get(score + points, (0.0, 0.0))
            turns, wipe, moves = (
                turns + chance * later,
                wipe + chance * wiped,
                moves + chance,
            )
    return (turns / moves, wipe / moves) if moves else (inf, 0.0)


def _turns_from_zero(known: dict[int, _Turns]) -> float:
    turns, wipe = known[0]
    return turns / (1 - wipe) if wipe < 1 else inf


@attrs.frozen(repr=False)
class BestAlone:
    """The best play with one seat, under whatever rules the state has."""

    def __call__(self, state: State, /) -> Action:
        if len(checks.instance("state", state, State).scores) > 1:
            raise SetupError(
                f"the best solitaire policy plays alone, not with {len(state.scores)} seats: "
                "use rules with max_players=1, or Expert"
            )
        return (
            best_action(best_play(state.rules).values(state))
            if state.can_hold
            else ROLL
        )

    def __repr__(self) -> str:
        return "solitaire().policy"


class _BestPlay:
    """What each score is worth between turns, and the best turn from it.

    With rounds, the worth is the expected final score. With a target it falls from 1 with the
    turns still to come, as a sweep expects a share.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, self._throws = _check_size(rules), Throws(rules)
        self._graphs: dict[int, TurnGraph] = {}
        self._swept: dict[tuple[int, int], SweptGraph] = {}
        self._worths: dict[int, float] = {}
        self._ahead = ceil(2 * break_even(rules)) + 1
        self._are_turns_alike = bool(rules.rounds) and not (
            rules.house_rules or chance_of(rules.dice, WIPE)
        )
        most = max(1, _MAX_POINTS // self._ahead)
        if not rules.rounds:
            self._solve_for_target()
        elif not all(map(is_built_in, rules.house_rules)):
            raise SetupError(
                "the best play alone over fixed rounds is not known under a house rule of your "
                "own, which may give a prize at any turn total: give a policy, such as Expert()"
            )
        elif rules.rounds > most and not self._are_turns_alike:
            raise SetupError(
                f"with wipes or house rules and these dice, the best play alone is known for at "
                f"most {most} rounds, not {rules.rounds}: give a policy, such as Expert()"
            )

    def plan(self, start: State) -> Plan:
        key = (0, 1) if self._are_turns_alike else (start.score, start.rounds_left or 0)
        return self._best_turn(*key).plan()

    def values(self, state: State) -> dict[Action, float]:
        """Return the worth of each legal action."""
        score, left, total = state.score, state.rounds_left or 0, state.turn_total
        roll = self._best_turn(score, left).roll_value(
            total, state.last_throw, state.can_hold
        )
        if roll is None:  # The best turn has no need to come this way.
            graph = TurnGraph(self._throws, score, self._throws.position_of(state))
            roll = self._sweep(graph, 0, score, left).share
        hold = {HOLD: self._worth(score + total, left - 1)} if state.can_hold else {}
        return {ROLL: roll, **hold}

    def _worth(self, score: int, left: int) -> float:
        """Return the worth of a score, with this many rounds to go if there are rounds."""
        if not self._rules.rounds:
            return self._worths.get(score, 1.0)
        if left and self._are_turns_alike:
            return score + left * self._best_turn(0, 1).share
        return self._best_turn(score, left).share if left else score

    def _best_turn(self, score: int, left: int) -> SweptGraph:
        if (score, left) not in self._swept:
            self._swept[score, left] = self._new_turn(score, left)
        return self._swept[score, left]

    def _new_turn(self, score: int, left: int) -> SweptGraph:
        on = (
            score if self._rules.house_rules else 0
        )  # Only a house rule can read the score.
        if on not in self._graphs:
            self._graphs[on] = TurnGraph(
                self._throws, on, self._throws.position(0, None, False)
            )
        return self._sweep(self._graphs[on], score - on, score, left)

    def _sweep(self, graph: TurnGraph, shift: int, score: int, left: int) -> SweptGraph:
        """Find the best play on this score, in a graph that was made for one lower by `shift`."""
        worth = partial(self._worth, left=left - 1)
        bust, wipe, ahead = worth(score), worth(0), self._ahead
        if not left:
            return graph.sweep(
                lambda end: worth(end + shift), bust, wipe, self._rules.target - score
            )
        # A score has no bound, so look further until the best play holds before it has to.
        while ahead <= MAX_POINTS_AHEAD:
            part = graph.part(ahead)
            swept = SweptGraph(
                graph, part, bust, wipe, [worth(score + n) for _, n in part.banks]
            )
            if (
                sum([p for (how, _), p in swept.endings()[0] if how == "edge"])
                < _ROUNDING
            ):
                return swept
            ahead *= 2
        raise SetupError(
            f"under these rules a turn can be worth playing on for over {ahead // 4:,} points, "
            "which is too far to work out: give a policy, such as Expert()"
        )

    def _solve_for_target(self) -> None:
        """Improve the plans from the top score down. A wipe starts as a guess, and improves too."""
        worths, start = self._worths, 0.0
        for _ in range(100):
            known: dict[int, _Turns] = {}
            for score in reversed(range(self._rules.target)):
                worths[0] = 1 - start / _HOPELESS
                worths.setdefault(score, worths.get(score + 1, 1.0))
                least, known[score] = _HOPELESS, (_HOPELESS, 0.0)
                for tries in range(100):
                    turns, wipe = _turns_from(
                        score, self._new_turn(score, 0).plan(), known
                    )
                    if turns + wipe * start < least - _ROUNDING:
                        least, known[score] = turns + wipe * start, (turns, wipe)
                    elif tries:
                        break
                    worths[score] = 1 - least / _HOPELESS
            guess, start = start, min(_turns_from_zero(known), _HOPELESS)
            if not self._throws.has_wiped or abs(start - guess) <= _ROUNDING * start:
                break
        if start > _MAX_MEAN_TURNS:
            raise _too_long(self._rules, None)


best_play = lru_cache(maxsize=4)(_BestPlay)


def as_ratios(
    values: dict[Action, float], rules: Rules, most: float = _HOPELESS
) -> dict[Action, float]:
    """Turn a lone player's worths into 1 for the best action, and less for the other.

    With a target, a worth of 0 stands for the `most` turns.
    """
    if not rules.rounds:
        values = {
            action: 1 / (1 + (1 - worth) * most) for action, worth in values.items()
        }
    best = max(values.values())
    return {action: value / best if best else 1.0 for action, value in values.items()}
