"""A whole game, in which your program drives one seat and a bot plays the other.

Run: python examples/quickstart.py
"""

from pigcore import Bot, HoldAt, PigGame

game = PigGame(["Ada", Bot("Bo", HoldAt(20))], seed=7)
game.subscribe(print)  # Every event is also a sentence.

game.play()  # Bots move until a plain name is up.
while not game.is_over:
    # Here your frontend would ask Ada.
    if game.state.can_hold and (game.state.turn_total >= 25 or not game.state.needed):
        game.hold(by="Ada")
    else:
        game.roll(by="Ada")
    game.play()

print(game.scoreboard)
