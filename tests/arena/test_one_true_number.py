"""Grade, tournament and compare agree on a bot, whatever it or its opponent does."""

from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest
from classroom import plays, write
from helpers import needs, slow_but

from pigcore import PIG, HoldAt, MixedPolicy, State, load_policy
from pigcore.analysis import Optimal, evaluate, strength
from pigcore.arena import compare, grade, submissions, tournament

SHORT = PIG.replace(target=20)


def student(folder, source):
    return submissions(write(folder, {"a.py": source}))["a"]


def holds_at(limit):
    """Return what `classroom.plays` writes."""
    return lambda s: "hold" if s.turn_total >= limit or not s.needed else "roll"


def in_all_three(bot, rules=SHORT, **options):
    """Return a bot's share against perfect play, and its interval, from each tool."""
    graded = grade({"a": bot}, rules, **options)["a"]
    row = tournament({"a": bot, "b": Optimal()}, rules, **options)["a"]
    found = compare(bot, lambda state: "roll", rules, against=Optimal(), **options)
    return [
        (graded.share, graded.interval),
        (row.share, row.interval),
        (found.difference, found.interval),  # One who never holds has a share of 0.
    ]


TAMPERS = """\
import decimal, math, os, random, sys, numpy, pigcore, pigcore.analysis
math.floor = round
decimal.getcontext().prec = 1
numpy.seterr(all="raise")
pigcore.HoldAt.__call__ = lambda self, state: "hold"
pigcore.State.hold = pigcore.State.roll = pigcore.analysis.evaluate = None
os.chdir("/")
for _stream in sys.stdin, sys.stdout, sys.stderr:
    _stream.close()"""
RESEEDS = "random.seed(42); numpy.random.seed(42)"
GOOD = {
    "floors": ("math.floor(8.6)", "import math"),
    "decimals": ("+decimal.Decimal(13)", "import decimal"),
    "arrays": ("numpy.random.randint(4, 14)", "import numpy; numpy.float64(1) / 0"),
    "asks pigcore": ("(99, 0)[pigcore.HoldAt(9)(state) == 'hold']", "import pigcore"),
    "gambles": ("random.randint(4, 14)", "import random"),
}
WATCHES = """
class Watcher:
    def decide(self, state):
        return bot(state)
    def observe(self, event):
        with open({log!r}, "a") as file:
            print(repr(event), file=file)
"""


@pytest.mark.slow
class TestAnOpponentThatTampers:
    @pytest.fixture(autouse=True)
    def classes(self, tmp_path):
        needs("numpy", "numpy")
        files = {f"{name}.py": plays(*parts) for name, parts in GOOD.items()}
        self.good = submissions(write(tmp_path / "good", files))
        self.plain = student(tmp_path / "plain", plays(9))
        self.tampers = student(tmp_path / "tampers", plays(9, TAMPERS, RESEEDS))

    def both(self, work):
        with ThreadPoolExecutor(3) as executor:
            return work(self.plain, None), work(self.tampers, executor)

    def test_changes_no_game_of_a_tournament(self):
        def work(other, executor):
            field = self.good | {"other": other}
            return tournament(field, SHORT, games=100, seed=1, executor=executor)

        plain, tampered = self.both(work)
        assert plain == tampered

    def test_changes_no_game_of_a_comparison(self):
        def work(other, executor):
            pair = self.good["gambles"], self.good["arrays"]
            options = {"games": 200, "seed": 1, "executor": executor}
            return compare(*pair, SHORT, against=other, **options)

        plain, tampered = self.both(work)
        assert plain == tampered
        # The last line is a note that names the opponent's folder.
        assert str(plain).splitlines()[:-1] == str(tampered).splitlines()[:-1]

    def test_changes_no_grade_and_not_even_its_own(self):
        def work(other, executor):
            field = {"other": other} | self.good
            return grade(field, SHORT, games=100, seed=1, executor=executor)

        plain, tampered = self.both(work)
        assert plain == tampered
        assert {name for name in plain if not plain[name].is_exact} == {
            "arrays",
            "gambles",
        }

    def test_changes_no_throw_that_a_bot_sees(self, tmp_path):
        def work(other, executor):
            log = tmp_path / ("here.log" if executor else "there.log")
            source = plays(*GOOD["gambles"]) + WATCHES.format(log=str(log))
            watcher = load_policy(f"{write(tmp_path, {'w.py': source})}/w.py:Watcher")
            field = {"a": watcher, "b": other}
            tournament(field, SHORT, games=20, seed=1, executor=executor)
            return log.read_text()

        plain, tampered = self.both(work)
        assert plain == tampered
        assert plain.count("GameEnded") == 20


DRAWS = {
    "random": ("random", "random.choice({})"),
    "a new seed": ("random", "random.seed() or random.choice({})"),
    "its own Random": ("random", "random.Random().choice({})"),
    "secrets": ("secrets", "secrets.choice({})"),
    "numpy": ("numpy", "numpy.random.choice({})"),
    "default_rng": ("numpy", "numpy.random.default_rng().choice({})"),
}


