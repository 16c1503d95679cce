"""Playing alone: the best way to do it, and how any policy fares."""

from collections import defaultdict
from functools import cache, lru_cache, partial
from math import ceil, inf

import attrs

from .._game.protocols import Policy
from .._judging.races import break_even
from .._rules import checks
from .._rules.enums import HOLD, ROLL, WIPE, Action
from .._rules.errors import SetupError, TurnLimitError
from .._rules.rules import PIG, Rules, is_built_in
from .._rules.state import State, opening
from .._solving.chain import turn_by_turn
from .._solving.graph import MAX_POINTS_AHEAD, SweptGraph, TurnGraph
from .._solving.throws import Throws
from .._solving.tracer import PolicyTracer
from .._solving.turn import MAX_TARGET, Plan, best_action, chance_of

_MAX_ROUNDS = 100
_MAX_MEAN_TURNS = 300
# Where the score matters to a turn, this limits the rounds times the points that a
# sweep looks ahead.
_MAX_POINTS = 1000
# The turns that a score counts as, if a game from it may never end.
_HOPELESS = 10_000.0
_ROUNDING = 1e-12

_Turns = tuple[float, float]
"""The mean turns from a score to the target or a wipe, and the chance of the wipe."""


@attrs.frozen(repr=False)
class Solitaire:
    """How a game goes for a player who is alone. Get one from :func:`solitaire`."""

    mean: float
    """The expected turns to bank the target, or with rounds the expected score."""
    chances: dict[int, float] = attrs.field(hash=False)
    """The chance of each such number, rising, unless it has next to none."""
    policy: Policy
    """The policy that was given, or else the best one, which plays only alone."""

    def __repr__(self) -> str:
        return f"<Solitaire: mean {self.mean:.4f}>"


def solitaire(rules: Rules = PIG, policy: Policy | None = None) -> Solitaire:
    """Work out exactly how a policy fares alone, as if the rules had one seat.

    With no policy, find the one that takes the fewest turns on average, or with rounds
    scores the most. A given one must be as for :func:`evaluate`.
    :ref:`The manual <solitaire-limits>` has the limits.

    >>> round(solitaire().mean, 3), round(solitaire(PIG, HoldAt(20)).mean, 3)
    (12.545, 12.637)
    """
    rules = _check_size(checks.instance("rules", rules, Rules).replace(max_players=1))
    tracer = None if policy is None else PolicyTracer(policy, rules)
    plan_of = tracer.plan if tracer else best_play(rules).plan
    chances: defaultdict[int, float] = defaultdict(float)
    mean_turns = 0.0
    for turns, state, chance in turn_by_turn(opening(1, 0, rules), plan_of):
        if state.is_over:
            chances[state.score if rules.rounds else turns] += chance
        else:
            mean_turns += chance
            if mean_turns > _MAX_MEAN_TURNS:
                break
    if tracer:
        tracer.confirm()
    if mean_turns > _MAX_MEAN_TURNS or sum(chances.values()) < 1 - 1e-9:
        raise _too_long(rules, tracer)
    mean = sum([number * chance for number, chance in chances.items()])
    if policy is None:
        policy = BestAlone()
    return Solitaire(mean, dict(sorted(chances.items())), policy)


def _check_size(rules: Rules) -> Rules:
    what, most = ("rounds", _MAX_ROUNDS) if rules.rounds else ("points", MAX_TARGET)
    size = rules.rounds or rules.target
    if size > most:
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


@attrs.frozen(repr=False)
class BestAlone:
    """The best play with one seat, under whatever rules the state has."""

    def __call__(self, state: State, /) -> Action:
        seats = len(checks.instance("state", state, State).scores)
        if seats > 1:
            raise SetupError(
                f"the best solitaire policy plays alone, not with {seats} seats: "
                "use rules with max_players=1, or Expert"
            )
        if not state.can_hold:
            return ROLL
        return best_action(best_play(state.rules).values(state))

    def __repr__(self) -> str:
        return "solitaire().policy"


