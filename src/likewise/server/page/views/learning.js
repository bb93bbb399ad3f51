// The view of what has been learned.
import { newSearch } from "../actions/asking.js";
import { act } from "../actions/panels.js";
import { isBusy } from "../actions/server.js";
import { api } from "../api.js";
import { button, card, cards, element, heading, note, small, strip } from "../dom.js";
import { state } from "../store.js";
import { counted, people, percent, total, when } from "../formatting.js";

/** @param {{marks?: number, queries?: number}} model */
const taughtBy = ({ marks, queries }) => counted(marks, "mark") + (queries ? ` and the clicks for ${queries.toLocaleString()} ${queries === 1 ? "query" : "queries"}` : "");

/** @param {...Child} text */
const title = (...text) => element("strong", {}, ...text);

/** @param {Panel} panel */
export function learning({ models, phrases, markers }) {
  const { status } = state;
  const { admin } = status.person;
  const active = models.find((model) => model.active);
  return [
    element("p", { className: "now", role: "status" }, now(active, status)),
    heading("Phrases"),
    note(phrases.length ? "Whoever types these words gets their marks at once." : "None yet. Search by words and mark some hits, and the next person gets those marks."),
    cards(phrases.slice(0, 60).map(phraseCard)),
    heading("Concepts"),
    note(active?.concepts.length ? "Kinds of picture that searches keep wanting. They help with other words and examples too." : "None yet. A concept forms when searches keep wanting the same kind of picture."),
    cards(active?.concepts.map(conceptCard) ?? []),
    heading("Models"),
    note(`The log holds ${counted(status.marks, "mark")} in ${counted(status.searches, "search")}. A model counts as far as searches that it has not seen bear it out.`),
    note(status.learning.message),
    admin && button("Learn now", () => act("POST", "models"), { className: "primary", disabled: isBusy(status.learning) }),
    cards([...models.toReversed(), { version: null, active: !active }].map((model) => modelCard(model, admin))),
    admin && total(markers) > 0 && [heading("Who has marked"), cards(Object.entries(markers).map(markerCard))],
  ];
}

/** @param {Api["Model"]} active @param {Status} status */
function now(active, { rolled_back }) {
  const using = active
    ? `Searches use model ${active.version}, which was learned from ${taughtBy(active)} on ${when(active.time)}. A tag keeps its own until it is refreshed.`
    : "No model is in use, so marks help only searches for the same words or examples.";
  return rolled_back ? `${using} An admin chose that, and it stays so until one presses “Learn now”.` : using;
}

/** @param {Api["Phrase"]} phrase */
function phraseCard({ words, users, images }) {
  const search = button(title(words), () => newSearch({ text: words }), { className: "link" });
  return card(search, small(`${counted(total(users), "mark")} by ${people(Object.keys(users))}`), strip(images));
}

/** @param {Api["Concept"]} concept @param {number} place */
const conceptCard = ({ name, searches, images }, place) =>
  card(title(name ?? `Concept ${place + 1}`), small(counted(searches, "search")), strip(images));

/** @param {Partial<Api["Model"]>} model @param {boolean} admin */
function modelCard({ version, active, outdated, time, marks, queries, gain, margin, strength }, admin) {
  const name = version ? `Model ${version}` : "No model";
  const effect = () =>
    Math.abs(gain) <= margin
      ? "It made no clear difference yet to searches that it had not seen."
      : `It ranked searches that it had not seen ${Math.abs(gain).toFixed(1)} ± ${margin.toFixed(1)} points ${gain > 0 ? "better" : "worse"}.`;
  return Object.assign(
    card(
      title(name, active && " (in use)"),
      element("div", {}, version ? effect() : "The encoder’s own idea of alike."),
      version && small(when(time), taughtBy({ marks, queries }), `${percent(strength)} strength`, outdated && "the log no longer bears it out"),
      admin && !active && button(`Use ${name.toLowerCase()}`, () => act("PUT", "models/active", { version })),
    ),
    { className: active ? "active" : "" },
  );
}

/** Asks the server first, since the log may have grown since this view was drawn. @param {string} user */
async function forget(user) {
  const { marks, searches, visits } = await api("GET", "log/losses", { user });
  const losses = people([counted(marks, "mark"), counted(searches, "search"), visits > 0 && counted(visits, "visit")].filter(Boolean));
  await act("DELETE", "log", { user }, `Delete ${losses} by ${user} for good? Their tags, and searches that others have marked, stay without their name and marks.`);
}

/** @param {[string, number]} marker */
function markerCard([user, count]) {
  const remove = button("Remove these marks", () => forget(user), { ariaLabel: `Remove these marks, by ${user}` });
  return card(title(user || "Without a name"), small(counted(count, "mark")), user && remove);
}
