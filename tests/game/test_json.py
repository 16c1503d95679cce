"""Rules, states, events and errors, to JSON and back."""

import json
import pickle

import pytest
from helpers import (
    EVERY_EFFECT,
    any_rules,
    error_codes,
    examples,
    mutated,
    own_rules,
    unlucky_13,
)
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    Bot,
    Consolation,
    ExactTarget,
    GameOverError,
    HoldAt,
    IllegalMoveError,
    MinimumHold,
    PigError,
    PigGame,
    PolicyError,
    RandomPolicy,
    Record,
    RecordError,
    RollOff,
    Rules,
    SetupError,
    State,
    TurnLimitError,
    TwiceInARow,
    error_from_dict,
    event_from_dict,
    load_policy,
)

CODES = error_codes()


def sent(thing):
    return json.loads(json.dumps(thing.to_dict(), allow_nan=False))


@st.composite
def games(draw):
    """Every event of a game with a resignation, a skipped turn and an undo in it."""
    rules = draw(any_rules(highest_target=12))
    bots = [
        Bot("Żółć", RandomPolicy(0.4)),
        Bot("{Bo}", HoldAt(3)),
        Bot("Cy", HoldAt(5)),
    ]
    game, events = PigGame(bots, rules, seed=draw(st.integers(0, 999))), []
    game.subscribe(events.append)
    game.skip_turn()
    for _ in range(40):
        if not game.is_over:
            game.step()
    game.undo()
    for name in game.names[1:]:
        if not game.is_over:
            game.resign(name)
    return rules, events


@given(games())
def test_rules_states_and_events_come_back_equal(game):
    rules, events = game
    assert Rules.from_dict(sent(rules), house_rules=own_rules(rules)) == rules
    for event in events:
        assert State.from_dict(sent(event.state), rules) == event.state
        twin = event_from_dict(sent(event), rules)
        assert (twin, twin.to_dict(), str(twin)) == (event, event.to_dict(), str(event))


def read_or_refuse(read, data):
    try:
        value = read(data)
    except SetupError as error:
        reason = str(error)
    else:
        assert (
            read(json.loads(json.dumps(value.to_dict()))).to_dict().keys()
            == value.to_dict().keys()
        )
        return str(value)
    assert reason.isprintable()
    assert 10 < len(reason) < 1000


@pytest.mark.slow
@examples(300)
@given(games(), st.data())
def test_mutated_data_is_read_or_raises_setup_error(game, data):
    rules, events = game
    event, own = data.draw(st.sampled_from(events)), own_rules(rules)
    for thing, read in [
        (rules, lambda given: Rules.from_dict(given, house_rules=own)),
        (event.state, lambda given: State.from_dict(given, rules)),
        (event, lambda given: event_from_dict(given, rules)),
        (events[-1], lambda given: event_from_dict(given, rules)),
        (data.draw(st.sampled_from(ERRORS)), error_from_dict),
    ]:
        read_or_refuse(read, data.draw(mutated(sent(thing))))


def test_rules_are_read_as_people_type_them():
    typed = {" Variant": "Two_Dice", "TARGET": 50, "max-players": 3, "ties": "Play On"}
    assert Rules.from_dict(typed) == TWO_DICE_PIG.replace(
        target=50, max_players=3, ties="play-on"
    )
    assert (Rules.from_dict({}), Rules.from_dict({"variant": "piglet"})) == (
        PIG,
        PIGLET,
    )
    short = [
        "Two Sixes",
        "minimum: 25",
        "opening:30",
        "consolation",
        "consolation:2",
        "unlucky_13",
    ]
    assert Rules.from_dict(
        {"house_rules": short}, house_rules=[unlucky_13]
    ).house_rules == (
        TwiceInARow(6),
        MinimumHold(25),
        MinimumHold(30, opening_only=True),
        Consolation(1),
        Consolation(2),
        unlucky_13,
    )


def rules_from(**data):
    return lambda: Rules.from_dict(data)


def event_from(rules=PIG, move=lambda game: game.roll(4)[0], **changes):
    return lambda: event_from_dict(sent(move(two())) | changes, rules)


