// Storing a what-if, in this context or in a new one.

import { call, get, ontologyApi } from "../api.js";
import { el, toast } from "../dom.js";
import { noWhatIf } from "./sliders.js";
import { site, state, update } from "./state.js";

const [save, dialog] = ["save", "save-as"].map((id) => document.getElementById(id));
const currentContext = () => site.contexts.find(({ name }) => name === (state.get("context") ?? "default"));
const addressOf = ({ id }) => `${ontologyApi}contexts/${id}/`;

/** Asks again, since the answer on screen may be a moment behind the sliders. */
async function settings() {
  const { parameters, weights } = await get(`${ontologyApi}explore/?${state}`);
  const own = Object.entries(weights).filter(([action, weight]) => site.default_weights[action] !== weight);
  return { parameters, weights: Object.fromEntries(own) };
}

save?.addEventListener("click", async () => {
  const context = currentContext();
  try {
    await call("PATCH", addressOf(context), await settings());
    update(noWhatIf());
    toast(`Saved the context “${context.name}”.`);
  } catch (error) {
    toast(error.message, "error");
  }
});

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const problem = dialog.querySelector(".error");
  try {
    const { surface } = await get(addressOf(currentContext()));
    const name = event.target.elements.name.value;
    const made = await call("POST", `${ontologyApi}contexts/`, { name, surface, ...(await settings()) });
    site.contexts.push(made);
    document.getElementById("context").append(el("option", { value: made.name }, made.name));
    update({ ...noWhatIf(), context: made.name }, { step: true });
    problem.hidden = true;
    event.target.reset();
    dialog.close();
    toast(`Saved the context “${made.name}”.`);
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false });
  }
});

export function paintSaving({ is_saved: isSaved }) {
  if (save) Object.assign(save, { disabled: isSaved, textContent: isSaved ? "Saved" : "Save" });
}
