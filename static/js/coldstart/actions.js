// What the cold-start pages share: forms that start work, and undoing.

import { call, followJob, ontologyApi } from "../api.js";
import { count, el } from "../dom.js";

export const api = `${ontologyApi}coldstart/`;

/** A form's filled fields. */
export const valuesOf = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));

/** Runs `work(follow)` with a progress bar after `place`, and leaves any error there. `follow(job)` awaits a job. */
export async function busy(place, work) {
  if (place.ariaBusy === "true") return;
  document.querySelectorAll("[data-outcome]").forEach((old) => old.remove());
  const [step, bar] = [el("span", { class: "help" }, "Working…"), el("progress", { "aria-label": "Progress" })];
  const status = el("div", { class: "stack tight" }, step, bar);
  const show = (element) => (place.matches(".card, #add") ? place.append(element) : place.after(element));
  place.ariaBusy = "true";
  show(status);
  const follow = ({ job }) =>
    followJob(job, (state) => {
      step.textContent = `${state.step || "Waiting for a worker"}…`;
      bar.value = state.progress;
    });
  try {
    const said = await work(follow);
    if (said) show(el("p", { class: "notice", role: "status", "data-outcome": true }, said));
  } catch (error) {
    show(el("p", { class: "notice error", role: "alert", "data-outcome": true }, error.message));
  } finally {
    status.remove();
    place.ariaBusy = "false";
  }
}

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy(form, work);
  });
}

for (const button of document.querySelectorAll("[data-undo]")) {
  button.addEventListener("click", () => {
    const people = Number(button.dataset.people);
    if (people > 1 && !confirm(`Take away the initial profiles of ${count(people)} people? Their own feedback stays.`)) return;
    busy(button.closest(".card, .notice"), async (follow) => {
      await follow(await call("DELETE", `${ontologyApi}imports/${button.dataset.undo}/`));
      location.reload();
    });
  });
}
