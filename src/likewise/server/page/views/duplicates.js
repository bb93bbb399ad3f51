// Groups of copies, side by side.
import { act } from "../actions/panels.js";
import { isBusy } from "../actions/server.js";
import { open } from "../actions/viewing.js";
import { button, element, heading, note, small, thumbnail } from "../dom.js";
import { state, tell, update } from "../store.js";
import { bytes, counted, nameOf } from "../formatting.js";

const AT_ONCE = 50;

/** @param {Api["File"][][]} groups */
export function duplicates(groups, shown = AT_ONCE) {
  const { comparing, person, has_compared } = state.status;
  const more = () => update({ panel: { ...state.panel, shown: shown + AT_ONCE } });
  return [
    heading("Duplicates"),
    note("The first file of a group shows all that the others do. Likewise deletes nothing."),
    note(groups.length ? `${counted(groups.length, "group")} of copies.` : has_compared && !isBusy(comparing) && "There are none."),
    person.admin && button("Look for duplicates", () => act("POST", "duplicates"), { disabled: isBusy(comparing) }),
    groups.slice(0, shown).map((group) => element("ul", { className: "copies" }, group.map(file))),
    groups.length > shown && button("Show more groups", more),
  ];
}

/** @param {Api["File"]} image @param {number} place @param {Api["File"][]} group */
function file(image, place, group) {
  const { id, path, width, height } = image;
  /** @param {boolean} undo */
  const say = (undo) => act("POST", "duplicates/exceptions", { image: id, undo });
  const deny = () => say(false).then(() => tell(`${nameOf(image)} is kept apart from that group.`, false, { label: "Undo", act: () => say(true) }));
  return element(
    "li",
    {},
    button(thumbnail(id), () => open({ photo: id }), { className: "picture-button", ariaLabel: `Open ${path}` }),
    element("strong", {}, place ? "Copy" : "Best"),
    small(`${width} × ${height}`, bytes(image.bytes), place > 0 && id === group[0].id && "the very same bytes"),
    small(path),
    id !== group[0].id && button("Not a copy", deny, { ariaLabel: `Not a copy: ${path}` }),
  );
}
