"""Telling a game live or replayed, with colour and a sheet on a terminal."""

import operator
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator

from pigcore import (
    PIG,
    Event,
    FinalRoundStarted,
    GameEnded,
    GameStarted,
    PigGame,
    Rules,
    SetupError,
    State,
    TurnEnd,
    TurnEnded,
    TurnStarted,
    Undone,
)
from pigcore._support.text import width
from pigcore.analysis import review, solitaire

from . import _rules
from ._terminal import IS_WINDOWS
from ._wording import Wording

_BOLD, _RED, _GREEN = "1", "31", "32"
_SEAT_COLOURS = ("36", "35", "33", "34", "32", "31")
_TRACK = 30
# With rounds, a full bar is this much from each, or the top score if that is higher.
_POINTS_A_ROUND = 20
_LONGEST_HEADING = 16
_MOST_REVIEWED_MOVES = 1000  # A longer game would keep its players waiting.


def tell_rules(rules: Rules, wording: Wording) -> None:
    print(_painted(wording.say("rules", summary=_rules.describe(rules)), _BOLD))
    print(wrapped(wording.describe(rules)), end="\n\n")


def tell(game: PigGame, wording: Wording, event: Event) -> None:
    if isinstance(event, Undone):  # An undo of many moves is told once, by its caller.
        return
    state, sentence = event.state, wording.describe(event)
    if isinstance(event, TurnStarted) and state.is_final_round and state.needed:
        top = max(state.opponent_scores)
        sentence += " " + wording.say("to-beat", score=top, needed=state.needed)
    if isinstance(event, (TurnStarted, FinalRoundStarted, GameEnded)):
        print()
    print(_painted(sentence, *_styles(event)))
    has_head_start = isinstance(event, GameStarted) and any(state.scores)
    if has_head_start or isinstance(event, TurnEnded):
        tell_scores(game.names, state, wording)
    if isinstance(event, GameEnded) and sys.stdout.isatty():
        print("", *_score_sheet(game, wording), sep="\n")


def tell_scores(names: tuple[str, ...], state: State, wording: Wording) -> None:
    entries = []
    for seat, score in enumerate(state.scores):
        has_left = seat in state.resigned
        shown = wording.say("resigned", score=score) if has_left else score
        entries.append(f"{names[seat]} {shown}")
    if not sys.stdout.isatty():
        print(wording.say("scores", scores=", ".join(entries)))
        return
    full = state.rules.target
    if state.rules.rounds:
        full = max(_POINTS_A_ROUND * state.rules.rounds, *state.scores)
    for seat, entry in enumerate(entries):
        print(f"  {_track(seat, state.scores[seat], full)}  {entry}")


def compare_with_perfect_play(game: PigGame, wording: Wording) -> None:
    """Say how a game that was finished alone went, beside the best way to play it."""
    try:
        best = solitaire(game.rules)
    except SetupError:
        print(wording.say("alone.unsolved"))
        return
    if game.rules.rounds:
        key, result, is_as_good = "alone.score", game.state.score, operator.ge
    else:
        key, result, is_as_good = "alone.turns", game.round, operator.le
    chance = sum(
        chance for other, chance in best.chances.items() if is_as_good(other, result)
    )
    whole, tenths = f"{best.mean:.1f}".split(".")
    sentences = [wording.say(key, count=result, whole=whole, tenths=tenths)]
    if game.history[0].state.score:
        sentences.append(wording.say("alone.head-start"))
    else:
        sentences.append(wording.say("alone.as-good", chance=wording.percent(chance)))
    print(wrapped(" ".join(sentences)))


