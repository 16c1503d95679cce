import copy
import io
import os
import pickle
import sys

import pytest
from helpers import python

from pigcore import Bot, PigGame, RandomPolicy, SetupError, State, adapt, load_policy
from pigcore.arena import submissions

BOT_FILE = """\
# Żółć
import dataclasses
from helper_of_my_bot import LIMIT

def careful(state):
    return "hold" if state.turn_total >= LIMIT else "roll"

terse = lambda state: careful(state)

@dataclasses.dataclass
class Counting:
    asked: int = 0
    def reset(self, rng, seat):
        self.asked = 0
    def __call__(self, state):
        self.asked += 1
        return "hold" if self.asked > 1 else "roll"

counting = Counting()

class Needy:
    def __init__(self, wish): ...
"""


@pytest.fixture
def bot_file(tmp_path):
    (tmp_path / "helper_of_my_bot.py").write_text("LIMIT = 9")
    (tmp_path / "my bot.py").write_text(BOT_FILE, "utf-8")
    return tmp_path / "my bot.py"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A folder of installed packages other than this Python's own, such as a user's."""
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "library.py").write_text("def fail(): raise ValueError")
    monkeypatch.syspath_prepend(folder)
    yield folder
    sys.modules.pop("library", None)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]
)
def test_a_bots_file_loads_as_people_save_it(bot_file, encoding):
    bot_file.write_bytes(BOT_FILE.replace("\n", "\r\n").encode(encoding))
    assert load_policy(f" {bot_file} : careful ")(State((0, 0), turn_total=9)) == "hold"


@pytest.mark.parametrize("name", ["careful", "terse", "Counting", "counting"])
def test_a_loaded_policy_runs_in_another_process_even_without_its_file(bot_file, name):
    policy, state = load_policy(f"{bot_file}:{name}"), State((0, 0), turn_total=9)
    policy(state)
    bot_file.unlink()
    call = f"pickle.loads({pickle.dumps(policy)})({state})"
    code = f"import pickle; from pigcore import *; print({call})"
    assert python("-c", code).stdout == "hold\n"
    assert repr(policy) == f"load_policy('my bot.py:{name}')"


def test_each_load_and_each_copy_has_its_own_attributes_and_only_real_hooks(bot_file):
    one, other = (load_policy(f"{bot_file}:counting") for _ in range(2))
    twin, state = copy.deepcopy(one), State((0, 0), turn_total=2)
    assert [policy(state) for policy in (one, other, twin, one)] == ["roll"] * 3 + [
        "hold"
    ]
    assert (hasattr(one, "reset"), hasattr(one, "observe")) == (True, False)


def test_an_edited_file_is_loaded_afresh(bot_file):
    load_policy(f"{bot_file}:careful")
    bot_file.write_text("careful = lambda state: 'hold'")
    assert load_policy(f"{bot_file}:careful")(State((0, 0))) == "hold"


def test_a_policy_loads_from_a_module():
    bots = [
        [Bot("Ann", policy), Bot("Bo", policy)]
        for policy in (RandomPolicy(), load_policy("pigcore:RandomPolicy"))
    ]
    assert PigGame(bots[0], seed=1).play() == PigGame(bots[1], seed=1).play()


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("careful", "FILE.py:NAME"),
        ("{}:", "FILE.py:NAME"),
        ("missing.py:careful", "cannot read 'missing.py'"),
        ("no_such_module:careful", "No module named"),
        ("{}:carefull", "it has careful, terse"),
        ("{}:LIMIT", "not a policy"),
        ("{}:Needy", "name an instance"),
    ],
)
def test_a_bad_spec_is_refused_with_the_way_out(bot_file, spec, says):
    with pytest.raises(SetupError, match=says):
        load_policy(spec.format(bot_file))(State((0, 0)))


@pytest.mark.parametrize("source", ["def broken(:", "1 / 0", "raise SystemExit"])
def test_a_file_that_fails_to_run_is_refused_every_time(bot_file, source):
    bot_file.write_text(source)
    for _ in range(2):
        with pytest.raises(SetupError, match=r"raised \w+(Error|Exit)"):
            load_policy(f"{bot_file}:careful")(State((0, 0)))


NINE = "'hold' if state.turn_total >= 9 else 'roll'"


@pytest.mark.parametrize(
    "source",
    [
        f"def mine(state): return {NINE}",
        f"mine = same = lambda state: {NINE}",
        "def _gap(state): ...\ndef main(): ...\ndef add(a, b): ...\n"
        f"def f(state): return {NINE}",
        f"def gap(state): ...\ndef bot(state): return {NINE}",
        f"class Mine:\n def __call__(self, state): return {NINE}",
        f"class Mine:\n def __call__(self, state): return {NINE}\nmine = Mine()",
        f"class Mine:\n def decide(self, state): return {NINE}\nclass Notes: ...",
        "from pigcore import *\nmine = HoldAt(9)",
        "from typing import *\nfrom random import *\nfrom math import *\n"
        "Pair = tuple[int, int]\n"
        f"from pigcore import *\ndef mine(state): return {NINE}",
        f"from functools import cache\n@cache\ndef mine(state): return {NINE}",
        f"from functools import partial\nmine = partial(lambda x, state: {NINE}, 1)",
    ],
)
def test_a_file_needs_no_name_where_only_one_can_be_meant(bot_file, source):
    bot_file.write_text(source)
    policy = load_policy(str(bot_file))
    for twin in (policy, copy.deepcopy(policy), pickle.loads(pickle.dumps(policy))):
        assert [twin(State((0, 0), turn_total=n)) for n in (8, 9)] == ["roll", "hold"]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("", "defines no policy"),
        (
            "def careful(state): ...\ndef bold(state): ...",
            r"careful, bold: .*my bot.py:careful",
        ),
        ("def choice(total, mine, theirs): ...", r"adapt\(choice, .*--arguments"),
    ],
)
def test_a_file_with_no_one_policy_is_refused_with_the_way_out(bot_file, source, says):
    bot_file.write_text(source)
    with pytest.raises(SetupError, match=says):
        load_policy(str(bot_file))(State((0, 0)))


def test_a_function_of_numbers_is_adapted_as_it_loads(bot_file):
    bot_file.write_text(
        "def gap(a): ...\nchoice = lambda total, target: total < target / 10"
    )
    policy = load_policy(
        str(bot_file), arguments=["turn_total", "target"], true_means="roll"
    )
    policy = pickle.loads(pickle.dumps(policy))
    assert [policy(State((0, 0), turn_total=n)) for n in (9, 10)] == ["roll", "hold"]


def test_a_players_hooks_and_a_chance_to_hold_are_passed_on(bot_file):
    bot_file.write_text(
        "import pigcore\nmixed = pigcore.MixedPolicy(lambda state: 0.25)\n"
        "class Player:\n def reset(self, rng, seat): self.seat = seat\n"
        " def decide(self, state): return ['roll', 'hold'][self.seat]"
    )
    state = State((0, 0), turn_total=2)
    assert load_policy(f"{bot_file}:mixed").chance_to_hold(state) == 0.25
    player = load_policy(f"{bot_file}:Player")
    player.reset(None, 1)
    assert (player(state), hasattr(player, "chance_to_hold")) == ("hold", False)


def test_an_annotation_may_name_what_only_a_type_checker_imports(bot_file):
    lazy = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
    bot_file.write_text(
        f"{lazy}\nfrom typing import TYPE_CHECKING\n"
        "if TYPE_CHECKING:\n from pigcore import State\n"
        f"def mine(state: State): return {NINE}\ndef add(a: State, b: State): ..."
    )
    for options in ({}, {"true_means": "roll"}):
        bot = Bot("Ann", load_policy(str(bot_file), **options))
        assert bot.decide(State((0, 0), turn_total=9)) == "hold"


def test_ctrl_c_while_a_file_runs_is_not_taken_for_its_fault(bot_file):
    bot_file.write_text("raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt):
        load_policy(str(bot_file))(State((0, 0)))


def test_a_submission_is_pickled_without_being_run(tmp_path, capsys):
    (tmp_path / "ann.py").write_text(f"print('runs')\ndef bot(state): return {NINE}")
    policy = pickle.loads(pickle.dumps(submissions(tmp_path)["ann"]))
    assert capsys.readouterr().out == ""
    assert policy(State((0, 0), turn_total=9)) == "hold"


@pytest.mark.parametrize(
    "failure",
    [
        "import json\njson.loads('{')",
        "import pigcore\npigcore.HoldAt(0)",
        "import dataclasses as d\nd.make_dataclass('Box', [], frozen=True)().size = 1",
        "import library\nlibrary.fail()",
        "\neval(compile('1 / 0', 'numpy/random/mtrand.pyx', 'eval'))",
    ],
)
def test_an_error_in_a_library_is_put_down_to_the_users_line(
    bot_file, installed, failure
):
    bot_file.write_text(failure)
    with pytest.raises(SetupError, match=r"my bot.py, line 2\)$"):
        load_policy(str(bot_file))(State((0, 0)))


def test_an_installed_bots_error_is_put_down_to_its_own_line(installed):
    (installed / "my_package.py").write_text("import library\nlibrary.fail()")
    with pytest.raises(SetupError, match=r"my_package.py, line 2\)$"):
        load_policy("my_package:bot")(State((0, 0)))


def test_a_file_runs_only_when_its_policy_is_first_used(bot_file, capsys):
    bot_file.write_text("print('runs')\ndef bot(total): return total < 9")
    policy = adapt(load_policy(str(bot_file)), "turn_total", true_means="roll")
    policy = pickle.loads(pickle.dumps(copy.deepcopy(policy)))
    assert repr(Bot("Ann", policy).policy) == "load_policy('my bot.py')"
    assert capsys.readouterr().out == ""
    assert [policy(State((0, 0), turn_total=n)) for n in (8, 9)] == ["roll", "hold"]
    assert capsys.readouterr().out == "runs\n"


def test_a_file_that_does_not_compile_is_refused_at_once(bot_file):
    bot_file.write_text("\ndef broken(:")
    with pytest.raises(SetupError, match=r"SyntaxError.*my bot.py, line 2"):
        load_policy(str(bot_file))


@pytest.mark.parametrize(
    ("game", "is_told"),
    [("input()", True), ("exit()", True), ("import menu", True), ("1 / 0", False)],
)
def test_a_game_at_the_top_level_is_told_of_the_main_guard(
    bot_file, monkeypatch, game, is_told
):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    bot_file.with_name("menu.py").write_text("input()")
    bot_file.write_text(BOT_FILE + game, "utf-8")
    with pytest.raises(SetupError, match=r"\.py, line") as caught:
        load_policy(str(bot_file))(State((0, 0)))
    assert ('if __name__ == "__main__"' in str(caught.value)) == is_told


def test_a_file_in_another_encoding_must_say_which(bot_file):
    bot_file.write_text(BOT_FILE, "cp1250")
    with pytest.raises(SetupError, match="not Unicode text: save it as UTF-8"):
        load_policy(str(bot_file))
    bot_file.write_text(f"# coding: cp1250\n{BOT_FILE}", "cp1250")
    assert load_policy(f"{bot_file}:careful")(State((0, 0))) == "roll"


def test_a_file_past_the_limit_is_refused_or_is_a_broken_submission(bot_file):
    os.truncate(bot_file, 16 * 2**20 + 1)
    with pytest.raises(SetupError, match="larger than 16 MiB"):
        load_policy(str(bot_file))
    (policy,) = submissions(bot_file).values()
    with pytest.raises(SetupError, match="larger than 16 MiB"):
        policy(State((0, 0)))


def test_a_policy_that_was_used_keeps_its_memory_when_it_is_adapted(bot_file):
    policy, state = load_policy(f"{bot_file}:counting"), State((0, 0), turn_total=2)
    assert [policy(state), adapt(policy, true_means="roll")(state)] == ["roll", "hold"]
