// A labelling: what to ask, and the answers. The next picture comes only once an answer is stored.
import { api, latestOnly, query } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { counted, growth } from "../formatting.js";
import { change, go } from "./place.js";

const IN_A_GRID = 40;
const [latest, latestCounts] = [latestOnly(), latestOnly()];
const set = (changes) => state.sorting && update({ sorting: { ...state.sorting, ...changes } });
export const route = (tail, more) => `labellings${tail}${query({ name: state.place.of, ...more })}`;

/** The images that are offered, less those that were passed over. */
async function load() {
  const [{ show, label }, { skipped }] = [state.place, state.sorting];
  const asked = {
    grid: () => route("/guesses", { label, k: IN_A_GRID }),
    doubtful: () => route("/doubtful"),
    ask: () => route("/suggestions", { k: Math.min(skipped.length + 1, 200) }),
  };
  try {
    const found = await latest(api("GET", asked[modeOf(show)]()));
    set({ images: found.filter(({ id }) => !skipped.includes(id)), exceptions: new Map(), cursor: 0, busy: false, error: null });
  } catch (error) {
    return set({ images: [], busy: false, error });
  }
  set({ counts: await latestCounts(api("GET", route("/counts"))) });
}

export const modeOf = (show) => (["grid", "doubtful"].includes(show) ? show : "ask");

/** A key that is pressed meanwhile is dropped, since it would answer for a picture not yet seen. */
async function send(path, body, changes) {
  if (state.sorting.busy) return;
  set({ busy: true });
  try {
    await api("POST", path, body);
  } catch (error) {
    set({ busy: false });
    throw error;
  }
  set(changes);
  if (state.sorting) await load();
}

/** `label` is a class's name, or null for none of these. In a grid, it makes an exception. */
export function answer(label) {
  const { images, cursor, exceptions, undo, skipped } = state.sorting;
  const [image, mode] = [images?.[cursor], modeOf(state.place.show)];
  if (!image) return;
  if (mode === "grid") return set({ exceptions: new Map(exceptions).set(image.id, label), cursor: Math.min(cursor + 1, images.length - 1) });
  const back = mode === "doubtful" ? { labels: { [image.id]: image.label } } : { clear: [image.id] };
  const seen = mode === "doubtful" ? [...skipped, image.id] : skipped;
  return send(route("/labels"), { labels: { [image.id]: label } }, { undo: [...undo, back], skipped: seen });
}

/** An exception without a class is `undefined`. It says only that the guess is wrong. */
export function toggleException(place = state.sorting.cursor) {
  const [{ id }, exceptions] = [state.sorting.images[place], new Map(state.sorting.exceptions)];
  if (!exceptions.delete(id)) exceptions.set(id, undefined);
  set({ exceptions, cursor: place });
}

/** Takes the guess, or all the guesses of a grid. */
export function acceptShown() {
  const { images, exceptions, undo, skipped } = state.sorting;
  if (!images?.length) return;
  if (modeOf(state.place.show) !== "grid") return answer(images[0].label);
  const [labels, deny, passed] = [{}, {}, []];
  for (const { id, label } of images) {
    if (!exceptions.has(id) || exceptions.get(id) !== undefined) labels[id] = exceptions.has(id) ? exceptions.get(id) : label;
    else if (label !== null) deny[id] = label;
    else passed.push(id);
  }
  return send(route("/labels"), { labels, deny }, { undo: [...undo, { clear: images.map(({ id }) => id) }], skipped: [...skipped, ...passed] });
}

export function skip() {
  const { images, skipped, busy } = state.sorting;
  if (busy || !images?.length) return;
  set({ skipped: [...skipped, images[0].id], busy: true });
  load();
}

export function undo() {
  const [last] = state.sorting.undo.slice(-1);
  const skipped = state.sorting.skipped.filter((id) => !Object.hasOwn(last?.labels ?? {}, id));
  if (last) return send(route("/labels"), last, { undo: state.sorting.undo.slice(0, -1), skipped });
}

export const moveCursor = (by) => set({ cursor: Math.min(Math.max(state.sorting.cursor + by, 0), state.sorting.images.length - 1) });

export async function changeClass(body) {
  await api("POST", route("/classes"), body);
  change({ show: undefined, label: undefined }, { replace: true });
  await load();
}

export async function acceptProposed() {
  tell(`Accepted ${counted(await api("POST", route("/acceptances")), "label")}.`);
  await load();
}

export async function create(name, classes, folder) {
  const job = await api("POST", "labellings", { name, classes, folder: folder || null });
  go({ view: "sort", of: job.name });
}

watch(
  ({ place }) => [place.view === "sort" && place.of],
  (name) => update({ sorting: name ? { undo: [], skipped: [], counts: [], images: null } : null }),
);

watch(
  ({ place, status }) => [place.view === "sort" && place.of, place.show, place.label, status && growth(status)],
  (name) => name && (set({ images: null, skipped: [], busy: true }), load()),
);
