// Labelling without waiting: a card goes at once, and comes back if the server refuses.

import { fetchPage, post } from "./fetching.js";

const REFILL_BELOW = 8;
const list = document.querySelector("#cards");
const note = document.querySelector("#note");
const bulk = document.querySelector("#bulk");
const waiting = document.querySelector("#waiting");

/** What can be undone, oldest first. A skip has no address: its cards are only shown again. */
const done = note.getAttribute("action") ? [{ cards: [], undo: note.getAttribute("action") }] : [];
let current = null;
let queue = Promise.resolve();
let pending = 0;

const shown = () => [...list.querySelectorAll(".card:not([hidden])")];

function mark(card) {
  current?.classList.remove("current");
  current = card;
  current?.classList.add("current");
}

function moveTo(card) {
  mark(card);
  (card?.querySelector("[required]") ?? card)?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function tell(text, failed = false) {
  note.hidden = false;
  note.classList.toggle("failed", failed);
  note.querySelector("span").textContent = text;
  note.querySelector(".undo").hidden = failed || !done.length;
}

/** One request at a time, so that an undo follows the label that it undoes. */
function inTurn(job) {
  pending += 1;
  queue = queue
    .then(job)
    .then(() => pending === 1 && refill())
    .catch((error) => tell(error.message, true))
    .finally(() => (pending -= 1));
}

async function refill() {
  if (shown().length >= REFILL_BELOW) return;
  const page = await fetchPage(location.pathname);
  for (const card of page.querySelectorAll(".card")) {
    // A form's `id` property is its field of that name.
    if (!document.getElementById(card.getAttribute("id"))) list.append(card);
  }
  if (!current) moveTo(shown()[0]);
}

function restore(cards) {
  for (const card of cards) card.hidden = false;
  moveTo(cards[0]);
}

function send(form, button) {
  const cards = form === bulk ? shown().filter((card) => card.querySelector(":checked")) : [form];
  const data = new FormData(form, button);
  if (!button?.value && !button?.getAttribute("formaction") && data.get("typed") === "" && form !== bulk) {
    return moveTo(form); // Enter after a rewording hands the keys back, to choose its intent.
  }
  const after = shown().slice(shown().indexOf(cards[0]));
  for (const card of cards) {
    card.hidden = true;
    for (const box of card.querySelectorAll(":checked")) box.click();
  }
  moveTo(after.find((card) => !card.hidden) ?? shown().at(-1));
  inTurn(async () => {
    const answer = await post(button?.getAttribute("formaction") ?? form.action, data).catch((error) => {
      restore(cards);
      throw error;
    });
    done.push({ cards, undo: answer.undo });
    report(answer);
  });
}

function undo() {
  inTurn(async () => {
    const last = done.at(-1);
    if (!last) return;
    const answer = last.undo && (await post(last.undo, new FormData(note)));
    done.pop();
    if (!last.cards.length) return location.reload();
    restore(last.cards);
    if (answer) report(answer);
    else note.hidden = true;
  });
}

function report(answer) {
  tell(answer.text);
  waiting.textContent = answer.waiting.toLocaleString("en");
}

function edit(name) {
  const field = current?.querySelector(`[name=${name}]`);
  field?.closest("details")?.setAttribute("open", "");
  field?.focus();
}

function step(by) {
  moveTo(shown()[shown().indexOf(current) + by] ?? current);
}

const KEYS = {
  J: () => step(1),
  K: () => step(-1),
  X: () => current?.querySelector("[form=bulk]")?.click(),
  A: () => (list.querySelector(":checked") ? bulk.querySelector("[name=typed]").focus() : edit("typed")),
  R: () => edit("rewording"),
  U: undo,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") return moveTo(current);
  if (event.target.matches("input:not([type=checkbox]), .side a, footer *")) return;
  // Under a Korean or Russian layout, and on a French number row, a key counts by its place.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^(Key|Digit)/, "");
  const button = [...(current?.querySelectorAll("[aria-keyshortcuts]") ?? [])].find((one) => one.getAttribute("aria-keyshortcuts") === key);
  if (!KEYS[key] && !button) return;
  event.preventDefault();
  if (event.repeat && !"JK".includes(key)) return;
  if (button) button.click();
  else KEYS[key]();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form !== note && form !== bulk && !list.contains(form)) return;
  event.preventDefault();
  if (form === note) undo();
  else send(form, event.submitter);
});

list.addEventListener("focusin", (event) => mark(event.target.closest(".card")));
addEventListener("beforeunload", (event) => pending > 1 && event.preventDefault());
moveTo(shown()[0]);
