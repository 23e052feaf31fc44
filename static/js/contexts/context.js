// The page of one context: every edit is previewed, and nothing is stored until it is saved.

import { call, oneAtATime, ontologyApi } from "../api.js";
import { byId, toast } from "../dom.js";
import { announce, body, changedParts, contextApi, events, reset, saved } from "./draft.js";
import { paintFates, paintGeometry } from "./effect.js";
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

const ask = (options) => call("POST", `${ontologyApi}contexts/preview/`, { ...body(), ...options });

// Two calls, so that the hierarchy answers at once while a large log is still being counted.
const previewRelevance = oneAtATime(async () => {
  const concepts = conceptsInView();
  const answer = await ask({ concepts, count_feedback: false });
  showProblem(null);
  paintSurface(answer, concepts);
  paintGeometry(answer);
  paintDistanceHints(answer);
}, showProblem);

const previewFeedback = oneAtATime(async () => {
  const answer = await ask({});
  paintFates(answer);
  paintActionCounts(answer);
}, (error) => error.status !== 400 && showProblem(error)); // the other call reports a bad draft, and sooner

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
events.addEventListener("unmarked", () => previewRelevance());
for (const preview of [previewRelevance, previewFeedback]) {
  events.addEventListener("changed", () => preview());
  preview();
}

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
