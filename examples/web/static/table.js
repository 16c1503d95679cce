// The screen of a game: it follows the server's events, and sends the player's moves.
import {drawBadges, drawBoard, drawEvent, drawTurn} from "./board.js";
import {$, notify, pause} from "./page.js";
import {showReview} from "./review.js";
import {drawSeats, giveUpSeat} from "./seats.js";
import {ask} from "./server.js";
import {say} from "./words.js";

const POLL = 700; // Milliseconds between two looks at the game.
const PAUSE = 550; // Milliseconds for one throw, or for the end of a turn.
const LONGEST_SHOW = 6000; // Milliseconds for all the events that are new.
const LONGEST_BACKLOG = 100; // More events than this are shown at once.
const KEYS = {r: "roll", h: "hold", "?": "hint"};
const EVENT_OF = {roll: "rolled", hold: "turn-ended", resign: "resigned"};

let table; // The server's last answer.
let shown; // The last event of the last move that has been shown whole.
let isSending = false;
let isShowing = false;
let updates = Promise.resolve();

function drawControls() {
  const {state} = shown;
  const seat = table.names.indexOf(table.you);
  const isPlaying = seat >= 0 && !state.is_over && !state.resigned.includes(seat);
  const mayMove = isPlaying && seat === state.current && !isSending && !isShowing;
  // Unlike `disabled`, `ariaDisabled` leaves a button its focus.
  $("roll").ariaDisabled = !mayMove;
  $("hold").ariaDisabled = !(mayMove && state.can_hold);
  $("hint").ariaDisabled = !mayMove;
  $("resign").ariaDisabled = !isPlaying || isSending;
  $("controls").hidden = !isPlaying;
  $("exits").hidden = !isPlaying;
}

// The focus goes to the next thing to do, if the element that had it is gone.
function keepFocus() {
  if (document.activeElement.offsetParent) return;
  const next = $("controls").hidden ? $("seats").querySelector("button") : $("roll");
  (next ?? $("log")).focus({preventScroll: true});
}

async function showEvents(events) {
  const isLive = shown && events.length <= LONGEST_BACKLOG;
  const isPaced = event => event.type === "rolled" || event.type === "turn-ended";
  const paced = isLive ? events.slice(0, -1).filter(isPaced) : [];
  const hurried = Math.min(PAUSE, LONGEST_SHOW / paced.length);
  for (const [index, event] of events.entries()) {
    drawEvent(table, event);
    if (event.revision !== events[index + 1]?.revision) {
      drawTurn(table, event);
      shown = event;
    }
    if (paced.includes(event)) {
      const isOwn = event.player === table.you && event.revision === paced[0].revision;
      drawControls();
      $("log").scrollTop = $("log").scrollHeight;
      await pause(isOwn ? PAUSE : hurried);
    }
  }
  if (events.length > 0) $("log").scrollTop = $("log").scrollHeight;
}

async function catchUp() {
  table = await ask("GET", `?since=${shown?.revision ?? -1}`);
  if (!shown) drawBoard(table);
  const hadFocus = document.activeElement !== document.body;
  drawBadges(table);
  isShowing = true;
  await showEvents(table.events);
  isShowing = false;
  drawControls();
  drawSeats(table, shown.state.is_over, send);
  if (hadFocus) keepFocus();
  if (table.stand_ins.includes(table.you)) {
    await ask("POST", "/seats", {name: table.you}); // You are back, so the bot goes.
  }
}

// Updates run one at a time, so that events are shown once and in order.
function update() {
  updates = updates.then(catchUp).catch(error => notify(error.message));
  return updates;
}

// Make a request, and ignore other taps until the screen shows what came of it.
async function send(request) {
  if (isSending) return;
  isSending = true;
  notify("");
  drawControls();
  await request().catch(refusal => notify(refusal.message));
  await update();
  isSending = false;
  drawControls();
}

// The server refuses a move unless the revision on show is still the latest. So a move
// whose answer was lost is refused when it is sent again, although it was made.
async function move(action) {
  const at = shown.revision;
  try {
    await ask("POST", "/moves", {action, at});
  } catch (refusal) {
    const {you, events} = await ask("GET", `?since=${at}`);
    const isMove = event => Object.values(EVENT_OF).includes(event.type);
    const made = events.find(event => event.player === you && isMove(event));
    if (made?.type !== EVENT_OF[action]) {
      notify(`${say("Your move was not made.")} ${refusal.message}`);
    }
  }
}

async function hint() {
  const {text, best, chances} = await ask("GET", "/hint");
  const percent = Math.round(100 * chances[best]);
  notify(`${text} ${say("Chance to win: about {percent}%.", {percent})}`);
}

function press(action) {
  if ($(action).ariaDisabled === "true") return;
  if (action === "resign" && !confirm(say("Leave this game for good?"))) return;
  send(action === "hint" ? hint : () => move(action));
}

function pressKey(event) {
  const action = KEYS[event.key.toLowerCase()];
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (action && !event.repeat && !isShortcut) press(action);
}

export async function openTable() {
  await update();
  if (!shown) return; // There is no such game.
  for (const action of ["roll", "hold", "hint", "resign"]) {
    $(action).onclick = () => press(action);
  }
  $("give-up-seat").onclick = () => send(giveUpSeat);
  addEventListener("keydown", pressKey);
  while (!shown.state.is_over) {
    await pause(POLL);
    // Each look tells the server that the player is here, so a hidden page takes none.
    if (!document.hidden) await update();
  }
  showReview(table.names);
}
