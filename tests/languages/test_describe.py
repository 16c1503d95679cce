"""What is said, in each built-in language."""

import re
import sys
from dataclasses import dataclass
from functools import partial
from string import Formatter

import attrs
import pytest
from helpers import EVERY_EFFECT, FORCING, error_codes, python

from pigcore import (
    HOUSE_RULES,
    PASS_THE_PIGS,
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    VARIANTS,
    Action,
    Bot,
    Consolation,
    Dice,
    Ending,
    ExactTarget,
    HoldAt,
    MinimumHold,
    MustRollError,
    OutOfTurnError,
    PigError,
    PigGame,
    Rolled,
    Rules,
    SetupError,
    State,
    Throw,
    Ties,
    TwiceInARow,
    UnknownThrowError,
    error_from_dict,
    load_house_rule,
)
from pigcore.analysis import LEVELS, Decision, Expert, review
from pigcore.languages import (
    LANGUAGES,
    Language,
    describe,
    find_language,
    parse_throw,
    title,
)

CODES = error_codes()
ENGLISH = LANGUAGES["en"]
NAMES = ["{0}{player}", "100%s}", "Łucja|{"]
each_language = pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
each_translation = pytest.mark.parametrize(
    "language", [*LANGUAGES.values()][1:], ids=str
)


def własna(turn, throw):
    # A user's rule that names no throw: 13 busts, and a turn's first 4 counts double.
    if turn.turn_total + throw.points == 13:
        return throw.replace(effect="bust")
    return (
        throw.replace(points=8)
        if throw.faces == (4,) and not turn.turn_total
        else throw
    )


def house(*house_rules, **more):
    return Rules(house_rules=house_rules, **more)


EXACT = house(ExactTarget(), target=20, ending="first-to-target")
ODD_THROWS = (
    Throw([0], effect="bust"),
    Throw([1], effect="wipe"),
    Throw([2], 2, "force"),
)
RULES = [
    *VARIANTS.values(),
    FORCING,
    EXACT,
    PIGLET.replace(house_rules=[ExactTarget()]),
    Rules(dice=Dice.single(22, bust=3), ending="one-more-turn"),
    Rules(dice=Dice.single(2), target=1, ties="play-on"),
    Rules(dice=Dice([*ODD_THROWS, *(Throw([n, n], n) for n in range(3, 20))])),
    house(TwiceInARow(6), MinimumHold(25), własna),
    house(
        Consolation(2), TwiceInARow(5, effect="bust"), MinimumHold(9, opening_only=True)
    ),
    house(lambda turn, throw: throw),
]
NO_RACES = [
    house(MinimumHold(25), MinimumHold(30, opening_only=True), rounds=2),
    Rules(max_players=1, rounds=5),
    Rules(max_players=1, target=22),
]


def events_under(rules):
    for seed in range(3):
        bots = [Bot(name, HoldAt(14)) for name in NAMES[: rules.max_players]]
        yield from PigGame(bots, rules, seed=seed).play()


def rare_events():
    game = PigGame(NAMES, TWO_DICE_PIG.replace(target=6), seed=1)
    yield from game.start() + game.roll(1, 1) + game.skip_turn() + game.undo()
    yield from PigGame.resume(game.record).events_since(
        2
    )  # A record forgets whose move it was.
    yield from game.roll(2, 2) + game.skip_turn() + game.resign(game.current_player)
    yield from game.roll(2, 2) + game.resign(game.current_player)
    for ties in Ties:
        level = State((100, 94), current=1, turn_total=6, rules=Rules(ties=ties))
        yield from PigGame.from_state(level, NAMES[:2]).hold()
    yield from PigGame.from_state(
        State((0, 0), turn_total=8, rules=house(własna)), NAMES[:2]
    ).roll(5)


def error_with(code):
    samples = {str: NAMES[0], int: 22, list: ["razorback", "dot"]}
    details = {name: samples[kind] for name, kind in CODES[code].items()}
    return error_from_dict(
        {"type": "pig-error", "code": code, "message": "no matter", "details": details}
    )


