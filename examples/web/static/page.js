// What both screens share: elements, the notice, and how a button is pressed.

const DOUBLE_TAP = 250; // Milliseconds. Slower taps are meant one by one.

export function $(id) {
  return document.getElementById(id);
}

// Names come from people, so they only ever enter the page as text.
export function make(tag, text = "", properties = {}) {
  const element = document.createElement(tag);
  element.textContent = text;
  return Object.assign(element, properties);
}

export function notify(text) {
  $("notice").textContent = text;
  $("notice").scrollIntoView({block: "nearest"});
}

export function pause(milliseconds) {
  return new Promise(done => setTimeout(done, milliseconds));
}

// The second tap of a double tap would move again, or land on another button.
let lastTap = 0;
function ignoreSecondTap(event) {
  if (!event.target.closest("button")) return;
  if (event.detail > 1 && event.timeStamp - lastTap < DOUBLE_TAP) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastTap = event.timeStamp;
  }
}

// Enter presses a button again and again for as long as it is held down.
function ignoreHeldEnter(event) {
  if (event.repeat && event.key === "Enter") event.preventDefault();
}

addEventListener("click", ignoreSecondTap, {capture: true});
addEventListener("keydown", ignoreHeldEnter);
