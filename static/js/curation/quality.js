// One-click fixes on the quality page. The page reloads after each, and then offers to undo it.

import { call, ontologyApi } from "../api.js";
import { el, fill, pageData, toast } from "../dom.js";

const { revision, check, fixes } = pageData("quality-data");
const main = document.querySelector(".quality");

async function change(operations, canUndo) {
  main.inert = true;
  try {
    const done = await call("POST", `${ontologyApi}changes/`, { base_revision: revision, operations });
    const address = new URL(location);
    address.searchParams.set("check", check);
    history.replaceState({ summary: done.summary, revision: canUndo && done.revision }, "", address);
    location.reload();
  } catch (error) {
    main.inert = false;
    toast(error.message, "error");
  }
}

main.addEventListener("click", ({ target }) => {
  const { finding, fix, fixAll } = target.closest("button")?.dataset ?? {};
  if (fix) change(fixes[finding][fix].operations, true);
  if (fixAll != null) change(fixes.flatMap(([only]) => only.operations), true);
});

const last = history.state;
if (last?.summary) {
  const undo = () => change([{ op: "revert", revision: last.revision }], false);
  fill(document.getElementById("fixed"), el("span", {}, `${last.summary}.`), last.revision && el("button", { class: "button small", onclick: undo }, "Undo")).hidden = false;
  history.replaceState(null, "");
}
