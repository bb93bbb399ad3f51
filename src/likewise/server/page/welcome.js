// What stands above the grid before there is a search.
import { api } from "./api.js";
import { counted, element, go } from "./dom.js";

export function welcome({ images, reads_text, indexing, person }) {
  if (images) {
    const how = `${reads_text ? "Type what you want, drop" : "Drop"} a picture, or press ≈ on one below.`;
    return [
      element("h2", {}, `Search ${counted(images, "image")}`),
      element("p", {}, `${how} Then mark hits yes or no, and Likewise learns what you mean.`),
    ];
  }
  if (indexing.stage) {
    return [element("h2", {}, "Indexing has begun"), element("p", {}, "The first images will appear here soon.")];
  }
  return [
    element("h2", {}, "There are no images yet"),
    element("p", { className: "report" }, indexing.message),
    person.admin ? folderForm() : element("p", {}, "Ask an admin to add a folder of photos."),
  ];
}

export function folderForm() {
  const label = "A folder on the server";
  const path = element("input", { ariaLabel: label, placeholder: label, required: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    await api("POST", "folders", { path: path.value });
    go({});
  };
  return element("form", { className: "row", onsubmit }, path, element("button", {}, "Add folder"));
}
