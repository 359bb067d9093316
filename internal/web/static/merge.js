// Brings what is shown up to date while leaving in place whatever is the same, and with it the focus, the ticks and
// the typed text.

// The person or the scripts set these, so they do not tell one element from another.
const ownAttributes = ["open", "hidden", "aria-busy", "data-editing"];

function identityOf(element) {
  const attributes = [...element.attributes].filter(({ name }) => !ownAttributes.includes(name));
  const record = element.matches("article:not([data-id])") && element.querySelector("[data-form]")?.dataset.form;
  return JSON.stringify([element.tagName, record, attributes.map(({ name, value }) => [name, value])]);
}

const hasOwnText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
const holdsEditing = (element) => element.matches("[data-editing], :has([data-editing])");

export function merge(shown, fresh) {
  // A batch that is being confirmed must not take in proposals that came later.
  if (shown.matches(".batch[data-editing]") || shown.isEqualNode(fresh)) return;

  const isProse = hasOwnText(shown) || hasOwnText(fresh) || !shown.querySelector("input, textarea, button, summary");
  if (isProse && !holdsEditing(shown)) {
    shown.replaceChildren(...fresh.childNodes);
    return;
  }

  const unmatched = Map.groupBy(shown.children, identityOf);
  let previous;
  for (const child of [...fresh.children]) {
    const twin = unmatched.get(identityOf(child))?.shift();
    if (twin) merge(twin, child);
    else if (previous) previous.after(child);
    else shown.prepend(child);
    previous = twin ?? child;
  }

  // A form that is being filled in stays even if its record has changed or gone. The server then refuses it.
  for (const gone of [...unmatched.values()].flat()) if (!holdsEditing(gone)) gone.remove();
}
