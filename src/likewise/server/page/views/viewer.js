// One image at full size. Under review, it is the next suggestion, and each answer brings another.
import { addExample, encode, moreLike } from "../actions/asking.js";
import { isOwn, mark, removeBox, toggle, undo } from "../actions/marks.js";
import { cut } from "../actions/pictures.js";
import { change } from "../actions/place.js";
import { moveTo, placeOf } from "../actions/selecting.js";
import { close, step } from "../actions/viewing.js";
import { $, button, element, fill, note, setOpen } from "../dom.js";
import { state, update, watch } from "../store.js";
import { chance, counted, dispute, isDone, matchedBox, nameOf, progress, SIDES } from "../formatting.js";
import { copies, details, reasons } from "./about.js";
import { shownPicture } from "./stage.js";

/** Hands a search the image, or the box that is drawn on it.
 * @param {(example: Example, picture?: HTMLCanvasElement) => unknown} search */
const withExample = (search) => async () => {
  const { photo, drawn } = state;
  if (!drawn) return search(photo.id);
  const picture = cut(shownPicture(), drawn);
  if (!photo.src) return search({ image: photo.id, box: drawn }, picture);
  search(await encode(await new Promise((resolve) => picture.toBlob(resolve))));
};

/** @param {State} state */
function actions({ photo, drawn, pointing, search, marks, boxes, review }) {
  /** @param {Verdict} className @param {string} text @param {Box} [box] */
  const verdict = (className, text, box) => {
    /** @param {MouseEvent} event */
    const onclick = ({ detail }) => {
      if (detail > 1) return; // a double click's second half would answer for the next picture
      if (box || review) mark([photo.id], className, box && state.drawn);
      else toggle([photo.id], className);
    };
    return search && !photo.src && button(text, onclick, { className, ariaPressed: !box && !review && marks.get(photo.id) === className });
  };
  const isExample = drawn || !photo.src;
  const swipes = !pointing && matchMedia("(pointer: coarse)").matches;
  const hint = !drawn && !photo.video && (swipes ? button("Point at a thing", () => update({ pointing: true })) : note("Drag on the picture to point at a thing."));
  const answers = [verdict("yes", drawn ? "✓ Yes, this part" : "✓ Yes", drawn), verdict("no", "✕ No")];
  if (review) return [answers, button("Skip", () => step(1)), button("Undo", undo), hint];
  return [
    answers,
    !drawn && boxes.has(photo.id) && button("Remove the box", () => removeBox(photo.id)),
    isExample && button(drawn ? "Search for this part" : "More like this", withExample(moreLike)),
    isExample && search && button("Add as example", withExample((...example) => addExample("like", ...example))),
    !drawn && !photo.src && search && button("Less like this", () => addExample("unlike", photo.id)),
    !drawn && matchedBox(photo, search) && !photo.video && button("Point at the match", () => update({ drawn: photo.box })),
    hint,
  ];
}

/** @param {Image} image */
function whyThis({ relevance }) {
  if (relevance > 0.8) return "It is probably one of the rest.";
  if (relevance > 0.3) return "It could go either way, so your answer also settles others like it.";
  return "A no makes surer that you have them all.";
}

/** Who has said what of an image. @param {string} id */
function marked(id) {
  const { search, marks } = state;
  if (dispute(id, search)) return `People disagree: ${dispute(id, search)}.`;
  if (marks.has(id)) return `${isOwn(id) ? "You" : search.of_others[id]} marked it ${marks.get(id)}.`;
  return SIDES.some((side) => search?.[side].includes(id)) && "It is an example of this search.";
}

/** @param {State} state */
function guidance({ photo, search, review }) {
  const canStop = search?.remaining && isDone(search.remaining) && search.yes.length > 0;
  const skipped = review.skipped.length ? `, but for ${counted(review.skipped.length, "image")} that you skipped` : "";
  const seeMatches = () => change({ review: undefined, show: "matches" }, { replace: true });
  return [
    element("p", { role: "status" }, element("strong", {}, progress(state))),
    photo && note(marked(photo.id)),
    canStop && element("p", { className: "stop" }, "You have probably found them all. ", button("See the matches", seeMatches, { className: "primary" })),
    note(photo ? `Why this one? It was ${chance(photo.relevance)} likely when it was picked. ${whyThis(photo)}` : review.exhausted ? `Nothing is left to ask you about${skipped}.` : "Choosing the next…"),
    element("p", { className: "faint keys" }, "Y is yes, N is no, → skips, and U undoes."),
  ];
}

watch(
  ({ photo, review }) => [Boolean(photo || review)],
  (isOpen) => {
    // Closing hands the focus back to the tile that was opened first, and the cursor would follow.
    const [wasOpen, { cursor }] = [$("viewer").open, state];
    setOpen($("viewer"), isOpen);
    if (wasOpen && !isOpen && !state.list.replacing) moveTo(placeOf(cursor));
  },
);

watch(
  ({ photo, drawn, search, marks, review, boxes, pointing, list }) => [photo, Boolean(drawn), search?.search, marks, Boolean(review), boxes, pointing, list.images.length > 0],
  (photo, _drawn, _search, _marks, isReview) => {
    $("name").textContent = isReview ? "Is this one?" : photo ? nameOf(photo) : "";
    $("previous").hidden = $("next").hidden = isReview || !state.list.images.length;
    fill($("viewer-actions"), photo && actions(state));
    if ($("viewer").open && !$("viewer").contains(document.activeElement)) $("close").focus();
  },
);

watch(
  ({ photo, about, review, search, marks }) => [photo, about, review, search, marks],
  (photo, about, review) => fill($("facts"), review ? guidance(state) : photo && [details(photo), reasons(about.why, marked(photo.id)), copies(about.copies)]),
);

$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("close").onclick = close;
$("viewer").onkeydown = (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  if (state.drawn) update({ drawn: null });
  else close();
};
// A phone's back gesture closes a dialog by itself.
$("viewer").onclose = () => (state.photo || state.review) && !$("viewer").open && close();
