"""A bot in a process of its own, which only answers the referee's requests."""
