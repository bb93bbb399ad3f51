// Starting a labelling, and changing its classes. Each change can be undone.
import { api } from "../api.js";
import { state, tell } from "../store.js";
import { counted } from "../formatting.js";
import { change, go } from "./place.js";
import { flush } from "./requests.js";
import { dropIfUnused, idOf, load, remember, route, undo } from "./sorting.js";

/** @param {string} name @param {Api["NewLabelling"]["classes"]} classes @param {string} folder */
export async function create(name, classes, folder) {
  const job = await api("POST", "labellings", { name, classes, folder: folder || null });
  go({ view: "sort", of: job.name });
}

/** @param {string} label */
export function labelsIn(label) {
  const count = state.sorting.counts.find((one) => one.label === label);
  return count ? count.people + count.models : 0;
}

/** Nothing may wait for that, since a later load takes its place. */
function reload() {
  change({ show: undefined, label: undefined }, { replace: true });
  load();
}

/** @param {Api["ClassChange"]} change */
export async function changeClass({ action, label, to }) {
  const [id, classes] = [idOf(label), route("labellings/classes")];
  await flush();
  const { labels } = await api("POST", classes, { action, label: action === "add" ? label : id, to });
  const restore = () => api("POST", "tags/restorations", { name: id });
  /** @type {Record<typeof action, [string, () => Promise<unknown>]>} */
  const outcomes = {
    add: [`Added “${label}”.`, () => dropIfUnused(label)],
    rename: [`Renamed “${label}” to “${to}”.`, () => api("POST", classes, { action, label: id, to: label })],
    merge: [`Merged “${label}” into “${to}”: ${counted(labels, "label")} moved.`, restore],
    remove: [`Removed “${label}”, with ${counted(labels, "label")}.`, restore],
  };
  const [said, back] = outcomes[action];
  const step = remember(async () => {
    await flush();
    await back().catch((error) => (error.status || remember(step.back), Promise.reject(error)));
    reload();
  });
  // The offer is for this change, and never for a later act.
  const offer = () => (state.sorting?.undo.at(-1) === step ? undo() : tell("You have done more since. Undo that first."));
  tell(said, false, { label: "Undo", act: offer });
  reload();
}

/** Makes an assistant's labelling one's own, once each of its labels has been looked at. */
export async function takeOver() {
  await api("POST", route("labellings/acceptances"));
  load();
}
