// The cursor and the selection, which are what a key acts on.
import { state, tell, update } from "../store.js";
import { loadUntil } from "./listing.js";

/** @type {string} */
let anchor = null;

/** @param {string} id */
export const placeOf = (id) => state.list.images.findIndex((image) => image.id === id);
/** @param {string[]} ids */
export const select = (ids) => update({ selected: new Set(ids) });

/** @param {string} id */
export function range(id) {
  const [first, last] = [id, placeOf(anchor) < 0 ? id : anchor].map(placeOf).sort((a, b) => a - b);
  return state.list.images.slice(first, last + 1).map((image) => image.id);
}

/** @param {string} id */
export function point(id, extend = false) {
  if (extend) anchor ??= state.cursor;
  else anchor = id;
  update({ cursor: id });
  if (extend) select(range(id));
}

/** @param {number} place */
export function moveTo(place, extend = false) {
  if (!state.list.images[place]) return;
  point(state.list.images[place].id, extend);
  update({ destination: { place, reveal: true } });
}

/** The cursor's place. If that is off the screen, it is brought here first, and this gives null. */
export function cursorInSight() {
  const [place, [first, last]] = [placeOf(state.cursor), state.sight];
  if (first <= place && place <= last) return place;
  moveTo(first);
  return null;
}

/** @param {string} id */
export function toggleSelected(id) {
  const selected = new Set(state.selected);
  if (!selected.delete(id)) selected.add(id);
  update({ selected });
}

/** All that the view holds, even what has not been scrolled to, and nothing else. */
export async function selectAll() {
  const { place, selected } = state;
  if (selected.size || !place.search) return select([]);
  await loadUntil(() => state.place !== place);
  if (state.list.error) return tell(`Nothing was selected. ${state.list.error.message}`, true);
  if (state.place === place) select(state.list.images.map(({ id }) => id));
}
