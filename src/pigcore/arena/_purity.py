"""The one test of whether a bot answers from the position alone, and what rests on it.

One copy plays some games. Another, loaded under another seed, is asked about the same
positions one by one, in a shuffled order. The bot is pure if they agree, and neither
has drawn random numbers without a seed of its own.
"""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from random import Random
from typing import TypeVar

import attrs

from .._game.bot import PolicyView
from .._game.policies import HoldAt
from .._game.protocols import Policy
from .._process.client import TooSlow
from .._process.launcher import Launcher
from .._rules.enums import HOLD, Action
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State
from .._solving.tracer import ImpurePolicyError
from ..analysis import evaluate
from ._entrants import TIME_LIMIT, Entrant, built_in
from ._players import Player
from ._referee import Referee
from ._schedule import Visit, shuffled

_R = TypeVar("_R")

_GAMES = 100
_MOST_CHOICES = 10_000
_KEPT_ANSWERS = 30
_TIME_LIMITS_FOR_GAMES = 0.5
_TIME_LIMITS_FOR_A_PAIR = 12
_TOO_SLOW = "it is too slow for all the questions of an analysis"


class NotExact(Exception):
    """A share cannot be worked out, because of the named entrant or else the rules."""

    def __init__(self, name: str | None, clause: str) -> None:
        super().__init__(name, clause)
        self.name = name
        self.clause = clause
        """The reason, in words that follow "as"."""


@attrs.define
class Trial:
    """What the test has shown of one entrant."""

    impurity: str | None = None
    """Why it is not pure, in words that follow "it"."""
    chances: dict[State, float] = attrs.Factory(dict)
    """Its chance to hold, in each position that it was asked about."""
    draws: object = None
    spent: float = 0.0
    """The seconds that its own code took in all."""
    seconds_per_game: float = 0.0
    seconds_per_choice: float = 0.0
    notes: tuple[str, ...] = ()
    """What pigcore assumed in loading it, and of its answers."""
    is_slow: bool = False
    """Whether its games were cut short for time."""

    def applied_to(self, entrant: Entrant) -> Entrant:
        """Return the entrant with what is now known of it."""
        notes = entrant.label.notes + self.notes
        return attrs.evolve(
            entrant,
            label=attrs.evolve(entrant.label, notes=notes),
            is_pure=not self.impurity,
            answers=dict(islice(self.chances.items(), _KEPT_ANSWERS)),
        )


def trial_of(
    entrant: Entrant,
    rules: Rules,
    launcher: Launcher,
    *,
    size: int,
    seed: int,
    match: int,
    games: int = _GAMES,
    always_plays: bool = False,
) -> Trial:
    """Test an entrant at a table of `HoldAt`s. A fault of its raises `BotError`.

    One whose hooks show that it has a memory plays only if it `always_plays`.
    """
    if entrant.is_built_in:
        return Trial()
    # Names must differ.
    word = "Rival" if entrant.name.startswith("rival ") else "rival"
    rivals = [built_in(f"{word} {number}", HoldAt()) for number in range(1, size)]
    first_seed = int(Random(f"trial:{seed:x}").random() * 2**53)
    visit = Visit(tuple(range(size)), range(min(games, _GAMES)), first_seed)
    trial = Trial()
    with Referee(rules, [entrant, *rivals], launcher) as referee:
        player = referee.players[0]
        referee.renew(set(visit.table), first_seed)
        if player.traits.has_observe:
            trial.impurity = "has observe()"
        elif player.traits.has_reset and not player.traits.states_chances:
            trial.impurity = "has reset()"
        choices = []
        if always_plays or not trial.impurity:
            choices = _play(referee, visit, match, trial)
        trial.notes = player.notes()
        if not trial.impurity:
            trial.impurity = _question_fresh_copies(player, choices, trial, seed)
        trial.spent = player.spent
    return trial


def _play(
    referee: Referee, visit: Visit, match: int, trial: Trial
) -> list[tuple[State, Action]]:
    """Return entrant 0's choices in games that it plays one after another."""
    player = referee.players[0]
    setup = player.entrant.setup
    seconds = _TIME_LIMITS_FOR_GAMES * (setup.time_limit if setup else TIME_LIMIT)
    choices: list[tuple[State, Action]] = []
    for played, game in enumerate(visit.to_play(keep_turns=True)):
        if played and played % match == 0:
            referee.renew(set(visit.table), game.seed)
        referee.play([game])
        choices += game.choices(game.lineup.index(0))
        if not played:  # The first game is not timed: a bot may fill its cache in it.
            spent_at_first, choices_at_first = player.spent, len(choices)
            continue
        spent = player.spent - spent_at_first
        trial.seconds_per_game = spent / played
        trial.seconds_per_choice = spent / max(1, len(choices) - choices_at_first)
        trial.is_slow = spent > seconds
        if trial.is_slow or len(choices) > _MOST_CHOICES:
            break
    return choices


