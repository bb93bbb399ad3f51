// Fetches the images of the grid. What has been on the screen stays still until it is sharpened.
import { api, latestOnly, path } from "../api.js";
import { state, update, watch } from "../store.js";
import { fetchSearch, resend } from "./marks.js";
import { cutOff, filters } from "./place.js";

export const MOST = 10000;
const FIRST = 240;
const [latestList, latestCount] = [latestOnly(), latestOnly()];
/** How many hits to ask for, and where to scroll to if they are to replace the list. */
let depth = FIRST;
let fresh = null;

const setList = (changes) => update({ list: { ...state.list, ...changes } });
/** The same for two places that list the same images. */
const listOf = ({ photo, review, ...place }) => JSON.stringify(Object.entries(place).sort());
/** Changes when the server has other marks. */
export const savedMarks = ({ search }) => search && JSON.stringify([search.yes, search.no, search.boxes]);

async function fetchList() {
  const { view, search, show, of, order } = state.place;
  if (!search) return { images: view ? [] : await api("GET", "images"), complete: true };
  await resend();
  const window = { ...filters(), min_relevance: cutOff(), k: order ? MOST : Math.min(depth, MOST) };
  const others = {
    matches: async () => (await api("GET", path`searches/${search}/matches`, window)).hits,
    yes: () => api("GET", path`searches/${search}/marks`, { wanted: true }),
    no: () => api("GET", path`searches/${search}/marks`, { wanted: false }),
    new: () => api("GET", "tags/new", { name: of }),
  };
  const other = Object.hasOwn(others, show) && others[show]();
  const [page, listed] = await Promise.all([fetchSearch(other ? { ...window, k: 1 } : window), other]);
  const images = listed || page.hits;
  if (order) images.sort((a, b) => (a.taken - b.taken) * (order === "newest" ? -1 : 1));
  const isWhole = other && show !== "matches";
  return { page, images, complete: isWhole || images.length < window.k || window.k === MOST };
}

async function load({ keepAll = false } = {}) {
  setList({ loading: true, replacing: Boolean(fresh) });
  try {
    const { page, images, complete } = await latestList(fetchList());
    page?.adopt();
    const kept = fresh ? [] : state.list.images.slice(0, keepAll ? MOST : state.sight[2] + 1);
    const shown = new Set(kept.map(({ id }) => id));
    const all = [...kept, ...images.filter(({ id }) => !shown.has(id))];
    setList({ images: all, complete, loading: false, replacing: false, error: null, savedMarks: savedMarks(state) });
    if (fresh) {
      setList({ stale: false });
      update({ destination: fresh, cursor: null, selected: new Set() });
    }
    fresh = null;
  } catch (error) {
    if (error.status === undefined) throw error;
    setList({ loading: false, replacing: false, error });
  }
}

export function sharpen(destination = { place: 0 }) {
  [fresh, depth] = [destination, destination.place + FIRST];
  return load();
}

export const retry = () => load({ keepAll: true });

export function more() {
  if (state.list.complete || state.list.error) return;
  depth = Math.max(4 * depth, state.list.images.length + FIRST);
  return retry();
}

export const countMatches = () =>
  api("GET", path`searches/${state.place.search}/matches`, { ...filters(), min_relevance: cutOff(), k: 0 });

watch(
  ({ place }) => [listOf(place)],
  () => {
    setList({ images: [], complete: true, error: null, stale: false, savedMarks: null });
    sharpen(history.state?.destination);
  },
);
watch(
  (state) => [savedMarks(state)],
  (marks) => {
    const { savedMarks: ranked } = state.list;
    if (!marks || !ranked || marks === ranked) return;
    setList({ stale: true });
    if (!fresh) depth = state.sight[2] + FIRST;
    load();
  },
);
watch(
  (state) => [savedMarks(state), listOf(state.place), state.offline],
  async (marks, _, offline) => {
    const isWanted = marks && !offline && state.place.search;
    update({ matches: await latestCount(isWanted ? countMatches().catch(() => null) : Promise.resolve(null)) });
  },
);
watch(
  ({ sight, list }) => [!list.loading && !list.complete && !list.error && sight[2] >= list.images.length - 20],
  (isNearTheEnd) => isNearTheEnd && more(),
);
// The welcome screen's sample grows with the first images.
watch(
  ({ status }) => [status?.images],
  (count) => !state.place.search && Math.min(count, 60) !== state.list.images.length && !state.place.photo && sharpen(),
);
setInterval(() => [0, 429, 503].includes(state.list.error?.status) && !state.list.loading && retry(), 2000);
