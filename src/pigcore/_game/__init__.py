"""A game: names, players, events and records on top of the rules."""
