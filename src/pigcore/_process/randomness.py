"""Making all random numbers in a bot's process follow from a seed.

This replaces the sources of chance, so it is only for a process of pigcore's own. There
the global `random` is no user's stream.
"""

import builtins
import os
import random
import sys
import tempfile
from typing import Any


class Randomness:
    """Seeds `random`, NumPy and PyTorch, and stands in for the system's entropy.

    So `random.seed()`, `random.Random()`, `secrets` and NumPy's `default_rng()` repeat
    as well.
    """

    def __init__(self) -> None:
        self._global: random.Random = random.seed.__self__  # type: ignore[attr-defined]
        self._entropy = random.Random()
        self._is_importing = False
        self.seed("")
        seed_a_generator = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed_a_generator(generator, self._urandom(16) if a is None else a, version)

        self._real_urandom = os.urandom
        self._real_import = builtins.__import__
        # These names are all the ways in which Python's own modules come by entropy.
        vars(os)["urandom"] = vars(random)["_urandom"] = self._urandom
        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        random.seed = self._global.seed
        # The name of a temporary file or of a pool's lock is no draw of the bot's.
        vars(tempfile)["_Random"] = lambda: random.Random(self._real_urandom(16))
        builtins.__import__ = self._import

    def seed(self, seed: str) -> None:
        self._global.seed(f"global:{seed}")
        self._entropy.seed(f"entropy:{seed}")
        self._library_seed = self._entropy.getrandbits(32)
        self._seeded_libraries: set[str] = set()
        self._seeded_states: dict[str, int] = {}
        self._seed_new_libraries()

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

    def _seed_new_libraries(self) -> None:
        for name, function in [("numpy.random", "seed"), ("torch", "manual_seed")]:
            if name in sys.modules and name not in self._seeded_libraries:
                getattr(sys.modules[name], function)(self._library_seed)
                self._seeded_libraries.add(name)
        self._seeded_states = self._states() | self._seeded_states

    def _urandom(self, size: int, /) -> bytes:
        # A library is imported by the first copy only, so its draws must not count.
        if self._is_importing:
            return self._real_urandom(size)
        return self._entropy.randbytes(size)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        """Import a module, and seed the libraries that came with it.

        A bot's own modules arrive here as relative imports, and their draws do count.
        """
        if level or self._is_importing:
            return self._real_import(name, globals, locals, fromlist, level)
        modules_before = len(sys.modules)
        self._is_importing = True
        try:
            module = self._real_import(name, globals, locals, fromlist, level)
            if len(sys.modules) != modules_before:
                self._seed_new_libraries()
            return module
        finally:
            self._is_importing = False
