// Keeps up with the server, and with what other tabs and people do there.
import { api, leave } from "../api.js";
import { state, tell, update } from "../store.js";
import { refreshMarks, resend } from "./marks.js";
import { setClock } from "./outbox.js";
import { forgetPictures } from "./pictures.js";

/** @param {Api["Activity"]} job */
export const isBusy = (job) => Boolean(job?.stage);

export async function followServer() {
  if (!document.hidden || !state.status) await check();
  const { status } = state;
  setTimeout(followServer, !status?.images || isBusy(status.indexing) || state.place.view ? 1000 : 2000);
}

export async function check() {
  try {
    const [before, { now, ...status }] = [state.status, await api("GET", "status")];
    setClock(now);
    if (before && before.person.name !== status.person.name) return leave();
    if (JSON.stringify(status) !== JSON.stringify(state.status)) update({ status });
    if (status.indexing.message && before && before.indexing.message !== status.indexing.message) {
      if (!/^[\d,]+ unchanged\.$/.test(status.indexing.message)) tell(`Indexing: ${status.indexing.message}`);
    }
    if (state.offline) update({ offline: false });
    resend();
    await refreshMarks();
  } catch (error) {
    if (!error.status || error.status === 503) update({ offline: true });
  }
}

export async function signOut() {
  await api("DELETE", "session");
  forgetPictures();
  sessionStorage.clear();
  leave();
}

addEventListener("offline", () => update({ offline: true }));
addEventListener("visibilitychange", () => document.hidden || check());
