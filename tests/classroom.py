"""A folder of submissions, as a teacher downloads it."""

import time
from pathlib import Path

GOOD = (
    "def bot(state):\n"
    "    return 'hold' if state.turn_total >= {} or not state.needed else 'roll'\n"
)


def plays(limit, before="", at_each_decision="pass"):
    head, _, body = GOOD.format(limit).partition("\n")
    return f"{before}\n{head}\n    {at_each_decision}\n{body}"


def rarely(statement, before=""):
    """Fail on line 3, in positions that a few games seldom reach."""
    return plays(9, before, f"if state.scores in ((28, 14), (10, 11)): {statement}")


SOUND = {
    "amy/bot.py": plays("LIMIT", "from helper import LIMIT"),
    "amy/helper.py": "LIMIT = 5",
    "bob/pig/main.py": plays("helper.LIMIT", "", "import helper"),
    "bob/pig/helper.py": "LIMIT = 12",
    "bob/pig/test_main.py": "import main\nassert False",
    "cy/bot.py": plays("statistics.LIMIT", "import statistics"),
    "cy/statistics.py": "LIMIT = 7",
    "random.py": plays("LIMIT", "import random; LIMIT = random.randint(8, 8)"),
    "gambler.py": plays("random.randint(4, 14)", "import random\nrandom.seed()"),
    "own dice.py": plays("rng.randint(4, 14)", "import random\nrng = random.Random(1)"),
    "Zoe\u0308 Żak.py": plays(10, "print('\\x1b[2J żółć')", "print(state)"),
    "=1+1.PY": plays(11, "import os; os.write(1, b'noise'); os.write(2, b'noise')"),
    "plays at import.py": plays(13)
    + "import pigcore as p\n"
    + "print(p.PigGame([p.Bot('a', bot), p.Bot('b', bot)]).play())",
    "untidy.py": plays(
        6,
        "import os, random, sys; random.seed = random.randint = 4\n"
        "sys.stdout.close(); os.chdir('..')",
    ),
}
SOUND_NAMES = {
    *("amy", "bob", "cy", "random", "gambler", "own dice", "Zoë Żak", "=1+1"),
    *("plays at import", "untidy"),
}

# What each is to be told, as a pattern.
BROKEN = {
    "syntax": (
        "\ndef bot(state)\n    return 'hold'",
        r"loading: SyntaxError.*syntax.py, line 2",
    ),
    "empty": ("", "loading: .*defines no policy"),
    "loops at import": (
        "\nwhile True: pass",
        r"loading: it took more than .*import.py, line 2",
    ),
    "loops rarely": (
        rarely("[0 for _ in iter(int, 1) if _]"),
        r"(28, 14|10, 11).*took more .*rarely.py, line 3",
    ),
    "asks": (plays(9, "", "input()"), r"deciding .*EOFError.*asks.py, line 3"),
    "asks at import": ("name = input('Name?')", r"loading: EOFError.*line 1"),
    "sleeps": (
        plays(9, "import time", "time.sleep(999)"),
        r"took more than .*sleeps.py, line 3",
    ),
    "dozes": (plays(9, "import time", "time.sleep(0.3)"), "too slow"),
    "exits": (plays(9, "import sys", "sys.exit()"), r"SystemExit .*exits.py, line 3"),
    "exits at import": ("exit(0)", "loading: SystemExit"),
    "vanishes": (
        rarely("os._exit(0)", "import os"),
        r"(28, 14|10, 11).*ended its process, with status 0",
    ),
    "crashes": (
        plays(9, "import ctypes", "ctypes.string_at(0)"),
        r"crashed .*crashes.py, line 3",
    ),
    "interrupts": (plays(9, "", "raise KeyboardInterrupt"), "KeyboardInterrupt"),
    "bool": ("def bot(state): return True", "--true-means"),
    "numbers": (
        "def choice(total, mine, theirs): return True",
        r"adapt\(choice.*--arguments",
    ),
}

LITTER = {
    "__MACOSX/._amy.py": "\0\5\26",
    "__MACOSX/amy/._bot.py": "\0\5\26",
    ".DS_Store": "\0\0\0\1Bud1",
    "._syntax.py": "\0\5\26",
    "__pycache__/syntax.cpython-311.pyc": "\0",
    "__init__.py": "",
    "assignment.pdf": "%PDF-1.4",
    "pictures/pig.png": "PNG",
    "venv/pyvenv.cfg": "",
    "venv/bin/activate_this.py": "",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def whole_class(folder):
    return write(
        folder,
        SOUND | LITTER | {f"{name}.py": text for name, (text, _) in BROKEN.items()},
    )


def has_ended(pid):
    """Wait for a process to be gone, or to be a zombie that has yet to be cleared."""
    for _ in range(600):
        try:
            if (
                Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
                == "Z"
            ):
                return True
        except OSError:
            return True
        time.sleep(0.05)
    return False
