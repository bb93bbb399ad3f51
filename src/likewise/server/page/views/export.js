// The dialogs that say what an export will hold, and that name a tag.
import { download, prepareExport } from "../actions/exporting.js";
import { saveTag } from "../actions/tags.js";
import { $, element, fill, note, setOpen } from "../dom.js";
import { state, update, watch } from "../store.js";
import { counted, percent } from "../formatting.js";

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
  ({ exporting }) => [exporting?.sets[exporting.chosen].count, exporting?.chosen],
  (count, chosen) => {
    const hasSidecars = Boolean(state.search?.tag) && chosen !== "selection";
    for (const control of $("export").querySelectorAll("[data-format]")) control.disabled = !count || (control.dataset.format === "sidecars" && !hasSidecars);
    $("sidecars-note").textContent = hasSidecars
      ? `Sidecars give a photo manager the keyword “${state.search.tag.name}”, for the whole tag as it is saved.`
      : "Sidecars, for a photo manager, are made of a whole tag. Save the search as one first.";
  },
);

$("export-button").onclick = () => prepareExport();
$("export").onclose = () => $("export").open || update({ exporting: null });
$("export").onclick = ({ target }) => target.dataset.format && download(target.dataset.format);

$("tag-button").onclick = () => {
  $("tag-name").value = state.search?.tag?.name ?? state.search?.text ?? "";
  $("tag-cut").textContent = percent(state.place.cut / 100 || (state.search?.cut_off ?? 0.5));
  $("tag-problem").textContent = "";
  $("tag").showModal();
  $("tag-name").select();
};
// The dialog stays until the tag is on the server.
$("tag-form").onsubmit = async (event) => {
  event.preventDefault();
  try {
    if (await saveTag($("tag-name").value)) $("tag").close();
  } catch (error) {
    $("tag-problem").textContent = `It is not saved. ${error.message}`;
  }
};
$("tag-cancel").onclick = () => $("tag").close();
