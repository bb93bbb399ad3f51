// What surrounds every view: the title, the navigation and the notices.
import { signOut } from "../actions/server.js";
import { $, button, fill } from "../dom.js";
import { state, update, watch } from "../store.js";
import { nameOf } from "../formatting.js";

const TITLES = new Map([["searches", "Searches"], ["labels", "Labellings"], ["sort", "Labelling"], ["audit", "Audit"], ["learning", "Learning"], ["library", "Library"]]);
/** @type {number} */
let timer;

watch(
  ({ place, search, photo }) => [
    photo && nameOf(photo),
    TITLES.get(place.view) ?? (search && (search.tag?.name ?? search.text ?? (search.like.length + search.unlike.length ? "By example" : "By filters"))),
  ],
  (...names) => (document.title = [...names, "Likewise"].filter(Boolean).join(" · ")),
);

watch(
  ({ status }) => [status?.person.signed_in && status.person.name],
  (name) => Object.assign($("sign-out"), { hidden: !name, ariaLabel: `Sign out ${name}`, title: `Signed in as ${name}` }),
);

/** @param {State} state */
function activity({ status, offline }) {
  if (offline) return "The server does not answer. Your marks are kept, and sent when it is back.";
  const job = status && [status.indexing, status.learning, status.comparing].find(({ stage, total }) => stage && total);
  return job && `${job.stage}: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}`;
}

watch(
  (state) => [activity(state), state.notice, Boolean(state.photo || state.exporting)],
  (text, notice) => {
    Object.assign($("activity"), { textContent: text ?? "", hidden: !text });
    const accept = () => (update({ notice: null }), notice.offer.act());
    Object.assign($("notice"), { hidden: !notice, className: notice?.bad ? "bad" : "" });
    fill($("notice"), notice?.text, notice?.offer && button(notice.offer.label, accept));
    $("notices").classList.toggle("above", Boolean(state.photo));
    requestAnimationFrame(() => [false, true].forEach((shown) => $("notices").togglePopover(shown))); // above any dialog
  },
);

watch(
  ({ notice }) => [notice],
  (notice) => {
    clearTimeout(timer);
    timer = setTimeout(() => state.notice === notice && update({ notice: null }), notice?.bad || notice?.offer ? 12000 : 6000);
  },
);

$("sign-out").onclick = signOut;
$("help-button").onclick = () => $("help").showModal();
