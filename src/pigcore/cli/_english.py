"""The command's own words, in English. Each language has a file like this one."""

# What may be typed for each command. Every language understands the English words.
ANSWERS = {
    "roll": ["", "r", "roll"],
    "hold": ["h", "hold"],
    "undo": ["u", "undo"],
    "hint": ["?", "hint"],
    "leave": ["l", "leave", "resign"],
    "quit": ["q", "quit"],
    "piggyback": ["piggyback", "piggy back", "piggy-back"],
}

# Saved games know their bots by these names, so a released one never changes.
BOT_NAMES = {
    spec: spec
    for spec in ("gentle", "easy", "medium", "hard", "expert", "optimal", "pace")
}

# Templates for `Language.fill`.
PHRASES = {
    "you": "Player",
    "rules": "{summary}",
    "solving": "Solving",
    "percent": "{whole}.{tenths}%",
    # The story of a game
    "scores": "Scores: {scores}",
    "resigned": "{score} (resigned)",
    "to-beat": "Beating {score} takes {needed}.",
    "goes-on": "Round {round} goes on.",
    "unfinished": "Unfinished, with {player} to move.",
    "taken-back": "Back to before {player}'s last move.",
    "sheet.round": "Round",
    "sheet.start": "Start",
    "alone.turns": (
        "That took {count} {count:turn|turns}. Perfect play takes {whole}.{tenths} on "
        "average."
    ),
    "alone.score": "Perfect play scores {whole}.{tenths} on average.",
    "alone.as-good": "It does at least this well in {chance} of its games.",
    "alone.head-start": "That is without a head start.",
    "alone.unsolved": (
        "There is no comparison, as perfect play is not known for these rules."
    ),
    # Questions
    "ask.move": "{player} ({score} + {turn_total}): {choices}:",
    "choice.roll": "Enter rolls",
    "choice.throw": "type the throw",
    "choice.bot-throw": "it rolls. Type its throw",
    "choice.hold": "(h)old",
    "choice.undo": "(u)ndo",
    "choice.hint": "(?) hint",
    "choice.quit": "(q)uit",
    "ask.roll-off": "Roll-off. What did {player} throw with one die?",
    "ask.finish": "Press Enter to finish, or u to take the last move back:",
    "ask.who-leaves": "Who leaves the game? Type {players}, or press Enter for nobody:",
    "choice.player": "{number} for {player}",
    # Replies
    "help": (
        "Press Enter to roll. Type h to hold, u to undo, ? for a hint, {leave}or q to "
        "quit."
    ),
    "help.real-dice": (
        "Type each throw as it lands. Type h to hold, u to undo, ? for a hint, "
        "{leave}or q to quit."
    ),
    "help.leave": "l if somebody leaves, ",
    "help.pigs": (
        "Call the pigs as in: razorback, trotter and snouter, double jowler, sider, "
        "pig out, oinker. If one lands on the other, type piggyback: that player is "
        "out."
    ),
    "help.roll-off": (
        "Type a number from 1 to 6, u to take the last one back, or q to quit."
    ),
    "bot-decides": "{player} decides for itself: type what was thrown for it.",
    "nothing-to-undo": "There is nothing to take back.",
    "nobody-leaves": "Nobody leaves.",
    "piggyback": "A piggyback! {player} is out.",
    "hint": "Chance to win: {chances}.",
    "hint.estimated": "Estimated chance to win: {chances}.",
    "hint.roll": "roll {chance}",
    "hint.hold": "hold {chance}",
    "saved": "Saved. To go on: {command}",
    "bye": "Bye.",
    # What ends the command, after "pigcore: "
    "stopped": "stopped",
    "file.unusable": "cannot use {path}: {reason}",
    "file.missing": "there is no such file or folder",
    "file.disk-full": "the disk is full",
    "file.no-folder": "cannot write {path}: name a file in a folder that exists",
    "file.read-only": (
        "cannot write {path}, as it or its folder is read-only: name another"
    ),
    "file.cannot-save": (
        "cannot save to {path}, which is read-only or no ordinary file: name another "
        "with --save"
    ),
    "file.cannot-keep": (
        "this folder is read-only, so an unfinished game cannot be kept in it: "
        "start with --save and a file in another folder"
    ),
    "file.exists": (
        "{path} exists: go on with it by --resume, or replace it by --overwrite"
    ),
    "file.changed": (
        "{path} was changed by another game, and is left as it is. "
        "This game is saved in {spare}. To go on: {command}"
    ),
    "resumed-keeps-rules": (
        "a resumed game keeps its rules and its scores: leave out {flag}"
    ),
}
