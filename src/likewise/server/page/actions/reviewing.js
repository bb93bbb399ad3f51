// The suggestions under review. The one on the screen stays until this user answers or skips it.
import { api, asNull, at, latestOnly } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { savedMarks } from "./listing.js";
import { isOwn } from "./marks.js";
import { filters } from "./place.js";

const SUGGESTED = 8;
/** In milliseconds. The server holds a reviewer's images for four times as long. */
const RENEWAL = 30_000;
let renewed = 0;
const latest = latestOnly();
/** Each tab is a reviewer of its own, so that the server gives it other images. */
const reviewer = (sessionStorage["likewise-reviewer"] ??= String(Math.random()));

/** @param {string} search @param {Given<"GET", "searches/{search}/suggestions">} more */
const fetchSuggestions = (search, more) => api("GET", at("searches/{search}/suggestions", { search }), { reviewer, ...more });

/** @param {State} state */
export function underReview({ review, marks, photo }) {
  /** @param {Image} image */
  const isOpen = ({ id }) => !review.skipped.includes(id) && (!marks.has(id) || (id === photo?.id && !isOwn(id)));
  return review.queue.find(isOpen);
}

export function skip() {
  if (state.photo) update({ review: { ...state.review, skipped: [...state.review.skipped, state.photo.id] } });
}

/** Keeps the queue from other reviewers. After a long sleep, some of it may have gone to one. */
async function renew() {
  const { review, photo, marks } = state;
  if (!review || Date.now() - renewed < RENEWAL) return;
  renewed = Date.now();
  const images = review.queue.map(({ id }) => id).filter((id) => !marks.has(id));
  const lost = images.length ? await api("PUT", at("searches/{search}/holds", { search: review.search }), { reviewer, images }).catch(asNull) : [];
  if (!lost) renewed = 0;
  if (!lost?.length || !state.review) return;
  if (lost.includes(photo?.id)) tell("While you were away, that picture went to another reviewer.");
  update({ review: { ...state.review, queue: state.review.queue.filter(({ id }) => !lost.includes(id)) } });
  return suggest();
}

/** New suggestions go after the one on the screen, and those that were marked stay for undo. */
async function suggest() {
  await renew();
  const k = SUGGESTED + (state.review?.skipped.length ?? 0);
  const found = await latest(fetchSuggestions(state.place.search, { ...filters(), k, judging: state.photo?.id }));
  if (!state.review) return;
  const kept = state.review.queue.filter(({ id }) => state.marks.has(id) || id === state.photo?.id);
  const queue = [...kept, ...found.filter(({ id }) => !kept.some((image) => image.id === id))];
  update({ review: { ...state.review, queue, exhausted: found.length < k } });
}

watch(
  ({ place }) => [place.review && place.search],
  (search) => {
    if (state.review) fetchSuggestions(state.review.search, { k: 0 }).catch(() => {}); // frees its images for other reviewers
    update({ review: search ? { search, queue: [], skipped: [], exhausted: false } : null });
  },
);
watch(
  (state) => [Boolean(state.review), savedMarks(state), state.review?.skipped, state.offline],
  (isOn, marks, _, offline) => isOn && marks && !offline && suggest(),
);
setInterval(() => state.offline || renew(), 500);
