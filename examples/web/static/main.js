// The address says which of the two screens to open.
import {gameId} from "./server.js";
import {openSetup} from "./setup.js";
import {openTable} from "./table.js";
import {language, translateAll} from "./words.js";

document.documentElement.lang = language;
translateAll(document);
translateAll(document.getElementById("rival").content);
if (gameId) {
  openTable();
} else {
  openSetup();
}
