// A labelling: its classes with their counts, and one picture to label or a grid of a class.
import { openAudit } from "../actions/auditing.js";
import { takeOver } from "../actions/classes.js";
import { link } from "../actions/place.js";
import * as sorting from "../actions/sorting.js";
import { NONE } from "../actions/typing.js";
import { $, button, element, fill, heading, note, row } from "../dom.js";
import { state, watch } from "../store.js";
import { chance, counted, nameOf } from "../formatting.js";
import { bringIntoView, choices, keyed, keyFor, large, picture, unsent } from "./choices.js";
import { offerRefresh } from "./refresh.js";

const EXPORTS = /** @type {const} */ ([["imagefolder", "Training folders"], ["csv", "CSV"]]);
const MODEL = "model-labelled:";

/** @param {"people" | "models" | "guessed"} kind */
const sum = (kind) => state.sorting.counts.reduce((total, count) => total + count[kind], 0);
const countsHere = () => state.sorting.counts.find(({ label }) => label === (state.place.label ?? null));
/** @param {Place} place */
const linkTo = (place) => link({ view: "sort", of: state.place.of, ...place });

/** @param {Place} place @param {Child} content */
function tab(place, content, isCurrent = place.show === state.place.show && place.label === state.place.label) {
  return element("a", { href: linkTo(place), ariaCurrent: isCurrent ? "page" : null }, content);
}

function changeClasses() {
  if (state.place.label) $("class-label").value = state.place.label;
  $("classes").showModal();
}

/** @param {Sorting} sorting */
function side({ counts, job }) {
  const show = sorting.mode() === "labels" ? "labels" : "grid";
  /** @param {Api["Counted"]} count */
  const ofClass = ({ label, people, models, guessed }) =>
    tab({ show, label: label ?? undefined }, [element("span", {}, label ?? NONE), element("small", {}, `${people.toLocaleString()} of ${(people + models + guessed).toLocaleString()}`)]);
  /** @param {typeof EXPORTS[number]} format */
  const download = ([format, text]) => element("a", { href: `/api/v1/${sorting.route("labellings/export", { format })}`, download: "" }, `Export: ${text}`);
  return [
    heading(job?.name ?? state.place.of),
    element("nav", { ariaLabel: "Views of this labelling" }, tab({}, "Label the next"), tab({ show: "doubtful" }, "Doubtful labels"), note("Each class, and how many of its images are labelled:"), counts.map(ofClass)),
    sum("models") > 0
      ? note(`${counted(sum("models"), "image")} model-labelled. They lead each class’s guesses, and teach once you accept them there.`)
      : job?.maker?.startsWith(MODEL) && [note("An assistant made this labelling."), button("Make it yours", takeOver)],
    row(button("Audit", () => openAudit({ labelling: job?.id ?? state.place.of })), button("Classes…", changeClasses), job && button("Refresh…", () => offerRefresh("labellings", job.name, () => sorting.load())), EXPORTS.map(download)),
  ];
}

/** @param {Image} image */
const origin = ({ marked_by, relevance }) => marked_by ?? `${chance(relevance)} sure`;
const undoButton = () => [keyed(keyFor("U", "Ctrl+Z", sorting.offered()), "Undo", sorting.undo, { disabled: !state.sorting.undo.length }), unsent("change")];

/** @param {Sorting} sorting */
function one({ images }) {
  const [[image], classes, isAsked] = [images, sorting.offered(), sorting.mode() === "ask"];
  const name = image.label ?? NONE;
  return [
    large(images, sorting.AHEAD),
    element("p", { role: "status" }, isAsked ? `Guess: ${name}, ${origin(image)}.` : `Labelled “${name}” by ${image.marked_by ?? "someone"}, which looks wrong.`),
    choices(classes, sorting.answer, image.label),
    row(keyed("Enter", isAsked ? "Take the guess" : "Keep it", sorting.acceptShown), keyed(keyFor("S", "→", classes), "Skip", sorting.skip), undoButton()),
  ];
}

function classTabs() {
  const [{ label }, count] = [state.place, countsHere()];
  /** @param {string} text @param {number} number */
  const counting = (text, number) => (count ? `${text} (${number.toLocaleString()})` : text);
  const tabs = [tab({ show: "grid", label }, counting("Guesses", count?.guessed + count?.models)), tab({ show: "labels", label }, counting("Labelled", count?.people))];
  return element("nav", { ariaLabel: "Views of this class" }, heading(label ?? NONE), tabs);
}

