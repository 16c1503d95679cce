"""Any course's bots through an adapter, and who is blamed for a failure."""

import pickle

import pytest
from classroom import write
from helpers import FIRST_TO_100, ROOT, python

from pigcore import (
    Bot,
    HoldAt,
    PigGame,
    PolicyError,
    RandomPolicy,
    SetupError,
    State,
    adapt,
    load_policy,
)
from pigcore.analysis import strength
from pigcore.arena import submissions

EXAMPLES = ROOT / "examples" / "adapters"
TURN = "def turn(mine, theirs): return 20"
CHOICE = "def choice(total, mine, theirs): return total < 20"
PLAYER = """\
class Player:
    def __init__(self, name): ...
    def rolls_again(self, total, mine): return total < 20
"""
STRATEGY = """\
def strategy(state):
    player, me, you, pending = state
    return "hold" if pending >= 20 and (player, me, you) == (1, 5, 7) else "roll"
"""

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def answers(policy):
    return [policy(State((7, 5), current=1, turn_total=total)) for total in (19, 20)]


def load(folder, bot, adapter, **options):
    write(folder, {"bot.py": bot, "course.py": adapter})
    return load_policy(f"{folder}/bot.py", adapter=folder / "course.py", **options)


@pytest.mark.parametrize(
    ("example", "name", "source"),
    [
        ("tuple_state", "strategy", STRATEGY),
        ("method", "Player", PLAYER),
        ("whole_turn", "turn", TURN),
        ("engine_banks", "choice", CHOICE),
    ],
)
def test_each_kind_of_bot_plays_through_its_example(tmp_path, example, name, source):
    write(tmp_path / "class", {"ada.py": source, "bo.py": f"{source}\ndef other(): 0"})
    adapter = EXAMPLES / f"{example}.py"
    found = submissions(tmp_path / "class", name=name, adapter=adapter)
    unnamed = load_policy(f"{tmp_path}/class/ada.py", adapter=adapter)
    for policy in [*found.values(), unnamed]:
        assert answers(policy) == ["roll", "hold"]
        assert answers(pickle.loads(pickle.dumps(policy))) == ["roll", "hold"]


@pytest.mark.slow
def test_a_bot_that_relies_on_its_engine_to_bank_gets_its_true_share(tmp_path):
    write(tmp_path, {"ada.py": CHOICE.replace("20", "25")})
    spec, arguments = f"{tmp_path}/ada.py", ["turn_total", "score", "target"]
    unaided = load_policy(spec, arguments=arguments, true_means="roll")
    aided = load_policy(spec, adapter=EXAMPLES / "engine_banks.py")
    assert round(strength(unaided, FIRST_TO_100), 4) == 0.4527
    share = strength(aided, FIRST_TO_100)
    assert (round(share, 4), share) == (0.4789, strength(HoldAt(25), FIRST_TO_100))


ENGINE = "import enum\nclass Move(enum.Enum):\n    ROLL = 1\n    HOLD = 2\n"
USES_THE_ENGINE = """\
from {} import Move
def bot(total): return Move.ROLL if total < 20 else Move.HOLD
"""
COMPARES_MOVES = """\
from {} import Move
def adapter(bot):
    return lambda state: "roll" if bot(state.turn_total) is Move.ROLL else "hold"
"""


def with_an_engine(folder, student, students_engine, module="engine"):
    file = f"{module.replace('.', '/')}.py"
    write(folder, {"course.py": COMPARES_MOVES.format(module), file: ENGINE})
    write(folder / student, {"bot.py": USES_THE_ENGINE.format(module), file: ""})
    (folder / student / file).write_bytes(students_engine)
    return load_policy(f"{folder}/{student}/bot.py", adapter=folder / "course.py")


