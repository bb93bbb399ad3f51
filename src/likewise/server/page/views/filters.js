// The filters, behind one button.
import { clearFilters, leaveOut, narrow } from "../actions/asking.js";
import { loadChoices } from "../actions/panels.js";
import { FILTERS } from "../actions/place.js";
import { $, chip, element, fill, offer } from "../dom.js";
import { state, update, watch } from "../store.js";
import { filterNames } from "../formatting.js";

/** @type {(keyof Place)[]} */
const NAMES = [...FILTERS, "cut", "order"];
const fields = /** @type {Record<keyof Place, HTMLInputElement & HTMLSelectElement>} */ (/** @type {unknown} */ ($("filters").elements));
/** The field that made the history's last entry. Its further changes replace that entry. @type {HTMLInputElement} */
let editing = null;
/** What each filter was when the form was last drawn. */
const drawn = new Map();

const showCut = () => ($("cut-value").textContent = +fields.cut.value ? `${fields.cut.value}%` : "(none)");

/** @param {HTMLSelectElement} select @param {[string, string][]} choices */
function offerFilter(select, choices) {
  const chosen = state.place[/** @type {keyof Place} */ (select.name)];
  if (chosen && !choices.some(([, value]) => value === chosen)) choices = [...choices, [chosen, chosen]];
  offer(select, [[select.options[0].text, ""], ...choices], chosen ?? "");
}

// The choices arrive a moment after the form opens, and must not wipe what has been typed by then.
watch(
  ({ place, folders, tags }) => [place, folders, tags],
  (_place, folders, tags) => {
    const common = folders.every((path) => path.startsWith(folders[0])) ? folders[0]?.length : 0;
    offerFilter(fields.folder, folders.map((path) => [path.slice(common && common + 1) || path, path]));
    offerFilter(fields.tag, tags.map(({ name }) => [name, name]));
  },
);

watch(
  ({ place, filtering, search }) => [place, filtering && !place.view && !place.group, search?.without ?? null],
  (place, isOpen, without) => {
    for (const name of NAMES) {
      const value = place[name] ?? (name === "without" ? without : null);
      const field = fields[name];
      // A date changes the address with each digit, so an echo of it may be behind the typing.
      const isBeingTyped = field === document.activeElement && (value === drawn.get(name) || (field === editing && editing.type === "date"));
      if (!isBeingTyped) field.value = value ?? (name === "cut" ? "0" : "");
      drawn.set(name, value);
    }
    showCut();
    $("filters").hidden = !isOpen;
  },
);

watch(
  ({ place, filtering, search }) => [place, filtering && !place.view && !place.group, search?.without, search?.search, search?.tag?.name],
  (place, isOpen, without) => {
    const where = state.search?.tag ? null : state.search?.filters.where; // a tag's conditions are named with the tag
    const count = NAMES.filter((name) => place[name] || (name === "without" && without)).length + (where ? 1 : 0);
    const named = filterNames({ ...(place.search && !isOpen && place), where });
    /** @param {string} name */
    const remove = (name) => () => (name === "where" ? narrow({}, { changes: { where: null } }) : narrow({ [name]: "" }));
    fill($("active"), named.map(([name, text]) => chip(element("span", { title: text }, text), `the filter: ${text}`, remove(name))));
    Object.assign($("filters-button"), { textContent: count ? `Filters (${count})` : "Filters", ariaExpanded: isOpen });
  },
);

$("filters").oninput = showCut;
$("filters").onsubmit = (event) => event.preventDefault();
$("filters").addEventListener("focusout", () => (editing = null));
$("filters").onchange = (event) => {
  const target = /** @type {HTMLInputElement} */ (event.target);
  if (target.name === "without") return leaveOut(target.value.trim() || null);
  if (!target.validity.valid) return; // a date that is half typed
  const replace = editing === target && ["date", "range"].includes(target.type);
  editing = target;
  narrow({ [target.name]: target.name === "cut" && !+target.value ? "" : target.value.trim() }, { replace });
};
addEventListener("popstate", () => (editing = null));
$("clear-filters").onclick = clearFilters;
$("filters-button").onclick = $("browse").onclick = () => {
  update({ filtering: !state.filtering });
  if (state.filtering) loadChoices();
};
