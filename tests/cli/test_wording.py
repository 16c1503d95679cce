"""The command in the players' language."""

import os
import re
import shlex
from pathlib import Path
from string import Formatter

import pytest
from terminal import PEOPLE, assert_refused, in_process

import pigcore.cli
from pigcore import VARIANTS, PigGame, Record

# No game says every phrase, so only the private tables show that none is missing.
from pigcore.cli._wording import MODULES, Wording
from pigcore.languages import LANGUAGES, describe, parse_throw

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

ALSO_POLISH = {"bot", "do", "enter", "go", "minimum", "same", "start", "ten", "to"}
WITHOUT_ACCENTS = str.maketrans("ąćęłńóśźż", "acelnoszz")


def words_in(*texts):
    """Return the words of some texts or templates, without fields or flags."""
    text = re.sub(r"\{\w+|--[a-z-]+|FILE\.py", " ", " ".join(texts).lower())
    return {word for word in re.findall(r"[^\W\d]+", text) if len(word) > 1}


def vocabulary(tag):
    module, language = MODULES[tag], LANGUAGES[tag]
    tables = (module.PHRASES, module.BOT_NAMES, language.messages, language.words)
    return words_in(*(text for table in tables for text in table.values()))


def assert_is_polish(output, *, but=""):
    output = re.sub(
        r"(?m)pigcore play .*|^pigcore:|(?<=[:?] )(?:xyz|\w\w?)$|\x1b\[[\d;]*m",
        "",
        output,
    )
    shown = words_in(output) - words_in("Ann Bo Cy game json", but)
    assert shown - vocabulary("pl") == set()
    assert shown & (vocabulary("en") | {*LANGUAGES["pl"].words}) <= ALSO_POLISH


