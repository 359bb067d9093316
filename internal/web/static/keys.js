// The keyboard. Only the person moves the focus to a proposal: none has it when the page opens, or after a decision.
// So the same keys do the same however slow the store is, and a stray "a" approves nothing.
import { cancel, formOf, isBusy, press, send, within } from "./changes.js";

const proposals = () => [...document.querySelectorAll(".proposal")];

// The proposal that had the focus last, and those that stood before it then.
let last;
let earlier = [];

document.addEventListener("focusin", ({ target }) => {
  const card = target.closest(".proposal");
  if (!card) return;
  last = card;
  earlier = proposals().slice(0, proposals().indexOf(card));
});

function move(isForward) {
  const cards = proposals();
  const at = cards.indexOf(last);
  const gap = at >= 0 ? at : cards.findLastIndex((card) => earlier.includes(card)) + 1;
  const before = cards.slice(0, gap).findLast((card) => !isBusy(card));
  const after = cards.slice(at >= 0 ? at + 1 : gap).find((card) => !isBusy(card));

  // At either end of the list, the focus stays where it was.
  ((isForward ? after : before) ?? cards[at])?.focus();
}

function keyInField(event, form) {
  const change = event.target.dataset.enter;
  if (event.key !== "Enter" || !change || event.shiftKey || event.isComposing) return;

  event.preventDefault();
  if (!event.repeat) send(form, change);
}

const buttonForKey = { a: "[data-change=approve]", e: "[data-open=edit]", r: "[data-open=reject]" };

// shortcut reports whether the key is one of ours.
function shortcut({ key, repeat }, form) {
  if (key === "/") {
    const query = document.querySelector("[name=q]");
    if (query) query.select();
    else location.assign("/search");
  } else if (key === "j" || key === "k") {
    move(key === "j");
  } else if (key === "u" && !repeat) {
    // While a change is under way, the latest receipt is not that of the latest change.
    const undo = [...document.querySelectorAll("[data-change=undo]")].at(-1);
    if (undo && !document.querySelector("[aria-busy]")) press(undo);
  } else if (buttonForKey[key] && form?.matches(".proposal") && !repeat) {
    press(within(form, buttonForKey[key])[0]);
  } else {
    return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const form = formOf(event.target);
  if (event.key === "Escape" && !event.isComposing) {
    if (form) cancel(form);
  } else if (event.target.matches("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")) {
    keyInField(event, form);
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && shortcut(event, form)) {
    event.preventDefault();
  }
});