def two(rules=PIG):
    return PigGame(["Ann", "Bo"], rules, first="Ann")


def one_named(name):
    def rule(turn, throw): ...

    rule.__name__ = name
    return rule


SIXES = Rules(house_rules=[TwiceInARow(6)])


@pytest.mark.parametrize(
    ("read", "says"),
    [
        (
            rules_from(traget=50),
            "'traget' is no key of the rules: did you mean \"target\"",
        ),
        (rules_from(colour="red"), "choose one of variant, target"),
        (rules_from(variant="two-dize"), 'did you mean "two-dice"'),
        (rules_from(target=5, Target=6), '"target" is given twice'),
        (rules_from(target="50"), "target must be a whole number"),
        (rules_from(dice=[{"points": 1}]), '"faces" is missing from a throw'),
        (rules_from(house_rules="two-sixes"), "house_rules must be a list"),
        (rules_from(house_rules=["two-six"]), 'did you mean "two-sixes"'),
        (rules_from(house_rules=["minimum"]), "as in minimum:25"),
        (rules_from(house_rules=["two-sixes:3"]), "'points' is no key"),
        (rules_from(house_rules=[{"points": 3}]), '"rule" is missing'),
        (rules_from(house_rules=[7]), "must be an object"),
        (lambda: Rules.from_dict([]), "must be an object"),
        (
            lambda: Rules.from_dict({}, house_rules=["unlucky_13"]),
            "the rules themselves",
        ),
        (Rules(house_rules=[lambda turn, throw: throw]).to_dict, "lambda"),
        (Rules(house_rules=[one_named("a"), one_named("a")]).to_dict, "two different"),
        (
            lambda: State.from_dict({"score": 1, "scroes": [0, 0]}, PIG),
            'did you mean "scores"',
        ),
        (
            lambda: State.from_dict(sent(State((0, 0))), PIGLET),
            '"needed" is 100.*make it 10',
        ),
        (
            lambda: State.from_dict(sent(two(SIXES).roll(6)[0].state), PIG),
            "house rules",
        ),
        (event_from(type="roled"), 'did you mean "rolled"'),
        (event_from(seat=2), '"seat" must be a whole number from 0 to 1'),
        (event_from(turn_total=5), '"turn_total" is 5'),
        (event_from(Rules(dice=EVERY_EFFECT)), '"throw" does not fit'),
        (event_from(move=lambda game: game.skip_turn()[0], score=1), '"score" is 1'),
        (event_from(move=lambda game: game.resign("Bo")[-1], winners=[]), '"winners"'),
        (
            lambda: error_from_dict(sent(ERRORS[0]) | {"code": "duplicate-name"}),
            '"name".*missing',
        ),
    ],
)
def test_bad_data_is_refused_with_the_key_and_the_way_out(read, says):
    with pytest.raises(SetupError, match=says):
        read()


def after(*moves, rules=PIG):
    game = PigGame(["Ann", "Bo", "Cy"], rules, first="Ann")
    for move, *arguments in moves:
        getattr(game, move)(*arguments)
    return game


def fail(error):
    raise error


