// Draws whichever view is no search.
import { panelOf } from "../actions/panels.js";
import { $, fill } from "../dom.js";
import { watch } from "../store.js";
import { searches } from "./history.js";
import { labels } from "./labellings.js";
import { learning } from "./learning.js";
import { library } from "./library.js";
import { greeting, welcome } from "./welcome.js";

/** @type {Record<string, (panel: Panel) => Child>} */
const VIEWS = { welcome, searches, labels, learning, library };

watch(
  ({ place, status }) => [panelOf(place) === "welcome" && status],
  (status) => {
    fill($("greeting"), status && greeting(status));
    $("browsing").hidden = !status?.images;
  },
);

watch(
  ({ place, panel, status }) => [panelOf(place), panel, Boolean(status), status?.rolled_back],
  (name, panel) => {
    const [scrolled, wasOpen] = [document.querySelector(".groups")?.scrollLeft, $("panel").querySelector("details")?.open];
    fill($("panel"), panel?.name === name && VIEWS[name](panel));
    document.querySelector(".groups")?.scrollTo(scrolled, 0);
    $("panel").querySelector("details")?.toggleAttribute("open", Boolean(wasOpen));
    document.body.classList.toggle("awaiting", Boolean(name) && panel?.name !== name); // or the grid would be pushed down
  },
);

watch(
  ({ place, status }) => [status?.person.admin && (place.view === "library" || (panelOf(place) === "welcome" && !status.images))],
  (isShown) => ($("adding").hidden = !isShown),
);
