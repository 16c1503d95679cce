"""Making all random numbers in a bot's process follow from a seed.

This replaces the sources of chance, so it is only for a process of pigcore's own. There
the global `random` is no user's stream.
"""

import builtins
import os
import random
import sys
from traceback import walk_stack
from typing import Any

from .._support.tracebacks import is_installed

_SEED_FUNCTIONS = {"numpy.random": "seed", "torch": "manual_seed"}
_GO_BETWEENS = "random", "secrets", "numpy", "pigcore"  # They draw for their callers.


class Randomness:
    """Seeds `random`, NumPy and PyTorch, and stands in for the system's entropy.

    So `random.seed()`, `random.Random()`, `secrets` and NumPy's `default_rng()` repeat
    as well.
    """

    def __init__(self, seed: str) -> None:
        self._global: random.Random = random.seed.__self__  # type: ignore[attr-defined]
        self._global.seed(f"global:{seed}")
        self._entropy = random.Random(f"entropy:{seed}")
        self._entropy_for_libraries = random.Random(f"libraries:{seed}")
        self._seeded_libraries: set[str] = set()
        self._seeded_states = self._states()
        self._real_import = builtins.__import__
        seed_a_generator = random.Random.seed

        def seed_it(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed_a_generator(generator, self._urandom(16) if a is None else a, version)

        # These names are all the ways in which Python's own modules come by entropy.
        vars(os)["urandom"] = vars(random)["_urandom"] = self._urandom
        random.Random.seed = seed_it  # type: ignore[method-assign, assignment]
        random.seed = self._global.seed
        builtins.__import__ = self._import

    def draws(self) -> dict[str, int]:
        """Return the state of each generator that has been used since it was seeded.

        Two copies with different seeds agree on this only if they drew nothing, or
        gave the generators seeds of their own.
        """
        states = self._states().items()
        return {name: now for name, now in states if now != self._seeded_states[name]}

    def _states(self) -> dict[str, int]:
        states = {
            "random": hash(self._global.getstate()[1]),
            "entropy": hash(self._entropy.getstate()[1]),
        }
        if "numpy.random" in self._seeded_libraries:
            _, words, position, *_ = sys.modules["numpy.random"].get_state()
            states["numpy"] = hash((words.tobytes(), position))
        return states

    def _urandom(self, size: int, /) -> bytes:
        """Return entropy. What a library takes, as for a name, is not the bot's."""
        for frame, _ in walk_stack(sys._getframe()):  # noqa: SLF001
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            if package not in _GO_BETWEENS:
                break
        if is_installed(frame.f_code.co_filename):
            return self._entropy_for_libraries.randbytes(size)
        return self._entropy.randbytes(size)

    def _import(self, *arguments: Any, **more: Any) -> Any:
        """Import a module, and seed the libraries that came with it."""
        absent = [name for name in _SEED_FUNCTIONS if name not in sys.modules]
        module = self._real_import(*arguments, **more)
        for name in absent:
            if name in sys.modules and name not in self._seeded_libraries:
                self._seeded_libraries.add(name)
                seed = self._entropy_for_libraries.getrandbits(32)
                getattr(sys.modules[name], _SEED_FUNCTIONS[name])(seed)
                self._seeded_states = self._states() | self._seeded_states
        return module
