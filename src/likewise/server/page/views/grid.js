// The grid. Only the tiles near the screen exist, so a long list costs no more than a short one.
import { placeOf } from "../actions/selecting.js";
import { $ } from "../dom.js";
import { state, update, watch } from "../store.js";
import { firstThat, justify } from "./layout.js";
import { paint, tile } from "./tile.js";

const MARGIN = 500;
const grid = $("grid");
/** @type {[Frame[], Map<Image, HTMLElement>, number]} */
let [frames, tiles, timer] = [[], new Map(), 0];

/** The span of the grid that neither the header nor the tray covers. */
function inView() {
  const [origin, header] = [grid.getBoundingClientRect().top, document.querySelector("header")];
  return [Math.max(header.getBoundingClientRect().bottom, 0) - origin, innerHeight - $("tray").offsetHeight - origin];
}

function layOut() {
  frames = justify(state.list.images, grid.clientWidth);
  grid.style.height = `${frames.length && frames.at(-1).top + frames.at(-1).height}px`;
  draw();
}

function draw() {
  const [[top, bottom], { images }] = [inView(), state.list];
  if (frames.length !== images.length) return;
  /** @param {number} line @param {number} share */
  const below = (line, share) => firstThat(frames, (frame) => frame.top + share * frame.height > line);
  const sight = [below(top, 0.6), below(bottom, 0.4) - 1, below(bottom + MARGIN, 0) - 1];
  const [start, cursor] = [below(top - MARGIN, 1), placeOf(state.cursor)];
  const places = new Set(Array.from({ length: Math.max(sight[2] + 1 - start, 0) }, (_, n) => start + n));
  if (cursor >= 0) places.add(cursor); // or the keyboard would lose its focus
  const drawn = new Map();
  for (const place of [...places].sort((a, b) => a - b)) {
    drawn.set(images[place], tiles.get(images[place]) ?? tile(images[place]));
    paint(drawn.get(images[place]), images[place], frames[place], place === (cursor < 0 ? sight[0] : cursor));
  }
  for (const [image, node] of tiles) if (!drawn.has(image)) node.remove();
  let next = null;
  for (const node of [...drawn.values()].reverse()) next = node.isConnected ? node : grid.insertBefore(node, next);
  tiles = drawn;
  if (sight.join() !== state.sight.join()) update({ sight });
}

/** Scrolls as little as shows a place, or else puts it where it was before a reload. @param {Destination} destination */
function scrollToPlace({ id, place, offset, reveal }) {
  const found = placeOf(id) < 0 ? Math.min(place, frames.length - 1) : placeOf(id);
  const [frame, [top, bottom]] = [frames[found], inView()];
  if (!frame || (!reveal && !place)) scrollTo(0, 0);
  else if (reveal) scrollBy(0, Math.min(frame.top - top - 6, 0) || Math.max(frame.top + frame.height + 6 - bottom, 0));
  else scrollBy(0, frame.top + grid.getBoundingClientRect().top - offset);
  draw();
  if (reveal) tiles.get(state.list.images[found])?.querySelector("button").focus({ preventScroll: true });
}

/** Marked images leave the hits, so the place is kept by the first that is not. */
function rememberScroll() {
  const { list, marks, sight } = state;
  const place = list.images.findIndex(({ id }, n) => n >= sight[0] && (!marks.has(id) || state.place.show));
  if (list.replacing || !frames[place]) return;
  const offset = frames[place].top + grid.getBoundingClientRect().top;
  const destination = scrollY ? { id: list.images[place].id, place, offset } : undefined;
  history.replaceState({ ...history.state, destination }, "");
}

/** The place of the nearest tile in the row above (-1) or below (1). @param {number} place @param {number} direction */
export function neighbour(place, direction) {
  const from = frames[place];
  const line = direction > 0 ? from.top + from.height + 20 : from.top - 20;
  /** @param {Frame} frame */
  const isPast = ({ top, height, left, width }) => top > line || (top + height > line && left + width + 6 > from.left + from.width / 2);
  return line < 0 ? place : Math.min(firstThat(frames, isPast), frames.length - 1);
}

watch(({ list }) => [list.images], layOut);
watch(({ marks, boxes, unsaved, retrying, selected, cursor, search }) => [marks, boxes, unsaved, retrying, selected, cursor, search], draw);
watch(({ destination }) => [destination], (destination) => destination && requestAnimationFrame(() => scrollToPlace(destination)));
watch(({ list, asking }) => [Boolean(list.replacing || asking)], (isBusy) => (grid.ariaBusy = String(isBusy)));

/** The tile that keeps its place while the window is being resized. @type {[number, Destination, number]} */
let [width, anchor, resizing] = [0, null, 0];

function resize() {
  const [place] = state.sight;
  const offset = frames[place]?.top + grid.getBoundingClientRect().top;
  anchor ??= place > 0 && frames[place] && { place, offset };
  layOut();
  if (anchor) scrollToPlace(anchor);
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    anchor = null;
  }, 400);
}

new ResizeObserver(() => (width === grid.clientWidth ? draw() : ((width = grid.clientWidth), requestAnimationFrame(resize)))).observe(document.querySelector("main"));
addEventListener("resize", draw);
addEventListener("scroll", () => {
  draw();
  clearTimeout(timer);
  timer = setTimeout(rememberScroll, 150);
});
addEventListener("click", rememberScroll, true);
addEventListener("keydown", ({ repeat }) => repeat || rememberScroll(), true);
grid.addEventListener("focusin", ({ target }) => update({ cursor: /** @type {Element} */ (target).closest(".tile").getAttribute("data-id") }));
