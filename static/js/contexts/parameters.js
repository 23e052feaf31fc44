// The model and its parameters.

import { byId, short } from "../dom.js";
import { changed, draft, events, page } from "./draft.js";

const section = byId("parameters");
const fields = [...section.querySelectorAll("[name]")];

function showThoseOfModel() {
  const model = draft.parameters.get("model");
  for (const row of section.querySelectorAll(".setting")) {
    const field = row.querySelector("[name]");
    row.hidden = field.disabled = ![model, ""].includes(row.dataset.model);
  }
  byId("distance-hint").hidden = byId("parameter-max_p").disabled;
}

function paint() {
  for (const field of fields) field.value = draft.parameters.get(field.name) ?? "";
  showThoseOfModel();
}

section.addEventListener("input", ({ target }) => {
  if (!target.validity.valid) return;
  const number = target.value === "" ? null : target.valueAsNumber;
  draft.parameters.set(target.name, target.type === "number" ? number : target.value);
  showThoseOfModel();
  changed();
});

section.addEventListener("click", ({ target }) => {
  if (!target.dataset.preset) return;
  draft.parameters = new Map(Object.entries(page.presets[target.dataset.preset]));
  paint();
  changed();
});

export function paintDistanceHints({ geometry }) {
  byId("parameter-c").placeholder = `auto: ${short(geometry.default_c)}`;
  const crossing = geometry.crossing_distance;
  byId("distance-hint").textContent = `Distances here run from ${short(geometry.shortest_link)} to at most ${short(geometry.distance_bound)}.`
    + (crossing == null ? "" : ` The shortest way across the surface is ${short(crossing)}, so a maxP up to that keeps interest within its branch.`);
}

events.addEventListener("reset", paint);
paint();
