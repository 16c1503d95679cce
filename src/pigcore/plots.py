"""Pictures of policies, turns, games and tournaments. Needs the extra ``plots``.

Each function draws on ``ax``, or on a new figure, and returns the ``Axes``.
"""

import math

from ._game.bot import check_callable, view_of
from ._game.protocols import Policy
from ._rules import checks
from ._rules.rules import PIG, Rules, refuse_rounds_or_solitaire
from ._rules.state import State
from ._solving.tracer import FirstHolds
from ._support import needs_extra
from .analysis import Review, Solution, turn_distribution
from .arena import Standings

with needs_extra("plots", __name__):
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator, PercentFormatter

__all__ = ["plot_policy", "plot_review", "plot_standings", "plot_turn"]

_MOST_CELLS = 100
_MARK_SIZES = {"slip": 12, "mistake": 40, "blunder": 110}


def plot_policy(
    policy: Policy, rules: Rules = PIG, *, seat: int = 0, ax: Axes | None = None
) -> Axes:
    """Show the lowest turn total that a policy banks, by both scores of a game of two.

    Seat 0 moves first. A :class:`~pigcore.analysis.Solution` brings its own rules.
    Where the policy never holds, the picture is blank. Past a target of 100, it shows
    evenly spaced scores.
    """
    seat = checks.whole("seat", seat, 0, 1)
    view = view_of(check_callable(policy))
    if isinstance(view.policy, Solution) and rules is PIG:
        rules = view.policy.rules
    checks.instance("rules", rules, Rules)
    refuse_rounds_or_solitaire(rules, "plot_policy cannot show")
    holds = FirstHolds(policy, rules)
    scores = range(0, rules.target, math.ceil(rules.target / _MOST_CELLS))

    def cell(mine: int, theirs: int) -> float:
        by_seat = (theirs, mine) if seat else (mine, theirs)
        return holds.lowest(State(by_seat, current=seat, rules=rules)) or math.nan

    columns = [[cell(mine, theirs) for theirs in scores] for mine in scores]
    holds.confirm()
    cells = [*zip(*columns, strict=True)]
    ax = _axes(ax)
    edges = (-scores.step / 2, scores[-1] + scores.step / 2)
    image = ax.imshow(
        cells, origin="lower", extent=(*edges, *edges), interpolation="nearest"
    )
    ax.figure.colorbar(image, ax=ax, label="holds at a turn total of")
    title = f"When to hold, moving {'second' if seat else 'first'}"
    ax.set(xlabel="own score", ylabel="opponent's score", title=title)
    return ax


def plot_turn(policy: Policy, state: State, *, ax: Axes | None = None) -> Axes:
    """Show the chance of each change in the mover's score, in one turn from here."""
    changes = turn_distribution(policy, state)
    mean = sum(change * chance for change, chance in changes.items())
    shown = {change: chance for change, chance in changes.items() if chance > 1e-6}
    ax = _axes(ax)
    colours = ["C0" if change > 0 else "C3" for change in shown]
    ax.bar(list(shown), list(shown.values()), color=colours)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(
        xlabel="change in score",
        ylabel="chance",
        title=f"One turn: {mean:+.2f} on average",
    )
    return ax


def plot_review(review: Review, *, ax: Axes | None = None) -> Axes:
    """Show each player's chance to win through a game, with their mistakes."""
    names, moves = checks.instance("review", review, Review).names, review.moves
    ax = _axes(ax)
    lines = []
    for seat, name in enumerate(names):
        chances = [review.opening[name], *[move.chances[seat] for move in moves]]
        if chances[-1] != review.result[name]:  # A resignation or a skip came last.
            chances.append(review.result[name])
        (line,) = ax.plot(chances)
        lines.append(line)
        marked = [
            number
            for number, move in enumerate(moves)
            if move.seat == seat and move.verdict != "best"
        ]
        heights = [chances[number] for number in marked]
        sizes = [_MARK_SIZES[moves[number].verdict] for number in marked]
        ax.scatter(marked, heights, sizes, color=line.get_color(), marker="v", zorder=3)
    # Before 3.10, Matplotlib leaves out a label that begins with an underscore.
    ax.legend(lines, [f" {_literal(name)}" for name in names])
    ax.set_title("Triangles mark mistakes: the larger, the worse")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="rolls and holds", ylabel="chance to win", ylim=(-0.02, 1.02))
    return ax


def plot_standings(standings: Standings, *, ax: Axes | None = None) -> Axes:
    """Show each entrant's share and its 95% interval. A line marks a fair share."""
    rows = [*checks.instance("standings", standings, Standings).values()]
    below = [row.share - row.interval[0] for row in rows]
    above = [row.interval[1] - row.share for row in rows]
    ax = _axes(ax, height=max(2.4, 1 + 0.3 * len(rows)))
    ax.axvline(1 / len(rows[0].by_seat), color="0.8", linewidth=1)
    places = range(len(rows))
    ax.errorbar(
        [row.share for row in rows], places, xerr=[below, above], fmt="o", capsize=4
    )
    ax.set_yticks(places, [_literal(row.name) for row in rows])
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="share of the wins", ylim=(len(rows) - 0.5, -0.5))
    return ax


def _axes(ax: Axes | None, height: float = 4.4) -> Axes:
    if ax is not None:
        return checks.instance("ax", ax, Axes)
    # Importing pyplot picks a backend, which a server that passes `ax` may not want.
    from matplotlib import pyplot

    return pyplot.figure(figsize=(6.4, height), layout="compressed").add_subplot()


def _literal(name: str) -> str:
    """Keep Matplotlib from reading a name as mathematics."""
    return name.replace("$", r"\$")
