// A few pictures from either side of the cut-off, above the grid, to be answered with ordinary marks.
import { sharpen } from "../actions/listing.js";
import { toggle } from "../actions/marks.js";
import { open } from "../actions/viewing.js";
import { $, button, element, fill, thumbnail } from "../dom.js";
import { state, update, watch } from "../store.js";
import { hasPicture, nameOf } from "../formatting.js";

const [strip, list] = [$("borderline"), $("questions")];
/** The pictures on show, and whether the next list decides if there are any. */
let [asked, isDue] = [/** @type {Image[]} */ ([]), true];

/** @param {Image} image */
function question(image) {
  const { id, time } = image;
  /** @param {Verdict} verdict @param {string} sign @param {string} title */
  const answer = (verdict, sign, title) =>
    // A double click's second half would take the mark back, or answer the next question.
    button(sign, ({ detail }) => detail > 1 || toggle([id], verdict), { className: verdict, title, ariaLabel: `${title}: ${nameOf(image)}` });
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const verdict = event.key === "y" ? "yes" : event.key === "n" ? "no" : null;
    if (!verdict || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // or the key would mark the grid's tile too
    if (!event.repeat) toggle([id], verdict);
  };
  const picture = button(hasPicture(image) ? thumbnail(id, time) : id, () => open({ photo: id, time: time ?? undefined }), { className: "picture-button", ariaLabel: `Look at ${nameOf(image)}` });
  const node = element("li", { onkeydown }, picture, answer("yes", "✓", "I mean this"), answer("no", "✕", "I do not mean this"));
  node.dataset.id = id;
  return node;
}

/** @param {Image[]} images */
function ask(images) {
  const hadFocus = list.contains(document.activeElement);
  const settled = element("li", { className: "settled" }, "That settles it.", button("Show the new order", () => sharpen()));
  fill(list, (asked = images).length ? images.map(question) : settled);
  if (hadFocus) list.querySelector("button").focus({ preventScroll: true });
}

// Only a new list opens or closes the strip, and its height is fixed, so marks never move the grid.
watch(
  ({ search, list, place, marks, dismissed }) => [search, list.replacing, list.error, place.show, marks, dismissed],
  (search, replacing, error, show, marks, dismissed) => {
    const offered = search?.borderline ?? [];
    /** @param {Image} image */
    const isUnmarked = ({ id }) => !marks.has(id);
    // The next pictures wait until these are all answered, and the server has heard the answers.
    const isOver = offered.length ? !asked.some(isUnmarked) && offered.every(isUnmarked) : asked.length > 0;
    isDue ||= replacing;
    if (!search || error || show || dismissed === search.search) strip.hidden = true;
    else if (isDue && !replacing) {
      ask(offered);
      [strip.hidden, isDue] = [!offered.length, false];
    } else if (isOver) ask(offered);
    for (const control of list.querySelectorAll(".yes, .no")) control.ariaPressed = String(control.className === marks.get(control.parentElement.dataset.id));
  },
);

$("dismiss").onclick = () => update({ dismissed: state.search.search });
