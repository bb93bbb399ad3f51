// Fetches the images of the grid. What has been on the screen stays still until it is sharpened.
import { api, asNull, at, latestOnly } from "../api.js";
import { state, update, watch } from "../store.js";
import { growth } from "../formatting.js";
import { fetchSearch, resend } from "./marks.js";
import { cutOff, filters, isVaried } from "./place.js";

export const MOST = 10000;
const FIRST = 240;
const [latestList, latestCount] = [latestOnly(), latestOnly()];
/** How many hits to ask for. */
let depth = FIRST;
/** Where to scroll to, if the next hits are to replace the list. Otherwise they go after what has been seen. @type {Destination} */
let restartAt = null;

/** @param {Partial<List>} changes */
const setList = (changes) => update({ list: { ...state.list, ...changes } });
/** The same for two places that list the same images. @param {Place} place */
const listKey = ({ photo, review, time, box, left, ...place }) => JSON.stringify(Object.entries(place).sort());
/** Changes when the server has other marks. @param {State} state */
export const savedMarks = ({ search }) => search && JSON.stringify([search.yes, search.no, search.boxes]);

/** @returns {Promise<Pick<List, "images" | "complete" | "group"> & {page?: Awaited<ReturnType<typeof fetchSearch>>}>} */
async function fetchList() {
  const { view, search, show, of, order, group } = state.place;
  if (group) return api("GET", at("overview/{image}", { image: group })).then(({ images, ...group }) => ({ images, group, complete: true }));
  if (!search) return { images: view ? [] : await api("GET", "images"), complete: true };
  await resend();
  const window = { ...filters(), min_relevance: cutOff(), k: order ? MOST : Math.min(depth, MOST) };
  /** @param {boolean} wanted */
  const marked = (wanted) => api("GET", at("searches/{search}/marks", { search }), { ...filters(), wanted });
  /** @type {Record<string, () => Promise<Image[]>>} */
  const others = {
    matches: async () => (await api("GET", at("searches/{search}/matches", { search }), window)).hits,
    yes: () => marked(true),
    no: () => marked(false),
    disputed: () => marked(null),
    new: () => api("GET", "tags/new", { name: of }),
  };
  const other = Object.hasOwn(others, show) && others[show]();
  const [page, listed] = await Promise.all([fetchSearch(other ? { ...window, k: 1 } : { ...window, varied: isVaried() && !order }), other]);
  const images = listed || page.hits;
  if (order) images.sort((a, b) => (a.taken - b.taken) * (order === "newest" ? -1 : 1));
  const isWhole = other && show !== "matches";
  return { page, images, complete: isWhole || images.length < window.k || window.k === MOST };
}

async function load({ keepAll = false } = {}) {
  setList({ loading: true, replacing: Boolean(restartAt) });
  try {
    const { page, images, complete, group } = await latestList(fetchList());
    page?.adopt();
    const kept = restartAt ? [] : state.list.images.slice(0, keepAll || state.selected.size ? MOST : state.sight[2] + 1);
    const shown = new Set(kept.map(({ id }) => id));
    const all = [...kept, ...images.filter(({ id }) => !shown.has(id))];
    setList({ images: all, complete, group, loading: false, replacing: false, error: null, savedMarks: savedMarks(state) });
    if (restartAt) {
      setList({ stale: false });
      update({ destination: restartAt, cursor: null, selected: new Set() });
    }
    restartAt = null;
  } catch (error) {
    if (error.status === undefined) throw error;
    setList({ loading: false, replacing: false, error });
  }
}

/** @param {Destination} destination */
export function sharpen(destination = { place: 0 }) {
  [restartAt, depth] = [destination, destination.place + FIRST];
  return load();
}

function rankUnseen() {
  setList({ stale: true });
  if (!restartAt) depth = state.sight[2] + FIRST;
  load();
}

export const retry = () => load({ keepAll: true });

export function more() {
  if (state.list.complete || state.list.error) return;
  depth = Math.max(4 * depth, state.list.images.length + FIRST);
  return retry();
}

const settled = () => new Promise(function wait(resolve) {
  if (state.list.loading) setTimeout(wait, 20, resolve);
  else resolve();
});

/** Fetches more of the list until it passes a test, or there is no more. @param {() => boolean} isEnough */
export async function loadUntil(isEnough) {
  for (await settled(); !isEnough() && !state.list.complete && !state.list.error; await settled()) more();
}

export const countMatches = () =>
  api("GET", at("searches/{search}/matches", { search: state.place.search }), { ...filters(), min_relevance: cutOff(), k: 0 });

watch(
  ({ place }) => [listKey(place)],
  () => {
    setList({ images: [], group: null, complete: true, error: null, stale: false, savedMarks: null });
    sharpen(history.state?.destination);
  },
);
watch(
  (state) => [savedMarks(state)],
  (marks) => {
    const { savedMarks: ranked } = state.list;
    if (marks && ranked && marks !== ranked) rankUnseen();
  },
);
// A search follows the library. One that has found nothing so far starts again from the top.
watch(
  ({ status }) => [status && growth(status)],
  () => {
    const { search, list, place } = state;
    if (!search || list.replacing) return;
    if (!list.images.length || (search.nothing_fits && !state.marks.size && !place.photo)) sharpen();
    else rankUnseen();
  },
);
watch(
  (state) => [savedMarks(state), state.offline, listKey(state.place), state.status && growth(state.status)],
  async (marks, offline) => {
    const isWanted = marks && !offline && state.place.search;
    update({ matches: await latestCount(isWanted ? countMatches().catch(asNull) : Promise.resolve(null)) });
  },
);
watch(
  ({ sight, list }) => [!list.loading && !list.complete && !list.error && sight[2] >= list.images.length - 20],
  (isNearTheEnd) => isNearTheEnd && more(),
);
// The welcome screen's sample grows with the first images.
watch(
  ({ status }) => [status?.images],
  (count) => !state.place.search && !state.place.group && Math.min(count, 60) !== state.list.images.length && !state.place.photo && sharpen(),
);
setInterval(() => [0, 429, 503].includes(state.list.error?.status) && !state.list.loading && retry(), 2000);
