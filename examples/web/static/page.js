// The two screens: setting a game up, and the table.
import {api, ask, pause} from "./server.js";
import {language, say, translate, translateAll} from "./words.js";

const $ = id => document.getElementById(id);
// Names come from people, so they only ever enter the page as text.
const make = (tag, textContent, more) => Object.assign(document.createElement(tag), {textContent}, more);
const notify = text => { $("notice").textContent = text; };
const gameId = new URLSearchParams(location.search).get("game");
const PAUSE = 550, LONGEST_SHOW = 6000;  // In milliseconds: for one event, and for all that are new.
let table, last, isSending = false, isShowing = false, updates = Promise.resolve();

// Do what a button asks for, and ignore other taps until that is done.
async function send(request) {
  if (isSending) return;
  isSending = true;
  notify("");
  if (last) drawControls();
  await request().catch(error => notify(error.message));
  if (gameId) await update();
  isSending = false;
  if (last) drawControls();
}

// The second tap of a double tap would move again, or land on whatever has slid under the finger.
addEventListener("click", event => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, {capture: true});

// Setting up

function addRival() {
  const row = $("rival").content.firstElementChild.cloneNode(true);
  const taken = [...$("setup").querySelectorAll("input")].map(input => input.value);
  row.querySelector("input").value = ["Bo", "Cy", "Di", "Ed", "Flo", "Gus"].find(name => !taken.includes(name));
  row.querySelector("button").onclick = () => { row.remove(); $("add").focus(); };
  $("rivals").append(row);
}

function settings() {
  const house_rules = [...$("house-rules").querySelectorAll(":checked")].map(box => box.value);
  const end = $("rounds").value ? {rounds: $("rounds").valueAsNumber}
    : {target: $("target").valueAsNumber, ending: $("ending").value};
  return {variant: $("variant").value, house_rules, ...end};
}

const query = () => String(new URLSearchParams(
  Object.entries(settings()).flatMap(([key, values]) => [values].flat().map(value => [key, value]))));

async function explain() {
  const hasRounds = $("target").disabled = Boolean($("rounds").value);
  $("target").parentElement.hidden = $("ending").parentElement.hidden = hasRounds;
  if ($("setup").querySelector("[type=number]:invalid")) return;
  const asked = query(), reason = error => ({how_to_play: error.message});
  const [{misfits}, {how_to_play}] = await Promise.all([api(`/choices?${asked}`), api(`/rules?${asked}`).catch(reason)]);
  if (asked !== query()) return;  // Answers can overtake each other.
  for (const label of $("house-rules").children) {
    const box = label.control, misfit = label.lastChild.textContent = misfits[box.value];
    if ((box.disabled = Boolean(misfit))) box.checked = false;
    label.hidden = box.disabled && hasRounds;
  }
  if (asked === query()) $("how-to-play").textContent = how_to_play; else explain();
}

async function start() {
  const name = $("name").value.trim();
  const rivals = [...$("rivals").children].map(({children: [input, select]}) =>
    ({name: input.value.trim(), bot: select.value || null}));
  const {id} = await api("/games", {seats: [{name}, ...rivals], ...settings()});
  await ask(id, "/seats", {name}).finally(() => { location.search = `?game=${id}`; });
}

async function openSetup() {
  const {variants, usual, endings, house_rules} = await api("/choices");
  const options = titles => Object.entries(titles).map(([value, title]) => make("option", title, {value}));
  $("variant").append(...options(variants));
  $("ending").append(...options(endings));
  for (const [value, title] of Object.entries(house_rules)) {
    $("house-rules").appendChild(make("label")).append(make("input", "", {type: "checkbox", value}), title, make("small"));
  }
  const untouched = new Set(["target", "ending"]);  // These follow the variant until they are set.
  $("setup").oninput = ({target}) => {
    untouched.delete(target.id);
    for (const key of untouched) $(key).value = usual[$("variant").value][key];
    if (target.type !== "text") explain();
  };
  $("add").onclick = addRival;
  $("setup").onsubmit = event => { event.preventDefault(); send(start); };
  $("setup").hidden = $("rules").hidden = false;
  $("rules").open = true;
  addRival();
  explain();
}

// The table

function drawScores() {
  const {state} = last;
  // The state is the one after the move, but the dice stay with the mover while it is shown.
  const up = ["rolled", "turn-ended"].includes(last.type) ? last.seat : state.current;
  const max = table.rules.rounds ? Math.max(1, ...state.scores) : table.target;
  $("scores").replaceChildren(...table.names.map((name, seat) => {
    const hasLeft = state.resigned.includes(seat), score = state.scores[seat];
    const row = make("li", "", {className: hasLeft ? "left" : ""});
    row.ariaCurrent = seat === up && !hasLeft && !state.is_over;
    const label = name === table.you ? say("{name} (you)", {name})
      : table.stand_ins.includes(name) ? say("{name} (bot)", {name}) : name;
    row.append(make("span", label), make("b", score), make("progress", "", {max, value: score, ariaHidden: true}));
    return row;
  }));
}

