"""Pig as a person referees it, by counting turns. It shares no code with pigcore."""

import math
from collections import Counter
from types import SimpleNamespace


class Referee:
    def __init__(self, players, starter, target, ending, ties, rounds=None):
        self.target, self.ending, self.ties = target, ending, ties
        self.rounds, self.is_alone = rounds, players == 1
        if rounds:
            self.target, self.ending = math.inf, None
        self.completed = (
            0  # The rounds that all have played, and after which a tie was looked for.
        )
        self.scores = [0] * players
        self.playing = list(range(players))
        self.turns = [0] * players
        self.counted = [
            0
        ] * players  # The turns that must come out equal before the end.
        self.up, self.pending, self.must_roll = starter, 0, True
        self.thrown = []  # This turn's throws, as they landed.

    @property
    def best(self):
        return max([self.scores[seat] for seat in self.playing], default=0)

    @property
    def leaders(self):
        return [seat for seat in self.playing if self.scores[seat] == self.best]

    @property
    def is_over(self):
        if len(self.playing) == (0 if self.is_alone else 1):
            return True
        if self.rounds:
            return self.completed >= self.rounds
        if self.best < self.target:
            return False
        if self.ending == "first-to-target":
            return True
        if self.pending or len({self.counted[seat] for seat in self.playing}) > 1:
            return False
        return self.ties == "shared" or len(self.leaders) == 1

    @property
    def is_final_round(self):
        if self.is_over or self.is_alone:
            return False
        return (
            self.completed == self.rounds - 1
            if self.rounds
            else self.best >= self.target
        )

    @property
    def needed(self):
        others = [self.scores[seat] for seat in self.playing if seat != self.up]
        if self.rounds and not self.is_over:
            goal = max(others) + 1 if self.is_final_round else 100_000
            return max(0, goal - self.scores[self.up] - self.pending)
        more = 0
        while not self.is_over:
            score = self.scores[self.up] + self.pending + more
            if score >= self.target and all(score > other for other in others):
                break
            more += 1
        return more

    def throw(self, points, effect):
        if effect == "wipe":
            self.scores[self.up] = 0
        if effect == "bust" and points:
            self.pending = points
            self.hold()
        elif effect in ("bust", "wipe"):
            self.end_turn()
        else:
            self.pending += points
            self.must_roll = effect == "force"

    def judge(self, landed, rules):
        """Play a throw under house rules. The built-in ones are restated here."""
        points, effect = landed.points, landed.effect
        score, last = self.scores[self.up], self.thrown[-1] if self.thrown else None
        for rule in rules.house_rules:
            reached, kind = score + self.pending + points, type(rule).__name__
            if kind == "TwiceInARow":
                pair = [Counter(throw.faces) for throw in (landed, last) if throw]
                if pair == [Counter(rule.faces)] * 2 and effect != "wipe":
                    points, effect = 0, rule.effect
            elif kind == "MinimumHold":
                applies = effect == "score" and (score == 0 or not rule.opening_only)
                if (
                    applies
                    and self.pending + points < rule.points
                    and reached < self.target
                ):
                    effect = "force"
            elif kind == "ExactTarget":
                least = min(t.points for t in rules.dice.throws if t.effect == "score")
                if points and reached != self.target and reached > self.target - least:
                    points, effect = 0, "bust"
            elif kind == "Consolation":
                points = rule.points if effect == "bust" else points
            else:
                turn = SimpleNamespace(
                    score=score, turn_total=self.pending, last_throw=last
                )
                counted = rule(turn, landed.replace(points=points, effect=effect))
                points, effect = counted.points, counted.effect
        self.thrown.append(landed)
        self.throw(points, effect)

    def hold(self):
        was_open = self.best < self.target
        self.scores[self.up] += self.pending
        if self.ending == "one-more-turn" and was_open and self.best >= self.target:
            self.counted = [0] * len(self.scores)
        self.end_turn()

    def resign(self, seat):
        self.playing.remove(seat)
        if seat == self.up:
            self.end_turn()
        elif len(self.playing) == 1:
            self.pending, self.thrown = 0, []

    def end_turn(self):
        self.turns[self.up] += 1
        self.counted[self.up] += 1
        self.pending, self.must_roll, self.thrown = 0, True, []
        if not self.playing:
            return
        self.up = min([seat for seat in self.playing if seat > self.up] or self.playing)
        if self.rounds and self.turns[self.up] > self.completed:
            self.completed += 1
            if (
                self.completed == self.rounds
                and self.ties == "play-on"
                and len(self.leaders) > 1
            ):
                self.rounds += 1
