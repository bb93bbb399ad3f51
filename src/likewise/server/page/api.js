/** Calls the API. An error has a `status`, which is 0 if the server was not reached. */
export async function request(method, path, body) {
  const options = { method };
  if (method === "GET" || method === "DELETE") {
    path += query(body);
  } else if (body instanceof Blob) {
    options.body = body;
  } else {
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify(body ?? {});
  }
  const response = await fetch(`/api/v1/${path}`, options).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 401) leave();
  const detail = (await response?.json().catch(() => null))?.detail;
  const error = new Error(detail ?? "The server does not answer.");
  throw Object.assign(error, { status: detail ? response.status : 0, wasChange: method !== "GET" });
}

export async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** This user may see no more: take the photos off the screen, and ask who is there. */
export function leave() {
  document.body.hidden = true;
  location.reload();
}

export function query(parameters) {
  const given = Object.entries(parameters ?? {}).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** A path in which each value is escaped. */
export const path = (pieces, ...values) => String.raw(pieces, ...values.map(encodeURIComponent));

/** Gives a function that awaits a promise, and never returns if it has been called again since. */
export function latestOnly() {
  let latest = null;
  return async (promise) => {
    const [outcome] = await Promise.allSettled([(latest = promise)]);
    if (latest !== promise) return new Promise(() => {});
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  };
}
