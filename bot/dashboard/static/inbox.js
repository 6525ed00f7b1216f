// Labelling without waiting: a card goes at once, and comes back if the server refuses.

import { fetchPage, post } from "./fetching.js";

const REFILL_BELOW = 8;
const list = document.querySelector("#cards");
const note = document.querySelector("#note");
const bulk = document.querySelector("#bulk");
const waiting = document.querySelector("#waiting");

const [undoButton, redoButton] = note.querySelectorAll(".undo, .redo");
const STALE = 409;

/** What can be undone and redone, oldest first: each step's cards, its note, and the address that reverses it. */
const done = [];
const undone = [];
let current = null;
let queue = Promise.resolve();
let pending = 0;
let edits = 0;
let reversing = 0;

const shown = () => [...list.querySelectorAll(".card:not([hidden])")];
const selected = () => shown().filter((card) => card.querySelector("[form=bulk]:checked"));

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

/** After anything but the step itself, the Undo button says which step it is for. */
function tell(text, failed = false) {
  const last = done.at(-1);
  note.hidden = false;
  note.classList.toggle("failed", failed);
  note.querySelector("span").textContent = text;
  undoButton.textContent = undoButton.dataset.undo + (last && last.text !== text ? `: ${last.text}` : "");
  undoButton.hidden = failed || !last;
  redoButton.hidden = failed || !undone.length;
  note.removeAttribute("action");
}

/** One request at a time, so that an undo follows the label that it undoes. */
function inTurn(job, after = () => {}) {
  pending += 1;
  queue = queue
    .then(job)
    .finally(after)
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

function hide(cards) {
  const after = shown().slice(shown().indexOf(cards[0]));
  for (const card of cards) {
    card.querySelector("[form=bulk]:checked")?.click();
    card.querySelector("[role=alert]")?.remove();
    card.hidden = true;
  }
  moveTo(after.find((card) => !card.hidden) ?? shown().at(-1));
}

/** A refusal may come while the next card is being typed in, so it takes neither the cursor nor that card's place. */
function giveBack(cards, reason) {
  current?.after(...cards);
  for (const card of cards) card.hidden = false;
  const alert = Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: reason });
  cards[0].querySelector(":scope > div").append(alert);
  if (!current) mark(cards[0]);
}

function send(form, button) {
  const cards = form === bulk ? selected() : [form];
  const data = new FormData(form, button);
  if (!button?.value && !button?.getAttribute("formaction") && data.get("typed") === "" && form !== bulk) {
    return moveTo(form); // Enter after a rewording hands the keys back, to choose its intent.
  }
  if (!cards.length || form.hidden || reversing) return; // An undo that is under way is about to change the card.
  hide(cards);
  if (form === bulk) bulk.reset();
  inTurn(async () => {
    const answer = await post(button?.getAttribute("formaction") ?? form.action, data).catch((error) => {
      if (error.status !== STALE) giveBack(cards, error.message);
      throw error;
    });
    done.push({ cards, text: answer.text, address: answer.undo });
    undone.length = 0;
    report(answer);
  });
}

/** Undoes or redoes. A step that the server refuses is dropped, so that it does not block those before it. */
function reverse(from, to, show) {
  const [editsThen, focusThen] = [edits, document.activeElement];
  reversing += 1;
  inTurn(async () => {
    const step = from.pop();
    if (!step) return;
    const answer = await post(step.address, new FormData(note)).catch((error) => {
      if (![400, STALE].includes(error.status)) from.push(step);
      throw error;
    });
    to.push({ ...step, address: answer.undo });
    const focus = document.activeElement;
    const typing = focus.matches("input") && (edits !== editsThen || focus !== focusThen);
    show(step.cards);
    if (typing) focus.focus();
    report(answer);
  }, () => (reversing -= 1));
}

function restore(cards) {
  for (const card of cards) card.hidden = false;
  moveTo(cards[0]);
}

const undo = () => reverse(done, undone, restore);
const redo = () => reverse(undone, done, hide);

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

/** The note that came with the page, such as for a new intent, can be undone only while it is shown. */
const isFromLastPage = () => Boolean(note.getAttribute("action")) && !pending;

const KEYS = {
  J: () => step(1),
  K: () => step(-1),
  X: () => current?.querySelector("[form=bulk]")?.click(),
  A: () => (selected().length ? bulk.querySelector("[name=typed]").focus() : edit("typed")),
  R: () => edit("rewording"),
  U: () => (isFromLastPage() && !note.hidden ? undoButton.click() : undo()),
  Y: redo,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") return moveTo(current);
  if (event.target.matches("input:not([type=checkbox]), .side a, footer *")) return;
  // Under a Korean or Russian layout, and on a French number row, a key counts by its place.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^(Key|Digit)/, "");
  const within = selected().length && "OS".includes(key) ? bulk : current;
  const button = within?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!KEYS[key] && !button) return;
  event.preventDefault();
  if (event.repeat && !"JK".includes(key)) return;
  if (button) button.click();
  else KEYS[key]();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form !== note && form !== bulk && !list.contains(form)) return;
  if (event.submitter?.matches("[data-leaves]") || (form === note && isFromLastPage())) return;
  event.preventDefault();
  if (form === note) undo();
  else send(form, event.submitter);
});

redoButton.addEventListener("click", redo);
document.addEventListener("input", () => (edits += 1));
list.addEventListener("focusin", (event) => mark(event.target.closest(".card")));
addEventListener("beforeunload", (event) => pending > 1 && event.preventDefault());
moveTo(shown()[0]);
