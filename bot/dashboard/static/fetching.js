/** The answer to a request, or an error whose message can be shown. It has a `status` if the server refused. */
async function request(address, options) {
  const response = await fetch(address, { ...options, headers: { Accept: "application/json" } }).catch(() => null);
  if (response?.ok) return response;
  const refusal = await response?.json().catch(() => null);
  throw Object.assign(new Error(refusal?.detail ?? document.body.dataset.offline), { status: refusal && response.status });
}

export async function fetchJson(address, options) {
  return (await request(address, options)).json();
}

export function post(address, data) {
  return fetchJson(address, { method: "POST", body: new URLSearchParams(data), keepalive: true });
}

export async function fetchPage(address, options) {
  const page = new DOMParser().parseFromString(await (await request(address, options)).text(), "text/html");
  document.dispatchEvent(new CustomEvent("fetched", { detail: page }));
  return page;
}
