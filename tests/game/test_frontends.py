"""What a frontend asks of a game: its seats, what it missed, undo and metadata."""

import asyncio
import copy
import json
import pickle
import threading

import pytest
from helpers import kinds, unlucky_13
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    TWO_DICE_PIG,
    Bot,
    Dice,
    ExactTarget,
    HoldAt,
    IllegalMoveError,
    MinimumHold,
    Participant,
    PigGame,
    Record,
    RecordError,
    Rules,
    SetupError,
    StaleMoveError,
    State,
    Throw,
    TwiceInARow,
    Undone,
    event_from_dict,
)
from pigcore.languages import Language, describe
from pigcore.testing import ScriptedRng

ROBOT = Bot("Robot", HoldAt(5))


def resumed(game):
    return PigGame.resume(Record.from_json(game.record.to_json()))


def test_players_are_whoever_has_each_seat_now():
    game = PigGame(["Ann", ROBOT])
    assert game.players == ("Ann", ROBOT)
    assert all(isinstance(player, Participant) for player in game.players)
    assert resumed(game).players == ("Ann", "Robot")
    stand_in = Bot("Ann", HoldAt())
    game.replace_player(stand_in)
    assert game.players[0] is stand_in


def test_a_replaced_state_is_checked_and_worked_out_afresh():
    state = State((90, 98), current=1, turn_total=1)
    assert state.replace() == state
    assert state.replace(scores=(101, 98)).to_dict() == (
        State((101, 98), current=1, turn_total=1).to_dict()
    )
    for changes in ({"current": 2}, {"needed": 0}, {"score": 3}):
        with pytest.raises(SetupError, match=next(iter(changes))):
            state.replace(**changes)


# Catching up. The state machine has a client that polls at random moments.


def test_a_client_that_has_seen_nothing_gets_the_opening_too():
    game = PigGame(["Ann", "Bo"], seed=1)
    assert game.events_since(-1) == ()
    events = game.roll(4)
    assert (game.events_since(-1), game.events_since(0)) == (game.history, events)
    assert game.events_since(1) == ()


@pytest.mark.parametrize("reopen", [copy.copy, resumed])
def test_one_undone_tells_how_far_to_go_back_though_the_position_has_recurred(reopen):
    game = PigGame(["Ann", "Bo"], first="Ann")
    for _ in range(4):
        game.roll(1)
    game.undo(to="Ann")
    (undone,) = reopen(game).events_since(4)
    assert (undone, undone.back_to) == (Undone(state=game.state, revision=6), 2)
    assert event_from_dict(undone.to_dict(), game.rules).back_to == 2
    events = game.roll(5)
    assert reopen(game).events_since(4) == (undone, *events)
    assert reopen(game).events_since(2) == reopen(game).events_since(6) == events


def test_a_revision_that_the_game_never_had_is_refused():
    game = PigGame(["Ann", "Bo"])
    with pytest.raises(StaleMoveError, match="revision 1, as the game is at 0"):
        game.events_since(1)
    for revision in (-2, "0", None, 0.0):
        with pytest.raises(SetupError, match="revision must be a whole number"):
            game.events_since(revision)


# One person's undo


def test_undo_by_goes_through_the_moves_of_bots_but_not_of_other_people():
    game = PigGame(["Ann", ROBOT, "Bo"], first="Ann", rng=ScriptedRng([6]))
    game.roll(1)
    game.play()
    assert [game.can_undo_by(name) for name in game.names] == [True, True, False]
    game.roll(3)
    assert [game.can_undo_by(name) for name in game.names] == [False, False, True]
    with pytest.raises(IllegalMoveError, match="for Ann: check can_undo_by") as refusal:
        game.undo(by="Ann")
    assert (refusal.value.code, game.revision) == ("nothing-to-undo", 4)
    assert [event.player for event in game.undo(by="Bo", at=4)] == ["Bo"]
    assert [event.player for event in game.undo(by="Ann")] == ["Robot", "Robot", "Ann"]
    assert not game.can_undo


