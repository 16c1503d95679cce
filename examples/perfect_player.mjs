// Perfect play in JavaScript, in Node or a browser, from a table that pigcore exports.
// Run: pigcore solve --json pig.json
// and then: import { action } from "./perfect_player.mjs"

/** Return "roll" or "hold", for the State.to_dict() of a game of two. */
export function action(solution, state) {
  if (solution.format !== "pigcore-solution" || solution.version !== 1) {
    throw new Error("this is not version 1 of a pigcore solution");
  }
  const { scores, current, first, turn_total: total, forced } = state;
  if (total === 0 || forced) return "roll";
  const mine = scores[current];
  const theirs = scores[1 - current];
  const opens = current === first;

  // The action starts as "roll", and changes at each of these turn totals.
  function follow(switches) {
    const passed = switches.filter((at) => at <= total);
    return passed.length % 2 === 1 ? "hold" : "roll";
  }

  if (Math.max(mine, theirs) < solution.rules.target) {
    return follow(solution.switches[opens ? 0 : 1][mine][theirs]);
  }
  if (opens) return follow(solution.tie_break);
  const lead = mine + total - theirs;
  const isEnough = lead > 0 || (lead === 0 && solution.holds_when_level);
  return isEnough ? "hold" : "roll";
}
