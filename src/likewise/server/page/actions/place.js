// Every state of the page has a URL, so back, reload and sharing work.
import { query } from "../api.js";
import { state, update } from "../store.js";

export const FILTERS = ["folder", "since", "until", "tag", "says", "rating", "camera", "orientation", "min_size", "kind", "fold"];

export const link = (place) => `/${query(place)}`;

export function arrive() {
  update({ place: Object.fromEntries(new URLSearchParams(location.search)) });
}

/** `kept` stays with the entry in the browser's history. */
export function go(place, { replace = false, kept = null } = {}) {
  history[replace ? "replaceState" : "pushState"](replace ? history.state : kept, "", link(place));
  arrive();
}

export const change = (changes, options) => go({ ...state.place, ...changes }, options);

const picked = (names) => Object.fromEntries(names.map((name) => [name, state.place[name]]));
export const filters = () => picked([...FILTERS, "taught"]);
/** Dates can order only a set with an end, so they bring a cut-off for as long as they do. */
export const cutOff = ({ cut, order, show } = state.place) => (cut ? cut / 100 : order && show !== "matches" ? 0.5 : undefined);

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='/']:not([download])");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(target.href).searchParams));
});
