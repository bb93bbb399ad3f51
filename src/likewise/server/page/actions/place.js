// Every state of the page has a URL, so back, reload and sharing work.
import { query } from "../api.js";
import { state, update } from "../store.js";

/** @type {(keyof Filters)[]} */
export const FILTERS = ["folder", "since", "until", "tag", "says", "rating", "camera", "place", "orientation", "min_size", "kind", "fold", "without"];
/** The parameters of the viewer, unset. @type {Place} */
export const CLOSED = { photo: undefined, review: undefined, time: undefined, box: undefined };

/** @param {PlaceChange} place */
export const link = (place) => `/${query(place)}`;

export function arrive() {
  const place = Object.fromEntries(new URLSearchParams(location.search));
  const hasLeft = place.search !== state.place.search || place.view !== state.place.view || place.group !== state.place.group;
  update({ place, draft: hasLeft ? null : state.draft });
}

/** `kept` stays with the entry in the browser's history.
 * @param {PlaceChange} place @param {{replace?: boolean, kept?: object}} [options] */
export function go(place, { replace = false, kept = null } = {}) {
  history[replace ? "replaceState" : "pushState"](replace ? history.state : kept, "", link(place));
  arrive();
}

/** @param {PlaceChange} changes @param {Parameters<typeof go>[1]} [options] */
export const change = (changes, options) => go({ ...state.place, ...changes }, options);

/** The server reads numbers and flags from text, so these go to it as they stand in the address. */
export const filters = () => /** @type {Filters & Place} */ (Object.fromEntries([...FILTERS.map((name) => [name, state.place[name]]), ["taught", state.place.taught]]));
export const isVaried = () => state.place.varied === "true";
/** Of a tag or an earlier search, with the filters that it was given. @param {Pick<Search, "search" | "filters">} search @returns {PlaceChange} */
export const placeOfSearch = ({ search, filters: { taught, without, where, ...filters } }) => ({ search, ...filters, taught: taught ? undefined : "false" });
/** Sorted by date, hits of any relevance would be the whole library, so that order implies a cut-off. */
export const cutOff = ({ cut, order, show } = state.place) => (cut ? +cut / 100 : order && show !== "matches" ? 0.5 : undefined);

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target).closest("a[href^='/']:not([download])");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(target.getAttribute("href"), location.href).searchParams));
});
