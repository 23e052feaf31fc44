// The dialogs that ask for a context's name and description.

import { call, ontologyApi } from "../api.js";

/** `submit({name, description})` may throw; its message is then shown in the dialog. */
export function onNamed(id, submit) {
  const dialog = document.getElementById(id);
  const problem = dialog.querySelector(".error");
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      problem.hidden = true;
      dialog.close();
    } catch (error) {
      Object.assign(problem, { textContent: error.message, hidden: false });
    }
  });
}

export const createContext = (fields) => call("POST", `${ontologyApi}contexts/`, fields);
