"""The manual's table of which tool takes which rules, cell by cell."""

import re

import pytest
from helpers import EVERY_EFFECT, ROOT, needs

from pigcore import (
    Bot,
    HoldAt,
    KeepPace,
    MinimumHold,
    PigGame,
    Record,
    Rules,
    SetupError,
    State,
    analysis,
    arena,
)
from pigcore.analysis import LEVELS, Expert, Optimal
from pigcore.testing import check_policy

SMALL = Rules(target=8, max_players=2)
COLUMNS = {
    "House rules": [SMALL.replace(house_rules=[MinimumHold(5)])],
    "Rounds": [SMALL.replace(rounds=2)],
    "Both": [
        SMALL.replace(rounds=2, house_rules=[MinimumHold(5)]),
        SMALL.replace(rounds=2, dice=EVERY_EFFECT),
    ],
    "One seat": [SMALL.replace(max_players=1), SMALL.replace(max_players=1, rounds=2)],
}
FIELD = {"a": HoldAt(5), "b": KeepPace()}
A, B = FIELD.values()


def played(rules, policy=A):
    game = PigGame(
        [Bot(name, policy) for name in [*FIELD][: rules.max_players]], rules, seed=1
    )
    game.play()
    assert not rules.rounds or game.round == rules.rounds
    return game


def mid_turn(rules):
    return State([0] * rules.max_players, turn_total=5, rules=rules)


def envs():
    return needs("pigcore.envs", "rl")


def gymnasium():
    return envs() and needs("gymnasium", "rl")


def plot(name, *arguments):
    axes = needs("matplotlib.figure", "plots").Figure().add_subplot()
    return getattr(needs("pigcore.plots", "plots"), name)(
        *arguments, ax=axes
    ).has_data()


def grade(rules):
    (row,) = arena.grade({"a": A}, rules).values()
    return row.share == pytest.approx(analysis.strength(A, rules))


TOOLS = {
    "PigGame": lambda rules: played(rules).winners,
    "Record": lambda rules: (
        Record.from_json(played(rules).record.to_json()).rules == rules
    ),
    "check_policy": lambda rules: check_policy(A, rules) is None,
    "HoldAt": lambda rules: played(rules, HoldAt()).winners,
    "KeepPace": lambda rules: played(rules, KeepPace()).winners,
    "Expert": lambda rules: played(rules, Expert()).winners,
    "LEVELS": lambda rules: all(
        played(rules, level).winners for level in LEVELS.values()
    ),
    "turn_distribution": lambda rules: analysis.turn_distribution(A, mid_turn(rules)),
    "plot_turn": lambda rules: plot("plot_turn", A, mid_turn(rules)),
    "solitaire": lambda rules: analysis.solitaire(rules).mean,
    "solve": lambda rules: analysis.solve(rules).rules == rules,
    "Optimal": lambda rules: Optimal()(mid_turn(rules)),
    "evaluate": lambda rules: analysis.evaluate(A, B, rules),
    "strength": lambda rules: 0 < analysis.strength(A, rules) < 0.5,
    "critique": lambda rules: 0 < analysis.critique(A, rules).strength < 0.5,
    "review": lambda rules: analysis.review(played(rules).record).moves,
    "plot_review": lambda rules: plot(
        "plot_review", analysis.review(played(rules).record)
    ),
    "tournament": lambda rules: (
        len(arena.tournament(FIELD, rules, games=10, seed=1)) == 2
    ),
    "compare": lambda rules: arena.compare(A, B, rules, games=10, seed=1).shares,
    "grade": grade,
    "best_response": lambda rules: analysis.best_response(A, rules),
    "exploitability": lambda rules: analysis.exploitability(A, rules),
    "plot_policy": lambda rules: plot("plot_policy", A, rules),
    "Pig-v1": lambda rules: (
        gymnasium().make("pigcore/Pig-v1", rules=rules).reset(seed=1)
    ),
    "make_vec": lambda rules: (
        gymnasium().make_vec("pigcore/Pig-v1", 2, rules=rules).reset(seed=1)
    ),
    "pig_v1": lambda rules: envs().pig_v1.env(rules).reset(seed=1) is None,
    "as_policy": lambda rules: envs().as_policy(lambda seen: 1)(mid_turn(rules)),
    "Batch": lambda rules: needs("pigcore.batch", "numpy").Batch(
        2, rules.max_players, rules
    ),
    "Solution.to_dict": lambda rules: analysis.solve(rules).to_dict(),
}


def cells():
    page = (ROOT / "docs" / "variants.rst").read_text("utf-8")
    _, heading, body, *_ = re.split(
        r"(?m)^=[= ]+$", page.partition("Which tool takes")[2]
    )
    assert re.split(r"  +", heading.strip())[1:] == [*COLUMNS]
    for row in body.strip().splitlines():
        tools, *answers = re.split(r"  +", row)
        for tool in re.findall(r"``(.+?)``", tools):
            yield from ((tool, *cell) for cell in zip(COLUMNS, answers, strict=True))


def test_the_table_has_every_tool_once():
    assert sorted(tool for tool, column, _ in cells() if column == "Rounds") == sorted(
        TOOLS
    )


@pytest.mark.parametrize(("tool", "column", "answer"), [*cells()])
def test_a_tool_works_or_refuses_in_true_words(tool, column, answer):
    for rules in COLUMNS[column]:
        if answer == "yes":
            assert TOOLS[tool](rules)
            continue
        assert answer == "no"
        with pytest.raises(SetupError) as caught:
            TOOLS[tool](rules)
        reason = str(caught.value).replace(repr(rules), "").partition(": ")[0]
        facts = {
            "house rules": bool(rules.house_rules),
            "rounds": bool(rules.rounds),
            "wipe": rules.dice == EVERY_EFFECT,
            "one seat": rules.max_players == 1,
            "players, not 1": rules.max_players == 1,
        }
        assert {is_so for words, is_so in facts.items() if words in reason} == {True}, (
            reason
        )