/** Its buttons stay at the bottom of the screen, so that they can be pressed while looking. @param {Sorting} sorting */
function tiles({ images, chosen, cursor }) {
  const [isLabels, classes] = [sorting.mode() === "labels", sorting.offered()];
  /** @param {Image} image @param {number} place */
  const cell = (image, place) => {
    const [isChosen, label] = [chosen.has(image.id), chosen.get(image.id)];
    const said = isLabels ? (isChosen ? "Selected" : image.marked_by) : !isChosen ? origin(image) : label === undefined ? "Not this" : (label ?? NONE);
    const properties = { ariaLabel: `${isLabels ? "Select" : "Exception"}: ${nameOf(image)}`, ariaPressed: isChosen, className: place === cursor ? "cursor" : "", tabIndex: -1 };
    return button([picture(image, "thumbnails"), said && element("span", { className: "badge" }, said)], () => sorting.toggle(place), properties);
  };
  const keys = `Or move with the arrows, and press ${keyFor("X", "Space", classes)}${isLabels ? "" : ", or the key of the right class"}.`;
  const acts = isLabels
    ? [element("span", { id: "sorting-count", role: "status" }), button("New class…", () => $("new-class").showModal(), { disabled: !chosen.size }), button("Select all seen", sorting.selectSeen)]
    : keyed("Enter", element("span", { id: "sorting-count" }), sorting.acceptShown, { className: "primary" });
  return [
    classTabs(),
    element("p", { className: "faint" }, isLabels ? "Select those that belong elsewhere, and then their class. " : "Pick those that do not belong. ", element("span", { className: "keys" }, keys)),
    element("div", { className: `guesses${isLabels ? " labels" : ""}` }, images.map(cell)),
    isLabels && countsHere()?.people > images.length && row(button("Show more", sorting.showMore)),
    element("div", { className: `bar${chosen.size ? "" : " idle"}` }, choices(classes, sorting.answer), row(acts, undoButton())),
  ];
}

/** It says that all is done only if nothing at all is left. @param {Sorting} sorting */
function end({ images, error, skipped, doubtful }) {
  const [mode, open] = [sorting.mode(), sum("guessed") + sum("models")];
  const tabs = ["grid", "labels"].includes(mode) && classTabs();
  if (error || !images || doubtful === null) return [tabs, note(error ? error.message : "Looking…"), images && row(undoButton())];
  /** @param {number} count @param {string} text @param {Place} place */
  const more = (count, text, place) => count > 0 && element("p", {}, element("a", { href: linkTo(place) }, text));
  /** @type {Record<string, string>} */
  const here = { grid: "No guess is left for this class.", labels: "Nobody has given this label yet.", doubtful: "No label looks mistaken.", ask: "Every image has a label." };
  return [
    tabs,
    skipped.length > 0 ? row(`You passed over ${counted(skipped.length, "image")}.`, button("Show them again", sorting.showSkipped)) : (mode !== "ask" || !open) && note(here[mode]),
    mode === "ask" ? open > 0 && note(`Still without a person’s label: ${counted(open, "image")}.`) : more(open, `Still to label: ${counted(open, "image")}`, {}),
    mode !== "doubtful" && more(doubtful, `Still to check: ${counted(doubtful, "doubtful label")}`, { show: "doubtful" }),
    !open && !doubtful && element("p", {}, "All done. An audit measures how right the labels are."),
    row(undoButton()),
  ];
}

watch(
  ({ sorting, place }) => [sorting?.counts, place],
  () => {
    $("sorting").hidden = !state.sorting;
    fill($("sorting-side"), state.sorting && side(state.sorting));
  },
);

watch(
  ({ sorting: its, typed, offline, retrying, unsent }) => [its?.images, its?.chosen, its?.cursor, JSON.stringify(its?.counts), its?.undo, its?.doubtful, typed, offline, retrying && unsent],
  (images) => fill($("sorting-main"), state.sorting && (images?.length ? (["grid", "labels"].includes(sorting.mode()) ? tiles : one) : end)(state.sorting)),
);

watch(
  ({ sorting }) => [sorting?.chosen.size === 0 && sorting.images?.[0]?.id, sorting?.counts.length > 0],
  (first) => first && bringIntoView($("sorting-main")),
);

watch(
  ({ sorting }) => [sorting?.cursor],
  (cursor) => cursor > 0 && $("sorting-main").querySelector(".cursor")?.scrollIntoView({ block: "nearest" }),
);

// What has been seen changes while someone scrolls or presses a button, so it redraws nothing.
watch(
  ({ sorting, seen, typed, offline, retrying, unsent }) => [sorting, seen, typed, offline, retrying, unsent],
  (its) => {
    $("sorting-main").ariaBusy = String(!its || its.busy || (its.images?.length > 0 ? !sorting.isReady() : !its.error && its.doubtful === null));
    if (!$("sorting-count")) return;
    const moving = () => (sorting.selected().length ? `Move ${counted(sorting.selected().length, "label")} to a class, or a` : "Nothing is selected.");
    $("sorting-count").textContent = sorting.mode() === "labels" ? moving() : `Accept ${sorting.acceptable().length.toLocaleString()} seen as “${state.place.label ?? NONE}”`;
  },
);
