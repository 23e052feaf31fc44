// Starting the experiment, and plotting its measures over the years.

import { call } from "../api.js";
import { downloadImage, draw, token } from "../charts.js";
import { pageData } from "../dom.js";
import { api, onSubmit, valuesOf } from "./actions.js";

const form = document.getElementById("design");
onSubmit(form, async (follow) => {
  const started = await call("POST", `${api}experiments/`, valuesOf(form));
  await follow(started);
  location.search = `run=${started.job}`;
});

const BASELINES = { none: "solid", popular: "dot" };
const ORDER = ["majority", "union", "new-system", "none", "popular"];

function figure({ series, titles }, measure) {
  const data = ORDER.map((name) => {
    const { mean, margin } = series[name][measure];
    return {
      name: titles[name],
      y: mean,
      mode: "lines+markers",
      error_y: { array: margin, thickness: 1, width: 2 },
      marker: { size: 5 },
      line: name in BASELINES ? { color: token("muted"), dash: BASELINES[name], width: 1.5 } : { width: 2 },
      hovertemplate: "%{y:.2f}",
    };
  });
  const layout = {
    xaxis: { title: { text: "Years of use" }, dtick: 1, fixedrange: true, zeroline: false },
    yaxis: { range: [-0.03, 1.03], fixedrange: true },
    legend: { orientation: "h", y: 1, yanchor: "bottom", font: { size: 11 } },
    hovermode: "x unified",
    hoverlabel: { namelength: -1 },
  };
  return { data, layout };
}

if (document.getElementById("figures")) {
  const figures = pageData("figures");
  for (const measure of Object.keys(figures.measures)) {
    const chart = document.getElementById(measure);
    draw(chart, () => figure(figures, measure));
    document.getElementById(`${measure}-image`).addEventListener("click", () => downloadImage(chart, `cold-start-${measure}`));
  }
}
