// A game in Polish, played by pigcore under Pyodide.
//
// Run, with this file in a folder of its own:
//   pip wheel -w wheels CHECKOUT && npm install pyodide
//   node pyodide_game.mjs wheels/*.whl
import {loadPyodide} from "pyodide";

const pyodide = await loadPyodide();
const wheels = process.argv.slice(2); // pigcore, attrs and typing-extensions
await pyodide.loadPackage(wheels);
const play = pyodide.runPython(`
import json

from pigcore import Bot, HoldAt, PigGame
from pigcore.analysis import LEVELS
from pigcore.languages import describe

def play(tell, language):
    def send(event):
        tell(json.dumps({**event.to_dict(), "text": describe(event, language)}))

    game = PigGame([Bot("Zosia", HoldAt(10)), Bot("Łukasz", LEVELS["hard"])], seed=1)
    game.subscribe(send)
    game.play()

play
`);
play(json => console.log(JSON.parse(json).text), "pl");