MISFITS = {
    "no-such-throw": lambda: PIGLET.replace(house_rules=[TwiceInARow(6)]),
    "throw-ends-turn": lambda: house(TwiceInARow(1)),
    "ending": lambda: house(ExactTarget()),
    "consolation": lambda: EXACT.replace(house_rules=[ExactTarget(), Consolation()]),
    "rounds": lambda: EXACT.replace(rounds=5),
    "target": lambda: EXACT.replace(target=1),
}
CHOICES = [*HOUSE_RULES.values(), *Ending, *Ties, *{rules.dice: 0 for rules in RULES}]
TITLED = [
    *HOUSE_RULES.values(),
    TwiceInARow(6, effect="bust"),
    lambda turn, throw: throw,
]
TITLED += [*VARIANTS.values(), FORCING, Dice.single(8), Dice.single(bust=6)]
TITLED += [*Ending, *Ties, *Action, *LEVELS, "best", "slip", "mistake", "blunder"]

POSITIONS = [  # One for each reason that advice can have.
    State((0, 0)),
    State((0, 0), turn_total=5),
    State((0, 0), turn_total=30),
    State((0, 60), turn_total=21),
    State((0, 90), turn_total=21),
    State((60, 0), turn_total=19),
    State((90, 0), turn_total=10),
    State((90, 99), turn_total=10),
    State((90, 0), turn_total=10, current=0, first=1),
    State((100, 0), turn_total=10, current=1),
    State((0, 0), turn_total=5, rules=Rules(target=100_000, dice=Dice.single(40))),
]


def reviews():
    game = PigGame(NAMES, Rules(rounds=2), first=NAMES[0])
    for face in (2, None, 6, 6, 6, 6, 6, 6, 6, 6, 1):
        game.roll(face) if face else game.hold()
    yield review(game.record)
    game.resign(NAMES[2])
    yield review(game.record)
    hopeless = State((0, 900), turn_total=2, rules=Rules(target=1000))
    game = PigGame.from_state(hopeless, NAMES[:2])
    game.hold()
    yield review(game.record)
    dice = Dice([Throw([1], effect="bust"), Throw([2], 2), Throw([5], 5)])
    game = PigGame(NAMES[:2], EXACT.replace(dice=dice, target=10), first=NAMES[0])
    for face in (2, 5, None, 2, 5, None):  # No throws add up to the 3 that both lack.
        game.roll(face) if face else game.hold()
    yield review(game.record)


def misfit(reason):
    with pytest.raises(SetupError) as caught:
        MISFITS[reason]()
    return caught.value


@pytest.fixture(scope="module")
def things():
    games = RULES + NO_RACES
    events = [
        *rare_events(),
        *(event for rules in games for event in events_under(rules)),
    ]
    throws = [throw for rules in VARIANTS.values() for throw in rules.dice.throws]
    errors = [*map(error_with, CODES), *map(misfit, MISFITS)]
    advice = map(Expert(instant=True).advise, POSITIONS)
    return [*games, *events, *throws, *errors, *advice, *reviews()]


def words_in(text):
    return set(re.findall(r"[^\W\d]{3,}", text.lower()))


