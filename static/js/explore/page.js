// Explore: every change of state asks the server for a picture, and paints it.

import { get, oneAtATime, ontologyApi } from "../api.js";
import { downloadImage } from "../charts.js";
import { count, el, fill } from "../dom.js";
import { chart, focusOf, paintChart, paintFrame, rowsThatFit } from "./chart.js";
import { paintCurve } from "./curve.js";
import { paintList } from "./list.js";
import { paintSaving } from "./saving.js";
import { paintControls } from "./sliders.js";
import { onUpdate, state, update } from "./state.js";
import { paintSubject } from "./subject.js";
import { paintTried, paintWhy } from "./why.js";

const page = document.querySelector(".explore");
const hint = document.getElementById("hint");
const provisional = document.getElementById("provisional");
let curveTimer;
let crowdTimer;
let refineTimer;
let slowTimer;

const ask = (query, extra = "") => get(`${ontologyApi}explore/?${query}&rows=${rowsThatFit()}${extra}`);

/** Given the answer for everyone that follows a sample, it paints that instead of asking. */
const refresh = oneAtATime(async (refined) => {
  const query = new URLSearchParams(state);
  clearTimeout(refineTimer);
  page.classList.add("stale");
  // A delayed transition would do, but costs every quick answer a new layer.
  slowTimer ??= setTimeout(() => page.classList.add("slow"), 300);
  const answer = refined?.query === `${query}` ? refined.answer : await ask(query, "&quick=1");
  const isCurrent = `${query}` === `${state}`;
  showHint(hintFor(answer, query));
  provisional.hidden = !answer.is_provisional;
  if (answer.is_provisional) provisional.textContent = `A sample of ${count(answer.sample)} people; everyone follows`;
  paintTried(answer);
  await paintChart(answer, query);
  paintFrame(answer, query);
  paintList(answer, query);
  paintWhy(answer);
  paintSaving(answer);
  if (isCurrent) paintControls(answer);
  if (isCurrent && !state.has("focus")) update({ focus: focusOf(answer.trail) }, { quietly: true });
  if (isCurrent) paintSubject();
  clearTimeout(slowTimer);
  slowTimer = null;
  page.classList.remove("stale", "slow");
  const rest = "painted" in page.dataset ? 400 : 0; // nobody is dragging a slider on a page that has just opened
  page.dataset.painted = query;
  document.dispatchEvent(new CustomEvent("explore-painted", { detail: { answer, query } }));
  clearTimeout(crowdTimer);
  if (answer.crowd && answer.crowd.state !== "ready") crowdTimer = setTimeout(refresh, 2000);
  if (answer.is_provisional) refineTimer = setTimeout(refine, rest, `${state}`); // with the focus set above
  // The curve waits until the browser has shown the chart.
  cancelAnimationFrame(curveTimer);
  curveTimer = requestAnimationFrame(() => setTimeout(paintCurve, 0, answer));
}, showProblem);

/** Once the sliders rest, everyone replaces the sample. They stay live while that is computed. */
const refine = oneAtATime(async (query) => {
  if (query !== `${state}`) return;
  const answer = await ask(query);
  if (query === `${state}`) refresh({ query, answer });
}, showProblem);

function hintFor({ sources, unweighted, is_saved: isSaved, is_provisional: isProvisional, cells, crowd, sample }, query) {
  const waiting = Object.keys(unweighted);
  if (cells.length === 1 && !cells[0].concept) return ["This ontology has no concepts yet. Add some under Ontology."];
  if (crowd?.note && crowd.state !== "ready") return [crowd.note];
  if (sample && !isProvisional) return [`These settings are slow for a large cohort, so a random sample of ${count(sample)} people stands for it.`];
  if (waiting.length) {
    const open = () => (document.getElementById("weights-section").open = true) && document.getElementById("weight-0").focus();
    return [`No effect yet, for lack of a weight: ${waiting.slice(0, 5).join(", ")}.`, el("button", { class: "link number", onclick: open }, "Give a weight")];
  }
  if (!sources && query.get("person") === "") return ["Nobody is chosen. Find or click a concept, then press Like to watch interest spread."];
  if (!sources) return ["No feedback counts in this context as of this date. Choose another, or try some out."];
  if (isSaved && query.get("compare") === "saved") return ["Nothing differs from the saved context yet. Move a slider."];
  return crowd?.note ? [crowd.note] : null;
}

function showHint(parts, kind = "") {
  hint.hidden = !parts;
  hint.classList.toggle("error", kind === "error");
  if (parts) fill(hint, el("span", {}, parts[0]), parts[1]);
}

function showProblem(error) {
  showHint([error.message, el("a", { href: location.pathname, class: "number" }, "Start over")], "error");
  if (!error.body) reportError(error);
}

onUpdate(refresh);
onUpdate(paintSubject);
paintSubject();
new ResizeObserver(() => refresh()).observe(chart);
document.addEventListener("theme-changed", () => refresh());

page.addEventListener("click", ({ target }) => {
  const { image, csv } = target.closest("[data-image], [data-csv]")?.dataset ?? {};
  if (image) downloadImage(document.getElementById(image), image === "chart" ? "interest" : "attenuation");
  if (csv) location.assign(`${ontologyApi}explore/?${state}&as=${csv}`);
});
