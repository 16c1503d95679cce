"""Polish, translated by a language model.

Players' names stand only as subjects, and verbs in the present tense. So no name needs
a case ending, and nobody's gender is guessed.
"""

from .._text.language import Language


def plural(count: int) -> int:
    """1 punkt; 2, 3, 4, 22 punkty; 0, 5, 12, 21 punktów."""
    if count == 1:
        return 0
    return 1 if count % 10 in (2, 3, 4) and count % 100 not in (12, 13, 14) else 2


_WORDS = {
    "heads": "orzeł",
    "tails": "reszka",
    "dot": "bok z kropką",
    "plain": "bok bez kropki",
    "razorback": "grzbiet",
    "trotter": "raciczki",
    "snouter": "ryjek",
    "jowler": "ucho",
    "oinker": "zderzenie",
    "sider": "ten sam bok",
    "pig out": "różne boki",
    "double razorback": "podwójny grzbiet",
    "double trotter": "podwójne raciczki",
    "double snouter": "podwójny ryjek",
    "double jowler": "podwójne ucho",
    "twice in a row": "drugi raz z rzędu",
    "under the minimum": "poniżej minimum",
    "past the target": "ponad cel",
    "too close to the target": "za blisko celu",
}

_MESSAGES = {
    "list": "{others} i {last}",
    "list.more": "jeszcze {count} {count:inny|inne|innych}",
    # Throws
    "throw.named": "{faces} ({name})",
    "throw.changed": "zasada domowa",
    "throw.changed-points": (
        "{points} {points:punkt|punkty|punktów} według zasady domowej"
    ),
    # Events
    "event.rolled-off": "{player} wyrzuca {face} w rzucie o pierwszeństwo.",
    "event.game-started": "{player} zaczyna.",
    "event.turn-started": "Runda {round}: gra {player}.",
    "event.turn-started-of": "Runda {round} z {count}: gra {player}.",
    "event.rolled": "{player} rzuca: {throw}.",
    "event.rolled-scoring": "{player} rzuca: {throw}. Suma tury to {turn_total}.",
    "event.rolled-forcing": (
        "{player} rzuca: {throw}. Suma tury to {turn_total} i trzeba rzucić jeszcze "
        "raz."
    ),
    "event.held": (
        "{player} zapisuje {banked} {banked:punkt|punkty|punktów} i ma {score}."
    ),
    "event.busted": "{player} ma skuchę.",
    "event.busted-losing": (
        "{player} ma skuchę i traci {lost} {lost:punkt|punkty|punktów}."
    ),
    "event.wiped": "{player} traci wszystko.",
    "event.wiped-losing": (
        "{player} traci wszystko: {lost} {lost:punkt|punkty|punktów}."
    ),
    "event.skipped": "{player} traci turę.",
    "event.skipped-losing": "{player} traci turę i {lost} {lost:punkt|punkty|punktów}.",
    "event.cut-short": "{player} kończy turę.",
    "event.cut-short-losing": (
        "{player} kończy turę i traci {lost} {lost:punkt|punkty|punktów}."
    ),
    "event.consoled": (
        "Na pocieszenie {player} zapisuje {banked} {banked:punkt|punkty|punktów} i ma "
        "{score}."
    ),
    "event.resigned": "{player} rezygnuje z gry.",
    "event.final-round": "Ostatnia runda: wynik do pobicia to {score}.",
    "event.tie-break": "Remis, więc jeszcze jedna runda: wynik do pobicia to {score}.",
    "event.won": "{winners} wygrywa z wynikiem {score}.",
    "event.shared-win": "{winners} wygrywają wspólnie z wynikiem {score}.",
    "event.finished-alone": "{winners} kończy grę z wynikiem {score}.",
    "event.undone": "Ostatni ruch zostaje cofnięty.",
    "event.undone-by": "Ruch zostaje cofnięty: {player}.",
    # Rules
    "rules.turn": (
        "W swojej turze rzucasz, ile razy chcesz, a punkty dodają się do sumy tury. "
        "Gdy ją zapiszesz, powiększa twój wynik. Skucha kończy turę, a jej suma "
        "przepada."
    ),
    "rules.one-die": (
        "Rzucasz jedną kostką: {bust} to skucha, a każda inna ścianka daje tyle "
        "punktów, ile pokazuje."
    ),
    "rules.odd-die": (
        "Rzucasz jedną kostką, która ma {sides} {sides:ściankę|ścianki|ścianek}: "
        "{bust} to skucha, a każda inna ścianka daje tyle punktów, ile pokazuje."
    ),
    "rules.two-dice": (
        "Rzucasz dwiema kostkami i dostajesz sumę oczek. Jedna jedynka to skucha, a "
        "dwie jedynki zerują też twój wynik."
    ),
    "rules.doubles-force": "Po każdym innym dublecie trzeba rzucić jeszcze raz.",
    "rules.big-pig": (
        "Rzucasz dwiema kostkami i dostajesz sumę oczek. Jedna jedynka to skucha, ale "
        "dwie jedynki dają 25 punktów, a inne dublety liczą się podwójnie."
    ),
    "rules.pass-the-pigs": (
        "Rzucasz dwiema świnkami. Grzbiet lub raciczki dają 5 punktów, ryjek 10, a "
        "ucho 15; dwa takie same układy liczą się podwójnie. Dwie świnki na tym samym "
        "boku dają 1 punkt, a na różnych bokach to skucha. Zderzenie, gdy świnki się "
        "stykają, zeruje też twój wynik."
    ),
    "rules.piglet": "Rzucasz monetą: orzeł daje 1 punkt, a reszka to skucha.",
    "rules.throw-points": "{throw} = {points}",
    "rules.throws-that-score": "Punkty za rzuty: {throws}.",
    "rules.throws-that-force": "Po tych rzutach trzeba rzucić jeszcze raz: {throws}.",
    "rules.throws-that-bust": "Skucha: {throws}.",
    "rules.throws-that-wipe": "Te rzuty zerują twój wynik: {throws}.",
    "rules.first-to-target": (
        "Wygrywa osoba, która pierwsza zdobędzie {target} "
        "{target:punkt|punkty|punktów}."
    ),
    "rules.finish-round": (
        "Gdy ktoś zdobędzie {target} {target:punkt|punkty|punktów}, rundę gra się do "
        "końca i wygrywa najwyższy wynik."
    ),
    "rules.one-more-turn": (
        "Gdy ktoś zdobędzie {target} {target:punkt|punkty|punktów}, pozostali mają "
        "jeszcze po jednej turze i wygrywa najwyższy wynik."
    ),
    "rules.rounds": (
        "Gra trwa {count} {count:rundę|rundy|rund} i wygrywa najwyższy wynik."
    ),
    "rules.rounds-alone": (
        "Zdobądź jak najwięcej punktów w {count} {count:turze|turach|turach}."
    ),
    "rules.target-alone": (
        "Zdobądź {target} {target:punkt|punkty|punktów} jak najszybciej."
    ),
    "rules.ties-shared": "Przy remisie zwycięstwo jest wspólne.",
    "rules.ties-play-on": "Przy remisie wszyscy grają kolejną rundę.",
    # House rules
    "rules.twice-wipes": (
        "Ten rzut dwa razy z rzędu w jednej turze zeruje twój wynik: {throw}."
    ),
    "rules.twice-busts": "Ten rzut dwa razy z rzędu w jednej turze to skucha: {throw}.",
    "rules.minimum": (
        "Sumy tury mniejszej niż {points} nie można zapisać, chyba że wystarcza do "
        "celu."
    ),
    "rules.opening": (
        "Dopóki masz wynik 0, nie można zapisać sumy tury mniejszej niż {points}, "
        "chyba że wystarcza do celu."
    ),
    "rules.minimum-in-rounds": "Sumy tury mniejszej niż {points} nie można zapisać.",
    "rules.opening-in-rounds": (
        "Dopóki masz wynik 0, nie można zapisać sumy tury mniejszej niż {points}."
    ),
    "rules.exact-target": (
        "Trzeba zdobyć dokładnie {target} {target:punkt|punkty|punktów}: rzut ponad "
        "cel to skucha."
    ),
    "rules.exact": (
        "Trzeba trafić dokładnie w cel: rzut ponad cel lub za blisko to skucha."
    ),
    "rules.too-close": (
        "Skuchą jest też rzut, po którym do celu brakuje mniej niż {least} "
        "{least:punktu|punktów|punktów}."
    ),
    "rules.consolation": (
        "Za skuchę dostajesz na pocieszenie {points} {points:punkt|punkty|punktów}."
    ),
    "rules.no-consolation": "Za tę skuchę nie ma punktów na pocieszenie.",
    "rules.own": "Obowiązuje zasada domowa {rule}.",
    "rules.own-unnamed": "Obowiązuje dodatkowa zasada domowa.",
    # Choices that are described on their own, where the target is not known
    "choice.first-to-target": "Wygrywa osoba, która pierwsza osiągnie cel.",
    "choice.finish-round": "Gdy ktoś osiągnie cel, rundę gra się do końca.",
    "choice.one-more-turn": (
        "Gdy ktoś osiągnie cel, pozostali mają jeszcze po jednej turze."
    ),
    # Titles
    "title.pig": "Świnia",
    "title.two-dice": "Świnia na dwie kostki",
    "title.big-pig": "Wielka świnia",
    "title.pass-the-pigs": "Świnki",
    "title.piglet": "Prosiaczek",
    "title.odd-die": "Świnia z k{sides}, {bust} to skucha",
    "title.own": "Świnia z innymi kostkami",
    "title.first-to-target": "Kto pierwszy do celu",
    "title.finish-round": "Do końca rundy",
    "title.one-more-turn": "Jeszcze po jednej turze",
    "title.shared": "Wspólna wygrana",
    "title.play-on": "Dogrywka",
    "title.twice-busts": "Skucha za {throw} dwa razy z rzędu",
    "title.twice-wipes": "Dwa razy z rzędu {throw}",
    "title.minimum": "Zapis od {points} {points:punktu|punktów|punktów}",
    "title.opening": "Otwarcie od {points} {points:punktu|punktów|punktów}",
    "title.exact": "Dokładnie w cel",
    "title.consolation": "{points} {points:punkt|punkty|punktów} za skuchę",
    "title.own-unnamed": "Zasada domowa",
    "title.roll": "Rzuć",
    "title.hold": "Zapisz",
    "title.gentle": "Łagodny",
    "title.easy": "Łatwy",
    "title.medium": "Średni",
    "title.hard": "Trudny",
    "title.best": "Dobry ruch",
    "title.slip": "Drobny błąd",
    "title.mistake": "Błąd",
    "title.blunder": "Poważny błąd",
    # Advice, by its reason
    "advice.must-roll": "Rzuć: jeszcze nie możesz zapisać punktów.",
    "advice.holding-loses": "Rzucaj dalej: jeśli teraz zapiszesz punkty, przegrasz.",
    "advice.lead-too-small": "Rzucaj dalej: masz jeszcze za małą przewagę.",
    "advice.opponent-near": (
        "Rzucaj dalej: ktoś inny jest blisko wygranej, więc warto zaryzykować."
    ),
    "advice.behind": "Rzucaj dalej: jesteś z tyłu i masz dużo do nadrobienia.",
    "advice.worth-the-risk": "Rzucaj dalej: warto zaryzykować jeszcze jeden rzut.",
    "advice.roll-until": (
        "Rzucaj dalej: warto ryzykować, aż uzbierasz w tej turze {points} "
        "{points:punkt|punkty|punktów}."
    ),
    "advice.holding-wins": "Zapisz punkty: w ten sposób wygrywasz.",
    "advice.takes-the-lead": "Zapisz punkty: prowadzisz, a gra zaraz się kończy.",
    "advice.ahead": "Zapisz punkty: prowadzisz, więc graj ostrożnie.",
    "advice.not-worth-the-risk": (
        "Zapisz punkty: nie warto ryzykować utraty {points} "
        "{points:punktu|punktów|punktów}."
    ),
    # A review, and one move of it
    "percent": "{whole},{tenths}%",
    "percent.tiny": "mniej niż 0,1%",
    "review.lost": "{player} traci przez swoje decyzje {share} szans na wygraną.",
    "review.lost-nothing": "{player} nic nie traci przez swoje decyzje.",
    "review.forfeited": "Z tego {share} przez pominięte tury lub rezygnację.",
    "review.choices": "Dobre decyzje: {good} z {count}.",
    "review.chances": "Szanse na wygraną i to, co je zmienia:",
    "review.luck": (
        "{player}: początek {opening}, szczęście {luck}, decyzje wszystkich {skill}, "
        "koniec {result}."
    ),
    "review.stops-early": "Analiza urywa się, bo ta gra może się nigdy nie skończyć.",
    "review.estimated": "Te szanse są szacunkowe.",
    "move.roll": (
        "{verdict}: {player} rzuca, ryzykując {turn_total} "
        "{turn_total:punkt|punkty|punktów} przy stanie {score} do {others}."
    ),
    "move.hold": (
        "{verdict}: {player} zapisuje {turn_total} {turn_total:punkt|punkty|punktów} "
        "przy stanie {score} do {others}."
    ),
    "move.rounds": (
        "Do końca gry {count:zostaje|zostają|zostaje} {count} {count:runda|rundy|rund}."
    ),
    "move.rather-roll": "Lepiej rzucać dalej: różnica to {share} szans.",
    "move.rather-hold": "Lepiej zapisać: różnica to {share} szans.",
    # Why a house rule does not fit
    "misfit.no-such-throw": (
        "Na tych kostkach nie ma rzutu, który nie może paść dwa razy z rzędu."
    ),
    "misfit.throw-ends-turn": (
        "Ten rzut kończy turę, więc nie może paść dwa razy z rzędu."
    ),
    "misfit.ending": (
        "Gra dokładnie w cel wymaga zakończenia, w którym wygrywa pierwszy u celu."
    ),
    "misfit.consolation": (
        "Gra dokładnie w cel wyklucza punkty za skuchę. Wybierz jedno z dwojga."
    ),
    "misfit.rounds": "W grze na rundy nie ma celu, w który trzeba by trafić.",
    "misfit.target": (
        "Tymi kostkami nie da się trafić dokładnie w taki cel. Wybierz inny."
    ),
    # Errors, by their codes
    "error.error": "Coś poszło nie tak.",
    "error.bad-setup": "Nie da się tak ustawić gry.",
    "error.blank-name": "Każdy gracz musi mieć imię.",
    "error.name-too-long": "Imię może mieć najwyżej {most} {most:znak|znaki|znaków}.",
    "error.bad-name": (
        "W tym imieniu są znaki, których nie da się pokazać. Wpisz je jeszcze raz."
    ),
    "error.duplicate-name": "Dwoje graczy ma imię {name}. Każdy musi mieć inne.",
    "error.unknown-player": "{player} nie bierze udziału w tej grze.",
    "error.too-few-players": (
        "Do gry potrzeba co najmniej {least} {least:gracza|graczy|graczy}."
    ),
    "error.too-many-players": (
        "Grać {most:może|mogą|może} najwyżej {most} {most:osoba|osoby|osób}."
    ),
    "error.bad-target": "Cel musi być liczbą całkowitą od {least} do {most}.",
    "error.bad-head-start": (
        "{player} może dostać na start od 0 do {most} {most:punktu|punktów|punktów}."
    ),
    "error.house-rule-misfit": (
        "Jedna z zasad domowych nie pasuje do pozostałych zasad tej gry."
    ),
    "error.house-rule-failed": (
        "Jedna z zasad domowych nie działa, więc ten rzut się nie liczy."
    ),
    "error.adapter-failed": "Adapter {adapter} nie działa.",
    "error.missing-house-rule": (
        "Ta gra wymaga zasady domowej {rule}, której tu nie ma."
    ),
    "error.illegal-move": "Ten ruch nie jest teraz możliwy.",
    "error.game-over": "Gra jest już skończona.",
    "error.out-of-turn": "Teraz gra {expected}.",
    "error.stale-move": "Sytuacja w grze jest już inna. Spójrz jeszcze raz.",
    "error.must-roll": "Nie ma jeszcze czego zapisać. Najpierw rzuć.",
    "error.must-roll-again": (
        "Po tym rzucie nie można zapisać punktów. Rzuć jeszcze raz."
    ),
    "error.bad-throw": "Taki rzut nie jest możliwy w tej grze.",
    "error.unknown-throw": (
        "W tej grze nie ma takiego rzutu. Podaj, co wypadło, na przykład: {example}."
    ),
    "error.ambiguous-throw": (
        "To może oznaczać różne rzuty. Podaj po kolei, co pokazuje każda kostka."
    ),
    "error.bad-roll-off-throw": "Rzut o pierwszeństwo to liczba od 1 do 6.",
    "error.roll-off-over": "Już wiadomo, kto zaczyna.",
    "error.already-resigned": "{player} już nie gra.",
    "error.nothing-to-undo": "Nie ma czego cofnąć.",
    "error.turn-limit": "Wygląda na to, że ta gra się nie kończy.",
    "error.bad-policy": "Ktoś z graczy nie wybiera ani rzutu, ani zapisania punktów.",
    "error.bad-record": "Nie da się otworzyć ani utworzyć tego zapisu gry.",
    "error.newer-record": (
        "Ten zapis gry pochodzi z nowszej wersji. Zaktualizuj program, aby go otworzyć."
    ),
}

POLISH = Language("pl", _MESSAGES, plural=plural, words=_WORDS)
