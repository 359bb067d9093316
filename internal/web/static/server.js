// Requests to the server, and the secrets that they carry.

async function request(url, secret, options) {
  try {
    return await fetch(url, { ...options, headers: { Authorization: "Bearer " + secret } });
  } catch {
    throw new Error("The page's server has stopped. Run `agent-kernel ui` again.");
  }
}

const unexpected = (response) => `The server answered ${response.status} ${response.statusText}.`;

async function post(path, body) {
  const response = await request(path, localStorage.token, { method: "POST", body });
  if (response.status === 401) setToken(null);

  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? unexpected(response));
  return answer;
}

export const sendChange = (name, fields) => post("/change/" + name, fields);

// readPage returns a whole page, or throws what the server said in its place.
export async function readPage(url, body) {
  const response = await request(url, localStorage.read, { method: body ? "POST" : "GET", body });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok && page.getElementById("results")) return page;
  throw new Error(page.querySelector(".problem")?.textContent ?? unexpected(response));
}

export const isUnlocked = () => document.body.classList.contains("unlocked");

function setToken(token) {
  if (token) localStorage.token = token;
  else localStorage.removeItem("token");
  document.body.classList.toggle("unlocked", Boolean(token));
}

// unlock trades the link's key for the right to make changes, or else checks the right that this browser has kept.
export async function unlock() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return checkToken();

  history.replaceState(null, "", location.pathname + location.search);
  try {
    const { token, read } = await post("/unlock", JSON.stringify({ key }));
    localStorage.read = read;
    setToken(token);
  } catch (error) {
    await checkToken();
    if (!isUnlocked()) throw error;
  }
}

// A kept token may be that of an earlier run on the same port. The server's refusal then drops it.
async function checkToken() {
  setToken(localStorage.token);
  if (isUnlocked()) await sendChange("").catch(() => {});
}
