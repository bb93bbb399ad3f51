// The dialogs that say what an export will hold, and that name a tag.
import { download, prepareExport, saveTag } from "../actions/taking.js";
import { $, element, fill, note, setOpen } from "../dom.js";
import { state, update, watch } from "../store.js";
import { counted, percent } from "../wording.js";

function choices({ sets, chosen, likely }) {
  const { selection, matches, yes } = sets;
  const labels = {
    selection: selection && `The selection: ${counted(selection.count, "image")}`,
    matches: `Matches: ${counted(matches.count, "image")}, ${likely ? `of which ${likely.toLocaleString()} unmarked and ${percent(matches.min_relevance)} likely or more` : "none of them unmarked"}`,
    yes: `Marked yes: ${counted(yes.count, "image")}`,
  };
  const choice = ([value, text]) => {
    const onchange = () => update({ exporting: { ...state.exporting, chosen: value } });
    return text && element("label", {}, element("input", { type: "radio", name: "set", checked: value === chosen, onchange }), text);
  };
  return Object.entries(labels).map(choice);
}

watch(
  ({ exporting }) => [exporting?.sets],
  (sets) => {
    if (sets) fill($("sets"), choices(state.exporting), note(state.exporting.problem ?? "The filters hold for yes marks too, and a no is never exported."));
    setOpen($("export"), sets);
  },
);
watch(
  ({ exporting }) => [exporting?.sets[exporting.chosen].count],
  (count) => $("export").querySelectorAll("[data-format]").forEach((control) => (control.disabled = !count)),
);

$("export-button").onclick = () => prepareExport();
$("export").onclose = () => $("export").open || update({ exporting: null });
$("export").onclick = ({ target }) => target.dataset.format && download(target.dataset.format);

$("tag-button").onclick = () => {
  $("tag-name").value = state.search?.tags[0] ?? state.search?.text ?? "";
  $("tag-cut").textContent = percent(state.place.cut / 100 || (state.search?.cut_off ?? 0.5));
  $("tag").showModal();
  $("tag-name").select();
};
$("tag-form").onsubmit = () => void saveTag($("tag-name").value);
$("tag-cancel").onclick = () => $("tag").close();
