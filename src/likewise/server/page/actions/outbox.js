// Rounds of marks, labels and answers on their way to the server. They wait in the browser's storage,
// under their user's name, so that any tab sends them, in order, even after this one has been closed.
import { api, at } from "../api.js";

const PREFIX = "likewise-round ";
const REFUSED = [400, 404, 413, 422, 423];
let latest = 0;
/** How many seconds the server's clock is ahead of this one, and the time of the last round by it. */
let [ahead, stamped] = [0, 0];
/** @type {Promise<unknown>} */
let sending = Promise.resolve();
/** @type {((round: Round, answer: unknown) => unknown)[]} */
const listeners = [];

/** @param {string} user @returns {Round[]} */
export function waiting(user) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).sort();
  return keys.map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) })).filter((round) => round.user === user);
}

/** @param {number} now */
export const setClock = (now) => (ahead = now - Date.now() / 1000);

/** A round carries its time, so that one which was held up does not overrule a later mark. @param {Round} round */
export function add(round) {
  stamped = Math.max(stamped + 0.001, Date.now() / 1000 + ahead);
  latest = Math.max(latest + 1, Date.now());
  const key = `${PREFIX}${latest} ${Math.random()}`;
  localStorage.setItem(key, JSON.stringify({ ...round, when: stamped }));
  return key;
}

/** Adds a request that is no round of marks. Returns its time, by which it is known.
 * @param {string} user @param {At<Route>} route @param {object} body */
export function addRequest(user, route, body) {
  add({ user, route, body });
  return stamped;
}

/** Calls `react` with each of those requests, and the answer or the refusal. @param {typeof listeners[number]} react */
export const onRequestSent = (react) => listeners.push(react);

/** Calls `onAnswer` with the key of each round of marks, and the answer or the refusal. True if none is left.
 * @param {string} user @param {(key: string, answer: Api["MarkedPage"] | Error) => void} onAnswer */
export function send(user, onAnswer) {
  const work = async () => {
    for (let round; ([round] = waiting(user)) && round; ) {
      const { key, search, route, body, ...rest } = round;
      // `post` has checked the body against its route.
      const asked = route ? api("POST", route, /** @type {never} */ ({ ...rest, ...body })) : api("POST", at("searches/{search}/marks", { search }), { ...rest, k: 0 });
      const answer = await asked.catch((error) => error);
      if (answer instanceof Error && !REFUSED.includes(answer.status)) return false;
      localStorage.removeItem(key);
      if (route) listeners.forEach((react) => react(round, answer));
      else onAnswer(key, answer);
    }
    return true;
  };
  // Only a secure page has locks. Without them two tabs may send one round, which does no harm.
  const inTurn = async () => navigator.locks?.request(PREFIX, work) ?? work();
  return (sending = sending.then(inTurn, inTurn));
}

/** @param {() => unknown} react */
export const onOtherTab = (react) => addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && react());
