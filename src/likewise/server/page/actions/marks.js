// The marks of the open search: the server's, with those that are on their way laid over them.
import { api, at } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { people } from "../formatting.js";
import * as outbox from "./outbox.js";

/** @type {Verdict[]} */
const VERDICTS = ["yes", "no", "clear"];
const STEPS_KEPT = 200;
const NO_BOX = Symbol();
/** Counts the rounds that the server has taken. An answer from before the last has old marks. */
let acknowledged = 0;

export const user = () => state.status?.person.name ?? "";
/** @param {Pick<Round, Verdict>} round */
const verdictsOf = (round) => VERDICTS.flatMap((verdict) => (round[verdict] ?? []).map((id) => /** @type {const} */ ([id, verdict])));
/** @param {string} id */
const verdictOf = (id) => state.marks.get(id) ?? "clear";
/** Who marked an image that this user has not. @param {string} id */
const otherMarkerOf = (id) => (!state.unsaved.has(id) && Object.hasOwn(state.search?.of_others ?? {}, id) ? state.search.of_others[id] : null);
/** @param {string} id */
export const isOwn = (id) => state.marks.has(id) && otherMarkerOf(id) === null;
/** @param {MarkChange} change */
const isChange = ({ from, fromBox, to, box }) => from !== to || (to === "yes" && String(fromBox) !== String(box));
/** @param {Iterable<unknown>} one @param {Iterable<unknown>} other */
const isSame = (one, other) => JSON.stringify([...one]) === JSON.stringify([...other]);

function combine() {
  const rounds = outbox.waiting(user()).filter((round) => round.search === state.search?.search);
  const [marks, boxes] = [new Map(), new Map()];
  for (const round of state.search ? [state.search, ...rounds] : []) {
    for (const [id, verdict] of verdictsOf(round)) {
      if (verdict === "clear") marks.delete(id);
      else marks.set(id, verdict);
      if (verdict === "yes" && round.boxes[id]) boxes.set(id, round.boxes[id]);
      else boxes.delete(id);
    }
  }
  const unsaved = new Set(rounds.flatMap(verdictsOf).map(([id]) => id));
  const changes = Object.entries({ marks, boxes, unsaved }).filter(([name, value]) => !isSame(value, state[/** @type {"marks" | "boxes" | "unsaved"} */ (name)]));
  update(Object.fromEntries(changes));
}

/** Takes in the open search as the server has it. An answer to k = 0 lacks what ranking gives, so that stays.
 * @param {Api["SearchPage"]} page */
export function adopt({ hits, ...page }, since = acknowledged) {
  if (page.search !== state.place.search) return;
  const old = state.search?.search === page.search ? state.search : null;
  /** @param {...keyof Search} names */
  const keep = (...names) => Object.assign(page, Object.fromEntries(names.map((name) => [name, old[name]])));
  if (old && !page.remaining) keep("remaining", "nothing_fits", "filtered_out", "borderline", "taught", "taught_by", "teaches");
  if (old && since !== acknowledged) keep("yes", "no", "boxes", "disputed", "of_others");
  if (JSON.stringify(page) !== JSON.stringify(old)) update({ search: page });
  combine();
}

/** @param {Given<"GET", "searches/{search}">} window */
export async function fetchSearch(window) {
  const since = acknowledged;
  const page = await api("GET", at("searches/{search}", { search: state.place.search }), window);
  return { hits: page.hits, adopt: () => adopt(page, since) };
}

export async function refreshMarks() {
  const { search } = state;
  try {
    if (search && !state.gone) (await fetchSearch({ k: 0 })).adopt();
  } catch (error) {
    if (error.status !== 404) throw error;
    if (state.place.search === search.search) update({ gone: true });
  }
}

/** Resolves when every round has been sent, or the server has failed to take one. */
export async function resend() {
  if (!state.status) return;
  const retrying = !(await outbox.send(user(), onAnswer));
  if (retrying !== state.retrying) update({ retrying });
}

/** @param {string} key @param {Api["MarkedPage"] | Error} answer */
function onAnswer(key, answer) {
  acknowledged += 1;
  if (answer instanceof Error) {
    tell(`A mark was not saved. ${answer.message}`, true);
    return combine();
  }
  // Another tab may have marked first. Undo then goes back to that mark, and never past it.
  const { before, ...page } = answer;
  /** @param {MarkStep} step */
  const corrected = (step) =>
    step.key === key ? { changes: step.changes.map((one) => ({ ...one, from: before[one.id] ?? one.from })) } : step;
  update({ undo: state.undo.map(corrected) });
  adopt(page);
}

