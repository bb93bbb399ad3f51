// The search box: words, and a chip for each example.
import { addToSearch, drop, hasExamples, isEdited, leaveOut, newSearch, queryOf, searchWith, submit, words } from "../actions/asking.js";
import { pictureOf } from "../actions/pictures.js";
import { open } from "../actions/viewing.js";
import { $, button, chip, element, fill, setOpen, thumbnail } from "../dom.js";
import { state, update, watch } from "../store.js";
import { counted, filtersInWords, SIDES } from "../formatting.js";

/** @param {"like" | "unlike"} side @param {Search["like"][number]} example @param {number} place @param {Search["like"]} examples */
function exampleChip(side, example, place, examples) {
  const isId = typeof example === "string";
  const name = `${side === "like" ? "example" : "counter-example"} ${place + 1}`;
  const src = !isId && pictureOf(example);
  const show = () => open({ photo: isId ? example : `${side}:${place}` });
  const picture = isId || src ? button(isId ? thumbnail(example) : element("img", { src, alt: "" }), show, { ariaLabel: `Show ${name}` }) : "a picture";
  return chip([side === "unlike" && "not", picture], name, () => addToSearch({ [side]: examples.toSpliced(place, 1) }));
}

watch(
  ({ search }) => [JSON.stringify(queryOf(search))],
  () => {
    const { without, ...query } = queryOf(state.search);
    fill(
      $("chips"),
      SIDES.map((side) => query[side].map((...each) => exampleChip(side, ...each))),
      without && chip(element("span", {}, `without ${without}`), `without ${without}`, () => leaveOut(null)),
    );
  },
);

// A tag's words are not the ones in the box, so its pieces cannot be removed there.
watch(
  ({ search }) => [search?.search, search?.tag?.name],
  () => {
    const { pieces = [], literal, tag, text } = state.search ?? {};
    const kept = Array.isArray(literal) ? literal : [];
    /** @param {Child} content @param {Query["literal"]} literal @param {Properties<HTMLButtonElement>} [more] */
    const reread = (content, literal, more) => button(content, () => addToSearch({ literal }), { className: "quiet", ...more });
    /** @param {Api["Piece"]} piece */
    const piece = ({ label, rest, typed }) => {
      const back = reread(label, [...kept, typed], { className: "back", title: "Take this as words", ariaLabel: `${label}: take this as words` });
      return chip(back, label, () => addToSearch({ text: rest || null }));
    };
    /** @param {string} typed */
    const asWords = (typed) => reread(`“${typed}” is taken as words. Undo`, kept.filter((one) => one !== typed), { className: "link faint" });
    const parts = [
      pieces.length > 0 && ["Read as", pieces.map(piece), reread("Take the words as they are", true)],
      kept.filter((typed) => text?.toLowerCase().includes(typed.toLowerCase())).map(asWords),
      literal === true && ["The words are taken as they are.", reread("Read them for dates, places and “no”", false)],
    ];
    fill($("reading"), text && !tag && parts);
  },
);
watch(
  ({ draft, place, search }) => [draft ?? (place.search && !search ? null : (search?.text ?? "")), place.search],
  (text) => text === null || $("words").value === text || ($("words").value = text),
);

/** @param {State} state */
function enterKeeps({ search, place }) {
  if (search.tag) return "Other words leave the tag.";
  if (hasExamples(search)) return "Enter changes only the words.";
  return filtersInWords(search, place).length || search.without ? "Enter keeps the filters." : "";
}

// While the box holds other words than the results are for, the page says so.
watch(
  ({ search, asking }) => [Boolean(search) && isEdited() && !asking, search?.text],
  (isAhead, text) => {
    $("edited").hidden = !isAhead;
    $("edited-note").textContent = isAhead ? `These results are still for ${text ? `“${text}”` : `the ${hasExamples(state.search) ? "examples" : "filters"} alone`}. ${enterKeeps(state)}` : "";
    document.body.classList.toggle("edited", isAhead);
  },
);
watch(
  ({ dropped }) => [dropped],
  (files) => {
    if (files) $("dropped-title").textContent = `Search with ${files.length > 1 ? counted(files.length, "picture") : files[0].name}`;
    setOpen($("dropped"), Boolean(files));
  },
);
watch(
  ({ status }) => [status?.reads_text ?? true],
  (reads) => ($("words").placeholder = reads ? "Describe it, or drop a picture" : "Drop a picture, or type a keyword"),
);

/** @param {FileList} files */
const add = (files) => drop([...files]);

$("words").oninput = () => update({ draft: $("words").value });
$("words").onkeydown = (event) => {
  const action = { Escape: () => update({ draft: null }), Enter: event.shiftKey && isEdited() && (() => addToSearch({})) }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
};
$("box").onsubmit = (event) => {
  event.preventDefault();
  submit();
};
$("new-words").onclick = () => newSearch({ text: words() });
$("add-words").onclick = () => addToSearch({});
$("new-pictures").onclick = () => searchWith(state.dropped, false);
$("add-pictures").onclick = () => searchWith(state.dropped, true);
$("dropped").onclose = () => $("dropped").open || update({ dropped: null });
$("choose").onclick = () => $("upload").click();
$("upload").onchange = () => {
  add($("upload").files);
  $("upload").value = "";
};
addEventListener("paste", (event) => add(event.clipboardData.files));
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") add(event.dataTransfer.files);
  });
}
