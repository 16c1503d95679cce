"""Templates and their filling, which the sentence of an event needs."""
