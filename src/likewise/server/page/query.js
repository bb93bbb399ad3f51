// The search box. Any change to the parts of a query starts a new search.
import { api } from "./api.js";
import { $, button, element, go, here, thumbnail } from "./dom.js";

let query = { text: "", like: [], unlike: [] };
const previews = new Map(); // an uploaded picture lives only in this tab
const keyOf = (vector) => vector.slice(0, 8).join();

export function showQuery({ text, like, unlike }) {
  query = { text: text ?? "", like: like ?? [], unlike: unlike ?? [] };
  const examples = ["like", "unlike"].flatMap((side) =>
    query[side].map((example, place) =>
      chip([pictureOf(example), side], `${side} example ${place + 1}`, {
        [side]: query[side].toSpliced(place, 1),
      }),
    ),
  );
  const words = text ? [chip([element("span", {}, text)], text, { text: "" })] : [];
  $("chips").replaceChildren(...words, ...examples);
}

export const moreLike = (id) => submit({ text: "", like: [id], unlike: [] });
export const addExample = (side, example) => submit({ [side]: [...query[side], example] });

function chip(content, name, change) {
  return button(content, () => submit(change), { className: "chip", ariaLabel: `Remove ${name}` });
}

function pictureOf(example) {
  if (typeof example === "string") return thumbnail(example);
  const src = previews.get(keyOf(example));
  return src ? element("img", { src, alt: "" }) : "upload, ";
}

async function submit(change) {
  const next = { ...query, ...change };
  if (!next.text && !next.like.length && !next.unlike.length) return go({});
  const { search } = await whileBusy(api("POST", "searches", { ...next, k: 0 }));
  const { folder, since, until } = here();
  $("words").value = "";
  go({ search, folder, since, until });
}

async function addPictures(files) {
  if (!files.length) return;
  const vectors = await whileBusy(Promise.all(files.map((file) => api("POST", "examples", file))));
  vectors.forEach((vector, n) => previews.set(keyOf(vector), URL.createObjectURL(files[n])));
  await submit({ like: [...query.like, ...vectors], text: $("words").value.trim() || query.text });
}

function whileBusy(promise) {
  $("grid").ariaBusy = "true";
  return promise.finally(() => ($("grid").ariaBusy = "false"));
}

$("box").onsubmit = (event) => {
  event.preventDefault();
  if ($("words").value.trim()) submit({ text: $("words").value.trim() });
};
$("choose").onclick = () => $("upload").click();
$("upload").onchange = ({ target }) => {
  addPictures([...target.files]);
  target.value = "";
};
addEventListener("paste", (event) => addPictures([...event.clipboardData.files]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") addPictures([...event.dataTransfer.files]);
  });
}
