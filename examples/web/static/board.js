// Drawing a game: the scores, the dice, the banner and the log. `table` is the
// server's last answer.
import {$, make} from "./page.js";
import {say} from "./words.js";

export function drawBoard(table) {
  const fields = {variant: table.title, target: table.target};
  $("title").textContent = table.rules.rounds
    ? say("{variant}: how to play", fields)
    : say("{variant}, to {target}: how to play", fields);
  $("how-to-play").textContent = table.how_to_play;
  table.names.forEach((name, seat) => {
    const row = make("li", "", {className: `seat-${seat}`});
    const bar = make("progress", "", {ariaHidden: true});
    row.append(make("bdi", name), make("b"), make("small"), bar);
    $("scores").append(row);
  });
  for (const id of ["scores", "play", "rules", "log"]) $(id).hidden = false;
}

// A badge stands apart from the name, so that no name can imitate it.
export function drawBadges(table) {
  table.names.forEach((name, seat) => {
    let badge = "";
    if (name === table.you) badge = say("you");
    if (table.bots.includes(name)) badge = say("bot");
    $("scores").children[seat].querySelector("small").textContent = badge;
  });
}

function drawScores(table, {scores, resigned}) {
  const max = table.rules.rounds ? Math.max(1, ...scores) : table.target;
  scores.forEach((score, seat) => {
    const row = $("scores").children[seat];
    row.classList.toggle("resigned", resigned.includes(seat));
    row.querySelector("b").textContent = score;
    Object.assign(row.querySelector("progress"), {max, value: score});
  });
}

function drawDice(table, event) {
  if (event.type === "rolled") {
    const dice = event.throw.faces.map(face =>
      make("span", table.words[face] ?? face, {className: typeof face}),
    );
    $("dice").classList.toggle("failed", event.turn_total === 0);
    $("dice").replaceChildren(...dice);
  } else if (event.type === "turn-started" || event.type === "game-ended") {
    $("dice").replaceChildren();
  }
}

export function drawEvent(table, event) {
  drawDice(table, event);
  drawScores(table, event.state);
  $("turn").textContent = event.text;
  $("log").append(make("li", event.text, {className: `seat-${event.seat ?? "none"}`}));
}

function bannerOf(table, {state, text}) {
  const {rounds} = table.rules;
  if (state.is_over) return text;
  if (state.is_final_round) {
    const score = Math.max(state.score, ...state.opponent_scores);
    return say("Final round: the score to beat is {score}.", {score});
  }
  if (!rounds) return "";
  const round = rounds + 1 - state.rounds_left;
  return say("Round {round} of {rounds}.", {round, rounds});
}

// Every event has the state after its whole move, so that of a bust is already the
// next player's. Who is up, and in which round, is drawn with a move's last event.
export function drawTurn(table, event) {
  const {current, is_over} = event.state;
  table.names.forEach((_, seat) => {
    $("scores").children[seat].ariaCurrent = seat === current && !is_over;
  });
  $("banner").textContent = bannerOf(table, event);
  $("play").hidden = is_over;
}
