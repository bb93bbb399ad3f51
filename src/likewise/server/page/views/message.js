// What a list has to say of itself, above the grid.
import { clearFilters, dropFilters, newSearch } from "../actions/asking.js";
import { retry } from "../actions/listing.js";
import { forgetSteps } from "../actions/marks.js";
import { act } from "../actions/panels.js";
import { change, cutOff } from "../actions/place.js";
import { open } from "../actions/viewing.js";
import { api, at } from "../api.js";
import { $, button, element, fill } from "../dom.js";
import { state, watch } from "../store.js";
import { counted, filterNames, filtersInWords, nameOf, people, percent, total } from "../formatting.js";

const COPIES_NAMED = 3;
/** @type {Record<string, string>} */
const EMPTY = {
  yes: "Nothing is marked yes",
  no: "Nothing is marked no",
  disputed: "Nobody disagrees",
  new: "Nothing is new since this tag was last reviewed",
  matches: "There are no matches yet",
};

/** @param {string} text */
const strong = (text) => element("strong", {}, text);

/** @param {State} state */
function verdict({ search, list, place }) {
  // A tag's own filters cannot be taken off here, so its count without them would mislead.
  const out = !search?.tag && !["yes", "no", "disputed"].includes(place.show) && search?.filtered_out;
  const names = out ? out.filters : filtersInWords(search?.tag ? null : search, place);
  const within = names.length ? ` within these filters: ${names.join("; ")}.` : ".";
  const would = out && ` Without the filters, ${out.matches ? `${counted(out.matches, "image")} would match` : "none would match either"}.`;
  const isTyped = out && out.text !== search.text;
  const widen = names.length > 0 && [would, " ", button("Clear the filters", isTyped ? dropFilters : clearFilters, { ariaLabel: "Clear these filters" })];
  if (list.replacing) return null;
  if (list.error) return !list.images.length && [strong(list.error.message), " ", button("Try again", retry), widen];
  if (!search) return null;
  if (!list.images.length) return [`${Object.hasOwn(EMPTY, place.show) ? EMPTY[place.show] : "There are no hits"}${within}`, widen];
  if (place.show === "new") {
    const seen = () => act("POST", "tags/reviews", { name: place.of }).then(() => change({ show: "matches", of: undefined }));
    return [`${counted(list.images.length, "new image")} for “${place.of}”. `, button("Done with these", seen)];
  }
  if (["yes", "no"].includes(place.show)) return names.length > 0 && [`Only those${within}`, widen];
  if (search.nothing_fits && !place.show) return [strong(`Nothing fits${within}`), " These are the nearest misses.", widen];
  if (out) return [`Nothing matches${within}`, widen];
  return place.order && !place.show && `By date, among the hits of ${percent(cutOff())} or more.`;
}

/** Matches are more than the yes marks, so their count is taken apart. @param {State} state */
function matched({ place, matches, search, list }) {
  if (place.show !== "matches" || !search || !list.images.length) return null;
  if (!matches) return "Counting…";
  const { count, marked, yes } = matches;
  const likely = `${(count - marked).toLocaleString()} unmarked at ${percent(cutOff() ?? search.cut_off)} or more`;
  return `${counted(count, "match")}: ${people([`${yes.toLocaleString()} marked yes`, marked > yes && counted(marked - yes, "example"), count > marked && likely].filter(Boolean))}.`;
}

/** @param {State} state */
function taught({ search, place, status }) {
  if (!search) return null;
  if (place.taught === "false") return ["Earlier marks are left out. ", button("Use them", () => change({ taught: undefined }))];
  const turnOff = button("Turn off", () => change({ taught: "false" }));
  // The chips show the address's filters. A tag that was asked for by name has its own on top.
  const own = filterNames(search.tag?.search === search.search ? { where: search.filters.where } : (search.tag?.filters ?? {})).map(([, text]) => text);
  if (search.tag) return [`This is the tag “${search.tag.name}”${own.length ? ` (${own.join("; ")})` : ""}, and your marks teach it. `, search.teaches && search.tag.search !== search.search && turnOff];
  if (place.left) return [strong(`This is no longer the tag “${place.left}”`), ", so marks here do not teach it. ", button("Back to the tag", () => newSearch({ text: place.left }))];
  const names = Object.keys(search.taught_by).map((name) => (name === status?.person.name ? "you" : name));
  const whose = names.length > 3 ? counted(names.length, "colleague") : people(names);
  return names.length > 0 && [`Uses ${counted(total(search.taught_by), "earlier mark")} by ${whose}. `, turnOff];
}

/** @param {State} state */
function proposed({ search }) {
  const accept = () => api("POST", at("searches/{search}/acceptances", { search: search.search })).then(forgetSteps).then(() => location.reload());
  return search?.proposed > 0 && [`${counted(search.proposed, "mark")} here came from an assistant, and will teach once you accept. `, button("Accept them", accept)];
}

/** @param {State} state */
function copied({ origin, place }) {
  if (!origin || origin.search !== place.search) return null;
  const { name, copies } = origin;
  if (!copies?.length) return copies ? `The library holds no copy of ${name}.` : `Looking for copies of ${name}…`;
  /** @param {Image} image @param {number} n */
  const named = (image, n) => [n > 0 && ", ", button(nameOf(image), () => open({ photo: image.id }), { className: "link", title: image.path })];
  return [`${name} is a copy of `, copies.slice(0, COPIES_NAMED).map(named), copies.length > COPIES_NAMED ? ` and ${copies.length - COPIES_NAMED} more.` : "."];
}

/** @param {State} state */
function group({ list: { group, images } }) {
  const search = () => newSearch({ like: images.slice(0, 3).map(({ id }) => id) });
  return group && [strong(group.name ?? "A group"), `: ${counted(group.count, "image")} that look alike. `, button("Search for more like these", search)];
}

/** @type {((state: State) => Child)[]} */
let lines = [];

function draw() {
  fill($("message"), lines.map((line) => line(state)).filter(Boolean).map((line) => element("p", {}, line)));
}

// Only a new list adds a line, so that nothing moves while someone marks.
watch(
  ({ search, list, place, origin }) => [search?.search, search?.tag?.name, list.replacing, list.error, list.images.length > 0, place.taught, origin, search?.proposed],
  () => {
    lines = [group, verdict, matched, taught, proposed, copied].filter((line) => line(state));
    $("message").style.minHeight = "";
    draw();
  },
);
// A line that marks have made false changes or goes at once, and leaves its room behind.
watch(
  ({ search, matches, list }) => [JSON.stringify([search?.nothing_fits, search?.filtered_out, search?.taught_by, matches]), list.images.length],
  () => {
    if (!state.list.replacing && state.list.stale) $("message").style.minHeight = `${$("message").getBoundingClientRect().height}px`;
    draw();
  },
);
