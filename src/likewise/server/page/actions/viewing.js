// Which image the viewer shows: the one in the URL, or the next suggestion under review.
import { api, latestOnly, path } from "../api.js";
import { state, update, watch } from "../store.js";
import { more, savedMarks } from "./listing.js";
import { pictureOf } from "./pictures.js";
import { change, filters } from "./place.js";

const SUGGESTED = 8;
const [latestPhoto, latestSuggestions] = [latestOnly(), latestOnly()];

/** Back closes the viewer, and finds the grid where it was. */
export function open(what) {
  const replace = Boolean(state.place.photo || state.place.review);
  change({ photo: undefined, review: undefined, ...what }, { replace, kept: { ...history.state, opened: true } });
}

export function close() {
  if (history.state?.opened) history.back();
  else change({ photo: undefined, review: undefined }, { replace: true });
}

export async function step(by) {
  if (state.review) return by > 0 && skip();
  const place = () => state.list.images.findIndex(({ id }) => id === state.place.photo);
  if (place() < 0) return;
  if (place() + by >= state.list.images.length) await more();
  const next = state.list.images[place() + by];
  if (next && state.place.photo) open({ photo: next.id });
}

function skip() {
  if (state.photo) update({ review: { ...state.review, skipped: [...state.review.skipped, state.photo.id] } });
}

async function find(id) {
  const [, side, place] = /^(like|unlike):(\d+)$/.exec(id) ?? [];
  const example = state.search?.[side]?.[place];
  if (example) return { id: "Your picture", src: pictureOf(example), paths: [] };
  return side ? null : (state.list.images.find((image) => image.id === id) ?? api("GET", path`images/${id}`));
}

/** New suggestions go after the one on the screen, and those that were marked stay for undo. */
async function suggest() {
  const k = SUGGESTED + (state.review?.skipped.length ?? 0);
  const found = await latestSuggestions(api("GET", path`searches/${state.place.search}/suggestions`, { ...filters(), k }));
  if (!state.review) return;
  const kept = state.review.queue.filter(({ id }) => state.marks.has(id) || id === state.photo?.id);
  const queue = [...kept, ...found.filter(({ id }) => !kept.some((image) => image.id === id))];
  update({ review: { ...state.review, queue, exhausted: found.length < k } });
}

watch(
  ({ place }) => [place.review && place.search],
  (search) => update({ review: search ? { queue: [], skipped: [], exhausted: false } : null }),
);
watch(
  (state) => [Boolean(state.review), savedMarks(state), state.review?.skipped, state.offline],
  (isOn, marks, _, offline) => isOn && marks && !offline && suggest(),
);
watch(
  ({ review, marks, place, search }) => [
    review ? review.queue.find(({ id }) => !marks.has(id) && !review.skipped.includes(id)) : place.photo,
    search?.search,
  ],
  async (wanted) => {
    const listed = typeof wanted === "string" ? state.list.images.find(({ id }) => id === wanted) : wanted;
    const show = (photo) => photo?.id !== state.photo?.id && update({ photo, drawn: null, about: {} });
    show(listed ?? null);
    show(await latestPhoto(Promise.resolve(listed ?? (wanted ? find(wanted) : null))));
  },
);
watch(
  ({ photo, search }) => [photo, search?.search],
  (photo, search) => {
    if (!photo || photo.src || state.review) return;
    if (state.list.images.some(({ id }) => id === photo.id)) update({ cursor: photo.id });
    const learn = async (name, route) => {
      const value = await api("GET", route).catch(() => null);
      if (state.photo === photo) update({ about: { ...state.about, [name]: value } });
    };
    if (search) learn("why", path`searches/${search}/explanations/${photo.id}`);
    // Looking for copies takes a moment, which someone who steps straight on should not spend.
    setTimeout(() => state.photo === photo && learn("copies", path`copies/${photo.id}`), 700);
  },
);
