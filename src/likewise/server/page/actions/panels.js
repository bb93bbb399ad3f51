// Fetches what the welcome screen and the other views show, and again when it may have changed.
import { api, asNull, at, latestOnly } from "../api.js";
import { state, update, watch } from "../store.js";
import { growth } from "../formatting.js";
import { check, isBusy } from "./server.js";

const [latest, latestGroups] = [latestOnly(), latestOnly()];

export const ASKED = {
  welcome: () => ({ tags: api("GET", "tags"), deleted: api("GET", "tags", { deleted: true }) }),
  searches: () => ({ searches: api("GET", "searches", { limit: 120 }) }),
  labels: () => ({ jobs: api("GET", "labellings") }),
  learning: () => ({ models: api("GET", "models"), phrases: api("GET", "phrases"), markers: api("GET", "log/users") }),
  library: (admin = false) => ({ copies: api("GET", "duplicates"), ...(admin && { folders: api("GET", "folders/indexed"), skipped: api("GET", "folders/skipped") }) }),
};

/** @param {Place} place */
export const panelOf = ({ view, search, group }) => (Object.hasOwn(ASKED, view) ? view : search || group || ["sort", "audit"].includes(view) ? null : "welcome");

export async function load() {
  const name = panelOf(state.place);
  if (!name || !state.status) return latest(Promise.resolve());
  const asked = Object.entries(ASKED[/** @type {keyof typeof ASKED} */ (name)](state.status.person.admin));
  const fetched = await latest(Promise.all(asked.map(async ([key, answer]) => [key, await answer])));
  update({ panel: { news: new Map(), ...(state.panel?.name === name && state.panel), name, ...Object.fromEntries(fetched) } });
  if (name === "welcome") loadGroups();
  for (const tag of state.panel.tags?.filter(({ labelling, has_arrivals }) => has_arrivals && !labelling) ?? []) {
    const images = await latest(api("GET", "tags/new", { name: tag.name, peek: true }).catch(asNull));
    update({ panel: { ...state.panel, news: new Map(state.panel.news).set(tag.name, images) } });
  }
}

/** They take longer than the rest of the welcome screen. */
async function loadGroups() {
  const groups = await latestGroups(api("GET", "overview"));
  if (state.panel?.name === "welcome") update({ panel: { ...state.panel, groups } });
}

/** Does something on the server, if the user confirms any `question`, and shows what came of it.
 * @template {Method} M @template {Route} R @param {M} method @param {R | At<R>} route @param {Given<M, R>} [body] @param {string} [question] */
export async function act(method, route, body, question) {
  if (question && !confirm(question)) return;
  await api(method, route, body);
  await check();
  load();
}

/** @param {string} search */
export const marksAndTagsOf = (search) => api("GET", at("searches/{search}", { search }), { k: 0 });

export async function loadChoices() {
  const [folders, tags] = await Promise.all([api("GET", "folders"), api("GET", "tags")]);
  update({ folders, tags });
}

/** Changes whenever a panel may have something else to show. @param {Status} status */
function statusKey(status) {
  const { marks, model, indexing, learning, comparing } = status;
  const jobs = [indexing, learning, comparing].map((job) => isBusy(job) || job.message);
  return JSON.stringify([growth(status), marks, model, jobs]);
}

watch(
  ({ place, status, offline }) => [panelOf(place), status && statusKey(status), offline],
  (_name, _statusKey, offline) => offline || load(),
);