class _BestPlay:
    """What each score is worth between turns, and the best turn from it.

    With rounds, the worth is the expected final score. With a target, it is 1 less a
    little for each turn still to come, since a sweep expects a share. `left` is the
    rounds that are left, or 0 under rules with a target.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = _check_size(rules)
        self._throws = Throws(rules)
        self._graph_on = cache(partial(TurnGraph, self._throws))
        self._best_turn = cache(self._new_turn)
        self._worths: dict[int, float] = {}
        self._ahead = ceil(2 * break_even(rules)) + 1
        does_score_matter = rules.house_rules or chance_of(rules.dice, WIPE)
        self._are_turns_alike = rules.rounds and not does_score_matter
        most = max(1, _MAX_POINTS // self._ahead)
        if not rules.rounds:
            self._solve_for_target()
        elif not all(map(is_built_in, rules.house_rules)):
            raise SetupError(
                "the best play alone over fixed rounds is not known under a house rule "
                "of your own, which may give a prize at any turn total: give a policy, "
                "such as Expert()"
            )
        elif rules.rounds > most and does_score_matter:
            raise SetupError(
                "with wipes or house rules and these dice, the best play alone is "
                f"known for at most {most} rounds, not {rules.rounds}: give a policy, "
                "such as Expert()"
            )

    def plan(self, start: State) -> Plan:
        if self._are_turns_alike:
            return self._best_turn(0, 1).plan()
        return self._best_turn(start.score, start.rounds_left or 0).plan()

    def values(self, state: State) -> dict[Action, float]:
        """Return the worth of each legal action."""
        left = state.rounds_left or 0
        turn = self._best_turn(state.score, left)
        roll = turn.roll_value(state.turn_total, state.last_throw, state.can_hold)
        if roll is None:  # The best turn has no need to come this way.
            position = self._throws.position_of(state)
            graph = TurnGraph(self._throws, state.score, position)
            roll = self._sweep(graph, state.score, left).share
        values = {ROLL: roll}
        if state.can_hold:
            values[HOLD] = self._worth(state.score + state.turn_total, left - 1)
        return values

    def _worth(self, score: int, left: int) -> float:
        if not self._rules.rounds:
            return self._worths.get(score, 1.0)
        if not left:
            return score
        if self._are_turns_alike:
            return score + left * self._best_turn(0, 1).share
        return self._best_turn(score, left).share

    def _new_turn(self, score: int, left: int) -> SweptGraph:
        # Only a house rule can read the score, so without any, one graph serves all.
        graph = self._graph_on(score if self._rules.house_rules else 0)
        return self._sweep(graph, score, left)

    def _sweep(self, graph: TurnGraph, score: int, left: int) -> SweptGraph:
        worth = partial(self._worth, left=left - 1)
        bust = worth(score)
        wipe = worth(0)
        if not left:
            return graph.sweep(worth, score, bust, wipe, self._rules.target - score)
        # A score has no bound, so look further until the best play holds by choice.
        ahead = self._ahead
        while ahead <= MAX_POINTS_AHEAD:
            part = graph.part(ahead)
            worths = [worth(score + points) for _, points in part.banks]
            turn = SweptGraph(graph, part, bust, wipe, worths)
            banks, _, _ = turn.endings()
            if sum([chance for (how, _), chance in banks if how == "edge"]) < _ROUNDING:
                return turn
            ahead *= 2
        raise SetupError(
            f"under these rules a turn can be worth playing on for over {ahead // 4:,} "
            "points, which is too far to work out: give a policy, such as Expert()"
        )

    def _solve_for_target(self) -> None:
        """Find each score's worth, from the top down.

        The turns that it takes after a wipe start as a guess, which each pass improves.
        """
        from_zero = 0.0
        for _ in range(100):
            guess = from_zero
            self._worths[0] = 1 - guess / _HOPELESS
            known: dict[int, _Turns] = {}
            for score in reversed(range(self._rules.target)):
                known[score] = self._fewest_turns(score, known, guess)
            turns, wipe = known[0]
            from_zero = min(turns / (1 - wipe), _HOPELESS) if wipe < 1 else _HOPELESS
            is_settled = abs(from_zero - guess) <= _ROUNDING * from_zero
            if is_settled or not self._throws.has_wiped:
                break
        if from_zero > _MAX_MEAN_TURNS:
            raise _too_long(self._rules, None)

    def _fewest_turns(
        self, score: int, known: dict[int, _Turns], after_wipe: float
    ) -> _Turns:
        """Improve a score's plan, and its worth, until neither gets better."""
        self._worths.setdefault(score, self._worth(score + 1, 0))
        best = _HOPELESS, 0.0
        fewest = _HOPELESS
        for attempt in range(100):
            turns, wipe = _turns_from(score, self._new_turn(score, 0).plan(), known)
            if turns + wipe * after_wipe < fewest - _ROUNDING:
                best = turns, wipe
                fewest = turns + wipe * after_wipe
            elif attempt:
                break
            self._worths[score] = 1 - fewest / _HOPELESS
        return best


best_play = lru_cache(maxsize=4)(_BestPlay)


def _turns_from(score: int, plan: Plan, known: dict[int, _Turns]) -> _Turns:
    """Work a score out from the higher ones. One that is not `known` has finished."""
    turns = 1.0
    wipe = moves = plan.wipe
    for points, chance in plan.banks:
        later_turns, later_wipe = known.get(score + points, (0.0, 0.0))
        turns += chance * later_turns
        wipe += chance * later_wipe
        moves += chance
    return (turns / moves, wipe / moves) if moves else (inf, 0.0)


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