def _question_fresh_copies(
    player: Player, choices: list[tuple[State, Action]], trial: Trial, seed: int
) -> str | None:
    trial.draws = player.draws()
    positions = list(dict.fromkeys(state for state, _ in choices))
    player.renew(f"second:{seed}")
    trial.chances = player.chances_at(shuffled(positions, Random(0)))
    if player.draws() != trial.draws:
        return "draws random numbers"
    for state, action in choices:
        if trial.chances[state] == (0.0 if action is HOLD else 1.0):
            return f"both rolls and holds at {state}"
    if not player.traits.states_chances:
        return None
    player.renew(f"third:{seed}")  # Games cannot show whether a chance is the same.
    return _change_of_mind(player, trial)


def _change_of_mind(player: Player, trial: Trial) -> str | None:
    """Ask the current copy again. Return how it differs, if it does."""
    change = player.contradiction(trial.chances)
    if not change and player.draws() != trial.draws:
        return "draws random numbers"
    return change


def reads_its_seat(player: Player, trial: Trial) -> bool:
    """Whether a pure bot answers otherwise once the seats are renumbered."""
    player.renew("renumbered")
    renumbered = {}
    for state, chance in trial.chances.items():
        *others, last = state.scores
        seats = len(state.scores)
        current, first = (state.current + 1) % seats, (state.first + 1) % seats
        moved = state.replace(scores=(last, *others), current=current, first=first)
        renumbered[moved] = chance
    return player.chances_at(renumbered) != renumbered


def exactly(
    analysis: Callable[..., _R],
    rules: Rules,
    tested: Sequence[tuple[Player, Trial]],
    seconds: float,
) -> _R:
    """Return what an analysis makes of these entrants, or raise `NotExact`.

    Each may spend so many `seconds` on its answers. Afterwards it is asked once more
    what it was asked in its trial, since it may have changed with so many questions.
    """
    usual_questions = 600 * rules.rounds**4 if rules.rounds else rules.target**3 / 4
    for player, trial in tested:
        if trial.impurity:
            raise NotExact(player.name, f"it {trial.impurity}")
        # A process times its bot only roughly, but can stop it in the analysis too.
        is_measured = trial.is_slow or not player.entrant.setup
        if is_measured and trial.seconds_per_choice * usual_questions > seconds:
            raise NotExact(player.name, _TOO_SLOW)
    players = [player for player, _ in tested]
    views: list[PolicyView] = []
    for player in players:
        player.renew("analysis")
        player.allowance = player.spent + seconds
        views.append(player.for_analysis())
    try:
        result = analysis(*views)
    except ImpurePolicyError as error:
        number = [view.name for view in views].index(error.policy)
        raise refute(*tested[number], error.evidence) from None
    except SetupError as error:
        if error.code != SetupError.code:  # Such as a house rule that has failed.
            raise
        clause = "these rules give it too many positions for an analysis"
        raise NotExact(None, clause) from error
    except TooSlow as error:
        for player, trial in tested:
            trial.is_slow |= player.name == error.args[0]
        raise NotExact(error.args[0], _TOO_SLOW) from None
    finally:
        for player in players:
            player.allowance = math.inf
    for player, trial in tested:
        change = _change_of_mind(player, trial)
        if change:
            raise refute(player, trial, change)
    return result


def refute(player: Player, trial: Trial, impurity: str) -> NotExact:
    """Take note that a bot is not pure after all, and return the error for that."""
    trial.impurity = impurity
    player.entrant = attrs.evolve(player.entrant, is_pure=False)
    return NotExact(player.name, f"it {impurity}")


def exact_shares(
    pair: Sequence[Entrant],
    trials: Sequence[Trial],
    rules: Rules,
    launcher: Launcher,
    is_timed: bool,
) -> tuple[tuple[float, float], tuple[float, float]]:
    """Return the shares of each of two entrants, from seat 0 and from seat 1."""

    def both_ways(a: Policy, b: Policy) -> tuple[tuple[float, float], ...]:
        return evaluate(a, b, rules), evaluate(b, a, rules)

    limits = [entrant.setup.time_limit for entrant in pair if entrant.setup]
    seconds = _TIME_LIMITS_FOR_A_PAIR * max([TIME_LIMIT, *limits])
    with Referee(rules, pair, launcher) as referee:
        tested = list(zip(referee.players, trials, strict=True))
        a_first, b_first = exactly(
            both_ways, rules, tested, seconds if is_timed else math.inf
        )
    return (a_first[0], b_first[1]), (b_first[0], a_first[1])
