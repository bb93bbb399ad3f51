// Saves a search as a tag, and opens a tag with its own filters.
import { api } from "../api.js";
import { state, tell, watch } from "../store.js";
import { counted } from "../formatting.js";
import { countMatches } from "./listing.js";
import { forgetSteps, refreshMarks, resend } from "./marks.js";
import { change, FILTERS, filters, placeOfSearch } from "./place.js";

/** The server would change a tag that is saved again, and refuses only another's name. @param {string} name */
async function mayRedefine(name) {
  const [own] = state.search.tags;
  if (own?.toLowerCase() !== name.trim().replace(/\s+/g, " ").toLowerCase()) return true;
  const { count } = await countMatches();
  return confirm(`This is the tag “${own}”. Give it the filters and the cut-off that are set now, and so ${counted(count, "match")}? What it was can be restored.`);
}

/** Resolves to whether it was saved, and rejects with the reason if it could not be. @param {string} name @returns {Promise<boolean>} */
export async function saveTag(name, replace = false) {
  await resend();
  if (state.retrying) throw new Error("Some marks have not reached the server yet.");
  if (!replace && !(await mayRedefine(name))) return false;
  try {
    const { search, cut } = state.place;
    const tag = await api("POST", "tags", { ...filters(), search, name, replace, min_relevance: cut ? +cut / 100 : undefined });
    tell(`Saved as “${tag.name}”. Anyone who types that gets these, and new photos like them.`);
    forgetSteps();
    change({ search: tag.search, left: undefined, without: undefined }, { replace: tag.search === search }); // further marks teach the new tag
    refreshMarks();
    return true;
  } catch (error) {
    if (replace || !error.message.startsWith("There is a tag")) throw error;
    return confirm(`There is a tag “${name}” already. Replace it? It can be restored.`) && saveTag(name, true);
  }
}

// However someone comes to a tag, an address without filters stands for the tag as it was saved.
watch(
  ({ search }) => [search?.tags.length > 0 && search.search],
  (isTag) => {
    const own = isTag && placeOfSearch(state.search);
    if (own && !FILTERS.some((name) => state.place[name]) && FILTERS.some((name) => own[name])) change(own, { replace: true });
  },
);
