// Bootstrapping everyone, and exporting their profiles.

import { call } from "../api.js";
import { api, onSubmit, valuesOf } from "./actions.js";

const [bootstrap, exporting] = ["bootstrap-all", "export"].map((id) => document.getElementById(id));

onSubmit(bootstrap, async (follow) => {
  const choices = { ...valuesOf(bootstrap), everyone: true, strangers: bootstrap.elements.strangers.checked };
  const { people, left_out } = await follow(await call("POST", `${api}bootstrap/`, choices));
  if (!people) return left_out ? "No topic is known for those who are waiting. Try the whole community, or more links." : "Nobody is waiting.";
  location.reload();
});

onSubmit(exporting, async (follow) => {
  const started = await call("POST", `${api}rdf/`, valuesOf(exporting));
  await follow(started);
  location.assign(`${api}rdf/${started.job}/`);
});
