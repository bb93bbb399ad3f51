// Around the grid of a search: its views above, what it has to say, and the line that tracks the job.
import { MOST, retry, sharpen } from "../actions/listing.js";
import { redo, undo } from "../actions/marks.js";
import { act } from "../actions/panels.js";
import { change, cutOff, link } from "../actions/place.js";
import { selectAll } from "../actions/selecting.js";
import { open } from "../actions/viewing.js";
import { $, button, element, fill } from "../dom.js";
import { state, watch } from "../store.js";
import { counted, isDone, people, percent, progress, total } from "../wording.js";

const EMPTY = {
  yes: "Nothing is marked yes yet.",
  no: "Nothing is marked no.",
  new: "Nothing is new since this tag was last reviewed.",
  matches: "No matches yet. Mark some hits yes, or lower the cut-off.",
};

watch(
  ({ place }) => [Boolean(place.search)],
  (isSearch) => {
    document.body.classList.toggle("searching", isSearch);
    $("toolbar").hidden = $("tray").hidden = !isSearch;
  },
);

watch(
  ({ place, marks, matches }) => [place, marks, matches?.count],
  (place, marks, matches) => {
    const count = (verdict) => [...marks.values()].filter((one) => one === verdict).length.toLocaleString();
    const tab = (show, text) => {
      const href = link({ ...place, show, photo: undefined, review: undefined });
      return element("a", { href, ariaCurrent: place.show === show ? "page" : null }, text);
    };
    fill(
      $("tabs"),
      place.of && tab("new", "New"),
      tab(undefined, "Hits"),
      tab("matches", `Matches${matches === undefined ? "" : ` (${matches.toLocaleString()})`}`),
      tab("yes", `Marked yes (${count("yes")})`),
      tab("no", `No (${count("no")})`),
    );
  },
);

function taught({ taught_by: users, teaches }, { taught }, me) {
  if (taught === "false") return ["Earlier marks are left out. ", button("Use them", () => change({ taught: undefined }))];
  const names = Object.keys(users).map((name) => (name === me ? "you" : name));
  const whose = names.length > 3 ? counted(names.length, "colleague") : people(names);
  const turnOff = button("Turn off", () => change({ taught: "false" }));
  if (teaches) return [`This is the tag “${teaches}”, and your marks teach it. `, turnOff];
  return names.length > 0 && [`Uses ${counted(total(users), "earlier mark")} by ${whose}. `, turnOff];
}

function verdict({ search, list, place }) {
  const strong = (text) => element("strong", {}, text);
  if (list.replacing || list.error) return null;
  if (!list.images.length) return Object.hasOwn(EMPTY, place.show) ? EMPTY[place.show] : "No hits. Widen the filters, or lower the cut-off.";
  if (place.show === "new") {
    const seen = () => act("POST", "tags/reviews", { name: place.of }).then(() => change({ show: "matches", of: undefined }));
    return [`${counted(list.images.length, "new image")} for “${place.of}”. `, button("Done with these", seen)];
  }
  if (search.nothing_fits && !place.show) return [strong("Nothing fits."), " These are the nearest misses."];
  return place.order && !place.show && `By date, among the hits of ${percent(cutOff())} or more.`;
}

// Only a new list redraws these, so that nothing moves while someone marks.
watch(
  ({ search, list, place }) => [search?.search, list.replacing, list.error, list.images.length > 0, place.taught],
  () => {
    const { search, place, status } = state;
    const lines = search ? [verdict(state), taught(search, place, status?.person.name)] : [];
    fill($("message"), lines.filter(Boolean).map((line) => element("p", {}, line)));
  },
);

watch(
  ({ list, place }) => [list.error, list.complete, list.images.length, place.search],
  (error, complete, count, search) => {
    const end = count >= MOST ? `These are the first ${counted(count, "image")}.` : `That is all ${counted(count, "image")}.`;
    fill($("end"), error ? [`${error.message} `, button("Try again", retry)] : search && count > 0 && (complete ? end : "Loading more…"));
  },
);

watch(
  ({ search, marks, unsaved, retrying, list }) => [search, marks, unsaved.size, retrying, list.stale],
  (search, marks, unsaved, retrying, stale) => {
    const disputed = Object.keys(search?.disputed ?? {}).length;
    const done = search?.yes.length > 0 && search.remaining && isDone(search.remaining);
    $("progress").textContent = progress(marks, search) + (disputed ? `; ${disputed} disputed` : "") + (done ? ". You can stop." : "");
    const kept = search?.recorded === false ? "In use, but not saved: the collection is read-only" : "Saved";
    $("saving").textContent = unsaved ? (retrying ? `${unsaved} unsaved. Retrying…` : "Saving…") : marks.size ? kept : "";
    $("sharpen").disabled = !stale && !unsaved;
  },
);

watch(
  ({ undo, redo, selected }) => [undo.length, redo.length, selected.size],
  (undoable, redoable, selected) => {
    [$("undo").disabled, $("redo").disabled] = [!undoable, !redoable];
    $("select-all").textContent = selected ? `Deselect ${selected.toLocaleString()}` : "Select all";
  },
);

$("select-all").onclick = selectAll;
$("undo").onclick = undo;
$("redo").onclick = redo;
$("sharpen").onclick = () => sharpen();
$("review").onclick = () => open({ review: 1 });
