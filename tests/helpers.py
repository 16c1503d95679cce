"""What several test modules share."""

import copy
import importlib
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import attrs
import pytest
from hypothesis import settings
from hypothesis import strategies as st

from pigcore import PIG, Dice, Effect, Ending, Rules, Throw, Ties
from pigcore.analysis import evaluate
from pigcore.testing import strategies

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
FIRST_TO_100 = PIG.replace(ending=Ending.FIRST_TO_TARGET)
FORCING = Rules(dice=Dice.pair(doubles_force=True))
EVERY_EFFECT = Dice(
    [
        Throw(["bust"], effect=Effect.BUST, weight=3),
        Throw(["wipe"], effect=Effect.WIPE),
        Throw(["one"], 1, weight=4),
        Throw(["three"], 3, weight=3),
        Throw(["again"], 2, Effect.FORCE, weight=2, name="once more"),
    ]
)


def needs(module, extra):
    """Import an optional package, or skip."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return importlib.import_module(module)
    except ModuleNotFoundError:
        pytest.skip(
            f'needs {module}: pip install -e ".[{extra}]"', allow_module_level=True
        )


def error_codes():
    """Return each code in the manual's table, with the types of its details."""
    page = (ROOT / "docs" / "saving.rst").read_text("utf-8")
    rows = re.findall(r"^``([a-z-]+)`` +([a-z, ]*?) *[A-Z]", page, re.M)
    types = {"least": int, "most": int, "example": list, "faces": list}
    return {
        code: {name: types.get(name, str) for name in re.findall(r"\w+", details)}
        for code, details in rows
    }


def displayed(value):
    """Return the text and the HTML that IPython shows for a value."""
    shown, _ = needs("IPython.core.formatters", "dev").DisplayFormatter().format(value)
    return shown["text/plain"], shown["text/html"]


def examples(most, **more):
    """Settings for a property test, which tries a quarter without --everything."""
    return settings(max_examples=most * settings.default.max_examples // 100, **more)


def slow_but(quick, cases):
    """Cases for `parametrize`, of which only one runs without --everything."""
    assert quick in cases
    return [
        pytest.param(case, marks=() if case == quick else pytest.mark.slow)
        for case in cases
    ]


def python(*arguments, typed="", cwd=None, **env):
    """Run Python as a real process."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        input=typed,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "LANGUAGE": "en", **env},
        timeout=300,
    )


def pigcore(*arguments, **options):
    return python("-m", "pigcore", *arguments, **options)


def throw(state, *faces):
    """Return the state after one throw of one die for each face."""
    for face in faces:
        state = state.roll(state.rules.dice.find(face))
    return state


def exact_share(policy, rival, rules):
    """Return a policy's share against a rival, over both seats."""
    return (evaluate(policy, rival, rules)[0] + evaluate(rival, policy, rules)[1]) / 2


def kinds(events):
    return [type(event).__name__ for event in events]


@st.composite
def small_rules(draw, highest_target=6):
    """Rules that are small enough to be solved naively, and whose turns end soon."""
    failing = draw(st.sampled_from([["bust"], ["bust"], ["bust", "wipe"], ["wipe"]]))
    scoring = draw(st.sampled_from([["score"], ["score", "score"], ["score", "force"]]))
    throws = [Throw([n], effect=effect, weight=2) for n, effect in enumerate(failing)]
    for n, effect in enumerate(scoring, 2):
        weight = 1 if effect == "force" else draw(st.integers(1, 2))
        throws.append(Throw([n], draw(st.integers(1, 3)), effect, weight))
    return Rules(
        target=draw(st.integers(1, highest_target)),
        dice=Dice(throws),
        ending=draw(st.sampled_from(Ending)),
        ties=draw(st.sampled_from(Ties)),
    )


def is_quick_to_reply_to(rules):
    """Tie-breaks with wipes take `best_response` seconds. Slow tests cover them."""
    has_wipes = any(throw.effect is Effect.WIPE for throw in rules.dice.throws)
    return (
        not has_wipes
        or rules.ties is Ties.SHARED
        or rules.ending is Ending.FIRST_TO_TARGET
    )


WIPES_IN_TIE_BREAKS = [
    Rules(target=3, dice=EVERY_EFFECT, ties="play-on"),
    Rules(target=2, dice=EVERY_EFFECT, ties="play-on", ending="one-more-turn"),
    Rules(
        target=2, dice=Dice([Throw([0], effect="wipe"), Throw([1], 1)]), ties="play-on"
    ),
]


def never_holds(state):
    return "roll"


def quirky(state):
    """A policy that depends on all of the state, takes ties, and sometimes gives up."""
    mix = sum((seat + 2) * score for seat, score in enumerate(state.scores))
    mix += 5 * state.first + 3 * state.current + state.needed + state.is_final_round
    return (
        "hold"
        if state.turn_total > 30 or (mix + 2 * state.turn_total) % 5 < 2
        else "roll"
    )


def unlucky_13(turn, throw):
    return (
        throw.replace(effect="bust") if turn.turn_total + throw.points == 13 else throw
    )


@attrs.frozen
class OddRule:
    """A user's house rule that reads all of the turn, and changes some throws."""

    every: int
    effect: str
    points: int

    def __call__(self, turn, throw):
        before = turn.last_throw.points if turn.last_throw else 7
        if (
            turn.score + 2 * turn.turn_total + 3 * before + throw.points
        ) % self.every != 1:
            return throw
        points = {"wipe": 0, "bust": self.points - 1}.get(self.effect, self.points)
        return throw.replace(effect=self.effect, points=points, name="odd")


@st.composite
def any_rules(draw, highest_target=100):
    """Rules with or without house rules: built-in ones, a user's own, or both."""
    small = (strategies.rules() | strategies.rules(house_rules=True)).filter(
        lambda rules: rules.target <= highest_target
    )
    rules = draw(small)
    odd = st.builds(
        OddRule, st.integers(3, 5), st.sampled_from(Effect), st.integers(1, 3)
    )
    house_rules = draw(
        st.permutations([*rules.house_rules, *draw(st.lists(odd, max_size=1))])
    )
    return rules.replace(house_rules=house_rules)


def own_rules(rules):
    return [rule for rule in rules.house_rules if isinstance(rule, OddRule)]


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 9)
    | st.integers()
    | st.floats()
    | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@st.composite
def mutated(draw, data):
    """JSON data with one value, at any depth, changed or left out."""
    data = holder = copy.deepcopy(data)
    while True:
        key = draw(
            st.sampled_from(
                list(holder) if isinstance(holder, dict) else range(len(holder))
            )
        )
        if not (
            isinstance(holder[key], (dict, list))
            and holder[key]
            and draw(st.integers(0, 5))
        ):
            break
        holder = holder[key]
    if draw(st.integers(0, 4)):
        holder[key] = draw(JUNK)
    else:
        del holder[key]
    return data
