"""Each loaded file's helper modules are its own."""

import copy
import pickle
import sys
from types import ModuleType

import pytest
from helpers import python

from pigcore import PIG, SetupError, State, load_house_rule, load_policy
from pigcore.arena import submissions

HOLDS = "'hold' if state.turn_total >= {} else 'roll'"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def threshold(policy):
    return next(
        n for n in range(1, 99) if policy(State((0, 0), turn_total=n)) == "hold"
    )


def bot(at_the_top, in_the_function, limit):
    answer = HOLDS.format(limit)
    return f"{at_the_top}\ndef bot(state):\n {in_the_function}\n return {answer}"


WAYS = {
    "from": (bot("from helper import LIMIT", "", "LIMIT"), {"helper.py": "LIMIT = {}"}),
    "in the function": (
        bot("", "import helper", "helper.LIMIT"),
        {"helper.py": "LIMIT = {}"},
    ),
    "in the helper's function": (
        bot("import helper", "", "helper.limit()"),
        {
            "helper.py": "def limit():\n import deep\n return deep.LIMIT",
            "deep.py": "LIMIT = {}",
        },
    ),
    "a package": (
        bot("", "import kit.sums", "kit.sums.LIMIT"),
        {
            "kit/__init__.py": "from . import values",
            "kit/sums.py": "from kit.values import LIMIT",
            "kit/values.py": "LIMIT = {}",
        },
    ),
    "a folder": (
        bot("from kit import sums", "", "sums.LIMIT"),
        {"kit/sums.py": "LIMIT = {}"},
    ),
    "like a standard module": (
        bot("import random, tempfile", "tempfile.gettempdir()", "random.LIMIT"),
        {"random.py": "LIMIT = {}"},
    ),
    "like the bot's function": (
        bot("def helper():\n import helper\n return helper.LIMIT", "", "helper()"),
        {"helper.py": "LIMIT = {}"},
    ),
    "in a circle": (
        bot("BASE = 0\nimport helper", "", "helper.LIMIT"),
        {"helper.py": "import bot\nLIMIT = bot.BASE + {}"},
    ),
    "importlib": (
        bot(
            "import importlib\nhelper = importlib.import_module('helper')",
            "",
            "helper.LIMIT",
        ),
        {"helper.py": "LIMIT = {}"},
    ),
    "from a pickle": (
        bot("import pickle\nlimit = pickle.loads(b'chelper\\nLIMIT\\n.')", "", "limit"),
        {"helper.py": "LIMIT = {}"},
    ),
    "as a key in a pickle": (
        bot(
            "import pickle\nfrom kit.keys import Key\n"
            "table = {pickle.loads(b'ckit.keys\\nKey\\n.'): Key.LIMIT}",
            "",
            "table.get(Key, 1)",
        ),
        {"kit/keys.py": "class Key: LIMIT = {}"},
    ),
    "by importlib first": (
        bot(
            "import importlib\nfirst = importlib.import_module('helper')",
            "import helper",
            "helper.LIMIT * (helper is first)",
        ),
        {"helper.py": "LIMIT = {}"},
    ),
    "by hand, from its spec": (
        bot(
            "from importlib import util\nspec = util.find_spec('helper')\n"
            "helper = util.module_from_spec(spec)\nspec.loader.exec_module(helper)",
            "",
            "helper.LIMIT",
        ),
        {"helper.py": "LIMIT = {}"},
    ),
    "the bot's own class in a pickle": (
        bot(
            "import pickle, helper\nclass Key: pass\n"
            "table = {pickle.loads(b'cbot\\nKey\\n.'): helper.LIMIT}",
            "",
            "table.get(Key, 1)",
        ),
        {"helper.py": "LIMIT = {}"},
    ),
    "from a subfolder on the path": (
        bot(
            "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\n"
            "import early",
            "import late",
            "(early.LIMIT + late.LIMIT) / 2",
        ),
        {"lib/early.py": "LIMIT = {}", "lib/late.py": "LIMIT = {}"},
    ),
}


def load_two(folder, way):
    source, helpers = WAYS[way]
    for student, limit in (("amy", 5), ("bob", 25)):
        files = {name: text.format(limit) for name, text in helpers.items()}
        write(folder / student, {"bot.py": source, **files})
    return [load_policy(f"{folder}/{student}/bot.py:bot") for student in ("amy", "bob")]


