// The filters, behind one button.
import { browse, leaveOut } from "../actions/asking.js";
import { loadChoices } from "../actions/panels.js";
import { change, FILTERS } from "../actions/place.js";
import { $, chip, element, fill } from "../dom.js";
import { state, update, watch } from "../store.js";
import { filterNames } from "../formatting.js";

const NAMES = [...FILTERS, "cut", "order"];
const fields = $("filters").elements;
/** The field that made the history's last entry. Its further changes replace that entry. */
let editing = null;

const showCut = () => ($("cut-value").textContent = +fields.cut.value ? `${fields.cut.value}%` : "(none)");

function offer(select, choices) {
  const chosen = state.place[select.name];
  if (chosen && !choices.some(([, value]) => value === chosen)) choices = [...choices, [chosen, chosen]];
  select.replaceChildren(select.firstElementChild, ...choices.map((choice) => new Option(...choice)));
  select.value = chosen ?? "";
}

// The choices arrive a moment after the form opens, and must not wipe what has been typed by then.
watch(
  ({ place, folders, tags }) => [place, folders, tags],
  (_place, folders, tags) => {
    const common = folders.every((path) => path.startsWith(folders[0])) ? folders[0]?.length : 0;
    offer(fields.folder, folders.map((path) => [path.slice(common && common + 1) || path, path]));
    offer(fields.tag, tags.map(({ name }) => [name, name]));
  },
);

watch(
  ({ place, filtering, search }) => [place, filtering && !place.view && !place.group, search?.without ?? null],
  (place, isOpen, without) => {
    for (const [name, value] of NAMES.map((name) => [name, place[name] ?? (name === "without" ? without : null)])) {
      const isBeingTyped = fields[name] === editing && editing === document.activeElement && editing.type === "date";
      if (!isBeingTyped) fields[name].value = value ?? (name === "cut" ? 0 : "");
    }
    showCut();
    const count = NAMES.filter((name) => place[name] || (name === "without" && without)).length;
    const named = place.search && !isOpen ? filterNames(place) : [];
    fill($("active"), named.map(([name, text]) => chip(element("span", {}, text), `the filter: ${text}`, () => change({ [name]: "" }))));
    Object.assign($("filters-button"), { textContent: count ? `Filters (${count})` : "Filters", ariaExpanded: isOpen });
    $("filters").hidden = !isOpen;
  },
);

$("filters").oninput = showCut;
$("filters").onsubmit = (event) => event.preventDefault();
$("filters").addEventListener("focusout", () => (editing = null));
$("filters").onchange = ({ target }) => {
  if (target.name === "without") return leaveOut(target.value.trim() || null);
  if (!target.validity.valid) return; // a date that is half typed
  if (!state.place.search) return browse({ [target.name]: target.value.trim() });
  const replace = editing === target && ["date", "range"].includes(target.type);
  editing = target;
  change({ [target.name]: target.name === "cut" && !+target.value ? "" : target.value.trim() }, { replace });
};
addEventListener("popstate", () => (editing = null));
$("clear-filters").onclick = () => {
  change(Object.fromEntries(NAMES.map((name) => [name, ""])));
  if (state.search?.without && !state.search.tag) leaveOut(null);
};
$("filters-button").onclick = $("browse").onclick = () => {
  update({ filtering: !state.filtering });
  if (state.filtering) loadChoices();
};
