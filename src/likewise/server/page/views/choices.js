// What a labelling and an audit share: the pictures, and a button for each class.
import { areMany, beginsName, fitting, NONE, numberOf } from "../actions/typing.js";
import { button, element, frameUrl } from "../dom.js";
import { state } from "../store.js";
import { counted, hasPicture, nameOf } from "../formatting.js";

const KEPT = 400;
/** By their addresses. A picture that is drawn again needs no server. */
const pictures = new Map();

/** Starts to load it. An image that has no file is known by its id. @param {Image} image */
export function picture(image, size = "previews") {
  const src = frameUrl(image, size);
  let node = pictures.get(src);
  if (!node || (node.complete && !node.naturalWidth && !state.offline)) {
    node = hasPicture(image) ? element("img", { src, alt: size === "previews" ? nameOf(image) : "", draggable: false }) : element("span", {}, image.id);
    node.dataset.picture = image.id;
    node.onerror = () => (node.alt = `${nameOf(image)} did not load, so it takes no answer.`);
  }
  pictures.delete(src);
  pictures.set(src, node);
  if (pictures.size > KEPT) pictures.delete(pictures.keys().next().value);
  return node;
}

/** The first of the images. Some of the others are loaded ahead. @param {Image[]} images @param {number} ahead */
export function large([image, ...next], ahead) {
  next.slice(0, ahead).forEach((one) => picture(one));
  return element("div", { className: "large" }, picture(image));
}

/** @param {string} key @param {Child} text @param {() => unknown} act @param {Properties<HTMLButtonElement>} [properties] */
export const keyed = (key, text, act, properties) => button([element("kbd", {}, key), text], act, properties);

/** The key to show for a shortcut, whose letter may be needed for typing names.
 * @param {string} letter @param {string} other @param {string[]} classes */
export const keyFor = (letter, other, classes) => (classes && beginsName(letter.toLowerCase(), classes) ? other : letter);

/** @param {string[]} classes @param {(label: string) => unknown} choose @param {string} [guess] */
export function choices(classes, choose, guess) {
  const fit = state.typed ? fitting(state.typed, classes) : null;
  const first = fit ? (/^\D/.test(state.typed) ? fit[0] : undefined) : guess;
  /** @param {string} label @param {number} place */
  const choice = (label, place) => keyed(numberOf(place, classes), label ?? NONE, () => choose(label), { className: label === first ? "primary" : fit?.includes(label) === false ? "unlike" : "" });
  const prompt = !fit ? "Type a number, or the start of a name." : `Typed “${state.typed}”. ${!fit.length ? "No class fits." : first === undefined ? "" : `Enter gives “${first ?? NONE}”.`}`;
  return [
    element("div", { className: `row choices${areMany(classes) ? " many" : ""}` }, classes.map((label, n) => choice(label, n + 1)), choice(null, 0)),
    areMany(classes) && element("p", { className: `faint typed${fit ? "" : " idle"}`, role: "status" }, prompt),
  ];
}

/** @param {string} noun */
export const unsent = (noun) => state.retrying && state.unsent > 0 && element("span", { role: "status" }, `${counted(state.unsent, noun)} unsaved. Retrying…`);

/** On a phone, the header would push the buttons off the screen. @param {HTMLElement} node */
export function bringIntoView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  if (top < 0 || (bottom > innerHeight && matchMedia("(max-width: 760px)").matches)) scrollTo(0, top < 0 && innerWidth > 760 ? 0 : scrollY + top);
}
