import itertools

import pytest
from helpers import needs, never_holds

from pigcore import (
    PIG,
    PIGLET,
    Bot,
    Consolation,
    Dice,
    HoldAt,
    MinimumHold,
    MixedPolicy,
    PigGame,
    PolicyError,
    RandomPolicy,
    Rules,
    State,
)
from pigcore.analysis import review, solve, turn_distribution
from pigcore.arena import tournament

needs("matplotlib", "plots").use("agg")
plots = needs("pigcore.plots", "plots")
pyplot = needs("matplotlib.pyplot", "plots")

SHORT = PIG.replace(target=30)
ODD_NAME = r"$\oops$"


@pytest.fixture
def ax():
    figure, ax = pyplot.subplots()
    yield ax
    figure.canvas.draw()
    pyplot.close("all")


@pytest.mark.parametrize("seat", [0, 1])
def test_a_policy_is_drawn_with_its_own_score_across(ax, seat):
    assert plots.plot_policy(HoldAt(12), SHORT, seat=seat, ax=ax) is ax
    cells = ax.images[0].get_array()
    assert (cells.shape, cells[25, 0], cells[0, 25]) == ((30, 30), 12, 5)


def test_where_a_policy_never_holds_is_blank(ax):
    assert (
        plots.plot_policy(never_holds, PIG.replace(target=3), ax=ax)
        .images[0]
        .get_array()
        .mask.all()
    )


@pytest.mark.slow
def test_it_is_blank_too_where_the_dice_let_a_turn_go_on_almost_for_ever(ax):
    def stubborn(state):
        return "roll" if state.score else "hold"

    rules = Rules(target=2, dice=Dice.single(100))
    cells = plots.plot_policy(stubborn, rules, ax=ax).images[0].get_array()
    assert cells.tolist() == [[2, None], [2, None]]


def test_a_solution_is_drawn_under_its_own_rules(ax):
    cells = plots.plot_policy(solve(PIGLET), ax=ax).images[0].get_array()
    banks = turn_distribution(solve(PIGLET), State((2, 7), rules=PIGLET))
    assert (cells.shape, cells[7, 2]) == ((10, 10), max(banks))


def test_house_rules_decide_where_a_hold_is_legal_and_a_bust_that_banks_is_no_hold(ax):
    rules = SHORT.replace(
        house_rules=[MinimumHold(15, opening_only=True), Consolation(1)]
    )
    cells = plots.plot_policy(HoldAt(12), rules, ax=ax).images[0].get_array()
    assert (cells[3, 0], cells[3, 1]) == (15, 12)


def test_a_mixed_policy_is_drawn_where_it_may_first_hold(ax):
    policy = MixedPolicy(lambda state: 0.001 * (state.turn_total >= 7))
    assert (plots.plot_policy(policy, SHORT, ax=ax).images[0].get_array() == 7).all()


def test_a_policy_with_a_memory_is_not_drawn(ax):
    answers = itertools.cycle(["roll", "hold"])
    with pytest.raises(PolicyError, match="pure"):
        plots.plot_policy(lambda state: next(answers), SHORT, ax=ax)


def test_a_turn_is_drawn_on_a_new_figure_if_none_is_given(ax):
    new = plots.plot_turn(HoldAt(20), State((0, 0)))
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in new.patches}
    assert (new is ax, bars) == (False, turn_distribution(HoldAt(20), State((0, 0))))


@pytest.mark.parametrize("names", [[ODD_NAME, "Bo"], [ODD_NAME, "_Bo", "Cy", "Di"]])
def test_each_players_line_runs_from_the_opening_chance_to_the_result(ax, names):
    game = PigGame([Bot(name, RandomPolicy()) for name in names], SHORT, seed=1)
    game.play()
    result = review(game.record)
    plots.plot_review(result, ax=ax)
    assert len(ax.get_legend().get_texts()) == len(names)
    for name, line, marks in zip(names, ax.lines, ax.collections, strict=True):
        chances = line.get_ydata()
        assert (chances[0], chances[-1]) == (result.opening[name], result.result[name])
        before = [move.chance for move in result.mistakes if move.player == name]
        assert marks.get_offsets()[:, 1].tolist() == before != []


def test_a_line_ends_at_nothing_for_a_player_who_resigns_after_the_last_move(ax):
    game = PigGame(["Ada", "Bo"], SHORT, first="Ada")
    game.roll(4)
    game.resign("Ada")
    lines = plots.plot_review(review(game.record), ax=ax).lines
    assert [line.get_ydata()[-1] for line in lines] == [0, 1]


def test_standings_are_drawn_with_their_intervals(ax):
    standings = tournament(
        {ODD_NAME: HoldAt(1), "b": HoldAt()}, SHORT, games=100, seed=1
    )
    bars = plots.plot_standings(standings, ax=ax).collections[0].get_segments()
    for bar, row in zip(bars, standings.values(), strict=True):
        assert tuple(bar[:, 0]) == pytest.approx(row.interval)
