// Saving a list of ids as a cohort, and deleting saved cohorts.

import { call, ontologyApi, withQuery } from "../api.js";
import { byId, toast } from "../dom.js";
import { onSubmit } from "./parts.js";

const address = `${ontologyApi}cohorts/`;

onSubmit(byId("new-cohort"), async ({ cohort, people }) => {
  const ids = people.value.split("\n").map((line) => line.trim()).filter(Boolean);
  await call("POST", address, { name: cohort.value, people: ids });
  cohort.form.reset();
  location.reload();
});

for (const button of document.querySelectorAll("[data-delete]")) {
  button.addEventListener("click", () => {
    const name = button.dataset.delete;
    if (!confirm(`Delete the cohort “${name}”? Its people and their events stay.`)) return;
    call("DELETE", withQuery(address, { name })).then(() => button.closest("tr").remove(), (error) => toast(error.message, "error"));
  });
}
