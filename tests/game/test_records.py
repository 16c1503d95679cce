import json
import os
import pickle
import stat
import sys

import pytest
from helpers import DATA, examples, mutated, python, unlucky_13
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    VARIANTS,
    Bot,
    HoldAt,
    MinimumHold,
    PigGame,
    Record,
    RecordError,
    Rules,
    SetupError,
    TwiceInARow,
)
from pigcore.testing import ScriptedRng

STORED = DATA / "records" / "v1"
ENDS = json.loads((DATA / "records" / "v1-ends.json").read_text("utf-8"))
ENDS_V2 = json.loads((DATA / "records" / "v2-ends.json").read_text("utf-8"))
ENDS_V3 = json.loads((DATA / "records" / "v3-ends.json").read_text("utf-8"))
FILES = {path.stem: path for path in (DATA / "records").glob("v*/*.json")}


def stored(name="pig"):
    return json.loads(FILES[name].read_text("utf-8"))


def opened(data):
    return Record.from_json(data, house_rules=[unlucky_13])


def assert_written_again_whole(game, name):
    """The newest version adds keys, and keeps all that an older one had."""

    def assert_has(new, old):
        for key, value in old.items():
            if isinstance(value, dict):
                assert_has(new[key], value)
            else:
                assert new[key] == value

    assert_has(json.loads(game.record.to_json()), stored(name) | {"version": 4})


KINDS_OF_GAME = {
    "plain": Rules(),
    "house rules": Rules(house_rules=[TwiceInARow(6), MinimumHold(9)]),
    "rounds": Rules(rounds=9),
    "alone": Rules(max_players=1),
}


@pytest.fixture(params=KINDS_OF_GAME)
def game(request):
    rules = KINDS_OF_GAME[request.param]
    game = PigGame(["Żółć", "小猪"][: rules.max_players], rules, seed=987654321)
    for _ in range(9):
        game.roll()
    return game


@pytest.mark.parametrize("name", [*VARIANTS, "own-dice", "not-started"])
def test_records_of_version_1_open_whole(name):
    """These files were written by the first release. They must never be changed."""
    game = PigGame.resume(Record.load(STORED / f"{name}.json"), seed=11)
    assert [str(event) for event in game.history] == ENDS[name]["history"]
    assert [list(game.state.scores), game.revision] == ENDS[name]["scores and revision"]
    assert_written_again_whole(game, name)


@pytest.mark.parametrize("name", ENDS_V2 | ENDS_V3)
def test_records_of_versions_2_and_3_open_whole(name):
    """These files were written as their versions were settled. Never change them."""
    game = PigGame.resume(Record.load(FILES[name], house_rules=[unlucky_13]))
    turns = [
        [t.reason, t.banked, t.lost, t.score]
        for row in game.score_sheet
        for t in row.values()
    ]
    assert turns == (ENDS_V2 | ENDS_V3)[name]
    assert_written_again_whole(game, name)
    assert stored(name)["version"] == (2 if name in ENDS_V2 else 3)


@pytest.mark.parametrize("name", ENDS_V3)
@pytest.mark.parametrize("version", [1, 2])
def test_rounds_and_one_seat_are_never_read_as_an_older_game(name, version):
    with pytest.raises(RecordError, match=f"take version 3, but this is {version}"):
        Record.from_json(json.dumps(stored(name) | {"version": version}))


def test_a_record_with_a_users_rule_says_which_to_pass():
    with pytest.raises(
        RecordError, match=r"own-rule.json.*pass house_rules=\[unlucky_13\]"
    ) as caught:
        Record.load(FILES["own-rule"])
    assert (caught.value.code, caught.value.details) == (
        "missing-house-rule",
        {"rule": "unlucky_13"},
    )


def test_a_rule_that_has_changed_is_refused_even_if_the_scores_come_out_the_same():
    game = PigGame(["Ann", "Bo"], Rules(house_rules=[unlucky_13]), first="Ann")
    for face in (6, 4, 3):
        game.roll(face)

    def edited(turn, throw):
        return (
            throw.replace(effect="wipe")
            if turn.turn_total + throw.points == 13
            else throw
        )

    edited.__name__ = "unlucky_13"
    with pytest.raises(
        RecordError, match=r"move 3 .*\(unlucky_13\) now count its throw otherwise"
    ):
        Record.from_json(game.record.to_json(), house_rules=[edited])


