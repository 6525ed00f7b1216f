// Shows the page anew once the bot has connected or someone has become its admin, but not over what is being typed.

const shown = document.querySelector("[data-admins]").dataset;
const typed = () => [...document.querySelectorAll("main input:not([type=hidden])")].some((field) => field.value !== field.defaultValue);

while (true) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const response = await fetch("/setup/state").catch(() => null);
  if (!response) continue;
  if (!response.ok) break;
  const { admins, rest } = await response.json();
  // A code is shown only once, so it stays until it has been used.
  const changed = admins !== Number(shown.admins) || (rest !== shown.rest && !document.querySelector(".copy"));
  if (!changed || typed()) continue;
  if (location.pathname === "/setup") location.reload();
  else location.replace("/setup");
  break;
}
