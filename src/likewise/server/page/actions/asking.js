// The ways to ask. A new search starts from nothing, and any other keeps what the page shows of the last.
import { api, asNull, latestOnly } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { sharpen } from "./listing.js";
import { resend } from "./marks.js";
import { cut as cutOut, keepPicture } from "./pictures.js";
import { change, FILTERS, filters, go } from "./place.js";

const latest = latestOnly();
/** @type {string} */
let underWay = null;

/** The browser's day, which may not be the server's. */
const today = (now = new Date()) => new Date(+now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** @param {Search} search */
export const queryOf = (search) => ({
  text: search?.text ?? null,
  without: search?.without ?? null,
  literal: search?.literal ?? false,
  like: search?.like ?? [],
  unlike: search?.unlike ?? [],
  where: /** @type {StoredFilters} */ (search?.filters)?.where ?? null,
});

/** @param {Query} query */
export const hasExamples = (query) => query.like.length + query.unlike.length > 0;
/** It has nothing to rank by, and so lists all that pass its filters, the newest first. @param {Query} query */
const isBare = (query) => !query.text && !hasExamples(query) && !query.without;

/** The words in the box. */
export const words = () => (state.draft ?? state.search?.text ?? "").trim() || null;
export const isEdited = () => state.draft !== null && words() !== (state.search?.text ?? null);

/** `picture` shows the last example of `like`, if that is a box.
 * @param {Query} query @param {HTMLCanvasElement} [picture] */
export const newSearch = (query, picture) => ask({ ...queryOf(null), ...query }, picture, {});

/** `narrowing` changes its filters too.
 * @param {Query} changes @param {HTMLCanvasElement} [picture] @param {Place} [narrowing] */
export function addToSearch(changes, picture, narrowing) {
  const { search, place } = state;
  const { show, cut, order, left, varied } = place.show === "new" ? {} : place;
  const query = { ...queryOf(search), text: words(), without: place.without ?? search?.without ?? null, ...changes };
  /** @type {Place} */
  const kept = { ...filters(), without: undefined, show, cut, order, varied, left: search?.tag?.name ?? left, ...narrowing };
  return ask(query, picture, kept, search?.search);
}

/** Takes off the filters, the typed ones too, and keeps the marks. */
export function dropFilters() {
  const { search, place } = state;
  /** @type {Query} */
  const query = { ...queryOf(search), text: search.filtered_out.text, where: null };
  return ask(query, null, { show: place.show, order: place.order, fold: place.fold, varied: place.varied, taught: place.taught }, search.search);
}

/** Asks the words in the box, and keeps the examples and the filters, unless those are a tag's.
 * @param {Query} changes @param {Place} narrowing */
function reword(changes, narrowing) {
  const { search, place } = state;
  if (search?.tag && words()) return ask({ ...queryOf(null), text: words() }, null, { varied: place.varied, ...narrowing });
  const query = queryOf(search);
  if (hasExamples(query) || !words()) return addToSearch({ literal: false, ...changes }, null, narrowing);
  // The marks answered other words, and no example ties them to these.
  /** @type {Place} */
  const kept = { ...filters(), taught: undefined, cut: place.cut, order: place.order, varied: place.varied, ...narrowing };
  return ask({ ...query, text: words(), literal: false, ...changes }, null, kept);
}

/** What Enter does. */
export const submit = () => (state.search && !isEdited() ? sharpen() : reword({}, {}));

/** Every change of a filter comes here. It applies along with the words in the box, and with any `changes` to the query.
 * @param {Place} narrowing @param {{changes?: Query, replace?: boolean}} [options] */
export function narrow(narrowing, { changes = {}, replace = false } = {}) {
  const { search, place } = state;
  if (!place.search || (search && isEdited())) return reword(changes, narrowing);
  const query = queryOf(search);
  const isEmptied = search && isBare(query) && !query.where && !Object.keys(narrowingOf({ ...place, ...narrowing })).length;
  // The server holds on to the tag that a search was begun with, whatever the address leaves out.
  const isUntagged = narrowing.tag === "" && search?.filters.tag;
  return isEmptied || isUntagged || Object.keys(changes).length ? addToSearch(changes, null, narrowing) : change(narrowing, { replace });
}

/** What is a part of a tag stays. */
export function clearFilters() {
  const { without, where } = queryOf(state.search?.tag ? null : state.search);
  const cleared = Object.fromEntries([...FILTERS, "cut", "order"].map((name) => [name, ""]));
  return narrow(cleared, { changes: without || where ? { without: null, where: null } : {} });
}

/** @param {Place} place */
const narrowingOf = (place) => Object.fromEntries(FILTERS.filter((name) => place[name] && !["without", "fold"].includes(name)).map((name) => [name, place[name]]));

/** On a tag, this only narrows the view, so that marks go on teaching it. @param {string} without */
export function leaveOut(without) {
  const isView = state.place.without || (without && state.search?.tag);
  return isView ? change({ without }) : addToSearch({ without });
}

/** @param {Query} query @param {HTMLCanvasElement} picture @param {Place} place @param {string} [marks_from] */
async function ask(query, picture, place, marks_from) {
  const [asked, typed] = [JSON.stringify([query, marks_from, place]), state.draft];
  if (asked === underWay) return;
  const narrowing = narrowingOf(place);
  if (isBare(query) && !query.where && !Object.keys(narrowing).length) return go({});
  underWay = asked;
  update({ asking: true });
  try {
    const page = await latest(resend().then(() => api("POST", "searches", { ...(isBare(query) && narrowing), ...query, marks_from, today: today(), k: 0 })));
    if (picture) keepPicture(/** @type {number[]} */ (page.like.at(-1)), picture);
    const draft = state.draft === typed ? null : state.draft; // words that were typed meanwhile stay
    go({ search: page.search, ...place });
    update({ draft });
  } finally {
    cancel();
  }
}

function cancel() {
  latest(Promise.resolve());
  underWay = null;
  update({ asking: false });
}

/** @param {Example} example @param {HTMLCanvasElement} [picture] */
export const moreLike = (example, picture) => newSearch({ like: [example] }, picture);
/** @param {"like" | "unlike"} side @param {Example} example @param {HTMLCanvasElement} [picture] */
export const addExample = (side, example, picture) => addToSearch({ [side]: [...queryOf(state.search)[side], example] }, picture);

/** @param {Blob} file */
export async function encode(file) {
  const vector = await api("POST", "examples", file);
  const bitmap = await createImageBitmap(file).catch(asNull); // the server reads more formats
  if (bitmap) keepPicture(vector, cutOut(bitmap));
  return vector;
}

/** Beside an open search, the user is asked what the pictures are for. @param {File[]} files */
export function drop(files) {
  if (!files.length) return;
  if (state.search) update({ dropped: files });
  else searchWith(files, false);
}

/** Searches with those of the files that can be read, and names the others.
 * @param {File[]} files @param {boolean} isAdding */
export async function searchWith(files, isAdding) {
  update({ asking: true, dropped: null });
  const outcomes = await Promise.allSettled(files.map(encode));
  update({ asking: false });
  const faults = outcomes.flatMap((one, n) => (one.status === "rejected" ? [`${files[n].name} was left out. ${one.reason.message}`] : []));
  const like = outcomes.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  if (like.length && isAdding) await addToSearch({ like: [...queryOf(state.search).like, ...like] });
  else if (like.length) await newSearch({ text: isEdited() ? words() : null, like });
  if (faults.length) tell(faults.join("\n"), true);
  if (like.length === 1) await findCopies(files[outcomes.findIndex(({ status }) => status === "fulfilled")]);
}

/** @param {File} file */
async function findCopies(file) {
  /** @type {State["origin"]} */
  const origin = { search: state.place.search, name: file.name, copies: null };
  update({ origin });
  const copies = await api("POST", "copies", file).catch(asNull);
  if (state.origin === origin) update({ origin: copies ? { ...origin, copies } : null });
}

watch(({ place }) => [place.search, place.view], cancel);
