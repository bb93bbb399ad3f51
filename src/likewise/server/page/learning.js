// The view of what has been learned.
import { api } from "./api.js";
import { button, counted, element, go, here, percent, strip, when } from "./dom.js";
import { folderForm } from "./welcome.js";

const act = (method, path, body) => async () => {
  await api(method, path, body);
  go(here(), { replace: true });
};

export async function learningView() {
  const [status, models] = await Promise.all([api("GET", "status"), api("GET", "models")]);
  const { admin } = status.person;
  const concepts = models.find((model) => model.active)?.concepts ?? [];
  const cards = (items) => element("ul", { className: "cards" }, items);
  const note = (text) => text && element("p", { className: "faint report" }, text);
  return [
    element("h2", {}, "Models"),
    note(`The log holds ${counted(status.marks, "mark")} in ${counted(status.searches, "search")}. ` +
      (status.rolled_back
        ? "After a roll back, Likewise learns only when an admin asks it to."
        : "Marks for the same query count at once. A model counts as far as searches that it has not seen bear it out.")),
    note(status.learning.message),
    admin && button("Learn now", act("POST", "models"), { className: "primary", disabled: !!status.learning.stage }),
    cards([...models.toReversed(), { version: null, active: !status.model }].map((model) => modelCard(model, admin))),
    element("h2", {}, "Concepts"),
    concepts.length
      ? cards(concepts.map(conceptCard))
      : note("None yet. A concept forms when searches keep wanting the same kind of picture."),
    admin && element("h2", {}, "Folders"),
    admin && note(status.indexing.message),
    admin && folderForm(),
  ];
}

function modelCard({ version, active, outdated, time, marks, gain, margin, strength }, admin) {
  const name = version ? `Model ${version}` : "No model";
  return element(
    "li",
    { className: active ? "active" : "" },
    element("strong", {}, name, active && " (active)"),
    version
      ? [
          element("div", {}, `Held-out gain: ${gain.toFixed(1)} ± ${margin.toFixed(1)} points`),
          element("small", {}, `${when(time)} · ${counted(marks, "mark")} · ${percent(strength)} strength`),
          outdated && element("small", {}, "The log no longer bears it out."),
        ]
      : element("div", {}, "The encoder’s own idea of alike."),
    admin && !active && button(`Roll back to ${name.toLowerCase()}`, act("PUT", "models/active", { version })),
  );
}

function conceptCard({ name, searches, images }, place) {
  const title = element("strong", {}, name ?? `Concept ${place + 1}`);
  return element("li", {}, title, element("small", {}, counted(searches, "search")), strip(images));
}
