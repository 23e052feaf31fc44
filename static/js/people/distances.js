// The distance heatmap of a branch.

import { withQuery } from "../api.js";
import { clipped, downloadImage, draw, plain, sequentialScale } from "../charts.js";
import { conceptSearch } from "../combobox.js";
import { byId, count, fill, plural, short } from "../dom.js";
import { panel, showTrail, startOver } from "./parts.js";
import { pick, state, update, watch } from "../controls.js";

const LABELLED = 120;
const ROW_PIXELS = 11;
const COLUMN_LABEL_PIXELS = 40;
const SLIDER_END = 10;
const chart = byId("distances");
const [field, slider] = [byId("c"), byId("c-slider")];
let shown = [];

const open = (concept) => update({ concept });

// Half of the slider lies between 1 and 2, where a small step changes most.
const POWER = Math.log2(SLIDER_END - 1);
const cAt = (position) => Number((1 + (SLIDER_END - 1) * position ** POWER).toFixed(3));
const positionOf = (c) => ((c - 1) / (SLIDER_END - 1)) ** (1 / POWER);

function figure({ concepts, distances }) {
  const names = concepts.map(({ label }) => plain(clipped(label, 60)));
  const places = concepts.map((_, at) => at);
  const tickvals = concepts.length <= LABELLED ? places : places.filter((at) => concepts[at].depth <= 1 && concepts[at + 1]?.depth > 1);
  const tick = (length) => (at) => {
    const text = plain(clipped(concepts[at].label, length));
    return concepts[at + 1]?.depth > concepts[at].depth ? `<b>${text}</b>` : text;
  };
  const reading = (distance) => (distance === null ? "No way between them" : `Distance ${short(distance)}`);
  const cells = {
    type: "heatmap",
    z: distances,
    hovertext: distances.map((row, y) => row.map((distance, x) => `<b>${names[y]}</b> to <b>${names[x]}</b><br>${reading(distance)}`)),
    hoverinfo: "text",
    colorscale: sequentialScale(),
    reversescale: true,
    ...(concepts.length <= LABELLED && { xgap: 1, ygap: 1 }),
    colorbar: { thickness: 10, lenmode: "pixels", len: 260, y: 1, yanchor: "top", outlinewidth: 0, title: { text: "Distance", side: "right" } },
  };
  const axis = { tickvals, ticks: "", showgrid: false, zeroline: false, fixedrange: true, tickfont: { size: concepts.length > 35 ? 10 : 12 } };
  const layout = {
    height: chart.clientHeight,
    xaxis: { ...axis, ticktext: tickvals.map(tick(20)), side: "top", tickangle: concepts.length > 60 ? -90 : -45 },
    yaxis: { ...axis, ticktext: tickvals.map(tick(30)), autorange: "reversed" },
  };
  return { data: [cells], layout };
}

async function show(answer) {
  shown = answer.concepts;
  showTrail(answer.trail, open);
  if (document.activeElement !== field) field.value = Number(answer.c.toFixed(3));
  if (document.activeElement !== slider) slider.value = positionOf(answer.c);
  const cut = `The top ${count(shown.length)} of this branch's ${count(answer.concept_count)}: level by level, larger branches first. Open a branch for the rest.`;
  fill(byId("size-note"), shown.length < answer.concept_count ? cut : `This is the whole branch: ${plural(shown.length, "concept")}.`);
  if (!shown.length) return "This context has no concepts yet. Add some in the ontology editor.";
  const labelled = shown.length <= LABELLED ? shown.length : LABELLED / 2;
  chart.style.height = `${Math.max(520, innerHeight - 200, labelled * ROW_PIXELS + COLUMN_LABEL_PIXELS)}px`;
  const isFirst = !chart.on;
  await draw(chart, () => figure(answer));
  if (isFirst) chart.on("plotly_click", ({ points: [point] }) => open(shown[point.pointIndex[0]].concept));
}

panel("distances", "distances/", { query: () => pick("context", "concept", "c", "limit"), show, remedy: startOver });
watch(() => {
  byId("saved-c").hidden = !state.has("c");
  byId("back").href = withQuery(byId("back").pathname, { ...pick("context"), selected: state.get("concept") });
});
conceptSearch(byId("find"), ({ concept }) => {
  byId("find").value = "";
  open(concept);
});
slider.addEventListener("input", () => update({ c: cAt(slider.valueAsNumber) }, { passing: true }));
field.addEventListener("change", () => field.reportValidity() && update({ c: field.value }));
byId("saved-c").addEventListener("click", () => update({ c: null }));
byId("distances-image").addEventListener("click", () => downloadImage(chart, "distances"));
