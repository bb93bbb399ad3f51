// All that the page knows. Actions change it, and views draw it. A value is replaced, never edited.
export const state = {
  /** The URL's parameters. */
  place: {},
  /** What the server last said of itself, and whether it has stopped answering. */
  status: null,
  offline: false,
  /** The open search as the server has it, and the counts of its matches. */
  search: null,
  matches: null,
  /** Whether it has been deleted since it was opened. */
  gone: false,
  asking: false,
  /** The words in the box, once they have been edited, until they are asked. */
  draft: null,
  /** Pictures that wait to be given a use, and what the last one is a copy of. */
  dropped: null,
  origin: null,
  /** Each marked image's verdict and box, with the marks that are still on their way. */
  marks: new Map(),
  boxes: new Map(),
  unsaved: new Set(),
  retrying: false,
  undo: [],
  redo: [],
  /** The images in the grid. `stale` says that marks or images have come since they were ranked. */
  list: { images: [], complete: true, loading: false, replacing: false, error: null, stale: false },
  /** The places of the first tile on the screen, of the last, and of the last that is drawn. */
  sight: [0, -1, -1],
  /** Where the grid is asked to scroll to. */
  destination: null,
  cursor: null,
  selected: new Set(),
  /** The image in the viewer, a box drawn on it, and what is known of it so far. */
  photo: null,
  drawn: null,
  /** Whether a finger is to draw a box, where it would otherwise swipe. */
  pointing: false,
  about: {},
  /** The search whose borderline pictures are not wanted. */
  dismissed: null,
  /** The suggestions under review. */
  review: null,
  /** The open labelling, with the images that it offers; and the open audit. */
  sorting: null,
  audit: null,
  /** The pictures there that have been on the screen, the keys typed for a class, and how many rounds wait. */
  seen: new Set(),
  typed: "",
  unsent: 0,
  /** What the export dialog is about to give. */
  exporting: null,
  filtering: false,
  folders: [],
  tags: [],
  /** What the welcome screen, or a view that is no search, has fetched. */
  panel: null,
  notice: null,
};

const watchers = [];
let queued = false;

export function update(changes) {
  Object.assign(state, changes);
  if (queued) return;
  queued = true;
  queueMicrotask(() => {
    queued = false;
    for (const watcher of watchers) watcher();
  });
}

/** Calls `react` with the values that `select` lists, whenever any of them has changed. */
export function watch(select, react) {
  let last = null;
  watchers.push(() => {
    const now = select(state);
    if (last && now.every((value, n) => value === last[n])) return;
    last = now;
    react(...now);
  });
}

/** An `offer` has a `label`, and an `act` for its button. */
export const tell = (text, bad = false, offer = null) => update({ notice: text && { text, bad, offer } });
