"""Whole games, driven move by move beside the plain referee."""

import contextlib
import copy
import json
import pickle
import random

import pytest
from helpers import any_rules, examples, kinds, own_rules, quirky
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
)
from referee import Referee

from pigcore import (
    PIG,
    VARIANTS,
    Action,
    Bot,
    FinalRoundStarted,
    HoldAt,
    IllegalMoveError,
    KeepPace,
    PigGame,
    RandomPolicy,
    Record,
    Rolled,
    SetupError,
    TurnEnded,
    TurnLimitError,
    TurnStarted,
    Undone,
)
from pigcore.testing import strategies

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
SEEDS = st.integers(0, 2**32)
in_progress = precondition(lambda self: not self.referee.is_over)


class Client:
    """A spectator who knows a game only by polling it."""

    def __init__(self):
        self.history, self.state, self.revision = [], None, -1

    def poll(self, game):
        for event in game.events_since(self.revision):
            if isinstance(event, Undone):
                self.history = [
                    seen for seen in self.history if seen.revision <= event.back_to
                ]
            else:
                self.history.append(event)
            self.state, self.revision = event.state, event.revision
        assert (self.state, self.revision) == (game.state, game.revision)
        assert tuple(self.history) == game.history


class Machine(RuleBasedStateMachine):
    @initialize(
        rules=any_rules() | st.sampled_from(list(VARIANTS.values())),
        goal=st.none() | st.integers(1, 12),
        players=st.integers(1, 6),
        seed=SEEDS,
        rounds=st.none() | st.integers(1, 3),
    )
    def sit_down(self, rules, goal, players, seed, rounds=None):
        with contextlib.suppress(SetupError):  # Not every target can be hit exactly.
            rules = rules.replace(target=goal or rules.target)
        with contextlib.suppress(SetupError):  # Rounds have no target to hit exactly.
            rules = rules.replace(rounds=rounds)
        rules = rules.replace(max_players=players)
        self.seed, self.game = seed, PigGame(NAMES[:players], rules, seed=seed)
        self.never_stopped = PigGame(NAMES[:players], rules, seed=seed)
        self.game.start()
        self.never_stopped.start()
        starter = self.game.state.current
        settings = rules.target, rules.ending, rules.ties, rules.rounds
        self.referee = Referee(players, starter, *settings)
        self.earlier, self.clients = [], [Client() for _ in range(3)]

    def both(self, move, *arguments):
        self.earlier.append(copy.deepcopy(self.referee))
        events = getattr(self.game, move)(*arguments)
        assert getattr(self.never_stopped, move)(*arguments) == events
        assert self.game.history[-len(events) :] == events
        return events

    @in_progress
    @rule()
    def roll(self):
        rules = self.game.rules
        faces = self.both("roll")[0].throw.faces
        self.referee.judge(rules.dice.find(*faces), rules)

    @in_progress
    @rule(pick=st.integers(0, 40), then_hold=st.booleans())
    def roll_real_dice(self, pick, then_hold):
        throws = self.game.rules.dice.throws
        throw = throws[pick % len(throws)]
        self.both("roll", *throw.faces)
        self.referee.judge(throw, self.game.rules)
        if then_hold and not self.referee.must_roll:
            self.hold()

    @precondition(lambda self: not self.referee.is_over and self.referee.thrown)
    @rule()
    def roll_the_same_again(self):
        self.roll_real_dice(
            self.game.rules.dice.throws.index(self.referee.thrown[-1]), False
        )

    @precondition(lambda self: not self.referee.is_over and not self.referee.must_roll)
    @rule()
    def hold(self):
        self.both("hold")
        self.referee.hold()

    @in_progress
    @rule()
    def skip_turn(self):
        self.both("skip_turn")
        self.referee.end_turn()

    @in_progress
    @rule(pick=st.integers(0, 5))
    def resign(self, pick):
        seat = self.referee.playing[pick % len(self.referee.playing)]
        self.both("resign", NAMES[seat])
        self.referee.resign(seat)

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        assert self.game.undo() == self.never_stopped.undo()
        self.referee = self.earlier.pop()

    @precondition(lambda self: self.earlier)
    @rule(pick=st.integers(0, 5))
    def undo_by(self, pick):
        name = self.game.names[pick % len(self.game.names)]
        if self.game.can_undo_by(
            name
        ):  # Among plain names, that is only the very last move.
            (undone,) = self.game.undo(by=name)
            assert undone.player == self.never_stopped.undo()[0].player == name
            self.referee = self.earlier.pop()

    @rule(pick=st.integers(0, 2))
    def a_client_polls(self, pick):
        client = self.clients[pick]
        missed = self.never_stopped.events_since(client.revision)
        assert self.game.events_since(client.revision) == missed
        client.poll(self.game)

    @invariant()
    def every_client_could_catch_up_now(self):
        for client in self.clients:
            late = copy.copy(client)
            late.history = [*client.history]
            late.poll(self.game)

    @rule()
    def save_and_resume(self):
        record = Record.from_json(
            self.game.record.to_json(), house_rules=own_rules(self.game.rules)
        )
        assert record == self.game.record
        self.game = PigGame.resume(record, seed=self.seed)

    @rule()
    def a_refused_move_changes_nothing(self):
        game, before = self.game, pickle.dumps(self.game)
        waiting = NAMES[(game.state.current + 1) % max(2, len(game.names))]
        for move in (
            lambda: game.roll(by=waiting),
            lambda: game.hold(by=waiting),
            lambda: game.skip_turn(at=game.revision + 1),
            lambda: game.undo(at=game.revision - 1),
            lambda: game.roll("no such face"),
            lambda: game.resign("Nobody"),
            game.step,
        ):
            with pytest.raises(IllegalMoveError):
                move()
        assert pickle.dumps(game) == before

    @invariant()
    def the_referee_agrees(self):
        game, state, referee = self.game, self.game.state, self.referee
        assert list(state.scores) == referee.scores
        assert (state.current, state.turn_total) == (referee.up, referee.pending)
        assert (state.is_over, state.needed) == (referee.is_over, referee.needed)
        assert list(state.winners) == (referee.leaders if referee.is_over else [])
        assert state.is_final_round == referee.is_final_round
        assert state.rounds_left == (
            referee.rounds and referee.rounds - referee.completed
        )
        remembered = referee.thrown[-1:] if game.rules.house_rules else []
        assert [state.last_throw] == (remembered or [None])
        assert game.can_undo == bool(self.earlier)
        assert (game.history, game.revision) == (
            self.never_stopped.history,
            self.never_stopped.revision,
        )
        if not referee.is_over:
            assert game.round == referee.turns[referee.up] + 1

    @invariant()
    def legal_actions_are_exactly_what_is_accepted(self):
        accepted = []
        for action in Action:
            try:
                PigGame.from_state(self.game.state, self.game.names, seed=0).act(action)
                accepted.append(action)
            except IllegalMoveError:
                pass
        assert tuple(accepted) == self.game.state.legal_actions
        assert self.game.state.can_hold == (
            not self.referee.is_over and not self.referee.must_roll
        )

    @invariant()
    def seats_to_follow_get_their_turn_if_the_mover_banks_the_target(self):
        trial, following = copy.deepcopy(self.referee), []
        if not trial.is_over:
            trial.pending, trial.rounds = 10**6, trial.rounds and trial.completed + 1
            trial.hold()
        while not trial.is_over:
            following.append(trial.up)
            trial.end_turn()
        assert list(self.game.state.seats_to_follow) == following

    @invariant()
    def the_events_alone_tell_the_game(self):
        scores, total, up = [0] * len(self.game.names), 0, None
        for event in self.game.history:
            if isinstance(event, TurnStarted):
                assert up is None
                up = event.seat
            elif isinstance(event, Rolled):
                scoring = event.throw.effect in ("score", "force")
                total, consoled = (
                    total + event.throw.points * scoring,
                    event.throw.points,
                )
                assert event.turn_total == total * scoring
            elif isinstance(event, TurnEnded):
                assert event.seat == up
                wiped = scores[up] if event.reason == "wiped" else 0
                banked = consoled if event.reason == "busted" else 0
                held = event.reason == "held"
                assert (event.banked, event.lost) == (
                    (total, 0) if held else (banked, total + wiped)
                )
                scores[up] += event.banked - wiped
                total, up = 0, None
            elif isinstance(event, FinalRoundStarted):
                assert event.state.is_final_round
        assert scores == self.referee.scores
        rounds = self.game.rules.rounds
        if rounds:
            history = self.game.history
            finals = [e.tie_break for e in history if isinstance(e, FinalRoundStarted)]
            begun = {e.round for e in history if isinstance(e, TurnStarted)}
            expected = [number > rounds for number in sorted(begun) if number >= rounds]
            assert finals == ([] if self.referee.is_alone else expected)
        assert (
            (up is None)
            == self.referee.is_over
            == ("GameEnded" in kinds(self.game.history))
        )
        json.dumps(self.game.history[-1].to_dict())


