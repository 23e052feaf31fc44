// The charts of a finished run.

import { draw, token } from "../charts.js";
import { pageData } from "../dom.js";

/** The server colours the landscape for the report, which is always light. */
function themed(figure) {
  const copy = structuredClone(figure);
  const [trace] = copy.data;
  if (trace?.colorscale) trace.colorscale = [[0, token("sunken")], [1, token("best-cell")]];
  return copy;
}

for (const [id, figure] of Object.entries(pageData("figures"))) {
  const chart = document.getElementById(id);
  await draw(chart, () => themed(figure));
  if (id === "landscape") chart.on("plotly_click", ({ points: [cell] }) => location.assign(cell.customdata[1]));
}
