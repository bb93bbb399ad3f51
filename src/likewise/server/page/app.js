// Each module attaches itself to the store. Then the URL and the server set it going.
import { arrive } from "./actions/place.js";
import { followServer } from "./actions/server.js";
import { tell } from "./store.js";
import "./keys.js";
import "./views/audit.js";
import "./views/borderline.js";
import "./views/export.js";
import "./views/filters.js";
import "./views/frame.js";
import "./views/grid.js";
import "./views/message.js";
import "./views/panel.js";
import "./views/query.js";
import "./views/results.js";
import "./views/sorting.js";
import "./views/viewer.js";

addEventListener("unhandledrejection", (event) => {
  if (event.reason?.status === undefined) return; // a fault of the page's, for the console
  event.preventDefault();
  const { status, message, wasChange } = event.reason;
  if (status || wasChange) tell(status ? message : `That was not done. ${message}`, true);
  if (!status) dispatchEvent(new Event("offline"));
});
arrive();
followServer();
