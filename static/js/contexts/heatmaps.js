// Cohort means and distances among the top branches.

import { clipped, divergingScale, downloadImage, draw, plain, sequentialScale } from "../charts.js";
import { byId, short } from "../dom.js";

const ROW_HEIGHT = 26;
const AXIS_HEIGHT = 130;
const chartIn = (id) => byId(id).querySelector(".chart");

/** Ticks stand at positions, since two concepts may share a label. */
const axis = (labels, more) => ({
  tickvals: labels.map((_, at) => at), ticktext: labels.map((label) => plain(clipped(label, 28))),
  showgrid: false, zeroline: false, showline: false, ticks: "", ticklabelstandoff: 6, fixedrange: true, ...more,
});

function heatmap(id, { rows, columns, z, say, colours }) {
  const text = z.map((values, row) => values.map((_, column) => plain(say(row, column))));
  const colorbar = { thickness: 10, outlinewidth: 0, lenmode: "pixels", len: 150, y: 1, yanchor: "top", exponentformat: "e" };
  draw(chartIn(id), () => ({
    data: [{ type: "heatmap", z, text, hoverinfo: "text", hoverongaps: false, xgap: 2, ygap: 2, colorbar, ...colours() }],
    layout: { xaxis: axis(columns, { side: "top", tickangle: -40 }), yaxis: axis(rows, { autorange: "reversed" }) },
  }));
}

export function paintHeatmaps({ branches, distances, cohorts: [everyone, ...cohorts] }) {
  const labels = branches.map(({ label }) => label);
  byId("distances").hidden = branches.length < 2;
  byId("cohort-means").hidden = !cohorts.length || !branches.length;
  if (!byId("cohort-means").hidden) {
    chartIn("cohort-means").style.height = `${cohorts.length * ROW_HEIGHT + AXIS_HEIGHT}px`;
    heatmap("cohort-means", {
      rows: cohorts.map(({ title }) => title),
      columns: labels,
      z: cohorts.map(({ branch_means: means }) => means.map((mean, at) => mean - everyone.branch_means[at])),
      say: (row, at) => `${cohorts[row].title}, ${labels[at]}: ${short(cohorts[row].branch_means[at])} (everyone: ${short(everyone.branch_means[at])})`,
      colours: () => ({ colorscale: divergingScale(), zmid: 0 }),
    });
  }
  if (byId("distances").hidden) return;
  heatmap("distances", {
    rows: labels,
    columns: labels,
    z: distances,
    say: (from, to) => `${labels[from]} to ${labels[to]}: ${short(distances[from][to] ?? 0)}`,
    colours: () => ({ colorscale: sequentialScale(), reversescale: true }),
  });
}

for (const button of document.querySelectorAll("[data-image]")) {
  button.addEventListener("click", () => downloadImage(chartIn(button.dataset.image), button.dataset.image));
}
