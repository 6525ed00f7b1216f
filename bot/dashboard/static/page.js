// Comforts for every page. Each page also works without scripts.

import { post } from "./fetching.js";

const DOUBLE_CLICK = { milliseconds: 400, pixels: 12 };
const RESENDING = 10_000;
const language = document.documentElement.lang;
const note = document.querySelector("#note");
const bulk = document.querySelector("#bulk");

/** Shows times in the browser's zone, in what is on the page now or about to be added. */
function localise(root) {
  const moments = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
  const days = new Intl.DateTimeFormat(language, { month: "short", day: "numeric", timeZone: "UTC" });
  for (const time of root.querySelectorAll("time")) time.textContent = moments.format(new Date(time.dateTime));
  for (const day of root.querySelectorAll("[data-day]")) day.textContent = days.format(new Date(day.dataset.day));
}

localise(document);
document.addEventListener("fetched", (event) => localise(event.detail));

note?.querySelector(".dismiss").addEventListener("click", () => (note.hidden = true));

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (document.referrer && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

document.addEventListener("change", (event) => {
  if (!bulk || event.target.form !== bulk) return;
  const boxes = [...document.querySelectorAll(".card:not([hidden]) [form=bulk]")];
  if (event.target.id === "all") for (const box of boxes) box.checked = event.target.checked;
  const chosen = boxes.filter((box) => box.checked).length;
  bulk.querySelector("output").value = chosen;
  bulk.querySelector("#all").checked = chosen === boxes.length;
});

// A rewording that was typed on a selected card goes with the selection.
bulk?.addEventListener("formdata", ({ formData }) => {
  for (const box of document.querySelectorAll(":checked[form=bulk]")) {
    const field = box.closest(".card").querySelector("[name=rewording]");
    if (field && field.value !== field.defaultValue) formData.set(`rewording${box.value}`, field.value);
  }
});

// A list of responses or titles always ends in a blank row.
document.addEventListener("input", (event) => {
  const row = event.target.closest(".version");
  if (!row || row.nextElementSibling || event.target !== row.lastElementChild) return;
  const blank = row.cloneNode(true);
  for (const field of blank.children) field.value = "";
  row.after(blank);
});

// The second click of a double click would land on whatever has taken the first one's place.
let lastClick = null;
document.addEventListener("click", (event) => {
  if (!event.detail) return; // By a key.
  const { timeStamp, clientX, clientY } = event;
  const soon = lastClick && timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds;
  const near = lastClick && Math.hypot(clientX - lastClick.clientX, clientY - lastClick.clientY) < DOUBLE_CLICK.pixels;
  const submits = event.target.closest("button")?.type === "submit";
  if ((soon && near) || (event.detail > 1 && (lastClick || submits))) return event.preventDefault();
  lastClick = submits ? { timeStamp, clientX, clientY } : null;
}, { capture: true });

/** Sends a form without leaving the page, so that a refusal loses nothing that was typed. */
async function sendKept(form, button) {
  const data = new FormData(form, button);
  data.set("reloading", "yes");
  try {
    const to = new URL((await post(button?.getAttribute("formaction") ?? form.action, data)).to, location);
    history.replaceState(null, "", to);
    location.reload();
  } catch (error) {
    sentAt.delete(form);
    note.hidden = false;
    note.classList.add("failed");
    note.querySelector("span").textContent = error.message;
    note.querySelector(".undo").hidden = true;
  }
}

// On the window, so that a page's own script can take a form first.
let sentAt = new Map();
addEventListener("pageshow", () => (sentAt = new Map()));
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (event.timeStamp < sentAt.get(form) + RESENDING) return event.preventDefault();
  sentAt.set(form, event.timeStamp);
  if (!form.matches("[data-kept]")) return;
  event.preventDefault();
  sendKept(form, event.submitter);
});

for (const form of document.querySelectorAll("[data-guarded]")) {
  let unsaved = Boolean(document.querySelector("[role=alert]"));
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
