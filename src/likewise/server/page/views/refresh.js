// Shows what a refresh of a tag or a labelling would change, and then does it.
import { api } from "../api.js";
import { button, element, heading, note, row, strip } from "../dom.js";
import { tell } from "../store.js";
import { counted } from "../formatting.js";

/** `kind` is "tags" or "labellings". `reload` is called whenever the result has changed.
 * @param {"tags" | "labellings"} kind @param {string} name @param {() => unknown} reload */
export async function offerRefresh(kind, name, reload) {
  const route = kind === "tags" ? "tags/refreshes" : "labellings/refreshes";
  tell(`Working out what would change in “${name}”…`);
  const { joined, left, joined_images, left_images } = await api("POST", route, { name, dry_run: true });
  const undo = () => api("DELETE", route, { name }).then(() => (tell(`“${name}” is as it was before the refresh.`), reload()));
  const refresh = async () => {
    dialog.close();
    const done = await api("POST", route, { name });
    tell(`Refreshed “${name}”: ${counted(done.joined, "image")} joined, and ${done.left.toLocaleString()} left.`, false, done.joined + done.left ? { label: "Undo", act: undo } : null);
    reload();
  };
  /** @type {HTMLDialogElement} */
  const dialog = element(
    "dialog",
    { ariaLabel: `Refresh ${name}`, className: "refresh", onclose: () => dialog.remove() },
    heading(`Refresh “${name}”`),
    note("It keeps its marks, and is fitted again with the team’s model and the library as they are today."),
    element("p", {}, `${counted(joined, "image")} would join${kind === "tags" ? "" : " a class"}.`),
    strip(joined_images),
    element("p", {}, `${counted(left, "image")} would leave${kind === "tags" ? "" : " one"}.`),
    strip(left_images),
    row(
      button("Refresh", refresh, { className: "primary" }),
      button("Undo the last refresh", () => (dialog.close(), undo()), { className: "quiet" }),
      button("Cancel", () => dialog.close(), { className: "quiet" }),
    ),
  );
  tell(null);
  document.body.append(dialog);
  dialog.showModal();
}
