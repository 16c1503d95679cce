"""Playing games between entrants, who are only ever asked what they do.

A game is a generator that yields a question for the mover, and is sent the reply. Pure
bots can be in many games at once, so that one request serves them all.
"""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby, islice
from random import Random
from typing import Any

from .._game.events import Event
from .._game.game import PigGame
from .._game.log import MAX_THROWS_IN_A_TURN, turn_limit
from .._game.questions import Question, Reply, Step
from .._game.quiet import QuietGame
from .._process.launcher import Launcher
from .._process.protocol import failure_of, is_the_bots_fault
from .._rules.enums import HOLD, ROLL
from .._rules.rules import Rules, is_plain
from .._rules.state import State, opening
from ._entrants import Entrant
from ._loop import DiceByTurn, PolicyFailed, Seats, tuned_loop
from ._players import BotError, NotPure, Player, position_at
from ._schedule import MOST_AT_ONCE, Game, Match, Table, entrants_of, games_in, shuffled
from ._stalls import IDLE_TURNS, is_stuck
from ._workers import in_lots

_MOST_GAMES_AT_ONCE = 2000
_MATCHES_AT_ONCE = 10
_MOST_CONFIRMED = 100  # Of a shared bot's choices in some games.
_MOST_TIMEOUTS = 3  # After so many, a bot forfeits the rest of its match.


_Playing = Generator[tuple[Player, Question], Reply, None]