def fields_in(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@each_language
def test_a_language_has_every_message_and_each_is_used_and_can_be_filled(
    language, things
):
    marked = {
        key: f"<<{key}>>{template}" for key, template in language.messages.items()
    }
    spy = Language("spy", marked, plural=language.plural)
    said = [describe(thing, spy) for thing in things + CHOICES] + [
        title(t, spy) for t in TITLED
    ]
    used = re.findall("<<(.*?)>>", "".join(said))
    assert language.missing == ()
    assert set(used) == set(language.messages) == set(ENGLISH.messages)


@each_translation
def test_a_translation_leaves_no_field_out(language):
    for key, template in ENGLISH.messages.items():
        assert fields_in(language.messages[key]) == fields_in(template), key


@each_language
def test_a_language_has_every_face_and_name_of_a_throw(language, things):
    throws = [thing.throw if isinstance(thing, Rolled) else thing for thing in things]
    words = {
        word for t in throws if isinstance(t, Throw) for word in (*t.faces, t.name)
    }
    assert {word for word in words if word and isinstance(word, str)} == set(
        language.words
    )


def test_polish_shows_no_english(things):
    english, polish = (
        words_in(" ".join(describe(t, tag) for t in things)) for tag in ("en", "pl")
    )
    in_both_languages = {"adapter", "minimum", "same", "start"}
    assert english & polish == {
        *in_both_languages,
        "własna",
        *words_in(" ".join(NAMES)),
    }


@each_language
def test_names_stay_text(language, things):
    for thing in things:
        names = getattr(thing, "winners", None) or [getattr(thing, "player", None)]
        if type(thing).__name__ != "Undone":
            assert all(
                name in describe(thing, language) for name in filter(None, names)
            )
    assert NAMES[0] in describe(error_with("duplicate-name"), language)


def test_english_is_what_str_says_of_events_and_throws(things):
    three_dice = Throw([1, "two", 3], 6, name="run")
    for thing in [*things, three_dice, *EVERY_EFFECT.throws]:
        if not isinstance(thing, (Rules, PigError)):
            assert describe(thing) == str(thing)


def test_the_sentences_load_without_the_other_languages():
    code = """if True:
        import sys, pigcore
        print(pigcore.PigGame(["Ada", "Bo"], first="Ada").start()[0], end=" ")
        names = [module.rpartition(".")[2] for module in sys.modules]
        print([name for name in names if name.endswith(("english", "languages"))])"""
    assert python("-c", code).stdout == "Ada starts. ['english']\n"


@pytest.mark.parametrize(
    ("form", "counts"),
    [
        ("punkt", [1]),
        ("punkty", [2, 3, 4, 22, 34, 102, 1003]),
        ("punktów", [5, 11, 12, 13, 14, 21, 25, 101, 112, 1014]),
    ],
)
def test_polish_has_three_plural_forms(form, counts):
    for count in counts:
        held = PigGame.from_state(
            State((0, 0), turn_total=count), ["Ala", "Bo"]
        ).hold()[0]
        assert describe(held, "pl") == f"Ala zapisuje {count} {form} i ma {count}."


@pytest.mark.parametrize(
    ("count", "points", "of_points", "rounds"),
    [
        (1, "punkt", "punktu", "zostaje 1 runda"),
        (2, "punkty", "punktów", "zostają 2 rundy"),
        (12, "punktów", "punktów", "zostaje 12 rund"),
        (22, "punkty", "punktów", "zostają 22 rundy"),
    ],
)
def test_a_polish_review_and_hint_have_each_counts_case(
    count, points, of_points, rounds
):
    state = State((20, 45, 7), turn_total=count, rules=Rules(rounds=count))
    move = Decision(0, "Zosia", state, Action.HOLD, Action.ROLL, 0.3, 0.2, 0.052)
    assert describe(attrs.evolve(move, verdict="blunder"), "pl") == (
        f"Poważny błąd: Zosia zapisuje {count} {points} przy stanie 20 do 45 i 7. "
        f"Do końca gry {rounds}. Lepiej rzucać dalej: różnica to 5,2% szans."
    )
    advice = attrs.evolve(Expert(instant=True).advise(state), hold_from=count)
    rolling = describe(attrs.evolve(advice, reason="worth-the-risk"), "pl")
    holding = describe(attrs.evolve(advice, reason="not-worth-the-risk"), "pl")
    assert rolling.endswith(f"aż uzbierasz w tej turze {count} {points}.")
    assert holding.endswith(f"nie warto ryzykować utraty {count} {of_points}.")


def test_polish_has_no_past_tense_that_would_give_a_player_a_gender():
    words = words_in(" ".join(LANGUAGES["pl"].messages.values()))
    assert {word for word in words if re.search("(ł|ła|ły|li|łeś|łaś)$", word)} == {
        *("orzeł", "pozostali", "działa", "jeśli"),  # Heads, the others, it works, if.
    }


# House rules


@pytest.mark.parametrize(
    ("rules", "score", "faces", "english", "polish"),
    [
        (
            house(TwiceInARow(6)),
            40,
            [6, 6],
            "Ada throws 6 (twice in a row). Ada is wiped out, losing 46.",
            "Ada rzuca: 6 (drugi raz z rzędu). Ada traci wszystko: 46 punktów.",
        ),
        (
            house(MinimumHold(25)),
            0,
            [3],
            "Ada throws 3 (under the minimum), for a turn total of 3, "
            "and must throw again.",
            "Ada rzuca: 3 (poniżej minimum). "
            "Suma tury to 3 i trzeba rzucić jeszcze raz.",
        ),
        (
            EXACT,
            15,
            [6],
            "Ada throws 6 (past the target). Ada busts.",
            "Ada rzuca: 6 (ponad cel). Ada ma skuchę.",
        ),
        (
            EXACT,
            15,
            [2, 2],
            "Ada throws 2 (too close to the target). Ada busts, losing 2.",
            "Ada rzuca: 2 (za blisko celu). Ada ma skuchę i traci 2 punkty.",
        ),
        (
            house(Consolation()),
            50,
            [5, 3, 1],
            "Ada throws 1. Ada busts, losing 8. "
            "By a house rule, Ada still banks 1 and has 51.",
            "Ada rzuca: 1. Ada ma skuchę i traci 8 punktów. "
            "Na pocieszenie Ada zapisuje 1 punkt i ma 51.",
        ),
        (
            house(własna),
            0,
            [4],
            "Ada throws 4 (8 points by a house rule), for a turn total of 8.",
            "Ada rzuca: 4 (8 punktów według zasady domowej). Suma tury to 8.",
        ),
        (
            house(własna),
            0,
            [4, 5],
            "Ada throws 5 (house rule). Ada busts, losing 8.",
            "Ada rzuca: 5 (zasada domowa). Ada ma skuchę i traci 8 punktów.",
        ),
        (
            house(lambda turn, throw: throw.replace(effect="bust", name="{pech}")),
            0,
            [5],
            "Ada throws 5 ({pech}). Ada busts.",
            "Ada rzuca: 5 ({pech}). Ada ma skuchę.",
        ),
    ],
)
def test_sentences_give_a_house_rules_cause(rules, score, faces, english, polish):
    game = PigGame.from_state(State((score, 0), rules=rules), ["Ada", "Bo"])
    events = [game.roll(face) for face in faces][-1][:2]
    assert " ".join(map(str, events)) == english
    assert " ".join(describe(event, "pl") for event in events) == polish


@pytest.mark.parametrize(
    ("house_rules", "added"),
    [
        (
            [TwiceInARow(6)],
            "Throw 6 twice in a row in one turn, and you lose your whole score.",
        ),
        (
            [MinimumHold(25)],
            "You cannot hold with a turn total under 25, unless it takes you to "
            "the target.",
        ),
        (
            [ExactTarget()],
            "You must hit 100 exactly: a throw that would take you past it is a "
            "bust. So is one that leaves you less than 2 short of it.",
        ),
        (
            [TwiceInARow(6, effect="bust"), Consolation()],
            "Throw 6 twice in a row in one turn, and you bust. "
            "A bust still banks 1 point.",
        ),
        (
            [Consolation(2), TwiceInARow(6, effect="bust")],
            "A bust still banks 2 points. "
            "Throw 6 twice in a row in one turn, and you bust. "
            "That bust banks nothing.",
        ),
        ([własna], "The house rule własna applies."),
        ([type("Kinder", (Consolation,), {})()], "The house rule Kinder applies."),
    ],
)
def test_built_in_house_rules_are_explained_and_a_users_own_is_named(
    house_rules, added
):
    plain = PIG.replace(ending="first-to-target")
    expected = describe(plain).replace("The first", f"{added} The first")
    assert describe(plain.replace(house_rules=house_rules)) == expected


# Rules


@each_language
def test_rules_that_play_differently_read_differently(language):
    endings = [PIG.replace(ending=ending, target=7) for ending in Ending]
    distinct = [
        *RULES,
        *endings,
        Rules(dice=Dice.single(bust=6)),
        Rules(ties="play-on"),
    ]
    assert len({describe(rules, language) for rules in distinct}) == len(distinct)


def test_a_users_own_dice_are_listed_and_a_long_list_is_cut_short():
    assert (
        "You score 1 for one; 3 for three; 2 for again (once more). "
        "You must throw again after again (once more). "
        "You bust with bust. You lose your whole score with wipe."
    ) in describe(Rules(dice=EVERY_EFFECT))
    many = Dice(
        [Throw([0], effect="bust"), *(Throw([n], 2 * n) for n in range(1, 1000))]
    )
    assert "; 24 for 12; 987 more. You bust with 0." in describe(Rules(dice=many))


def test_the_words_for_the_pigs_give_the_tables_points():
    text, find = describe(PASS_THE_PIGS), PASS_THE_PIGS.dice.find
    five, ten, fifteen = (
        find(face, "dot").points for face in ("trotter", "snouter", "jowler")
    )
    assert f"trotter scores {five}, a snouter {ten} and a jowler {fifteen}," in text


# A settings screen


def test_each_usual_house_rule_is_under_the_commands_word_for_it():
    for word, rule in HOUSE_RULES.items():
        flag = f"{word}:{rule.points}" if hasattr(rule, "points") else word
        data = {"ending": "first-to-target", "house_rules": [flag]}
        assert Rules.from_dict(data).house_rules == (rule,)
    with pytest.raises(
        SetupError, match=", ".join(HOUSE_RULES)
    ):  # It lists all that there are.
        Rules.from_dict({"house_rules": ["?"]})


@each_language
def test_each_choice_has_a_short_title_and_a_description_of_its_own(language):
    titles = [title(thing, language) for thing in TITLED]
    assert len(set(titles)) == len(titles)
    assert max(map(len, titles)) <= 30
    assert len({describe(choice, language) for choice in CHOICES}) == len(CHOICES)


@each_language
def test_a_choice_is_described_as_the_whole_rules_describe_it(language):
    for rules in RULES:
        ties = [] if rules.ending == "first-to-target" else [rules.ties]
        for part in (
            rules.dice,
            *ties,
            *(r for r in rules.house_rules if r != ExactTarget()),
        ):
            assert describe(part, language) in describe(rules, language)


def test_a_level_goes_by_its_name_or_its_policy_and_rules_by_their_dice():
    assert [title(name) for name in LEVELS] == [
        title(policy) for policy in LEVELS.values()
    ]
    assert [title(rules) for rules in RULES] == [title(rules.dice) for rules in RULES]
    assert (title("hard"), title(EXACT), title(FORCING)) == (
        "Hard",
        "Pig",
        "Pig with other dice",
    )


def lucky_seven(turn, throw):
    """
    A turn total of 7 is doubled

    More for the programmer.
    """


def oinker(turn, throw):
    """Pigs may touch."""


@dataclass(frozen=True)
class LuckyNumber:
    number: int

    def __call__(self, turn, throw):
        return throw


@pytest.mark.parametrize(
    ("rule", "label", "sentence"),
    [
        (lucky_seven, "Lucky seven", "A turn total of 7 is doubled."),
        (oinker, "Oinker", "Pigs may touch."),
        (LuckyNumber(7), "Lucky number", "The house rule LuckyNumber applies."),
        (partial(lucky_seven), "House rule", "The house rule partial applies."),
        (lambda turn, throw: throw, "House rule", "Another house rule applies."),
    ],
)
def test_a_users_own_rule_is_described_by_what_its_author_wrote(rule, label, sentence):
    assert (title(rule), describe(rule)) == (label, sentence)
    assert sentence in describe(house(rule))


def test_a_rule_from_a_file_keeps_its_description(tmp_path):
    (tmp_path / "family.py").write_text(
        'def kind(turn, throw):\n    "Be kind."\n    return throw'
    )
    assert describe(load_house_rule(f"{tmp_path / 'family.py'}:kind")) == "Be kind."


def test_a_rules_annotations_may_name_what_only_a_type_checker_imports():
    lazy = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
    scope = {}
    exec(f'{lazy}\ndef kind(turn: NotImported, throw): "Be kind."', scope)
    assert (title(scope["kind"]), describe(scope["kind"])) == ("Kind", "Be kind.")


def test_a_languages_words_for_a_users_rule_come_before_its_docstring():
    german = Language("de", {}, words={"lucky_seven": "Sieben zählt doppelt"})
    assert title(lucky_seven, german) == "Sieben zählt doppelt"
    assert " Sieben zählt doppelt. " in describe(house(lucky_seven), german)


@pytest.mark.parametrize(
    "thing", ["expert", HoldAt(20), TwiceInARow, None, PIG.dice.find(2)]
)
def test_what_has_no_title_is_refused(thing):
    with pytest.raises(SetupError, match="title takes"):
        title(thing)


@each_language
def test_a_misfit_keeps_its_code_and_tells_its_reason_also_after_json(language):
    for reason in MISFITS:
        error = error_from_dict(misfit(reason).to_dict())
        assert (error.code, error.details["reason"]) == ("house-rule-misfit", reason)
        assert describe(error, language) == language.messages[f"misfit.{reason}"]


@pytest.mark.parametrize("more", [{}, {"reason": "of-a-later-release"}, {"reason": []}])
def test_a_misfit_that_another_release_stored_gets_the_general_sentence(more):
    stored = {
        "type": "setup-error",
        "code": "house-rule-misfit",
        "message": "no matter",
    }
    error = error_from_dict(stored | {"details": {"rule": "ExactTarget", **more}})
    assert describe(error) == "A house rule does not fit the other rules of this game."


def test_a_reason_that_a_language_leaves_out_is_said_in_english():
    german = Language("de", {"error.house-rule-misfit": "Das passt nicht."})
    assert describe(misfit("ending"), german) == describe(misfit("ending"))


# Reading a throw

JAPANESE = Language(
    "ja",
    {"list": "{others}と{last}", "throw.named": "{name}「{faces}」"},
    words={"heads": "表", "tails": "裏", "dot": "点", "sider": "横"},
)


@pytest.mark.parametrize("language", [*LANGUAGES.values(), JAPANESE], ids=str)
@pytest.mark.parametrize(
    "dice", [*(rules.dice for rules in VARIANTS.values()), EVERY_EFFECT]
)
def test_every_throw_is_read_as_it_is_described_and_so_is_a_refusals_example(
    dice, language
):
    for throw in dice.throws:
        assert parse_throw(dice, describe(throw, language), language) == throw
    with pytest.raises(UnknownThrowError) as caught:
        parse_throw(dice, "żaden", language)
    assert caught.value.details["given"] == "żaden"
    example = re.fullmatch(
        r".*(?:such as|przykład:) (.*)\.", describe(caught.value, language)
    )[1]
    assert [*parse_throw(dice, example, language).faces] == caught.value.details[
        "example"
    ]


@pytest.mark.parametrize(
    ("dice", "call", "faces"),
    [
        (TWO_DICE_PIG.dice, " 4  I 1 ", (4, 1)),
        (TWO_DICE_PIG.dice, "snake eyes", (1, 1)),
        (PIGLET.dice, "ORZEL", ("heads",)),
        (PIGLET.dice, "heads", ("heads",)),
        (PASS_THE_PIGS.dice, "Podwojny ryjek", ("snouter", "snouter")),
        (PASS_THE_PIGS.dice, "ucho, grzbiet", ("jowler", "razorback")),
        (PASS_THE_PIGS.dice, "UCHO I UCHO (PODWOJNE UCHO)", ("jowler", "jowler")),
    ],
)
def test_a_throw_is_read_as_it_is_typed_in_a_hurry_and_in_english_too(
    dice, call, faces
):
    assert parse_throw(dice, call, "pl").faces == faces


@pytest.mark.parametrize("call", ["Münze", "munze"])
def test_one_word_for_two_faces_is_refused_and_not_guessed(call):
    german = Language("de", {}, words={"heads": "Münze", "tails": "Münze"})
    with pytest.raises(UnknownThrowError, match="could mean"):
        parse_throw(PIGLET.dice, call, german)


@pytest.mark.parametrize(("dice", "text"), [(PIG, "4"), (PIG.dice, 4)])
def test_parse_throw_takes_dice_and_text(dice, text):
    with pytest.raises(SetupError, match="must be"):
        parse_throw(dice, text)


# Errors


@each_language
def test_each_code_has_a_sentence_of_its_own_that_names_no_function(language):
    sentences = [
        describe(error_with(code), language).replace(NAMES[0], "Bo") for code in CODES
    ]
    assert len(set(sentences)) == len(CODES)
    assert [
        s for s in sentences if not re.fullmatch(r"[^_()={}]+\.", s) or s[0].islower()
    ] == []


@pytest.mark.parametrize(
    ("mistake", "polish"),
    [
        (lambda game: game.undo(), "Nie ma czego cofnąć."),
        (lambda game: game.hold(), "Nie ma jeszcze czego zapisać. Najpierw rzuć."),
        (lambda game: game.roll(by="Bo"), "Teraz gra Ala."),
        (
            lambda game: game.roll(at=7),
            "Sytuacja w grze jest już inna. Spójrz jeszcze raz.",
        ),
        (lambda game: game.resign("Cy"), "Cy nie bierze udziału w tej grze."),
        (
            lambda game: PigGame(["Bo", "Bo"]),
            "Dwoje graczy ma imię Bo. Każdy musi mieć inne.",
        ),
        (lambda game: PigGame([*"ABCDEFG"]), "Grać może najwyżej 6 osób."),
        (lambda game: Rules(target=0), "Cel musi być liczbą całkowitą od 1 do 100000."),
        (
            lambda game: PIGLET.dice.parse("kant"),
            "W tej grze nie ma takiego rzutu. Podaj, co wypadło, na przykład: orzeł.",
        ),
    ],
)
def test_a_real_mistake_is_put_to_the_player_also_after_json(mistake, polish):
    with pytest.raises(PigError) as caught:
        mistake(PigGame(["Ala", "Bo"], first="Ala"))
    for error in (caught.value, error_from_dict(caught.value.to_dict())):
        assert describe(error, "pl") == polish


def test_an_error_with_a_foreign_code_or_without_its_details_goes_by_its_class():
    class Own(MustRollError):
        code = "own"

        def __init__(self):
            pass

    bare = OutOfTurnError("no matter", "Ada", "Bo")
    bare.details = {}
    assert describe(Own()) == "There is nothing to bank yet. Roll first."
    assert describe(bare) == "That move is not possible now."


# Choosing a language


@pytest.mark.parametrize(
    "tag",
    [
        "pl",
        " PL ",
        "pl-PL",
        "pl_PL.UTF-8",
        "pl_PL@euro",
        "pl;q=0.9",
        "Polish_Poland.1250",
    ],
)
def test_a_tag_is_read_as_people_write_it(tag):
    assert find_language(tag) is LANGUAGES["pl"]
    assert describe(PIGLET.dice.find("tails"), tag) == "reszka"


@pytest.mark.parametrize("tag", ["de", "plt", "", "C", "C.UTF-8", "*"])
def test_a_tag_that_no_language_has_gives_english(tag):
    assert (find_language(tag), describe(PIG, tag)) == (None, describe(PIG))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [((PIG, None), "None"), ((State((0, 0)),), "State"), (("pl",), "'pl'")],
)
def test_what_cannot_be_described_is_refused(arguments, named):
    with pytest.raises(SetupError, match=named):
        describe(*arguments)
