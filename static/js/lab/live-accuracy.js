// In Explore: how well the current settings predict held-out feedback, beside the saved ones.

import { get, oneAtATime, ontologyApi } from "../api.js";
import { count, el, fill, plural } from "../dom.js";

const SETTINGS = ["context", "model", "k", "c", "max_p", "sigma", "direction", "combine", "sensing", "ratings", "inference", "weight"];
const UNSET = { c: "auto", max_p: "unlimited" };
const PAUSE = 200; // milliseconds without a repaint before asking
const VERDICTS = { 1: ["success", "better"], 0: ["", "about the same"], "-1": ["error", "worse"] };

const box = document.getElementById("accuracy");
let wanted = null;
let timer;

const figure = (value) => value.toFixed(3).replace("-", "−");

/** The part of Explore's query on which accuracy depends. */
function settingsIn(query) {
  const pairs = [...new URLSearchParams(query)].filter(([name]) => SETTINGS.includes(name));
  const settings = new URLSearchParams(pairs.map(([name, value]) => [name, value || (UNSET[name] ?? "")]));
  settings.sort();
  return settings;
}

function labLink(settings, text) {
  const lab = new URL(`../lab/?${settings}`, location.href);
  return el("a", { href: lab.pathname + lab.search }, text);
}

function show(settings, ...lines) {
  const head = el("div", { class: "row spread nowrap" }, el("span", { class: "eyebrow" }, "Accuracy"), el("span", { class: "small" }, labLink(settings, "Test in the Lab")));
  fill(box, head, lines);
  box.hidden = false;
}

function paint(settings, answer) {
  if (!answer.available) {
    box.title = answer.reason;
    return show(settings, el("div", { class: "help" }, "Too little feedback to measure it."));
  }
  const { current, saved, measure, people, sampled_from: all } = answer;
  const [badge, word] = VERDICTS[answer.direction];
  const changed = [el("span", { class: "small muted" }, `saved ${figure(saved)}`), el("span", { class: `badge ${badge}` }, word)];
  box.title = `${answer.protocol_about} ${measure.about}`;
  show(
    settings,
    el("div", { class: "row nowrap" }, el("strong", { "data-current": true }, figure(current)), current === saved ? el("span", { class: "small muted" }, "same as saved") : changed),
    el("div", { class: "help clip" }, `${measure.title}, ${all ? `sample of ${count(people)} in ${count(all)}` : plural(people, "person", "people")}`),
  );
}

const refresh = oneAtATime(async (settings, key) => {
  const answer = await get(`${ontologyApi}accuracy/?${settings}`).catch((error) => error);
  if (answer instanceof Error) show(settings, el("div", { class: "help" }, answer.message));
  else paint(settings, answer);
  if (key !== wanted) return;
  box.ariaBusy = null;
  if (answer instanceof Error) wanted = null; // so the next repaint asks again
});

function follow({ query, answer }) {
  const settings = settingsIn(query);
  // Saving changes the context and may leave the query as it was.
  const key = JSON.stringify([String(settings), answer?.saved_parameters]);
  if (key === wanted) return;
  if (box.hidden) show(settings, el("div", { class: "help" }, "Measuring…"));
  wanted = key;
  box.ariaBusy = true;
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE, settings, key);
}

if (box) {
  box.setAttribute("role", "status");
  document.addEventListener("explore-painted", ({ detail }) => follow(detail));
}
