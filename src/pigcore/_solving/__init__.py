"""The solver, and the exact outcome of given policies.

These terms run through all of its files:

- `mine` and `theirs` are the banked scores of the seat in question, and of the other.
- The opener is the seat that starts each round: seat 0, in a table of perfect play.
- `holds` is a way to play a turn: a byte for each turn total, 1 to hold and 0 to roll.
- A row is a seat's shares once its turn has ended, by its score, against one score.
- To settle a pair of scores is to find both seats' best plans and their shares there.
- For a player who is alone, a worth takes the place of a share: higher is better.

Scores in a final round have no bound, so the work is cut off where that cannot be seen:

- A sweep starts where holding is sure to be right, or else at the horizon: the points
  that a turn gathers with a chance of 1e-16. A larger gap counts as lost. Between fixed
  policies, a tie that far past the target counts as even.
- A turn is followed until the chance that it goes on is below 1e-24, or 1e-13 of that
  of a hold. For a policy that never holds, the rest cannot move a result by 1e-9.
- A run of forced throws is cut short at a chance of 1e-12.
- With rounds, a share within 1e-13 of 0 or 1 counts as certain, and `evaluate` drops
  positions with a chance below 1e-16.
"""
