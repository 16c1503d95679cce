import pickle
import random
from collections import Counter
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import pytest
from helpers import FORCING
from hypothesis import given

import pigcore
from pigcore import (
    BIG_PIG,
    PASS_THE_PIGS,
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    VARIANTS,
    Dice,
    OutOfTurnError,
    PigError,
    SetupError,
    Throw,
    UnknownThrowError,
)
from pigcore.testing import strategies

PAIRS = list(product(range(1, 7), repeat=2))
BUST = Throw([0], effect="bust")


def table(rules):
    return [(t.faces, t.points, t.effect, t.weight) for t in rules.dice.throws]


def fixed(number):
    return SimpleNamespace(random=lambda: number)


def test_pig_is_one_die_on_which_1_busts():
    assert table(PIG) == [((1,), 0, "bust", 1)] + [
        ((n,), n, "score", 1) for n in range(2, 7)
    ]
    assert [t.points for t in Dice.single(4, bust=3).throws] == [1, 2, 0, 4]


@pytest.mark.parametrize(("place", "faces"), list(enumerate(PAIRS)))
def test_each_throw_of_two_dice_follows_the_rules_in_words(place, faces):
    ones, is_double, total = faces.count(1), faces[0] == faces[1], sum(faces)
    two_dice = [(total, "score"), (0, "bust"), (0, "wipe")][ones]
    big = [(total * 2 if is_double else total, "score"), (0, "bust"), (25, "score")][
        ones
    ]
    forcing = (total, "force") if is_double and not ones else two_dice
    for rules, outcome in (
        (TWO_DICE_PIG, two_dice),
        (BIG_PIG, big),
        (FORCING, forcing),
    ):
        assert len(table(rules)) == 36
        assert table(rules)[place] == (faces, *outcome, 1)


def test_each_throw_of_pass_the_pigs_follows_the_rules_in_words():
    counts = {"dot": 3607, "plain": 4180, "razorback": 2674, "trotter": 1057}
    counts |= {"snouter": 363, "jowler": 73}
    alone = {
        "dot": 0,
        "plain": 0,
        "razorback": 5,
        "trotter": 5,
        "snouter": 10,
        "jowler": 15,
    }
    double = {
        "dot": 1,
        "plain": 1,
        "razorback": 20,
        "trotter": 20,
        "snouter": 40,
        "jowler": 60,
    }
    expected = []
    for a, b in product(counts, repeat=2):
        outcome = (double[a] if a == b else alone[a] + alone[b], "score")
        outcome = (0, "bust") if {a, b} == {"dot", "plain"} else outcome
        expected.append(((a, b), *outcome, counts[a] * counts[b]))
    assert table(PASS_THE_PIGS) == [*expected, (("oinker",), 0, "wipe", 549_884)]
    assert PASS_THE_PIGS.dice.chances[-1][1] == pytest.approx(23 / 6000, rel=1e-6)


def test_piglet_is_a_coin():
    assert table(PIGLET) == [(("tails",), 0, "bust", 1), (("heads",), 1, "score", 1)]


def test_the_presets_have_their_published_targets_and_endings():
    assert {
        name: (rules.target, rules.ending, rules.ties)
        for name, rules in VARIANTS.items()
    } == {
        "pig": (100, "finish-round", "shared"),
        "two-dice": (100, "finish-round", "shared"),
        "big-pig": (100, "finish-round", "shared"),
        "pass-the-pigs": (100, "first-to-target", "shared"),
        "piglet": (10, "first-to-target", "shared"),
    }
    with pytest.raises(TypeError):
        VARIANTS["mine"] = PIG


@given(strategies.rules())
def test_a_draw_is_mapped_through_the_cumulative_weights_in_table_order(rules):
    dice, below = rules.dice, 0
    total = sum(throw.weight for throw in dice.throws)
    for throw, chance in dice.chances:
        assert chance == float(Fraction(throw.weight, total))
        assert dice.draw(fixed((below + 1e-4) / total)) is throw
        below += throw.weight
        assert dice.draw(fixed((below - 1e-4) / total)) is throw
    assert dice.draw(fixed(0.0)) is dice.throws[0]
    assert dice.draw(fixed(1 - 2**-53)) is dice.throws[-1]
    assert pickle.loads(pickle.dumps(rules)) in {rules}


@pytest.mark.parametrize("name", VARIANTS)
def test_draws_follow_the_weights(name):
    dice, rng, draws = VARIANTS[name].dice, random.Random(1), 60_000
    seen = Counter(dice.draw(rng).faces for _ in range(draws))
    for throw, chance in dice.chances:
        assert abs(seen[throw.faces] - draws * chance) < 4 * (draws * chance) ** 0.5


@pytest.mark.parametrize("draw", [1.0, -0.1, float("nan"), float("inf"), None, "0.5"])
def test_a_draw_outside_the_unit_interval_is_refused(draw):
    with pytest.raises(SetupError, match=r"\[0, 1\)"):
        PIG.dice.draw(fixed(draw))


