"""All that pigcore says to players, in English. Other languages have these keys."""


def plural(count: int) -> int:
    """Choose among the forms of a word, as in ``{count:point|points}``."""
    return 0 if count == 1 else 1


# The fields that are counts, after which a word can take its plural form.
COUNTS = {
    "banked", "count", "good", "least", "lost", "most", "points", "round", "score",
    "sides", "target", "turn_total",
}  # fmt: skip

# The faces and names of the variants' throws, and the names that house rules give one.
WORDS = (
    "heads", "tails", "dot", "plain", "razorback", "trotter", "snouter", "jowler",
    "oinker", "sider", "pig out", "double razorback", "double trotter",
    "double snouter", "double jowler", "twice in a row", "under the minimum",
    "past the target", "too close to the target",
)  # fmt: skip

MESSAGES = {
    "list": "{others} and {last}",
    "list.more": "{count} more",
    # Throws
    "throw.named": "{faces} ({name})",
    "throw.changed": "house rule",
    "throw.changed-points": "{points} {points:point|points} by a house rule",
    # Events
    "event.rolled-off": "{player} throws {face} in the roll-off.",
    "event.game-started": "{player} starts.",
    "event.turn-started": "Round {round}: {player} is up.",
    "event.turn-started-of": "Round {round} of {count}: {player} is up.",
    "event.rolled": "{player} throws {throw}.",
    "event.rolled-scoring": (
        "{player} throws {throw}, for a turn total of {turn_total}."
    ),
    "event.rolled-forcing": (
        "{player} throws {throw}, for a turn total of {turn_total}, and must throw "
        "again."
    ),
    "event.held": "{player} banks {banked} and has {score}.",
    "event.busted": "{player} busts.",
    "event.busted-losing": "{player} busts, losing {lost}.",
    "event.wiped": "{player} is wiped out.",
    "event.wiped-losing": "{player} is wiped out, losing {lost}.",
    "event.skipped": "{player}'s turn is skipped.",
    "event.skipped-losing": "{player}'s turn is skipped, losing {lost}.",
    "event.cut-short": "{player}'s turn ends.",
    "event.cut-short-losing": "{player}'s turn ends, losing {lost}.",
    "event.consoled": "By a house rule, {player} still banks {banked} and has {score}.",
    "event.resigned": "{player} resigns.",
    "event.final-round": "Final round: the score to beat is {score}.",
    "event.tie-break": "A tie, so one more round: the score to beat is {score}.",
    "event.won": "{winners} wins with {score}.",
    "event.shared-win": "{winners} share the win with {score}.",
    "event.finished-alone": "{winners} finishes with {score}.",
    "event.undone": "The last move is taken back.",
    "event.undone-by": "{player}'s move is taken back.",
    # Rules
    "rules.turn": (
        "On your turn, roll as often as you dare: the points add up to your turn "
        "total. Hold to bank it into your score. A bust ends your turn, and its total "
        "is lost."
    ),
    "rules.one-die": (
        "You throw one die: {bust} is a bust, and any other face scores its number."
    ),
    "rules.odd-die": (
        "You throw one die of {sides} sides: {bust} is a bust, and any other face "
        "scores its number."
    ),
    "rules.two-dice": (
        "You throw two dice, and score their sum. One 1 is a bust, and two 1s also "
        "wipe out your score."
    ),
    "rules.doubles-force": "After any other double, you must throw again.",
    "rules.big-pig": (
        "You throw two dice, and score their sum. One 1 is a bust, but two 1s score "
        "25, and other doubles score twice their sum."
    ),
    "rules.pass-the-pigs": (
        "You throw two pigs. A razorback or a trotter scores 5, a snouter 10 and a "
        "jowler 15, and two alike score twice their sum. Two pigs that lie on the same "
        "side score 1, and on different sides they are a bust. Pigs that touch also "
        "wipe out your score."
    ),
    "rules.piglet": "You toss a coin: heads scores 1, and tails is a bust.",
    "rules.throw-points": "{points} for {throw}",
    "rules.throws-that-score": "You score {throws}.",
    "rules.throws-that-force": "You must throw again after {throws}.",
    "rules.throws-that-bust": "You bust with {throws}.",
    "rules.throws-that-wipe": "You lose your whole score with {throws}.",
    "rules.first-to-target": "The first to reach a score of {target} wins.",
    "rules.finish-round": (
        "Once somebody reaches a score of {target}, the round is played out, and the "
        "highest score wins."
    ),
    "rules.one-more-turn": (
        "Once somebody reaches a score of {target}, everybody else gets one more turn, "
        "and the highest score wins."
    ),
    "rules.rounds": "The highest score after {count} {count:round|rounds} wins.",
    "rules.rounds-alone": "Score as much as you can in {count} {count:turn|turns}.",
    "rules.target-alone": "Reach a score of {target} in as few turns as you can.",
    "rules.ties-shared": "Players who tie share the win.",
    "rules.ties-play-on": "After a tie, everybody plays another round.",
    # House rules
    "rules.twice-wipes": (
        "Throw {throw} twice in a row in one turn, and you lose your whole score."
    ),
    "rules.twice-busts": "Throw {throw} twice in a row in one turn, and you bust.",
    "rules.minimum": (
        "You cannot hold with a turn total under {points}, unless it takes you to the "
        "target."
    ),
    "rules.opening": (
        "While your score is 0, you cannot hold with a turn total under {points}, "
        "unless it takes you to the target."
    ),
    "rules.minimum-in-rounds": "You cannot hold with a turn total under {points}.",
    "rules.opening-in-rounds": (
        "While your score is 0, you cannot hold with a turn total under {points}."
    ),
    "rules.exact-target": (
        "You must hit {target} exactly: a throw that would take you past it is a bust."
    ),
    "rules.exact": (
        "Hit the target exactly: a throw past it, or too close to it, is a bust."
    ),
    "rules.too-close": "So is one that leaves you less than {least} short of it.",
    "rules.consolation": "A bust still banks {points} {points:point|points}.",
    "rules.no-consolation": "That bust banks nothing.",
    "rules.own": "The house rule {rule} applies.",
    "rules.own-unnamed": "Another house rule applies.",
    # Choices that are described on their own, where the target is not known
    "choice.first-to-target": "The first to reach the target wins.",
    "choice.finish-round": "Once somebody reaches the target, the round is played out.",
    "choice.one-more-turn": (
        "Once somebody reaches the target, everybody else gets one more turn."
    ),
    # Titles
    "title.pig": "Pig",
    "title.two-dice": "Two-Dice Pig",
    "title.big-pig": "Big Pig",
    "title.pass-the-pigs": "Pass the Pigs",
    "title.piglet": "Piglet",
    "title.odd-die": "Pig with {sides} sides, {bust} busts",
    "title.own": "Pig with other dice",
    "title.first-to-target": "First to the target",
    "title.finish-round": "Finish the round",
    "title.one-more-turn": "One more turn each",
    "title.shared": "Shared win",
    "title.play-on": "Play on",
    "title.twice-busts": "Bust on {throw} twice in a row",
    "title.twice-wipes": "{throw} twice in a row",
    "title.minimum": "Hold at {points} or more",
    "title.opening": "Open with {points} or more",
    "title.exact": "Exact target",
    "title.consolation": "{points} {points:point|points} for a bust",
    "title.own-unnamed": "House rule",
    "title.roll": "Roll",
    "title.hold": "Hold",
    "title.gentle": "Gentle",
    "title.easy": "Easy",
    "title.medium": "Medium",
    "title.hard": "Hard",
    "title.best": "Good move",
    "title.slip": "Slip",
    "title.mistake": "Mistake",
    "title.blunder": "Blunder",
    # Advice, by its reason
    "advice.must-roll": "Roll: you cannot hold yet.",
    "advice.holding-loses": "Roll: if you hold now, you lose.",
    "advice.lead-too-small": "Roll: your lead is still too easy to catch.",
    "advice.opponent-near": "Roll: somebody else is close to winning, so be brave.",
    "advice.behind": "Roll: you are behind, and need a big turn to catch up.",
    "advice.worth-the-risk": "Roll: another throw is worth the risk.",
    "advice.roll-until": (
        "Roll: it is worth the risk until you have {points} {points:point|points} in "
        "this turn."
    ),
    "advice.holding-wins": "Hold: that wins the game.",
    "advice.takes-the-lead": "Hold: you lead, and the game is about to end.",
    "advice.ahead": "Hold: you are ahead, so play safe.",
    "advice.not-worth-the-risk": (
        "Hold: another throw is not worth risking {points} {points:point|points}."
    ),
    # A review, and one move of it
    "percent": "{whole}.{tenths}%",
    "percent.tiny": "less than 0.1%",
    "review.lost": "{player} gave away {share} of a win.",
    "review.lost-nothing": "{player} gave nothing away.",
    "review.forfeited": "Of that, {share} went by skipped turns or resigning.",
    "review.choices": "Good choices: {good} of {count}.",
    "review.chances": "The chances to win, and what changed them:",
    "review.luck": (
        "{player}: start {opening}, luck {luck}, everybody's choices {skill}, end "
        "{result}."
    ),
    "review.stops-early": "The review stops early, as the game may never end.",
    "review.estimated": "These chances are estimates.",
    "move.roll": (
        "{verdict}: {player} rolled at {turn_total}, on {score} against {others}."
    ),
    "move.hold": (
        "{verdict}: {player} held at {turn_total}, on {score} against {others}."
    ),
    "move.rounds": "Rounds left: {count}.",
    "move.rather-roll": "Rolling was better, by {share} of a win.",
    "move.rather-hold": "Holding was better, by {share} of a win.",
    # Why a house rule does not fit
    "misfit.no-such-throw": (
        "These dice do not have the throw that must not come twice in a row."
    ),
    "misfit.throw-ends-turn": (
        "That throw ends the turn, so it can never come twice in a row."
    ),
    "misfit.ending": (
        "An exact target needs the ending in which the first to reach it wins."
    ),
    "misfit.consolation": (
        "An exact target cannot go with points for a bust. Choose one of them."
    ),
    "misfit.rounds": "A game of fixed rounds has no target to hit exactly.",
    "misfit.target": (
        "These dice cannot hit that target exactly. Choose another target."
    ),
    # Errors, by their codes
    "error.error": "Something has gone wrong.",
    "error.bad-setup": "The game cannot be set up that way.",
    "error.blank-name": "Every player needs a name.",
    "error.name-too-long": "A name can have at most {most} characters.",
    "error.bad-name": "That name has characters that cannot be shown. Type it again.",
    "error.duplicate-name": (
        "Two players are called {name}. Give each a name of their own."
    ),
    "error.unknown-player": "{player} is not in this game.",
    "error.too-few-players": "A game needs at least {least} {least:player|players}.",
    "error.too-many-players": "At most {most} {most:player|players} can play.",
    "error.bad-target": "The target must be a whole number from {least} to {most}.",
    "error.bad-head-start": (
        "{player} can have a head start of 0 to {most} {most:point|points}."
    ),
    "error.house-rule-misfit": (
        "A house rule does not fit the other rules of this game."
    ),
    "error.house-rule-failed": (
        "A house rule does not work, so that throw does not count."
    ),
    "error.adapter-failed": "The adapter {adapter} does not work.",
    "error.missing-house-rule": (
        "This game needs the house rule {rule}, which is missing."
    ),
    "error.illegal-move": "That move is not possible now.",
    "error.game-over": "The game is over.",
    "error.out-of-turn": "It is {expected}'s turn.",
    "error.stale-move": "The game has moved on. Have another look.",
    "error.must-roll": "There is nothing to bank yet. Roll first.",
    "error.must-roll-again": "You cannot hold after that throw. Roll again.",
    "error.bad-throw": "That throw is not possible in this game.",
    "error.unknown-throw": (
        "That is no throw in this game. Say what landed, such as {example}."
    ),
    "error.ambiguous-throw": (
        "That could mean more than one throw. Say what each die shows, in order."
    ),
    "error.bad-roll-off-throw": "In the roll-off, a throw is a number from 1 to 6.",
    "error.roll-off-over": "The roll-off is over.",
    "error.already-resigned": "{player} has already left the game.",
    "error.nothing-to-undo": "There is nothing to take back.",
    "error.turn-limit": "This game does not seem to come to an end.",
    "error.bad-policy": "A player has chosen neither to roll nor to hold.",
    "error.bad-record": "The saved game cannot be opened or stored.",
    "error.newer-record": (
        "That game was saved by a newer version. Update this one to open it."
    ),
}
