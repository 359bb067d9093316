// Keeps #results and the menu fresh: after a change, and while a form marked data-live is filled in.
import { merge } from "./merge.js";
import { readPage } from "./server.js";
import { warn } from "./toast.js";

const longestAddress = 2000;
const results = () => document.getElementById("results");

let query = new URLSearchParams(location.search);
let latest;
// Another query may rank the same records in another order, which merging would not follow.
let isNewQuery = false;

// refresh leaves the page as it is if it fails, or if a later one has begun.
export async function refresh() {
  const path = results()?.dataset.path ?? location.pathname;
  const address = query.size ? `${path}?${query}` : path;
  const fits = address.length <= longestAddress;
  const reading = (latest = fits ? readPage(address) : readPage(path, query));

  try {
    const page = await reading;
    if (reading !== latest) return;

    const fresh = page.getElementById("results");
    if (results().querySelector("[data-editing], .proposal") || !isNewQuery) merge(results(), fresh);
    else results().replaceWith(fresh);
    isNewQuery = false;

    document.getElementById("nav").replaceWith(page.getElementById("nav"));
    history.replaceState(null, "", fits ? address : path);
    settle();
  } catch (error) {
    if (reading === latest) warn(error.message);
  }
}

// Buttons may have moved under the pointer, so for a moment a click on one is not meant for it.
let settling;
function settle() {
  document.body.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => document.body.classList.remove("settling"), 400);
}

// Comparing the guidance files takes a while, so no page waits for it.
export async function remindOfGuidance() {
  const page = await readPage("/guidance").catch(() => null);
  if (!page) return;

  const shown = document.querySelector(".side .stale");
  const reminder = page.getElementById("reminder")?.content;
  if (Boolean(shown) === Boolean(reminder)) return;

  if (reminder) document.getElementById("nav").after(reminder);
  else shown.remove();
}

let typing;
function ask(form, delay) {
  clearTimeout(typing);
  typing = setTimeout(() => {
    query = new URLSearchParams(new FormData(form));
    isNewQuery = true;
    refresh();
  }, delay);
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-live]")) ask(target.form, 120);
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-live]")) return;
  event.preventDefault();
  ask(event.target, 0);
});
