import copy
import json
import pickle
import random
from types import SimpleNamespace

import pytest
from helpers import DATA, FORCING, kinds, needs, never_holds, unlucky_13

from pigcore import (
    PIG,
    TWO_DICE_PIG,
    VARIANTS,
    Action,
    Bot,
    Consolation,
    Dice,
    FinalRoundStarted,
    Game,
    GameOverError,
    HoldAt,
    IllegalMoveError,
    KeepPace,
    MustRollError,
    OutOfTurnError,
    PigGame,
    PolicyError,
    RandomPolicy,
    RollOff,
    Rules,
    SetupError,
    StaleMoveError,
    State,
    TurnEnded,
    TurnLimitError,
    TwiceInARow,
)
from pigcore.testing import ScriptedRng

BOTS = [Bot("Ann", HoldAt(20)), Bot("Bo", KeepPace())]


def two(**options):
    return PigGame(["Ann", "Bo"], first="Ann", **options)


def playthrough(name):
    """A seeded game of three, in words. Its last player draws from its own stream."""
    game = PigGame([*BOTS, Bot("Cy", RandomPolicy(0.3))], VARIANTS[name], seed=2024)
    game.play()
    return "".join(f"{event}\n" for event in game.history)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_seed_gives_the_stored_playthrough(name):
    assert playthrough(name) == (DATA / "playthroughs" / f"{name}.txt").read_text(
        "utf-8"
    )


def test_a_seed_gives_the_dice_of_random_with_that_seed():
    game, rng = PigGame(BOTS, seed=7), random.Random(7)
    game.play()
    faces = [
        getattr(e, "face", None) or e.throw.faces[0]
        for e in game.history
        if "Roll" in repr(e)
    ]
    assert faces == [int(rng.random() * 6) + 1 for _ in faces]


def test_without_a_seed_games_differ_and_the_global_random_is_untouched():
    before = random.getstate()
    players = [Bot("Ann", RandomPolicy()), Bot("Bo", HoldAt())]
    assert PigGame(players).play() != PigGame(players).play()
    assert random.getstate() == before


def test_numpy_integers_and_generators_fit():
    np = needs("numpy", "numpy")
    game = PigGame(
        ["Ann", "Bo"], Rules(target=np.int32(9)), rng=np.random.default_rng(1)
    )
    game.roll(np.int64(4), at=np.int64(0))
    game.roll()
    json.dumps([event.to_dict() for event in game.history])
    assert PigGame(BOTS, seed=np.int64(3)).play() == PigGame(BOTS, seed=3).play()
    with pytest.raises(SetupError):
        Rules(target=np.True_)


def test_the_roll_off_is_thrown_on_construction_and_announced_once():
    game = PigGame(["Ann", "Bo", "Cy"], TWO_DICE_PIG, rng=ScriptedRng(6, 6, 2, 3, 5))
    assert (game.current_player, game.history, game.can_undo) == ("Bo", (), False)
    events = game.start()
    assert [event.player for event in events[:5]] == ["Ann", "Bo", "Cy", "Ann", "Bo"]
    assert kinds(events[5:]) == ["GameStarted", "TurnStarted"]
    assert (game.start(), game.history, game.revision) == ((), events, 0)


def test_a_roll_off_from_the_table_is_announced_too():
    game = PigGame(["Ann", "Bo"], first=RollOff(2).roll(1).roll(4), rng=ScriptedRng())
    assert [str(event) for event in game.start()][1:3] == [
        "Bo throws 4 in the roll-off.",
        "Bo starts.",
    ]


def test_a_roll_off_that_stays_tied_is_an_error():
    with pytest.raises(SetupError, match="1,000 rounds"):
        PigGame(["Ann", "Bo"], rng=SimpleNamespace(random=lambda: 0.5))


def test_a_first_move_announces_the_opening_and_returns_its_own_events():
    game, heard = two(), []
    game.subscribe(heard.append)
    with pytest.raises(MustRollError):
        game.hold()
    assert heard == []
    assert kinds(game.roll(2)) == ["Rolled"]
    assert (
        kinds(heard) == kinds(game.history) == ["GameStarted", "TurnStarted", "Rolled"]
    )


