"""The prompts of a game in progress, with the program's dice or with real ones."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeGuard

from pigcore import (
    PASS_THE_PIGS,
    Action,
    Bot,
    Event,
    IllegalMoveError,
    PigGame,
    Resigned,
    Rolled,
    RollOff,
    Rules,
    TurnEnd,
    TurnEnded,
    TurnLimitError,
)
from pigcore._support.text import folded
from pigcore.analysis import Expert
from pigcore.languages import parse_throw

from . import _story
from ._bots import warm_up
from ._story import wrapped
from ._terminal import discard_typed_ahead, read_answer
from ._wording import Wording

_PAUSE_SECONDS = 0.7
_TURNS_WITHOUT_PROGRESS = 10_000


class Quit(Exception):
    """Somebody has typed q, or there is no more input."""


class _RollOffTakenBack(Exception):
    """With no move left to undo, the roll-off's last throw is to be typed again."""


def _ask(prompt: str, wording: Wording) -> str:
    answer = read_answer(prompt)
    if answer is None or wording.command(answer) == "quit":
        raise Quit
    return answer


def _help(key: str, rules: Rules, wording: Wording) -> str:
    leave = wording.say("help.leave") if rules.max_players > 1 else ""
    return wrapped(wording.say(key, leave=leave))


class Table:
    """People at a game, in which the program throws the dice."""

    def __init__(self, game: PigGame, wording: Wording) -> None:
        self.game, self.wording = game, wording
        self.bots = {bot.name: bot for bot in game.players if isinstance(bot, Bot)}
        self.people = [name for name in game.names if name not in self.bots]

    @staticmethod
    def explain(rules: Rules, wording: Wording) -> None:
        """Say what can be typed."""
        print(_help("help", rules, wording))

    def play(self, save: Callable[[], None]) -> None:
        """Play to the end, or raise `Quit`. It calls `save` around each question."""
        game, tell = self.game, partial(_story.tell, self.game, self.wording)
        if sys.stdout.isatty():
            game.subscribe(self._pause_for_a_bot)
        game.subscribe(tell)
        if not game.start():  # It is a resumed game.
            _story.tell_scores(game.names, game.state, self.wording)
            if game.is_over:
                tell(game.history[-1])
            else:
                self._tell("goes-on", round=game.round)
        self._let_bots_move()
        while True:
            save()
            if not game.is_over:
                self._ask_for_a_move()
            elif not self._reopened():
                return
            save()
            self._let_bots_move()

    def has_typed_move(self) -> bool:
        return any(map(self._was_typed, self.game.history))

    def _let_bots_move(self) -> None:
        """Play until a person is up, for as long as the scores near the target."""
        while self.game.current_player in self.bots:
            progress = self._progress()
            try:
                self.game.play(max_turns=_TURNS_WITHOUT_PROGRESS)
            except TurnLimitError:
                if self._progress() <= progress:
                    raise TurnLimitError(
                        f"no end after {_TURNS_WITHOUT_PROGRESS:,} turns that brought "
                        "it no nearer: choose bots that hold sooner, a lower --target, "
                        "or --ties shared"
                    ) from None

    def _progress(self) -> int:
        """Add up the scores, but not past the target, where a tie can rise for ever."""
        target = self.game.rules.target
        return sum(min(score, target) for score in self.game.state.scores)

    def _pause_for_a_bot(self, event: Event) -> None:
        """While a person plays, slow the bots so that their moves can be followed."""
        is_by_a_bot = _is_move(event) and event.player in self.bots
        if is_by_a_bot and any(name not in self.bots for name in self._still_playing()):
            time.sleep(_PAUSE_SECONDS)
            discard_typed_ahead()  # An impatient Enter must not roll in the next turn.

    def _ask_for_a_move(self) -> None:
        """Ask until the game has changed."""
        game, say = self.game, self.wording.say
        revision, state = game.revision, game.state
        choices = ", ".join(say(f"choice.{choice}") for choice in self._choices())
        prompt = say(
            "ask.move",
            player=game.current_player,
            score=state.score,
            turn_total=state.turn_total,
            choices=choices,
        )
        while game.revision == revision:
            answer = _ask(prompt, self.wording)
            try:
                self._obey(self.wording.command(answer), answer)
            except IllegalMoveError as error:
                print(wrapped(self.wording.describe(error)))

    def _choices(self) -> list[str]:
        game, choices = self.game, ["roll"]
        if game.state.can_hold:
            choices.append("hold")
        # Making a bot leave is typed too, and may come before any move of a person's.
        if game.state.resigned or any(map(game.can_undo_by, self.people)):
            choices.append("undo")
        return [*choices, "hint", "quit"]

    def _obey(self, command: str | None, answer: str) -> None:
        match command:
            case "roll":
                self.game.roll()
            case "hold":
                self.game.hold()
            case "undo":
                self._undo()
            case "hint":
                self._hint()
            case "leave":
                self._leave()
            case _:
                self.explain(self.game.rules, self.wording)

    def _undo(self) -> None:
        """Take back what was last typed, with all that bots have done since."""
        move = next(filter(self._was_typed, reversed(self.game.history)), None)
        if move is None:
            self._tell("nothing-to-undo")
            return
        undone: list[Event] = []
        while self.game.history[-1].revision >= move.revision:
            undone += self.game.undo(to=move.player)
        if len(undone) > 1 and move.player not in self.bots:
            self._tell("taken-back", player=move.player)
        else:
            print(self.wording.describe(undone[-1]))
        _story.tell_scores(self.game.names, self.game.state, self.wording)

    def _was_typed(self, event: Event) -> TypeGuard[Rolled | TurnEnded | Resigned]:
        is_a_persons = _is_move(event) and event.player not in self.bots
        return is_a_persons or isinstance(event, Resigned)

    def _hint(self) -> None:
        state, wording = self.game.state, self.wording
        is_alone = len(state.scores) == 1
        is_solved = not is_alone and warm_up(state.rules, wording.say("solving"))
        advice = Expert().advise(state)
        print(wrapped(wording.describe(advice)))
        if not is_alone:  # Alone, there is no chance to win to tell of.
            chances = ", ".join(
                wording.say(f"hint.{action}", chance=wording.percent(chance))
                for action, chance in advice.values.items()
            )
            is_exact = is_solved and len(state.opponent_scores) == 1
            self._tell("hint" if is_exact else "hint.estimated", chances=chances)

    def _leave(self) -> None:
        say = self.wording.say
        numbered = {
            str(number): name for number, name in enumerate(self._still_playing(), 1)
        }
        players = ", ".join(
            say("choice.player", number=n, player=p) for n, p in numbered.items()
        )
        question = wrapped(say("ask.who-leaves", players=players))
        answer = folded(_ask(question, self.wording))
        named = [name for name in numbered.values() if folded(name) == answer]
        if answer in numbered or len(named) == 1:
            self.game.resign(numbered.get(answer) or named[0])
        else:
            self._tell("nobody-leaves")

    def _reopened(self) -> bool:
        """Offer to take the game's last move back. Return whether that was done."""
        return False

    def _still_playing(self) -> list[str]:
        resigned = self.game.state.resigned
        return [name for n, name in enumerate(self.game.names) if n not in resigned]

    def _tell(self, key: str, **fields: object) -> None:
        print(self.wording.say(key, **fields))


