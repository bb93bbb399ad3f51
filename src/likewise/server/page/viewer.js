// One image at full size, with its details and the reasons for its rank.
import { api, searchPath } from "./api.js";
import { $, button, element, nameOf, percent, strip, when } from "./dom.js";
import { addExample, moreLike } from "./query.js";

export const viewer = {
  image: null,

  /** `marking` has the search's id and toggle(ids, verdict). It is null while browsing. */
  open(image, marking) {
    this.image = image;
    const leave = (action) => () => {
      $("viewer").close();
      action();
    };
    const mark = (verdict, text) =>
      marking && button(text, () => marking.toggle([image.id], verdict), { className: verdict });
    $("large").src = `/api/v1/previews/${encodeURIComponent(image.id)}`;
    $("large").alt = $("name").textContent = nameOf(image);
    const actions = [
      mark("yes", "✓ Yes"),
      mark("no", "✕ No"),
      button("More like this", leave(() => moreLike(image.id))),
      marking && button("Add as example", leave(() => addExample("like", image.id))),
      marking && button("Less like this", leave(() => addExample("unlike", image.id))),
    ];
    $("viewer-actions").replaceChildren(...actions.filter(Boolean));
    $("details").replaceChildren(...details(image));
    $("why").replaceChildren();
    if (!$("viewer").open) $("viewer").showModal();
    if (marking) explain(marking.search, image);
  },

  paint(standing) {
    for (const verdict of ["yes", "no"]) {
      const control = $("viewer-actions").querySelector(`.${verdict}`);
      if (control) control.ariaPressed = standing.get(this.image.id) === verdict;
    }
  },
};

function details(image) {
  return [
    ["Size", image.width && `${image.width} × ${image.height}`],
    ["Date", image.taken && when(image.taken, "UTC")],
    ...image.paths.map((path) => ["File", path]),
    ["Id", image.id],
  ]
    .filter(([, value]) => value)
    .flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
}

async function explain(search, image) {
  const why = await api("GET", `${searchPath(search)}/explanations/${encodeURIComponent(image.id)}`);
  if (viewer.image !== image) return;
  const reason = (text, ids = []) => element("li", {}, text, ids.length > 0 && strip(ids));
  const resembled = (wanted) =>
    why.marks.filter((mark) => mark.wanted === wanted && Math.abs(mark.weight) > 0.01 && mark.weight > 0 === wanted);
  const likeness = (marks, text) =>
    marks.length > 0 && reason(text, marks.map((mark) => mark.image).filter(Boolean));
  const reasons = [
    why.words > 0.1 && reason("It matches the words."),
    why.phrases.map((phrase) => reason(`Earlier searches for “${phrase}” count too.`)),
    likeness(resembled(true), "It resembles what you asked for or marked yes:"),
    likeness(resembled(false), "It is held back by its likeness to what you marked no:"),
    why.concepts
      .filter((concept) => concept.weight > 0)
      .map(({ name, number, images }) =>
        reason(`It fits the team’s concept ${name ? `“${name}”` : number}:`, images),
      ),
  ];
  $("why").replaceChildren(
    element("h3", {}, "Why this?"),
    element("ul", {}, reason(`The chance that you want it is ${percent(why.relevance)}.`), ...reasons),
  );
}