def fields_of(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("tag", LANGUAGES)
def test_each_language_has_every_phrase_with_its_fields_and_its_own_answers(tag):
    module = MODULES[tag]
    for table in ("ANSWERS", "BOT_NAMES", "PHRASES"):
        assert getattr(module, table).keys() == getattr(MODULES["en"], table).keys()
    for key, template in module.PHRASES.items():
        fields = fields_of(MODULES["en"].PHRASES[key])
        assert fields_of(template) in (fields, fields - {"summary"}), key
        for count in (1, 2, 5):
            assert "|" not in Wording(tag).say(key, **dict.fromkeys(fields, count))
    for command, answers in module.ANSWERS.items():
        assert {Wording(tag).command(answer) for answer in answers} == {command}
    for command in ("hold", "undo", "hint", "quit"):
        letter = re.search(r"\((.)\)", module.PHRASES[f"choice.{command}"])[1]
        assert Wording(tag).command(letter) == command


def test_every_phrase_that_the_command_says_exists():
    source = "".join(
        p.read_text("utf-8") for p in Path(pigcore.cli.__file__).parent.glob("*.py")
    )
    used = set(
        re.findall(r"""(?:\bsay|_tell|RefusalError)\(\s*["']([\w.-]+)["']""", source)
    )
    assert len(used) > 25
    assert used <= MODULES["en"].PHRASES.keys()


@pytest.mark.parametrize("on_screen", [False, True])
def test_a_whole_game_in_polish_shows_no_english(monkeypatch, on_screen):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    flags = (
        "play",
        "--language",
        "pl",
        "--target",
        30,
        "--seed",
        2,
        "--head-start",
        "gracz=5",
    )
    typed = "xyz\nz\nc\n\n?\nz\nc\no\n\nk\n"
    begun = in_process(
        *flags, "--save", "game.json", typed=typed, on_screen=on_screen
    ).stdout
    replayed = in_process(
        "replay", "game.json", "--language", "pl", on_screen=on_screen
    ).stdout
    command = shlex.split(begun.rpartition("Aby grać dalej: pigcore ")[2])
    ended = in_process(*command, typed="\nz\n" * 60, on_screen=on_screen).stdout
    for said in (
        "Nie ma czego",
        "Rzucaj dalej: ",
        "Gracz cofa",
        "Nikt nie",
        "Bot ekspert rzuca",
    ):
        assert said in begun
    assert re.search(r"Szansa na wygraną: rzuć \d+,\d%, zapisz \d+,\d%\.", begun)
    assert "nie jest skończona" in replayed
    assert "wygrywa z wynikiem" in ended
    assert_is_polish(begun + replayed + ended)


def test_a_game_with_real_pigs_in_polish_shows_no_english():
    flags = (
        "--human",
        "Cy",
        "--bot",
        "easy",
        "--variant",
        "pass-the-pigs",
        "--target",
        20,
    )
    flags += ("--house-rule", "minimum:10", "--language", "pl", "--real-dice")
    typed = "7;6;c;6;1;1;1;xyz;;z;grzbiet;z;rozne boki;na barana;o;3;z;c;"
    typed += "ryjek i raciczki;ucho;z;c;z;;"
    result = in_process(*PEOPLE, *flags, typed=typed.replace(";", "\n"))
    assert "Cy wygrywa z wynikiem 30." in result.stdout
    assert_is_polish(result.stdout, but="rozne")


@pytest.mark.parametrize(
    "flags",
    [
        "--human Ann --human Ann",
        "--human Ann --head-start Ann=100",
        "--human Ann --head-start Bo=1",
        "--bot easy " * 7,
        "--house-rule exact-target",
        "--save game.json",
        "--save Bo/game.json",
        "--resume Bo.json",
        "--resume game.json --target 5",
        "--resume Cy.json",
    ],
)
def test_what_stops_a_family_from_starting_is_said_in_polish(flags):
    for name in ("game.json", "Cy.json"):
        PigGame(["Ann", "Bo"]).record.save(name)
    os.chmod("Cy.json", 0o444)
    result = in_process("play", "--language", "pl", *flags.split())
    assert result.returncode == 2
    assert_is_polish(result.stderr)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_throw_can_be_typed_as_it_is_told_with_or_without_accents(variant):
    dice = VARIANTS[variant].dice
    for throw in dice.throws:
        for call in describe(throw, "pl").rstrip(")").split(" ("):
            for typed in (call, call.lower().translate(WITHOUT_ACCENTS).upper()):
                found = parse_throw(dice, typed, "pl")
                assert (found.points, found.effect) == (throw.points, throw.effect)


def test_english_answers_work_in_polish_too():
    for name, typed in (
        ("a.json", "r\nr\nu\nh\nq\nr\n"),
        ("b.json", "rzuc\n\nCofnij\nz\nk\n\n"),
    ):
        in_process(
            *PEOPLE, "--language", "pl", "--seed", 3, "--save", name, typed=typed
        )
    assert Record.load("a.json") == Record.load("b.json")
    assert Record.load("a.json").revision == 4


@pytest.mark.parametrize("again", [[], ["--bot", "easy"]])
def test_a_game_begun_in_polish_resumes_in_english_with_its_bot(again):
    in_process("play", "--bot", "easy", "--language", "pl", "--save", "game.json")
    output = in_process(
        "play", "--resume", "game.json", *again, typed="r\nh\n" * 3
    ).stdout
    assert "Bot łatwy throws" in output
    assert "Bot łatwy (" not in output


@pytest.mark.parametrize(
    ("environment", "flag", "says"),
    [
        ("LANG=pl_PL.UTF-8", "", "Do zobaczenia."),
        ("LANG=pl_PL.UTF-8", "--language=EN", "Bye."),
        ("LANG=de_DE.UTF-8", "", "Bye."),
        ("LANG=en_GB LC_MESSAGES=pl_PL", "", "Do zobaczenia."),
        ("LANG=pl_PL LC_ALL=en_GB", "", "Bye."),
        ("LANG=de_DE LANGUAGE=de:pl:en", "", "Do zobaczenia."),
        ("LC_ALL=C LANGUAGE=pl", "", "Bye."),
        ("LC_ALL=C", "--language=pl-PL", "Do zobaczenia."),
    ],
)
def test_the_language_is_the_locales_unless_the_flag_says(
    monkeypatch, environment, flag, says
):
    for setting in environment.split():
        monkeypatch.setenv(*setting.split("="))
    assert in_process(*PEOPLE, *flag.split()).stdout.endswith(f"{says}\n")


def test_a_language_that_is_not_there_is_refused():
    assert_refused(in_process("play", "--language", "de"), "choose from en, pl")


@pytest.mark.parametrize("tag", LANGUAGES)
def test_names_with_braces_and_percent_signs_stay_text(tag):
    names = ("{player}", "100%s {0")
    flags = (
        "play",
        "--human",
        names[0],
        "--human",
        names[1],
        "--language",
        tag,
        "--seed",
        1,
    )
    result = in_process(*flags, typed="r\nh\nr\nu\nl\n1\n", on_screen=True)
    assert result.returncode == 0
    assert min(map(result.stdout.count, names)) > 5
