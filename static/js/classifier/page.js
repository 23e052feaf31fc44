// The classifier's page: its figures, training and settings.

import { call, followJob, get, oneAtATime } from "../api.js";
import { byId, count, el, fill, moment, plural, toast } from "../dom.js";
import { showAttention } from "./attention.js";
import { refreshList } from "./list.js";
import { api, mayEdit, percent } from "./shared.js";

const LOOK_AGAIN = 5000;
let figures = null;
let following = false;
let timer;

const refresh = oneAtATime(async () => {
  clearTimeout(timer);
  const [before, now] = [figures, await get(api)];
  figures = now;
  if (JSON.stringify(before) !== JSON.stringify(now)) show(now);
  if (before && before.trained !== now.trained) refreshList();
  if (now.job) follow(now.job);
  else if (awaitsRun(now)) timer = setTimeout(refresh, LOOK_AGAIN);
});

const awaitsRun = (now) => now.automatic && !now.error && now.examples > 0 && now.tagged + now.untagged > 0 && (now.stale || !now.validation);

function show(now) {
  const stat = (title, value, help) => el("div", { title: help }, el("dt", {}, title), el("dd", {}, value));
  fill(byId("stats"),
    stat("Accuracy", percent(now.validation?.accuracy), "Of the held-out examples that it classified, the share that it got right"),
    stat("Coverage", percent(now.validation?.coverage), "The share of held-out examples that it was sure enough to classify"),
    stat("Examples", count(now.examples), "Items with a concept that a person gave them"),
    stat("Concepts", count(now.concepts), "Concepts that have examples"),
    stat("Machine-tagged", count(now.tagged), "Items with a concept from the classifier"),
    stat("Untagged", count(now.untagged), "Items that it is too unsure of, or has not seen yet"));
  fill(byId("proposal-count"), count(now.proposals)).hidden = !now.proposals;
  if (!following) showStatus();
  showAttention(now);
}

function showStatus() {
  fill(byId("status"), figures.error ? el("div", { class: "notice error" }, `The last run failed. ${figures.error}`) : sentences(figures).join(" "));
  if (mayEdit) byId("train").disabled = byId("open-settings").disabled = !figures.examples;
}

function sentences(now) {
  if (!now.examples) return ["There are no examples yet. Give a few items below their concept, or import items with a concept column."];
  if (!now.validation) return [awaitsRun(now) ? "Training starts in a moment." : `${mayEdit ? "Train" : "A curator can train it"} to see how well the examples predict each other.`];
  return [
    `Cross-validated on ${plural(now.validation.examples, "example")}${now.validation.by_author ? ", each author's kept together" : ""}. Trained ${moment(now.trained)}.`,
    "Coverage is the share of examples that it was sure enough to classify.",
    now.concepts === 1 ? "All examples have the same concept, so accuracy cannot be measured." : "",
    now.stale ? `There have been changes since${awaitsRun(now) ? ", and it will soon train again" : ""}.` : "",
  ];
}

async function follow(job) {
  if (following) return;
  following = true;
  const [step, bar] = [el("span", {}, "Waiting for a worker…"), el("progress", { value: 0, "aria-label": "Training" })];
  fill(byId("status"), step, bar);
  if (mayEdit) byId("train").disabled = true;
  const onProgress = (state) => {
    bar.value = state.progress;
    if (state.step) step.textContent = `${state.step}…`;
  };
  await followJob(job, onProgress).catch(() => null); // the figures say why a run failed
  following = false;
  showStatus();
  timer = setTimeout(refresh, 200);
}

async function train(settings) {
  try {
    if (settings) await call("PATCH", api, settings);
    await follow((await call("POST", `${api}train/`)).job);
  } catch (error) {
    toast(error.message, "error");
  }
}

function offerSettings() {
  const dialog = byId("settings");
  const form = dialog.querySelector("form");
  const { method, min_confidence: threshold, automatic, effect } = form.elements;
  function showEffect() {
    const sameMethod = method.value === figures.method;
    const at = sameMethod && figures.validation?.thresholds.find((row) => row.min_confidence === threshold.valueAsNumber);
    effect.value = percent(threshold.valueAsNumber) + (at ? `: it would classify ${percent(at.coverage)} of held-out examples, ${percent(at.accuracy)} of those rightly.` : "");
  }
  byId("open-settings").addEventListener("click", () => {
    [method.value, threshold.value, automatic.checked] = [figures.method, figures.min_confidence, figures.automatic];
    showEffect();
    dialog.showModal();
  });
  byId("close-settings").addEventListener("click", () => dialog.close());
  form.addEventListener("input", showEffect);
  form.addEventListener("submit", () => train({ method: method.value, min_confidence: threshold.valueAsNumber, automatic: automatic.checked }));
}

if (mayEdit) {
  byId("train").addEventListener("click", () => train());
  offerSettings();
}
byId("items").addEventListener("answered", () => refresh());
refresh();
