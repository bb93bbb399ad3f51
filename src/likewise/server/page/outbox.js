// Marks on their way to the server. They are sent in order, retried, and survive a reload.
import { api, searchPath } from "./api.js";

const KEY = "likewise-outbox";
const waiting = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
let sending = false;

/** Fires "change" whenever it does, and "refused" when the server will never take a round. */
export const outbox = Object.assign(new EventTarget(), {
  failing: false,
  roundsOf: (search) => waiting.filter((round) => round.search === search),
  add(round) {
    waiting.push(round);
    changed();
    send();
  },
});

function changed() {
  sessionStorage.setItem(KEY, JSON.stringify(waiting));
  outbox.dispatchEvent(new Event("change"));
}

async function send() {
  if (sending) return;
  sending = true;
  for (let pause = 500; waiting.length; changed()) {
    const { search, ...marks } = waiting[0];
    try {
      await api("POST", `${searchPath(search)}/marks`, { ...marks, k: 0 });
      waiting.shift();
      [outbox.failing, pause] = [false, 500];
    } catch (error) {
      outbox.failing = ![400, 404, 413, 422].includes(error.status);
      if (outbox.failing) {
        changed();
        await new Promise((resume) => setTimeout(resume, (pause = Math.min(2 * pause, 5000))));
      } else {
        waiting.shift();
        outbox.dispatchEvent(new CustomEvent("refused", { detail: error }));
      }
    }
  }
  sending = false;
}

addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
send();
