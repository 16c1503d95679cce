"""How loading and undo scale with a game's length. Run: python benchmarks/records.py"""

import time

from measure import best_times, heading, report

from pigcore import PIG, PigGame, Record


def long_game(moves: int) -> PigGame:
    game = PigGame(["Ada", "Bo"], PIG.replace(target=100_000), seed=1)
    while game.revision < moves:
        game.act("hold" if game.state.turn_total >= 20 else "roll")
    return game


def undo_time(game: PigGame) -> float:
    start = time.perf_counter()
    for _ in range(200):
        game.undo()
    return (time.perf_counter() - start) / 200


if __name__ == "__main__":
    heading("Ten times the moves: 50,000 over 5,000")
    games = {"short": long_game(5_000), "long": long_game(50_000)}
    texts = {name: game.record.to_json() for name, game in games.items()}
    # Ten short loads beside one long one, so both meet the garbage collector alike.
    jobs = {
        "short": lambda: [Record.from_json(texts["short"]) for _ in range(10)],
        "long": lambda: Record.from_json(texts["long"]),
    }
    load = best_times(jobs, rounds=9)
    report("time to load", 10 * load["long"] / load["short"], f"{load['long']:.2f} s")
    undo = {
        name: min(undo_time(game) for _ in range(9)) for name, game in games.items()
    }
    report(
        "time of one undo", undo["long"] / undo["short"], f"{undo['long'] * 1e6:.1f} µs"
    )
