// Requests to the server. Each is safe to send twice, so one that gets no answer is sent again.
import {language, translate} from "./words.js";

export const pause = ms => new Promise(done => setTimeout(done, ms));
const unanswered = new Set();

export async function api(path, body, token = "") {
  const request = {
    method: body ? "POST" : "GET", body: body && JSON.stringify(body),
    headers: {"Content-Type": "application/json", "Accept-Language": language, "X-Seat": token},
  };
  for (let attempt = 1; ; attempt++) {
    const signal = AbortSignal.timeout(Math.min(4000 * attempt, 20000));
    const response = await fetch(`/api${path}`, {...request, signal}).catch(() => null);
    const answer = await response?.json().catch(() => null);
    const isAnswered = answer && response.status < 500;
    if (isAnswered) unanswered.delete(request); else unanswered.add(request);
    document.getElementById("offline").hidden = !unanswered.size;
    if (!isAnswered) await pause(1000);
    else if (response.ok) return answer;
    // If only its answer was lost, a move is refused the second time. The table shows what happened.
    else if (attempt > 1 && response.status === 409 && /\/(moves|stand-ins)$/.test(path)) return;
    else throw new Error(translate(typeof answer.detail === "string" ? answer.detail : "That did not work."));
  }
}

// A request about one game, with the secret that stands for this browser's seat in it.
export function ask(gameId, path, body) {
  const key = encodeURIComponent(gameId);
  if (!localStorage.getItem(key)) localStorage.setItem(key, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return api(`/games/${key}${path}`, body, localStorage.getItem(key));
}
