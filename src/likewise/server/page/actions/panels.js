// Fetches what the welcome screen and the other views show, and again when it may have changed.
import { api, latestOnly, path } from "../api.js";
import { state, update, watch } from "../store.js";
import { growth } from "../formatting.js";
import { check, isBusy } from "./server.js";

const [latest, latestGroups] = [latestOnly(), latestOnly()];

const ROUTES = {
  welcome: () => ({ tags: "tags", deleted: "tags?deleted=true" }),
  searches: () => ({ searches: "searches?limit=120" }),
  labels: () => ({ jobs: "labellings" }),
  learning: () => ({ models: "models", phrases: "phrases", markers: "log/users" }),
  library: (admin) => ({ groups: "duplicates", ...(admin && { folders: "folders/indexed", skipped: "folders/skipped" }) }),
};

export const panelOf = ({ view, search, group }) => (Object.hasOwn(ROUTES, view) ? view : search || group || ["sort", "audit"].includes(view) ? null : "welcome");

export async function load() {
  const name = panelOf(state.place);
  if (!name || !state.status) return latest(Promise.resolve());
  const routes = Object.entries(ROUTES[name](state.status.person.admin));
  const fetched = await latest(Promise.all(routes.map(async ([key, route]) => [key, await api("GET", route)])));
  update({ panel: { news: new Map(), ...(state.panel?.name === name && state.panel), name, ...Object.fromEntries(fetched) } });
  if (name === "welcome") loadGroups();
  for (const tag of state.panel.tags?.filter(({ labelling, has_arrivals }) => has_arrivals && !labelling) ?? []) {
    const images = await latest(api("GET", "tags/new", { name: tag.name, peek: true }).catch(() => undefined));
    update({ panel: { ...state.panel, news: new Map(state.panel.news).set(tag.name, images) } });
  }
}

/** They take longer than the rest of the welcome screen. */
async function loadGroups() {
  const groups = await latestGroups(api("GET", "overview"));
  if (state.panel?.name === "welcome") update({ panel: { ...state.panel, groups } });
}

/** Does something on the server, if the user confirms any `question`, and shows what came of it. */
export async function act(method, route, body, question) {
  if (question && !confirm(question)) return;
  await api(method, route, body);
  await check();
  load();
}

export const marksAndTagsOf = (search) => api("GET", path`searches/${search}`, { k: 0 });

export async function loadChoices() {
  const [folders, tags] = await Promise.all([api("GET", "folders"), api("GET", "tags")]);
  update({ folders, tags });
}

/** Changes whenever a panel may have something else to show. */
function statusKey(status) {
  const { marks, model, indexing, learning, comparing } = status;
  const jobs = [indexing, learning, comparing].map((job) => isBusy(job) || job.message);
  return JSON.stringify([growth(status), marks, model, jobs]);
}

watch(
  ({ place, status, offline }) => [panelOf(place), status && statusKey(status), offline],
  (_name, _statusKey, offline) => offline || load(),
);