OWN = Rules(house_rules=[unlucky_13])
MISTAKES = {
    "error": lambda: fail(PigError("why")),
    "bad-setup": lambda: PigGame(["Ann", "Bo"], seed="x"),
    "illegal-move": lambda: two().step(),
    "game-over": lambda: after(("resign", "Ann"), ("resign", "Bo")).roll(),
    "out-of-turn": lambda: two().roll(by="Bo"),
    "must-roll": lambda: two().hold(),
    "stale-move": lambda: two().roll(at=7),
    "bad-throw": lambda: State((0, 0)).roll(object()),
    "bad-policy": lambda: two().act("pass"),
    "turn-limit": lambda: PigGame([Bot(n, HoldAt()) for n in "AB"]).play(max_turns=1),
    "bad-record": lambda: Record.from_json("{"),
    "blank-name": lambda: PigGame(["Ann", " "]),
    "name-too-long": lambda: PigGame(["Ann", "o" * 101]),
    "bad-name": lambda: PigGame(["Ann", "B\no"]),
    "duplicate-name": lambda: PigGame(["Ann", "Ann"]),
    "unknown-player": lambda: two().resign("C\x1by"),
    "too-few-players": lambda: PigGame(["Ann"]),
    "too-many-players": lambda: PigGame(list("ABCDEFG")),
    "bad-target": lambda: Rules(target=0),
    "bad-head-start": lambda: PigGame(["Ann", "Bo"], head_start={"Bo": 100}),
    "house-rule-misfit": lambda: Rules(house_rules=[ExactTarget()]),
    "house-rule-failed": lambda: two(Rules(house_rules=[one_named("mute")])).roll(),
    "missing-house-rule": lambda: Record.from_json(two(OWN).record.to_json()),
    "adapter-failed": lambda: load_policy("pigcore:PIG", adapter=lambda bot: 1 / 0)(
        None
    ),
    "newer-record": lambda: Record.from_json(
        '{"format": "pigcore.game", "version": 99}'
    ),
    "must-roll-again": lambda: after(
        ("roll", 2), rules=Rules(house_rules=[MinimumHold(9)])
    ).hold(),
    "unknown-throw": lambda: two().roll(10**30, float("nan")),
    "ambiguous-throw": lambda: Rules.from_dict(
        {
            "dice": [
                {"faces": [0], "effect": "bust", "name": "x"},
                {"faces": [1], "points": 1, "name": "x"},
            ]
        }
    ).dice.parse("x"),
    "bad-roll-off-throw": lambda: RollOff(2).roll(7),
    "roll-off-over": lambda: RollOff(2).roll(6).roll(1).roll(1),
    "already-resigned": lambda: after(("resign", "Bo")).resign("Bo"),
    "nothing-to-undo": lambda: two().undo(),
}


def error_of(code):
    with pytest.raises(PigError) as caught:
        MISTAKES[code]()
    return caught.value


ERRORS = [error_of(code) for code in MISTAKES]


@pytest.mark.parametrize("code", CODES)
def test_each_mistake_has_its_code_and_details_and_comes_back_as_its_class(code):
    error = error_of(code)
    assert error.code == code
    assert {key: type(value) for key, value in error.details.items()}.items() >= CODES[
        code
    ].items()
    # An adapter's error has a private class, which in JSON goes by its public base.
    kind = SetupError if code == "adapter-failed" else type(error)
    twins = error_from_dict(sent(error)), pickle.loads(pickle.dumps(error))
    assert [*map(type, twins)] == [kind, type(error)]
    for twin in twins:
        assert (str(twin), twin.details) == (str(error), error.details)
        assert twin in {error}
    assert error != str(error)


def test_fields_and_a_code_from_a_later_release_come_back_too():
    late = error_from_dict(sent(error_of("out-of-turn")))
    assert (late.player, late.expected) == ("Bo", "Ann")
    with pytest.raises(IllegalMoveError) as caught:
        two().roll(7)
    assert error_from_dict(sent(caught.value)).faces == (7,)
    future = {
        "type": "game-over-error",
        "code": "new",
        "message": "",
        "details": {"a": [1]},
    }
    assert sent(error_from_dict(future)) == future


@pytest.mark.parametrize(
    "kind", [GameOverError, PolicyError, RecordError, TurnLimitError]
)
def test_a_users_subclass_is_sent_as_the_class_that_pigcore_knows(kind):
    class Mine(kind):
        def __init__(self): ...

    assert type(error_from_dict(sent(Mine()))) is kind


def test_a_users_subclass_of_a_built_in_rule_is_stored_as_a_rule_of_their_own():
    class Kinder(TwiceInARow):
        pass

    kinder = Kinder(6)
    rules = Rules(house_rules=[kinder])
    assert rules.to_dict()["house_rules"] == [{"rule": "own", "name": "Kinder"}]
    assert Rules.from_dict(rules.to_dict(), house_rules=[kinder]) == rules
    assert (
        type(Rules.from_dict({"house_rules": ["two-sixes"]}).house_rules[0])
        is TwiceInARow
    )