@pytest.mark.parametrize("way", WAYS)
def test_each_bot_gets_its_own_helper_and_the_program_gets_none(way, tmp_path):
    path = [*sys.path]
    assert [threshold(policy) for policy in load_two(tmp_path, way) * 2] == [5, 25] * 2
    assert sys.path == path
    assert not sys.modules.keys() & {"helper", "kit", "early", "late", "bot"}
    assert not hasattr(sys.modules["random"], "LIMIT")
    assert not any(name.startswith("kit.") for name in sys.modules)
    assert not any(tmp_path.rglob("__pycache__"))


def test_each_bot_gets_its_own_helper_in_another_process(tmp_path):
    policies = [
        p for n, way in enumerate(WAYS) for p in load_two(tmp_path / str(n), way)
    ]
    code = (
        f"import pickle, pigcore; policies = pickle.loads({pickle.dumps(policies)})\n"
    )
    code += (
        "print(*(policy(pigcore.State((0, 0), turn_total=9)) for policy in policies))"
    )
    assert python("-c", code).stdout.split() == ["hold", "roll"] * len(WAYS)


def test_an_object_of_a_helpers_class_keeps_its_attributes_in_a_pickle(tmp_path):
    helper = (
        f"class Bot:\n def __call__(self, state): return {HOLDS.format('self.limit')}"
    )
    source = "import helper\nbot = helper.Bot()\nbot.limit = 7"
    write(tmp_path, {"helper.py": helper, "a.py": source})
    assert threshold(pickle.loads(pickle.dumps(load_policy(f"{tmp_path}/a.py")))) == 7
    assert not (tmp_path / "__pycache__").exists()


def test_a_file_that_is_alone_in_its_process_is_found_as_a_script_would_be(
    tmp_path, monkeypatch
):
    for name in "argv", "path", "meta_path":
        monkeypatch.setattr(sys, name, getattr(sys, name).copy())
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    late = "pickle.loads(b'c__main__\\nA\\n.') + pickle.loads(b'clate\\nB\\n.')"
    write(tmp_path, {"a.py": bot("import pickle\nA = 3", "", late), "late.py": "B = 4"})
    assert threshold(load_policy(f"{tmp_path}/a.py").alone()) == 7
    assert sys.argv == [str(tmp_path / "a.py")]
    del sys.modules["late"]


def test_a_standard_module_is_hidden_neither_by_the_bots_own_name_nor_by_a_folder(
    tmp_path,
):
    source = bot("import random, json", "", "random.randint(8, 8) + json.loads('1')")
    write(tmp_path, {"random.py": source, "json/table.txt": ""})
    assert threshold(load_policy(f"{tmp_path}/random.py")) == 9


def test_for_importlib_a_helper_does_not_hide_a_built_in_module(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "_symtable", raising=False)
    source = bot("import importlib\nimportlib.import_module('_symtable')", "", "4")
    write(tmp_path, {"a.py": source, "_symtable.py": "1 / 0"})
    assert threshold(load_policy(f"{tmp_path}/a.py")) == 4


def test_a_helper_loads_as_people_save_it_and_its_error_has_its_line(tmp_path):
    write(tmp_path, {"a.py": bot("import helper", "", "helper.LIMIT")})
    (tmp_path / "helper.py").write_text("\nLIMIT = (", "utf-16")
    with pytest.raises(SetupError, match=r"SyntaxError: .*helper.py, line 2\)"):
        load_policy(f"{tmp_path}/a.py")(State((0, 0)))
    (tmp_path / "helper.py").write_text("# Żółć\r\nLIMIT = 4", "utf-16")
    assert threshold(load_policy(f"{tmp_path}/a.py")) == 4


@pytest.mark.parametrize("way", WAYS)
def test_after_a_helper_is_edited_a_bot_loads_with_the_new_one(way, tmp_path):
    source, helpers = WAYS[way]
    write(tmp_path, {"bot.py": source})
    for limit in (5, 7, 5):
        write(tmp_path, {name: text.format(limit) for name, text in helpers.items()})
        assert threshold(load_policy(f"{tmp_path}/bot.py:bot")) == limit


def test_a_file_runs_once_while_no_helper_is_edited(tmp_path, capsys):
    source = bot("import helper\nprint('runs')", "", "helper.LIMIT")
    write(tmp_path, {"a.py": source, "helper.py": "LIMIT = 5"})
    threshold(load_policy(f"{tmp_path}/a.py"))
    policy = load_policy(f"{tmp_path}/a.py")
    (tmp_path / "helper.py").unlink()
    assert threshold(pickle.loads(pickle.dumps(policy))) == 5
    assert capsys.readouterr().out == "runs\n"


