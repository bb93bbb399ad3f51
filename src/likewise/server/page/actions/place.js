// Every state of the page has a URL, so back, reload and sharing work.
import { query } from "../api.js";
import { state, update } from "../store.js";

export const FILTERS = ["folder", "since", "until", "tag", "says", "rating", "camera", "place", "orientation", "min_size", "kind", "fold", "without"];
/** The parameters of the viewer, unset. */
export const CLOSED = { photo: undefined, review: undefined, time: undefined, box: undefined };

export const link = (place) => `/${query(place)}`;

export function arrive() {
  const place = Object.fromEntries(new URLSearchParams(location.search));
  const hasLeft = ["search", "view", "group"].some((name) => place[name] !== state.place[name]);
  update({ place, draft: hasLeft ? null : state.draft });
}

/** `kept` stays with the entry in the browser's history. */
export function go(place, { replace = false, kept = null } = {}) {
  history[replace ? "replaceState" : "pushState"](replace ? history.state : kept, "", link(place));
  arrive();
}

export const change = (changes, options) => go({ ...state.place, ...changes }, options);

const picked = (names) => Object.fromEntries(names.map((name) => [name, state.place[name]]));
export const filters = () => picked([...FILTERS, "taught"]);
/** Of a tag or an earlier search, with the filters that it was given. */
export const placeOfSearch = ({ search, filters: { taught, without, ...filters } }) => ({ search, ...filters, taught: taught ? undefined : "false" });
/** Sorted by date, hits of any relevance would be the whole library, so that order implies a cut-off. */
export const cutOff = ({ cut, order, show } = state.place) => (cut ? cut / 100 : order && show !== "matches" ? 0.5 : undefined);

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='/']:not([download])");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(target.href).searchParams));
});
