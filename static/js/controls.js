// A control with data-state="NAME" shows and sets that value.

import { onUpdate, state, update as change } from "./address.js";

export { state };

const END_OF_DAY = "T23:59:59";
const controls = [...document.querySelectorAll("[data-state]")];

/** The named values, as a query for `get` or `withQuery`. */
export const pick = (...names) => Object.fromEntries(names.map((name) => [name, state.getAll(name)]));

/** Null removes a value and a list repeats its name. Back undoes the change, unless it is `passing`. */
export const update = (changes, { passing = false } = {}) => change(changes, { step: !passing });

/** Calls the listener now and after every change. */
export function watch(listener) {
  onUpdate(listener);
  listener();
}

function showValues() {
  for (const control of controls) {
    const given = state.get(control.dataset.state) ?? control.dataset.usual ?? "";
    const value = control.type === "date" ? given.slice(0, 10) : given;
    if (control.value !== value) control.value = value;
  }
}

for (const control of controls) {
  control.addEventListener("change", () => {
    const { state: name, usual = "", resets = "" } = control.dataset;
    const isDate = control.type === "date";
    if (isDate && control.value.startsWith("0")) return; // the year is still being typed
    const cleared = Object.fromEntries(resets.split(" ").filter(Boolean).map((other) => [other, null]));
    update({ ...cleared, [name]: control.value === usual ? null : control.value + (isDate ? END_OF_DAY : "") });
  });
}

onUpdate(showValues);
showValues();
