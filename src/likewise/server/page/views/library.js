// The view of the files: their folders, those that were skipped, and their copies.
import { act } from "../actions/panels.js";
import { $, button, card, cards, element, heading, note, small } from "../dom.js";
import { state } from "../store.js";
import { counted } from "../formatting.js";
import { duplicates } from "./duplicates.js";

/** @param {Panel} panel */
export function library({ folders, skipped, copies, shown }) {
  const { indexing } = state.status;
  return [
    folders && [heading("Folders"), note(indexing.message && `The last run: ${indexing.message}`), cards(folders.map(folderCard))],
    skipped?.length > 0 && [
      heading(`${counted(skipped.length, "file")} skipped`),
      element("ul", { className: "files" }, skipped.map(({ path, reason }) => card(`${path}: ${reason}`))),
    ],
    ...duplicates(copies, shown),
  ];
}

/** @param {Api["IndexedFolder"]} folder */
function folderCard({ path, files }) {
  const question = `Stop indexing ${path}, and hide its images? No file is touched, and the marks stay.`;
  const remove = button("Remove", () => act("DELETE", "folders", { path }, question), { ariaLabel: `Remove ${path}` });
  return card(element("strong", {}, path), small(counted(files, "file")), remove);
}

$("adding").onsubmit = async (event) => {
  event.preventDefault();
  await act("POST", "folders", { path: $("new-folder").value.trim() });
  $("adding").reset();
};
