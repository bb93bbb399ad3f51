// The search box: words, and a chip for each example.
import { addPictures, ask, queryOf } from "../actions/asking.js";
import { pictureOf } from "../actions/pictures.js";
import { open } from "../actions/viewing.js";
import { $, button, element, fill, thumbnail } from "../dom.js";
import { state, watch } from "../store.js";

const typed = () => $("words").value.trim() || null;

function chip(content, name, change) {
  const remove = button("×", () => ask(change), { ariaLabel: `Remove ${name}` });
  return element("span", { className: "chip" }, content, remove);
}

function exampleChip(side, example, place, examples) {
  const [isId, name] = [typeof example === "string", `${side === "like" ? "example" : "counter-example"} ${place + 1}`];
  const src = !isId && pictureOf(example);
  const show = () => open({ photo: isId ? example : `${side}:${place}` });
  const picture = isId || src ? button(isId ? thumbnail(example) : element("img", { src, alt: "" }), show, { ariaLabel: `Show ${name}` }) : "a picture";
  return chip([side === "unlike" && "not", picture], name, { [side]: examples.toSpliced(place, 1) });
}

watch(
  ({ search }) => [JSON.stringify(queryOf(search))],
  () => {
    const { without, ...query } = queryOf(state.search);
    fill(
      $("chips"),
      ["like", "unlike"].map((side) => query[side].map((...each) => exampleChip(side, ...each))),
      without && chip(element("span", {}, `without ${without}`), `without ${without}`, { without: null }),
    );
  },
);

// Words that someone has typed while a search was loading are not overwritten.
let isEdited = false;
watch(
  ({ place, search }) => [place.search && !search ? undefined : (search?.text ?? ""), place.search],
  (text) => text === undefined || isEdited || ($("words").value = text),
);
watch(
  ({ status }) => [status?.reads_text ?? true],
  (reads) => ($("words").placeholder = reads ? "Describe it, or drop a picture" : "Drop a picture, or type a keyword"),
);

function add(files) {
  isEdited &&= !files.length;
  addPictures([...files], typed());
}

$("words").oninput = () => (isEdited = true);
addEventListener("popstate", () => (isEdited = false));
addEventListener("click", ({ target }) => (isEdited &&= Boolean(target.closest("#box"))));
$("box").onsubmit = (event) => {
  event.preventDefault();
  isEdited = false;
  ask({ text: typed() });
};
$("choose").onclick = () => $("upload").click();
$("upload").onchange = ({ target }) => {
  add(target.files);
  target.value = "";
};
addEventListener("paste", (event) => add(event.clipboardData.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") add(event.dataTransfer.files);
  });
}
