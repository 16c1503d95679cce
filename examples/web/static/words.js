// The page's own words, by their English. Events, errors, rules and their titles come worded from the server.
// The Polish is model-translated.
const TRANSLATIONS = {
  en: {},
  pl: {
    "Pig": "Świnia",
    "New game": "Nowa gra",
    "Your name": "Twoje imię",
    "Player's name": "Imię gracza",
    "Played by": "Kto gra",
    "Easy bot": "Łatwy bot",
    "Medium bot": "Średni bot",
    "Hard bot": "Trudny bot",
    "A friend": "Inna osoba",
    "Add a player": "Dodaj gracza",
    "Remove this player": "Usuń tego gracza",
    "Variant": "Wariant",
    "Target": "Cel",
    "Rounds": "Rundy",
    "House rules": "Zasady domowe",
    "Ending": "Koniec gry",
    "Start": "Zaczynamy",
    "How to play": "Jak grać",
    "{variant}, to {target}: how to play": "{variant}, do {target}: jak grać",
    "{variant}: how to play": "{variant}: jak grać",
    "Round {round} of {rounds}.": "Runda {round} z {rounds}.",
    "Scores": "Wyniki",
    "{name} (you)": "{name} (ty)",
    "{name} (bot)": "{name} (bot)",
    "Roll (R)": "Rzuć (R)",
    "Hold (H)": "Zapisz (H)",
    "Hint (?)": "Rada (?)",
    "roll": "rzuć",
    "hold": "zapisz",
    "Hint: {best}. Estimated chance to win: {chances}.": "Rada: {best}. Szacowana szansa wygranej: {chances}.",
    "Final round: the score to beat is {score}.": "Ostatnia runda: wynik do pobicia to {score}.",
    "What has happened": "Przebieg gry",
    "Resign": "Zrezygnuj",
    "Leave this game for good?": "Opuścić tę grę na dobre?",
    "Sit down as {name}": "Usiądź jako {name}",
    "Free seats: {names}. Send them this page's address.": "Wolne miejsca: {names}. Wyślij adres tej strony.",
    "I am {name}: take my seat back": "To ja, {name}: wracam na swoje miejsce",
    "{name} has this seat. Take it only if that is you.": "Tu siedzi {name}. Zajmij to miejsce tylko, jeśli to ty.",
    "Your seat, {name}, was taken from another browser.": "Twoje miejsce ({name}) zajęto z innej przeglądarki.",
    "Lost your seat? Take it back here, once its turn has waited a minute.": "Nie masz już swojego miejsca? Odzyskasz je tutaj, gdy jego tura potrwa minutę bez ruchu.",
    "A bot plays for {name}.": "Bot gra jako {name}.",
    "Let a bot play for {name}": "Niech bot gra jako {name}",
    "The server does not answer. Trying again.": "Serwer nie odpowiada. Próbuję ponownie.",
    "That did not work.": "To się nie udało.",
    "There is no such game.": "Nie ma takiej gry.",
    "You have no seat at this table.": "Nie masz miejsca przy tym stole.",
    "You have a seat already.": "Masz już swoje miejsce.",
    "That seat is not free.": "To miejsce nie jest wolne.",
    "That seat is not stuck.": "Gra nie czeka już na to miejsce.",
  },
};

export const language = navigator.languages.map(tag => tag.split("-")[0]).find(tag => TRANSLATIONS[tag]) ?? "en";
export const translate = text => TRANSLATIONS[language][text] ?? text;
export const say = (template, fields) => translate(template).replace(/{(\w+)}/g, (_, name) => fields[name]);

export function translateAll(root) {
  for (const element of root.querySelectorAll("*")) {
    if (element.ariaLabel) element.ariaLabel = translate(element.ariaLabel);
    for (const node of element.childNodes) if (node instanceof Text) node.data = translate(node.data.trim());
  }
}
