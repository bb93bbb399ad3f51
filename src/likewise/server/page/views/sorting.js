// A labelling: its classes with their counts, and one picture to label or a grid to accept.
import { openAudit } from "../actions/auditing.js";
import { link } from "../actions/place.js";
import { acceptProposed, acceptShown, answer, modeOf, route, skip, toggleException, undo } from "../actions/sorting.js";
import { api } from "../api.js";
import { $, button, element, fill, heading, note, thumbnail } from "../dom.js";
import { state, watch } from "../store.js";
import { chance, counted, nameOf } from "../formatting.js";
import { choices, keyed, large, NONE } from "./choices.js";

const EMPTY = {
  ask: "Every image has a label.",
  grid: "No guess is left for this class.",
  doubtful: "No label looks mistaken.",
};
const EXPORTS = { imagefolder: "Training folders", csv: "CSV" };

export const classesOf = ({ counts }) => counts.slice(0, -1).map(({ label }) => label);

function tab(place, ...content) {
  const href = link({ view: "sort", of: state.place.of, ...place });
  const isCurrent = place.show === state.place.show && place.label === state.place.label;
  return element("a", { href, ariaCurrent: isCurrent ? "page" : null }, content);
}

async function audit() {
  const { id, name } = (await api("GET", "labellings")).find(({ name }) => name.toLowerCase() === state.place.of.toLowerCase());
  await openAudit(id, { labelling: name });
}

function side({ counts }) {
  const sum = (kind) => counts.reduce((total, count) => total + count[kind], 0);
  const row = ({ label, people, models, guessed }) =>
    tab({ show: "grid", label: label ?? undefined }, element("span", {}, label ?? NONE), element("small", {}, `${people.toLocaleString()} of ${(people + models + guessed).toLocaleString()}`));
  const download = ([format, text]) => element("a", { href: `/api/v1/${route("/export", { format })}`, download: "" }, `Export: ${text}`);
  return [
    heading(state.place.of),
    element("nav", { ariaLabel: "Views of this labelling" }, tab({}, "Label the next"), tab({ show: "doubtful" }, "Doubtful labels"), note("Each class’s guesses, and how many images are labelled:"), counts.map(row)),
    sum("models") > 0 && [note(`${counted(sum("models"), "image")} model-labelled. They teach once you accept them.`), button("Accept all", acceptProposed)],
    element("div", { className: "row" }, button("Audit", audit), button("Classes…", () => $("classes").showModal()), Object.entries(EXPORTS).map(download)),
  ];
}

const origin = ({ marked_by, relevance }) => marked_by ?? `${chance(relevance)} sure`;

function one({ images: [image], ...sorting }, mode) {
  const name = image.label ?? NONE;
  return [
    large(image),
    element("p", { role: "status" }, mode === "ask" ? `Guess: ${name}, ${origin(image)}.` : `Labelled “${name}” by ${image.marked_by ?? "someone"}, which looks wrong.`),
    choices(classesOf(sorting), answer, image.label),
    element("div", { className: "row" }, keyed("Enter", mode === "ask" ? "Take the guess" : "Keep it", acceptShown), keyed("S", "Skip", skip), undoButton()),
  ];
}

function grid(sorting) {
  const { images, exceptions, cursor } = sorting;
  const cell = (image, place) => {
    const [isOut, label] = [exceptions.has(image.id), exceptions.get(image.id)];
    const said = !isOut ? origin(image) : label === undefined ? "Not this" : (label ?? NONE);
    const properties = { ariaLabel: `Exception: ${nameOf(image)}`, ariaPressed: isOut, className: place === cursor ? "cursor" : "", tabIndex: -1 };
    return button([thumbnail(image.id), element("span", { className: "badge" }, said)], () => toggleException(place), properties);
  };
  const accepted = `Accept ${(images.length - exceptions.size).toLocaleString()} as “${images[0].label ?? NONE}”`;
  return [
    element("div", { className: "row" }, keyed("Enter", accepted, acceptShown, { className: "primary" }), undoButton()),
    note("Click those that do not belong. Or move with the arrows, and press X, or the number of the right class."),
    choices(classesOf(sorting), answer),
    element("div", { className: "guesses" }, images.map(cell)),
  ];
}

const undoButton = () => keyed("U", "Undo", undo, { disabled: !state.sorting.undo.length });

watch(
  ({ sorting, place }) => [sorting?.counts, place],
  () => {
    $("sorting").hidden = !state.sorting;
    fill($("sorting-side"), state.sorting && side(state.sorting));
  },
);

watch(
  ({ sorting }) => [sorting?.images, sorting?.exceptions, sorting?.cursor, sorting && classesOf(sorting).join("\n"), sorting?.undo],
  (images) => {
    const [{ sorting }, mode] = [state, modeOf(state.place.show)];
    const empty = () => [note(sorting.error?.message ?? (images ? EMPTY[mode] : "Looking…")), images && undoButton()];
    fill($("sorting-main"), sorting && (images?.length ? (mode === "grid" ? grid : one)(sorting, mode) : empty()));
    if (sorting?.cursor) $("sorting-main").querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
  },
);

watch(
  ({ sorting }) => [Boolean(sorting?.busy) || !sorting?.counts.length],
  (busy) => ($("sorting-main").ariaBusy = busy),
);
