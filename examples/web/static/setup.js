// The screen that sets a game up. It never changes a choice: where choices do not fit
// together it says why, and the server refuses to start.
import {$, make, notify} from "./page.js";
import {api, ask} from "./server.js";
import {say} from "./words.js";

const NAMES = ["Bo", "Cy", "Di", "Ed", "Flo", "Gus"];
const FIELDS = ["name", "variant", "target", "rounds", "ending"];
const FIRST_FORM = {
  name: "Ada",
  rivals: [{name: "Bo", bot: "medium"}],
  variant: "pig",
  target: "",
  rounds: "",
  ending: "",
  houseRules: [],
};

let usualRules; // Each variant's own, as the server gave them.
let isStarting = false;

function readForm() {
  const form = Object.fromEntries(FIELDS.map(id => [id, $(id).value.trim()]));
  form.rivals = [...$("rivals").children].map(row => ({
    name: row.querySelector("input").value.trim(),
    bot: row.querySelector("select").value || null,
  }));
  const ticked = $("house-rules").querySelectorAll(":checked");
  form.houseRules = [...ticked].map(box => box.value);
  return form;
}

function fillForm(form) {
  for (const id of FIELDS) $(id).value = form[id];
  form.rivals.forEach(addRival);
  for (const box of $("house-rules").querySelectorAll("input")) {
    box.checked = form.houseRules.includes(box.value);
  }
  $("more").open = form.houseRules.length > 0 || form.ending !== "";
}

function addRival({name, bot}) {
  const row = $("rival").content.firstElementChild.cloneNode(true);
  row.querySelector("input").value = name;
  row.querySelector("select").value = bot ?? "";
  row.querySelector("button").onclick = () => {
    row.remove();
    $("add").focus();
    explain();
  };
  $("rivals").append(row);
}

function addNextRival() {
  const form = readForm();
  const taken = [form.name, ...form.rivals.map(rival => rival.name)];
  addRival({name: NAMES.find(name => !taken.includes(name)), bot: "medium"});
  $("rivals").lastElementChild.querySelector("input").focus();
  explain();
}

// The rules as the server takes them. An empty target or ending is the variant's own.
function settingsOf(form) {
  const settings = {variant: form.variant, house_rules: form.houseRules};
  if (form.rounds) return {...settings, rounds: Number(form.rounds)};
  const usual = usualRules[form.variant];
  const target = Number(form.target || usual.target);
  return {...settings, target, ending: form.ending || usual.ending};
}

function queryOf(form) {
  const {house_rules, ...others} = settingsOf(form);
  const query = new URLSearchParams(others);
  for (const name of house_rules) query.append("house_rules", name);
  return query.toString();
}

// Return how the game is played or why it cannot be, and what does not fit each rule.
async function preview(form) {
  const invalid = $("setup").querySelector("[type=number]:invalid");
  if (invalid) return {text: invalid.validationMessage, isRefused: true, misfits: {}};
  const {misfits} = await api("GET", `/choices?${queryOf(form)}`);
  try {
    const {how_to_play} = await api("GET", `/rules?${queryOf(form)}`);
    return {text: how_to_play, isRefused: false, misfits};
  } catch (refusal) {
    return {text: refusal.message, isRefused: true, misfits};
  }
}

async function explain() {
  const form = readForm();
  const saved = JSON.stringify(form);
  sessionStorage.setItem("form", saved);
  $("target").placeholder = usualRules[form.variant].target;
  for (const field of [$("target"), $("ending")]) {
    field.disabled = form.rounds !== "";
    field.parentElement.hidden = field.disabled;
  }
  notify("");
  const {text, isRefused, misfits} = await preview(form);
  if (saved !== JSON.stringify(readForm())) return; // A later answer is on its way.
  $("how-to-play").textContent = text;
  $("how-to-play").classList.toggle("refused", isRefused);
  for (const label of $("house-rules").children) {
    label.querySelector("small").textContent = misfits[label.control.value] ?? "";
  }
}

async function start(event) {
  event.preventDefault();
  if (isStarting) return;
  isStarting = true;
  const form = readForm();
  const you = {name: form.name};
  try {
    const game = {seats: [you, ...form.rivals], ...settingsOf(form)};
    const {id} = await api("POST", "/games", game);
    await ask("POST", "/seats", you, id);
    location.search = `?game=${id}`;
  } catch (refusal) {
    notify(refusal.message);
  }
  isStarting = false;
}

function addOptions(select, titles, label = title => title) {
  for (const [value, title] of Object.entries(titles)) {
    select.append(make("option", label(title), {value}));
  }
}

export async function openSetup() {
  const choices = await api("GET", "/choices");
  usualRules = choices.usual;
  addOptions($("variant"), choices.variants);
  addOptions($("ending"), choices.endings);
  const playedBy = $("rival").content.querySelector("select");
  addOptions(playedBy, choices.levels, level => say("Bot: {level}", {level}));
  for (const [value, title] of Object.entries(choices.house_rules)) {
    const label = make("label");
    label.append(make("input", "", {type: "checkbox", value}), title, make("small"));
    $("house-rules").append(label);
  }
  fillForm(JSON.parse(sessionStorage.getItem("form")) ?? FIRST_FORM);
  $("add").onclick = addNextRival;
  $("setup").oninput = explain;
  $("setup").onsubmit = start;
  $("setup").hidden = false;
  $("rules").hidden = false;
  $("rules").open = true;
  explain();
}
