// An audit's pictures, its report, and the list of audits.
import * as auditing from "../actions/auditing.js";
import { go, link } from "../actions/place.js";
import { $, button, card, cards, element, fill, heading, note, row, small, strip } from "../dom.js";
import { state, watch } from "../store.js";
import { counted, total, when } from "../formatting.js";
import { bringIntoView, choices, keyed, keyFor, large, unsent } from "./choices.js";

const AHEAD = 10;
/** @param {Audit} audit */
const undoButton = ({ steps, classes }) => [keyed(keyFor("U", "Ctrl+Z", classes), "Undo", auditing.undo, { disabled: !steps.length }), unsent("answer")];

/** @param {Audit} audit */
function question(audit) {
  const { question, examples, unanswered, size, classes, time } = audit;
  return [
    heading(question),
    examples.length > 0 && Object.assign(strip(examples), { role: "img", ariaLabel: "Examples of what is meant" }),
    note(`Audit as of ${when(time)}: image ${size - unanswered.length + 1} of ${size}, drawn at random.`),
    large(unanswered, AHEAD),
    classes ? choices(classes, auditing.answer) : element("div", { className: "row choices" }, keyed("Y", "Yes", () => auditing.answer(true)), keyed("N", "No", () => auditing.answer(false))),
    row(keyed(keyFor("S", "→", classes), "Skip", auditing.skip), undoButton(audit), button("Stop here", auditing.stop, { className: "quiet" })),
  ];
}

/** @param {Audit} audit */
function findings(audit) {
  const { report } = audit;
  if (!report) return [note(state.retrying ? "The report comes once the answers are saved." : "Working it out…"), row(undoButton(audit))];
  // The report's first line has the server's time of day, so the page writes its own.
  const [[, ...lines], left] = [report.text.split("\n"), report.size - total(report.judges)];
  return [
    heading(report.question),
    note(`What the audit found, as of ${when(report.time)}. Each range is a 90% interval.`),
    lines.map((line) => element("p", {}, line)),
    (left > 0 || audit.isStopped) && row(button("Go on", auditing.goOn, { className: "primary" })),
    !audit.isStopped && audit.steps.length > 0 && row(undoButton(audit)),
  ];
}

/** @param {Api["Outline"]} audit */
function auditCard({ id, question, time, drawn_by, size, judges }) {
  // An audit of the same result leads back to the same place.
  const open = () => go({ view: "audit", audit: id }, { kept: state.audit.id ? history.state : null });
  return card(button(question, open, { className: "link" }), small(`as of ${when(time)}`, drawn_by, `${total(judges).toLocaleString()} of ${counted(size, "image")} judged`));
}

/** @param {Audit} audit */
function footer({ id, subject, classes, others = [] }) {
  const { drawing = classes && { labelling: subject }, from } = history.state ?? {};
  const [rest, home] = [others.filter((one) => one.id !== id), link(classes ? { view: "sort", of: subject } : { search: subject })];
  return [
    row(element("a", { href: from ? `/${from}` : home }, "Back to the result"), drawing && button("Draw a new sample", () => auditing.openAudit(drawing, false), { className: "quiet" })),
    rest.length > 0 && [heading("Its other audits"), cards(rest.map(auditCard))],
  ];
}

/** @param {Audit} audit */
function view(audit) {
  if (audit.error) return note(audit.error.message);
  if (!audit.id) return [heading("Audits"), audit.others && (audit.others.length ? cards(audit.others.map(auditCard)) : note("There is none yet. A search, a tag and a labelling each have a button for one."))];
  return audit.unanswered && (auditing.asked() ? question : findings)(audit);
}

watch(
  ({ audit, typed, offline, retrying, unsent }) => [audit, typed, offline, retrying && unsent],
  (audit) => {
    $("audit").hidden = !audit;
    fill($("audit-main"), audit && view(audit));
    fill($("audit-footer"), audit?.unanswered && !audit.error && footer(audit));
  },
);

watch(
  ({ audit }) => [audit?.id, audit?.report?.size, audit?.isStopped || auditing.asked() ? 0 : audit?.report?.reserve],
  (_id, size, reserve) => {
    $("extension").hidden = !reserve;
    if (reserve) Object.assign($("how-many"), { max: reserve, value: Math.min(2 * size, reserve) });
  },
);
$("extension").onsubmit = (event) => (event.preventDefault(), auditing.extend(+$("how-many").value));

watch(() => [auditing.asked()], (image) => image && bringIntoView($("audit")));
watch(() => [Boolean(auditing.asked()) && !auditing.isReady()], (busy) => ($("audit").ariaBusy = String(busy)));

$("audit-button").onclick = auditing.auditSearch;
