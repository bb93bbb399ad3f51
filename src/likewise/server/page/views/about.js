// What the viewer says of an image: its description, its copies, and the reasons for its rank.
import { open } from "../actions/viewing.js";
import { button, element, note, strip } from "../dom.js";
import { chance, UNLIKELY, when } from "../formatting.js";

const WRITING_SHOWN = 300;

/** @param {Image} image */
export function details({ id, width, height, taken, paths, description, writing, fields }) {
  const { title, caption, keywords, people, place, location, creator, rating, camera } = description ?? {};
  const rows = [
    ["Title", title !== caption && title],
    ["Caption", caption],
    ["Keywords", keywords?.join(", ")],
    ["People", people?.join(", ")],
    ["Place", place ?? location],
    ["Writing", writing && writing.slice(0, WRITING_SHOWN).replaceAll("\n", " · ") + (writing.length > WRITING_SHOWN ? "…" : "")],
    ["By", creator],
    ["Rating", rating < 0 ? "Rejected" : "★".repeat(rating)],
    ["Camera", camera],
    ["Date", typeof taken === "number" && when(taken, "UTC")],
    ["Size", width && `${width} × ${height}`],
    ...paths.map((path) => ["File", path]),
    ...Object.entries(fields ?? {}).map(([name, value]) => [name, [value].flat().join(", ")]),
    ["Id", description && id],
  ];
  const given = rows.filter(([, value]) => value);
  return element("dl", {}, given.map(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]));
}

/** @param {Image[]} found */
export function copies(found) {
  /** @param {Image} image */
  const entry = ({ id, path, width, height }) =>
    element("li", {}, button(`${path} (${width} × ${height})`, () => open({ photo: id }), { className: "link" }));
  return found && [element("h3", {}, "Copies"), found.length ? element("ul", {}, found.map(entry)) : note("None found.")];
}

/** `marked` says who has marked it, if anyone has. That then stands in place of its relevance.
 * @param {Api["Explanation"]} why @param {string} marked */
export function reasons(why, marked) {
  if (!why) return null;
  /** @param {string} text @param {string[]} [ids] */
  const reason = (text, ids = []) => element("li", {}, ids.length ? [text, strip(ids)] : text.replace(/:$/, "."));
  /** @param {Api["MarkReason"][]} marks @param {boolean} wanted @param {string} text */
  const likeness = (marks, wanted, text) => {
    const telling = marks.filter((mark) => mark.wanted === wanted && mark.weight * (wanted ? 1 : -1) > 0.01);
    return telling.length > 0 && reason(text, telling.map((mark) => mark.image).filter(Boolean));
  };
  const concepts = why.concepts.filter(({ weight }) => weight > 0);
  const items = [
    reason(marked || `The chance that you want it is ${chance(why.relevance)}.`),
    why.words > 0.1 && reason(why.relevance < UNLIKELY ? "It is nearer to the words than most, but not near enough." : "It looks like the words."),
    why.signals.description > 0.01 && reason(why.quotes.length ? `It is described as “${why.quotes[0]}”.` : "It was taken at the same time as photos that are described so."),
    why.writing.length > 0 && reason(`“${why.writing[0]}” can be read in it.`),
    why.signals.conditions < -0.5 && reason("It is held back, since it lacks the writing or the file name that you asked for."),
    why.signals.without < -0.05 && reason("It is held back, since it may show what you left out."),
    likeness(why.marks, true, "It resembles what you asked for or marked yes:"),
    likeness(why.marks, false, "It is held back by its likeness to what you marked no:"),
    likeness(why.recalled, true, "It resembles what earlier searches wanted:"),
    concepts.map(({ name, number, images }) => reason(`It fits the team’s concept ${name ? `“${name}”` : number}:`, images)),
  ];
  return [element("h3", {}, "Why this?"), element("ul", {}, items)];
}
