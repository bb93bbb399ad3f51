// The suggestions under review. The one on the screen stays until this user answers or skips it.
import { api, latestOnly, path } from "../api.js";
import { state, update, watch } from "../store.js";
import { savedMarks } from "./listing.js";
import { isOwn } from "./marks.js";
import { filters } from "./place.js";

const SUGGESTED = 8;
const latest = latestOnly();
/** Each tab is a reviewer of its own, so that the server gives it other images. */
const reviewer = (sessionStorage["likewise-reviewer"] ??= String(Math.random()));

const fetchSuggestions = (search, more) => api("GET", path`searches/${search}/suggestions`, { reviewer, ...more });

export function underReview({ review, marks, photo }) {
  const isOpen = ({ id }) => !review.skipped.includes(id) && (!marks.has(id) || (id === photo?.id && !isOwn(id)));
  return review.queue.find(isOpen);
}

export function skip() {
  if (state.photo) update({ review: { ...state.review, skipped: [...state.review.skipped, state.photo.id] } });
}

/** New suggestions go after the one on the screen, and those that were marked stay for undo. */
async function suggest() {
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
