// The ways out for a finished set: a file, or a tag.
import { api, path, request } from "../api.js";
import { state, tell, update } from "../store.js";
import { counted } from "../wording.js";
import { countMatches, MOST } from "./listing.js";
import { refreshMarks, resend } from "./marks.js";
import { change, cutOff, filters } from "./place.js";

const SUFFIXES = { list: "txt", spreadsheet: "csv" };

/** Works out each set that can be exported, as the server has it now. */
export async function prepareExport(problem = null) {
  await resend();
  if (state.retrying) return tell("Some marks are not saved yet, so an export would lack them.", true);
  const [matches] = await Promise.all([countMatches(), refreshMarks()]);
  const { search, selected, marks, place } = state;
  const [cut, ids] = [cutOff() ?? search.cut_off, [...selected].filter((id) => marks.get(id) !== "no").slice(0, MOST)];
  const sets = {
    selection: ids.length ? { ids, count: ids.length } : null,
    matches: { min_relevance: cut, count: matches.count },
    yes: { marked: true, count: matches.yes },
  };
  const chosen = state.exporting?.chosen ?? (sets.selection ? "selection" : place.show === "yes" ? "yes" : "matches");
  update({ exporting: { sets, chosen: sets[chosen] ? chosen : "matches", likely: matches.count - matches.marked, problem } });
}

export async function download(format) {
  const { sets, chosen } = state.exporting;
  try {
    const body = { ...filters(), ...sets[chosen], format };
    const response = await request("POST", path`searches/${state.place.search}/exports`, body);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `likewise.${SUFFIXES[format] ?? format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    update({ exporting: null });
    tell(`Exported ${counted(sets[chosen].count, "image")}.`);
  } catch (error) {
    if (error.status !== 409) throw error;
    await prepareExport(error.message);
  }
}

export async function saveTag(name, replace = false) {
  await resend();
  try {
    const { search, cut } = state.place;
    const tag = await api("POST", "tags", { ...filters(), search, name, replace, min_relevance: cut ? cut / 100 : undefined });
    tell(`Saved as “${tag.name}”. Anyone who types that gets these, and new photos like them.`);
    if (tag.search === search) await refreshMarks();
    else change({ search: tag.search }); // further marks are to teach the new tag
  } catch (error) {
    if (replace || !error.message.startsWith("There is a tag")) throw error;
    if (confirm(`There is a tag “${name}” already. Replace it? It can be restored.`)) await saveTag(name, true);
  }
}
