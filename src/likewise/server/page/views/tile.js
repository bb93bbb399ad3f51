// One image of the grid.
import { moreLike } from "../actions/asking.js";
import { toggle } from "../actions/marks.js";
import { point, range, toggleSelected } from "../actions/selecting.js";
import { open } from "../actions/viewing.js";
import { button, element, outline, thumbnail } from "../dom.js";
import { state } from "../store.js";
import { chance, clock, dispute, hasPicture, matchedBox, nameOf } from "../formatting.js";
import { shapeOf } from "./layout.js";

/** A tile outlines only boxes under this share of its area, since a larger one points at nothing. */
const SMALL = 0.3;

function click({ shiftKey, ctrlKey, metaKey, detail }, id, verdict) {
  if (verdict && detail > 1) return; // a double click's second half would take the mark back
  if (verdict) toggle(shiftKey ? range(id) : state.selected.has(id) ? [...state.selected] : [id], verdict);
  else if (ctrlKey || metaKey) toggleSelected(id);
  else if (!shiftKey) open({ photo: id });
  point(id, shiftKey && !verdict);
}

export function tile(image) {
  const { id, relevance, marked, time, folded, description } = image;
  const control = (className, content, title, onclick) =>
    button(content, onclick, { className, title, ariaLabel: `${title}: ${nameOf(image)}` });
  const picture = element("span", { className: "picture" }, thumbnail(id, time), element("span", { className: "box" }));
  picture.style.setProperty("--shape", shapeOf(image));
  const notes = [
    relevance !== null && !marked && chance(relevance),
    image.video && `▶ ${time === null ? "" : clock(time)}`,
    folded.length > 0 && `+${folded.length}`,
  ].filter(Boolean);
  const node = element(
    "li",
    { className: "tile" },
    control("open", hasPicture(image) ? picture : id, description?.caption ?? "Open", (event) => click(event, id)),
    notes.length > 0 && element("span", { className: "badge" }, notes.join(" · ")),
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

/** Only one tile `isTabbed`, so that Tab can get past the grid. */
export function paint(node, image, frame, isTabbed) {
  const [id, box] = [image.id, matchedBox(image, state.search)];
  for (const [side, length] of Object.entries(frame)) node.style[side] = `${length}px`;
  node.dataset.mark = state.marks.get(id) ?? "";
  const said = dispute(id, state.search);
  Object.assign(node.querySelector(".disputed"), { textContent: said, hidden: !said });
  node.classList.toggle("unsaved", state.retrying && state.unsaved.has(id));
  node.classList.toggle("selected", state.selected.has(id));
  node.classList.toggle("cursor", state.cursor === id);
  for (const control of node.querySelectorAll("button")) {
    control.tabIndex = isTabbed ? 0 : -1;
    if (control.matches(".yes, .no")) control.ariaPressed = control.className === node.dataset.mark;
  }
  const isSmall = box && (box[2] - box[0]) * (box[3] - box[1]) < SMALL;
  node.querySelectorAll(".box").forEach((one) => outline(one, state.boxes.get(id) ?? (isSmall && box)));
}
