// A labelling: what to ask, and the answers. A label goes only to a picture that has been seen.
import { api, at, latestOnly } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { counted, growth } from "../formatting.js";
import { onRequestSent } from "./outbox.js";
import { go } from "./place.js";
import { flush, post } from "./requests.js";
import { forgetSeen } from "./seeing.js";
import { NONE } from "./typing.js";

/** Some pictures are fetched ahead, to go on with if the server stops answering. */
export const [AHEAD, IN_A_GRID] = [10, 40];
const MOST = 200;
const [latest, latestCounts] = [latestOnly(), latestOnly()];
/** @param {Partial<Sorting>} changes */
const set = (changes) => state.sorting && update({ sorting: { ...state.sorting, ...changes } });

/** Ids stand for names, since a colleague may rename anything while a label waits.
 * @template {Extract<Route, `labellings/${string}`>} R @param {R} to @param {InAddress<R>} [more] */
export const route = (to, more) => at(to, { name: state.sorting.counts.at(-1)?.id ?? state.place.of, ...more });
/** @param {string} label */
export const idOf = (label) => state.sorting.counts.find((count) => count.label === label)?.id ?? label;
export const offered = () => state.sorting.counts.slice(0, -1).map(({ label }) => label);
export const mode = () => (["grid", "labels", "doubtful"].includes(state.place.show) ? state.place.show : "ask");
const hasTiles = () => ["grid", "labels"].includes(mode());
/** @param {Image} image */
const isSeen = ({ id }) => state.seen.has(id);

/** Steps that changed only the tiles cannot be undone once those have gone.
 * @param {Image[]} images @param {Partial<Sorting>} changes */
function show(images, changes) {
  forgetSeen();
  set({ images, chosen: new Map(), cursor: 0, error: null, undo: state.sorting.undo.filter(({ ofTiles }) => !ofTiles), ...changes });
}

/** The images that are offered, less those that were passed over. Null while labels wait to be sent. */
async function fetchImages() {
  if (!(await flush()) || !state.sorting) return null;
  const [{ label }, { skipped, pages }] = [state.place, state.sorting];
  /** @type {Record<string, At<"labellings/guesses" | "labellings/labels" | "labellings/doubtful" | "labellings/suggestions">>} */
  const asked = {
    grid: route("labellings/guesses", { label, k: Math.min(skipped.length + IN_A_GRID, MOST) }),
    labels: route("labellings/labels", { label, k: pages * IN_A_GRID }),
    doubtful: route("labellings/doubtful"),
    ask: route("labellings/suggestions", { k: Math.min(skipped.length + AHEAD, MOST) }),
  };
  return (await api("GET", asked[mode()])).filter(({ id }) => !skipped.includes(id));
}

/** Without an answer from the server, it goes on with the `rest`. @param {Image[]} rest */
export async function load(rest = []) {
  set({ busy: true });
  const found = await latest(fetchImages().catch((error) => error));
  if (!state.sorting) return;
  const error = found instanceof Error ? found : !found && new Error("The server does not answer.");
  show(error ? (error.status ? [] : rest) : found, { busy: false, error, doubtful: null });
  if (!error) await recount();
}

async function recount() {
  if (!(await flush()) || !state.sorting) return;
  const isEmpty = state.sorting.images?.length === 0;
  const [counts, jobs, doubts] = await latestCounts(Promise.all([api("GET", route("labellings/counts")), api("GET", "labellings"), isEmpty && api("GET", route("labellings/doubtful"))]));
  set({ counts, job: jobs.find(({ id }) => id === counts.at(-1).id), doubtful: doubts ? doubts.length : null });
}

/** Notes an act, with what takes it back. @param {() => unknown} back @param {{given?: number, ofTiles?: boolean}} [more] */
export function remember(back, more) {
  const step = { place: state.place, back, ...more };
  set({ undo: [...state.sorting.undo, step] });
  return step;
}

export async function undo() {
  const step = state.sorting.undo.at(-1);
  if (!step) return;
  set({ undo: state.sorting.undo.slice(0, -1) });
  await step.back();
}

/** Shows the pictures of an act again, as they were before it. */
function returning() {
  const [place, { images, skipped, chosen }] = [state.place, state.sorting];
  return () => {
    if (place.show !== state.place.show || place.label !== state.place.label) return go(place);
    latest(Promise.resolve());
    show(images, { skipped, chosen, busy: false });
    recount();
  };
}

/** `done` are the images that leave the list, and `alsoUndo` is a further part of the undo.
 * @param {Api["NewLabels"]} body @param {Image[]} done @param {{passed?: string[], alsoUndo?: () => unknown}} [options] */
function send(body, done, { passed = [], alsoUndo } = {}) {
  const [images, undos, back] = [Object.keys({ ...body.labels, ...body.deny }), route("labellings/undos"), returning()];
  const given = images.length > 0 && post(route("labellings/labels"), body);
  if (images.length > 0 && !given) return;
  remember(async () => (given && post(undos, { images, given }), await alsoUndo?.(), back()), { given });
  set({ skipped: [...state.sorting.skipped, ...passed] });
  return load(state.sorting.images.filter((image) => !done.includes(image)));
}

