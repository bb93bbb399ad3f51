// All that the page knows. Actions change it, and views draw it. A value is replaced, never edited.
export const state = {
  /** The URL's parameters. */
  place: /** @type {Place} */ ({}),
  /** What the server last said of itself, and whether it has stopped answering. */
  status: /** @type {Status} */ (null),
  offline: false,
  /** The open search as the server has it, and the counts of its matches. */
  search: /** @type {Search} */ (null),
  matches: /** @type {Api["Matches"]} */ (null),
  /** Whether it has been deleted since it was opened. */
  gone: false,
  asking: false,
  /** The words in the box, once they have been edited, until they are asked. */
  draft: /** @type {string} */ (null),
  /** Pictures that wait to be given a use, and what the last one is a copy of. */
  dropped: /** @type {File[]} */ (null),
  origin: /** @type {{search: string, name: string, copies: Image[]}} */ (null),
  /** Each marked image's verdict and box, with the marks that are still on their way. */
  marks: /** @type {Map<string, Verdict>} */ (new Map()),
  boxes: /** @type {Map<string, Box>} */ (new Map()),
  unsaved: /** @type {Set<string>} */ (new Set()),
  retrying: false,
  undo: /** @type {MarkStep[]} */ ([]),
  redo: /** @type {MarkStep[]} */ ([]),
  /** The images in the grid. `stale` says that marks or images have come since they were ranked. */
  list: /** @type {List} */ ({ images: [], complete: true, loading: false, replacing: false, error: null, stale: false }),
  /** The places of the first tile on the screen, of the last, and of the last that is drawn. */
  sight: [0, -1, -1],
  /** Where the grid is asked to scroll to. */
  destination: /** @type {Destination} */ (null),
  cursor: /** @type {string} */ (null),
  selected: /** @type {Set<string>} */ (new Set()),
  /** The image in the viewer, a box drawn on it, and what is known of it so far. */
  photo: /** @type {Photo} */ (null),
  drawn: /** @type {Box} */ (null),
  /** Whether a finger is to draw a box, where it would otherwise swipe. */
  pointing: false,
  about: /** @type {{why?: Api["Explanation"], copies?: Image[]}} */ ({}),
  /** The search whose borderline pictures are not wanted. */
  dismissed: /** @type {string} */ (null),
  /** The suggestions under review. */
  review: /** @type {{search: string, queue: Image[], skipped: string[], exhausted: boolean}} */ (null),
  /** The open labelling, with the images that it offers; and the open audit. */
  sorting: /** @type {Sorting} */ (null),
  audit: /** @type {Audit} */ (null),
  /** The pictures there that have been on the screen, the keys typed for a class, and how many rounds wait. */
  seen: /** @type {Set<string>} */ (new Set()),
  typed: "",
  unsent: 0,
  /** What the export dialog is about to give. */
  exporting: /** @type {Exporting} */ (null),
  filtering: false,
  folders: /** @type {string[]} */ ([]),
  tags: /** @type {Api["TagSummary"][]} */ ([]),
  /** What the welcome screen, or a view that is no search, has fetched. */
  panel: /** @type {Panel} */ (null),
  notice: /** @type {{text: string, bad: boolean, offer: Offer}} */ (null),
};

/** @type {(() => void)[]} */
const watchers = [];
let [queued, isPressed] = [false, false];

/** @param {Partial<State>} changes */
export function update(changes) {
  Object.assign(state, changes);
  if (queued || isPressed) return;
  queued = true;
  queueMicrotask(() => {
    queued = false;
    for (const watcher of watchers) watcher();
  });
}

// A control that is redrawn between press and release gets no click, so the views wait for the release.
addEventListener("pointerdown", ({ button, target }) => (isPressed = button === 0 && Boolean(/** @type {Element} */ (target).closest("a, button, summary"))));
for (const event of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(event, () => {
    if (isPressed) setTimeout(update, 0, {});
    isPressed = false;
  });
}

/** Calls `react` with the values that `select` lists, whenever any of them has changed.
 * @template {unknown[]} Values @template {(...values: Values) => unknown} Reaction
 * @param {(state: State) => [...Values]} select @param {Reaction} react */
export function watch(select, react) {
  /** @type {unknown[]} */
  let last = null;
  watchers.push(() => {
    const now = select(state);
    if (last && now.every((value, n) => value === last[n])) return;
    last = now;
    react(...now);
  });
}

/** An `offer` has a `label`, and an `act` for its button.
 * @param {string} text @param {boolean} [bad] @param {Offer} [offer] */
export const tell = (text, bad = false, offer = null) => update({ notice: text && { text, bad, offer } });