def test_a_game_with_a_rule_that_has_no_name_is_played_but_not_saved(tmp_path):
    game = PigGame(["Ann", "Bo"], Rules(house_rules=[lambda turn, throw: throw]))
    game.roll()
    with pytest.raises(RecordError, match="lambda"):
        game.record.save(tmp_path / "game.json")
    assert (os.listdir(tmp_path), PigGame.resume(game.record).state) == ([], game.state)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_game_resumed_before_every_move_is_the_game_that_never_stopped(name):
    rules = VARIANTS[name]
    bots = [
        Bot("Ann", HoldAt(rules.target // 10)),
        Bot("Bo", HoldAt(rules.target // 5)),
    ]
    whole, game = PigGame(bots, rules, seed=3), PigGame(bots, rules, seed=3)
    whole.play()
    while not game.is_over:
        game = PigGame.resume(
            Record.from_json(game.record.to_json()), bots[::-1], seed=3
        )
        game.step()
    assert (game.history, game.revision, game.record) == (
        whole.history,
        whole.revision,
        whole.record,
    )


def test_resume_announces_nothing_again_and_uses_an_rng_as_it_stands(game):
    resumed, heard = PigGame.resume(game.record, seed=1, rng=ScriptedRng(6)), []
    resumed.subscribe(heard.append)
    assert resumed.start() == ()
    assert (
        [event.throw.faces for event in resumed.roll()]
        == [heard[0].throw.faces]
        == [(6,)]
    )
    with pytest.raises(SetupError, match="'Cy' has no seat"):
        PigGame.resume(game.record, ["Cy"])


def test_a_record_is_a_short_value_without_the_seed(game):
    record = game.record
    assert pickle.loads(pickle.dumps(record)) in {record}
    assert (record.names, record.rules, record.state) == (
        game.names,
        game.rules,
        game.state,
    )
    assert "987654321" not in record.to_json()
    assert len(repr(record)) < 80


def rewritten(value, extra=(("note", [1.5]),)):
    """The same data with its keys reversed and in capitals, and unknown keys added."""
    if isinstance(value, dict):
        extra = (
            () if "house_rules" in value else extra
        )  # There, an unknown key may be a rule.
        return dict(extra) | {
            f" {k.upper()}": rewritten(v, extra) for k, v in reversed(value.items())
        }
    return (
        [rewritten(item, extra) for item in value] if isinstance(value, list) else value
    )


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"],
)
def test_a_record_loads_as_people_save_it(game, tmp_path, encoding):
    data = rewritten(json.loads(game.record.to_json()))
    text = json.dumps(data, indent=2, ensure_ascii=False).replace('"roll"', '" Roll "')
    (tmp_path / "game").write_bytes(
        f"\n {text}\n\n".replace("\n", "\r\n").encode(encoding)
    )
    assert (
        Record.load(tmp_path / "game")
        == Record.from_json("\ufeff" + text)
        == game.record
    )


def test_a_key_that_an_app_added_never_stands_in_for_one_of_the_formats(game):
    data = json.loads(game.record.to_json())
    for mixed in (data | {"Moves": 9}, {"Moves": 9} | data):
        assert Record.from_json(json.dumps(mixed)) == game.record


def test_saving_and_loading_do_not_depend_on_the_locale(game, tmp_path):
    text = json.dumps(json.loads(game.record.to_json()), ensure_ascii=False)
    (tmp_path / "a").write_text(text, "utf-8")
    code = "from pigcore import Record; Record.load('a').save('b')"
    python(
        "-c", code, cwd=tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0"
    )
    assert Record.load(tmp_path / "b") == game.record


def changed(**changes):
    return json.dumps(stored() | changes)


def changed_v2(name="two-sixes", rules=(), **changes):
    return json.dumps(
        stored(name) | {"rules": stored(name)["rules"] | dict(rules)} | changes
    )


def with_move(**move):
    return changed(
        opening={"roll_off": [6, 1, 1]}, moves=[{"seat": 0, "revision": 1} | move]
    )


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("", "not JSON"),
        (changed()[:-40], "cut short"),
        ("[1, 2]", "not a pigcore game"),
        ('{"format": "chess"}', "not a pigcore game"),
        (b"\x89PNG\r\n", "not Unicode"),
        (None, "text or bytes"),
        (changed(version=5), "version 5.*upgrade pigcore"),
        (changed(version="1"), "version"),
        ("[" * 200_000, "nested|not JSON"),
        ('{"draws": ' + "9" * 1_000_000 + "}", "huge number"),
        (" " * (16 * 2**20 + 1), "16 MiB"),
        (changed(draws=10_000_001), "draws"),
        (changed(draws=1e400), "draws"),
        (changed(revision=1), "revision"),
        (changed(started=False), "there are moves"),
        (changed(started=1), '"started" must be a bool'),
        (changed(names=["Ann", "Ann", "Bo"]), "two players"),
        (changed(names=["Ann", 2, "Bo"]), "a name must be text"),
        (changed(rules={}), '"dice" is missing'),
        (changed(rules=stored()["rules"] | {"dice": "d20"}), "one of pig"),
        (changed(opening={}), "roll_off"),
        (changed(opening={"roll_off": [6, 6]}), "stops before"),
        (changed(opening={"roll_off": [6, 1, 1, 1]}), "goes on after"),
        (with_move(move="hold"), r"move 1 \(hold\) is impossible.*roll first"),
        (with_move(move="roll", faces=[7]), "move 1.*7 is no throw"),
        (with_move(move="roll", faces=[True]), "move 1.*True"),
        (with_move(move="roll", faces=[2], seat=1), "seat 0 is up"),
        (with_move(move="skip-turn", revision=0), "above 0"),
        (changed_v2(scores=[1, 2]), r"the moves give the scores .*, not \[1, 2\]"),
        (changed_v2(rules={"house_rules": []}), "count its throw otherwise"),
        (changed_v2(rules={"house_rules": [{"rule": "hog-call"}]}), "'hog-call' is no"),
        (changed_v2(rules={"teams": 2}), "'teams' is no key"),
        (changed_v2(rules={"rounds": 5}), "take version 3, but this is 2"),
        (
            changed(rules=stored()["rules"] | {"rounds": 5}),
            "take version 3, but this is 1",
        ),
        (changed_v2(opening={"roll_off": [6, 1], "scores": [0, 100]}), "head start"),
        (changed_v2(version=3), '"rounds" is missing'),
        (changed_v2("five-rounds", rules={"rounds": 1001}), "from 1 to 1,000"),
        (changed_v2("five-rounds", rules={"rounds": 4}), "impossible: the game ended"),
        (changed_v2("five-rounds", scores=[1, 2]), "the moves give the scores"),
        (changed_v2("last-rounds", rules={"rounds": None}), "the rules have no rounds"),
        (
            changed_v2("last-rounds").replace('left": 2', 'left": null'),
            "must be a whole number",
        ),
        (
            changed_v2("alone", opening={"roll_off": [6], "scores": [0]}),
            "has no roll-off",
        ),
        (changed_v2("alone", names=["Ann", "Bo"]), "solitaire takes 1 player"),
        (
            changed_v2("alone", version=4).replace('"seat"', '"bot": 1, "seat"'),
            '"bot" must be a bool',
        ),
        (with_move(move="cheat"), "move 1 is malformed.*'cheat'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_record_is_refused_with_the_cause(data, says):
    with pytest.raises(RecordError, match=says):
        Record.from_json(data)


def opens_or_is_refused(data):
    try:
        record = opened(data)
    except RecordError as error:
        reason = str(error)
    else:
        assert PigGame.resume(record).record == opened(record.to_json()) == record
        return
    assert reason.isprintable()
    assert 10 < len(reason) < 1000


@pytest.mark.slow
@examples(900)
@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_record_with_any_value_changed_opens_or_raises_record_error(name, data):
    opens_or_is_refused(json.dumps(data.draw(mutated(stored(name)))))


@examples(300)
@given(
    st.sampled_from(sorted(FILES)),
    st.integers(0, 900),
    st.integers(0, 9),
    st.binary(max_size=4),
)
def test_a_record_with_any_bytes_changed_opens_or_raises_record_error(
    name, at, cut, junk
):
    data = FILES[name].read_bytes()
    opens_or_is_refused(data[:at] + junk + data[at + cut :])


def test_load_names_the_file(tmp_path):
    (tmp_path / "notes.txt").write_text("milk")
    with pytest.raises(RecordError, match=r"notes\.txt"):
        Record.load(tmp_path / "notes.txt")
    with pytest.raises(FileNotFoundError):
        Record.load(tmp_path / "missing.json")


def test_a_game_that_could_not_be_loaded_again_is_not_saved():
    game = PigGame.resume(Record.from_json(changed(moves=[], draws=10_000_000)))
    game.roll()
    with pytest.raises(RecordError, match="from_state"):
        game.record.to_json()


posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX files and limits"
)


@posix
def test_a_save_that_fails_half_way_leaves_the_old_file_whole(game, tmp_path):
    game.record.save(tmp_path / "game.json")
    code = (
        "import resource; from pigcore import Record;"
        f"record = Record.load({str(STORED / 'pig.json')!r});"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200));"
        "record.save('game.json')"
    )
    assert "File too large: 'game.json'" in python("-c", code, cwd=tmp_path).stderr
    assert Record.load(tmp_path / "game.json") == game.record
    assert os.listdir(tmp_path) == ["game.json"]


@posix
def test_a_save_keeps_links_and_permissions_and_replaces_only_files(game, tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    game.record.save(tmp_path / "link")
    assert Record.load(tmp_path / "real") == game.record
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o600
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="Not a regular file"):
        game.record.save(tmp_path / "pipe")
