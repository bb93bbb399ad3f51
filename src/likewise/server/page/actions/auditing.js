// An audit: one picture at a time, with no guess, and then what the answers prove.
import { api, latestOnly, path } from "../api.js";
import { state, tell, update, watch } from "../store.js";
import { resend } from "./marks.js";
import { filters, go } from "./place.js";

const latest = latestOnly();
const set = (changes) => state.audit && update({ audit: { ...state.audit, ...changes } });

/** Goes on with the last one if that is half done, and shows its report if it still holds. */
export async function openAudit(subject, drawing, anew = false) {
  await resend();
  if (state.retrying) return tell("Some marks are not saved yet, so an audit would lack them.", true);
  const [last] = anew ? [] : await api("GET", "audits", { subject });
  const { id } = last && !last.stale ? last : await api("POST", "audits", drawing);
  go({ view: "audit", audit: id }, { kept: { drawing, from: history.state?.from ?? location.search } });
}

export const auditSearch = () => {
  const search = state.search.tag?.search ?? state.place.search;
  return openAudit(search, { ...filters(), search }, Object.values(filters()).some(Boolean));
};

/** `value` is true or false, or a class's name, or null for none of these. */
export async function answer(value) {
  const { id, unanswered, answered, busy, classes } = state.audit;
  const [image, ...rest] = unanswered ?? [];
  if (busy || !image) return;
  await send(id, classes ? { labels: { [image.id]: value } } : { [value ? "yes" : "no"]: [image.id] });
  set({ unanswered: rest, answered: [...answered, image] });
  if (!rest.length) await report(id);
}

export function back() {
  const { unanswered, answered, busy } = state.audit;
  if (!busy && answered.length) set({ unanswered: [answered.at(-1), ...unanswered], answered: answered.slice(0, -1), report: null });
}

export async function stop() {
  await send(state.audit.id, { finish: true });
  await report(state.audit.id);
}

async function send(id, body) {
  set({ busy: true });
  await api("POST", path`audits/${id}/answers`, body).finally(() => set({ busy: false }));
}

const report = async (id) => set({ report: await latest(api("GET", path`audits/${id}/report`)) });

watch(
  ({ place }) => [place.view === "audit" && place.audit],
  async (id) => {
    update({ audit: id ? { id, answered: [] } : null });
    if (!id) return;
    set(await latest(api("GET", path`audits/${id}`)));
    if (state.audit?.unanswered?.length === 0) await report(id);
  },
);
