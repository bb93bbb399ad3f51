// What stands above the grid before there is a search.
import { act, load } from "../actions/panels.js";
import { go, link, placeOfSearch } from "../actions/place.js";
import { isBusy } from "../actions/server.js";
import { prepareExport } from "../actions/exporting.js";
import { at } from "../api.js";
import { button, card, cards, element, heading, note, small, strip, thumbnail } from "../dom.js";
import { state } from "../store.js";
import { counted, filterNames, percent, when } from "../formatting.js";
import { offerRefresh } from "./refresh.js";

const FEWEST_GROUPED = 9;

/** @param {Status} status */
export function greeting({ images, reads_text, indexing, person }) {
  if (!images) {
    if (isBusy(indexing)) return [heading("Indexing has begun"), note("The first images will appear here soon.")];
    return [heading("There are no images yet"), note(indexing.message), !person.admin && note("Ask an admin to add a folder of photos.")];
  }
  const how = `${reads_text ? "Type what you want, drop" : "Drop"} a picture, or open one and point at a thing.`;
  return [
    heading(`Search ${counted(images, "image")}${isBusy(indexing) && indexing.total ? " so far" : ""}`),
    note(`${how} Mark a few hits, and Likewise tells you how many are left.`),
  ];
}

/** @param {Panel} panel */
export function welcome({ tags: all, deleted, groups, news }) {
  const tags = all.filter(({ labelling }) => !labelling);
  return [
    tags.length > 0 && [heading("Tags"), cards(tags.map((tag) => tagCard(tag, tag.has_arrivals ? news.get(tag.name) : [])))],
    deleted.length > 0 && element("details", {}, element("summary", {}, counted(deleted.length, "deleted tag")), cards(deleted.map(deletedCard))),
    // The groups come late, so their row has its height from the start.
    state.status.images >= FEWEST_GROUPED && [heading("What is here"), element("ul", { className: "groups" }, groups?.map(groupCard) ?? card(small("Looking…")))],
    state.status.images > 0 && heading("A sample"),
  ];
}

/** @param {string} maker */
const mayChange = (maker) => state.status.person.admin || maker === state.status.person.name;

/** @param {Api["TagSummary"]} tag */
function deletedCard({ name, search, yes, images, maker, deleted }) {
  const restore = () => act("POST", "tags/restorations", { name: search });
  return card(
    element("strong", {}, name),
    small(maker, `${yes.toLocaleString()} marked yes`, `until ${when(deleted)}`),
    strip(images),
    mayChange(maker) && button("Restore", restore, { className: "quiet", ariaLabel: `Restore ${name}` }),
  );
}

/** @param {Api["TagSummary"]} tag @param {Image[]} news */
function tagCard(tag, news) {
  const [{ name, filters, min_relevance, yes, images, maker }, place] = [tag, placeOfSearch(tag)];
  const exportTag = () => (go({ ...place, show: "matches" }), prepareExport());
  const rename = () => {
    const given = prompt("A new name for this tag", name);
    if (given) act("PATCH", at("tags", { name }), { name: given });
  };
  const remove = () => act("DELETE", "tags", { name }, `Delete the tag “${name}”? It can be restored.`);
  return card(
    element("a", { href: link({ ...place, show: "matches" }) }, name),
    news?.length > 0 && element("a", { className: "news", href: link({ ...place, show: "new", of: name }) }, `${news.length.toLocaleString()} new`),
    small(!mayChange(maker) && maker && `By ${maker}`, `${yes.toLocaleString()} marked yes`, news?.length === 0 && "nothing new"),
    small(...filterNames(filters).map(([, text]) => text), min_relevance !== 0.5 && `cut-off ${percent(min_relevance)}`),
    strip(news?.length ? news.slice(0, 6).map(({ id }) => id) : images),
    button("Export…", exportTag, { className: "quiet", ariaLabel: `Export ${name}` }),
    mayChange(maker) && button("Refresh…", () => offerRefresh("tags", name, load), { className: "quiet", ariaLabel: `Refresh ${name}` }),
    mayChange(maker) && button("Rename", rename, { className: "quiet", ariaLabel: `Rename ${name}` }),
    mayChange(maker) && button("Delete", remove, { className: "quiet", ariaLabel: `Delete ${name}` }),
  );
}

/** @param {Api["Group"]} group @param {number} place */
function groupCard({ name, count, images }, place) {
  const caption = element("span", {}, element("strong", {}, name ?? `Group ${place + 1}`), small(counted(count, "image")));
  return card(element("a", { href: link({ group: images[0].id }), title: name ?? "" }, images.slice(0, 4).map(({ id }) => thumbnail(id)), caption));
}
