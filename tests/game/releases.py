"""What data/releases holds. Run it with a release installed to print that."""

import json

import pigcore
from pigcore import VARIANTS, Bot, HoldAt, PigError, PigGame, Rules, State

RELEASE = getattr(pigcore, "__version__", "0.1.0")
PLAYERS = ["Żółć", Bot("Bo", HoldAt(4)), "Cy"]


def new_games():
    for rules in VARIANTS.values():
        yield PigGame(PLAYERS, rules.replace(target=12), seed=1)
    yield PigGame.from_state(State((90, 95, 7), turn_total=4), PLAYERS, seed=1)
    if RELEASE >= "0.2.0":
        rules = Rules(house_rules=[pigcore.TwiceInARow(6), pigcore.Consolation(2)])
        yield PigGame(PLAYERS, rules, seed=1, head_start={"Cy": 30})
    if RELEASE >= "0.3.0":
        yield PigGame(PLAYERS, Rules(rounds=3), seed=1, metadata={"Wins": [1, None]})
        yield PigGame(PLAYERS[:1], Rules(max_players=1), seed=1)


def play_every_kind_of_move(game):
    game.skip_turn()
    game.undo()
    game.skip_turn()
    while not game.is_over and game.revision < 12:
        if game.current_player == "Bo":
            game.step()
        else:
            game.act("hold" if game.state.can_hold else "roll")
    if not game.is_over:
        game.resign(game.names[-1])


def as_stored(game):
    stored = {
        "record": game.record.to_json(),
        "history": [str(event) for event in game.history],
        "scores": game.state.scores,
        "revision": game.revision,
        "metadata": getattr(game, "metadata", {}),
    }
    if RELEASE >= "0.2.0":
        stored["rules"] = game.rules.to_dict()
        stored["events"] = [event.to_dict() for event in game.history[-3:]]
    stored["next throw"] = None if game.is_over else game.roll()[0].throw.faces
    return stored


def errors():
    for mistake in (
        lambda: PigGame(["Ada", "Ada"]),
        lambda: PigGame(["Ada", "Bo"], first="Ada").roll(by="Bo"),
        lambda: PigGame(["Ada", "Bo"]).roll(7),
        lambda: Rules(house_rules=[pigcore.ExactTarget()]),
    ):
        try:
            mistake()
        except PigError as error:
            yield error.to_dict()


if __name__ == "__main__":
    games = []
    for game in new_games():
        play_every_kind_of_move(game)
        games.append(as_stored(game))
    stored_errors = [*errors()] if RELEASE >= "0.2.0" else []
    print(json.dumps({"games": games, "errors": stored_errors}))
