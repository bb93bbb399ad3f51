// Shows the view that the URL names, and what the server is doing.
import { api } from "./api.js";
import { $, complain, go, here } from "./dom.js";
import { historyView } from "./history.js";
import "./keys.js";
import { learningView } from "./learning.js";
import { grid, showSearch } from "./search.js";

const VIEWS = new Map([["searches", historyView], ["learning", learningView]]);
let known = null;

async function route() {
  const view = VIEWS.get(here().view);
  $("viewer").close();
  $("search-view").hidden = Boolean(view);
  $("other-view").hidden = !view;
  if (!view) return showSearch();
  const content = await view();
  if (view === VIEWS.get(here().view)) $("other-view").replaceChildren(...content.filter(Boolean));
}

async function watchServer() {
  const status = await api("GET", "status").catch(() => null);
  const job = status && [status.indexing, status.learning].find(({ stage, total }) => stage && total);
  setTimeout(watchServer, job || !status?.images || here().view ? 1000 : 4000);
  $("activity").hidden = Boolean(status) && !job;
  $("activity").textContent = job
    ? `${job.stage}: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}`
    : "The server does not answer.";
  if (!status) return;
  Object.assign($("sign-out"), { hidden: !status.person.signed_in, textContent: `Sign out ${status.person.name}` });
  if (!status.reads_text) $("words").placeholder = "Drop or paste a picture";
  const changed = (read) => known && read(known) !== read(status);
  const learned = changed((s) => `${s.model} ${!s.learning.stage} ${s.learning.message}`);
  const indexed = changed((s) => `${s.images} ${!s.indexing.stage}`);
  known = status;
  if (here().view === "learning" ? learned : !location.search && !grid.images.length && indexed) route();
}

addEventListener("popstate", route);
addEventListener("unhandledrejection", ({ reason }) => complain(reason));
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(link.href).searchParams));
});
$("sign-out").onclick = () => api("DELETE", "session").then(() => location.reload());
route();
watchServer();
