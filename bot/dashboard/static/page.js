// Comforts for every page. Each page also works without scripts.

const DOUBLE_CLICK = 1500;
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

// A list of responses or titles always ends in a blank row.
document.addEventListener("input", (event) => {
  const row = event.target.closest(".version");
  if (!row || row.nextElementSibling || event.target !== row.lastElementChild) return;
  const blank = row.cloneNode(true);
  for (const field of blank.children) field.value = "";
  row.after(blank);
});

for (const form of document.querySelectorAll("[data-guarded]")) {
  let unsaved = Boolean(document.querySelector("[role=alert]"));
  let sentAt = -Infinity;
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", (event) => {
    if (event.timeStamp < sentAt + DOUBLE_CLICK) event.preventDefault();
    [unsaved, sentAt] = [false, event.timeStamp];
  });
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
