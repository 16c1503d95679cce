"""A head start, a seat that changes hands, undo against a bot, and the score sheet."""

import asyncio
import pickle
from collections import Counter

import pytest
from helpers import kinds
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    Bot,
    HoldAt,
    IllegalMoveError,
    PigGame,
    RandomPolicy,
    Record,
    SetupError,
    StaleMoveError,
    State,
    TurnEnded,
    Undone,
)
from pigcore.testing import ScriptedRng

BOTS = [Bot(name, HoldAt()) for name in ("Ann", "Bo", "Zosia")]


@given(
    st.integers(0, 99), st.integers(0, 2**32), st.sampled_from([None, "Ann", "Zosia"])
)
def test_with_a_head_start_all_have_equally_many_turns_and_the_game_resumes(
    points, seed, first
):
    game = PigGame(BOTS, seed=seed, first=first, head_start={"Zosia": points})
    assert game.scoreboard == {"Ann": 0, "Bo": 0, "Zosia": points}
    assert game.current_player == PigGame(BOTS, seed=seed, first=first).current_player
    game.step()
    text = game.record.to_json()
    resumed = PigGame.resume(Record.from_json(text), BOTS, seed=seed)
    assert (resumed.play(), resumed.history) == (game.play(), game.history)
    turns = Counter(
        event.player for event in game.history if isinstance(event, TurnEnded)
    )
    assert turns == dict.fromkeys(game.names, game.round)


@pytest.mark.parametrize(
    ("head_start", "says"),
    [
        ({"Zosia": 100}, "head start of Zosia .* from 0 to 99, not 100"),
        ({"Zosia": -1}, "not -1"),
        ({"Zosia": True}, "not True"),
        ({"Zofia": 30}, "'Zofia' has no seat"),
        ([0, 0, 30], "dict of scores by name"),
    ],
)
def test_a_bad_head_start_is_refused_before_any_dice_are_thrown(head_start, says):
    with pytest.raises(SetupError, match=says):
        PigGame(BOTS, rng=ScriptedRng(), head_start=head_start)


def test_replacing_a_player_keeps_the_listeners_the_history_and_the_dice():
    game, heard = PigGame(["Ann", *BOTS[1:]], seed=4), []
    game.subscribe(heard.append)
    game.play()
    game.roll()
    before = game.record
    game.replace_player(BOTS[0])
    game.replace_player("Bo")
    assert game.record == before
    game.play()
    assert game.current_player == "Bo"
    game.replace_player(BOTS[1])
    game.play()
    plain = PigGame(BOTS, seed=4)
    plain.play()
    assert tuple(heard) == game.history == plain.history


class Watcher:
    def reset(self, rng, seat):
        self.seat, self.seen = seat, []

    def observe(self, event):
        self.seen.append(event)

    def __call__(self, state):
        return "hold"


def test_the_new_player_is_reset_and_observes_and_the_old_one_no_longer_does():
    old, new = Watcher(), Watcher()
    game = pickle.loads(
        pickle.dumps((PigGame(["Ann", Bot("Bo", old)], first="Ann"), old))
    )
    game, old = game
    opening = game.start()
    game.replace_player(Bot("Bo", new))
    events = game.roll(2)
    assert (tuple(old.seen), tuple(new.seen), new.seat) == (opening, events, 1)
    with pytest.raises(SetupError, match="Bo and Ann share"):
        game.replace_player(Bot("Ann", new))
    with pytest.raises(SetupError, match="'Cy' has no seat"):
        game.replace_player("Cy")
    assert (new.seat, game.play()) == (1, ())


def test_a_random_bot_that_takes_over_repeats_with_the_seed():
    def played():
        game = PigGame(["Ann", BOTS[1]], seed=2)
        game.replace_player(Bot("Ann", RandomPolicy()))
        return game.play()

    assert played() == played()


@pytest.mark.parametrize(
    "play", [PigGame.step, PigGame.play, lambda g: asyncio.run(g.play_async())]
)
def test_an_answer_of_a_replaced_player_is_dropped(play):
    game = PigGame(
        [Bot("Ann", lambda state: game.replace_player("Ann") or "hold"), "Bo"],
        first="Ann",
    )
    game.roll(5)
    assert (play(game), game.state.turn_total) == ((), 5)


def test_undo_to_a_player_takes_back_the_bots_turn_and_that_players_move():
    game = PigGame(["Ann", BOTS[1]], first="Ann", rng=ScriptedRng(4, 6, 1))
    game.roll()
    before, seen = game.history, []
    game.hold()
    game.play()
    game.subscribe(lambda event: seen.append((event, game.history)))
    events = game.undo(to="Ann", at=4)
    assert [(e.player, e.seat, e.revision, e.state.turn_total) for e in events] == [
        ("Bo", 1, 5, 6),
        ("Bo", 1, 6, 0),
        ("Ann", 0, 7, 4),
    ]
    assert seen == [(event, before) for event in events]
    assert events[-1] == Undone(state=game.state, revision=7)
    assert PigGame.resume(Record.from_json(game.record.to_json())).history == before
    assert (game.undo()[0].player, game.can_undo, game.round) == ("Ann", False, 1)


def test_a_resignation_is_the_resigners_move():
    game = PigGame(["Ann", "Bo"], first="Ann")
    game.roll(4)
    game.resign("Bo")
    assert [event.player for event in game.undo(to="Bo")] == ["Bo"]
    assert game.state.turn_total == 4


def test_undo_to_a_player_who_has_not_moved_changes_nothing():
    game = PigGame(["Ann", "Bo"], first="Ann")
    game.roll(4)
    before = game.record
    for options, kind, says in [
        ({"to": "Bo"}, IllegalMoveError, "no move to take back that is Bo's"),
        ({"to": "Cy"}, IllegalMoveError, "'Cy' has no seat"),
        ({"to": "Ann", "at": 0}, StaleMoveError, "revision 0"),
    ]:
        with pytest.raises(kind, match=says):
            game.undo(**options)
    assert (game.record, kinds(game.hold())) == (before, ["TurnEnded", "TurnStarted"])


def test_the_score_sheet_has_a_row_for_each_round():
    game = PigGame.from_state(
        State((10, 20, 30), current=2, first=1), ["Ann", "Bo", "Cy"]
    )
    assert game.score_sheet == ()
    for move in (
        lambda: game.roll(5),
        game.hold,
        game.skip_turn,
        lambda: game.resign("Bo"),
    ):
        move()
    game.roll(1)
    game.undo()
    sheet = [
        {name: (t.reason, t.score) for name, t in row.items()}
        for row in game.score_sheet
    ]
    assert sheet == [
        {"Cy": ("held", 35), "Ann": ("skipped", 10)},
        {"Bo": ("resigned", 20)},
    ]
