// The view of one search: its filters, grid and tray.
import { api, request, searchPath } from "./api.js";
import { $, button, complain, counted, element, go, here, thumbnail } from "./dom.js";
import { Grid } from "./grid.js";
import { Marks } from "./marks.js";
import { outbox } from "./outbox.js";
import { moreLike, showQuery } from "./query.js";
import { viewer } from "./viewer.js";
import { welcome } from "./welcome.js";

const PAGE = 60;
const MOST = 10000;
const filters = $("filters");
let marks = null;
let latest = 0; // an answer to any earlier request is dropped
let exhausted = true;
let stale = false;

export const grid = new Grid({ open, toggle, moreLike, changed: paint });

export async function showSearch() {
  const state = here();
  if (marks?.search !== state.search) {
    marks = null;
    grid.fill([], 0);
  }
  filters.hidden = $("tray").hidden = !state.search;
  $("grid").classList.toggle("browsing", !state.search);
  if (!state.search) return browse();
  for (const name of ["folder", "since", "until", "cut", "order"]) {
    filters[name].value = state[name] ?? (name === "cut" ? 0 : "");
  }
  showCut();
  await sharpen();
  const folders = await api("GET", "folders");
  const common = folders.every((path) => path.startsWith(folders[0])) ? folders[0]?.length : 0;
  const options = folders.map((path) => new Option(path.slice(common && common + 1) || path, path));
  filters.folder.replaceChildren(new Option("All", ""), ...options);
  filters.folder.value = here().folder ?? "";
}

async function browse() {
  const ticket = ++latest;
  exhausted = true;
  showQuery({});
  const [status, images] = await Promise.all([api("GET", "status"), api("GET", "images")]);
  if (ticket !== latest) return;
  say(...welcome(status));
  grid.fill(images, 0);
}

/** Ranks again from the top. */
export async function sharpen() {
  if (!here().search) return;
  $("grid").ariaBusy = "true";
  try {
    const page = await load(() => 0);
    if (!page) return;
    stale = outbox.roundsOf(marks.search).length > 0;
    scrollTo(0, 0);
    const tell = (title, text) => say(element("h2", {}, title), element("p", {}, text));
    if (!grid.images.length) tell("No hits", "Widen the filters, or lower the cut-off.");
    else if (page.nothing_fits) tell("Nothing fits", "These are the nearest misses.");
    else say();
  } catch (error) {
    say(element("h2", {}, "That did not work"), element("p", {}, error.message), button("Try again", showSearch));
  } finally {
    $("grid").ariaBusy = "false";
    paint();
  }
}

/** Fetches the ranking, and shows it after the first `kept()` tiles. Null if it is outdated. */
async function load(kept) {
  const ticket = ++latest;
  const { search, folder, since, until, cut, order } = here();
  const k = cut ? MOST : Math.min(kept() + PAGE, MOST);
  const scope = { k, folder, since, until, min_relevance: cut && cut / 100 };
  const suggested = order === "suggested";
  const page = await api("GET", searchPath(search), suggested ? { k: 0 } : scope); // k = 0 ranks nothing
  if (suggested) page.hits = await api("GET", `${searchPath(search)}/suggestions`, scope);
  if (ticket !== latest) return null;
  if (!marks) {
    marks = new Marks(page);
    showQuery(page);
    document.title = `${page.text ?? "Search"} · Likewise`;
  }
  if (order === "newest") page.hits.sort((a, b) => b.taken - a.taken);
  if (order === "oldest") page.hits.sort((a, b) => a.taken - b.taken);
  exhausted = page.hits.length < k || k === MOST;
  grid.fill(page.hits, kept());
  return page;
}

function say(...content) {
  $("message").hidden = !content.length;
  $("message").replaceChildren(...content);
}

export function open(place) {
  if (!grid.images[place]) return;
  grid.moveTo(place);
  grid.place = place;
  view(grid.images[place]);
}

function view(image) {
  viewer.open(image, marks && { search: marks.search, toggle });
  paint();
}

