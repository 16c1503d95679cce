import traceback
from functools import partial

import pytest
from helpers import kinds, never_holds

from pigcore import (
    Bot,
    Event,
    HoldAt,
    PigGame,
    Rolled,
    Rules,
    SetupError,
    TurnEnded,
    TurnLimitError,
    TurnStarted,
)
from pigcore.analysis import solve


@pytest.fixture
def game():
    game = PigGame(["Ann", "Bo"], first="Ann", seed=1)
    game.start()
    return game


def test_on_hears_one_kind_until_it_unsubscribes(game):
    heard = []
    unsubscribe = game.on(TurnEnded, heard.append)
    game.roll(1)
    unsubscribe()
    unsubscribe()
    game.roll(1)
    assert kinds(heard) == ["TurnEnded"]


def test_the_same_listener_may_subscribe_twice(game):
    heard = []
    game.subscribe(heard.append)
    game.subscribe(heard.append)()
    game.roll(2)
    assert len(heard) == 1


def test_a_listener_may_move_with_order_kept_and_no_growth_of_the_stack(game):
    heard, depths, opening = [], set(), len(game.history)

    def skip(event):
        depths.add(len([*traceback.walk_stack(None)]))
        if event.round <= 600:
            game.skip_turn(at=event.revision)

    game.on(TurnStarted, skip)
    game.subscribe(heard.append)
    assert kinds(game.roll(1)) == ["Rolled", "TurnEnded", "TurnStarted"]
    assert (game.round, len(depths)) == (601, 1)
    assert tuple(heard) == game.history[opening:]


def test_a_listener_that_raises_stops_neither_the_move_nor_the_others(game):
    heard = []

    def fail(event):
        raise KeyError(type(event).__name__)

    unsubscribe = game.subscribe(fail)
    game.subscribe(heard.append)
    with pytest.raises(KeyError, match="Rolled"):
        game.roll(1)
    assert (kinds(heard), game.current_player) == (
        ["Rolled", "TurnEnded", "TurnStarted"],
        "Bo",
    )
    unsubscribe()
    assert game.roll(2)[0] == heard[-1]


def test_what_a_listener_raises_at_the_opening_of_play_passes_through_as_it_is():
    game = PigGame(["Ann", "Bo"])
    game.subscribe(lambda event: next(iter(())))
    with pytest.raises(StopIteration):
        game.play()


def test_ctrl_c_in_a_listener_is_not_held_up_and_loses_no_event(game):
    heard = []

    def interrupt(event):
        unsubscribe()
        raise KeyboardInterrupt

    unsubscribe = game.subscribe(interrupt)
    game.subscribe(heard.append)
    with pytest.raises(KeyboardInterrupt):
        game.roll(1)
    assert heard == []
    game.roll(2)
    assert kinds(heard) == ["Rolled", "TurnEnded", "TurnStarted", "Rolled"]


def test_a_listener_may_unsubscribe_and_subscribe_during_delivery(game):
    dropped, added = [], []

    def swap(event):
        unsubscribe()
        if event.revision == 1:
            game.subscribe(added.append)

    game.on(Rolled, swap)
    unsubscribe = game.subscribe(dropped.append)
    game.roll(1)
    events = game.roll(2)
    assert (dropped, tuple(added)) == ([], events)


def test_undone_is_delivered_but_not_kept(game):
    heard = []
    game.roll(2)
    game.subscribe(heard.append)
    game.undo()
    assert (kinds(heard), kinds(game.history)) == (
        ["Undone"],
        ["GameStarted", "TurnStarted"],
    )
    assert isinstance(heard[0], Event)


def test_a_listener_can_let_the_bots_play():
    game = PigGame([Bot("Ann", HoldAt()), Bot("Bo", HoldAt())], seed=1)
    game.on(TurnStarted, lambda event: game.play())
    assert game.play() == ()
    assert game.is_over


def skip_anns_turn(game, event):
    if event.player == "Ann" and event.revision == game.revision:
        game.skip_turn()


@pytest.mark.parametrize("as_observer", [False, True])
@pytest.mark.parametrize(
    "move",
    [
        skip_anns_turn,
        lambda game, event: game.skip_turn(),
        lambda game, event: game.play(),
    ],
)
def test_turns_that_a_listener_plays_count_towards_the_limit(move, as_observer):
    def listener(event):
        if isinstance(event, TurnStarted):
            move(game, event)

    policy = partial(never_holds)
    if as_observer:
        policy.observe = listener
    game = PigGame([Bot("Ann", never_holds), Bot("Bo", policy)], seed=1)
    if not as_observer:
        game.subscribe(listener)
    with pytest.raises(TurnLimitError, match="after 10 turns"):
        game.play(max_turns=10)
    assert kinds(game.history).count("TurnEnded") == 10


def test_a_listener_that_has_reached_its_own_limit_is_not_set_off_again():
    game = PigGame([Bot("Ann", never_holds), Bot("Bo", never_holds)], seed=1)
    stop = game.on(TurnStarted, lambda event: game.play(max_turns=10))
    with pytest.raises(TurnLimitError, match="after 10 turns"):
        game.start()
    assert kinds(game.history).count("TurnEnded") == 10
    stop()
    assert game.skip_turn()


async def coroutine(event, extra=None):
    pass


class AsyncCallable:
    async def __call__(self, event):
        pass


@pytest.mark.parametrize(
    "listener", [coroutine, partial(coroutine, extra=1), AsyncCallable()]
)
def test_an_async_listener_is_refused_with_the_way_out(game, listener):
    for subscribe in (game.subscribe, partial(game.on, Rolled)):
        with pytest.raises(SetupError, match="put_nowait"):
            subscribe(listener)


def test_what_is_no_listener_or_no_event_is_refused(game):
    with pytest.raises(SetupError, match="None"):
        game.subscribe(None)
    with pytest.raises(SetupError, match="event class"):
        game.on("rolled", print)


def test_progress_is_a_plain_function_as_a_listener_is():
    async def waits(done, total): ...

    assert solve(Rules(target=3), progress=None).rules.target == 3
    for progress in (waits, 5):
        with pytest.raises(SetupError, match="progress must be a function"):
            solve(Rules(target=3), progress=progress)
