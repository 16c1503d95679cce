"""Throws, the tables of throws that make a variant, and how players call a throw."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, product, starmap
from math import floor
from typing import Any, Protocol, SupportsIndex, runtime_checkable

import attrs

from .._support.text import shown
from . import checks
from .checks import show
from .enums import BUST, FORCE, SCORE, WIPE, Effect
from .errors import SetupError, UnknownThrowError, coded

_BETWEEN_WORDS = r"\s+-\s+|[\s,+]+|(?<=\w)-"

# Words that a call may have besides the faces, as in "3 and 5" or "leaning jowler".
_FILLERS = {"and", "leaning", "mixed", "combo"}
_SIDES = {"side", "sider"}
_NICKNAMES = {
    "snakeeyes": ["1", "1"],
    "makinbacon": ["oinker"],
    "makingbacon": ["oinker"],
    # In Pass the Pigs, a pig that is not called lies on its side.
    **{pig: [pig, "dot"] for pig in ("razorback", "trotter", "snouter", "jowler")},
}


@runtime_checkable
class Rng(Protocol):
    """A source of chance, such as ``random.Random`` or NumPy's ``Generator``."""

    def random(self) -> float:
        """Return a number from 0 up to, but not including, 1."""
        ...


@checks.loadable
@attrs.frozen(init=False, repr=False)
class Throw:
    """One way for the dice to land, and what it does.

    >>> Throw((6, 6), points=24, name="boxcars")
    Throw((6, 6), points=24, name='boxcars')
    """

    faces: tuple[int | str, ...]
    """What shows: a number or a word for each die."""
    points: int
    """What joins the turn total: at least 1, or 0 if the throw ends the turn.

    A house rule may give a bust points, which are banked.
    """
    effect: Effect
    """What the throw does."""
    weight: int
    """How likely it is, beside the other throws of its table."""
    name: str
    """What players call it, if anything."""

    def __init__(
        self,
        faces: Iterable[SupportsIndex | str],
        points: SupportsIndex = 0,
        effect: Effect | str = Effect.SCORE,
        weight: SupportsIndex = 1,
        name: str = "",
    ) -> None:
        checked = tuple(map(_face, checks.several("faces", faces, checks.MAX_FACES)))
        if not checked:
            raise SetupError(
                "a throw needs at least one face, as in Throw((4,), points=4)"
            )
        weight = checks.whole("weight", weight, 1)
        effect = checks.member("effect", effect, Effect)
        self._fill(checked, points, effect, weight, name)

    def _fill(
        self,
        faces: tuple[int | str, ...],
        points: object,
        effect: Effect,
        weight: int,
        name: str,
    ) -> None:
        """Check the points and the name, and set all fields."""
        points = checks.whole("points", points, 0, checks.MAX_POINTS)
        if not points and effect in (SCORE, FORCE):
            raise SetupError(
                f"the throw {faces} scores 0: give it points, or effect=Effect.BUST"
            )
        if points and effect is WIPE:
            raise SetupError(
                f"the throw {faces} is a wipe, so points must be 0, not {points}"
            )
        name = "" if name == "" else checks.label("a throw's name", name)
        self.__attrs_init__(faces, points, effect, weight, name)

    def replace(self, **changes: Any) -> Throw:
        """Return this throw with some fields changed, as a house rule does.

        Changed to a bust or a wipe, it has 0 points unless ``points`` is given.

        >>> Throw((6,), points=6).replace(effect="bust")
        Throw((6,), effect=Effect.BUST)
        """
        effect = self.effect
        if "effect" in changes:
            effect = checks.member("effect", changes.pop("effect"), Effect)
            if effect in (BUST, WIPE):
                changes.setdefault("points", 0)
        points = changes.pop("points", self.points)
        name = changes.pop("name", self.name)
        # House rules call this for many throws, so do not check the faces again.
        throw = Throw.__new__(Throw)
        Throw._fill(throw, self.faces, points, effect, self.weight, name)
        return checks.evolved(throw, changes, "field of a throw") if changes else throw

    def __repr__(self) -> str:
        return checks.short_repr(Throw, self, self.faces)

    def __str__(self) -> str:
        faces = " and ".join(map(str, self.faces))
        return f"{faces} ({self.name})" if self.name and self.name != faces else faces


class Sampler:
    """How a number in [0, 1) picks a throw: it is `throws[place(number * total)]`."""

    def __init__(self, dice: Dice) -> None:
        weights = [throw.weight for throw in dice.throws]
        self.bounds = [float(bound) for bound in accumulate(weights)]
        self.total = self.bounds.pop()
        self.place: Callable[[float], int] = partial(bisect_right, self.bounds)
        # If every weight is 1, there is nothing to search.
        if self.total == len(dice.throws):
            self.place = floor


