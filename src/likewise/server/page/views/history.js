// The view of earlier searches.
import { act, marksAndTagsOf } from "../actions/panels.js";
import { link, placeOfSearch } from "../actions/place.js";
import { button, card, cards, element, heading, note, small, strip } from "../dom.js";
import { state, tell } from "../store.js";
import { counted, people, when } from "../formatting.js";

/** @param {Panel} panel */
export const searches = ({ searches }) => [
  heading("Earlier searches"),
  searches.length ? cards(searches.map(searchCard)) : note("Nobody has searched yet."),
];

/** Asks the server first, since colleagues may have marked since this view was drawn. @param {string} search */
async function forget(search) {
  const { markers, tags } = await marksAndTagsOf(search);
  if (tags.length) return tell(`That search is the tag “${tags[0]}”. Delete the tag first.`, true);
  const others = Object.entries(markers).filter(([name]) => name !== state.status.person.name);
  const losses = others.map(([name, count]) => `${counted(count, "mark")} by ${name || "someone"}`);
  const warning = losses.length ? ` With it go ${people(losses)}.` : "";
  await act("DELETE", "log", { search }, `Delete this search for good? Only marks that another search holds too will stay.${warning}`);
}

/** @param {Api["SearchSummary"]} search */
function searchCard({ search, text, user, time, like, unlike, yes, no, filters }) {
  return card(
    element("a", { href: link(placeOfSearch({ search, filters })) }, text ?? (like.length + unlike.length ? "By example" : "By filters")),
    small(user, when(time), `${yes.length} yes, ${no.length} no`),
    strip([...like.filter((example) => typeof example === "string"), ...yes].slice(0, 6)),
    state.status.person.admin && button("Forget", () => forget(search)),
  );
}
