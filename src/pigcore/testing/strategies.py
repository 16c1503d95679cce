"""Hypothesis strategies for rules and states. Needs the extra ``hypothesis``."""

from contextlib import suppress
from random import Random

from .._rules import checks
from .._rules.built_in_rules import Consolation, ExactTarget, MinimumHold, TwiceInARow
from .._rules.dice import Dice, Throw
from .._rules.enums import BUST, FORCE, SCORE, WIPE, Effect, Ending, Ties
from .._rules.errors import SetupError
from .._rules.rules import VARIANTS, HouseRule, Rules
from .._rules.state import State, active_from, opening
from .._support import needs_extra

with needs_extra("hypothesis", __name__):
    from hypothesis import strategies as st

__all__ = ["rules", "states"]

_LONGEST_GAME = 2000


def rules(*, house_rules: bool = False) -> st.SearchStrategy[Rules]:
    """Generate rules: a preset's dice or a small table, and any ending and ties.

    Targets go up to 100. With ``house_rules=True``, each also has one to three built-in
    house rules that fit it.
    """
    plain = st.builds(
        Rules,
        target=st.integers(1, 20) | st.integers(1, 100),
        dice=st.sampled_from([preset.dice for preset in VARIANTS.values()]) | _tables(),
        ending=st.sampled_from(Ending),
        ties=st.sampled_from(Ties),
    )
    if checks.instance("house_rules", house_rules, bool):
        return _with_house_rules(plain)
    return plain


# The argument of `states` hides this function's name.
_any_rules = rules


def states(
    rules: Rules | st.SearchStrategy[Rules] | None = None,
) -> st.SearchStrategy[State]:
    """Generate positions that play can reach, under these rules or any :func:`rules`.

    They are at tables of 2 to 6, or alone under rules for one seat, and include final
    rounds, resignations and finished games. For only those in which a policy is asked,
    add ``.filter(lambda state: state.can_hold)``. For fixed rounds, pass
    ``rules().map(lambda one: one.replace(rounds=5))``.
    """
    if rules is None:
        rules = _any_rules()
    elif not isinstance(rules, st.SearchStrategy):
        rules = st.just(checks.instance("rules", rules, Rules))
    return _reached(rules)


@st.composite
def _tables(draw: st.DrawFn) -> Dice:
    effects = [SCORE, draw(st.sampled_from([BUST, WIPE]))]
    effects += draw(st.lists(st.sampled_from([SCORE, *Effect]), max_size=4))
    throws = []
    for face, effect in enumerate(draw(st.permutations(effects)), 1):
        points = draw(st.integers(1, 8)) if effect in (SCORE, FORCE) else 0
        throws.append(Throw((face,), points, effect, weight=draw(st.integers(1, 4))))
    return Dice(throws)


@st.composite
def _with_house_rules(draw: st.DrawFn, plain: st.SearchStrategy[Rules]) -> Rules:
    chosen = draw(plain)
    scoring = [throw.faces for throw in chosen.dice.throws if throw.points]
    always_fitting: st.SearchStrategy[HouseRule] = st.one_of(
        st.builds(
            lambda faces, effect: TwiceInARow(*faces, effect=effect),
            st.sampled_from(scoring),
            st.sampled_from([WIPE, BUST]),
        ),
        st.builds(
            MinimumHold,
            st.integers(1, min(30, chosen.target)),
            opening_only=st.booleans(),
        ),
        st.builds(Consolation, st.integers(1, 3)),
    )
    house_rules = draw(st.lists(always_fitting, min_size=1, max_size=3))
    if draw(st.booleans()):
        with suppress(SetupError):  # An exact target fits only some rules.
            return chosen.replace(house_rules=[*house_rules[1:], ExactTarget()])
    return chosen.replace(house_rules=house_rules)


@st.composite
def _reached(draw: st.DrawFn, choices: st.SearchStrategy[Rules]) -> State:
    """Play a whole game at random, and pick a position, the last ones more often."""
    chosen = draw(choices)
    players = draw(st.integers(min(2, chosen.max_players), min(6, chosen.max_players)))
    first = draw(st.integers(0, players - 1))
    rng = Random(draw(st.integers(0, 2**32)))
    chance_to_resign = draw(st.sampled_from([0.0, 0.0, 0.02]))
    state = opening(players, first, chosen)
    game = [state]
    while not state.is_over and len(game) < _LONGEST_GAME:
        if rng.random() < chance_to_resign:
            state = state.resign(rng.choice(active_from(state, 0)))
        elif state.can_hold and rng.random() < 0.3:
            state = state.hold()
        else:
            state = state.roll(chosen.dice.draw(rng))
        game.append(state)
    last = len(game) - 1
    return game[draw(st.integers(0, last) | st.integers(max(0, last - 12), last))]
