// The server could not tell whose browser this is. A link cannot carry a header, so this script asks again with the secret.
"use strict";

(() => {
  async function takeSecretsFromLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    history.replaceState(null, "", location.pathname + location.search);

    if (link.has("read")) localStorage.read = link.get("read");
    if (!link.has("key")) return;

    const response = await fetch("/unlock", { method: "POST", body: JSON.stringify({ key: link.get("key") }) });
    if (response.ok) Object.assign(localStorage, await response.json());
  }

  async function showPage() {
    await takeSecretsFromLink();

    const response = await fetch(location.href, { headers: { Authorization: "Bearer " + localStorage.read } });
    if (response.status === 401) {
      document.querySelector(".problem").hidden = false;
      addEventListener("hashchange", showPage, { once: true });
      return;
    }

    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    document.title = page.title;
    document.body.replaceWith(page.body);
    document.head.append(Object.assign(document.createElement("script"), { type: "module", src: "/static/page.js" }));
  }

  showPage();
})();
