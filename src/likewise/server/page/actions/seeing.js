// Which pictures a person has seen: those that were loaded, and on the screen for a moment.
import { state, update } from "../store.js";

/** In milliseconds. A key that comes sooner is the second half of a double tap, and no answer. */
const [MOMENT, TICK] = [350, 50];
/** Since when each picture has been on the screen. */
let since = new Map();

export function forgetSeen() {
  since = new Map();
  update({ seen: new Set() });
}

/** @param {HTMLElement} node */
const isLoaded = (node) => !(node instanceof HTMLImageElement) || node.naturalWidth > 0;

/** Its middle must be in the window, and under no bar or dialog. @param {HTMLElement} node */
function isOnScreen(node) {
  const { left, top, width, height } = node.getBoundingClientRect();
  return isLoaded(node) && node.parentNode.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}

function look() {
  const now = performance.now();
  const nodes = document.hidden ? [] : [...document.querySelectorAll("[data-picture]")];
  const ids = nodes.filter((node) => !state.seen.has(node.dataset.picture) && isOnScreen(node)).map((node) => node.dataset.picture);
  since = new Map(ids.map((id) => [id, since.get(id) ?? now]));
  const seen = ids.filter((id) => now - since.get(id) >= MOMENT);
  if (seen.length) update({ seen: new Set([...state.seen, ...seen]) });
}

forgetSeen();
setInterval(() => (state.sorting || state.audit) && look(), TICK);
