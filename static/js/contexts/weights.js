// Action weights. Those that the data needs and lacks come first.

import { byId, el, fill, plural } from "../dom.js";
import { changed, draft, events, page } from "./draft.js";

const NAMED_IN_NOTICE = 5;
const defaults = new Map(Object.entries(page.default_weights));
const lacking = () => page.actions.filter((action) => !draft.weights.has(action));
const usage = new Map(); // action: the element that shows its number of events

function row(action) {
  const [id, fallback] = [`weight-${usage.size}`, defaults.get(action)];
  usage.set(action, el("p", { class: "help" }));
  const oninput = ({ target }) => {
    if (!target.validity.valid) return;
    const weight = target.value === "" ? fallback : target.valueAsNumber;
    weight === undefined ? draft.weights.delete(action) : draft.weights.set(action, weight);
    paintNotice();
    changed();
  };
  const isAsked = fallback === undefined && page.actions.includes(action);
  return el("div", { class: "setting" },
    el("div", {}, el("label", { for: id }, action), usage.get(action)),
    el("input", { id, type: "number", step: "any", class: isAsked && "asked", value: draft.weights.get(action),
      placeholder: fallback ?? "Needs a weight", oninput }));
}

function paintNotice() {
  const actions = lacking();
  const names = actions.slice(0, NAMED_IN_NOTICE).map((action) => `“${action}”`);
  if (actions.length > names.length) names.push(plural(actions.length - names.length, "other"));
  byId("weights-wanted").hidden = !actions.length;
  byId("weights-wanted").querySelector("span").textContent =
    `${new Intl.ListFormat("en").format(names)} ${actions.length > 1 ? "have" : "has"} no weight, so those events have no effect yet.`;
}

function paint() {
  usage.clear();
  const inUse = [...new Set([...lacking(), ...page.actions])];
  fill(byId("weights-in-use"), inUse.length ? inUse.map(row) : el("p", { class: "muted" }, "No feedback names an action yet."));
  fill(byId("other-weights").lastChild, [...draft.weights.keys()].filter((action) => !usage.has(action)).map(row));
  paintNotice();
}

export function paintActionCounts({ actions }) {
  for (const [action, number] of Object.entries(actions)) usage.get(action)?.replaceChildren(plural(number, "event"));
}

events.addEventListener("reset", paint);
paint();
