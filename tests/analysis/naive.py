"""Plain value iteration over every position, with each move made by State."""

import pytest

from pigcore import Effect, State


def iterate(rules, policies=(None, None), beyond=24, start=0.5):
    """Return seat 0's share in each position. A seat with no policy plays its best.

    Turn totals and scores are cut off `beyond` points past the target. All shares begin
    as `start`, which changes the result only where a game may never end.
    """
    highest = rules.target + beyond
    states, moves, values = [State((0, 0), rules=rules)], {}, {}
    known = set(states)
    for state in states:
        values[state] = state.shares[0] if state.is_over else 0.5
        if state.is_over or min(state.scores) > highest:
            continue
        values[state] = start
        options = {"hold": [(state.hold(), 1.0)]} if state.can_hold else {}
        if state.score + state.turn_total <= highest + 3 * (state.is_final_round):
            options["roll"] = [
                (state.roll(throw), chance) for throw, chance in rules.dice.chances
            ]
        elif not options:
            options["roll"] = [(state.skip_turn(), 1.0)]
        policy = policies[state.current]
        if policy and len(options) == 2:
            options = {"chosen": options[policy(state)]}
        moves[state] = list(options.values())
        for option in moves[state]:
            for after, _ in option:
                if after not in known:
                    known.add(after)
                    states.append(after)

    # From here on, positions go by their numbers, which is several times quicker.
    number = {state: n for n, state in enumerate(states)}
    shares = [values[state] for state in states]
    steps = []
    for state in sorted(moves, key=lambda one: (-sum(one.scores), -one.turn_total)):
        options = [
            [(number[after], chance) for after, chance in option]
            for option in moves[state]
        ]
        steps.append((number[state], min if state.current else max, options))
    # Sweep until nothing moves, skipping positions whose successors have stood still.
    leads_to = [[] for _ in states]
    for n, _, options in steps:
        for after in {after for option in options for after, _ in option}:
            leads_to[after].append(n)
    stale = {n for n, _, _ in steps}
    while stale:
        for n, best, options in steps:
            if n in stale:
                stale.remove(n)
                share = best(
                    [sum([p * shares[after] for after, p in each]) for each in options]
                )
                if abs(share - shares[n]) > 1e-12:
                    shares[n] = share
                    stale.update(leads_to[n])
    return dict(zip(states, shares, strict=True))


def cut_off_error(rules, beyond):
    """Return the chance that a run of throws gets as far as the cut-off."""
    scoring = [
        (t.points, p)
        for t, p in rules.dice.chances
        if t.effect in (Effect.SCORE, Effect.FORCE)
    ]
    reach = [1.0]
    for points in range(1, beyond + 1):
        reach.append(sum(p * reach[max(0, points - n)] for n, p in scoring))
    return reach[-1]


def assert_one_step_equation(solution, state):
    seat, values = state.current, solution.action_values(state)
    expected = {
        "roll": sum(
            p * solution.win_chances(state.roll(t))[seat]
            for t, p in state.rules.dice.chances
        )
    }
    if state.can_hold:
        expected["hold"] = solution.win_chances(state.hold())[seat]
    assert values == pytest.approx(expected, abs=1e-9)
    assert values[solution(state)] == pytest.approx(max(values.values()), abs=1e-9)
