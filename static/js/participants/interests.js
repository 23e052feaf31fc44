// The page on which a person sees their interests and draws their own.

import { call, get, oneAtATime, withQuery } from "../api.js";
import { el, fill, icon, toast } from "../dom.js";
import { interestGraph } from "./graph.js";
import { complain, own } from "./own.js";
import { dateInWords, dateOf, levelInWords } from "./periods.js";
import { pickTopic } from "./picker.js";
import { suggestedList } from "./suggested.js";

const STATES = { now: "Counts now", later: "Starts later", over: "Over", overruled: "A newer bar counts instead", unused: "Topic no longer used" };
const COLOURS = 8;
const USUAL_DAYS = 90;
const ONE_COLUMN = matchMedia("(max-width: 999px)");

const [chips, hint, barList, spans, dialog] = ["topics", "hint", "bars", "span", "bar-dialog"].map((id) => document.getElementById(id));
const form = dialog.querySelector("form");
const asked = new URLSearchParams(location.search);
const colours = new Map();
let data = null;
let chosen = null;

/** A topic keeps its colour while the page is open. */
function colourOf(concept) {
  if (!colours.has(concept)) colours.set(concept, `var(--series-${colours.size % COLOURS})`);
  return colours.get(concept);
}
const dot = (concept) => el("i", { class: "dot", style: `background: ${colourOf(concept)}` });

const showGraph = interestGraph(document.getElementById("graph"), {
  colourOf,
  onStroke: async (stroke) => (chosen || (await askTopic())) && save(stroke).catch(complain),
});
const loadSuggestions = suggestedList(document.getElementById("items"), { count: 6, onVerdict: () => loadGraph() });
const loadGraph = oneAtATime(async () => {
  const span = spans.querySelector(":checked").value;
  history.replaceState(null, "", withQuery(location.pathname, { span: span === "months" ? null : span }));
  data = await get(`${own}graph/`, { span });
  render();
}, complain);
const refresh = () => Promise.all([loadSuggestions(), loadGraph()]);

function choose(topic) {
  chosen = topic;
  render();
}

async function askTopic() {
  const topic = await pickTopic("Which topic?");
  if (topic) choose(topic);
  return topic;
}

async function save(bar) {
  await call("POST", `${own}bars/`, { topic: chosen.concept, ...bar });
  chosen = null;
  await refresh();
  if (ONE_COLUMN.matches) hint.scrollIntoView({ behavior: "smooth" }); // which brings the suggestions into view
  if (bar.end < data.today) toast("Saved. That time is over, so your suggestions stay as they are.", "warning");
  else if (bar.start > data.today) toast(`Saved. It will count from ${dateInWords(bar.start)}.`);
  else toast("Saved. Your suggestions now take it into account.");
}

function render() {
  const current = data.bars.filter((bar) => bar.state === "now");
  const topics = new Map([...data.lines, ...current, ...(chosen ? [chosen] : [])].map((topic) => [topic.concept, topic]));
  const chip = (topic) => {
    const isChosen = topic.concept === chosen?.concept;
    return el("button", { class: "button chip", title: topic.label, "aria-pressed": String(isChosen), onclick: () => choose(isChosen ? null : topic) }, dot(topic.concept), el("span", { class: "clip" }, topic.label));
  };
  fill(chips, [...topics.values()].map(chip), el("button", { class: "button chip", onclick: askTopic }, icon("plus"), topics.size ? "Another topic" : "Choose a topic"));
  hint.textContent = chosen
    ? `Now drag sideways across the graph: high up for more ${chosen.label}, low down for less.`
    : "Choose a topic, then drag sideways across the graph: high up for more of it, low down for less.";
  showGraph(data, chosen?.concept);
  fill(barList, data.bars.map(barRow)).hidden = !data.bars.length;
}

function barRow({ id, concept, label, level, start, end, state }) {
  const remove = () => call("DELETE", `${own}bars/${id}/`).catch(complain).then(refresh);
  return el("li", {}, dot(concept),
    el("div", { class: "grow" },
      el("b", {}, label), " ", el("span", { class: state === "now" ? "badge success" : "badge" }, STATES[state]),
      el("p", { class: "muted small" }, `${levelInWords(level)}, ${dateInWords(start)} to ${dateInWords(end)}`)),
    el("button", { class: "button quiet danger", "aria-label": `Remove the bar for ${label}`, onclick: remove }, icon("trash")));
}

function describeLevel() {
  const { level, said } = form.elements;
  said.value = level.ariaValueText = levelInWords(Number(level.value));
}

async function openForm() {
  if (!data || !(chosen || (await askTopic()))) return;
  form.reset();
  form.querySelector("h2").textContent = chosen.label;
  form.querySelector(".notice").hidden = true;
  form.elements.start.value = data.today;
  form.elements.end.value = dateOf(data.today, USUAL_DAYS);
  describeLevel();
  dialog.showModal();
}

form.elements.level.addEventListener("input", describeLevel);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  event.submitter.disabled = true;
  await save(Object.fromEntries(new FormData(form))).then(
    () => dialog.close(),
    (error) => Object.assign(form.querySelector(".notice"), { textContent: error.message, hidden: false }));
  event.submitter.disabled = false;
});
document.getElementById("by-form").addEventListener("click", openForm);
spans.addEventListener("change", () => loadGraph());
for (const input of spans.querySelectorAll("input")) input.checked ||= input.value === asked.get("span");

await refresh();
if (asked.has("add")) openForm();
