// The list of labellings, and the dialogs that start one and change its classes.
import { act, loadChoices } from "../actions/panels.js";
import { link } from "../actions/place.js";
import { changeClass, create, labelsIn } from "../actions/classes.js";
import { moveSelected, offered } from "../actions/sorting.js";
import { $, button, card, cards, element, fill, heading, note, offer, row, small } from "../dom.js";
import { state, watch } from "../store.js";
import { counted } from "../formatting.js";

const NAMED = 12;

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/** @param {Panel} panel */
export function labels({ jobs }) {
  const start = () => ($("labelling").showModal(), loadChoices());
  return [
    heading("Labellings"),
    note("Give every image one class. Label a few dozen, and Likewise learns the rest. An audit then measures how right it is."),
    row(button("New labelling", start, { className: "primary" }), element("a", { href: link({ view: "audit" }) }, "All audits")),
    cards(jobs.map(jobCard)),
  ];
}

/** @param {Api["Summary"]} job */
function jobCard({ name, classes, maker }) {
  const { admin, name: me } = state.status.person;
  const remove = () => act("DELETE", "labellings", { name }, `Delete the labelling “${name}”? It can be restored, among the deleted tags.`);
  return card(
    element("a", { href: link({ view: "sort", of: name }) }, name),
    small(classes.slice(0, NAMED).join(", ") + (classes.length > NAMED ? ` and ${classes.length - NAMED} more` : ""), maker !== me && maker),
    (admin || maker === me) && button("Delete", remove, { className: "quiet", ariaLabel: `Delete ${name}` }),
  );
}

/** The dialog stays until the server has agreed.
 * @param {HTMLDialogElement} dialog @param {(fields: Record<string, string>) => unknown} work */
function submits(dialog, work) {
  const [form, problem] = [dialog.querySelector("form"), dialog.querySelector(".problem")];
  form.querySelector(".quiet").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await work(fieldsOf(form));
      problem.textContent = "";
      form.reset();
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
  };
}

/** @param {string} name @param {string} [words] */
const wordsFor = (name, words) => words?.trim() || (state.status.reads_text ? name : null);

submits($("labelling"), ({ name, classes, within }) => {
  const lines = classes.split(/[\n=:]/.test(classes.trim()) ? "\n" : ",").map((line) => line.split(/[=:](.*)/));
  const named = lines.filter(([name]) => name.trim()).map(([name, words]) => [name.trim(), wordsFor(name.trim(), words)]);
  return create(name, Object.fromEntries(named), within);
});

submits($("classes"), ({ action, label, to }) =>
  changeClass(action === "add" ? { action, label: to, to: wordsFor(to) } : { action: /** @type {Api["ClassChange"]["action"]} */ (action), label, to }),
);

submits($("new-class"), ({ name }) => moveSelected(name.trim(), { [name.trim()]: wordsFor(name.trim()) }));

/** Says what a change would do to the labels, before it is made. */
function forewarn() {
  const { action, label, to } = fieldsOf($("classes").querySelector("form"));
  const labels = state.sorting && label && counted(labelsIn(label), "label");
  /** @type {Record<string, string>} */
  const effects = { merge: `${labels} will move from “${label}” to ${to ? `“${to}”` : "the other class"}.`, remove: `${labels} will go with “${label}”.` };
  $("class-effect").textContent = labels && effects[action] ? `${effects[action]} You can undo that.` : "";
}
for (const event of ["input", "focusin"]) $("classes").addEventListener(event, forewarn);

/** @param {string[]} values @returns {[string, string][]} */
const options = (values) => values.map((value) => [value, value]);

watch(
  ({ folders }) => [folders],
  (folders) => offer($("labelling-folder"), [["All images", ""], ...options(folders)]),
);

watch(
  ({ sorting }) => [sorting && offered().join("\n")],
  () => {
    const classes = state.sorting ? offered() : [];
    offer($("class-label"), options(classes));
    fill($("class-names"), classes.map((name) => new Option(name, name)));
  },
);
