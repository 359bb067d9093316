// The server renders every page. The scripts only send changes, bring in fresh results, and handle keys.
import { unlock } from "./server.js";
import { remindOfGuidance } from "./results.js";
import { showCarried, tell } from "./toast.js";
import "./changes.js";
import "./keys.js";

const takeLink = () => unlock().catch((error) => tell(error.message));
addEventListener("hashchange", takeLink);
takeLink();

showCarried();
remindOfGuidance();
