// The dialogs that say what an export will hold, and that name a tag.
import { download, prepareExport } from "../actions/exporting.js";
import { saveTag } from "../actions/tags.js";
import { $, element, fill, note, setOpen } from "../dom.js";
import { state, update, watch } from "../store.js";
import { counted, percent } from "../formatting.js";

/** @param {Exporting} exporting */
function choices({ sets, chosen, likely }) {
  const { selection, matches, yes } = sets;
  const labels = {
    selection: selection && `The selection: ${counted(selection.count, "image")}`,
    matches: `Matches: ${counted(matches.count, "image")}, ${likely ? `of which ${likely.toLocaleString()} unmarked and ${percent(matches.min_relevance)} likely or more` : "none of them unmarked"}`,
    yes: `Marked yes: ${counted(yes.count, "image")}`,
  };
  /** @param {[string, string]} set */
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
    setOpen($("export"), Boolean(sets));
  },
);
watch(
  ({ exporting }) => [exporting?.sets[exporting.chosen].count, exporting?.sidecars[exporting.chosen], state.search?.tag?.name],
  (count, sidecars, tag) => {
    for (const control of $("export").querySelectorAll("[data-format]")) control.toggleAttribute("disabled", !(control.dataset.format === "sidecars" ? sidecars?.images : count));
    $("sidecars-note").textContent = sidecars
      ? `Sidecars would give a photo manager the keyword “${tag}” for ${counted(sidecars.images, "image")}. Only the tag’s own filters count for those.`
      : `Sidecars, for a photo manager, are made of a whole tag${tag ? ", and not of a selection." : ". Save the search as one first."}`;
  },
);

$("export-button").onclick = () => prepareExport();
$("export").onclose = () => $("export").open || update({ exporting: null });
for (const control of $("export").querySelectorAll("[data-format]")) control.onclick = () => download(/** @type {Parameters<typeof download>[0]} */ (control.dataset.format));

$("tag-button").onclick = () => {
  $("tag-name").value = state.search?.tag?.name ?? state.search?.text ?? "";
  $("tag-cut").textContent = percent(+state.place.cut / 100 || (state.search?.cut_off ?? 0.5));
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
