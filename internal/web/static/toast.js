// Messages in the page's corner.

const toast = document.getElementById("toast");
const mostReceipts = 3;

function create(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function show(kind, message, ...controls) {
  const close = create("button", { className: "close", ariaLabel: "Dismiss" }, "×");
  const line = create("p", { className: kind }, create("span", {}, message), ...controls, close);
  close.addEventListener("click", () => line.remove());
  toast.append(line);
  return line;
}

// tell shows a message for as long as it takes to read.
export function tell(message) {
  const line = show("", message);
  setTimeout(() => line.remove(), 4000 + 50 * message.length);
}

// warn shows what failed until it is dismissed, since the person may have gone on working.
export function warn(message) {
  for (const line of toast.querySelectorAll(".failed")) if (line.firstChild.textContent === message) line.remove();
  show("failed", message);
}

// offerUndo shows what was done, with a button that takes it back.
// The offer holds on the next page too, where a person may go to see the result.
export function offerUndo(message, key) {
  tellOnNextPage(message, key);
  showReceipt(message, key);
}

function showReceipt(message, key) {
  const button = create("button", {}, "Undo");
  button.dataset.change = "undo";
  const line = show("receipt", message, create("input", { type: "hidden", name: "key", value: key }), button);
  line.dataset.form = key;

  for (const old of [...toast.querySelectorAll(".receipt")].slice(0, -mostReceipts)) old.remove();
}

export function tellOnNextPage(message, undoKey) {
  sessionStorage.carried = JSON.stringify({ message, undoKey });
}

// showCarried shows what the page before this one left.
export function showCarried() {
  const { message, undoKey } = JSON.parse(sessionStorage.carried ?? "{}");
  sessionStorage.removeItem("carried");

  if (undoKey) showReceipt(message, undoKey);
  else if (message) tell(message);
}

// A receipt that was dismissed or used is not carried on.
addEventListener("pagehide", () => {
  const { undoKey } = JSON.parse(sessionStorage.carried ?? "{}");
  if (undoKey && !toast.querySelector(`[data-form="${undoKey}"]`)) sessionStorage.removeItem("carried");
});