@attrs.frozen(init=False, repr=False)
class Dice:
    """A table of throws. A variant is a table, not a subclass.

    It needs a throw that scores and one that ends the turn.

    >>> coin = Dice([Throw(["tails"], effect=Effect.BUST), Throw(["heads"], points=1)])
    >>> coin.parse("Heads").points
    1
    """

    throws: tuple[Throw, ...]
    """Every throw, in table order."""
    _by_faces: dict[tuple[object, ...], Throw] = attrs.field(
        factory=dict, init=False, eq=False
    )
    _sampler: Sampler = attrs.field(
        default=attrs.Factory(Sampler, takes_self=True), init=False, eq=False
    )
    _hash: int = attrs.field(
        default=attrs.Factory(lambda self: hash(self.throws), takes_self=True),
        init=False,
        eq=False,
    )

    def __init__(self, throws: Iterable[Throw]) -> None:
        throws = checks.several("throws", throws, checks.MAX_THROWS)
        by_faces: dict[tuple[object, ...], Throw] = {}
        for throw in throws:
            if checks.instance("each throw", throw, Throw).faces in by_faces:
                raise SetupError(
                    f"the faces {throw.faces} are listed twice: use a weight instead"
                )
            if throw.effect is BUST and throw.points:
                raise SetupError(
                    f"the throw {throw.faces} is a bust, so points must be 0, not "
                    f"{throw.points}: for busts that score, add the house rule "
                    f"Consolation({throw.points})"
                )
            by_faces[throw.faces] = throw
        effects = {throw.effect for throw in throws}
        if SCORE not in effects:
            raise SetupError(
                "nobody could ever bank with these dice: add an Effect.SCORE throw"
            )
        if not effects & {BUST, WIPE}:
            raise SetupError(
                "no throw of these dice ends a turn: add an Effect.BUST throw"
            )
        self.__attrs_init__(throws)
        self._by_faces.update(by_faces)

    @classmethod
    def single(cls, sides: SupportsIndex = 6, *, bust: SupportsIndex = 1) -> Dice:
        """Return one die, on which ``bust`` busts and other faces score themselves."""
        sides = checks.whole("sides", sides, 2, checks.MAX_THROWS)
        bust = checks.whole("bust", bust, 1, sides)
        return cls(
            Throw((face,), effect=BUST) if face == bust else Throw((face,), face)
            for face in range(1, sides + 1)
        )

    @classmethod
    def pair(cls, *, doubles_force: bool = False) -> Dice:
        """Return the 36 throws of Two-Dice Pig.

        One 1 busts, two wipe, and other throws score their sum. With ``doubles_force``,
        a player who throws a scoring double must throw again.
        """
        checks.instance("doubles_force", doubles_force, bool)

        def throw(one: int, other: int) -> Throw:
            faces = one, other
            if 1 in faces:
                return Throw(faces, effect=WIPE if one == other else BUST)
            forces = doubles_force and one == other
            return Throw(faces, one + other, FORCE if forces else SCORE)

        return cls(starmap(throw, product(range(1, 7), repeat=2)))

    @property
    def chances(self) -> tuple[tuple[Throw, float], ...]:
        """Each throw with its probability."""
        total = self._sampler.total
        return tuple((throw, throw.weight / total) for throw in self.throws)

    def draw(self, rng: Rng) -> Throw:
        """Throw the dice: map one ``rng.random()`` through the cumulative weights."""
        draw = rng.random()
        sampler = self._sampler
        try:
            if 0.0 <= draw < 1.0:
                return self.throws[sampler.place(draw * sampler.total)]
        except (TypeError, ValueError):
            pass  # It is no number at all.
        raise SetupError(
            f"rng.random() must return a number in [0, 1), not {show(draw)}"
        )

    def find(self, *faces: SupportsIndex | str) -> Throw:
        """Return the throw with these faces, or raise :class:`UnknownThrowError`."""
        # True and 1.0 equal 1 in a dict, so they must not get as far as the look-up.
        key = tuple(
            face if isinstance(face, str) else checks.as_integer(face) for face in faces
        )
        if key not in self._by_faces:
            raise self._unknown(faces, faces[0] if len(faces) == 1 else faces)
        return self._by_faces[key]

    def parse(self, text: str) -> Throw:
        """Return the throw that a person called, by its faces in any order or its name.

        >>> Dice.pair().parse("3 and 5")
        Throw((3, 5), points=8)
        >>> PASS_THE_PIGS.dice.parse("Double Leaning Jowler").points
        60
        """
        given = checks.instance("text", text, str).strip()
        for words in _readings(given):
            matches = self._called(words)
            if matches:
                return the_one_meant(matches, given)
        raise self._unknown(tuple(_words_of(given)), given)

    def _called(self, words: list[str]) -> list[Throw]:
        """Return the throws that these words fit best."""
        in_order = []
        in_any_order = []
        by_name = []
        for throw in self.throws:
            faces = _words_of(" ".join(map(str, throw.faces)))
            name = _words_of(throw.name)
            if faces == words:
                in_order.append(throw)
            elif sorted(faces) == sorted(words):
                in_any_order.append(throw)
            elif throw.name and words in (name, ["".join(name)]):
                by_name.append(throw)
        return in_order or in_any_order or by_name

    def _unknown(self, faces: tuple[object, ...], given: object) -> UnknownThrowError:
        every_face = [str(face) for throw in self.throws for face in throw.faces]
        known = list(dict.fromkeys(every_face))
        if len(known) > 12:
            known[10:-1] = ["..."]
        example = list(self.throws[len(self.throws) // 2].faces)
        message = (
            f"{show(given)} is no throw of these dice: give one like "
            f"{' '.join(map(str, example))} (faces: {', '.join(known)})"
        )
        error = UnknownThrowError(message, faces)
        return coded(error, "unknown-throw", given=shown(given), example=example)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.throws,)

    def __repr__(self) -> str:
        return f"<Dice of {len(self.throws)} throws>"


def draw_many(dice: Dice, rng: Rng, count: int) -> list[Throw]:
    """Return what so many calls of `draw` would, without checking the `rng`."""
    sampler = dice._sampler  # noqa: SLF001
    throws, place, total, random = dice.throws, sampler.place, sampler.total, rng.random
    return [throws[place(random() * total)] for _ in range(count)]


def as_listed(dice: Dice, throw: object) -> Throw:
    """Return the table's own entry for a throw, or raise `UnknownThrowError`."""
    if not isinstance(throw, Throw):
        message = f"{show(throw)} is no Throw: get one from rules.dice.find(...)"
        raise UnknownThrowError(message, (throw,))
    # A search calls this for every move, so `find` is asked only for its error.
    listed = dice._by_faces.get(throw.faces) or dice.find(*throw.faces)  # noqa: SLF001
    if listed.points != throw.points or listed.effect is not throw.effect:
        message = f"{throw!r} belongs to other dice: these rules have {listed!r}"
        raise UnknownThrowError(message, throw.faces)
    return listed


def the_one_meant(matches: list[Throw], given: str) -> Throw:
    """Return the first of the throws that a call fits, if they all count alike."""
    if len({(throw.points, throw.effect) for throw in matches}) > 1:
        options = " or ".join(str(throw.faces) for throw in matches[:3])
        message = f"{show(given)} could mean {options}: give the faces, in order"
        error = UnknownThrowError(message, tuple(_words_of(given)))
        raise coded(error, "ambiguous-throw", given=shown(given))
    return matches[0]


def write_throw(throw: Throw) -> dict[str, Any]:
    """Return a throw as JSON data."""
    data = attrs.asdict(throw, recurse=False)
    return {**data, "faces": list(throw.faces), "effect": throw.effect.value}


def read_throw(given: object) -> Throw:
    """Return the throw that JSON data describes."""
    optional = ["points", "effect", "weight", "name"]
    return Throw(**checks.fields("a throw", given, ["faces"], optional))


def _face(face: object) -> int | str:
    if isinstance(face, str):
        return checks.label("a face", face)
    return checks.whole("a face that is not text", face, -checks.MAX_NUMBER)


def _words_of(text: str) -> list[str]:
    return [word for word in re.split(_BETWEEN_WORDS, text.casefold()) if word]


def _readings(text: str) -> list[list[str]]:
    """Return what a call may mean, from the most literal reading to the freest."""
    plain = unicodedata.normalize("NFKC", text)  # Full-width digits become ordinary.
    plain = re.sub(r"['\u2019!]", "", plain)
    plain = re.sub(r"[/&;:]", " ", plain)
    words = [word for word in _words_of(plain) if word not in _FILLERS]
    if words[:1] == ["double"]:
        freest = words[1:] * 2
    else:
        nickname = "".join(word for word in words if word not in _SIDES)
        freest = _NICKNAMES.get(nickname, words)
    return [_words_of(text), words, freest]


D6 = Dice.single()
