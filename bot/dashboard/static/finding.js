// Under a field that takes an intent, lists those that have the typed words in their title, wordings or answer.

import { fetchJson } from "./fetching.js";

const listOf = (field) => field.closest(".finder").querySelector(".found");

function option(field, { title, name }) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: title, dir: "auto" });
  button.addEventListener("click", () => {
    field.value = name;
    field.focus();
    listOf(field).replaceChildren();
  });
  return button;
}

document.addEventListener("input", async ({ target: field }) => {
  if (!field.matches(".finder input")) return;
  const typed = field.value;
  const found = typed.trim() ? await fetchJson(`/intents/find?${new URLSearchParams({ q: typed })}`).catch(() => []) : [];
  if (field.value === typed) listOf(field).replaceChildren(...found.map((intent) => option(field, intent)));
});

document.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...(event.target.closest(".finder")?.querySelectorAll("input, button") ?? [])];
  if (!by || !stops.length || event.isComposing) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + by]?.focus();
});

document.addEventListener("reset", (event) => event.target.querySelector(".found")?.replaceChildren());
