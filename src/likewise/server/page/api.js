/** Calls the API. An error has a `status`, which is 0 if the server was not reached. */
export async function request(method, path, body) {
  const options = { method };
  if (method === "GET" || method === "DELETE") {
    const given = Object.entries(body ?? {}).filter(([, value]) => value !== undefined);
    if (given.length) path += `?${new URLSearchParams(given)}`;
  } else if (body instanceof Blob) {
    options.body = body;
  } else {
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify(body ?? {});
  }
  const response = await fetch(`/api/v1/${path}`, options).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 401) location.reload();
  const detail = (await response?.json().catch(() => null))?.detail;
  const error = new Error(detail ?? "The server does not answer.");
  throw Object.assign(error, { status: response?.status ?? 0 });
}

export async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const searchPath = (id) => `searches/${encodeURIComponent(id)}`;
