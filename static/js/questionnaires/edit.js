// The form that makes or changes a questionnaire.

import { call, ontologyApi } from "../api.js";
import { conceptPicker } from "./picker.js";

const [form, problem, save] = ["settings", "problem", "save"].map((id) => document.getElementById(id));
const chosenIds = conceptPicker();
const settings = () => ({ ...Object.fromEntries(new FormData(form)), ask: form.elements.ask.value || null, concepts: chosenIds() });
let saved = JSON.stringify(settings());

addEventListener("beforeunload", (event) => JSON.stringify(settings()) !== saved && event.preventDefault());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { id } = form.dataset;
  save.disabled = problem.hidden = true;
  try {
    if (!chosenIds().length) throw new Error("Choose at least one concept to ask about.");
    const { url } = await call(id ? "PATCH" : "POST", `${ontologyApi}questionnaires/${id && `${id}/`}`, settings());
    saved = JSON.stringify(settings());
    location.assign(url);
  } catch (error) {
    problem.textContent = error.message;
    save.disabled = problem.hidden = false;
  }
});
