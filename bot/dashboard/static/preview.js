// Shows the answers as the platforms will, while they are being typed.

import { fetchPage } from "./fetching.js";

const PAUSE = 300;
const form = document.querySelector("[data-guarded]");
const preview = document.querySelector("#preview");
let latest;

form.addEventListener("input", (event) => {
  if (!event.target.name.startsWith("response")) return;
  clearTimeout(latest);
  const mine = (latest = setTimeout(async () => {
    const body = new URLSearchParams([...new FormData(form)].filter(([name]) => /^(csrf|response)/.test(name)));
    const page = await fetchPage(preview.dataset.address, { method: "POST", body }).catch(() => null);
    if (page && mine === latest) preview.replaceChildren(...page.body.children);
  }, PAUSE));
});
