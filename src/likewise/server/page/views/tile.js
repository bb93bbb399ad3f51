// One image of the grid.
import { moreLike } from "../actions/asking.js";
import { toggle } from "../actions/marks.js";
import { point, range, toggleSelected } from "../actions/selecting.js";
import { open } from "../actions/viewing.js";
import { button, element, outline, thumbnail } from "../dom.js";
import { state } from "../store.js";
import { chance, clock, dispute, hardlyFits, hasPicture, matchedBox, nameOf } from "../formatting.js";
import { shapeOf } from "./layout.js";

/** A tile outlines only boxes under this share of its area, since a larger one points at nothing. */
const SMALL = 0.3;

/** @param {MouseEvent} event @param {string} id @param {Verdict} [verdict] */
function click({ shiftKey, ctrlKey, metaKey, detail }, id, verdict) {
  if (verdict && detail > 1) return; // a double click's second half would take the mark back
  if (verdict) toggle(shiftKey ? range(id) : state.selected.has(id) ? [...state.selected] : [id], verdict);
  else if (ctrlKey || metaKey) toggleSelected(id);
  else if (!shiftKey) open({ photo: id });
  point(id, shiftKey && !verdict);
}

/** @param {Image} image */
export function tile(image) {
  const { id, time, description } = image;
  /** @param {string} className @param {Child} content @param {string} title @param {(event: MouseEvent) => unknown} onclick */
  const control = (className, content, title, onclick) =>
    button(content, onclick, { className, title, ariaLabel: `${title}: ${nameOf(image)}` });
  const picture = element("span", { className: "picture" }, thumbnail(id, time), element("span", { className: "box" }));
  picture.style.setProperty("--shape", String(shapeOf(image)));
  const node = element(
    "li",
    { className: "tile" },
    control("open", hasPicture(image) ? picture : id, description?.caption ?? "Open", (event) => click(event, id)),
    element("span", { className: "badge" }),
    element("span", { className: "disputed", hidden: true }),
    element(
      "div",
      { className: "tools" },
      control("yes", "✓", "Yes", (event) => click(event, id, "yes")),
      control("no", "✕", "No", (event) => click(event, id, "no")),
      control("like", "≈", "More like this", () => moreLike(id)),
    ),
  );
  node.dataset.id = id;
  return node;
}

/** @param {Image} image @param {boolean} isMiss */
function badge({ relevance, marked, video, time, folded }, isMiss) {
  const notes = [relevance !== null && !marked && !isMiss && chance(relevance), video && `▶ ${time === null ? "" : clock(time)}`, folded.length > 0 && `+${folded.length}`];
  return notes.filter(Boolean).join(" · ");
}

/** Only one tile `isTabbed`, so that Tab can get past the grid.
 * @param {HTMLElement} node @param {Image} image @param {Frame} frame @param {boolean} isTabbed */
export function paint(node, image, frame, isTabbed) {
  const [id, box] = [image.id, !hardlyFits(image, state.search) && matchedBox(image, state.search)];
  for (const [side, length] of Object.entries(frame)) node.style.setProperty(side, `${length}px`);
  node.dataset.mark = state.marks.get(id) ?? "";
  const said = dispute(id, state.search);
  Object.assign(node.querySelector(".disputed"), { textContent: said, hidden: !said });
  // A tile keeps the chance that it was ranked with, which later noes may have made far too high.
  const isMiss = Boolean(state.search?.nothing_fits) && !state.place.show;
  const notes = badge(image, isMiss);
  Object.assign(node.querySelector(".badge"), { textContent: notes, hidden: !notes });
  node.classList.toggle("miss", isMiss);
  node.classList.toggle("unsaved", state.retrying && state.unsaved.has(id));
  node.classList.toggle("selected", state.selected.has(id));
  node.classList.toggle("cursor", state.cursor === id);
  for (const control of node.querySelectorAll("button")) {
    control.tabIndex = isTabbed ? 0 : -1;
    if (control.matches(".yes, .no")) control.ariaPressed = String(control.className === node.dataset.mark);
  }
  const isSmall = box && (box[2] - box[0]) * (box[3] - box[1]) < SMALL;
  node.querySelectorAll(".box").forEach((one) => outline(one, state.boxes.get(id) ?? (isSmall && box)));
}