export function mark(ids, verdict) {
  if (!marks) return;
  const chosen = new Set(ids);
  const ranks = grid.images.map(({ id }, place) => [id, place + 1]).filter(([id]) => chosen.has(id));
  marks.set(ids, verdict, Object.fromEntries(ranks));
  grid.select([]);
}

function toggle(ids, verdict) {
  mark(ids, ids.every((id) => marks?.standing.get(id) === verdict) ? "clear" : verdict);
}

export const undo = () => marks?.undo();
export const selectAll = () => grid.select(grid.selected.size ? [] : grid.images.map(({ id }) => id));

function paint() {
  const [standing, waiting] = [marks?.standing ?? new Map(), marks?.unsaved ?? new Set()];
  const unsaved = outbox.failing ? waiting : new Set();
  grid.paint(standing, unsaved);
  viewer.paint(standing);
  const tray = [...standing].reverse().slice(0, 200).map(([id, verdict]) => {
    const show = async () => view(await api("GET", `images/${encodeURIComponent(id)}`));
    const entry = button(thumbnail(id, `Marked ${verdict}`), show, { className: unsaved.has(id) ? "unsaved" : "" });
    entry.dataset.mark = verdict;
    return entry;
  });
  $("marked").replaceChildren(...tray);
  const kept = marks?.recorded ? "saved" : "in use, but not saved: the collection is read-only";
  const saved = waiting.size ? "Saving…" : standing.size ? `${counted(standing.size, "mark")} ${kept}` : "";
  $("saving").textContent = unsaved.size ? `${unsaved.size} unsaved. Retrying…` : saved;
  $("undo").disabled = !marks?.canUndo;
  $("sharpen").disabled = !stale;
  const all = `${grid.images.length}${exhausted ? "" : "+"} shown`;
  $("count").textContent = grid.selected.size ? `${grid.selected.size} selected` : all;
  $("select-all").textContent = grid.selected.size ? "Select none" : "Select all";
}

/** Exports the selection, or else what is marked yes and what is shown. */
async function download(format) {
  const liked = [...marks.standing].filter(([, verdict]) => verdict === "yes").map(([id]) => id);
  const shown = grid.images.map(({ id }) => id).filter((id) => !marks.standing.has(id));
  const ids = grid.selected.size ? [...grid.selected] : [...liked, ...shown];
  const href = URL.createObjectURL(await (await request("POST", "exports", { ids, format })).blob());
  element("a", { href, download: `likewise.${format === "list" ? "txt" : format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function showCut() {
  $("cut-value").textContent = +filters.cut.value ? `${filters.cut.value}%` : "off";
}

outbox.addEventListener("change", () => {
  stale = true;
  paint();
  // What nobody has seen yet sharpens at once. The rest waits for the Sharpen button.
  const settled = marks && !marks.unsaved.size && $("grid").ariaBusy !== "true";
  if (settled && here().search && !here().order && !grid.selected.size) load(() => grid.seen);
});
outbox.addEventListener("refused", ({ detail }) => {
  complain(new Error(`A mark was not saved. ${detail.message}`));
  marks = null;
  showSearch();
});
new IntersectionObserver(
  ([{ isIntersecting }]) => isIntersecting && !exhausted && marks && load(() => grid.images.length),
  { rootMargin: "900px" },
).observe($("more"));
filters.oninput = showCut;
filters.onchange = ({ target }) => {
  const state = { ...here(), [target.name]: target.value === "0" ? "" : target.value };
  // Dates can order only a set with an end, so they bring a cut-off with them.
  if (["newest", "oldest"].includes(state.order) && !state.cut) {
    Object.assign(state, target.name === "cut" ? { order: "" } : { cut: 50 });
  }
  go(state);
};
filters.onclick = ({ target }) => target.dataset.export && marks && download(target.dataset.export);
$("select-all").onclick = selectAll;
$("undo").onclick = undo;
$("sharpen").onclick = sharpen;
$("previous").onclick = () => open(grid.place - 1);
$("next").onclick = () => open(grid.place + 1);
$("viewer").onclose = () => grid.moveTo(grid.place);
