// Starts searches. New words are a new question. Any other change of the query keeps the marks.
import { api, latestOnly } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { sharpen } from "./listing.js";
import { resend } from "./marks.js";
import { cut as cutOut, keepPicture } from "./pictures.js";
import { filters, go } from "./place.js";

const latest = latestOnly();
let underWay = null;

export const queryOf = (search) => ({
  text: search?.text ?? null,
  without: search?.without ?? null,
  like: search?.like ?? [],
  unlike: search?.unlike ?? [],
});

/** `picture` shows the last example of `like`, if that is a box. */
export async function ask(changes, { anew = false, picture = null } = {}) {
  const [old, query] = [queryOf(state.search), { ...queryOf(anew ? null : state.search), ...changes }];
  const asked = JSON.stringify(query);
  if (asked === underWay) return;
  if (!query.text && !query.like.length && !query.unlike.length) return go({});
  if (asked === JSON.stringify(old)) {
    cancel();
    return state.place.photo ? go({ search: state.place.search, ...filters() }) : sharpen();
  }
  const marks_from = anew || query.text !== old.text ? undefined : state.search?.search;
  underWay = asked;
  update({ asking: true });
  try {
    const page = await latest(resend().then(() => api("POST", "searches", { ...query, marks_from, k: 0 })));
    if (picture) keepPicture(page.like.at(-1), picture);
    const { show, cut, order } = marks_from && state.place.show !== "new" ? state.place : {};
    go({ search: page.search, ...filters(), show, cut, order });
  } finally {
    cancel();
  }
}

function cancel() {
  latest(Promise.resolve());
  underWay = null;
  update({ asking: false });
}

export const moreLike = (example, picture) => ask({ like: [example] }, { anew: true, picture });
export const addExample = (side, example, picture) =>
  ask({ [side]: [...queryOf(state.search)[side], example] }, { picture });

export async function encode(file) {
  const vector = await api("POST", "examples", file);
  const bitmap = await createImageBitmap(file).catch(() => null); // the server reads more formats
  if (bitmap) keepPicture(vector, cutOut(bitmap));
  return vector;
}

/** Searches with those of the files that can be read, and names the others. */
export async function addPictures(files, text) {
  if (!files.length) return;
  update({ asking: true });
  const outcomes = await Promise.allSettled(files.map(encode));
  update({ asking: false });
  const faults = outcomes.flatMap(({ reason }, n) => (reason ? `${files[n].name} was left out. ${reason.message}` : []));
  const vectors = outcomes.flatMap(({ value }) => (value ? [value] : []));
  if (vectors.length) await ask({ text, like: [...queryOf(state.search).like, ...vectors] });
  if (faults.length) tell(faults.join("\n"), true);
}

watch(({ place }) => [place.search, place.view], cancel);
