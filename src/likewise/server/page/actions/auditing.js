// An audit: one picture at a time, with no guess, and then what the answers prove.
import { api, at, latestOnly } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { onRequestSent } from "./outbox.js";
import { filters, go } from "./place.js";
import { flush, post } from "./requests.js";
import { forgetSeen } from "./seeing.js";

const [latest, latestList] = [latestOnly(), latestOnly()];
/** @param {Partial<Audit>} changes */
const set = (changes) => state.audit && update({ audit: { ...state.audit, ...changes } });
const answers = () => at("audits/{audit}/answers", { audit: state.audit.id });

/** Goes on with an audit of this result if there is one. A new sample is drawn only when asked for.
 * @param {Api["NewAudit"]} drawing */
export async function openAudit(drawing, resume = true) {
  if (!(await flush())) return tell("Some marks are not saved yet, so an audit would lack them.", true);
  const { id } = await api("POST", "audits", { ...drawing, resume });
  go({ view: "audit", audit: id }, { kept: { drawing, from: state.audit ? history.state?.from : location.search } });
}

export const auditSearch = () => openAudit({ ...filters(), search: state.search.tag?.search ?? state.place.search });

export const offered = () => state.audit.classes;
/** The picture that is being asked about, if one is. */
export const asked = () => (state.audit?.isStopped ? null : state.audit?.unanswered?.[0]);
export const isReady = () => state.seen.has(asked()?.id);

/** @param {Partial<Audit>} changes */
function show(changes) {
  forgetSeen();
  latest(Promise.resolve());
  set({ report: null, isStopped: false, ...changes });
  if (state.audit?.unanswered?.length === 0) return report();
}

/** `given` is the time of its answer. A picture that was skipped has none. @param {number} [given] */
function pass(given) {
  const { unanswered: [image, ...rest], steps } = state.audit;
  return show({ unanswered: rest, steps: [...steps, { image, given }] });
}

/** `value` is true or false, or a class's name, or null for none of these. @param {boolean | string} value */
export function answer(value) {
  if (!isReady()) return;
  const [{ id }, { classes, class_ids, subject }] = [asked(), state.audit];
  const given = post(answers(), classes ? { labels: { [id]: class_ids[classes.indexOf(/** @type {string} */ (value))] ?? subject } } : { [value ? "yes" : "no"]: [id] });
  if (given) return pass(given);
}

export const skip = () => asked() && pass();

export function undo() {
  const { steps, unanswered, isStopped } = state.audit;
  const { image, given } = steps.at(-1) ?? {};
  if (isStopped) return show({});
  if (!image || (given && !post(answers(), { undo: [image.id] }))) return;
  show({ unanswered: [image, ...unanswered], steps: steps.slice(0, -1) });
}

export const stop = () => post(answers(), { finish: true }) && (set({ isStopped: true }), report());

/** @template {Route} R @param {At<R>} route */
async function fetchWhenSent(route) {
  return (await flush()) && api("GET", route);
}

async function report() {
  set({ report: await latest(fetchWhenSent(at("audits/{audit}/report", { audit: state.audit.id }))) });
  await list();
}

const list = async () => state.audit && set({ others: await latestList(api("GET", "audits/outlines", { subject: state.audit.subject })) });

/** Takes up all that is unanswered, with what was skipped. */
export async function goOn() {
  const page = await latest(fetchWhenSent(at("audits/{audit}", { audit: state.audit.id })));
  if (page) await Promise.all([show({ ...page, steps: [] }), list()]);
}

/** @param {number} k */
export async function extend(k) {
  if (await flush()) await show({ ...(await api("POST", at("audits/{audit}/extensions", { audit: state.audit.id }), { k })), steps: [] });
}

const open = () => (state.audit.id ? goOn() : list()).catch((error) => (error.status ? set({ error }) : Promise.reject(error)));

// A refused answer leaves its picture unanswered.
onRequestSent(({ when }, answer) => answer instanceof Error && state.audit?.steps.some(({ given }) => given === when) && goOn());

watch(
  ({ place, status }) => [Boolean(status) && place.view === "audit", place.audit],
  (isOpen, id) => {
    [latest, latestList].forEach((drop) => drop(Promise.resolve()));
    update({ audit: isOpen ? { id, steps: [] } : null });
    if (isOpen) open();
  },
);

watch(
  ({ offline, retrying }) => [offline || retrying],
  (isDown) => !isDown && state.audit && !asked() && !state.audit.report && (state.audit.unanswered ? report() : open()),
);
