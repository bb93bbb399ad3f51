// One search's marks, with undo.
import { outbox } from "./outbox.js";

const verdictsOf = (round) =>
  ["yes", "no", "clear"].flatMap((verdict) => (round[verdict] ?? []).map((id) => [id, verdict]));

export class Marks {
  #undo = [];
  standing = new Map();

  constructor(page) {
    this.search = page.search;
    this.recorded = page.recorded;
    for (const round of [page, ...outbox.roundsOf(page.search)]) this.#apply(verdictsOf(round));
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  get unsaved() {
    return new Set(outbox.roundsOf(this.search).flatMap(verdictsOf).map(([id]) => id));
  }

  /** `ranks` says where each image was shown. */
  set(ids, verdict, ranks) {
    const before = ids.map((id) => [id, this.standing.get(id) ?? "clear"]);
    const changing = before.filter(([, old]) => old !== verdict);
    if (!changing.length) return;
    this.#undo.push(changing);
    this.#send(changing.map(([id]) => [id, verdict]), ranks);
  }

  undo() {
    if (this.canUndo) this.#send(this.#undo.pop(), {});
  }

  #apply(verdicts) {
    for (const [id, verdict] of verdicts) {
      this.standing.delete(id);
      if (verdict !== "clear") this.standing.set(id, verdict);
    }
  }

  #send(verdicts, ranks) {
    this.#apply(verdicts);
    const round = { search: this.search, yes: [], no: [], clear: [], ranks };
    for (const [id, verdict] of verdicts) round[verdict].push(id);
    outbox.add(round);
  }
}
