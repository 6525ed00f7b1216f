/** The answer to a request, or an error whose message can be shown. */
async function request(address, options) {
  const response = await fetch(address, { ...options, headers: { Accept: "application/json" } }).catch(() => null);
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  throw new Error(refusal?.detail ?? document.body.dataset.offline);
}

export async function post(address, data) {
  return (await request(address, { method: "POST", body: new URLSearchParams(data), keepalive: true })).json();
}

export async function fetchPage(address) {
  const page = new DOMParser().parseFromString(await (await request(address)).text(), "text/html");
  document.dispatchEvent(new CustomEvent("fetched", { detail: page }));
  return page;
}
