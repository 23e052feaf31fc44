// Planning a trial: its groups, a row each.

import { call, ontologyApi } from "../api.js";
import { el } from "../dom.js";

const PRESETS = {
  Topics: [{ name: "Hierarchical" }, { name: "Flat", flat: true }],
  Drawing: [{ name: "May draw" }, { name: "No drawing", may_draw: false }],
  Recommenders: ["Ranked", "Quickstep", "Foxtrot"].map((name) => ({ name, method: name.toLowerCase() })),
  Models: ["Anisotropic", "Decay", "Calibrated"].map((name) => ({ name, model: name.toLowerCase() })),
};

const [form, rows, add, problem] = ["plan", "groups", "add", "problem"].map((id) => document.getElementById(id));
const fieldsOf = (row) => [...row.querySelectorAll("[name]")];
const valuesOf = (row) => Object.fromEntries(fieldsOf(row).map(({ name, value }) => [name, value]));

function groupRow(values) {
  const row = document.getElementById("group").content.firstElementChild.cloneNode(true);
  for (const field of fieldsOf(row)) if (field.name in values) field.value = values[field.name];
  row.querySelector("button").onclick = () => {
    row.remove();
    review();
  };
  return row;
}

/** Marks the settings in which the groups differ, and keeps their number in bounds. */
function review() {
  const differing = [];
  for (const { name, ariaLabel } of rows.rows[0].querySelectorAll("select")) {
    const column = [...rows.querySelectorAll(`[name=${name}]`)];
    const differs = column.some(({ value }) => value !== column[0].value);
    for (const field of column) field.classList.toggle("differs", differs);
    if (differs) differing.push(ariaLabel.toLowerCase());
  }
  const caution = differing.length > 1 ? " Change one thing at a time to know which matters." : "";
  document.getElementById("differing").textContent = differing.length
    ? `The groups differ in ${new Intl.ListFormat("en-GB").format(differing)}.${caution}`
    : "These groups are served alike, so the trial will show how much figures vary by chance.";
  add.disabled = rows.rows.length >= form.dataset.most;
  for (const button of rows.querySelectorAll("button")) button.disabled = rows.rows.length <= form.dataset.fewest;
}

function use(groups) {
  rows.replaceChildren(...groups.map(groupRow));
  review();
}

for (const [title, groups] of Object.entries(PRESETS)) {
  document.getElementById("presets").append(el("button", { type: "button", class: "button small", onclick: () => use(groups) }, title));
}
rows.addEventListener("change", review);

add.addEventListener("click", () => {
  const row = rows.appendChild(groupRow({ ...valuesOf(rows.rows[0]), name: `Group ${rows.rows.length + 1}` }));
  row.querySelector("input").select();
  review();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { title, description, cohort, seed, start } = form.elements;
  const plan = { name: title.value, description: description.value, cohort: cohort.value, seed: seed.value || undefined };
  start.disabled = true;
  try {
    location.assign((await call("POST", `${ontologyApi}trials/`, { ...plan, groups: [...rows.rows].map(valuesOf) })).url);
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: error.message });
    start.disabled = false;
  }
});

use(PRESETS.Topics);
