// Labels and answers go through the outbox, so that none is lost while the server is down.
import { state, tell, update } from "../store.js";
import { resend, user } from "./marks.js";
import * as outbox from "./outbox.js";


export const waiting = () => outbox.waiting(user()).filter(({ route }) => route);

/** Returns the request's time, or nothing if the browser cannot hold it.
 * @template {Route} R @param {At<R>} route @param {Given<"POST", R> & object} body */
export function post(route, body) {
  try {
    return outbox.addRequest(user(), route, body);
  } catch {
    tell("That was not done, since this browser has no room left to hold it.", true);
  } finally {
    flush();
  }
}

/** True if the server has taken all that waited. */
export async function flush() {
  await resend();
  update({ unsent: waiting().length });
  return !state.retrying;
}

outbox.onRequestSent((_, answer) => {
  update({ unsent: waiting().length });
  if (answer instanceof Error) tell(`That was not saved. ${answer.message}`, true);
  if (answer === 0) tell("That was changed elsewhere since, so it stays.");
});
