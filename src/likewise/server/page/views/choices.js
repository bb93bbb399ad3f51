// What a labelling and an audit share: a large picture, and a number for each class.
import { button, element, frameUrl } from "../dom.js";
import { nameOf } from "../formatting.js";

export const NONE = "None of these";
let typed = "";

/** "None of these" is 0. Past nine classes, every number has two digits, or three. */
const keyOf = (number, classes) => String(number).padStart(String(classes.length).length, "0");

/** Takes a digit, and calls `choose` once a class's whole number has been typed. */
export function typeDigit(digit, classes, choose) {
  if ((typed += digit).length < keyOf(0, classes).length) return;
  const number = +typed;
  typed = "";
  if (number <= classes.length) choose(number ? classes[number - 1] : null);
}

export const forgetDigits = () => (typed = "");

export function choices(classes, choose, guess) {
  const choice = (label, number) =>
    button([element("kbd", {}, keyOf(number, classes)), label ?? NONE], () => choose(label), { className: label === guess ? "primary" : "" });
  return element("div", { className: "row choices" }, classes.map((label, n) => choice(label, n + 1)), choice(null, 0));
}

export const large = (image) =>
  element("div", { className: "large" }, image.path ? element("img", { src: frameUrl(image, "previews"), alt: nameOf(image) }) : image.id);

export const keyed = (key, text, act, properties) => button([element("kbd", {}, key), text], act, properties);