def test_a_bust_and_its_loss_are_announced_before_the_next_turn():
    game = PigGame.from_state(State((30, 0)), ["Ann", "Bo"])
    game.roll(4)
    assert [str(event) for event in game.roll(1)] == [
        "Ann throws 1.",
        "Ann busts, losing 4.",
        "Round 1: Bo is up.",
    ]
    assert game.scoreboard == {"Ann": 30, "Bo": 0}
    with pytest.raises(
        OutOfTurnError, match="Ann cannot roll: it is Bo's turn"
    ) as caught:
        game.roll(by="Ann")
    assert (caught.value.player, caught.value.expected) == ("Ann", "Bo")


def test_four_players_who_end_on_72_102_98_and_104_have_the_fourth_as_winner():
    names = ["Ann", "Bo", "Cy", "Di"]
    game = PigGame.from_state(
        State((66, 96, 92, 98)), names, rng=ScriptedRng(6, 6, 6, 6)
    )
    for name in names:
        game.roll(by=name)
        game.hold(by=name)
    assert list(game.scoreboard.values()) == [72, 102, 98, 104]
    assert (game.winners, game.current_player, game.round) == (("Di",), None, 1)
    assert kinds(game.history).count("FinalRoundStarted") == 1
    for move in (
        game.roll,
        game.hold,
        game.skip_turn,
        game.step,
        lambda: game.resign("Ann"),
    ):
        with pytest.raises(GameOverError, match="Di won"):
            move()
    assert (game.play(), repr(game)[-6:]) == ((), " over>")


def test_a_final_round_is_announced_only_if_somebody_still_has_a_turn():
    game = PigGame.from_state(State((0, 99), current=1, turn_total=2), ["Ann", "Bo"])
    assert kinds(game.hold()) == ["TurnEnded", "GameEnded"]


def test_each_tie_break_is_announced():
    state = State((100, 98), current=1, turn_total=2, rules=PIG.replace(ties="play-on"))
    game = PigGame.from_state(state, ["Ann", "Bo"])
    game.hold()
    game.skip_turn()
    game.skip_turn()
    finals = [event for event in game.history if isinstance(event, FinalRoundStarted)]
    assert [event.tie_break for event in finals] == [False, True, True]
    assert str(finals[1]) == "A tie, so one more round: the score to beat is 100."
    assert PigGame.from_state(game.state, game.names).start()[1].tie_break


def test_a_game_from_a_finished_state_just_ends():
    events = PigGame.from_state(State((101, 101, 0)), ["Ann", "Bo", "Cy"]).start()
    assert [str(event) for event in events] == [
        "Ann starts.",
        "Ann and Bo share the win with 101.",
    ]


def test_a_resignation_ends_the_turn_only_if_it_is_the_movers_or_the_last():
    game = PigGame(["Ann", "Bo", "Cy", "Di"], first="Ann")
    game.roll(5)
    assert kinds(game.resign("Di")) == ["Resigned"]
    assert kinds(game.resign("Ann")) == ["Resigned", "TurnEnded", "TurnStarted"]
    with pytest.raises(IllegalMoveError, match=r"still playing are \('Bo', 'Cy'\)"):
        game.resign("Ann")
    game.roll(3)
    _, ended, over = game.resign("Cy")
    assert (ended.player, ended.reason, ended.lost, over.winners) == (
        "Bo",
        "resigned",
        3,
        ("Bo",),
    )


def test_a_wipe_loses_the_score_too():
    game = PigGame.from_state(State((30, 0), rules=FORCING), ["Ann", "Bo"])
    assert str(game.roll(3, 3)[0]).endswith("turn total of 6, and must throw again.")
    assert str(game.roll(1, 1)[1]) == "Ann is wiped out, losing 36."


