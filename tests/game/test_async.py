import asyncio

import pytest
from helpers import needs, never_holds

from pigcore import Bot, HoldAt, IllegalMoveError, PigGame, PolicyError, TurnLimitError
from pigcore.testing import ScriptedRng


class Remote:
    def __init__(self, name, wait):
        self.name, self.wait, self.asked = name, wait, 0

    async def decide(self, state):
        self.asked += 1
        return await self.wait() or HoldAt()(state)


def expected():
    return PigGame([Bot("Ann", HoldAt()), Bot("Bo", HoldAt())], seed=4).play()


def test_async_players_play_the_same_game_under_asyncio():
    game = PigGame(
        [Remote("Ann", lambda: asyncio.sleep(0)), Bot("Bo", HoldAt())], seed=4
    )
    assert asyncio.run(game.play_async()) == expected()


def test_under_trio_a_timeout_leaves_the_game_as_it_was():
    trio = needs("trio", "dev")
    ann = Remote("Ann", trio.sleep_forever)
    game = PigGame([ann, Remote("Bo", lambda: trio.sleep(0))], seed=4)

    async def main():
        with trio.move_on_after(0.05) as scope:
            await game.play_async()
        assert (scope.cancelled_caught, game.current_player) == (True, "Ann")
        ann.wait = lambda: trio.sleep(0)
        await game.play_async()

    trio.run(main)
    assert tuple(event for event in game.history if event.revision) == expected()


def test_a_timed_out_turn_can_be_skipped():
    async def main():
        ann = Remote("Ann", asyncio.Event().wait)
        game = PigGame(
            [ann, Bot("Bo", HoldAt(2)), "Cy"], first="Ann", rng=ScriptedRng(5)
        )
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(game.play_async(), 0.01)
        assert game.revision == 0
        game.skip_turn(by="Ann")
        await game.play_async()
        return game

    assert asyncio.run(main()).scoreboard == {"Ann": 0, "Bo": 5, "Cy": 0}


@pytest.mark.parametrize("late", ["roll", "hold", "nonsense"])
def test_an_answer_after_the_player_has_resigned_is_dropped(late):
    async def main():
        answer = asyncio.get_running_loop().create_future()
        players = [Remote("Ann", lambda: answer), Bot("Bo", HoldAt(2)), "Cy"]
        game = PigGame(players, first="Ann", rng=ScriptedRng(5))
        playing = asyncio.create_task(game.play_async())
        await asyncio.sleep(0)
        game.resign("Ann")
        answer.set_result(late)
        assert {event.player for event in await playing} == {"Bo", "Cy"}
        return game

    assert asyncio.run(main()).scoreboard == {"Ann": 0, "Bo": 5, "Cy": 0}


def test_the_mover_is_asked_afresh_if_the_game_changed_meanwhile():
    async def think():
        if ann.asked == 1:
            game.resign("Cy")
        return "roll"

    ann = Remote("Ann", think)
    game = PigGame([ann, "Bo", "Cy"], first="Ann", rng=ScriptedRng(1))
    asyncio.run(game.play_async())
    assert (ann.asked, game.current_player) == (2, "Bo")


def test_play_and_step_refuse_an_async_player():
    game = PigGame([Remote("Ann", None), "Bo"], first="Ann")
    for move in (game.play, game.step):
        with pytest.raises(IllegalMoveError, match="play_async"):
            move()


def test_an_async_policy_in_a_bot_is_told_the_way_out():
    game = PigGame(
        [Bot("Ann", Remote("", None).decide), "Bo"], first="Ann", rng=ScriptedRng(2, 2)
    )
    with pytest.raises(PolicyError, match="AsyncPlayer"):
        game.play()


def test_play_async_has_the_turn_limit_too():
    game = PigGame([Bot("Ann", never_holds), Bot("Bo", never_holds)], seed=1)
    with pytest.raises(TurnLimitError):
        asyncio.run(game.play_async(max_turns=5))
