// Exports a finished set as a file.
import { api, at, request } from "../api.js";
import { state, tell, update } from "../store.js";
import { counted } from "../formatting.js";
import { countMatches, MOST } from "./listing.js";
import { fetchSearch, resend } from "./marks.js";
import { cutOff, filters } from "./place.js";

/** @type {Record<string, string>} */
const SUFFIXES = { list: "txt", spreadsheet: "csv", sidecars: "zip" };

/** Sidecars are for the files of a whole tag, so they have a count of their own. @param {ExportSet} set */
const countSidecars = ({ marked, min_relevance }) => state.search.tag && api("GET", "tags/sidecars", { name: state.search.tag.name, marked, min_relevance });

/** Works out each set that can be exported, as the server has it now. @param {string} [problem] */
export async function prepareExport(problem) {
  await resend();
  if (state.retrying) return tell("Some marks are not saved yet, so an export would lack them.", true);
  const [matches, page] = await Promise.all([countMatches(), fetchSearch({ k: 0 })]);
  page.adopt();
  const { search, selected, marks, place } = state;
  const [cut, ids] = [cutOff() ?? search.cut_off, [...selected].filter((id) => marks.get(id) !== "no").slice(0, MOST)];
  /** @type {Exporting["sets"]} */
  const sets = {
    selection: ids.length ? { ids, count: ids.length } : null,
    matches: { min_relevance: cut, count: matches.count },
    yes: { marked: true, count: matches.yes },
  };
  const [ofMatches, ofYeses] = await Promise.all([sets.matches, sets.yes].map(countSidecars));
  const chosen = state.exporting?.chosen ?? (sets.selection ? "selection" : place.show === "yes" ? "yes" : "matches");
  update({ exporting: { sets, sidecars: { matches: ofMatches, yes: ofYeses }, chosen: sets[chosen] ? chosen : "matches", likely: matches.count - matches.marked, problem } });
}

/** @param {Api["SearchExport"]["format"] | "sidecars"} format */
export async function download(format) {
  const { sets, sidecars, chosen } = state.exporting;
  if (format === "sidecars" && (await countSidecars(sets[chosen]))?.images !== sidecars[chosen].images) return prepareExport("The tag has changed, so look at its count again.");
  try {
    const { marked, min_relevance } = sets[chosen];
    const response = await (format === "sidecars"
      ? request("POST", "tags/sidecars", { name: state.search.tag.name, marked, min_relevance })
      : request("POST", at("searches/{search}/exports", { search: state.place.search }), { ...filters(), ...sets[chosen], format }));
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: `likewise.${SUFFIXES[format] ?? format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    update({ exporting: null });
    const [count, left] = ["Exported", "Left-Out"].map((name) => +response.headers.get(`Likewise-${name}`));
    const [what, reason] = format === "sidecars" ? ["sidecars for ", ": missing.txt says why"] : ["", " whose files have gone or changed"];
    tell(`Exported ${what}${counted(count, "image")}.${left ? ` Left out ${left.toLocaleString()}${reason}.` : ""}`, left > 0);
  } catch (error) {
    if (error.status !== 409) throw error;
    await prepareExport(error.message);
  }
}
