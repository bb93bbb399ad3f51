// The justified grid: its tiles, focus and selection. It never reorders what is on the screen.
import { $, button, element, nameOf, percent, thumbnail } from "./dom.js";

const list = $("grid");

export class Grid {
  images = [];
  selected = new Set();
  place = 0;
  #anchor = 0;

  /** `actions` has open(place), toggle(ids, verdict), moreLike(id) and changed(). */
  constructor(actions) {
    this.actions = actions;
    list.addEventListener("focusin", ({ target }) => this.#focusOn(this.#placeOf(target)));
  }

  /** What a key acts on: the selection, or else the image in focus. */
  get targets() {
    if (this.selected.size) return [...this.selected];
    return this.images.slice(this.place, this.place + 1).map((image) => image.id);
  }

  /** How many tiles are above the screen, on it, or within two rows of it. */
  get seen() {
    const below = (tile) => tile.getBoundingClientRect().top > innerHeight + 2 * tile.offsetHeight;
    const first = [...list.children].findIndex(below);
    return first < 0 ? this.images.length : first;
  }

  /** Keeps the first `kept` tiles, and puts after them those of `images` that are new. */
  fill(images, kept) {
    const hadFocus = list.contains(document.activeElement);
    this.images.length = Math.min(kept, this.images.length);
    while (list.children.length > this.images.length) list.lastChild.remove();
    const shown = new Set(this.images.map((image) => image.id));
    for (const image of images.filter((image) => !shown.has(image.id))) {
      this.images.push(image);
      shown.add(image.id);
      list.append(this.#tile(image));
    }
    this.selected = new Set([...this.selected].filter((id) => shown.has(id)));
    this.#focusOn(this.place < kept ? this.place : (this.#anchor = 0));
    if (hadFocus && !list.contains(document.activeElement)) this.moveTo(this.place);
    this.actions.changed();
  }

  paint(standing, unsaved) {
    this.images.forEach(({ id }, place) => {
      const tile = list.children[place];
      tile.dataset.mark = standing.get(id) ?? "";
      tile.classList.toggle("unsaved", unsaved.has(id));
      tile.classList.toggle("selected", this.selected.has(id));
      for (const verdict of ["yes", "no"]) {
        tile.querySelector(`.${verdict}`).ariaPressed = standing.get(id) === verdict;
      }
    });
  }

  select(ids) {
    this.selected = new Set(ids);
    this.actions.changed();
  }

  toggleSelected(id) {
    if (!this.selected.delete(id)) this.selected.add(id);
    this.actions.changed();
  }

  moveTo(place, extend = false) {
    if (!this.images[place]) return;
    list.children[place].firstChild.focus();
    if (extend) this.select(this.#range(place));
    else this.#anchor = place;
  }

  /** The place of the nearest tile in the row above (-1) or below (1). */
  neighbour(direction) {
    const middle = (tile) => tile.offsetLeft + tile.offsetWidth / 2;
    const from = list.children[this.place];
    const distance = (tile) =>
      (tile.offsetTop - from.offsetTop) * direction > 0
        ? 1e3 * Math.abs(tile.offsetTop - from.offsetTop) + Math.abs(middle(tile) - middle(from))
        : Infinity;
    const distances = [...list.children].map(distance);
    const least = Math.min(...distances);
    return least < Infinity ? distances.indexOf(least) : this.place;
  }

  #range(place) {
    const [first, last] = [Math.min(place, this.#anchor), Math.max(place, this.#anchor)];
    return this.images.slice(first, last + 1).map((image) => image.id);
  }

  #placeOf(node) {
    return [...list.children].indexOf(node.closest(".tile"));
  }

  // Only one tile is in the tab order, so that Tab can get past the grid.
  #focusOn(place) {
    for (const [tile, tabIndex] of [[list.children[this.place], -1], [list.children[place], 0]]) {
      tile?.querySelectorAll("button").forEach((control) => (control.tabIndex = tabIndex));
    }
    this.place = place;
  }

  #click(event, verdict) {
    const place = this.#placeOf(event.target);
    const { id } = this.images[place];
    const ids = event.shiftKey ? this.#range(place) : this.selected.has(id) ? this.targets : [id];
    if (verdict) this.actions.toggle(ids, verdict);
    else if (event.shiftKey) this.select(ids);
    else if (event.ctrlKey || event.metaKey) this.toggleSelected(id);
    else this.actions.open(place);
    if (!event.shiftKey) this.#anchor = place;
  }

  #tile(image) {
    const name = nameOf(image);
    const control = (className, content, title, onclick) =>
      button(content, onclick, { className, title, ariaLabel: `${title}: ${name}`, tabIndex: -1 });
    const picture = image.path ? Object.assign(thumbnail(image.id), { draggable: false }) : name;
    const tile = element(
      "li",
      { className: "tile" },
      control("open", picture, "Open", (event) => this.#click(event)),
      element("span", { className: "badge" }, percent(image.relevance)),
      element(
        "div",
        { className: "tools" },
        control("yes", "✓", "Yes", (event) => this.#click(event, "yes")),
        control("no", "✕", "No", (event) => this.#click(event, "no")),
        control("like", "≈", "More like this", () => this.actions.moreLike(image.id)),
      ),
    );
    tile.dataset.id = image.id;
    tile.style.setProperty("--ratio", Math.min(Math.max(image.width / image.height || 1, 0.7), 2.5));
    return tile;
  }
}
