"""The rules layer: pure values, with no randomness of its own, no names and no I/O."""
