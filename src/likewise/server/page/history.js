// The view of earlier searches.
import { api } from "./api.js";
import { button, element, go, here, strip, when } from "./dom.js";

export async function historyView() {
  const [searches, { person }] = await Promise.all([api("GET", "searches", { limit: 120 }), api("GET", "status")]);
  return [
    element("h2", {}, "Earlier searches"),
    searches.length
      ? element("ul", { className: "cards" }, searches.map((search) => card(search, person.admin)))
      : element("p", { className: "faint" }, "Nobody has searched yet."),
  ];
}

function card({ search, text, user, time, like, yes, no }, admin) {
  const forget = async () => {
    if (!confirm("Delete this search and its marks for good?")) return;
    await api("DELETE", "log", { search });
    go(here(), { replace: true });
  };
  return element(
    "li",
    {},
    element("a", { href: `/?${new URLSearchParams({ search })}` }, text ?? "By example"),
    element("small", {}, [user, when(time), `${yes.length} yes, ${no.length} no`].filter(Boolean).join(" · ")),
    strip([...like.filter((example) => typeof example === "string"), ...yes].slice(0, 6)),
    admin && button("Forget", forget),
  );
}
