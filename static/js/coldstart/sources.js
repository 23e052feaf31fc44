// Adding sources, and choosing what their properties mean.

import { call, upload } from "../api.js";
import { api, busy, onSubmit } from "./actions.js";

// The source's card shows why a reading failed.
const reloadAfter = (reading) => reading.catch(() => {}).then(() => location.reload());

const add = document.getElementById("add");
add?.addEventListener("change", () =>
  busy(add, async (follow) => {
    const file = new FormData(add);
    add.reset();
    await reloadAfter(follow(await upload(`${api}sources/`, file)));
  }));

for (const form of document.querySelectorAll("[data-source]")) {
  const address = `${api}sources/${form.dataset.source}/`;
  onSubmit(form, async (follow) => {
    const properties = [...form.querySelectorAll("[data-property]")].map((row) => ({
      property: row.dataset.property,
      role: row.querySelector("select").value,
      weight: row.querySelector("input").value,
    }));
    await follow(await call("PUT", address, { properties }));
    location.reload();
  });
  form.querySelector("[data-remove]")?.addEventListener("click", () => {
    if (!confirm(`Remove ${form.dataset.name}? Initial profiles already stored stay.`)) return;
    busy(form, () => call("DELETE", address).then(() => location.reload()));
  });
  const running = form.querySelector("[data-job]");
  if (running) busy(form, (follow) => follow(running.dataset).then(() => location.reload()));
}
