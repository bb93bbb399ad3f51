// Choosing a class by keyboard: by its number, and among many by the start of its name.
import { state, update, watch } from "../store.js";

export const NONE = "None of these";
/** In milliseconds. The first digit of a number waits so long for the next. */
const PATIENCE = 1500;
/** @type {number} */
let timer;

/** @param {string[]} classes */
export const areMany = (classes) => classes.length > 9;

/** "None of these" is 0. Past nine classes, every number has two digits, or three.
 * @param {number} place @param {string[]} classes */
export const numberOf = (place, classes) => String(place).padStart(String(classes.length).length, "0");

/** @param {string} text */
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The classes that fit what is typed, the best first. Null is none of these.
 * @param {string} typed @param {string[]} classes */
export function fitting(typed, classes) {
  if (/^\d+$/.test(typed)) return [null, ...classes].filter((_, place) => numberOf(place, classes).startsWith(typed));
  const asked = plain(typed);
  /** @type {((name: string) => boolean)[]} */
  const tests = [(name) => name === asked, (name) => name.startsWith(asked), (name) => name.split(/[\s/_-]+/).some((word) => word.startsWith(asked))];
  return [...new Set(tests.flatMap((test) => [...classes, null].filter((label) => test(plain(label ?? NONE)))))];
}

/** Among many classes, every letter begins a name, but for a shortcut that begins none.
 * @param {string} letter @param {string[]} classes */
export const beginsName = (letter, classes) => areMany(classes) && /^\p{L}$/u.test(letter) && (!"sux".includes(letter) || fitting(letter, classes).length > 0);

/** @param {string} typed */
function set(typed) {
  clearTimeout(timer);
  update({ typed });
  if (/^\d+$/.test(typed)) timer = setTimeout(set, PATIENCE, "");
}

/** What a key does towards choosing a class, if anything.
 * @param {string} key @param {string[]} classes @param {(label: string) => unknown} choose */
export function type(key, classes, choose) {
  const [{ typed }, isName] = [state, /^\D/.test(state.typed)];
  /** @param {string[]} found */
  const pick = (found) => (set(""), found.length > 0 && choose(found[0]));
  if (typed && ["escape", "backspace"].includes(key)) return () => set(key === "escape" ? "" : typed.slice(0, -1));
  if (typed && key === "enter") return () => pick(isName ? fitting(typed, classes) : []);
  if (isName && [...key].length === 1) return () => set(typed + key);
  if (beginsName(key, classes)) return () => set(key);
  if (!/^\d$/.test(key) || !classes.length) return null;
  return () => ((typed + key).length < numberOf(0, classes).length ? set(typed + key) : pick(fitting(typed + key, classes)));
}

// What was typed for one picture never counts for another.
set("");
watch(({ place, sorting, audit }) => [place, sorting?.images, sorting?.cursor, audit?.unanswered], () => set(""));