def tell_review(game: PigGame, wording: Wording) -> None:
    """Say what each person's choices gave away, and which of them was the worst."""
    people = [player for player in game.players if isinstance(player, str)]
    if not people or len(game.names) == 1 or game.revision > _MOST_REVIEWED_MOVES:
        return
    rules = game.rules
    is_quick = rules.dice == PIG.dice and rules.target <= 100 and not rules.house_rules
    result = review(game.record, instant=not is_quick)
    losses = wording.describe(result).splitlines()  # It opens with a line per seat.
    print()
    for name in people:
        print(wrapped(losses[game.names.index(name)]))
        mistakes = [move for move in result.mistakes if move.player == name]
        if mistakes:
            worst = max(mistakes, key=operator.attrgetter("cost"))
            print(wrapped(wording.describe(worst)))


def _styles(event: Event) -> tuple[str, ...]:
    match event:
        case TurnStarted():
            return _BOLD, _colour_of(event.seat)
        case TurnEnded():
            return (_GREEN if event.banked and not event.lost else _RED,)
        case FinalRoundStarted():
            return (_BOLD,)
        case GameEnded():
            return _BOLD, _GREEN
    return ()


def _colour_of(seat: int) -> str:
    return _SEAT_COLOURS[seat % len(_SEAT_COLOURS)]


def _painted(text: str, *styles: str) -> str:
    """Return text in colour, if a terminal can show it and NO_COLOR is not set."""
    if not (styles and sys.stdout.isatty()) or os.environ.get("NO_COLOR"):
        return text
    # The old Windows console would print the codes. It sets neither of these.
    terminal = os.environ.get("TERM") or os.environ.get("WT_SESSION")
    if terminal == "dumb" or (IS_WINDOWS and not terminal):
        return text
    return f"\x1b[{';'.join(styles)}m{text}\x1b[0m"


def wrapped(paragraph: str) -> str:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 80
    return textwrap.fill(paragraph, min(columns, 80), break_on_hyphens=False)


def _track(seat: int, score: int, target: int) -> str:
    """Return a bar of the way to the target, for those who cannot read numbers yet."""
    done = min(_TRACK, _TRACK * score // target) or min(score, 1)
    full, empty = "█·" if sys.stdout.encoding.lower().startswith("utf") else "#."
    return _painted(full * done, _colour_of(seat)) + empty * (_TRACK - done)


def _score_sheet(game: PigGame, wording: Wording) -> Iterator[str]:
    """Yield a table's lines: for each round and player, the change and the score."""
    scores = dict(zip(game.names, game.history[0].state.scores, strict=True))
    highest = max(max(event.state.scores) for event in game.history)
    digits = len(str(highest))
    rows = [[wording.say("sheet.round"), *map(_clipped, game.names)]]
    if any(scores.values()):
        rows.append([wording.say("sheet.start"), *map(str, scores.values())])
    rounds = (event.round for event in game.history if isinstance(event, TurnStarted))
    for number, turns in enumerate(game.score_sheet, next(rounds, 1)):
        cells = dict.fromkeys(game.names, "")
        for name, turn in turns.items():
            cells[name] = f"{_change(turn, scores[name])}  {turn.score:{digits}}"
            scores[name] = turn.score
        rows.append([str(number), *cells.values()])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = [
            " " * (w - _width(cell)) + cell for w, cell in zip(widths, row, strict=True)
        ]
        if row is rows[0]:
            padded[1:] = [
                _painted(c, _BOLD, _colour_of(seat))
                for seat, c in enumerate(padded[1:])
            ]
        yield " | ".join(padded).rstrip()


def _change(turn: TurnEnded, before: int) -> str:
    if turn.reason is TurnEnd.RESIGNED:
        return ""
    return "x" if turn.score == before else f"{turn.score - before:+}"


def _clipped(name: str) -> str:
    if len(name) <= _LONGEST_HEADING:
        return name
    return f"{name[: _LONGEST_HEADING - 3]}..."


def _width(text: str) -> int:
    """Return the columns that text takes, with what cannot be encoded spelled out."""
    encoding = sys.stdout.encoding
    return width(text.encode(encoding, "backslashreplace").decode(encoding))
