// Around the grid of a search: its views above, and the line that tracks the job below.
import { MOST, retry, sharpen } from "../actions/listing.js";
import { redo, undo } from "../actions/marks.js";
import { change, CLOSED, isVaried, link } from "../actions/place.js";
import { selectAll } from "../actions/selecting.js";
import { open } from "../actions/viewing.js";
import { $, button, element, fill } from "../dom.js";
import { state, watch } from "../store.js";
import { counted, progress } from "../formatting.js";

watch(
  ({ place }) => [Boolean(place.search)],
  (isSearch) => {
    document.body.classList.toggle("searching", isSearch);
    $("toolbar").hidden = $("tray").hidden = !isSearch;
  },
);

// Only the hits have an order that can be varied, and only while they are not sorted by date.
watch(
  ({ place }) => [isVaried(), Boolean(place.show || place.order)],
  (isOn, disabled) => Object.assign($("varied"), { ariaChecked: isOn && !disabled, disabled }),
);

// These act on the search as the server has it, so they wait until that has come.
watch(
  ({ search }) => [!search],
  (isAwaited) => ["audit-button", "export-button", "tag-button"].forEach((id) => $(id).toggleAttribute("disabled", isAwaited)),
);

watch(
  ({ place, marks, matches, search }) => [place, marks, matches?.count, Object.keys(search?.disputed ?? {}).length],
  (place, marks, matches, disputed) => {
    /** @param {Verdict} verdict */
    const count = (verdict) => [...marks.values()].filter((one) => one === verdict).length.toLocaleString();
    /** @param {string} show @param {string} text */
    const tab = (show, text) => {
      const href = link({ ...place, ...CLOSED, show });
      return element("a", { href, ariaCurrent: place.show === show ? "page" : null }, text);
    };
    fill(
      $("tabs"),
      place.of && tab("new", "New"),
      tab(undefined, "Hits"),
      tab("matches", `Matches${matches === undefined ? "" : ` (${matches.toLocaleString()})`}`),
      tab("yes", `Marked yes (${count("yes")})`),
      tab("no", `No (${count("no")})`),
      (disputed > 0 || place.show === "disputed") && tab("disputed", `Disputed (${disputed.toLocaleString()})`),
    );
  },
);

watch(
  ({ list, place }) => [list.error, list.complete, list.images.length, place.search ?? place.group],
  (error, complete, count, search) => {
    const end = count >= MOST ? `These are the first ${counted(count, "image")}.` : `That is all ${counted(count, "image")}.`;
    fill($("end"), count > 0 && (error ? [`${error.message} `, button("Try again", retry)] : search && (complete ? end : "Loading more…")));
  },
);

watch(
  ({ search, marks, unsaved, retrying, list, gone, place }) => [search, marks, unsaved.size, retrying, list.stale, gone, place],
  (search, marks, unsaved, retrying, stale, gone) => {
    $("progress").textContent = gone ? "This search has been deleted, with its marks." : progress(state);
    $("review").disabled = gone;
    const kept = search?.recorded === false ? "In use, but not saved: the collection is read-only" : "Saved";
    $("saving").textContent = unsaved ? (retrying ? `${unsaved} unsaved. Retrying…` : "Saving…") : marks.size && !gone ? kept : "";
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

new ResizeObserver(() => document.body.style.setProperty("--tray", `${$("tray").offsetHeight}px`)).observe($("tray"));
$("varied").onclick = () => change({ varied: isVaried() ? undefined : "true" });
$("select-all").onclick = selectAll;
$("undo").onclick = undo;
$("redo").onclick = redo;
$("sharpen").onclick = () => sharpen();
$("review").onclick = () => open({ review: 1 });
