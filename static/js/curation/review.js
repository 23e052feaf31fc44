// Reviewing a release: choosing a side in each conflict, seeing the impact, and applying it.

import { call, followJob, ontologyApi } from "../api.js";
import { showImpact } from "../impact.js";

const [form, problem, applying, impact] = ["review", "problem", "applying", "impact"].map((id) => document.getElementById(id));
const release = Number(form.dataset.release);
const sides = [...form.querySelectorAll(".conflict input")];
const choices = () => Object.fromEntries(sides.filter((side) => side.checked).map((side) => [side.name, side.value]));

let timer;
function preview(delay = 300) {
  clearTimeout(timer);
  timer = setTimeout(() => showImpact(impact, { release, choices: choices() }, impact.querySelector("select")?.value), delay);
}

form.addEventListener("change", () => preview());
for (const button of form.querySelectorAll("[data-all]")) {
  button.addEventListener("click", () => {
    for (const side of sides) side.checked = side.value === button.dataset.all;
    preview();
  });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const chosen = choices();
  clearTimeout(timer);
  // Hiding the preview cancels its job, behind which this one might have to wait.
  [problem.hidden, applying.hidden, impact.hidden, form.inert] = [true, false, true, true];
  try {
    const { job } = await call("POST", `${ontologyApi}releases/${release}/`, { choices: chosen });
    const { revision } = await followJob(job, ({ progress }) => (applying.value = progress));
    location.assign(`${form.dataset.history}?revision=${revision}`);
  } catch (error) {
    problem.textContent = error.message;
    [problem.hidden, applying.hidden, impact.hidden, form.inert] = [false, true, false, false];
    preview();
  }
});
preview(0);
