// The page of one context: every edit is previewed, and nothing is stored until it is saved.

import { call, oneAtATime, ontologyApi } from "../api.js";
import { toast } from "../dom.js";
import { announce, body, byId, changedParts, contextApi, events, reset, saved } from "./draft.js";
import { paintEffect } from "./effect.js";
import { createContext, onNamed } from "./naming.js";
import { paintDistanceHints } from "./parameters.js";
import { conceptsInView, paintSurface } from "./surface.js";
import { paintActionCounts } from "./weights.js";

const PART_NAMES = { surface: "the surface", parameters: "the model", weights: "the weights" };
let isLeaving = false;

function showProblem(error) {
  Object.assign(byId("problem"), { textContent: error?.message ?? "", hidden: !error });
  byId("effect").classList.toggle("outdated", Boolean(error));
}

const preview = oneAtATime(async () => {
  const concepts = conceptsInView();
  const answer = await call("POST", `${ontologyApi}contexts/preview/`, { ...body(), concepts });
  showProblem(null);
  paintSurface(answer, concepts);
  for (const paint of [paintEffect, paintDistanceHints, paintActionCounts]) paint(answer);
}, showProblem);

function paintSaveBar() {
  const parts = changedParts().map((part) => PART_NAMES[part]);
  byId("save-bar").hidden = !parts.length;
  byId("unsaved").textContent = `Unsaved changes to ${new Intl.ListFormat("en").format(parts)}`;
}

function leave(address) {
  isLeaving = true;
  location.assign(address);
}

events.addEventListener("changed", paintSaveBar);
for (const name of ["changed", "unmarked"]) events.addEventListener(name, () => preview());
preview();

byId("discard").addEventListener("click", reset);
addEventListener("beforeunload", (event) => !isLeaving && changedParts().length && event.preventDefault());

// Only the parts that were edited are sent, so a colleague's change to another part survives.
byId("settings").addEventListener("submit", async (event) => {
  event.preventDefault();
  const parts = changedParts();
  if (!parts.length) return;
  try {
    Object.assign(saved, await call("PATCH", contextApi, body(parts)));
  } catch (error) {
    return toast(error.message, "error");
  }
  byId("notes").hidden = !saved.notes.length;
  reset();
  announce("saved");
  toast(`Saved the context “${saved.name}”.`);
});

onNamed("rename", async (fields) => {
  const { name, description } = await call("PATCH", contextApi, fields);
  document.title = document.title.replace(saved.name, () => name);
  Object.assign(saved, { name, description });
  byId("context-name").textContent = name;
  byId("context-description").textContent = description;
  byId("open-in-explore").search = new URLSearchParams({ context: name });
  announce("saved");
});

onNamed("copy", async (fields) => leave(`../${(await createContext({ ...fields, ...body() })).id}/`));

byId("delete")?.addEventListener("click", () => {
  if (!confirm(`Delete the context “${saved.name}”? No feedback is lost.`)) return;
  call("DELETE", contextApi).then(() => leave(byId("all-contexts").href), (error) => toast(error.message, "error"));
});
