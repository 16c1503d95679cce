// The page's own words, by their English. Events, errors, rules and their titles come
// worded from the server. The Polish is model-translated.
export const POLISH = {
  // Setting up
  "Pig": "Świnia",
  "New game": "Nowa gra",
  "Your name": "Twoje imię",
  "Player's name": "Imię gracza",
  "Played by": "Kto gra",
  "Bot: {level}": "Bot: {level}",
  "A friend": "Inna osoba",
  "Add a player": "Dodaj gracza",
  "Remove this player": "Usuń tego gracza",
  "Variant": "Wariant",
  "Target": "Cel",
  "Rounds": "Rundy",
  "House rules": "Zasady domowe",
  "Ending": "Koniec gry",
  "As usual": "Jak zwykle",
  "Start": "Zaczynamy",
  "How to play": "Jak grać",

  // Playing
  "{variant}, to {target}: how to play": "{variant}, do {target}: jak grać",
  "{variant}: how to play": "{variant}: jak grać",
  "Round {round} of {rounds}.": "Runda {round} z {rounds}.",
  "Scores": "Wyniki",
  "you": "ty",
  "bot": "bot",
  "Roll (R)": "Rzuć (R)",
  "Hold (H)": "Zapisz (H)",
  "Hint (?)": "Rada (?)",
  "Chance to win: about {percent}%.": "Szansa na wygraną: około {percent}%.",
  "Final round: the score to beat is {score}.":
    "Ostatnia runda: wynik do pobicia to {score}.",
  "What has happened": "Przebieg gry",
  "Resign": "Zrezygnuj",
  "Leave this game for good?": "Opuścić tę grę na dobre?",
  "The bots have stopped, as this game does not seem to end.":
    "Boty przestały grać, bo tej grze nie widać końca.",

  // The review
  "Review": "Omówienie gry",
  "Going through the game…": "Trwa przeglądanie gry…",
  "The chances to win, move by move. A dot marks a mistake.":
    "Szanse na wygraną, ruch po ruchu. Kropka oznacza błąd.",
  "This game is not over.": "Ta gra jeszcze trwa.",
  "This game is too long for a review.": "Ta gra jest za długa, by ją omówić.",

  // Seats
  "Sit down as {name}": "Usiądź jako {name}",
  "Give up my seat": "Zwolnij miejsce",
  "Free seats: {names}. Send them this page's address.":
    "Wolne miejsca: {names}. Wyślij adres tej strony.",
  "Lost your seat?": "Nie masz już swojego miejsca?",
  "You can take it back here, a minute after its page was closed.":
    "Odzyskasz je tutaj minutę po zamknięciu jego strony.",
  "I am {name}": "To ja, {name}",
  "{name} has this seat. Take it only if that is you.":
    "Tu siedzi {name}. Zajmij to miejsce tylko, jeśli to ty.",
  "Your seat, {name}, was taken from another browser.":
    "Twoje miejsce ({name}) zajęto z innej przeglądarki.",
  "A bot plays for {name}.": "Bot gra jako {name}.",
  "Let a bot play for {name}": "Niech bot gra jako {name}",
  "{name} is not here. Let a bot play until they come?":
    "{name} jest poza grą. Czy bot ma grać, aż ta osoba przyjdzie?",

  // Refusals
  "The server does not answer. Trying again.":
    "Serwer nie odpowiada. Próbuję ponownie.",
  "Your move was not made.": "Twój ruch nie został wykonany.",
  "There is no such game.": "Nie ma takiej gry.",
  "You have no seat at this table.": "Nie masz miejsca przy tym stole.",
  "You have a seat already.": "Masz już swoje miejsce.",
  "That seat is not free.": "To miejsce nie jest wolne.",
  "That seat is not stuck.": "Gra nie czeka już na to miejsce.",
};

const TRANSLATIONS = {en: {}, pl: POLISH};
const wanted = navigator.languages.map(tag => tag.split("-")[0]);
export const language = wanted.find(tag => tag in TRANSLATIONS) ?? "en";

// Translate a text, and fill in its {fields}.
export function say(text, fields = {}) {
  const translated = TRANSLATIONS[language][text] ?? text;
  return translated.replace(/{(\w+)}/g, (whole, name) => fields[name] ?? whole);
}

export function translateAll(root) {
  for (const element of root.querySelectorAll("*")) {
    if (element.ariaLabel) element.ariaLabel = say(element.ariaLabel);
    for (const node of element.childNodes) {
      if (node instanceof Text) node.data = say(node.data.trim());
    }
  }
}
