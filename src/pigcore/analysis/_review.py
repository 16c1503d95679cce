"""A played game, measured against the best play, and put into words."""

from operator import add, attrgetter, sub
from typing import Any

import attrs

from .._game.record import Record, log_of, moves_in
from .._judging.judge import Judge, Solving, Verdict
from .._rules import checks
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._rules.state import State
from .._solving.solution import active_players
from .._support.text import Displayed
from .._text.language import Language, Worded, in_words, join, percent, say

_WORST_MOVES = 3  # The text has this many for each player.
_LEAST_SHOWN = 0.0005  # A smaller share would be shown as 0.0%.


@attrs.frozen
class Decision(Worded):
    """A roll or a hold. Its chances assume that all play their best from there on."""

    seat: int
    """The mover's seat."""
    player: str
    """The mover's name."""
    state: State
    """The position before the move."""
    action: Action
    """What the mover did."""
    best: Action
    """What the best play does."""
    chance: float
    """The mover's chance before the move."""
    chance_after: float
    """The mover's chance after the move, once the dice have landed."""
    cost: float
    """The chance that the choice gave away, whatever the dice then did."""
    chances: tuple[float, ...] = attrs.field(default=(), kw_only=True)
    """Every seat's chance after the move."""
    verdict: Verdict = attrs.field(default="best", kw_only=True)
    """``"best"``, ``"slip"``, ``"mistake"`` or ``"blunder"``, by the cost.

    An estimated cost that is within the judge's own error still counts as ``"best"``.
    """

    def _in_words(self, language: Language) -> str:
        state = self.state
        move = say(
            language,
            f"move.{self.action}",
            verdict=say(language, f"title.{self.verdict}"),
            player=self.player,
            turn_total=state.turn_total,
            score=state.score,
            others=join(language, [*map(str, state.opponent_scores)]),
        )
        sentences = [move]
        if state.rounds_left:
            sentences.append(say(language, "move.rounds", count=state.rounds_left))
        if self.verdict != "best":
            share = _loss(self.cost, language)
            sentences.append(say(language, f"move.rather-{self.best}", share=share))
        return " ".join(sentences)


