// The keyboard.
import { moreLike } from "./actions/asking.js";
import * as auditing from "./actions/auditing.js";
import { sharpen } from "./actions/listing.js";
import { mark, redo, undo } from "./actions/marks.js";
import { cursorInSight, moveTo, select, selectAll, toggleSelected } from "./actions/selecting.js";
import * as sorting from "./actions/sorting.js";
import { type } from "./actions/typing.js";
import { open, step } from "./actions/viewing.js";
import { $ } from "./dom.js";
import { state } from "./store.js";
import { neighbour } from "./views/grid.js";

/** @param {(place: number, id: string, event: KeyboardEvent) => unknown} action @returns {(event?: KeyboardEvent) => void} */
const atCursor = (action) => (event) => {
  const place = cursorInSight();
  if (place !== null) action(place, state.list.images[place].id, event);
};

/** @param {Verdict} verdict */
function markTiles(verdict) {
  const one = atCursor((place, id) => {
    mark([id], verdict);
    if (verdict !== "clear") moveTo(place + 1);
  });
  return () => (state.selected.size ? mark([...state.selected], verdict) : one());
}

/** @param {Verdict} verdict */
const markPhoto = (verdict) => () => state.photo && !state.photo.src && mark([state.photo.id], verdict, state.drawn);
/** @param {(place: number) => number} to */
const move = (to) => atCursor((place, _, { shiftKey }) => moveTo(to(place), shiftKey));

/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const ANYWHERE = { "?": () => $("help").showModal(), u: undo, U: redo };
/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const IN_THE_VIEWER = {
  y: markPhoto("yes"),
  n: markPhoto("no"),
  c: markPhoto("clear"),
  arrowleft: () => step(-1),
  arrowright: () => step(1),
};
/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const ON_THE_GRID = {
  "/": () => $("words").focus(),
  y: markTiles("yes"),
  n: markTiles("no"),
  c: markTiles("clear"),
  arrowleft: move((place) => place - 1),
  arrowright: move((place) => place + 1),
  arrowup: move((place) => neighbour(place, -1)),
  arrowdown: move((place) => neighbour(place, 1)),
  m: atCursor((_, id) => moreLike(id)),
  x: atCursor((_, id) => toggleSelected(id)),
  r: () => state.search && open({ review: 1 }),
  s: () => sharpen(),
  a: selectAll,
  escape: () => select([]),
};

let wasTabbed = false;
addEventListener("pointerdown", () => (wasTabbed = false));

const columnsOfGuesses = () => getComputedStyle(document.querySelector(".guesses")).gridTemplateColumns.split(" ").length;
/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const IN_A_LABELLING = { enter: sorting.acceptShown, s: sorting.skip, arrowright: sorting.skip, u: sorting.undo };
/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const ON_TILES = {
  enter: sorting.acceptShown,
  u: sorting.undo,
  x: () => sorting.toggle(),
  " ": () => sorting.toggle(),
  arrowleft: () => sorting.moveCursor(-1),
  arrowright: () => sorting.moveCursor(1),
  arrowup: () => sorting.moveCursor(-columnsOfGuesses()),
  arrowdown: () => sorting.moveCursor(columnsOfGuesses()),
};
/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const IN_AN_AUDIT = { s: auditing.skip, arrowright: auditing.skip, u: auditing.undo };
/** @type {Record<string, (event?: KeyboardEvent) => unknown>} */
const YES_OR_NO = { y: () => auditing.answer(true), n: () => auditing.answer(false) };

/** In a labelling or an audit. Enter and Space are left to a button or a link that Tab has reached.
 * @param {string} key @param {KeyboardEvent} event */
function labellingAction(key, { target, ctrlKey, metaKey }) {
  const view = state.audit ? auditing : sorting;
  const [classes, isPlain] = [view.offered(), !ctrlKey && !metaKey];
  const typing = isPlain && classes && type(key, classes, view.answer);
  if (typing) return typing;
  if (["enter", " "].includes(key) && /** @type {Element} */ (target).matches("a:not([aria-current]), button") && wasTabbed) return null;
  if (state.audit) return IN_AN_AUDIT[key] ?? (!classes && YES_OR_NO[key]);
  return (document.querySelector(".guesses") ? ON_TILES : IN_A_LABELLING)[key];
}

/** Text fields take every key, and sliders, lists and videos take the arrows.
 * @param {HTMLElement} target @param {string} key */
function isTaken(target, key) {
  if (target.id === "words" && key === "arrowdown") return false;
  return target.matches("textarea, input:not([type=range])") || (target.matches("input, select, video") && key.startsWith("arrow"));
}

addEventListener("keydown", (event) => {
  let key = event.key?.toLowerCase() ?? "";
  if (event.altKey || isTaken(/** @type {HTMLElement} */ (event.target), key) || document.querySelector("dialog[open]:not(#viewer)")) return;
  if (event.ctrlKey || event.metaKey) key = { z: "u", y: "U" }[key];
  if (key === "u" && event.shiftKey) key = "U";
  wasTabbed ||= key === "tab";
  if ((state.sorting || state.audit) && key !== "?") {
    const action = labellingAction(key, event);
    if (action) event.preventDefault();
    if (action && (!event.repeat || (key.startsWith("arrow") && document.querySelector(".guesses")))) action();
    return;
  }
  const action = ANYWHERE[key] ?? ($("viewer").open ? IN_THE_VIEWER : ON_THE_GRID)[key];
  if (!action || (key.startsWith("arrow") && !state.list.images.length && !$("viewer").open)) return;
  event.preventDefault();
  if (!event.repeat || !"ync".includes(key)) action(event);
});
