// Sitting down, and what can be done about a seat whose player is not here.
import {$, make} from "./page.js";
import {ask, gameId} from "./server.js";
import {say} from "./words.js";

const FORMER_SEAT = `${gameId} name`;

export async function giveUpSeat() {
  await ask("DELETE", "/seats");
  localStorage.removeItem(FORMER_SEAT);
}

// Replacing a button with its like would take the focus from it.
function replaceIfChanged(parent, children) {
  const text = children.map(child => child.textContent).join("");
  if (text !== parent.textContent) parent.replaceChildren(...children);
}

function notesOn(table) {
  const notes = table.stand_ins.map(name => say("A bot plays for {name}.", {name}));
  if (table.have_bots_stopped) {
    notes.push(say("The bots have stopped, as this game does not seem to end."));
  }
  if (table.you && table.free_seats.length > 0) {
    const names = table.free_seats.join(", ");
    notes.push(say("Free seats: {names}. Send them this page's address.", {names}));
  }
  const name = localStorage.getItem(FORMER_SEAT);
  if (!table.you && name && !table.free_seats.includes(name)) {
    notes.push(say("Your seat, {name}, was taken from another browser.", {name}));
  }
  return notes.map(note => make("p", note));
}

// `send` makes a request, and then brings the screen up to date.
export function drawSeats(table, isOver, send) {
  function button(label, path, name, question) {
    const element = make("button", say(label, {name}));
    element.onclick = () => {
      if (question && !confirm(say(question, {name}))) return;
      send(() => ask("POST", path, {name}));
    };
    return element;
  }

  if (table.you) localStorage.setItem(FORMER_SEAT, table.you);
  const offers = isOver ? [] : notesOn(table);
  if (!table.you) {
    for (const name of table.free_seats) {
      offers.push(button("Sit down as {name}", "/seats", name));
    }
  } else if (table.stuck_seat) {
    const label = "Let a bot play for {name}";
    const question = "{name} is not here. Let a bot play until they come?";
    offers.push(button(label, "/stand-ins", table.stuck_seat, question));
  }
  replaceIfChanged($("seats"), offers);

  // Somebody else's seat is folded away, so that nobody takes it by mistake.
  const question = "{name} has this seat. Take it only if that is you.";
  const claims = table.away_seats.map(name =>
    button("I am {name}", "/seats", name, question),
  );
  replaceIfChanged($("away-seats"), claims);
  $("lost-seat").hidden = Boolean(table.you) || isOver;
}
