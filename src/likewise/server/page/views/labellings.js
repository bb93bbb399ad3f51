// The list of labellings, and the dialogs that start one and change its classes.
import { act, loadChoices } from "../actions/panels.js";
import { link } from "../actions/place.js";
import { changeClass, create } from "../actions/sorting.js";
import { $, button, card, cards, element, fill, heading, note, small } from "../dom.js";
import { state, watch } from "../store.js";
import { classesOf } from "./sorting.js";

const NAMED = 12;

export function labels({ jobs }) {
  const start = () => ($("labelling").showModal(), loadChoices());
  return [
    heading("Labellings"),
    note("Give every image one class. Label a few dozen, and Likewise learns the rest. An audit then measures how right it is."),
    button("New labelling", start, { className: "primary" }),
    cards(jobs.map(jobCard)),
  ];
}

function jobCard({ name, classes, maker }) {
  const { admin, name: me } = state.status.person;
  const remove = () => act("DELETE", "labellings", { name }, `Delete the labelling “${name}”? It can be restored, among the deleted tags.`);
  return card(
    element("a", { href: link({ view: "sort", of: name }) }, name),
    small(classes.slice(0, NAMED).join(", ") + (classes.length > NAMED ? ` and ${classes.length - NAMED} more` : ""), maker !== me && maker),
    (admin || maker === me) && button("Delete", remove, { className: "quiet", ariaLabel: `Delete ${name}` }),
  );
}

/** The dialog stays until the server has agreed. */
function submits(dialog, work) {
  const [form, problem] = [dialog.querySelector("form"), dialog.querySelector(".problem")];
  form.querySelector(".quiet").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await work(Object.fromEntries(new FormData(form)));
      problem.textContent = "";
      form.reset();
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
  };
}

const wordsFor = (name, words) => words?.trim() || (state.status.reads_text ? name : null);

submits($("labelling"), ({ name, classes, within }) => {
  const lines = classes.split(/[\n=:]/.test(classes.trim()) ? "\n" : ",").map((line) => line.split(/[=:](.*)/));
  const named = lines.filter(([name]) => name.trim()).map(([name, words]) => [name.trim(), wordsFor(name.trim(), words)]);
  return create(name, Object.fromEntries(named), within);
});

submits($("classes"), ({ action, label, to }) =>
  changeClass(action === "add" ? { action, label: to, to: wordsFor(to) } : { action, label, to }),
);

const options = (values) => values.map((value) => element("option", { value }, value));

watch(
  ({ folders }) => [folders],
  (folders) => fill($("labelling-folder"), element("option", { value: "" }, "All images"), options(folders)),
);

watch(
  ({ sorting }) => [sorting && classesOf(sorting).join("\n")],
  () => ["class-label", "class-names"].forEach((id) => fill($(id), state.sorting && options(classesOf(state.sorting)))),
);