def test_a_bot_keeps_its_old_helper_and_is_not_sent_to_run_with_the_new_one(tmp_path):
    write(tmp_path, {"a.py": WAYS["from"][0], "helper.py": "LIMIT = 5"})
    old = load_policy(f"{tmp_path}/a.py")
    assert threshold(old) == 5
    write(tmp_path, {"helper.py": "LIMIT = 7"})
    with pytest.raises(SetupError, match=r"'a\.py' imports was edited: load it again"):
        pickle.dumps(copy.deepcopy(old))
    new = pickle.loads(pickle.dumps(copy.deepcopy(load_policy(f"{tmp_path}/a.py"))))
    assert (threshold(old), threshold(pickle.loads(pickle.dumps(new)))) == (5, 7)


def test_a_house_rule_with_an_edited_helper_is_another_rule(tmp_path):
    source = (
        "from helper import BONUS\n"
        "def rule(turn, throw): return throw.replace(points=BONUS)"
    )
    write(tmp_path, {"a.py": source, "helper.py": "BONUS = 5"})
    old = load_house_rule(f"{tmp_path}/a.py")
    write(tmp_path, {"helper.py": "BONUS = 7"})
    new = load_house_rule(f"{tmp_path}/a.py")
    assert [rule(None, PIG.dice.find(2)).points for rule in (old, new)] == [5, 7]
    assert copy.deepcopy(old) == old != new == pickle.loads(pickle.dumps(new)) != print
    assert repr(new) == "load_house_rule('a.py:rule')"
    with pytest.raises(SetupError, match="was edited"):
        pickle.dumps(old)


def test_a_file_may_import_a_sibling_of_its_folder_by_the_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    source = bot(
        "import sys\nsys.path.append(__file__[:-5] + '2')\nimport common", "", "1"
    )
    write(tmp_path, {"amy/a.py": source, "amy2/common.py": ""})
    threshold(load_policy(f"{tmp_path}/amy/a.py"))
    assert sys.modules.pop("common").__file__.startswith(sys.path[-1])


def test_a_module_that_the_program_has_imported_is_shared_with_it(
    tmp_path, monkeypatch
):
    settings = ModuleType("settings")
    settings.__file__, settings.LIMIT = str(tmp_path / "settings.py"), 50
    monkeypatch.setitem(sys.modules, "settings", settings)
    source = bot("import settings", "", "settings.LIMIT")
    write(tmp_path, {"settings.py": "LIMIT = 1", "a.py": source})
    assert threshold(load_policy(f"{tmp_path}/a.py")) == 50


def test_a_module_two_dots_up_is_not_the_one_beside_the_file(tmp_path):
    files = {"kit/bots/bot.py": bot("from .. import helper", "", "helper.LIMIT")}
    write(
        tmp_path / "amy",
        files | {"kit/helper.py": "LIMIT = 5", "kit/bots/helper.py": "1 / 0"},
    )
    assert threshold(submissions(tmp_path)["amy"]) == 5


@pytest.mark.parametrize(
    "again",
    [
        "from kit.keys import Key as Again",
        "Again = pickle.loads(b'ckit.keys\\nKey\\n.')",
    ],
)
def test_a_module_is_one_whether_it_is_named_from_its_folder_or_from_above(
    tmp_path, again
):
    path = [*sys.path]
    top = f"import pickle\nfrom .keys import Key\n{again}"
    files = {"bot.py": bot(top, "", "5 * (Again is Key)"), "keys.py": "class Key: pass"}
    write(tmp_path / "amy/kit", files)
    assert threshold(submissions(tmp_path)["amy"]) == 5
    assert (sys.path, "kit" in sys.modules) == (path, False)


@pytest.mark.parametrize("rest", ["", "from .bot import bot\nassert __file__"])
def test_a_file_in_a_package_can_import_a_name_that_the_package_defines(tmp_path, rest):
    main = bot("from . import LIMIT", "", "LIMIT")
    write(tmp_path / "amy", {"bot.py": main, "__init__.py": f"LIMIT = 5\n{rest}"})
    assert threshold(load_policy(str(tmp_path / "amy/bot.py"))) == 5
    assert threshold(submissions(tmp_path)["amy"]) == 5


@pytest.mark.parametrize("package", [{}, {"__init__.py": "OTHER = 5"}])
def test_a_name_that_no_package_defines_is_an_import_error(tmp_path, package):
    write(tmp_path, {"bot.py": bot("from . import LIMIT", "", "LIMIT"), **package})
    with pytest.raises(SetupError, match="cannot import name 'LIMIT'"):
        load_policy(str(tmp_path / "bot.py"))(State((0, 0)))
