// The two ways to ask. A new search starts from nothing. Adding to one keeps its marks and filters.
import { api, latestOnly } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { sharpen } from "./listing.js";
import { resend } from "./marks.js";
import { cut as cutOut, keepPicture } from "./pictures.js";
import { change, FILTERS, filters, go } from "./place.js";

const latest = latestOnly();
let underWay = null;

/** The browser's day, which may not be the server's. */
const today = (now = new Date()) => new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

export const queryOf = (search) => ({
  text: search?.text ?? null,
  without: search?.without ?? null,
  literal: search?.literal ?? false,
  like: search?.like ?? [],
  unlike: search?.unlike ?? [],
});

/** The words in the box. */
export const words = () => (state.draft ?? state.search?.text ?? "").trim() || null;
export const isEdited = () => state.draft !== null && words() !== (state.search?.text ?? null);

/** `picture` shows the last example of `like`, if that is a box. */
export const newSearch = (query, picture) => ask({ ...queryOf(null), ...query }, picture, {});

export function addToSearch(changes, picture) {
  const { search, place } = state;
  const { show, cut, order, left } = place.show === "new" ? {} : place;
  const query = { ...queryOf(search), text: words(), without: place.without ?? search?.without ?? null, ...changes };
  const kept = { ...filters(), without: undefined, show, cut, order, left: search?.tag?.name ?? left };
  return ask(query, picture, kept, search?.search);
}

/** Takes off the filters, the typed ones too, and keeps the marks. */
export function dropFilters() {
  const { search, place } = state;
  const query = { ...queryOf(search), text: search.filtered_out.text };
  return ask(query, null, { show: place.show, order: place.order, fold: place.fold, taught: place.taught }, search.search);
}

/** With nothing else to go by, it lists all that pass, the newest first. */
export const browse = (filters) => ask(queryOf(null), null, filters);

/** What Enter does. With no words, it only takes them out of the search. */
export function submit() {
  if (state.search && !isEdited()) return sharpen();
  return words() ? newSearch({ text: words() }) : addToSearch({});
}

/** On a tag, this only narrows the view, so that marks go on teaching it. */
export function leaveOut(without) {
  const isView = state.place.without || (without && state.search?.tag);
  return isView ? change({ without }) : addToSearch({ without });
}

async function ask(query, picture, place, marks_from) {
  const [asked, typed] = [JSON.stringify([query, marks_from, place]), state.draft];
  if (asked === underWay) return;
  const narrowing = Object.fromEntries(FILTERS.filter((name) => place[name] && name !== "without").map((name) => [name, place[name]]));
  const isBare = !query.text && !query.like.length && !query.unlike.length && !query.without;
  if (isBare && !Object.keys(narrowing).some((name) => name !== "fold")) return go({});
  underWay = asked;
  update({ asking: true });
  try {
    const page = await latest(resend().then(() => api("POST", "searches", { ...(isBare && narrowing), ...query, marks_from, today: today(), k: 0 })));
    if (picture) keepPicture(page.like.at(-1), picture);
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

export const moreLike = (example, picture) => newSearch({ like: [example] }, picture);
export const addExample = (side, example, picture) => addToSearch({ [side]: [...queryOf(state.search)[side], example] }, picture);

export async function encode(file) {
  const vector = await api("POST", "examples", file);
  const bitmap = await createImageBitmap(file).catch(() => null); // the server reads more formats
  if (bitmap) keepPicture(vector, cutOut(bitmap));
  return vector;
}

/** Beside an open search, the user is asked what the pictures are for. */
export function drop(files) {
  if (!files.length) return;
  if (state.search) update({ dropped: files });
  else searchWith(files, false);
}

/** Searches with those of the files that can be read, and names the others. */
export async function searchWith(files, isAdding) {
  update({ asking: true, dropped: null });
  const outcomes = await Promise.allSettled(files.map(encode));
  update({ asking: false });
  const faults = outcomes.flatMap(({ reason }, n) => (reason ? `${files[n].name} was left out. ${reason.message}` : []));
  const like = outcomes.flatMap(({ value }) => (value ? [value] : []));
  if (like.length && isAdding) await addToSearch({ like: [...queryOf(state.search).like, ...like] });
  else if (like.length) await newSearch({ text: isEdited() ? words() : null, like });
  if (faults.length) tell(faults.join("\n"), true);
  if (like.length === 1) await findCopies(files[outcomes.findIndex(({ value }) => value)]);
}

async function findCopies(file) {
  const origin = { search: state.place.search, name: file.name, copies: null };
  update({ origin });
  const copies = await api("POST", "copies", file).catch(() => undefined);
  if (state.origin === origin) update({ origin: copies ? { ...origin, copies } : null });
}

watch(({ place }) => [place.search, place.view], cancel);
