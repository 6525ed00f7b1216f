// Shows the steps of a running training or drafting, and then its verdict.

const step = document.querySelector("#training [role=status]");

while (step) {
  await new Promise((resolve) => setTimeout(resolve, 500));
  const response = await fetch(step.parentElement.dataset.progress ?? "/models/progress").catch(() => null);
  if (!response) continue;
  const progress = response.ok && (await response.json());
  if (!progress.running) {
    location.reload();
    break;
  }
  if (step.textContent !== progress.step) step.textContent = progress.step;
}