class Referee:
    """Plays games. Each is that of a `PigGame` with its seed, so it can be replayed.

    Use it as a context, which ends the entrants' processes.

    :param forfeits: Whether a fault loses its game, rather than raise `BotError`.
    :param dice_by_turn: Whether a seed is to give each turn the same throws, whatever
        was chosen in earlier ones. Such a game is not that of a `PigGame`.
    :param tells_replay: Whether an error is to say how to play its game again.
    """

    def __init__(
        self,
        rules: Rules,
        entrants: Sequence[Entrant],
        launcher: Launcher,
        *,
        forfeits: bool = False,
        dice_by_turn: bool = False,
        tells_replay: bool = False,
    ) -> None:
        self.rules = rules
        self.players = [Player(entrant, rules, launcher) for entrant in entrants]
        self._launcher = launcher
        self._forfeits = forfeits
        self._tells_replay = tells_replay
        self._kind_of_dice = DiceByTurn if dice_by_turn else Random
        self._opening = cache(partial(opening, rules=rules))
        self._to_confirm: defaultdict[Player, dict[State, float]] = defaultdict(dict)
        self._loaded: set[int] = set()
        self._out_of_the_match: dict[int, BotError] = {}

    def __enter__(self) -> "Referee":
        return self

    def __exit__(self, *error: object) -> None:
        for player in self.players:
            player.close()

    def play_match(self, match: Match, *, keep_turns: bool = False) -> list[Game]:
        """Play a match, and return its games."""
        games = [game for visit in match for game in visit.to_play(keep_turns)]
        self.renew(entrants_of(match), games[0].seed)
        self.play(games)
        return games

    def play_matches(self, matches: Iterable[Match]) -> Iterator[list[Game]]:
        """Yield the games of each match.

        Bots that keep their copies play several matches at once, in fewer requests.
        """
        for numbers, alike in groupby(matches, entrants_of):
            yield self.play_match(next(alike))
            players = [self.players[number] for number in numbers]
            is_apart = any(player.entrant.setup for player in players)
            at_once = 1
            if is_apart and all(player.keeps_its_copy for player in players):
                at_once = _MATCHES_AT_ONCE
            for some in in_lots(alike, at_once):
                games = iter(self.play_match([v for match in some for v in match]))
                for match in some:
                    yield list(islice(games, games_in(match)))

    def renew(self, numbers: set[int], seed: int) -> None:
        """Begin a match for these entrants. End others' processes, to make room."""
        self._launcher.check_open()
        if len(self._loaded | numbers) > MOST_AT_ONCE:
            for number in self._loaded - numbers:
                self.players[number].close()
            self._loaded.clear()
        self._loaded |= numbers
        self._out_of_the_match = {}
        for number in sorted(numbers):
            player = self.players[number]
            player.timeouts = 0
            if player.keeps_its_copy:
                continue
            try:
                player.renew(f"{seed}:{number}")
            except BotError as error:
                if not self._forfeits:
                    raise
                self._out_of_the_match[number] = error

    def play(self, games: Sequence[Game]) -> None:
        """Play games of one table size with the current copies."""
        present = {number for game in games for number in game.lineup}
        players = [self.players[number] for number in present]
        is_local = all(p.local_view and not p.traits.has_observe for p in players)
        is_usual = games[0].turns is None and not any(game.first for game in games)
        if is_local and is_usual and is_plain(self.rules):
            self._play_tuned(games, any(player.needs_seating for player in players))
            return
        # These play their games one after another.
        single = {n for n in present if is_local or not self.players[n].is_shared}
        batch: list[Game] = []
        busy: set[int] = set()
        for game in games:
            if len(batch) == _MOST_GAMES_AT_ONCE or not busy.isdisjoint(game.lineup):
                self._play_at_once(map(self._from_the_start, batch))
                batch, busy = [], set()
            batch.append(game)
            busy.update(single.intersection(game.lineup))
        self._play_at_once(map(self._from_the_start, batch))
        for number in sorted(present - single):
            self._confirm_purity(self.players[number], games)
        self._to_confirm.clear()

    def _confirm_purity(self, player: Player, games: Sequence[Game]) -> None:
        """Ask a shared bot again about some of its choices, and about older ones.

        These opponents may have stirred a memory that those of its test did not. Two
        questions for each game are the most, so that a slow bot's time goes to play.
        """
        if player.entrant.is_built_in or not player.is_loaded:
            return
        answers = {**player.entrant.answers, **self._to_confirm[player]}
        if len(answers) > 2 * len(games):
            some = shuffled(list(answers.items()), Random(games[0].seed))
            answers = dict(some[: 2 * len(games)])
        try:
            impurity = player.contradiction(answers)
        except BotError:
            impurity = "fails where it has answered before"
        if impurity:
            error = NotPure(f"{player.name!r} {impurity}")
            error.name, error.impurity = player.name, impurity
            raise error

    def _play_at_once(self, games: Iterable[_Playing]) -> None:
        """Play games together. While one bot answers, the others' games go on."""
        waiting: defaultdict[Player, dict[_Playing, Question]] = defaultdict(dict)
        asked: dict[Player, dict[_Playing, Question]] = {}

        def ask_those_who_are_free() -> None:
            for player in [player for player in waiting if player not in asked]:
                asked[player] = waiting.pop(player)
                player.put(list(asked[player].values()))

        answered: list[tuple[_Playing, Any]] = [(game, None) for game in games]
        while True:
            for game, reply in answered:
                go_on = game.throw if isinstance(reply, BotError) else game.send
                try:
                    player, question = go_on(reply)
                except StopIteration:
                    continue
                waiting[player][game] = question
            ask_those_who_are_free()
            if not asked:
                return
            player = next(iter(asked))
            answered = list(self._replies(player, asked.pop(player)))
            ask_those_who_are_free()

    def _replies(
        self, player: Player, questions: dict[_Playing, Question]
    ) -> Iterator[tuple[_Playing, Reply | BotError]]:
        """Yield each game with its reply. After a fault, ask again about the others."""
        while questions:
            try:
                replies = player.replies()
            except BotError as error:
                game = list(questions)[error.question]
                del questions[game]
                yield game, error
                if not self._forfeits:
                    return
                if questions:
                    player.put(list(questions.values()))
            else:
                if player.is_shared and len(self._to_confirm[player]) < _MOST_CONFIRMED:
                    start, steps = next(iter(questions.values()))
                    for step, chance in zip(steps, replies[0], strict=False):
                        self._to_confirm[player][position_at(start, step)] = chance
                yield from zip(questions, replies, strict=True)
                return

    def _from_the_start(self, game: Game) -> _Playing:
        start = self._opening(len(game.lineup), game.first)
        self._take_seats(game, start)
        return self._from(start, self._kind_of_dice(game.seed), game)

    def _take_seats(self, game: Game, start: State) -> None:
        for seat, number in enumerate(game.lineup):
            if number in self._out_of_the_match:
                game.faults = {
                    **(game.faults or {}),
                    seat: self._out_of_the_match[number],
                }
                continue
            try:
                self.players[number].reset(game.seed, seat, start)
            except BotError as error:
                self._fault(game, seat, error)

    def _fault(self, game: Game, seat: int, error: BotError) -> None:
        """Count a forfeit, or end the run if faults are not forfeits."""
        if self._tells_replay:
            names = [self.players[number].name for number in game.lineup]
            error.add_sentence(
                f"To replay it: PigGame([Bot(name, entrants[name]) for name in {names}]"
                f", rules, seed={game.seed}, first={names[game.first]!r}).play()"
            )
        if not self._forfeits:
            raise error
        game.faults = {**(game.faults or {}), seat: error}
        number = game.lineup[seat]
        if self.players[number].timeouts >= _MOST_TIMEOUTS:
            self._out_of_the_match[number] = error

    def _from(self, start: State, dice: Random, game: Game) -> _Playing:
        """Play a game from this position to its end."""
        players = [self.players[number] for number in game.lineup]
        table: QuietGame | _GameWithEvents
        if any(player.traits.has_observe for player in players):
            table = _GameWithEvents(start, dice, players)
        else:
            table = QuietGame(start, dice)
        turns_left = turn_limit(self.rules, len(players))
        idle_turns = turn_start = 0
        scores = None
        while not table.state.is_over:
            state = table.state
            if game.faults and not state.resigned.issuperset(game.faults):
                table.resign(min(game.faults.keys() - state.resigned))
                continue
            if not state.turn_total:
                idle_turns = idle_turns + 1 if state.scores == scores else 0
                scores, turn_start = state.scores, table.revision
                turns_left -= 1
                if idle_turns == IDLE_TURNS and is_stuck(players, state):
                    turns_left = -1
                if isinstance(dice, DiceByTurn):
                    table.unused.clear()
                    dice.next_turn()
            if turns_left < 0 or table.revision > turn_start + MAX_THROWS_IN_A_TURN:
                break
            steps = table.look_ahead()
            reply: Reply = ()
            try:
                if steps:
                    if isinstance(table, _GameWithEvents):
                        table.show_events(state.current)
                    reply = yield players[state.current], (state, steps)
            except BotError as error:
                self._fault(game, state.current, error)
                if isinstance(table, QuietGame):  # It had rolled as far as the fault.
                    while error.at and table.state.turn_total < error.at.turn_total:
                        table.roll()
                continue
            if game.turns is not None:
                game.turns.append((state, steps, reply))
            table.go_on(reply)
        self._finish(game, table)

    def _finish(self, game: Game, table: "QuietGame | _GameWithEvents") -> None:
        state = table.state
        if game.turns is not None:
            game.turns.append((state, (), ()))
        if isinstance(table, _GameWithEvents):
            for seat in range(len(game.lineup)):
                try:
                    if seat not in (game.faults or ()):
                        table.show_events(seat)
                except BotError as error:
                    self._fault(game, seat, error)
        if state.is_over and not game.faults:
            game.winners = state.winners
        elif state.is_over and game.faults:
            # A fault in observing the end comes too late to resign. It still loses.
            left = [seat for seat in range(len(game.lineup)) if seat not in game.faults]
            top = max((state.scores[seat] for seat in left), default=0)
            game.winners = tuple(seat for seat in left if state.scores[seat] == top)

    def _play_tuned(self, games: Sequence[Game], needs_seating: bool) -> None:
        size = len(games[0].lineup)
        dice = self._kind_of_dice(0)
        play = tuned_loop(self.rules, size, dice)
        start = self._opening(size, 0)
        tables: dict[Table, Seats] = {}
        for game in games:
            if needs_seating:
                self._take_seats(game, start)
                tables.clear()
            if game.faults:
                dice.seed(game.seed)
                self._play_at_once([self._from(start, dice, game)])
                continue
            lineup = game.lineup
            if lineup not in tables:
                players = [self.players[number] for number in lineup]
                views = [player.local_view for player in players if player.local_view]
                tables[lineup] = Seats(views, self.rules, partial(is_stuck, players))
            try:
                game.winners = play(tables[lineup], game.seed)
                continue
            except PolicyFailed as failed:
                (state,), cause = failed.args, failed.__cause__
            assert cause
            player = self.players[lineup[state.current]]
            if isinstance(cause, KeyboardInterrupt):
                raise KeyboardInterrupt(f"{player.name!r} was deciding at {state}")
            if not is_the_bots_fault(cause, self.rules):
                raise cause
            error = player.error(failure_of(cause), "deciding", state)
            error.__cause__ = cause
            self._fault(game, state.current, error)
            self._play_at_once([self._from(state, dice, game)])


class _GameWithEvents:
    """Takes the place of a `QuietGame` where a bot observes. It goes move by move."""

    def __init__(self, start: State, dice: Random, players: list[Player]) -> None:
        self._players = players
        self._game = PigGame.from_state(start, [p.name for p in players], rng=dice)
        self._events: list[Event] = []
        self._seen = [0] * len(players)
        self.unused: list[object] = []
        self._game.subscribe(self._events.append)
        self._game.start()

    @property
    def state(self) -> State:
        return self._game.state

    @property
    def revision(self) -> int:
        return self._game.revision

    def show_events(self, seat: int) -> None:
        """Bring a seat up to date, if it observes."""
        unseen = self._events[self._seen[seat] :]
        self._seen[seat] = len(self._events)
        if self._players[seat].traits.has_observe:
            self._players[seat].observe(unseen)

    def resign(self, seat: int) -> None:
        self._game.resign(self._players[seat].name)

    def look_ahead(self) -> list[Step]:
        state = self.state
        return [(state.turn_total, state.last_throw, False)] if state.can_hold else []

    def go_on(self, reply: Reply) -> None:
        self._game.act(HOLD if any(reply) else ROLL)
