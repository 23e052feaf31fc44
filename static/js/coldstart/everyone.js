// Bootstrapping everyone.

import { call } from "../api.js";
import { api, onSubmit, valuesOf } from "./actions.js";

const bootstrap = document.getElementById("bootstrap-all");

onSubmit(bootstrap, async (follow) => {
  const choices = { ...valuesOf(bootstrap), everyone: true, strangers: bootstrap.elements.strangers.checked };
  const { people, left_out } = await follow(await call("POST", `${api}bootstrap/`, choices));
  if (!people) return left_out ? "No topic is known for those who are waiting. Try the whole community, or more links." : "Nobody is waiting.";
  location.reload();
});
