"""The command's own words in Polish, translated by a language model.

Names stand only as subjects, and verbs in the present tense, so that nobody's gender is
guessed.
"""

ANSWERS = {
    "roll": ["rzuć", "rzut"],
    "hold": ["z", "zapisz"],
    "undo": ["c", "cofnij"],
    "hint": ["podpowiedź"],
    "leave": ["o", "odejdź", "rezygnuję"],
    "quit": ["k", "koniec"],
    "piggyback": ["na barana"],
}

BOT_NAMES = {
    "gentle": "Bot łagodny",
    "easy": "Bot łatwy",
    "medium": "Bot średni",
    "hard": "Bot trudny",
    "expert": "Bot ekspert",
    "optimal": "Bot doskonały",
    "pace": "Bot goniący",
}

PHRASES = {
    "you": "Gracz",
    "rules": "Zasady gry:",
    "solving": "Obliczanie",
    "percent": "{whole},{tenths}%",
    # The story of a game
    "scores": "Wyniki: {scores}",
    "resigned": "{score} (poza grą)",
    "to-beat": (
        "Aby pobić {score}, trzeba zdobyć {needed} {needed:punkt|punkty|punktów}."
    ),
    "goes-on": "Trwa runda {round}.",
    "unfinished": "Gra nie jest skończona: ruch ma {player}.",
    "taken-back": "{player} cofa swój ostatni ruch i wszystko, co było potem.",
    "sheet.round": "Runda",
    "sheet.start": "Fory",
    "alone.turns": (
        "Gra trwała {count} {count:turę|tury|tur}. Doskonała trwa średnio "
        "{whole},{tenths} tury."
    ),
    "alone.score": "Doskonała gra daje średnio {whole},{tenths} punktu.",
    "alone.as-good": "Wypada co najmniej tak dobrze w {chance} partii.",
    "alone.head-start": "To średnia bez forów.",
    "alone.unsolved": (
        "Nie ma porównania, bo dla tych zasad doskonała gra nie jest znana."
    ),
    # Questions
    "ask.move": "{player} ({score} + {turn_total}): {choices}:",
    "choice.roll": "Enter rzuca",
    "choice.throw": "wpisz rzut",
    "choice.bot-throw": "rzuca. Wpisz ten rzut",
    "choice.hold": "(z)apisz",
    "choice.undo": "(c)ofnij",
    "choice.hint": "(?) podpowiedź",
    "choice.quit": "(k)oniec",
    "ask.roll-off": "Rzut o pierwszeństwo. Ile oczek wyrzuca {player} jedną kostką?",
    "ask.finish": (
        "Naciśnij Enter, aby zakończyć, albo wpisz c, aby cofnąć ostatni ruch:"
    ),
    "ask.who-leaves": (
        "Kto odchodzi od gry? Wpisz numer ({players}), a jeśli nikt, naciśnij Enter:"
    ),
    "choice.player": "{number} to {player}",
    # Replies
    "help": (
        "Naciśnij Enter, aby rzucić. Wpisz z, aby zapisać punkty, c, aby cofnąć ruch, "
        "? po podpowiedź, {leave}albo k, aby skończyć."
    ),
    "help.real-dice": (
        "Wpisuj, co wypada w każdym rzucie. Wpisz z, aby zapisać punkty, c, aby cofnąć "
        "ruch, ? po podpowiedź, {leave}albo k, aby skończyć."
    ),
    "help.leave": "o, gdy ktoś odchodzi od gry, ",
    "help.pigs": (
        "Wpisuj na przykład: grzbiet, raciczki i ryjek, podwójne ucho, ten sam bok, "
        "różne boki, zderzenie. Gdy jedna świnka wyląduje na drugiej, wpisz „na "
        "barana”: ta osoba odpada."
    ),
    "help.roll-off": (
        "Wpisz liczbę od 1 do 6, c, aby cofnąć poprzednią, albo k, aby skończyć."
    ),
    "bot-decides": "{player} podejmuje własne decyzje: wpisz tylko, co wypada.",
    "nothing-to-undo": "Nie ma czego cofać.",
    "nobody-leaves": "Nikt nie odchodzi.",
    "piggyback": "Na barana! {player} odpada.",
    "hint": "Szansa na wygraną: {chances}.",
    "hint.estimated": "Szacowana szansa na wygraną: {chances}.",
    "hint.roll": "rzuć {chance}",
    "hint.hold": "zapisz {chance}",
    "saved": "Gra jest zachowana. Aby grać dalej: {command}",
    "bye": "Do zobaczenia.",
    # What ends the command, after "pigcore: "
    "stopped": "przerwano",
    "file.unusable": "nie można użyć pliku {path}: {reason}",
    "file.missing": "nie ma takiego pliku ani folderu",
    "file.disk-full": "dysk jest pełny",
    "file.no-folder": (
        "nie można zapisać pliku {path}: podaj plik w istniejącym folderze"
    ),
    "file.read-only": "plik {path} lub jego folder jest tylko do odczytu: podaj inny",
    "file.cannot-save": (
        "plik {path} jest tylko do odczytu lub nie jest zwykłym plikiem: podaj inny "
        "przez --save"
    ),
    "file.cannot-keep": (
        "ten folder jest tylko do odczytu, więc nie można w nim zachować "
        "przerwanej gry: podaj przez --save plik w innym folderze"
    ),
    "file.exists": (
        "plik {path} już istnieje: graj dalej przez --resume albo zastąp go przez "
        "--overwrite"
    ),
    "file.changed": (
        "plik {path} został zmieniony przez inną grę i pozostaje nietknięty. "
        "Ta gra jest zachowana w pliku {spare}. Aby grać dalej: {command}"
    ),
    "resumed-keeps-rules": (
        "wznowiona gra zachowuje swoje zasady i wyniki: pomiń {flag}"
    ),
}