@pytest.mark.parametrize("module", ["engine", "course_kit.engine"])
def test_an_adapter_and_each_bot_share_the_classes_of_the_courses_module(
    tmp_path, module
):
    saved_again = ENGINE.replace("\n", " \r\n")
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        policy = with_an_engine(
            tmp_path, encoding, saved_again.encode(encoding), module
        )
        assert answers(policy) == ["roll", "hold"]
        assert answers(pickle.loads(pickle.dumps(policy))) == ["roll", "hold"]


@pytest.mark.parametrize("module", ["engine", "course_kit.engine"])
def test_a_bot_with_its_own_version_of_the_courses_class_is_refused(tmp_path, module):
    policy = with_an_engine(tmp_path, "ada", f"{ENGINE}    QUIT = 3".encode(), module)
    with pytest.raises(SetupError, match=f"each have their own {module}.Move") as info:
        answers(policy)
    assert info.value.may_be_the_bots


def test_they_still_share_them_once_a_helper_of_the_bots_is_edited(tmp_path):
    write(tmp_path, {"course.py": COMPARES_MOVES.format("engine"), "engine.py": ENGINE})
    bot = f"import helper\n{USES_THE_ENGINE.format('engine')}"
    for helper in "A = 1", "A = 2":
        files = {"bot.py": bot, "engine.py": ENGINE, "helper.py": helper}
        write(tmp_path / "ada", files)
        policy = load_policy(f"{tmp_path}/ada/bot.py", adapter=tmp_path / "course.py")
        assert answers(policy) == ["roll", "hold"]


def test_an_adapter_has_its_helper_though_the_bot_has_no_copy(tmp_path):
    write(tmp_path, {"course.py": "from own import adapter", "ada/bot.py": "bot = 20"})
    write(tmp_path, {"own.py": "import pigcore\nadapter = lambda n: pigcore.HoldAt(n)"})
    policy = load_policy(f"{tmp_path}/ada/bot.py", adapter=tmp_path / "course.py")
    assert answers(policy) == ["roll", "hold"]


def test_a_bots_helper_does_not_hide_the_adapters_of_the_same_name(tmp_path):
    adapter = "import own, tools\ndef adapter(bot): return own.HoldAt(bot + tools.MORE)"
    own = "from pigcore import HoldAt"
    write(tmp_path, {"course.py": adapter, "tools.py": "MORE = 5", "own.py": own})
    files = {"bot.py": "from tools import MORE as bot", "tools.py": "MORE = 15"}
    write(tmp_path / "ada", files)
    (tmp_path / "ada/own.py").write_bytes("# Not Unicode: żółć".encode("cp1250"))
    policy = load_policy(f"{tmp_path}/ada/bot.py", adapter=tmp_path / "course.py")
    assert answers(policy) == ["roll", "hold"]


COUNTS_ITS_CALLS = """\
class Counter:
    def __init__(self, bot): self.calls = 0
    def __call__(self, state):
        self.calls += 1
        return "hold" if self.calls > 2 else "roll"
def adapter(bot): return Counter(bot)
"""


def test_an_adapters_object_that_has_played_goes_on_in_another_process(tmp_path):
    policy = load(tmp_path, TURN, COUNTS_ITS_CALLS)
    assert answers(policy) == ["roll", "roll"]
    call = f"pickle.loads({pickle.dumps(policy)})(pigcore.State((0, 0)))"
    assert python("-c", f"import pickle, pigcore; print({call})").stdout == "hold\n"


def test_a_turn_total_is_never_taken_for_true(tmp_path):
    write(tmp_path, {"ada.py": TURN})
    options = {"arguments": ["score", "best_opponent_score"], "true_means": "roll"}
    with pytest.raises(PolicyError, match=r"turn answered 20, .* needs an adapter"):
        answers(load_policy(f"{tmp_path}/ada.py", **options))


def test_an_adapter_may_be_a_function_and_is_given_any_value(tmp_path):
    write(tmp_path, {"ada.py": "bot = 20"})
    assert answers(load_policy(f"{tmp_path}/ada.py", adapter=HoldAt)) == [
        "roll",
        "hold",
    ]