@pytest.mark.parametrize(
    ("rules", "text", "faces"),
    [
        (PIG, "4", (4,)),
        (PIG, " 4\r\n", (4,)),
        *[
            (BIG_PIG, text, (3, 5))
            for text in ("3 5", "3,5", "3-5", "3, 5", "3 - 5", "3+5", "3\t5")
        ],
        (BIG_PIG, "5 3", (5, 3)),
        (PASS_THE_PIGS, " Snouter+dot ", ("snouter", "dot")),
        (PASS_THE_PIGS, "sider", ("dot", "dot")),
        (PASS_THE_PIGS, "Pig-Out", ("dot", "plain")),
        (PASS_THE_PIGS, "double jowler", ("jowler", "jowler")),
        (PASS_THE_PIGS, "OINKER", ("oinker",)),
        *[
            (BIG_PIG, text, (3, 5))
            for text in ("3 and 5", "3/5", "３　５", "３，５", "3 & 5")
        ],
        (BIG_PIG, "double 4", (4, 4)),
        (BIG_PIG, "Snake eyes!", (1, 1)),
        (PASS_THE_PIGS, "razorback", ("razorback", "dot")),
        (PASS_THE_PIGS, "Leaning Jowler", ("jowler", "dot")),
        (PASS_THE_PIGS, "double leaning jowler", ("jowler", "jowler")),
        (PASS_THE_PIGS, "sider and trotter", ("trotter", "dot")),
        (PASS_THE_PIGS, "trotter and snouter", ("trotter", "snouter")),
        (PASS_THE_PIGS, "mixed combo: trotter, snouter", ("trotter", "snouter")),
        (PASS_THE_PIGS, "pigout", ("dot", "plain")),
        (PASS_THE_PIGS, "Makin’ Bacon", ("oinker",)),
        (PIGLET, "Heads", ("heads",)),
    ],
)
def test_throws_are_read_as_people_type_them(rules, text, faces):
    assert rules.dice.parse(text).faces == faces


def test_typed_faces_may_be_negative_or_in_another_order_but_not_ambiguous():
    dice = Dice([BUST, Throw([-1], 1), Throw([1], 2), Throw([2, 3], 5)])
    assert [dice.parse(text).points for text in ("-1", "1", "3 2")] == [1, 2, 5]
    dice = Dice([BUST, Throw([1], 1, name="small"), Throw([2], 2, name="small")])
    with pytest.raises(UnknownThrowError, match="could mean"):
        dice.parse("small")


@pytest.mark.parametrize("text", ["", "7", "-4", "4.0", "3 5", "four", "\x1b[2J"])
def test_other_text_is_refused_with_an_example(text):
    with pytest.raises(
        UnknownThrowError, match=r"like 4 \(faces: 1, 2, 3, 4, 5, 6\)"
    ) as caught:
        PIG.dice.parse(text)
    assert str(caught.value).isprintable()


@pytest.mark.parametrize(
    "text", ["dot", "plain", "mixed combo", "double", "piggyback", "side"]
)
def test_a_call_that_leaves_the_points_open_is_not_guessed(text):
    with pytest.raises(UnknownThrowError):
        PASS_THE_PIGS.dice.parse(text)


def test_two_numbers_are_never_read_as_one():
    with pytest.raises(UnknownThrowError):
        Dice.single(100).parse("3 5")


@pytest.mark.parametrize("faces", [(), (7,), (True,), (2.0,), ("2",), ([2],), (2, 3)])
def test_find_takes_only_faces_of_the_table(faces):
    with pytest.raises(UnknownThrowError) as caught:
        Dice.single(6).find(*faces)
    assert caught.value.faces == faces


def test_an_error_stays_short_for_a_large_table():
    with pytest.raises(UnknownThrowError, match=r"10, \.\.\., 10000\)$"):
        Dice.single(10_000).find(0)


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: Throw([], 1), "at least one face"),
        (lambda: Throw("six", 6), "list or a tuple"),
        (lambda: Throw([1.5], 1), "1.5"),
        (lambda: Throw([" "], 1), "blank"),
        (lambda: Throw([1]), "scores 0"),
        (lambda: Throw([1], -1), "-1"),
        (lambda: Throw([1], 1, "wipe"), "must be 0"),
        (
            lambda: Dice([Throw([1], 1, "bust"), Throw([2], 2)]),
            r"must be 0.*Consolation\(1\)",
        ),
        (lambda: Throw([1], 1, "lose"), "score, force, bust, wipe"),
        (lambda: Throw([1], 1, weight=0), "weight"),
        (lambda: Throw([1], 1, weight=0.5), "weight"),
        (lambda: Throw([1], 1, name="a\nb"), "control"),
        (lambda: Dice([BUST]), "SCORE"),
        (lambda: Dice([BUST, Throw([1], 1, "force")]), "SCORE"),
        (lambda: Dice([Throw([1], 1)]), "BUST"),
        (lambda: Dice([BUST, Throw([0], 1)]), "twice"),
        (lambda: Dice([1, 2]), "Throw"),
        (lambda: Dice(Throw([n], 1) for n in range(10**12)), "10,000"),
        (lambda: Dice.single(1), "sides"),
        (lambda: Dice.single(10**9), "sides"),
        (lambda: Dice.single(6, bust=7), "bust"),
    ],
)
def test_a_bad_table_is_refused_with_the_reason(make, says):
    with pytest.raises(SetupError, match=says):
        make()


def test_a_throw_reads_well():
    assert str(PASS_THE_PIGS.dice.parse("sider")) == "dot and dot (sider)"
    assert repr(BUST) == "Throw((0,), effect=Effect.BUST)"


def test_every_error_is_a_pig_error_that_pickles_with_its_fields():
    details = {OutOfTurnError: ("Bo", "Ann"), UnknownThrowError: ((7,),)}
    kinds = [
        getattr(pigcore, name) for name in pigcore.__all__ if name.endswith("Error")
    ]
    assert len(kinds) == 11
    for kind in kinds:
        error = kind("why", *details.get(kind, ()))
        twin = pickle.loads(pickle.dumps(error))
        assert isinstance(twin, PigError)
        assert (type(twin), str(twin), vars(twin)) == (kind, "why", vars(error))
    assert issubclass(SetupError, ValueError)
