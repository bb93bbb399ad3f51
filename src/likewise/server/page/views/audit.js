// An audit's pictures, and its report.
import { answer, auditSearch, back, openAudit, stop } from "../actions/auditing.js";
import { $, button, element, fill, heading, note } from "../dom.js";
import { state, watch } from "../store.js";
import { choices, keyed, large } from "./choices.js";

function question({ unanswered, answered, size, classes }) {
  const yesOrNo = () => element("div", { className: "row" }, keyed("Y", "Yes, wanted", () => answer(true)), keyed("N", "No", () => answer(false)));
  return [
    heading(`Audit: image ${size - unanswered.length + 1} of ${size}`),
    large(unanswered[0]),
    note("It was drawn at random, and what Likewise makes of it is hidden."),
    classes ? choices(classes, answer) : yesOrNo(),
    element("div", { className: "row" }, keyed("U", "Back", back, { disabled: !answered.length }), button("Stop here", stop, { className: "quiet" })),
  ];
}

function findings({ subject, report }) {
  const { drawing, from } = history.state ?? {};
  return [
    heading("What the audit found"),
    report.text.split("\n").map((line) => element("p", {}, line)),
    note("Each range is a 90% interval, for the result as it was when the sample was drawn. The answers now count as marks."),
    drawing && element("div", { className: "row" }, element("a", { href: `/${from}` }, "Back to the result"), button("Draw a new sample", () => openAudit(subject, drawing, true))),
  ];
}

watch(
  ({ audit }) => [Boolean(audit), audit?.unanswered, audit?.report],
  (isOpen, unanswered, report) => {
    $("audit").hidden = !isOpen;
    fill($("audit"), report ? findings(state.audit) : unanswered?.length > 0 && question(state.audit));
  },
);

$("audit-button").onclick = auditSearch;
