"""An exception may arrive at any line of a move, as Ctrl-C does."""

import itertools
import sys
from random import Random

import pytest
from helpers import EVERY_EFFECT, ROOT

from pigcore import Bot, HoldAt, PigGame, Record, Rules, State, Undone

RULES = Rules(target=6, dice=EVERY_EFFECT)
SOURCE = str(ROOT / "src")


def in_mid_turn(game):
    game.roll("three")
    game.roll("one")


def near_the_end(game):
    game.skip_turn()
    game.skip_turn()
    in_mid_turn(game)


# How to get to each kind of move, and the move.
MOVES = {
    "start": (lambda game: None, PigGame.start),
    "first throw": (lambda game: None, PigGame.roll),
    "score": (in_mid_turn, lambda game: game.roll("one")),
    "force": (in_mid_turn, lambda game: game.roll("again")),
    "bust": (in_mid_turn, lambda game: game.roll("bust")),
    "wipe": (in_mid_turn, lambda game: game.roll("wipe")),
    "hold into the final round": (in_mid_turn, PigGame.hold),
    "hold to win": (near_the_end, PigGame.hold),
    "skip": (in_mid_turn, PigGame.skip_turn),
    "resign in turn": (in_mid_turn, lambda game: game.resign("Ann")),
    "resign out of turn": (in_mid_turn, lambda game: game.resign("Cy")),
    "undo": (near_the_end, PigGame.undo),
    "undo to": (near_the_end, lambda game: game.undo(to="Ann")),
    "step": (in_mid_turn, PigGame.step),
    "play": (near_the_end, PigGame.play),
}


def is_interrupted(move, game, line):
    """Make the move, with Ctrl-C at its nth line. Return False if it has fewer."""
    lines, earlier = itertools.count(), sys.gettrace()

    def trace(frame, event, argument):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace if frame.f_code.co_filename.startswith(SOURCE) else None

    sys.settrace(trace)
    try:
        move(game)
    except KeyboardInterrupt:
        pass
    finally:
        sys.settrace(earlier)
    return next(lines) > line


# Python drops an exception that strikes as it closes an unfinished generator, and warns
# of that.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("kind", "listeners"),
    [
        pytest.param(
            kind, n, marks=[] if kind in ("score", "hold to win") else pytest.mark.slow
        )
        for kind, n in itertools.product(MOVES, [0, 2])
    ],
)
def test_a_move_is_whole_or_absent_wherever_it_is_interrupted(kind, listeners):
    prepare, move = MOVES[kind]
    bots = [Bot(name, HoldAt(3)) for name in ("Ann", "Bo", "Cy")]
    for line in itertools.count():
        game = PigGame.from_state(State((2, 1, 4), rules=RULES), bots, rng=Random(1))
        heard = [[] for _ in range(listeners)]
        for events in heard:
            game.subscribe(events.append)
        prepare(game)
        if not is_interrupted(move, game, line):
            break
        resumed = PigGame.resume(Record.from_json(game.record.to_json()))
        assert (resumed.state, resumed.revision) == (game.state, game.revision)
        assert (resumed.history, resumed.round) == (game.history, game.round)
        game.play()
        assert game.is_over
        assert Record.from_json(game.record.to_json()).state == game.state
        # A listener can miss only the event that it was being handed.
        history = game.history
        game.undo()
        assert sum(event not in events for events in heard for event in history) <= 1
        assert all(len(set(events)) == len(events) for events in heard)
        assert all(
            events[-1] == Undone(state=game.state, revision=game.revision)
            for events in heard
        )
    assert line > 10