function drawControls() {
  const {state} = last, seat = table.names.indexOf(table.you);
  const isUp = seat === state.current && !state.is_over && !isSending && !isShowing;
  $("roll").ariaDisabled = $("hint").ariaDisabled = !isUp;  // Unlike `disabled`, this keeps the focus.
  $("hold").ariaDisabled = !(isUp && state.can_hold);
  $("resign").ariaDisabled = isSending;
  $("controls").hidden = $("resign").hidden = !table.you || state.is_over || state.resigned.includes(seat);
}

function drawSeats() {
  const {you, stuck_seat: stuck, taken_seats: taken} = table, offers = [];
  const empty = table.free_seats.filter(name => !taken.includes(name));
  const tell = (text, fields) => offers.push(make("p", say(text, fields)));
  const offer = (label, path, name, mayGo = () => true) =>
    offers.push(make("button", say(label, {name}), {onclick: () => mayGo() && send(() => ask(gameId, path, {name}))}));
  if (you) localStorage.setItem(`${gameId} name`, you);
  const formerSeat = localStorage.getItem(`${gameId} name`);
  for (const name of table.stand_ins) tell("A bot plays for {name}.", {name});
  if (you) {
    if (empty.length) tell("Free seats: {names}. Send them this page's address.", {names: empty.join(", ")});
    if (stuck && stuck !== you) offer("Let a bot play for {name}", "/stand-ins", stuck);
  } else if (!last.state.is_over) {
    if (taken.includes(formerSeat)) tell("Your seat, {name}, was taken from another browser.", {name: formerSeat});
    for (const name of empty) offer("Sit down as {name}", "/seats", name);
    const isSure = () => confirm(say("{name} has this seat. Take it only if that is you.", {name: stuck}));
    if (taken.length) tell("Lost your seat? Take it back here, once its turn has waited a minute.");
    if (taken.includes(stuck)) offer("I am {name}: take my seat back", "/seats", stuck, isSure);
  }
  // Replacing a button with its like would take the focus from it.
  if (offers.map(offer => offer.textContent).join("") !== $("seats").textContent) $("seats").replaceChildren(...offers);
}

function show(event) {
  const {state, type, text} = last = event;
  if (type === "rolled") {
    const die = face => make("span", table.words[face] ?? face, {className: typeof face});
    $("dice").className = event.turn_total ? "" : "failed";
    $("dice").replaceChildren(...event.throw.faces.map(die));
  } else if (type === "turn-started" || type === "game-ended") {
    $("dice").replaceChildren();
  }
  const score = Math.max(state.score, ...state.opponent_scores), {rounds} = table.rules;
  $("banner").textContent = type === "game-ended" ? text
    : state.is_final_round ? say("Final round: the score to beat is {score}.", {score})
    : rounds && !state.is_over ? say("Round {round} of {rounds}.", {round: rounds + 1 - state.rounds_left, rounds}) : "";
  $("turn").textContent = type === "game-ended" ? "" : text;
  $("log").append(make("li", text));
  $("log").scrollTop = $("log").scrollHeight;
  drawScores();
  drawControls();
}

async function catchUp() {
  const before = table;
  table = await ask(gameId, `?since=${last?.revision ?? -1}`);
  if (!before) {
    const fields = {variant: table.title, target: table.target};
    $("title").textContent = table.rules.rounds ? say("{variant}: how to play", fields)
      : say("{variant}, to {target}: how to play", fields);
    $("how-to-play").textContent = table.how_to_play;
    $("table").hidden = $("rules").hidden = $("log").hidden = false;
  }
  isShowing = true;
  const moves = table.events.slice(0, -1).filter(({type}) => ["rolled", "turn-ended"].includes(type));
  for (const event of table.events) {
    show(event);
    if (!before || document.hidden || !moves.includes(event)) continue;
    const isOwn = event.player === table.you && event.revision === moves[0].revision;
    await pause(isOwn ? PAUSE : Math.min(PAUSE, LONGEST_SHOW / moves.length));
  }
  isShowing = false;
  if (`${table.you} ${table.stand_ins}` !== `${before?.you} ${before?.stand_ins}`) drawScores();
  drawControls();
  drawSeats();
}

// One at a time, so that events are shown once and in order.
const update = () => updates = updates.then(catchUp).catch(error => notify(error.message));

async function hint() {
  const {best, chances} = await ask(gameId, "/hint");
  const listed = Object.entries(chances).map(([action, p]) => `${translate(action)} ${Math.round(100 * p)}%`);
  notify(say("Hint: {best}. Estimated chance to win: {chances}.", {best: translate(best), chances: listed.join(", ")}));
}

function press(action, event) {
  if ($(action).ariaDisabled === "true" || event.repeat) return;
  if (action === "resign" && !confirm(translate("Leave this game for good?"))) return;
  // The server refuses a move unless the revision on show is still the latest.
  send(action === "hint" ? hint : () => ask(gameId, "/moves", {action, at: last.revision}));
}

async function openTable() {
  for (const action of ["roll", "hold", "hint", "resign"]) $(action).onclick = event => press(action, event);
  onkeydown = event => {
    const action = {r: "roll", h: "hold", "?": "hint"}[event.key.toLowerCase()];
    if (action && last && !event.ctrlKey && !event.metaKey && !event.altKey) press(action, event);
  };
  do {
    await update();
    await pause(700);
  } while (last && !last.state.is_over);
}

document.documentElement.lang = language;
translateAll(document);
translateAll($("rival").content);
if (gameId) openTable(); else openSetup();