def test_a_double_click_is_refused_even_across_an_undo():
    game = two()
    game.roll(2, at=0)
    with pytest.raises(StaleMoveError, match="revision 0, as the game is at 1"):
        game.roll(2, at=0)
    assert [str(event) for event in game.undo(at=1)] == ["Ann's move is taken back."]
    for stale in (0, 1, "2", 2.0):
        with pytest.raises(StaleMoveError):
            game.act("roll", at=stale)
    with pytest.raises(IllegalMoveError, match="no move to take back"):
        game.undo()


def test_undo_does_not_rewind_the_dice():
    game = two(rng=ScriptedRng(1, 6))
    game.roll()
    game.undo()
    assert game.roll()[0].turn_total == 6


def test_undo_does_not_replay_the_game():
    game = PigGame(BOTS, seed=1)
    game.play()
    history = game.history
    game.undo()
    assert all(kept is old for kept, old in zip(game.history, history, strict=False))
    assert game.state is game.history[-1].state
    assert not game.is_over


def test_events_are_values_with_json():
    game = two()
    event = game.roll(4)[0]
    assert event.to_dict() == {
        "type": "rolled",
        "state": game.state.to_dict(),
        "revision": 1,
        "seat": 0,
        "player": "Ann",
        "throw": {
            "faces": [4],
            "points": 4,
            "effect": "score",
            "weight": 1,
            "name": "",
        },
        "turn_total": 4,
    }
    assert (
        repr(game.hold()[1]) == "TurnStarted(seat=1, player='Bo', round=1, revision=2)"
    )
    for event in PigGame(BOTS, seed=1).play():
        assert pickle.loads(pickle.dumps(event)) in {event}
        assert json.loads(json.dumps(event.to_dict())) == event.to_dict()
        with pytest.raises(AttributeError):
            event.revision = 0


def test_play_stops_where_a_plain_name_is_up():
    game = PigGame(["Ann", Bot("Bo", HoldAt(5))], first="Bo", rng=ScriptedRng(3, 3))
    assert kinds(game.step()) == ["Rolled"]
    assert kinds(game.play()) == ["Rolled", "TurnEnded", "TurnStarted"]
    assert (game.play(), game.scoreboard) == ((), {"Ann": 0, "Bo": 6})
    assert repr(game) == "<PigGame {'Ann': 0, 'Bo': 6}, Ann to move>"
    with pytest.raises(IllegalMoveError, match="plain name"):
        game.step()
    assert isinstance(game, Game)


@pytest.fixture(params=["with no listener", "with a listener"])
def make(request):
    def make(*arguments, **options):
        game = PigGame(*arguments, **options)
        if request.param == "with a listener":
            game.subscribe(lambda event: None)
        return game

    return make


def test_two_bots_that_never_hold_reach_the_turn_limit(make):
    game = make([Bot("Ann", never_holds), Bot("Bo", never_holds)], seed=1)
    with pytest.raises(TurnLimitError, match="50 turns"):
        game.play(max_turns=50)
    assert sum(isinstance(event, TurnEnded) for event in game.history) == 50


@pytest.mark.slow
def test_the_turn_limit_is_ten_thousand_unless_one_is_given(make):
    game = make([Bot("Ann", never_holds), Bot("Bo", never_holds)], seed=1)
    with pytest.raises(TurnLimitError, match="10,000 turns"):
        game.play()


@pytest.mark.slow
def test_a_turn_that_never_ends_is_no_hang_either(make):
    sixes = SimpleNamespace(random=lambda: 0.99)
    with pytest.raises(TurnLimitError, match="one turn"):
        make([Bot("Ann", never_holds), "Bo"], first="Ann", rng=sixes).play()


@pytest.mark.slow
def test_long_turns_that_bank_nothing_are_stopped_before_memory_runs_out():
    bots = [Bot("Ann", never_holds), Bot("Bo", never_holds)]
    game = PigGame(bots, Rules(dice=Dice.single(10_000)), seed=1)
    with pytest.raises(TurnLimitError, match="nobody has banked for 200,000 moves"):
        game.play()
    assert game.revision == 200_000


