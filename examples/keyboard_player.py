"""A class of your own as a Player: a person at the keyboard, against a bot.

Run: python examples/keyboard_player.py
"""

from contextlib import suppress

from pigcore import Action, Bot, KeepPace, PigGame, State


class Person:
    """A name and `decide` make a Player. There is nothing to inherit."""

    def __init__(self, name: str) -> None:
        self.name = name

    def decide(self, state: State, /) -> Action:
        choices = {action[0]: action for action in state.legal_actions}
        letters = " or ".join(choices)
        prompt = f"{self.name} ({state.score} + {state.turn_total}): {letters}? "
        while True:
            letter = input(prompt).strip().lower()[:1]
            if letter in choices:
                return choices[letter]
            print(f"Type {' or '.join(choices.values())}, or just the first letter.")


if __name__ == "__main__":
    game = PigGame([Person("Ada"), Bot("Bo", KeepPace())])
    game.subscribe(print)
    with suppress(EOFError, KeyboardInterrupt):
        game.play()
