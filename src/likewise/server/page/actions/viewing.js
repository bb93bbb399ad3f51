// Which image the viewer shows: the one in the URL, or the suggestion under review.
import { api, asNull, at, latestOnly } from "../api.js";
import { state, update, watch } from "../store.js";
import { matchedBox } from "../formatting.js";
import { loadUntil } from "./listing.js";
import { pictureOf } from "./pictures.js";
import { change, CLOSED, filters } from "./place.js";
import { skip, underReview } from "./reviewing.js";

const latestPhoto = latestOnly();
/** @param {string} id */
const listed = (id) => state.list.images.find((image) => image.id === id);

/** Back closes the viewer, and finds the grid where it was. The URL says where the hit matched. @param {PlaceChange & {photo?: string}} what */
export function open(what) {
  const [replace, hit] = [Boolean(state.place.photo || state.place.review), listed(what.photo)];
  const where = hit && { time: hit.time, box: matchedBox(hit, state.search)?.join() };
  change({ ...CLOSED, ...where, ...what }, { replace, kept: { ...history.state, opened: true } });
}

export function close() {
  if (history.state?.opened) history.back();
  else change(CLOSED, { replace: true });
}

/** From an image that is not listed, such as a marked one, the next is the first. @param {number} by */
export async function step(by) {
  if (state.review) return by > 0 && skip();
  const place = () => state.list.images.findIndex(({ id }) => id === state.place.photo);
  await loadUntil(() => place() >= 0 && place() + by < state.list.images.length);
  const next = state.list.images[place() + by];
  if (next && state.place.photo) open({ photo: next.id });
}

/** @param {Image} image @returns {Image} */
function asLinked(image) {
  const [time, box] = [parseFloat(state.place.time), state.place.box?.split(",").map(Number)];
  const isBox = box?.length === 4 && box.every((side) => side >= 0 && side <= 1);
  return image && { ...image, ...(time >= 0 && { time }), ...(isBox && { box: /** @type {Box} */ (box) }) };
}

/** @param {string} id @returns {Promise<Photo>} */
async function find(id) {
  const [, side, place] = /^(like|unlike):(\d+)$/.exec(id) ?? [];
  const example = state.search?.[/** @type {"like" | "unlike"} */ (side)]?.[+place];
  if (example) return { id: "Your picture", src: pictureOf(/** @type {number[]} */ (example)), paths: [] };
  return side ? null : asLinked(await api("GET", at("images/{image}", { image: id })));
}

watch(
  (state) => [state.review ? underReview(state) : state.place.photo, state.search?.search],
  async (wanted) => {
    const known = typeof wanted === "string" ? asLinked(listed(wanted)) : wanted;
    /** @param {Photo} photo */
    const show = (photo) => photo?.id !== state.photo?.id && update({ photo, drawn: null, pointing: false, about: {} });
    if (known || wanted !== state.photo?.id) show(known ?? null);
    show(await latestPhoto(Promise.resolve(known ?? (wanted && typeof wanted === "string" ? find(wanted) : null))));
  },
);
watch(
  ({ photo, search }) => [photo, search?.search],
  (photo, search) => {
    if (!photo || photo.src || state.review) return;
    if (listed(photo.id)) update({ cursor: photo.id });
    /** @template {keyof State["about"]} Name @param {Name} name @param {Promise<State["about"][Name]>} answer */
    const learn = async (name, answer) => {
      const value = await answer.catch(asNull);
      if (state.photo === photo) update({ about: { ...state.about, [name]: value } });
    };
    if (search) learn("why", api("GET", at("searches/{search}/explanations/{image}", { search, image: photo.id }), { taught: filters().taught, without: filters().without }));
    // Looking for copies takes a moment, which someone who steps straight on should not spend.
    setTimeout(() => state.photo === photo && learn("copies", api("GET", at("copies/{image}", { image: photo.id }))), 700);
  },
);
