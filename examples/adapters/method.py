"""For a class Player(name), in which the student fills in a method.

Use: pigcore grade class/ --name Player --adapter method.py
"""

from pigcore import adapt


def adapter(player_class):
    player = player_class("student")
    return adapt(player.rolls_again, "turn_total", "score", true_means="roll")