def test_a_person_has_nothing_to_undo_when_a_bot_has_opened_the_game():
    game = PigGame(["Ann", ROBOT], first="Robot", rng=ScriptedRng([6]))
    game.play()
    assert (game.can_undo, game.can_undo_by("Ann")) == (True, False)


def test_undo_by_takes_one_seated_name():
    game = PigGame(["Ann", "Bo"], first="Ann")
    game.roll(2)
    with pytest.raises(SetupError, match="leave one of them out"):
        game.undo(by="Ann", to="Ann")
    for ask in (game.can_undo_by, lambda name: game.undo(by=name)):
        with pytest.raises(IllegalMoveError, match="'Cy' has no seat"):
            ask("Cy")


def test_each_undone_says_whose_move_it_was():
    game = PigGame(["Ann", ROBOT], first="Ann", rng=ScriptedRng([1]))
    game.roll(1)
    game.play()
    events = game.undo(by="Ann")
    assert [*map(str, events)] == [
        "Robot's move is taken back.",
        "Ann's move is taken back.",
    ]
    assert "Ann" in describe(events[1], "pl")
    assert describe(events[1], Language("de", {})) == str(events[1])
    assert str(*resumed(game).events_since(2)) == "The last move is taken back."


# A head start under an exact target


def can_win_from(score, rules):
    """Search the turns of one player, while the other's are skipped."""
    found = {State((score, 0), rules=rules)}
    waiting = [*found]
    while waiting:
        state = waiting.pop()
        for after in [
            *map(state.roll, rules.dice.throws),
            *([state.hold()] if state.can_hold else []),
        ]:
            if after.is_over:
                return True
            own = after.skip_turn() if after.current else after
            if own not in found:
                found.add(own)
                waiting.append(own)
    return False


GAPPY = Dice(
    [Throw([1], effect="bust"), Throw([3], 3), Throw([5], 5), Throw([2], 2, "force")]
)


@pytest.mark.parametrize(
    ("dice", "more", "refused"),
    [
        (PIG.dice, [], [11]),
        (PIG.dice, [TwiceInARow(6), MinimumHold(5)], [11]),
        (GAPPY, [], [8, 10, 11]),
        (GAPPY, [TwiceInARow(2, effect="bust")], [8, 10, 11]),
        (TWO_DICE_PIG.dice, [], []),
    ],
)
def test_a_head_start_is_refused_if_the_player_could_never_win(dice, more, refused):
    rules = Rules(
        dice=dice,
        target=12,
        ending="first-to-target",
        house_rules=[ExactTarget(), *more],
    )
    assert [score for score in range(12) if not can_win_from(score, rules)] == refused
    for score in range(13):
        if score in [*refused, 12]:
            with pytest.raises(SetupError, match=f"Bo.*{score}") as refusal:
                PigGame(["Ann", "Bo"], rules, head_start={"Bo": score})
            assert refusal.value.code == "bad-head-start"
            assert refusal.value.details == {
                "player": "Bo",
                "most": min([*refused, 12]) - 1,
            }
        else:
            assert (
                PigGame(["Ann", "Bo"], rules, head_start={"Bo": score}).scoreboard["Bo"]
                == score
            )


def test_a_hopeless_head_start_stays_in_an_old_record_and_under_a_rule_of_your_own():
    rules = Rules(ending="first-to-target", house_rules=[ExactTarget()])
    text = PigGame(["Ann", "Bo"], rules, seed=1, head_start={"Bo": 98}).record.to_json()
    assert (
        PigGame.resume(Record.from_json(text.replace("98", "99"))).scoreboard["Bo"]
        == 99
    )
    own = rules.replace(house_rules=[unlucky_13, ExactTarget()])
    assert PigGame(["Ann", "Bo"], own, head_start={"Bo": 99}).scoreboard["Bo"] == 99


# One awaited move


class Remote:
    name = "Ann"

    def __init__(self, meanwhile=lambda: None):
        self.meanwhile = meanwhile

    async def decide(self, state):
        await asyncio.sleep(0)
        self.meanwhile()
        return HoldAt(5)(state)


