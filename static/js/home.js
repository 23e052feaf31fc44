// Dropping files on the home page.

import { call, followJob, upload } from "./api.js";

const form = document.getElementById("new-ontology");
const [status, problem] = ["import-status", "import-problem"].map((id) => document.getElementById(id));

function show(step, fraction) {
  status.querySelector("span").textContent = step;
  status.querySelector("progress").value = fraction;
}

async function send() {
  const fields = new FormData(form);
  status.hidden = false;
  problem.hidden = form.inert = true;
  try {
    const { job, next } = await upload(form.action, fields, (sent) => show("Uploading", sent * 0.2));
    status.querySelector("button").value = job;
    await followJob(job, ({ step, progress }) => show(step || "Waiting for a worker", 0.2 + progress * 0.8));
    location.assign(next);
  } catch (error) {
    problem.textContent = error.message;
    status.hidden = true;
    problem.hidden = false;
  } finally {
    form.inert = false;
    form.elements.file.value = "";
  }
}

form.elements.file.addEventListener("change", () => form.elements.file.files.length && send());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
status.querySelector("button").addEventListener("click", ({ currentTarget: { value } }) => value && call("DELETE", `/api/v1/jobs/${value}/`));
