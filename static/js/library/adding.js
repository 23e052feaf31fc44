// Sending documents, logs and URLs. Each starts a job, whose progress and report the page then shows.

import { call, ontologyApi, upload } from "../api.js";
import { conceptSearch } from "../combobox.js";
import { byId, count, toast } from "../dom.js";

const showJob = (id) => location.assign(`${location.pathname}?job=${id}`);

/** Runs `work`, and shows its error in the form. */
async function attempt(form, work) {
  const problem = form.querySelector("[role=alert]");
  problem.hidden = true;
  try {
    await work();
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false });
  }
}

/** The topic picked in a form, or else what was typed there. */
function topicOf(form) {
  const input = form.querySelector("[data-concept]");
  return input ? input.dataset.concept || input.value.trim() : "";
}

async function send(form, files) {
  const most = Number(form.dataset.mostFiles) || Infinity;
  if (files.length > most) throw new Error(`Drop at most ${count(most)} files at a time, or zip them into one.`);
  const body = new FormData(form);
  body.delete("file");
  for (const file of files) body.append("file", file);
  body.set("concept", topicOf(form));
  const bar = form.querySelector("progress");
  bar.hidden = false;
  try {
    showJob((await upload(`${ontologyApi}library/${form.dataset.upload}/`, body, (share) => (bar.value = share))).job);
  } finally {
    bar.hidden = true;
    form.elements.file.value = "";
  }
}

function onSubmit(form, work) {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, () => work(form));
  });
}

async function saveHosts(form) {
  const { hosts } = await call("PUT", `${ontologyApi}library/hosts/`, { hosts: form.elements.hosts.value.split("\n") });
  form.elements.hosts.value = hosts.join("\n");
  byId("allowed").textContent = hosts.join(", ");
  byId("fetch").hidden = byId("fetch-button").disabled = !hosts.length;
  byId("fetching-off").hidden = hosts.length > 0;
  form.closest("details").open = !hosts.length;
}

async function fetchUrl(form) {
  const asked = { url: form.elements.url.value, concept: topicOf(form) };
  showJob((await call("POST", `${ontologyApi}library/fetch/`, asked)).job);
}

/** Files dropped anywhere go to the open dialog, or else count as documents. */
function takeDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      return toast("Zip the folder, or drop the files in it.", "warning");
    }
    const form = document.querySelector("dialog[open] [data-upload]") ?? document.querySelector("[data-upload=documents]");
    if (!form.closest("dialog").open) form.closest("dialog").showModal();
    attempt(form, () => send(form, [...event.dataTransfer.files]));
  });
}

export function setUpAdding() {
  for (const input of document.querySelectorAll("[data-concept]")) {
    input.addEventListener("input", () => (input.dataset.concept = ""));
    conceptSearch(input, ({ concept, label }) => {
      input.dataset.concept = concept;
      input.value = label;
    });
  }
  for (const form of document.querySelectorAll("[data-upload]")) {
    const chooser = form.elements.file;
    chooser.addEventListener("change", () => chooser.files.length && attempt(form, () => send(form, [...chooser.files])));
    onSubmit(form, () => chooser.click());
  }
  onSubmit(byId("hosts"), saveHosts);
  onSubmit(byId("fetch"), fetchUrl);
  takeDrops();
  document.addEventListener("job-finished", ({ target }) => {
    const id = target.closest("[data-job]").dataset.job;
    if (new URLSearchParams(location.search).get("job") === id) location.reload();
  });
}