def test_step_async_makes_the_moves_of_play_one_at_a_time():
    async def steps(game):
        while not game.is_over:
            assert {event.revision for event in await game.step_async()} == {
                game.revision
            }
        return game.history

    played = PigGame([Bot("Ann", HoldAt(5)), ROBOT], Rules(target=20), seed=3)
    played.play()
    assert (
        asyncio.run(steps(PigGame([Remote(), ROBOT], played.rules, seed=3)))
        == played.history
    )


def test_step_async_drops_a_late_answer_and_asks_no_plain_name():
    game = PigGame([Remote(lambda: game.skip_turn()), "Bo"], first="Ann")
    assert asyncio.run(game.step_async()) == ()
    assert "Rolled" not in kinds(game.history)
    with pytest.raises(IllegalMoveError, match="Bo is a plain name"):
        asyncio.run(game.step_async())


# Metadata

AWKWARD = {
    "Bots": {"Bo": "hard", "bo": None, " BO ": [1.5, True]},
    "version": 10**99,
    "é": "小猪",
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e308, 1e308) | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3)
    ),
    max_leaves=3,
)


def game_with(metadata):
    game = PigGame(["Ann", "Bo"], seed=1, metadata=metadata)
    game.roll(4)
    return game


@pytest.mark.slow
@given(st.dictionaries(st.text(), JSON, max_size=3))
def test_metadata_comes_back_equal(metadata):
    game = game_with(AWKWARD | metadata)
    text = game.record.to_json()
    assert Record.from_json(text.encode("utf-16")) == game.record
    assert (
        resumed(game).metadata
        == pickle.loads(pickle.dumps(game)).metadata
        == AWKWARD | metadata
    )


def test_metadata_is_written_only_if_there_is_some_and_is_no_move():
    game = game_with(None)
    assert "metadata" not in game.record.to_json()
    game.metadata["level"] = "easy"
    game.undo()
    assert (game.revision, game.record.metadata) == (2, {"level": "easy"})
    assert game.record in {game.record}


def test_games_and_records_share_no_metadata():
    given = {"wins": [0]}
    game = game_with(given)
    record, twin = game.record, copy.copy(game)
    game.metadata["wins"].append(1)
    PigGame.resume(record).metadata["wins"].append(2)
    assert given == record.metadata == twin.metadata == {"wins": [0]}


CIRCLE = []
CIRCLE.append(CIRCLE)
NOT_JSON = [
    (1, 2),
    {1: "a"},
    {None: 1},
    {1},
    b"",
    float("nan"),
    float("inf"),
    HoldAt(),
    CIRCLE,
]
NOT_JSON += ["\ud83d\ude00", [10**5000], threading.Lock(), "x" * 2**24]


@pytest.mark.parametrize("value", NOT_JSON, ids=lambda value: type(value).__name__)
def test_saving_refuses_metadata_that_would_not_come_back_and_keeps_the_old_file(
    value, tmp_path
):
    game, path = game_with({"level": 1}), tmp_path / "game.json"
    game.record.save(path)
    game.metadata["odd"] = value
    with pytest.raises(RecordError, match="metadata"):
        game.record.save(path)
    assert Record.load(path).metadata == {"level": 1}


def test_metadata_is_a_dict():
    with pytest.raises(SetupError, match=r"metadata must be a dict.*\['easy'\]"):
        game_with(["easy"])


@pytest.mark.parametrize(
    ("stored", "read"), [({"A": 1}, {"A": 1}), (None, {}), ("a note", {})]
)
def test_a_record_to_which_an_app_has_added_a_key_metadata_still_opens(stored, read):
    data = json.loads(game_with(None).record.to_json()) | {" MetaData": stored}
    assert Record.from_json(json.dumps(data)).metadata == read


def test_a_game_from_a_position_has_its_own_copy_of_the_metadata():
    old = game_with({"wins": [0]})
    game = PigGame.from_state(old.state, old.players, metadata=old.metadata)
    old.metadata["wins"].append(1)
    assert resumed(game).metadata == {"wins": [0]}