TestMachine = pytest.mark.slow(Machine.TestCase)
TestMachine.settings = examples(200, stateful_step_count=50)


def test_long_random_games_with_many_ties_and_resignations_agree_with_the_referee():
    rng, seen = random.Random(1), set()
    for _ in range(250):
        rules = VARIANTS[rng.choice(["piglet", "two-dice"])].replace(
            ending=rng.choice(["finish-round", "one-more-turn"]), ties="play-on"
        )
        machine = Machine()
        goal, players, rounds = (
            rng.randint(1, 2),
            rng.randint(3, 6),
            rng.choice([None, None, 1, 2]),
        )
        machine.sit_down(rules, goal, players, rng.getrandbits(32), rounds)
        while not machine.referee.is_over:
            if rng.random() < 0.08:
                machine.resign(rng.randrange(6))
            else:
                machine.roll_real_dice(rng.choice([0, 1, 7, 7, 7]), rng.random() < 0.8)
            machine.the_referee_agrees()
            machine.seats_to_follow_get_their_turn_if_the_mover_banks_the_target()
        machine.the_events_alone_tell_the_game()
        finals = [
            e.tie_break
            for e in machine.game.history
            if isinstance(e, FinalRoundStarted)
        ]
        seen |= {("tie", True in finals), ("called off", finals.count(False) > 1)}
    assert {("tie", True), ("called off", True)} <= seen


def bots(players):
    policies = [HoldAt(12), quirky, RandomPolicy(0.3), KeepPace()]
    return [Bot(name, policies[seat % 4]) for seat, name in enumerate(NAMES[:players])]


@given(st.integers(2, 6), SEEDS)
def test_all_had_equally_many_turns_at_the_end_of_a_default_game(players, seed):
    events = PigGame(bots(players), PIG, seed=seed).play()
    turns = [event.seat for event in events if isinstance(event, TurnEnded)]
    assert len({turns.count(seat) for seat in range(players)}) == 1


@examples(300)
@given(strategies.states() | strategies.states(PIG.replace(rounds=3)), SEEDS)
def test_a_listener_changes_nothing_in_a_game(state, seed):
    games = [
        PigGame.from_state(state, bots(len(state.scores)), seed=seed) for _ in range(2)
    ]
    games[1].subscribe(lambda event: None)
    outcomes = []
    for game in games:
        try:
            events = game.play(max_turns=40)
        except TurnLimitError:
            events = None
        told = [
            event.to_dict() for event in game.history
        ]  # With all that follows from a state.
        outcomes.append((events, told, game.record, game.round))
    assert outcomes[0] == outcomes[1]