@pytest.mark.parametrize("bad", [1.0, float("nan"), -0.5, None, ZeroDivisionError()])
def test_a_bad_rng_leaves_the_game_playable(make, bad):
    draws = iter([0.5, bad, 0.99])

    def draw():
        value = next(draws)
        if isinstance(value, Exception):
            raise value
        return value

    game = make(
        [Bot("Ann", HoldAt(10)), "Bo"], first="Ann", rng=SimpleNamespace(random=draw)
    )
    with pytest.raises(ZeroDivisionError if isinstance(bad, Exception) else SetupError):
        game.play()
    assert (game.state.turn_total, game.revision) == (4, 1)
    game.play()
    assert game.scoreboard["Ann"] == 10


@pytest.mark.parametrize(
    "answer", [None, True, 0, 1, "HOLD", ["hold"], KeyError("mine")]
)
def test_a_policy_that_raises_or_gives_no_action_leaves_the_game_playable(make, answer):
    def policy(state):
        if isinstance(answer, Exception):
            raise answer
        return answer

    game = make([Bot("Ann", policy), "Bo"], first="Ann", rng=ScriptedRng(4))
    with pytest.raises((KeyError, PolicyError)) as caught:
        game.play()
    assert caught.value is answer or f"Ann answered {answer!r}" in str(caught.value)
    assert (game.state.turn_total, game.revision) == (4, 1)
    assert game.act(Action.HOLD)[0].banked == 4


def test_an_answer_is_dropped_if_the_policy_has_moved_the_game(make):
    def leave(state):
        game.resign("Ann")
        return "hold"

    game = make([Bot("Ann", leave), "Bo", "Cy"], first="Ann", rng=ScriptedRng(4))
    assert kinds(game.play()) == ["Rolled"]
    assert (game.scoreboard["Ann"], game.current_player) == (0, "Bo")


def test_a_policy_may_subscribe_while_it_decides():
    heard = []

    def eavesdrop(state):
        game.subscribe(heard.append)
        return "hold"

    game = PigGame([Bot("Ann", eavesdrop), "Bo"], first="Ann", rng=ScriptedRng(4))
    assert (
        kinds(game.play())
        == ["Rolled", *kinds(heard)]
        == ["Rolled", "TurnEnded", "TurnStarted"]
    )


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_an_independent_game_without_the_listeners(duplicate):
    class Watcher(list):
        def observe(self, event):
            self.append(event)

        def __call__(self, state):
            return HoldAt()(state)

    watcher, heard = Watcher(), []
    game = PigGame([Bot("Ann", RandomPolicy()), Bot("Bo", watcher)], seed=3)
    game.subscribe(heard.append)
    game.step()
    before, twin = game.history, duplicate(game)
    events = twin.play()
    assert game.history == tuple(heard) == tuple(watcher) == before
    assert game.play() == events


def throws_of(game):
    faces = []
    for _ in range(40):
        faces.append(game.roll()[0].throw.faces)
        game.undo()
    return faces


@pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
)
def test_a_copy_foretells_the_dice_only_if_they_were_given(duplicate):
    new = PigGame(["Ann", "Bo"])
    for game in (
        new,
        PigGame.resume(new.record),
        PigGame.from_state(new.state, new.names),
    ):
        assert throws_of(duplicate(game)) != throws_of(game)
    for dice in ({"seed": 1}, {"rng": random.Random()}):
        game = PigGame(["Ann", "Bo"], **dice)
        assert throws_of(duplicate(game)) == throws_of(game)


def test_a_pickle_holds_nothing_of_unseeded_dice():
    one, other = (PigGame(["Ann", "Bo"], first="Ann") for _ in range(2))
    assert pickle.dumps(one) == pickle.dumps(other)


def test_a_copy_shares_an_rng_that_has_no_state_and_players_that_follow_no_game():
    asked = []
    person = SimpleNamespace(
        name="Ann", decide=lambda state: "roll", file=(line for line in asked)
    )
    game = PigGame([person, "Bo"], first="Ann", rng=random.SystemRandom())
    assert kinds(copy.copy(game).step())[0] == "Rolled"
    assert game.history == ()


