// The server searches a long log in short spells. This asks for more of them until the page is full.

import { fetchPage } from "./fetching.js";

const FULL = 50;
const log = document.querySelector("#log");

let older;
while ((older = document.querySelector("[data-unfinished]")) && log.children.length < FULL) {
  const page = await fetchPage(older.href);
  log.append(...page.querySelector("#log").children);
  document.querySelector("#end").replaceWith(page.querySelector("#end"));
}
