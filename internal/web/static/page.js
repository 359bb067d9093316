// The server renders every page. The scripts only send changes, bring in fresh results, and handle keys.
import { unlock } from "./server.js";
import { remindOfGuidance } from "./results.js";
import { tell } from "./toast.js";
import "./changes.js";
import "./keys.js";

const takeLink = () => unlock().catch((error) => tell(error.message));
addEventListener("hashchange", takeLink);
takeLink();

// A change that led to this page has left its message.
if (sessionStorage.message) tell(sessionStorage.message);
sessionStorage.removeItem("message");

remindOfGuidance();