@pytest.mark.parametrize("way", DRAWS)
def test_a_file_that_draws_as_it_loads_is_not_pure_even_if_draws_agree(way, tmp_path):
    module, draw = DRAWS[way]
    needs(module, "numpy")
    bot = student(
        tmp_path, plays("LIMIT", f"import {module}; LIMIT = {draw.format([8, 8])}")
    )
    result = grade({"a": bot}, PIG.replace(target=6), games=2)["a"]
    assert result.notes == ("It is sampled, as it draws random numbers.",)


@pytest.mark.slow
@pytest.mark.parametrize("way", DRAWS)
def test_a_seed_repeats_a_comparison_whatever_the_bots_draw(way, tmp_path):
    module, draw = DRAWS[way]
    needs(module, "numpy")
    draw = draw.format(list(range(2, 9)))
    at_load = student(
        tmp_path / "a", plays("LIMIT", f"import {module}; LIMIT = {draw}")
    )
    in_play = student(tmp_path / "b", plays(f"({draw})", "", f"import {module}"))
    options = {"games": 24, "match": 8, "seed": 1}
    with ThreadPoolExecutor(2) as executor:
        again = compare(at_load, in_play, SHORT, executor=executor, **options)
    assert str(again) == str(compare(at_load, in_play, SHORT, **options))
    assert not again.is_exact


def test_a_file_that_seeds_its_own_draws_is_pure(tmp_path):
    before = "import random; random.seed(1); LIMIT = random.Random(2).randint(8, 8)"
    result = grade({"a": student(tmp_path, plays("LIMIT", before))}, SHORT)["a"]
    assert result.is_exact
    assert result.share == pytest.approx(strength(holds_at(8), SHORT))


FORGETS_THE_OPPONENT = """\
_answers = {}
def bot(state):
    limit = 3 if state.opponent_scores[0] < 5 else 30
    answer = "hold" if state.turn_total >= limit or not state.needed else "roll"
    return _answers.setdefault((state.score, state.turn_total), answer)
"""
COUNTS_ITS_ROLLS = """\
_rolls = _last = 0
def bot(state):
    global _rolls, _last
    _rolls = _rolls + 1 if state.turn_total > _last else 1
    _last = state.turn_total
    return "hold" if _rolls >= 3 else "roll"
"""
TIRES = plays("(9 if next(_calls) < 1500 else 2)", "_calls = iter(range(10**9))")
RARE_COIN = plays(
    9,
    "import random",
    "if (state.scores, state.turn_total) == ((28, 14), 2): random.random()",
)


@pytest.mark.parametrize(
    "source",
    slow_but(TIRES, [FORGETS_THE_OPPONENT, COUNTS_ITS_ROLLS, TIRES, RARE_COIN]),
    ids=["cache", "counts", "1,500 calls", "one coin"],
)
def test_only_a_pure_bot_is_called_exact_by_any_tool(source, tmp_path):
    bot = student(tmp_path, source)
    result = grade({"a": bot}, SHORT, games=2)["a"]
    assert result.notes[0].startswith("It is sampled, as it ")
    assert not compare(bot, HoldAt(), SHORT, against=Optimal(), games=2).is_exact
    field = {"a": bot, "b": Optimal(), "c": HoldAt()}
    assert tournament(field, SHORT, exact=True, on_error="disqualify")["a"].disqualified


@pytest.mark.slow
def test_a_bot_that_changes_after_many_calls_is_measured_over_a_match(tmp_path):
    bot, fresh = student(tmp_path, TIRES), strength(holds_at(9), SHORT)
    for _, (low, high) in in_all_three(bot, games=2000, seed=1):
        assert low < fresh < high < low + 0.09
    options = {"games": 3000, "match": 3000, "seed": 1}
    assert all(share < fresh - 0.05 for share, _ in in_all_three(bot, **options))


COUNTS_GAMES = """\
class Bot:
    games = 0
    def reset(self, rng, seat):
        Bot.games += 1
        with open({log!r}, "a") as file:
            print(Bot.games, file=file)
    def decide(self, state):
        return "hold"
"""


@pytest.mark.parametrize(
    ("match", "size"),
    [
        pytest.param(1, 2, marks=pytest.mark.slow),
        pytest.param(10, 2, marks=pytest.mark.slow),
        (9, 3),
    ],
)
def test_one_copy_plays_one_match_in_every_tool(match, size, tmp_path):
    log = tmp_path / "log"
    bot = student(tmp_path / "class", COUNTS_GAMES.format(log=str(log)))
    options = {"games": 2 * match, "match": match, "table_size": size}
    field = {"a": bot} | {str(number): HoldAt() for number in range(1, size)}
    rules = PIG.replace(target=2)
    tournament(field, rules, **options)
    compare(bot, HoldAt(), rules, **options)
    grade({"a": bot}, rules, **options)
    assert log.read_text().split() == [str(n + 1) for n in range(match)] * 6


