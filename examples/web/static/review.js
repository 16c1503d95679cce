// The review of a finished game: a plot of every player's chance, and the server's
// account of it.
import {$, make, pause} from "./page.js";
import {ask} from "./server.js";
import {say} from "./words.js";

// The area of the lines, within the viewBox of #plot.
const LEFT = 42;
const RIGHT = 294;
const TOP = 8;
const BOTTOM = 152;

function draw(tag, attributes, parent = $("plot")) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    shape.setAttribute(name, value);
  }
  return parent.appendChild(shape);
}

// `chances` has each seat's chance at the start, after every move, and at the end.
function drawPlot(names, {chances, mistakes}) {
  const x = move => LEFT + ((RIGHT - LEFT) * move) / (chances.length - 1);
  const y = chance => BOTTOM - (BOTTOM - TOP) * chance;
  for (const level of [0, 0.5, 1]) {
    draw("line", {x1: LEFT, x2: RIGHT, y1: y(level), y2: y(level)});
    draw("text", {x: LEFT - 5, y: y(level)}).textContent = `${100 * level}%`;
  }
  names.forEach((name, seat) => {
    const points = chances.map((shares, move) => `${x(move)},${y(shares[seat])}`);
    draw("polyline", {class: `seat-${seat}`, points: points.join(" ")});
    $("legend").append(make("li", name, {className: `seat-${seat}`}));
  });
  for (const {move, seat, text} of mistakes) {
    const centre = {cx: x(move), cy: y(chances[move][seat])};
    const dot = draw("circle", {class: `seat-${seat}`, r: 3, ...centre});
    draw("title", {}, dot).textContent = text;
  }
}

function listOfLines(paragraph) {
  const list = make("ul");
  list.append(...paragraph.split("\n").map(line => make("li", line)));
  return list;
}

// The server works a review out in the background, so this asks until it is ready.
export async function showReview(names) {
  $("review").hidden = false;
  $("account").textContent = say("Going through the game…");
  try {
    let review = await ask("GET", "/review");
    while (!review.is_ready) {
      await pause(700);
      review = await ask("GET", "/review");
    }
    drawPlot(names, review);
    $("chances").hidden = false;
    $("account").replaceChildren(...review.text.split("\n\n").map(listOfLines));
  } catch (refusal) {
    $("account").textContent = refusal.message;
  }
}