/** @param {MarkChange[]} changes @param {Api["NewMarks"]} more */
function send(changes, more) {
  /** @type {Round} */
  const round = { search: state.search.search, user: user(), yes: [], no: [], clear: [], boxes: {}, ...more };
  for (const { id, to, box } of changes) {
    round[to].push(id);
    if (box && to === "yes") round.boxes[id] = box;
  }
  try {
    return outbox.add(round);
  } catch {
    tell("That mark was not made, since this browser has no room left to hold it.", true);
  } finally {
    combine();
    resend();
  }
}

/** A yes keeps its box, unless it is given another, or NO_BOX.
 * @param {string[]} ids @param {Verdict} to @param {Box | typeof NO_BOX} [box] */
export function mark(ids, to, box) {
  if (state.gone) return tell("This search has been deleted, so it takes no marks.", true);
  /** @type {MarkChange[]} */
  const changes = ids.map((id) => {
    const [from, fromBox] = [otherMarkerOf(id) ? "clear" : verdictOf(id), (!otherMarkerOf(id) && state.boxes.get(id)) || null];
    return { id, from, fromBox, to, box: box === NO_BOX ? null : box || fromBox };
  });
  const changing = changes.filter(isChange);
  const others = to === "clear" ? [...new Set(ids.map(otherMarkerOf).filter(Boolean))] : [];
  if (others.length) tell(`Marks by ${people(others)} stay. To disagree, give the opposite mark.`);
  update({ selected: new Set() });
  if (!state.search || !state.status || !changing.length) return;
  const chosen = new Set(ids);
  const places = state.review ? [] : state.list.images.map(({ id }, place) => /** @type {const} */ ([id, place + 1]));
  const key = send(changing, { ranks: Object.fromEntries(places.filter(([id]) => chosen.has(id))) });
  if (key) update({ undo: [...state.undo, { key, changes: changing }], redo: [] });
}

/** @param {string} id */
export const removeBox = (id) => mark([id], "yes", NO_BOX);

/** @param {string[]} ids @param {Verdict} verdict */
export const toggle = (ids, verdict) => mark(ids, ids.every((id) => verdictOf(id) === verdict) ? "clear" : verdict);

/** Reverses the last step of one stack, where nobody has marked since, and puts that on the other.
 * @param {"undo" | "redo"} source @param {"undo" | "redo"} target */
function reverse(source, target) {
  const step = state[source].at(-1);
  if (!step || !state.search || state.gone) return;
  const own = step.changes.filter((one) => isChange(one) && (otherMarkerOf(one.id) ? "clear" : verdictOf(one.id)) === one.to);
  const changes = own.map(({ id, from, fromBox, to, box }) => ({ id, from: to, fromBox: box, to: from, box: fromBox }));
  update({ [source]: state[source].slice(0, -1) });
  if (!changes.length) return tell("That was also marked elsewhere, so it stays.");
  send(changes, { ranks: {}, only_if: Object.fromEntries(changes.map(({ id }) => [id, verdictOf(id)])) });
  update({ [target]: [...state[target], { changes }] });
}

export const undo = () => reverse("undo", "redo");
export const redo = () => reverse("redo", "undo");
/** For after an act that is no mark. Undo would otherwise reach past it. */
export const forgetSteps = () => update({ undo: [], redo: [] });

watch(
  ({ place }) => [place.search],
  () => {
    update({ search: null, gone: false, matches: null });
    combine();
  },
);

// One person's steps in one search outlast a reload, in the tab that made them.
/** @type {string} */
let stepsKey = null;
watch(
  ({ place, status }) => [`likewise-steps ${JSON.stringify([place.search, status?.person.name])}`],
  (key) => {
    const [undo, redo] = JSON.parse(sessionStorage.getItem((stepsKey = key)) ?? "[[], []]");
    update({ undo, redo });
  },
);
watch(
  ({ undo, redo }) => [undo, redo],
  (undo, redo) => {
    try {
      if (undo.length + redo.length) sessionStorage.setItem(stepsKey, JSON.stringify([undo.slice(-STEPS_KEPT), redo]));
      else sessionStorage.removeItem(stepsKey);
    } catch {
      sessionStorage.removeItem(stepsKey); // with no room, older steps must not pass for the last
    }
  },
);
watch(({ status }) => [Boolean(status)], combine);
outbox.onOtherTab(() => refreshMarks().catch(() => {}));
