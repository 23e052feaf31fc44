// The what-if controls: sliders with number fields, choices, weights and presets.

import { byId, el, fill } from "../dom.js";
import { site, state, update } from "./state.js";

const sliders = [...document.querySelectorAll("[data-slider]")].map((field) => ({
  name: field.dataset.slider,
  number: field.querySelector("[type=number]"),
  range: field.querySelector("[type=range]"),
}));
const choices = [...document.querySelectorAll("[data-parameter]")];
const STEPS = 1000;
let reach;

// Each scale maps a slider's position, from 0 to 1, to a value and back. They fit the context's distances.
const power = (largest, exponent) => ({ value: (at) => largest() * at ** exponent, at: (value) => (value / largest()) ** (1 / exponent) });
const upToLongest = power(() => reach.longest, 2);
const SCALES = {
  // At the right end, a twentieth is left after even the shortest link.
  k: power(() => Math.min(1000, 3 / reach.shortest), 3),
  // Half of the track lies between 1 and 2, where deep hierarchies need it.
  c: { value: (at) => (at <= 0.5 ? 1 + 2 * at : 2 * 5 ** (2 * at - 1)), at: (c) => (c <= 2 ? (c - 1) / 2 : 0.5 + Math.log(c / 2) / Math.log(25)) },
  max_p: { value: (at) => (at === 1 ? "" : upToLongest.value(at)), at: upToLongest.at },
  sigma: power(() => 1, 1),
  inference: power(() => 1, 1),
};
const rounded = (value) => (value === "" ? "" : Number(value.toPrecision(value < 1 ? 3 : 4)));

/** The changes that lead back to the saved context. */
export const noWhatIf = () =>
  Object.fromEntries([...sliders.map(({ name }) => name), ...choices.map(({ id }) => id), "weight"].map((name) => [name, null]));

for (const { name, number, range } of sliders) {
  range.addEventListener("input", () => {
    if (!reach) return;
    number.value = rounded(SCALES[name].value(range.value / STEPS));
    update({ [name]: number.value });
  });
  range.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (direction) range.value = Number(range.value) + direction * 9; // and the key itself moves one more
  });
  number.addEventListener("input", () => number.validity.valid && update({ [name]: number.value }));
  number.addEventListener("change", () => number.reportValidity());
}
for (const choice of choices) choice.addEventListener("change", () => update({ [choice.id]: choice.value }));
byId("stop-at-surface").addEventListener("click", () => update({ max_p: reach.crossing }));
byId("as-published").addEventListener("click", () => update({ ...noWhatIf(), ...site.as_published }, { step: true }));
byId("reset").addEventListener("click", () => update(noWhatIf(), { step: true }));

/** Shows the parameters in force, except in the control that the user is holding. */
export function paintControls(answer) {
  const { parameters, saved_parameters: saved } = answer;
  reach = answer.reach;
  const show = (control, value) => document.activeElement !== control && (control.value = value);
  const unset = { c: reach.default_c, max_p: Infinity };
  for (const { name, number, range } of sliders) {
    const value = parameters[name];
    if (document.activeElement !== range) show(number, value === null ? "" : Number(value.toPrecision(6)));
    show(range, Math.min(1, SCALES[name].at(value ?? unset[name])) * STEPS);
    range.setAttribute("aria-valuetext", value ?? number.placeholder);
    number.classList.toggle("changed", value !== saved[name]);
  }
  for (const choice of choices) {
    choice.value = parameters[choice.id];
    choice.classList.toggle("changed", parameters[choice.id] !== saved[choice.id]);
  }
  byId("c").placeholder = `auto ${Number(reach.default_c.toPrecision(3))}`;
  byId("max_p").placeholder = "no limit";
  byId("stop-at-surface").hidden = reach.crossing === null;
  byId("reset").disabled = answer.is_saved;
  for (const part of document.querySelectorAll("[data-models]")) part.hidden = !part.dataset.models.includes(parameters.model);
  paintWeights(answer);
}

let weightsShown;

function paintWeights({ weights, unweighted, actions }) {
  const list = byId("weights");
  const signature = JSON.stringify([weights, unweighted, actions]);
  if (signature === weightsShown || list.contains(document.activeElement)) return;
  weightsShown = signature;
  const names = new Set([...Object.keys(unweighted), ...actions, ...Object.keys(weights)]);
  fill(list, [...names].map((action, at) => [
    el("label", { for: `weight-${at}`, class: `clip ${actions.includes(action) ? "" : "muted"}` }, action),
    el("input", { id: `weight-${at}`, type: "number", step: "any", value: Object.hasOwn(weights, action) && weights[action], placeholder: "none", oninput: ({ target }) => weigh(action, target) }),
  ]));
}

function weigh(action, input) {
  const others = state.getAll("weight").filter((pair) => pair.slice(0, pair.lastIndexOf("=")) !== action);
  if (input.validity.valid) update({ weight: input.value === "" ? others : [...others, `${action}=${input.value}`] });
}
