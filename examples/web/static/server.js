// Requests to the server. Each is safe to send twice, so one that gets no answer is
// sent again.
import {$, pause} from "./page.js";
import {language, say} from "./words.js";

export const gameId = new URLSearchParams(location.search).get("game");
const unanswered = new Set();

// Return the server's answer, or null if none came in time.
async function tryOnce(path, request, milliseconds) {
  try {
    const signal = AbortSignal.timeout(milliseconds);
    const response = await fetch(`/api${path}`, {...request, signal});
    if (response.status >= 500) return null;
    return {isRefusal: !response.ok, body: await response.json()};
  } catch {
    return null;
  }
}

// Return the body of the answer. A refusal is thrown, in the player's words.
export async function api(method, path, body, token = "") {
  const headers = {
    "Content-Type": "application/json",
    "Accept-Language": language,
    "X-Seat": token,
  };
  const request = {method, headers, body: JSON.stringify(body)};
  let answer = await tryOnce(path, request, 4000);
  while (!answer) {
    unanswered.add(request);
    $("offline").hidden = false;
    await pause(1000);
    answer = await tryOnce(path, request, 20000);
  }
  unanswered.delete(request);
  $("offline").hidden = unanswered.size === 0;
  if (answer.isRefusal) throw new Error(say(answer.body.detail));
  return answer.body;
}

// A request about one game, with the secret that stands for this browser's seat.
export function ask(method, path, body, id = gameId) {
  const key = encodeURIComponent(id);
  if (!localStorage.getItem(key)) {
    const secret = crypto.getRandomValues(new Uint32Array(4));
    localStorage.setItem(key, secret.join("-"));
  }
  return api(method, `/games/${key}${path}`, body, localStorage.getItem(key));
}