onRequestSent(({ when }, answer) => answer instanceof Error && set({ undo: state.sorting?.undo.filter(({ given }) => given !== when) }));

export const isReady = () => Boolean(state.sorting?.counts.length && !state.sorting.busy && state.sorting.images?.length && state.sorting.images.some(isSeen));

/** `label` is a class's name, or null for none of these. Among guesses, it makes an exception. @param {string} label */
export function answer(label) {
  if (!isReady()) return;
  const { images, cursor, chosen } = state.sorting;
  const image = images[cursor];
  if (mode() === "labels") return moveSelected(label);
  if (mode() === "grid") return choose(new Map(chosen).set(image.id, label), Math.min(cursor + 1, images.length - 1));
  const keep = mode() === "doubtful" && label === image.label ? [image.id] : [];
  return send({ labels: { [image.id]: idOf(label) }, keep }, [image]);
}

/** @param {Sorting["chosen"]} chosen @param {number} cursor */
function choose(chosen, cursor) {
  const before = { chosen: state.sorting.chosen, cursor: state.sorting.cursor };
  remember(() => set(before), { ofTiles: true });
  set({ chosen, cursor });
}

/** Selects a label, or makes an exception of a guess. One without a class is `undefined`. */
export function toggle(place = state.sorting.cursor) {
  if (!isReady()) return;
  const [{ id }, chosen] = [state.sorting.images[place], new Map(state.sorting.chosen)];
  if (!chosen.delete(id)) chosen.set(id, undefined);
  choose(chosen, place);
}

export const selectSeen = () => choose(new Map(state.sorting.images.filter(isSeen).map(({ id }) => /** @type {[string, undefined]} */ ([id, undefined]))), state.sorting.cursor);
export const selected = () => state.sorting.images.filter((image) => state.sorting.chosen.has(image.id) && isSeen(image));
export const acceptable = () => state.sorting.images.filter((image) => !state.sorting.chosen.has(image.id) && isSeen(image));

/** `add` has a class to be made for them, with its words. @param {string} label @param {Api["NewLabels"]["add"]} [add] */
export function moveSelected(label, add) {
  const [moved, isNew] = [selected(), !offered().some((name) => name.toLowerCase() === label?.toLowerCase())];
  if (!moved.length || label === (state.place.label ?? null)) return;
  const labels = Object.fromEntries(moved.map(({ id }) => [id, idOf(label)]));
  tell(`Moved ${counted(moved.length, "label")} to “${label ?? NONE}”.`);
  send({ add, labels }, moved, { alsoUndo: add && isNew && (() => dropIfUnused(label)) });
}

/** Takes back the adding of a class, unless it has labels by now. @param {string} label */
export async function dropIfUnused(label) {
  const counts = (await flush()) ? await api("GET", route("labellings/counts")) : [];
  const [count, { admin, name }] = [counts.find((one) => one.label === label), state.status.person];
  const mayRemove = admin || name === state.sorting.job?.maker;
  if (mayRemove && count && count.people + count.models === 0) await api("POST", route("labellings/classes"), { action: "remove", label: count.id });
  else tell(`The class “${label}” stays.`);
}

/** Takes the guess, or those guesses of a grid that have been on the screen. */
export function acceptShown() {
  if (!isReady() || mode() === "labels") return;
  const { images, chosen } = state.sorting;
  if (!hasTiles()) return answer(images[0].label);
  /** @type {[Record<string, string>, Record<string, string>, string[], Image[]]} */
  const [labels, deny, passed, done] = [{}, {}, [], images.filter(isSeen)];
  for (const { id, label } of done) {
    if (!chosen.has(id) || chosen.get(id) !== undefined) labels[id] = idOf(chosen.has(id) ? chosen.get(id) : label);
    else if (label !== null) deny[id] = idOf(label);
    else passed.push(id);
  }
  return send({ labels, deny }, done, { passed });
}

export function skip() {
  const { images, busy } = state.sorting;
  if (!busy && images?.length) return send({}, [images[0]], { passed: [images[0].id] });
}

export const showSkipped = () => (set({ skipped: [] }), load());

/** Lengthens the list of a class's labels, and keeps the selection. */
export async function showMore() {
  set({ pages: state.sorting.pages + 1 });
  set({ images: (await latest(fetchImages())) ?? state.sorting.images });
}

/** @param {number} by */
export const moveCursor = (by) => set({ cursor: Math.min(Math.max(state.sorting.cursor + by, 0), state.sorting.images.length - 1) });

watch(
  ({ place, status }) => [Boolean(status) && place.view === "sort" && place.of],
  (name) => {
    latestCounts(Promise.resolve()); // they name the labelling that labels are sent to
    update({ sorting: name ? { undo: [], skipped: [], counts: [], images: null, chosen: new Map() } : null });
  },
);

watch(
  ({ place, status }) => [Boolean(status) && place.view === "sort" && place.of, place.show, place.label],
  (name) => name && (show(null, { skipped: [], pages: 1 }), load()),
);

// New images, or a server that is back, never change the pictures under someone's hands.
watch(
  ({ status, offline, retrying }) => [status && growth(status), offline || retrying],
  (_, isDown) => !isDown && state.sorting?.images && !state.sorting.busy && (state.sorting.images.length ? recount() : load()),
);