def test_true_means_applies_to_what_the_adapter_answers(tmp_path):
    adapter = "def adapter(bot): return lambda state: bot(state.turn_total)"
    bot = "def bot(total):\n if total >= 20: return True"
    policy = load(tmp_path, bot, adapter, true_means="hold")
    assert policy.notes == ()
    assert answers(policy) == ["roll", "hold"]
    assert policy.notes == ("It answers None at times, which counts as false: roll.",)


def test_a_note_on_the_answers_comes_through_an_adapter(tmp_path):
    write(tmp_path, {"ada.py": "def bot(state): ..."})
    policy = load_policy(
        f"{tmp_path}/ada.py", adapter=lambda bot: adapt(bot, true_means="hold")
    )
    assert answers(policy) == ["roll", "roll"]
    assert "answers None" in policy.notes[0]


def test_an_adapters_policy_keeps_its_seeded_draws(tmp_path):
    write(tmp_path, {"ada.py": "bot = 0.3"})
    games = [
        PigGame([Bot("Ada", policy), Bot("Bo", HoldAt())], seed=1).play()
        for policy in (
            RandomPolicy(0.3),
            load_policy(f"{tmp_path}/ada.py", adapter=lambda bot: RandomPolicy(bot)),
        )
    ]
    assert games[0] == games[1]


@pytest.mark.parametrize(
    ("adapter", "says"),
    [
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
        ("def adaptor(bot): ...", "has no 'adapter'"),
        ("def adapter(bot): ...", "must return a policy"),
        ("def adapter(bot): return 1 / 0", r"ZeroDivisionError.*course.py, line 1"),
        ("def adapter(bot): return lambda state: bot(scoer, 0)", "NameError"),
        ("def adapter(bot): return lambda state: bot(state.scoer, 0)", "'scoer'"),
        ("def adapter(bot): return lambda state: bot(0, 0) / 0", "ZeroDivision"),
    ],
)
def test_an_error_in_the_adapters_own_code_names_the_adapter(tmp_path, adapter, says):
    with pytest.raises(SetupError, match=f"the adapter '.*course.py' .*{says}") as info:
        answers(load(tmp_path, TURN, adapter))
    error = pickle.loads(pickle.dumps(info.value))
    assert (error.code, error.may_be_the_bots) == ("adapter-failed", False)
    assert error.details == {"adapter": str(tmp_path / "course.py")}


@pytest.mark.parametrize("bot", ["def turn(a, b): ...", "def turn(a): return 20"])
def test_a_bot_that_does_not_fit_is_not_put_down_to_the_adapter_alone(tmp_path, bot):
    with pytest.raises(SetupError, match="TypeError") as info:
        answers(load(tmp_path, bot, (EXAMPLES / "whole_turn.py").read_text()))
    assert info.value.may_be_the_bots


@pytest.mark.parametrize(
    ("answer", "error"), [("1 / 0", ZeroDivisionError), ("20", PolicyError)]
)
def test_an_error_of_the_bots_stays_its_own(tmp_path, answer, error):
    bot = f"def choice(total, mine, theirs): return {answer}"
    with pytest.raises(error):
        answers(load(tmp_path, bot, (EXAMPLES / "engine_banks.py").read_text()))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"adapter": "missing.py"}, "cannot read 'missing.py'"),
        ({"adapter": "broken.py"}, r"SyntaxError.*broken.py, line 1"),
        ({"adapter": 7}, "adapter must be a path, or a function"),
        ({"adapter": HoldAt, "arguments": ["score"]}, "takes no arguments"),
    ],
)
def test_an_adapter_that_cannot_work_is_refused_at_once(tmp_path, options, says):
    write(tmp_path, {"ada.py": TURN, "broken.py": "def adapter(:"})
    with pytest.raises(SetupError, match=says):
        load_policy("ada.py", **options)
