// Numbers and names as people read them.

/** An image that was put has a size and no file. One that came as a vector has neither. */
export const hasPicture = (image) => Boolean(image.path || image.width);

export const nameOf = (image) => image.path?.split(/[\\/]/).pop() ?? image.id;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const chance = (share) => percent(Math.min(share, 0.99));
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
export const bytes = (count) => (count < 1e6 ? `${Math.ceil(count / 1e3)} kB` : `${(count / 1e6).toFixed(1)} MB`);
export const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
export const people = (names) => new Intl.ListFormat("en").format(names.map((name) => name || "someone"));

export const when = (seconds, timeZone) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short", timeZone });

export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

const FILTERS = {
  without: (words) => `without ${words}`,
  says: (words) => `described with “${words}”`,
  folder: (path) => `in ${nameOf({ path })}`,
  tag: (name) => `tagged ${name}`,
  since: (day) => `from ${day}`,
  until: (day) => `until ${day}`,
  rating: (stars) => (stars > 0 ? `${"★".repeat(Math.min(stars, 5))} or more` : "not rejected"),
  camera: (name) => `camera ${name}`,
  place: (name) => `in ${name}`,
  orientation: (shape) => shape,
  min_size: (pixels) => `at least ${pixels} pixels`,
  kind: (kind) => `only ${kind}s`,
  fold: (what) => `${what} as one`,
  cut: (share) => `${share}% or more`,
};

/** Each filter that is set, as its name and some words. */
export const filterNames = (given) =>
  Object.entries(FILTERS).flatMap(([name, say]) => ((given[name] ?? "") === "" ? [] : [[name, say(given[name])]]));

/** A value to watch for new images. During indexing it changes only when their number has doubled. */
export const growth = ({ images, indexing }) => (indexing.stage === "Indexing" ? -Math.floor(Math.log2(images + 1)) : images);

/** "ana says yes and ben says no", if people disagree on an image. */
export function dispute(id, search) {
  const said = Object.hasOwn(search?.disputed ?? {}, id) ? Object.entries(search.disputed[id]) : [];
  return people(said.map(([name, wanted]) => `${name || "someone"} says ${wanted ? "yes" : "no"}`));
}

export const UNLIKELY = 0.2;
const NONE = { expected: 0, low: 0, high: 0 };

export const isDone = ({ expected }) => expected < 1;

/** Where a hit matched. Null if the whole picture did, or if it hardly fits. */
export function matchedBox({ box, relevance }, search) {
  const isWhole = box && box[2] - box[0] === 1 && box[3] - box[1] === 1;
  return isWhole || search?.nothing_fits || (relevance ?? 1) < UNLIKELY ? null : box;
}

function remainingInWords({ expected, low, high }) {
  const [about, from, to] = [Math.round(expected), low, high].map((count) => count.toLocaleString());
  if (isDone({ expected })) return high ? `probably no more (at worst ${to})` : "no more";
  return `about ${about} more${low === high ? "" : ` (${from} to ${to})`}`;
}

/** "18 yes, 7 no; about 5 more (2 to 9)" */
export function progress(marks, search) {
  const remaining = search?.nothing_fits ? NONE : search?.remaining;
  const yes = [...marks.values()].filter((verdict) => verdict === "yes").length;
  return `${yes.toLocaleString()} yes, ${(marks.size - yes).toLocaleString()} no${remaining ? `; ${remainingInWords(remaining)}` : ""}`;
}
