// The server renders every page. This script only sends decisions, swaps in fresh results, and handles keys.
"use strict";

let toastTimer;
function tell(message) {
  const toast = document.getElementById("toast");
  toast.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 2500 + 50 * message.length);
}

const gone = "The page's server has stopped. Run `agent-kernel ui` again.";

async function post(path, body) {
  const headers = { "Content-Type": "application/json", Authorization: "Bearer " + localStorage.token };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => Promise.reject(new Error(gone)));
  const answer = await response.json();
  if (response.status === 403 && path === "/decide") setToken(null);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function setToken(token) {
  if (token) localStorage.token = token;
  else localStorage.removeItem("token");
  document.body.classList.toggle("unlocked", Boolean(token));
}

async function unlock() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return setToken(localStorage.token);
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const { token, read } = await post("/unlock", { key });
    localStorage.read = read;
    setToken(token);
  } catch (error) {
    if (!localStorage.token) tell(error.message);
    setToken(localStorage.token);
  }
}

// Only the latest request may change the page.
let loading;
async function refresh(url) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  try {
    const response = await fetch(url, { signal, headers: { Authorization: "Bearer " + localStorage.read } });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const id of ["results", "nav"]) document.getElementById(id).replaceWith(fresh.getElementById(id));
    history.replaceState(null, "", url);
  } catch {
    if (!signal.aborted) tell(gone);
  }
}

const proposals = () => [...document.querySelectorAll(".proposal")];
const focusProposal = (index) => proposals()[Math.max(0, Math.min(index, proposals().length - 1))]?.focus();

let deciding = false;
async function decide(card, action) {
  if (deciding) return;
  deciding = true;
  const form = new FormData(card);
  const decision = action === "reject" ? { reason: form.get("reason") } : { supersedes: form.get("supersedes") ?? "", scope: form.get("scope") ?? "" };
  // What is approved is the text that was shown, even if a sync has changed the proposal since.
  if (action === "approve") decision.text = card.elements.text[card.dataset.mode === "edit" ? "value" : "defaultValue"];
  try {
    const { message } = await post("/decide", { id: card.dataset.id, action, ...decision });
    const index = proposals().indexOf(card);
    await refresh(location.href);
    focusProposal(index);
    tell(message);
  } catch (error) {
    tell(error.message);
  }
  deciding = false;
}

function act(card, action) {
  if (action === "approve" || (action === "reject" && card.dataset.mode === "reject")) return decide(card, action);
  card.dataset.mode = action;
  const field = card.elements[action === "edit" ? "text" : "reason"];
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
}

function keyInField(event, card) {
  if (event.key === "Escape") {
    delete card.dataset.mode;
    card.reset();
    card.focus();
  } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    if (!event.repeat) decide(card, card.dataset.mode === "edit" ? "approve" : "reject");
  }
}

document.addEventListener("keydown", (event) => {
  const card = event.target.closest(".proposal");
  if (event.target.matches("textarea, select, input:not([type=checkbox], [type=range])")) return card && keyInField(event, card);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = { a: "approve", e: "edit", r: "reject" }[event.key];
  if (event.key === "/") {
    const query = document.querySelector("[name=q]");
    query ? query.select() : location.assign("/search");
  } else if (event.key === "j" || event.key === "k") {
    focusProposal(proposals().indexOf(card) + (event.key === "j" ? 1 : -1));
  } else if (action && card && !event.repeat) {
    act(card, action); // a key that is held down must not approve the whole inbox
  } else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const card = target.closest(".proposal");
  if (target.dataset.do) act(card, target.dataset.do);
  // A proposal can retire only one memory.
  if (target.name === "supersedes") for (const box of card.querySelectorAll("[name=supersedes]")) box.checked &&= box === target;
});

document.addEventListener("submit", (event) => event.target.matches(".proposal") && event.preventDefault());

let typingTimer;
document.querySelector("[data-live]")?.addEventListener("input", ({ currentTarget: form }) => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => refresh("?" + new URLSearchParams(new FormData(form))), 120);
});

addEventListener("hashchange", unlock);
// No proposal has the focus at first: a window that opens while the user types must not take an "a" for approval.
unlock();
