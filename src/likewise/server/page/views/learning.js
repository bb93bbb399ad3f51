// The view of what has been learned.
import { newSearch } from "../actions/asking.js";
import { act } from "../actions/panels.js";
import { isBusy } from "../actions/server.js";
import { button, card, cards, element, heading, note, small, strip } from "../dom.js";
import { state } from "../store.js";
import { counted, people, percent, total, when } from "../formatting.js";

const title = (...text) => element("strong", {}, ...text);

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

function now(active, { rolled_back }) {
  const using = active
    ? `Every search uses model ${active.version}, which was learned from ${counted(active.marks, "mark")} on ${when(active.time)}.`
    : "No model is in use, so marks help only searches for the same words or examples.";
  return rolled_back ? `${using} An admin chose that, and it stays so until one presses “Learn now”.` : using;
}

function phraseCard({ words, users, images }) {
  const search = button(title(words), () => newSearch({ text: words }), { className: "link" });
  return card(search, small(`${counted(total(users), "mark")} by ${people(Object.keys(users))}`), strip(images));
}

const conceptCard = ({ name, searches, images }, place) =>
  card(title(name ?? `Concept ${place + 1}`), small(counted(searches, "search")), strip(images));

function modelCard({ version, active, outdated, time, marks, gain, margin, strength }, admin) {
  const name = version ? `Model ${version}` : "No model";
  const effect = () =>
    Math.abs(gain) <= margin
      ? "It made no clear difference yet to searches that it had not seen."
      : `It ranked searches that it had not seen ${Math.abs(gain).toFixed(1)} ± ${margin.toFixed(1)} points ${gain > 0 ? "better" : "worse"}.`;
  return Object.assign(
    card(
      title(name, active && " (in use)"),
      element("div", {}, version ? effect() : "The encoder’s own idea of alike."),
      version && small(when(time), counted(marks, "mark"), `${percent(strength)} strength`, outdated && "the log no longer bears it out"),
      admin && !active && button(`Use ${name.toLowerCase()}`, () => act("PUT", "models/active", { version })),
    ),
    { className: active ? "active" : "" },
  );
}

function markerCard([user, count]) {
  const question = `Delete ${counted(count, "mark")} by ${user} for good, with the searches and tags that nobody else has marked?`;
  const remove = button("Remove these marks", () => act("DELETE", "log", { user }, question), { ariaLabel: `Remove these marks, by ${user}` });
  return card(title(user || "Without a name"), small(counted(count, "mark")), user && remove);
}