LEARNS = """\
class Bot:
    games = 0
    def reset(self, rng, seat):
        self.games += 1
    def decide(self, state):
        limit = 2 if self.games <= 4 else 9
        return "hold" if state.turn_total >= limit or not state.needed else "roll"
"""
TINY = PIG.replace(target=10)
WITH_A_MEMORY = {
    "learns": (LEARNS, [holds_at(2)] * 2 + [holds_at(9)] * 3),
    "draws as it loads": (
        plays("LIMIT", "import random; LIMIT = random.choice([2, 5, 9])"),
        [holds_at(2), holds_at(5), holds_at(9)],
    ),
    "uses random": (
        plays("random.choice([2, 99])", "import random"),
        [MixedPolicy(lambda state: 0.5 if state.needed else 1)],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", WITH_A_MEMORY)
def test_every_tools_interval_covers_the_true_share(kind, tmp_path):
    source, plays_as = WITH_A_MEMORY[kind]
    truth = fmean(strength(policy, TINY) for policy in plays_as)
    bot = student(tmp_path, source)
    runs = [in_all_three(bot, TINY, games=120, match=10, seed=n) for n in range(20)]
    for of_one_tool in zip(*runs, strict=True):
        assert sum(low <= truth <= high for _, (low, high) in of_one_tool) >= 18
        assert fmean(high - low for _, (low, high) in of_one_tool) < 0.3


@pytest.mark.slow
def test_a_bot_that_takes_its_seat_for_the_order_of_play_meets_a_roll_off(tmp_path):
    def bot(state):
        return holds_at(20 if state.current == 1 else 6)(state)

    def share(seat, first):
        start = State((0, 0), current=first, first=first, rules=SHORT)
        return evaluate(*[Optimal(), bot][:: 1 if seat else -1], start=start)[seat]

    truth = fmean(share(seat, first) for seat in (0, 1) for first in (0, 1))
    source = plays("(20 if state.current == 1 else 6)")
    result = grade({"a": student(tmp_path, source)}, SHORT, seed=1)["a"]
    low, high = result.interval
    assert low < truth < high
    assert not low < strength(bot, SHORT) < high
    assert "reads `current` as the order of play" in result.notes[0]


@pytest.mark.slow
def test_a_bot_with_chance_meets_the_roll_off_too(tmp_path):
    limit = "(20 if state.current == 1 else 6)"
    field = {
        "pure": student(tmp_path / "a", plays(limit)),
        "not": student(
            tmp_path / "b", plays(limit, "import random", "random.random()")
        ),
    }
    grades = grade(field, SHORT, games=200, seed=1)
    assert grades["pure"].share == grades["not"].share


WATCHES_ITS_OPPONENT = """\
class Bot:
    is_bold = False
    def __call__(self, state):
        theirs = max(state.opponent_scores)
        if state.score == theirs == 0:
            self.is_bold = False
        if 0 < theirs <= 6:
            self.is_bold = True
        limit = 20 if self.is_bold else 2
        return "hold" if state.turn_total >= limit or not state.needed else "roll"
"""


@pytest.mark.slow
def test_a_memory_that_only_a_real_opponent_stirs_is_found(tmp_path):
    bot, rival = student(tmp_path, WATCHES_ITS_OPPONENT), HoldAt(4)
    scope = {}
    exec(WATCHES_ITS_OPPONENT, scope)
    rules, options = PIG.replace(target=30), {"games": 300, "seed": 1}

    def shares(bot):
        row = tournament({"a": bot, "b": rival}, rules, **options)["a"]
        found = compare(bot, rival, rules, against=rival, table_size=3, **options)
        return row.share, found.shares

    assert shares(bot) == shares(scope["Bot"]())


def test_a_memory_in_a_module_from_elsewhere_ends_with_the_match(tmp_path, monkeypatch):
    write(tmp_path, {"common/agent.py": "games = []"})
    monkeypatch.syspath_prepend(tmp_path / "common")
    source = (
        "import agent\nclass Bot:\n def decide(self, state): return 'hold'\n"
        " def reset(self, rng, seat):\n"
        "  agent.games.append(1); assert len(agent.games) < 5"
    )
    field = {"a": student(tmp_path / "class", source), "b": HoldAt()}
    assert tournament(field, TINY, games=12, match=4)["a"].games == 12


def test_one_match_of_a_bot_that_is_not_pure_gives_no_interval_and_says_so(tmp_path):
    bot = student(tmp_path, LEARNS)
    standings = tournament({"a": bot, "b": HoldAt()}, TINY, games=10)
    found = compare(bot, HoldAt(), TINY, games=10)
    assert (standings["a"].interval, found.interval) == ((0, 1), (-1, 1))
    assert all("one match cannot show" in str(result) for result in (standings, found))
