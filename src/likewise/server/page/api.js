/** Calls the API. An error has a `status`, which is 0 if the server was not reached.
 * @template {Method} M @template {Route} R @param {M} method @param {R | At<R>} path @param {Given<M, R>} [body] */
export async function request(method, path, body) {
  /** @type {RequestInit} */
  const options = { method };
  let address = `/api/v1/${path}`;
  if (method === "GET" || method === "DELETE") {
    address += query(body);
  } else if (body instanceof Blob) {
    options.body = body;
  } else {
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify(body ?? {});
  }
  const response = await fetch(address, options).catch(asNull);
  if (response?.ok) return response;
  if (response?.status === 401) leave();
  const detail = (await response?.json().catch(asNull))?.detail;
  const error = new Error(detail ?? "The server does not answer.");
  throw Object.assign(error, { status: detail ? response.status : 0, wasChange: method !== "GET" });
}

/** @template {Method} M @template {Route} R @param {M} method @param {R | At<R>} path @param {Given<M, R>} [body] @returns {Promise<Answer<M, R>>} */
export async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** For `catch`, where a failure only means that there is no value. @returns {null} */
export const asNull = () => null;

/** This user may see no more: take the photos off the screen, and ask who is there. */
export function leave() {
  document.body.hidden = true;
  location.reload();
}

/** @param {unknown} parameters */
export function query(parameters) {
  const given = Object.entries(parameters ?? {}).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** A route with its parameters, each in its place in the path or else in the query.
 * @template {Route} R @param {R} route @param {InAddress<R>} parameters */
export function at(route, parameters) {
  const given = new Map(Object.entries(parameters));
  const rest = Object.fromEntries([...given].filter(([name]) => !route.includes(`{${name}}`)));
  return /** @type {At<R>} */ (route.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(given.get(name))) + query(rest));
}

/** A path in which each value is escaped. @param {TemplateStringsArray} pieces @param {...string | number} values */
export const path = (pieces, ...values) => String.raw(pieces, ...values.map(encodeURIComponent));

/** Gives a function that awaits a promise, and never returns if it has been called again since. */
export function latestOnly() {
  /** @type {unknown} */
  let latest = null;
  /** @template Value @param {Promise<Value>} promise @returns {Promise<Value>} */
  return async (promise) => {
    const [outcome] = await Promise.allSettled([(latest = promise)]);
    if (latest !== promise) return new Promise(() => {});
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  };
}
