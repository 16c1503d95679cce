"""The solver, and the exact outcome of given policies."""

# The terms:
#
#   share         a seat's expected part of the win, from 0 to 1
#   mine, theirs  the banked scores of the seat in question, and of the other
#   total         a turn total
#   up            about to start a turn
#   opener        the seat that opens each round: seat 0 in a table of perfect play
#   odds          what one choice to roll can lead to, with the chances
#   holds         a way to play a turn: a byte for each total, 1 to hold and 0 to roll
#   plan          how a turn ends when it is played in one way: the chance of each bank,
#                 of a bust and of a wipe
#   lead          the one score less the other
#   worth         alone, what takes the place of a share: it rises with the prospects
#   row           a seat's shares once its turn has ended, by its own score, against one
#                 score of the other's
#   sweep         one pass down the turn totals, which finds the best holds for a row
#   settle        to find both seats' best plans and shares at one pair of scores
#   horizon       the points that a turn has a negligible chance to gather
#   position      within a turn: its total, the last throw, and whether another throw is
#                 forced
#   part          under house rules, as much of a turn's graph as one sweep needs
#   edge          the positions just outside a part
#   pass          settling every pair of scores once
#   chase         a last turn that starts behind the leader
#   visits        how often a game comes to a position, on average
#
# Tables are indexed [seat][theirs][mine], so that the innermost list is a row.
