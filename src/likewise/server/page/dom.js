import { path, query } from "./api.js";

/** @template {string} Id @param {Id} id */
export const $ = (id) => /** @type {Id extends keyof Controls ? Controls[Id] : HTMLElement} */ (document.getElementById(id));

/** @param {unknown[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat(Infinity).filter(Boolean));

/** Builds an element. Children become nodes or text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Properties<HTMLElementTagNameMap[Tag]>} [properties] @param {...Child} children */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...present(children));
  return node;
}

/** Redraws a node. The keyboard's focus stays on the control that has the same name.
 * A field would lose what is being typed in it, so fields belong in index.html, outside what is redrawn.
 * @param {HTMLElement} node @param {...Child} children */
export function fill(node, ...children) {
  /** @param {Element} control */
  const nameOf = (control) => control.ariaLabel ?? control.textContent;
  const focused = node.contains(document.activeElement) && nameOf(document.activeElement);
  node.replaceChildren(...present(children));
  [...node.querySelectorAll("a, button")].find((control) => nameOf(control) === focused)?.focus({ preventScroll: true });
}

/** Replaces a list's options. What was chosen stays chosen, if it is still among them.
 * @param {HTMLSelectElement} select @param {[text: string, value: string][]} choices */
export function offer(select, choices, chosen = select.value) {
  select.replaceChildren(...choices.map(([text, value]) => new Option(text, value, false, value === chosen)));
}

/** @param {Child} content @param {(event: MouseEvent) => unknown} onclick @param {Properties<HTMLButtonElement>} [properties] */
export const button = (content, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, content);

/** @param {string} id @param {number} [time] */
export const thumbnail = (id, time) => element("img", { loading: "lazy", draggable: false, alt: "", src: frameUrl({ id, time }) });

/** Of a video, it is the frame that matched. @param {Pick<Image, "id" | "time">} image */
export const frameUrl = ({ id, time }, size = "thumbnails") => path`/api/v1/${size}/${id}` + query({ time });

/** @param {Child} content @param {string} name @param {() => unknown} remove */
export const chip = (content, name, remove) =>
  element("span", { className: "chip" }, content, button("×", remove, { ariaLabel: `Remove ${name}` }));
/** @param {string[]} ids */
export const strip = (ids) => element("div", { className: "strip" }, ids.map((id) => thumbnail(id)));
/** @param {string} text */
export const heading = (text) => element("h2", {}, text);
/** @param {string} text */
export const note = (text) => text && element("p", { className: "faint report" }, text);
/** @param {...string} pieces */
export const small = (...pieces) => element("small", {}, pieces.filter(Boolean).join(" · "));
/** @param {...Child} children */
export const row = (...children) => element("div", { className: "row" }, children);
/** @param {...Child} children */
export const card = (...children) => element("li", {}, ...children);
/** @param {Child} items */
export const cards = (items) => element("ul", { className: "cards" }, items);

/** Puts an outline on a box of the picture that fills its parent. @param {HTMLElement} node @param {Box} box */
export function outline(node, box) {
  node.hidden = !box;
  if (box) node.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((share) => `${100 * share}%`).join(" ");
  return node;
}

/** @param {HTMLDialogElement} dialog @param {boolean} open */
export function setOpen(dialog, open) {
  if (open && !dialog.open) dialog.showModal();
  if (!open) dialog.close();
}
