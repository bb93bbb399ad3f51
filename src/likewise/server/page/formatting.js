// Numbers and names as people read them.

/** An image that was put has a size and no file. One that came as a vector has neither. @param {Image} image */
export const hasPicture = (image) => Boolean(image.path || image.width);

/** @param {Partial<Image>} image */
export const nameOf = (image) => image.path?.split(/[\\/]/).pop() ?? image.id;
/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;
/** @param {number} share */
export const chance = (share) => percent(Math.min(share, 0.99));
/** @param {number} seconds */
export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
/** @param {number} count */
export const bytes = (count) => (count < 1e6 ? `${Math.ceil(count / 1e3)} kB` : `${(count / 1e6).toFixed(1)} MB`);
/** @param {Record<string, number>} counts */
export const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
/** @param {string[]} names */
export const people = (names) => new Intl.ListFormat("en").format(names.map((name) => name || "someone"));

/** @param {number} seconds @param {string} [timeZone] */
export const when = (seconds, timeZone) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short", timeZone });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

/** @type {Record<string, string>} */
const SIGNS = { lt: "<", lte: "≤", gt: ">", gte: "≥" };
const VALUES_NAMED = 5;

/** @param {[string, unknown]} condition */
function condition([name, wanted]) {
  if (!Array.isArray(wanted)) return Object.entries(wanted).map(([test, bound]) => `${name} ${SIGNS[test]} ${bound}`);
  return [`${name} is ${wanted.slice(0, VALUES_NAMED).join(" or ") || "one of none"}${wanted.length > VALUES_NAMED ? " …" : ""}`];
}

/** @type {{[Name in keyof StoredFilters | "cut"]?: (value: Name extends "where" ? Record<string, unknown>[] : string) => string}} */
const FILTERS = {
  without: (words) => `without ${words}`,
  says: (words) => `described with “${words}”`,
  folder: (path) => `in ${nameOf({ path })}`,
  tag: (name) => `tagged ${name}`,
  since: (day) => `from ${day}`,
  until: (day) => `until ${day}`,
  rating: (stars) => (+stars > 0 ? `${"★".repeat(Math.min(+stars, 5))} or more` : "not rejected"),
  camera: (name) => `camera ${name}`,
  place: (name) => `in ${name}`,
  orientation: (shape) => shape,
  min_size: (pixels) => `at least ${pixels} pixels`,
  kind: (kind) => `only ${kind}s`,
  where: (all) => all.flatMap((one) => Object.entries(one).flatMap(condition)).join(", "),
  fold: (what) => `${what} as one`,
  cut: (share) => `${share}% or more`,
};

/** Each filter that is set, as its name and some words. @param {Record<string, unknown>} given */
export const filterNames = (given) =>
  Object.entries(FILTERS).flatMap(([name, say]) => ((given[name] ?? "") === "" ? [] : [[name, say(/** @type {never} */ (given[name]))]]));

/** The filters of the view. Conditions on fields are a part of the search, and never of its address.
 * @param {Search} search @param {Place} place */
export const filtersInWords = (search, place) => filterNames({ ...place, where: search?.filters.where }).map(([, text]) => text);

/** A value to watch for new images. During indexing it changes only when their number has doubled. @param {Status} status */
export const growth = ({ images, indexing }) => (indexing.stage === "Indexing" ? -Math.floor(Math.log2(images + 1)) : images);

/** "ana says yes and ben says no", if people disagree on an image. @param {string} id @param {Search} search */
export function dispute(id, search) {
  const said = Object.hasOwn(search?.disputed ?? {}, id) ? Object.entries(search.disputed[id]) : [];
  return people(said.map(([name, wanted]) => `${name || "someone"} says ${wanted ? "yes" : "no"}`));
}

/** Of examples. */
export const SIDES = /** @type {const} */ (["like", "unlike"]);
export const UNLIKELY = 0.2;

/** @param {Pick<Api["Remaining"], "expected">} remaining */
export const isDone = ({ expected }) => expected < 1;

/** @param {Image} image @param {Search} search */
export const hardlyFits = ({ relevance }, search) => search?.nothing_fits || (relevance ?? 1) < UNLIKELY;

/** Where a hit matched. Null if the whole picture did, or if it hardly fits words, which then point at nothing.
 * @param {Image} image @param {Search} search */
export function matchedBox(image, search) {
  const [{ box }, isPointedAt] = [image, search?.like.length > 0 || Object.keys(search?.boxes ?? {}).length > 0];
  const isWhole = box && box[2] - box[0] === 1 && box[3] - box[1] === 1;
  return isWhole || (hardlyFits(image, search) && !isPointedAt) ? null : box;
}

/** @param {Api["Remaining"]} remaining @param {boolean} hasYes */
function remainingInWords({ expected, low, high, is_vague }, hasYes) {
  const [about, from, to] = [Math.round(expected), low, high].map((count) => count.toLocaleString());
  if (isDone({ expected })) return high ? `probably no more (at worst ${to})` : "no more";
  if (is_vague && !hasYes) return low ? `at least ${from} ${low === 1 ? "fits" : "fit"}` : "some probably fit";
  if (is_vague) return low ? `at least ${from} more` : "probably some more";
  return `about ${about} more${low === high ? "" : ` (${from} to ${to})`}`;
}

/** "18 yes, 7 no; about 5 more (2 to 9)" @param {State} state */
export function progress({ marks, search, place }) {
  const { remaining } = search ?? {};
  const yes = [...marks.values()].filter((verdict) => verdict === "yes").length;
  const given = `${yes.toLocaleString()} yes, ${(marks.size - yes).toLocaleString()} no`;
  if (!remaining) return given;
  const within = filtersInWords(search, { ...place, cut: null, fold: null }).length ? " within the filters" : "";
  const advice = remaining.is_vague ? ". A few marks will settle the rest." : yes && !remaining.high && !within ? ". You can stop." : "";
  return `${given}; ${remainingInWords(remaining, yes > 0)}${within}${advice}`;
}
