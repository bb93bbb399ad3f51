// The keyboard.
import { $ } from "./dom.js";
import { moreLike } from "./query.js";
import { grid, mark, open, selectAll, sharpen, undo } from "./search.js";
import { viewer } from "./viewer.js";

function markAndMoveOn(verdict) {
  if ($("viewer").open) return mark([viewer.image.id], verdict);
  const single = !grid.selected.size;
  mark(grid.targets, verdict);
  if (single && verdict !== "clear") grid.moveTo(grid.place + 1);
}

function move(place, { shiftKey }) {
  if ($("viewer").open) open(place);
  else grid.moveTo(document.activeElement.closest("#grid") ? place : grid.place, shiftKey);
}

const ANYWHERE = { "/": () => $("words").focus(), "?": () => $("help").showModal() };
const ON_IMAGES = {
  arrowleft: (event) => move(grid.place - 1, event),
  arrowright: (event) => move(grid.place + 1, event),
  arrowup: (event) => move(grid.neighbour(-1), event),
  arrowdown: (event) => move(grid.neighbour(1), event),
  y: () => markAndMoveOn("yes"),
  n: () => markAndMoveOn("no"),
  c: () => markAndMoveOn("clear"),
  u: undo,
};
const ON_THE_GRID = {
  s: sharpen,
  a: selectAll,
  m: () => moreLike(grid.images[grid.place].id),
  x: () => grid.toggleSelected(grid.images[grid.place].id),
  escape: () => grid.select([]),
};

addEventListener("keydown", (event) => {
  let key = event.key.toLowerCase();
  const typing = event.target.matches("input, select") && !(event.target.id === "words" && key === "arrowdown");
  if (typing || event.altKey || $("help").open) return;
  if (event.ctrlKey || event.metaKey) key = key === "z" ? "u" : "";
  const hasImages = grid.images.length && !$("search-view").hidden;
  const action = ANYWHERE[key] ?? (hasImages && (ON_IMAGES[key] ?? (!$("viewer").open && ON_THE_GRID[key])));
  if (!action) return;
  event.preventDefault();
  action(event);
});
$("help-button").onclick = ANYWHERE["?"];
