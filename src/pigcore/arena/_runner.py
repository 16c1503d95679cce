"""Single games between entrants: the hooks, the faults, the stalls, and the choice of loop."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from operator import attrgetter
from random import Random

from .._game.bot import Bot, PolicyView, player_stream, to_action, view_of
from .._game.events import Event, TurnStarted
from .._game.game import PigGame
from .._game.log import MAX_THROWS_IN_A_TURN, turn_limit
from .._game.policies import HoldAt, KeepPace, RandomPolicy
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import TurnLimitError
from .._rules.rules import Rules, is_plain
from .._rules.state import State, after_throw, opening
from ._entrants import Fault, Monitor, PackedPolicy, failed_call
from ._loop import Decider, DiceByTurn, Winners, integer_loop, state_loop
from ._results import Table, Tally

_NEGLIGIBLE = (
    1e-11  # About one game in a million has a turn this unlikely before its turn limit.
)


class GameRunner:
    """Plays games. With plain dice, each is that of a `PigGame` with its seed, so it replays."""

    def __init__(
        self,
        rules: Rules,
        entrants: Mapping[int, PackedPolicy],
        monitor: Monitor,
        forfeits: bool,
        dice: Random,
    ) -> None:
        self.rules, self.monitor, self.forfeits = rules, monitor, forfeits
        self.entrants, self.dice, self.tally = entrants, dice, Tally()
        self._views: dict[int, PolicyView] = {}
        self._not_loaded: dict[int, Fault] = {}
        self._opening_turns = cache(lambda start: [*_choices_in_turn(start)])
        for key, packed in entrants.items():
            try:
                self._views[key] = monitor.load(key, packed)
            except Fault as fault:
                if not forfeits:
                    raise
                # It forfeits each game before the first throw, so its stand-in is never asked.
                self._views[key], self._not_loaded[key] = view_of(HoldAt()), fault

    def table(self, lineup: Table) -> Callable[[int], Winners]:
        """Return a function that plays the game of a seed, for entrants in this order."""
        views = [self._views[key] for key in lineup]
        deciders = [
            self._decider(key, view) for key, view in zip(lineup, views, strict=True)
        ]

        def on_failure(seed: int, state: State, error: BaseException) -> Winners:
            game = _FullGame(self, lineup, seed)
            game.blame(state.current, error, "deciding", state)
            return game.play(state, views, deciders)

        build = integer_loop if is_plain(self.rules) else state_loop
        is_stuck = cache(partial(self._is_stuck, lineup))
        loop = build(self.rules, deciders, self.dice, on_failure, is_stuck)
        needs_seating = any(view.has_hooks or view.is_random for view in views)
        if not (needs_seating or self._not_loaded.keys() & lineup):
            return loop
        is_observed = any(view.observe is not None for view in views)
        start = opening(len(lineup), 0, self.rules)

        def seat_afresh_and_play(seed: int) -> Winners:
            game = _FullGame(self, lineup, seed)
            for seat, key in enumerate(lineup):
                view = self._views[key]
                if type(view.policy) is RandomPolicy:
                    deciders[seat] = _at_random(
                        view.policy, player_stream(seed, 0, seat)
                    )
                elif view.is_random:
                    views[seat] = view = view.seated(seed, 0, seat)
                    deciders[seat] = self._decider(key, view)
                if key in self._not_loaded:
                    game.forfeit(seat, self._not_loaded[key])
                elif view.reset is not None:
                    stream = player_stream(seed, 0, seat)
                    try:
                        self.monitor.timed(key, partial(view.reset, stream))(seat)
                    except BaseException as error:
                        game.blame(seat, error, "running reset()", start)
            if not game.out and not is_observed:
                return loop(seed)
            self.dice.seed(seed)
            return game.play(start, views, deciders)

        return seat_afresh_and_play

    def _decider(self, key: int, view: PolicyView) -> Decider:
        if type(view.policy) is HoldAt or type(view.policy) is KeepPace:
            return view.policy
        return (
            view.ask
            if self.entrants[key].is_built_in
            else self.monitor.timed(key, view.ask)
        )

    def _is_stuck(self, lineup: Table, scores: tuple[int, ...]) -> bool:
        if self.rules.rounds or max(scores) >= self.rules.target:
            return False
        starts = (
            State(scores, current=seat, rules=self.rules) for seat in range(len(lineup))
        )
        return all(map(self._never_scores, lineup, starts))

    def _never_scores(self, key: int, start: State) -> bool:
        """Return whether the entrant, by its own answers, would roll on until it busts."""
        view = self._views[key]
        if view.has_hooks or (view.is_random and not view.chance_to_hold):
            return False  # Its answers need not be those that it would give in play.
        ask = self.monitor.timed(key, view.chance_to_hold or view.ask)
        rolling = 0 if view.chance_to_hold else ROLL
        try:
            choices = (
                _choices_in_turn(start)
                if any(start.scores)
                else self._opening_turns(start)
            )
            return all(state and ask(state) == rolling for state in choices)
        except (Exception, SystemExit):  # That is no fault, unless play gets there too.
            return False


def _choices_in_turn(start: State) -> Iterator[State | None]:
    """Yield each position in which the mover could hold, if it kept rolling.

    End with None if a throw alone can change a score, or if there are too many to follow.
    """
    throws, chances = start.rules.dice.chances, defaultdict(float, {start: 1.0})
    for _ in range(MAX_THROWS_IN_A_TURN // len(throws)):
        if not chances:
            return
        state = min(chances, key=attrgetter("turn_total"))
        chance = chances.pop(state)
        if state.scores != start.scores:
            break
        if state.can_hold:
            yield state
        for throw, step in throws if chance > _NEGLIGIBLE else ():
            after = after_throw(state, throw)
            if after.turn_total or after.scores != start.scores:
                chances[after] += chance * step
    yield None


def _at_random(policy: RandomPolicy, stream: Random) -> Decider:
    """Return what answers as the seated policy does, but half again as quickly."""
    random, chance = stream.random, policy.hold_chance
    return lambda state: HOLD if random() < chance else ROLL


class _FullGame:
    """A game, or the rest of one, that needs a `PigGame`: for its events, or for a forfeit."""

    def __init__(self, runner: GameRunner, lineup: Table, seed: int) -> None:
        self._runner, self._lineup, self._seed = runner, lineup, seed
        self._names = [runner.entrants[key].name for key in lineup]
        self.out: list[int] = []

    def blame(self, seat: int, error: BaseException, doing: str, state: State) -> None:
        message = failed_call(self._names[seat], doing, state, error)
        if (
            min(self._lineup) >= 0
        ):  # Otherwise a rival is no entrant, and the replay would fail.
            message += (
                f" To replay it: PigGame([Bot(name, entrants[name]) for name in {self._names}], "
                f"rules, seed={self._seed}, first={self._names[0]!r}).play()"
            )
        self.forfeit(seat, Fault((self._lineup[seat],), message, error))

    def forfeit(self, seat: int, fault: Fault) -> None:
        """Count a forfeit, or end the job if faults are not forfeits."""
        if not self._runner.forfeits:
            raise fault
        self.out.append(seat)
        self._runner.tally.forfeits.update(fault.entrants)
        self._runner.tally.first_errors.setdefault(fault.entrants[0], str(fault))

    def play(
        self, state: State, views: list[PolicyView], deciders: list[Decider]
    ) -> Winners:
        runner = self._runner
        seats = zip(self._names, deciders, strict=True)
        bots = [Bot(name, partial(_ask, decider)) for name, decider in seats]
        game = PigGame.from_state(state, bots, rng=runner.dice)
        if isinstance(dice := runner.dice, DiceByTurn):
            game.subscribe(
                lambda event: type(event) is TurnStarted and dice.next_turn()
            )
        for seat, key in enumerate(self._lineup):
            if (observe := views[seat].observe) is not None:
                game.subscribe(
                    partial(self._show, seat, runner.monitor.timed(key, observe))
                )
        while not game.is_over:
            try:
                if leaving := [
                    seat for seat in self.out if seat not in game.state.resigned
                ]:
                    game.resign(self._names[leaving[0]])
                else:
                    game.play(max_turns=turn_limit(state.rules, len(bots)))
            except _PolicyFailed as failure:
                self.blame(game.state.current, failure.args[0], "deciding", game.state)
            except _ObserverFailed:
                pass
            except TurnLimitError:
                return None
        # A fault can come too late for a resignation, as in observing the end. It still loses.
        scores = {
            s: score for s, score in enumerate(game.state.scores) if s not in self.out
        }
        if len(scores) == 1:
            runner.tally.walkovers.update(self._lineup[seat] for seat in scores)
        return tuple(
            seat for seat, score in scores.items() if score == max(scores.values())
        )

    def _show(
        self, seat: int, observe: Callable[[Event], object], event: Event
    ) -> None:
        if seat not in self.out:
            try:
                observe(event)
            except BaseException as error:
                self.blame(seat, error, "running observe()", event.state)
                raise _ObserverFailed from None


class _PolicyFailed(Exception):
    """A policy raised the error that this carries, or gave no action."""


class _ObserverFailed(Exception):
    """An observer has forfeited, so play must pause for its resignation."""


def _ask(decider: Decider, state: State) -> Action:
    try:
        return to_action(decider(state))
    except BaseException as error:
        raise _PolicyFailed(error) from None