@attrs.frozen(repr=False)
class Review(Worded, Displayed):
    """What decided a game. Get one from :func:`review`, and print it.

    For each player, ``luck + skill == result - opening``.
    """

    names: tuple[str, ...]
    """The players, by seat."""
    moves: tuple[Decision, ...]
    """Every roll and hold, also those where rolling was the only legal action."""
    _opening: tuple[float, ...]
    _result: tuple[float, ...]
    _skill: tuple[float, ...]
    _forfeited: tuple[float, ...]  # What each seat lost by skipped turns and resigning.
    is_exact: bool = attrs.field(default=True, kw_only=True)
    """Whether the judge was perfect play for two. If not, the chances are estimates."""
    notes: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """A sentence if the review stops early, as where nobody can finish any more."""

    @property
    def mistakes(self) -> tuple[Decision, ...]:
        """The slips, mistakes and blunders, in the order of play."""
        return tuple(move for move in self.moves if move.verdict != "best")

    @property
    def choices(self) -> dict[str, int]:
        """In how many moves each player could both roll and hold."""
        choosers = [move.player for move in self.moves if move.state.can_hold]
        return {name: choosers.count(name) for name in self.names}

    @property
    def lost(self) -> dict[str, float]:
        """What each player's own choices gave away, skips and resigning included."""
        lost = self._by_name(self._forfeited)
        for move in self.moves:
            lost[move.player] += move.cost
        return lost

    @property
    def opening(self) -> dict[str, float]:
        """Each player's chance once the roll-off was decided."""
        return self._by_name(self._opening)

    @property
    def result(self) -> dict[str, float]:
        """Each player's share of the win, or chance where the review stops."""
        return self._by_name(self._result)

    @property
    def skill(self) -> dict[str, float]:
        """What the others' choices gave each player, less what the player ``lost``."""
        return self._by_name(self._skill)

    @property
    def luck(self) -> dict[str, float]:
        """What the dice gave each player, in everybody's throws."""
        return {
            name: self._result[seat] - self._opening[seat] - self._skill[seat]
            for seat, name in enumerate(self.names)
        }

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each move, for ``csv.DictWriter`` or pandas.

        It has the move's number, from 1, and the fields of its :class:`Decision` but
        ``chances``. The state is given as ``score``, ``turn_total`` and the highest
        ``opponent_score``.
        """
        return [
            {
                "move": number,
                "seat": move.seat,
                "player": move.player,
                "score": move.state.score,
                "opponent_score": max(move.state.opponent_scores),
                "turn_total": move.state.turn_total,
                "action": move.action.value,
                "best": move.best.value,
                "chance": move.chance,
                "chance_after": move.chance_after,
                "cost": move.cost,
                "verdict": move.verdict,
            }
            for number, move in enumerate(self.moves, 1)
        ]

    def __repr__(self) -> str:
        counts = f"{sum(self.choices.values())} choices, {len(self.mistakes)} mistakes"
        suffix = ", stopped early" if self.notes else ""
        return f"<Review of {self.names}: {counts}{suffix}>"

    def _by_name(self, values: tuple[float, ...]) -> dict[str, float]:
        return dict(zip(self.names, values, strict=True))

    def _in_words(self, language: Language) -> str:
        losses = []
        worst_moves = []
        luck = [say(language, "review.chances")]
        for name in self.names:
            mistakes = [move for move in self.mistakes if move.player == name]
            losses.append(self._loss_in_words(name, len(mistakes), language))
            worst_moves += [in_words(move, language) for move in _worst_of(mistakes)]
            luck.append(self._luck_in_words(name, language))
        if self.notes:
            luck.append(say(language, "review.stops-early"))
        if not self.is_exact:
            luck.append(say(language, "review.estimated"))
        paragraphs = [lines for lines in (losses, worst_moves, luck) if lines]
        return "\n\n".join(map("\n".join, paragraphs))

    def _loss_in_words(self, name: str, mistakes: int, language: Language) -> str:
        lost, choices = self.lost[name], self.choices[name]
        key = "review.lost" if lost else "review.lost-nothing"
        sentences = [say(language, key, player=name, share=_loss(lost, language))]
        forfeited = self._by_name(self._forfeited)[name]
        if forfeited:
            share = _loss(forfeited, language)
            sentences.append(say(language, "review.forfeited", share=share))
        if choices:
            good = choices - mistakes
            sentences.append(say(language, "review.choices", good=good, count=choices))
        return " ".join(sentences)

    def _luck_in_words(self, name: str, language: Language) -> str:
        return say(
            language,
            "review.luck",
            player=name,
            opening=percent(self.opening[name], language),
            luck=percent(self.luck[name], language, sign="+"),
            skill=percent(self.skill[name], language, sign="+"),
            result=percent(self.result[name], language),
        )


def _worst_of(mistakes: list[Decision]) -> list[Decision]:
    """Return the costliest few. Of several at the same scores, one is enough."""
    by_scores: dict[tuple[int, ...], Decision] = {}
    for move in sorted(mistakes, key=attrgetter("cost"), reverse=True):
        if move.cost >= _LEAST_SHOWN:
            by_scores.setdefault(move.state.scores, move)
    return [*by_scores.values()][:_WORST_MOVES]


def _loss(share: float, language: Language) -> str:
    if share < _LEAST_SHOWN:
        return say(language, "percent.tiny")
    return percent(share, language)


def review(record: Record, *, instant: bool = False) -> Review:
    """Price every choice in a game of two or more players, finished or not.

    For two players the judge is perfect play, wherever :func:`solve` takes the rules.
    Otherwise it is :class:`Expert`, whose chances are estimates. With ``instant=True``
    it is always ``Expert(instant=True)``, and nothing is solved.
    """
    log = log_of(checks.instance("record", record, Record))
    state, names, history = log.opening, log.names, log.history
    if len(names) == 1:
        raise SetupError(
            "a review takes two or more players, not 1: "
            "compare a game for one with solitaire(rules)"
        )
    solving: Solving = "if possible" if active_players(state) == 2 else "if quick"
    if checks.instance("instant", instant, bool):
        solving = "never"
    judge = Judge(record.rules, solving)
    is_exact = judge.solution(state) is not None
    opening = chances = judge.chances(state)

    state_after = {event.revision: event.state for event in history}
    decisions: list[Decision] = []
    skill, forfeited = [0.0] * len(names), [0.0] * len(names)
    notes = []
    for move in moves_in(history):
        mover = move.seat
        try:
            chances_after = judge.chances(state_after[move.revision])
        except SetupError as error:
            notes.append(f"The review stops before move {len(decisions) + 1}: {error}.")
            break
        if move.kind in ("roll", "hold"):
            action = Action(move.kind)
            gains = judge.gains(state, action)
            cost = abs(gains[mover])
            decision = Decision(
                mover,
                names[mover],
                state,
                action,
                judge.best(state),
                chances[mover],
                chances_after[mover],
                cost,
                chances=chances_after,
                verdict=judge.verdict(state, cost),
            )
            decisions.append(decision)
        else:
            gains = [*map(sub, chances_after, chances)]
            forfeited[mover] += max(0.0, -gains[mover])
        skill = [*map(add, skill, gains)]
        state, chances = state_after[move.revision], chances_after
    return Review(
        names,
        tuple(decisions),
        opening,
        chances,
        tuple(skill),
        tuple(forfeited),
        is_exact=is_exact,
        notes=tuple(notes),
    )
