export const $ = (id) => document.getElementById(id);

/** Builds an element. Children become nodes or text, and never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const button = (text, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, text);

export const thumbnail = (id, alt = "") =>
  element("img", { loading: "lazy", alt, src: `/api/v1/thumbnails/${encodeURIComponent(id)}` });

export const strip = (ids) => element("div", { className: "strip" }, ids.map((id) => thumbnail(id)));

export const nameOf = (image) => image.path?.split(/[\\/]/).pop() ?? image.id;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const when = (seconds, timeZone) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short", timeZone });
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

let timer;
export function complain(error) {
  Object.assign($("problem"), { textContent: error.message, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => ($("problem").hidden = true), 8000);
}

/** Goes to another state of the page. Every state has a URL, so back and reload work. */
export function go(parameters, { replace = false } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  history[replace ? "replaceState" : "pushState"](null, "", query.size ? `/?${query}` : "/");
  dispatchEvent(new PopStateEvent("popstate"));
}

export const here = () => Object.fromEntries(new URLSearchParams(location.search));
