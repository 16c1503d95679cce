"""One person's undo never takes back the move of another."""

import json
from random import Random
from types import SimpleNamespace

import pytest

from pigcore import Bot, HoldAt, IllegalMoveError, PigGame, Record
from pigcore.testing import ScriptedRng

NAMES = ["Ada", "Bo", "Cy"]


def bot(name):
    return Bot(name, HoldAt(6))


def person(name):
    return SimpleNamespace(name=name, decide=lambda state: "roll")


def resumed(game, players=()):
    return PigGame.resume(Record.from_json(game.record.to_json()), players)


def after_a_bust_each(players):
    game = PigGame(players, first="Ada", rng=ScriptedRng(1, 1))
    game.roll()
    game.roll()
    return game


def assert_ada_cannot_undo(game):
    before = game.record
    assert not game.can_undo_by("Ada")
    with pytest.raises(IllegalMoveError, match="no move to take back for Ada"):
        game.undo(by="Ada")
    assert game.record == before


def test_a_persons_moves_stay_theirs_when_a_bot_stands_in():
    game = after_a_bust_each(["Ada", "Bo"])
    game.replace_player(bot("Bo"))
    assert_ada_cannot_undo(game)
    assert_ada_cannot_undo(resumed(game, [bot("Bo")]))


def test_a_player_object_is_a_person():
    assert_ada_cannot_undo(after_a_bust_each([person("Ada"), person("Bo")]))


def test_a_bots_moves_stay_a_bots_when_a_person_takes_the_seat():
    game = after_a_bust_each(["Ada", bot("Bo")])
    game.replace_player("Bo")
    for each in (resumed(resumed(game)), game):
        assert [event.player for event in each.undo(by="Ada")] == ["Bo", "Ada"]


def test_an_older_records_moves_count_as_a_persons():
    data = json.loads(after_a_bust_each(["Ada", bot("Bo")]).record.to_json())
    record = Record.from_json(json.dumps(data | {"version": 3}))
    game = PigGame.resume(record, [bot("Bo")])
    assert_ada_cannot_undo(game)
    assert len(game.undo(to="Ada")) == 2


def moves_to_take_back(moves, name):
    """Count the moves down to the last of this name, unless a person's lies between."""
    for count, (mover, is_bot) in enumerate(reversed(moves), 1):
        if mover == name:
            return count
        if not is_bot:
            break
    return 0


@pytest.mark.parametrize("seed", range(10))
def test_whatever_a_game_has_seen_undo_by_removes_no_move_of_another_person(seed):
    rng = Random(seed)

    def anybody(name):
        return rng.choice([str, person, bot, bot])(name)

    seated = {name: anybody(name) for name in NAMES}
    game = PigGame(list(seated.values()), seed=seed)
    moves = []  # For each move that stands: its player, and whether that was a bot.
    went_past_bots = refused = 0
    for _ in range(300):
        name, mover = rng.choice(NAMES), game.current_player
        what = rng.choices(
            ["move", "skip", "resign", "stand in", "resume", "undo", "undo by"],
            [8, 5, 0.2, 3, 0.5, 1, 3],
        )[0]
        if what == "stand in":
            seated[name] = anybody(name)
            game.replace_player(seated[name])
        elif what == "resume":
            seated = {name: anybody(name) for name in NAMES}
            record = Record.from_json(game.record.to_json())
            game = PigGame.resume(record, list(seated.values()), seed=seed)
        elif what == "undo" and moves:
            game.undo()
            moves.pop()
        elif what == "undo by":
            count = moves_to_take_back(moves, name)
            assert game.can_undo_by(name) == bool(count)
            undone = game.undo(by=name) if count else ()
            assert len(undone) == count
            for event in undone:
                player, is_bot = moves.pop()
                assert event.player == player
                assert is_bot or player == name
            went_past_bots += count > 1
            refused += count == 0
        elif what == "resign" and mover and not game.state.resigned:
            game.resign(name)
            moves.append((name, isinstance(seated[name], Bot)))
        elif what in ("move", "skip") and mover:
            if what == "skip":
                game.skip_turn()
            elif isinstance(seated[mover], str):
                game.roll()
            else:
                game.step()
            moves.append((mover, isinstance(seated[mover], Bot)))
    assert went_past_bots
    assert refused
