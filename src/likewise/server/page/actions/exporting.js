// Exports a finished set as a file.
import { path, request } from "../api.js";
import { state, tell, update } from "../store.js";
import { counted } from "../formatting.js";
import { countMatches, MOST } from "./listing.js";
import { fetchSearch, resend } from "./marks.js";
import { cutOff, filters } from "./place.js";

const SUFFIXES = { list: "txt", spreadsheet: "csv", sidecars: "zip" };

/** Works out each set that can be exported, as the server has it now. */
export async function prepareExport(problem = null) {
  await resend();
  if (state.retrying) return tell("Some marks are not saved yet, so an export would lack them.", true);
  const [matches, page] = await Promise.all([countMatches(), fetchSearch({ k: 0 })]);
  page.adopt();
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
    const { marked, min_relevance } = sets[chosen];
    const response = await (format === "sidecars"
      ? request("POST", "tags/sidecars", { name: state.search.tag.name, marked, min_relevance })
      : request("POST", path`searches/${state.place.search}/exports`, { ...filters(), ...sets[chosen], format }));
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `likewise.${SUFFIXES[format] ?? format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    update({ exporting: null });
    const [count, left] = ["Exported", "Left-Out"].map((name) => +response.headers.get(`Likewise-${name}`));
    const [noun, reason] = format === "sidecars" ? ["sidecar", "cannot be read"] : ["image", "have gone or changed"];
    tell(`Exported ${counted(count, noun)}.${left ? ` Left out ${left.toLocaleString()} whose files ${reason}.` : ""}`, left > 0);
  } catch (error) {
    if (error.status !== 409) throw error;
    await prepareExport(error.message);
  }
}
