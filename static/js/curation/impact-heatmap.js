// Interest before and after an edit, for the concepts and the people or cohorts that it moves most.

import { clipped, divergingScale, draw, plain } from "../charts.js";
import { el, fill, short } from "../dom.js";

const ROW_HEIGHT = 16;
const AXES_HEIGHT = 145;
const VIEWS = { both: "Before and after", difference: "Difference" };

export async function impactHeatmap(element, heatmap) {
  const chart = el("div", { style: `height: ${heatmap.columns.length * ROW_HEIGHT + AXES_HEIGHT}px` });
  const paint = (view) => draw(chart, () => figure(heatmap, view));
  const choice = ([view, title]) => el("label", {}, el("input", { type: "radio", name: "impact-view", form: "", checked: view === "both",
    oninput: (event) => event.stopPropagation(), onchange: (event) => (event.stopPropagation(), paint(view)) }), title);
  const title = heatmap.rows.length > 1 ? `The ${heatmap.of} affected most` : "Everyone's mean";
  fill(element, el("div", { class: "row spread" }, el("h3", {}, title), el("div", { class: "segmented" }, Object.entries(VIEWS).map(choice))), chart);
  await paint("both");
}

/** Ticks stand at positions, since two concepts may share a label. */
const axis = (labels, length, more) => ({
  tickvals: labels.map((_, at) => at), ticktext: labels.map((label) => plain(clipped(label, length))), tickfont: { size: 11 },
  showgrid: false, zeroline: false, showline: false, fixedrange: true, automargin: true, ticklabelstandoff: 4, ...more,
});

function figure({ rows, columns, before, after }, view) {
  const cells = (value) => columns.map((_, concept) => rows.map((_, who) => value(who, concept)));
  const text = cells((who, at) => `${plain(rows[who])}, ${plain(columns[at].label)}<br>${short(before[who][at])} → ${short(after[who][at])}`);
  const panels = view === "both"
    ? [["Before", cells((who, at) => before[who][at]), [0, 0.49]], ["After", cells((who, at) => after[who][at]), [0.51, 1]]]
    : [["After minus before", cells((who, at) => after[who][at] - before[who][at]), [0, 1]]];
  const limit = Math.max(...panels.flatMap(([, z]) => z.flat()).map(Math.abs));
  const layout = {
    margin: { l: 4, r: 4, t: 20, b: 4 },
    yaxis: axis(columns.map(({ label }) => label), 22, { autorange: "reversed" }),
    coloraxis: { colorscale: divergingScale(), cmin: -limit, cmax: limit, colorbar: { thickness: 8, outlinewidth: 0, xpad: 4, tickfont: { size: 10 }, exponentformat: "e" } },
    annotations: panels.map(([title, , [from, to]]) => ({ text: title, xref: "paper", yref: "paper", x: (from + to) / 2, y: 1, xanchor: "center", yanchor: "bottom", showarrow: false })),
  };
  const data = panels.map(([, z, domain], at) => {
    layout[`xaxis${at ? 2 : ""}`] = axis(rows, 20, { domain, tickangle: -90, anchor: "y" });
    return { type: "heatmap", z, text, hoverinfo: "text", xgap: 1, ygap: 1, coloraxis: "coloraxis", xaxis: at ? "x2" : "x" };
  });
  return { data, layout };
}
