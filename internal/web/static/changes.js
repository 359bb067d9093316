// Sends changes. An element marked data-form is a form, but may stand inside another, which a real one may not.
// A button in it either opens the data-panel that its data-open names, or sends the fields as its data-change.
// One that has both opens the panel first. Enter in a field sends the change that its data-enter names.
import { refresh, remindOfGuidance } from "./results.js";
import { isUnlocked, sendChange } from "./server.js";
import { offerUndo, tell, tellOnNextPage, warn } from "./toast.js";

export const formOf = (element) => element.closest("[data-form]");
export const isBusy = (form) => Boolean(form.closest("[aria-busy]"));
export const within = (form, selector) => [...form.querySelectorAll(selector)].filter((e) => formOf(e) === form);

function fieldsOf(form) {
  const chosen = within(form, "[name]").filter((e) => e.checked || !e.matches("[type=radio], [type=checkbox]"));
  return new URLSearchParams(chosen.map((field) => [field.dataset.name ?? field.name, field.value]));
}

function open(form, panel) {
  panel.hidden = false;
  form.toggleAttribute("data-editing", true);

  const first = panel.querySelector("textarea, input, select, button");
  first.focus();
  first.setSelectionRange?.(first.value.length, first.value.length);
}

// close drops what was typed, so that nothing is sent that is not in sight.
function close(form) {
  form.removeAttribute("data-editing");
  if (form.contains(document.activeElement)) (form.matches("[tabindex]") ? form : within(form, "button")[0]).focus();

  for (const panel of within(form, "[data-panel]")) {
    panel.hidden = true;
    for (const field of panel.querySelectorAll("textarea, input")) field.value = field.defaultValue;
    for (const menu of panel.querySelectorAll("select")) menu.selectedIndex = 0;
  }
}

// A form that was refused is kept for the sake of its text, though its record may be gone.
const refused = new WeakSet();

export function cancel(form) {
  if (isBusy(form)) return;
  close(form);
  if (refused.delete(form)) refresh();
}

export function press(button) {
  const form = formOf(button);
  if (isBusy(form)) return;
  if (!isUnlocked()) return tell("This page is read-only. Open the link that `agent-kernel ui` prints in your own terminal.");

  const panel = within(form, "[data-panel]").find((p) => p.dataset.panel === button.dataset.open);
  if (panel && (panel.hidden || !button.dataset.change)) open(form, panel);
  else send(form, button.dataset.change);
}

// Changes are made in the order in which they were asked for.
let queue = Promise.resolve();

export function send(form, change) {
  if (isBusy(form)) return;

  const fields = fieldsOf(form);
  if (form.matches(".batch") && hasAmendedCard(fields)) {
    return warn("You have begun to amend one of these proposals. Decide that one first, so that your work is not lost.");
  }

  form.setAttribute("aria-busy", "true");
  if (form.matches(".proposal") && form.contains(document.activeElement)) form.focus();
  queue = queue.then(() => carryOut(form, change, fields));
}

function hasAmendedCard(fields) {
  const ids = new URLSearchParams(fields.get("proposals"));
  const isAmended = (field) => field.checked !== field.defaultChecked;
  return [...document.querySelectorAll(".proposal")].some(
    (card) => ids.has(card.dataset.id) && (card.matches("[data-editing]") || within(card, "input").some(isAmended)),
  );
}

async function carryOut(form, change, fields) {
  let receipt;
  try {
    receipt = await sendChange(change, fields);
  } catch (error) {
    refused.add(form);
    await refresh(); // what was refused has often changed
    form.removeAttribute("aria-busy");
    return warn(error.message);
  }

  if (receipt.next) {
    form.removeAttribute("aria-busy");
    tellOnNextPage(receipt.message);
    return location.assign(receipt.next);
  }

  close(form);
  await refresh();
  form.removeAttribute("aria-busy");
  if (form.matches(".proposal, .receipt")) form.remove(); // even if the refresh failed

  if (receipt.undoKey) offerUndo(receipt.message, receipt.undoKey);
  else tell(receipt.message);
  remindOfGuidance();
}

document.addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("[data-form] :is([data-change], [data-open], [data-close])");
  if (!button) return;

  // The second click of two, or one that comes as things move, may have landed on what nobody has read.
  const isStray = clicks > 1 || (clicks === 1 && document.body.matches(".settling"));
  if (isStray && button.dataset.change) return;

  if (button.matches("[data-close]")) cancel(formOf(button));
  else press(button);
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("[aria-busy]")) event.preventDefault();
});
