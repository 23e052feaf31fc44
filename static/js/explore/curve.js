// The attenuation curve, with the maxP cut.

import { draw, token } from "../charts.js";

const curve = document.getElementById("curve");
let drawn;

export function paintCurve({ reach, parameters }) {
  const inputs = JSON.stringify([reach, parameters.max_p, parameters.model]);
  if (inputs === drawn || curve.hidden) return;
  drawn = inputs;
  draw(curve, () => figure(reach, parameters));
}

function figure({ distances, shares, saved_shares: savedShares }, { model, k, max_p: maxP }) {
  const cut = model === "anisotropic" && maxP !== null && maxP < distances.at(-1) ? maxP : null;
  const within = cut === null ? distances.length : distances.findIndex((distance) => distance >= cut);
  const [x, y] = [distances.slice(0, within), shares.slice(0, within)];
  if (cut !== null) x.push(cut, cut) && y.push(Math.exp(-k * cut), 0);
  const faint = { mode: "lines", hoverinfo: "skip" };
  const beyond = () => [
    { ...faint, x: [cut, ...distances.slice(within)], y: [y.at(-2), ...shares.slice(within)], line: { color: token("line-strong"), width: 1 } },
    { x: [cut], y: [0.92], mode: "text", text: [" maxP"], textposition: cut > distances.at(-1) * 0.8 ? "middle left" : "middle right", hoverinfo: "skip" },
    { ...faint, x: [cut, cut], y: [0, 1], line: { color: token("danger"), width: 1, dash: "dash" } },
  ];
  const data = [
    { x, y, mode: "lines", fill: "tozeroy", fillcolor: token("accent-soft"), line: { color: token("accent"), width: 2 }, hovertemplate: "%{y:.0%} left at %{x:.3~g}<extra></extra>" },
    { ...faint, x: distances, y: savedShares ?? [], line: { color: token("muted"), width: 1, dash: "dot" } },
    ...(cut === null ? [] : beyond()),
  ];
  const axis = { fixedrange: true, automargin: false, showgrid: false };
  const title = { text: `Interest left, by ${model === "decay" ? "steps up" : "distance"}`, standoff: 2, font: { size: 11 } };
  const layout = {
    showlegend: false,
    font: { size: 10 },
    margin: { l: 34, r: 6, t: 4, b: 32 },
    xaxis: { ...axis, title, range: [0, distances.at(-1)] },
    yaxis: { ...axis, range: [0, 1.03], tickvals: [0, 0.5, 1], tickformat: ".0%", showgrid: true },
  };
  return { data, layout };
}
