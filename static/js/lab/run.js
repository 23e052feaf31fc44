// The charts of a finished run.

import { draw } from "../charts.js";
import { pageData } from "../dom.js";

for (const [id, figure] of Object.entries(pageData("figures"))) {
  const chart = document.getElementById(id);
  await draw(chart, () => structuredClone(figure));
  if (id === "landscape") chart.on("plotly_click", ({ points: [cell] }) => location.assign(cell.customdata[1]));
}
