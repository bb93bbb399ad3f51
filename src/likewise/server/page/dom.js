import { path, query } from "./api.js";

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Builds an element. Children become nodes or text, and never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

/** Redraws a node. The keyboard's focus stays on the control that has the same name. */
export function fill(node, ...children) {
  const nameOf = (control) => control.ariaLabel ?? control.textContent;
  const focused = node.contains(document.activeElement) && nameOf(document.activeElement);
  node.replaceChildren(...present(children));
  [...node.querySelectorAll("a, button")].find((control) => nameOf(control) === focused)?.focus({ preventScroll: true });
}

export const button = (content, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, content);

export const thumbnail = (id, time) => element("img", { loading: "lazy", draggable: false, alt: "", src: frameUrl({ id, time }) });

/** Of a video, it is the frame that matched. */
export const frameUrl = ({ id, time }, size = "thumbnails") => path`/api/v1/${size}/${id}` + query({ time });

export const chip = (content, name, remove) =>
  element("span", { className: "chip" }, content, button("×", remove, { ariaLabel: `Remove ${name}` }));
export const strip = (ids) => element("div", { className: "strip" }, ids.map((id) => thumbnail(id)));
export const heading = (text) => element("h2", {}, text);
export const note = (text) => text && element("p", { className: "faint report" }, text);
export const small = (...pieces) => element("small", {}, pieces.filter(Boolean).join(" · "));
export const card = (...children) => element("li", {}, ...children);
export const cards = (items) => element("ul", { className: "cards" }, items);

/** Puts an outline on a box of the picture that fills its parent. */
export function outline(node, box) {
  node.hidden = !box;
  if (box) node.style.inset = [box[1], 1 - box[2], 1 - box[3], box[0]].map((share) => `${100 * share}%`).join(" ");
  return node;
}

export function setOpen(dialog, open) {
  if (open && !dialog.open) dialog.showModal();
  if (!open) dialog.close();
}
