// The picture in the viewer. A mouse draws a box on it, and a finger swipes to the next.
import { step } from "../actions/viewing.js";
import { path } from "../api.js";
import { $, element, fill, outline, thumbnail } from "../dom.js";
import { state, update, watch } from "../store.js";
import { matchedBox, nameOf } from "../formatting.js";
import { player } from "./player.js";

const [LEAST, SWIPE] = [0.02, 50];
const stage = $("stage");
const box = element("span", { className: "box" });

export const shownPicture = () => stage.querySelector("img");

/** The thumbnail stands in until the large picture has come, so the last one never lingers. @param {Photo} photo */
function still(photo) {
  const picture = photo.src ? element("img", { src: photo.src, draggable: false }) : thumbnail(photo.id);
  const fit = () => stage.style.setProperty("--shape", String(picture.naturalWidth / picture.naturalHeight));
  Object.assign(picture, { alt: photo.description?.caption ?? nameOf(photo), loading: "eager", onload: fit });
  const src = path`/api/v1/previews/${photo.id}`;
  if (!photo.src) element("img", { src, onload: () => (picture.src = src) });
  return [picture, box];
}

watch(
  ({ photo }) => [photo],
  (photo) => {
    stage.style.setProperty("--shape", String(photo?.width / photo?.height || 1));
    fill(stage, photo && (photo.video ? player(photo) : still(photo)));
  },
);

watch(
  ({ photo, drawn, boxes, search }) => [drawn, photo && (boxes.get(photo.id) ?? matchedBox(photo, search))],
  (drawn, known) => outline(box, drawn ?? known).classList.toggle("drawn", Boolean(drawn)),
);

/** @param {PointerEvent} event */
function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = stage.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
}

/** @param {PointerEvent} event */
const swipes = ({ pointerType }) => pointerType === "touch" && !state.pointing;

$("theatre").onpointerdown = (start) => {
  $("theatre").onpointerup = ({ clientX, clientY }) => {
    const [across, down] = [clientX - start.clientX, clientY - start.clientY];
    if (swipes(start) && start.isPrimary && Math.abs(across) > Math.max(SWIPE, Math.abs(down))) step(-Math.sign(across));
  };
};
/** @param {PointerEvent} start */
stage.onpointerdown = (start) => {
  if (swipes(start) || !shownPicture() || state.photo.video || start.button) return;
  const [x, y] = pointOf(start);
  stage.setPointerCapture(start.pointerId);
  update({ drawn: null });
  stage.onpointermove = (event) => {
    const [toX, toY] = pointOf(event);
    const isBox = Math.min(Math.abs(toX - x), Math.abs(toY - y)) > LEAST;
    update({ drawn: isBox ? [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)] : null });
  };
};
stage.onlostpointercapture = () => {
  stage.onpointermove = null;
};