def test_an_answer_to_a_single_step_is_dropped_too():
    game = PigGame(
        [Bot("Ann", lambda state: game.skip_turn() and "hold"), "Bo"], first="Ann"
    )
    game.roll(4)
    assert (game.step(), game.scoreboard["Ann"]) == ((), 0)


def test_a_game_pickles_without_its_listeners():
    game, heard = PigGame([Bot("Ann", RandomPolicy()), BOTS[1]], seed=3), []
    game.subscribe(lambda event: heard.append(event))
    game.step()
    twin, before = pickle.loads(pickle.dumps(game)), len(heard)
    events = twin.play()
    assert len(heard) == before
    assert game.play() == events


@pytest.mark.parametrize(
    ("players", "options", "says"),
    [
        (["Ann"], {}, "not 1"),
        (list("ABCDEFG"), {}, "not 7"),
        ("AB", {}, "list"),
        ({"Ann": HoldAt(), "Bo": HoldAt()}, {}, "list"),
        ({"Ann", "Bo"}, {}, "list"),
        (["Ann", "Bo"], {"rng": random.Random}, "an object"),
        (["Ann", "Ann"], {}, "two players are called 'Ann'"),
        (["Ann", "  "], {}, "blank"),
        (["Ann", "\u200b"], {}, "blank"),
        (["Ann", "x" * 101], {}, "100 characters"),
        (["Ann", "B\x1b[2J"], {}, "control"),
        (["Ann", "B\u202eo"], {}, "control"),
        (["Ann", "\ud800"], {}, "control"),
        (["Ann", HoldAt()], {}, r"Bot\(name, policy\)"),
        (["Ann", SimpleNamespace(decide=print, name=7)], {}, "must be text"),
        (["Ann", "Bo"], {"first": "Cy"}, "'Cy'"),
        (["Ann", "Bo"], {"first": 0}, "not 0"),
        (["Ann", "Bo"], {"first": RollOff(2)}, "finished"),
        (["Ann", "Bo"], {"first": RollOff(3).roll(6).roll(1).roll(1)}, "of 2"),
        (["Ann", "Bo"], {"seed": "7"}, "seed"),
        (["Ann", "Bo"], {"rng": 7}, r"random\(\)"),
        (["Ann", "Bo"], {"rules": "pig"}, "Rules"),
    ],
)
def test_a_bad_table_is_refused_with_the_reason(players, options, says):
    with pytest.raises(SetupError, match=says):
        PigGame(players, **options)


def test_names_may_be_in_any_script():
    names = ("Żółć", "小猪", "👩‍👧", "Jean\xa0Luc", "x" * 100)
    assert PigGame(names).names == names


def test_from_state_needs_a_player_for_each_seat():
    with pytest.raises(SetupError, match="takes 3 players, not 2"):
        PigGame.from_state(State((0, 0, 0)), ["Ann", "Bo"])


@pytest.mark.parametrize(
    ("rule", "faces", "says"),
    [
        (
            lambda turn, throw: throw.replace(points=6),
            [3],
            "throws 3 (6 points by a house rule),",
        ),
        (unlucky_13, [5, 5, 3], "throws 3 (house rule)."),
        (TwiceInARow(6), [6, 6], "throws 6 (twice in a row)."),
        (
            Consolation(1),
            [1],
            "Ann busts. By a house rule, Ann still banks 1 and has 1.",
        ),
    ],
)
def test_an_event_says_what_a_house_rule_changed(rule, faces, says):
    game = PigGame(["Ann", "Bo"], Rules(house_rules=[rule]), first="Ann")
    assert says in " ".join(str(event) for face in faces for event in game.roll(face))


def test_a_resignation_is_said_with_the_name():
    assert (
        str(PigGame(["Ann", "Bo", "Cy"], first="Ann").resign("Bo")[0]) == "Bo resigns."
    )