def _is_move(event: Event) -> TypeGuard[Rolled | TurnEnded]:
    """Whether an event is a throw or a hold."""
    is_hold = isinstance(event, TurnEnded) and event.reason is TurnEnd.HELD
    return is_hold or isinstance(event, Rolled)


class RealDiceTable(Table):
    """People at a game with real dice. Every throw is typed in, the bots' too."""

    @staticmethod
    def explain(rules: Rules, wording: Wording) -> None:
        print(_help("help.real-dice", rules, wording))
        if rules.dice == PASS_THE_PIGS.dice:
            print(wrapped(wording.say("help.pigs")))

    def _pause_for_a_bot(self, event: Event) -> None:
        """Do not pause: throwing for a bot is slow enough."""

    def _was_typed(self, event: Event) -> TypeGuard[Rolled | TurnEnded | Resigned]:
        return isinstance(event, Rolled) or super()._was_typed(event)

    def _let_bots_move(self) -> None:
        bot = self.bots.get(self.game.current_player or "")
        if bot and bot.decide(self.game.state) is Action.HOLD:
            self.game.hold()

    def _choices(self) -> list[str]:
        if self.game.current_player in self.bots:
            return ["bot-throw", "undo", "quit"]
        if self.game.state.can_hold:
            return ["throw", "hold", "undo", "quit"]
        return ["throw", "undo", "quit"]

    def _obey(self, command: str | None, answer: str) -> None:
        game, mover = self.game, self.game.names[self.game.state.current]
        if command is None:
            throw = parse_throw(game.rules.dice, answer, self.wording.language)
            game.roll(*throw.faces)
        elif command == "piggyback" and game.rules.dice == PASS_THE_PIGS.dice:
            self._tell("piggyback", player=mover)
            game.resign(mover)
        elif command in ("hold", "hint") and mover in self.bots:
            self._tell("bot-decides", player=mover)
        else:
            super()._obey(None if command == "roll" else command, answer)

    def _reopened(self) -> bool:
        answer = read_answer(self.wording.say("ask.finish"))
        if self.wording.command(answer or "") != "undo":
            return False
        self._undo()
        return not self.game.is_over


class _TableAfterRollOff(RealDiceTable):
    """A table whose roll-off has just been typed in, so that undo can reach it."""

    def _undo(self) -> None:
        if not self.game.can_undo:
            raise _RollOffTakenBack
        super()._undo()


def play_from_roll_off(
    game: PigGame, wording: Wording, seed: int | None, play: Callable[[Table], None]
) -> None:
    """Ask for a roll-off at the table, and `play` a game like this one from there."""
    stages = [RollOff(len(game.names))]  # Each throw adds one, and an undo drops one.
    while True:
        roll_off = stages[-1]
        if roll_off.winner is None:
            thrower = game.names[roll_off.current]
            answer = _ask(wording.say("ask.roll-off", player=thrower), wording)
            if wording.command(answer) == "undo" and len(stages) > 1:
                stages.pop()
            elif folded(answer) in ("1", "2", "3", "4", "5", "6"):
                stages.append(roll_off.roll(int(folded(answer))))
            else:
                print(wording.say("help.roll-off"))
            continue
        begun = PigGame(
            game.players,
            game.rules,
            seed=seed,
            first=roll_off,
            head_start=game.scoreboard,
        )
        try:
            return play(_TableAfterRollOff(begun, wording))
        except _RollOffTakenBack:
            stages.pop()
