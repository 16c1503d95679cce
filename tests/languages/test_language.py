"""A user's own language."""

import copy
import pickle

import pytest

from pigcore import PIGLET, Consolation, PigGame, Rules, SetupError
from pigcore.languages import LANGUAGES, Language, describe

POLISH = LANGUAGES["pl"]


def test_what_a_language_lacks_is_said_in_english_with_english_plurals():
    messages = {"event.held": "{player} marque {banked} {banked:point|points}."}
    french = Language(
        "fr", messages, plural=lambda n: int(n > 2), words={"heads": "face"}
    )
    game = PigGame(["Ada", "Bo"], PIGLET, first="Ada")
    assert [describe(event, french) for event in game.roll("heads") + game.hold()] == [
        "Ada throws face, for a turn total of 1.",
        "Ada marque 1 point.",
        "Round 1: Bo is up.",
    ]
    assert "banks 2 points." in describe(Rules(house_rules=[Consolation(2)]), french)


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ({"event.hold": "."}, "no message 'event.hold': the nearest is 'event.held'"),
        (
            {"event.held": "{points}"},
            "no field 'points': choose from player, banked, score",
        ),
        ({"event.held": "{}"}, "no field ''"),
        ({"event.held": "{player.upper}"}, "no field 'player.upper'"),
        ({"event.undone": "{player}"}, "it takes none"),
        ({"event.held": "{player"}, "pair its braces"),
        ({"event.held": "{player:a|b|c}"}, "player is no count"),
        ({"event.held": "{banked:a|b}"}, "with 3 plural forms"),
        ({"event.held": "{banked:s}"}, "with 3 plural forms"),
        ({"event.held": "{banked!r:a|b|c}"}, "with 3 plural forms"),
        ({"event.held": "{banked:{oops}|b|c}"}, "with 3 plural forms"),
        ({"event.held": None}, "'event.held': None"),
        (["event.held"], "must be a dict"),
    ],
)
def test_a_faulty_message_is_refused_as_the_language_is_made(messages, complaint):
    with pytest.raises(SetupError, match=complaint):
        Language("pl", messages, plural=POLISH.plural)


@pytest.mark.parametrize(
    "plural", [None, lambda n: "one", lambda n: n != 1, lambda n: -1]
)
def test_a_faulty_plural_rule_is_refused(plural):
    for messages in ({}, LANGUAGES["en"].messages):
        with pytest.raises(SetupError, match="plural must"):
            Language("xx", messages, plural=plural)


def test_missing_lists_what_would_be_said_in_english_and_so_shows_a_misspelt_word():
    messages = {
        key: text for key, text in POLISH.messages.items() if key != "event.held"
    }
    words = {key.replace("heads", "head"): word for key, word in POLISH.words.items()}
    gappy = Language("pl", messages, plural=POLISH.plural, words=words)
    assert gappy.missing == ("event.held", "heads")


def test_fill_formats_as_python_does_with_plurals_and_lists():
    template = "{who}: {n:>3} {n:gra|gry|gier}, {share:.0%} {{ok}}"
    filled = POLISH.fill(template, who=("{n}", "%s", "Cy"), n=22, share=0.5)
    assert filled == "{n}, %s i Cy:  22 gry, 50% {ok}"
    assert POLISH.fill("{none}{one}", none=[], one=["Bo"]) == "Bo"
    with pytest.raises(SetupError, match="no form for 5"):
        POLISH.fill("{n:gra|gry}", n=5)


def test_a_language_cannot_be_changed_and_can_be_copied():
    messages = {"event.undone": "Zurück."}
    german = Language("de", messages)
    messages.clear()
    with pytest.raises(TypeError):
        german.messages["event.undone"] = ""
    assert copy.deepcopy(german).messages == {"event.undone": "Zurück."}
    assert describe(PIGLET, pickle.loads(pickle.dumps(POLISH))) == describe(
        PIGLET, "pl"
    )
