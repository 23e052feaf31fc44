// The people × concepts heatmap as a Plotly figure. Its y axis counts people from 1, however they are banded.

import { clipped, divergingScale, plain, sequentialScale, token } from "../charts.js";
import { count, plural, short } from "../dom.js";

export const MARGIN = { l: 58, r: 84, t: 112, b: 6 };
const LABEL_LENGTHS = { usual: 24, capitals: 18 };
const NAMED_ROWS = 40;

export const lastOf = (row) => row.first + row.size - 1;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(1)}`;

function rowName(row) {
  if (row.size === 1) return plain(clipped(row.people[0], 60));
  return `${plural(row.size, "person", "people")}, rows ${count(row.first)}–${count(lastOf(row))}`;
}

function columnLabel(concept, x) {
  const opens = concept.children > 0;
  const hint = opens ? `Click to open its ${plural(concept.children, "child", "children")}` : "It has no children";
  return {
    x,
    y: 1,
    yref: "paper",
    xanchor: "left",
    yanchor: "bottom",
    xshift: -8,
    textangle: -45,
    showarrow: false,
    text: plain(clipped(concept.label, LABEL_LENGTHS[/\p{Ll}/u.test(concept.label) ? "usual" : "capitals"])),
    hovertext: `<b>${plain(clipped(concept.label, 80))}</b>${concept.parent && ` in ${plain(clipped(concept.parent, 60))}`}<br>${hint}`,
    hoverlabel: { bgcolor: token("surface"), bordercolor: token("line-strong"), font: { color: token("text") } },
    font: { size: 11, color: token(opens ? "accent" : "text") },
  };
}

/** Pale sheets over the rows that are not selected, and a frame round those that are. */
function selectionShapes([first, last], top, bottom) {
  const across = (y0, y1, look) => ({ type: "rect", xref: "paper", x0: 0, x1: 1, y0, y1, ...look });
  const sheet = { fillcolor: token("surface"), opacity: 0.55, line: { width: 0 } };
  const [from, to] = [Math.max(top, first - 0.5), Math.min(bottom, last + 0.5)];
  return [across(top, from, sheet), across(to, bottom, sheet), across(from, to, { line: { color: token("accent"), width: 2 } })];
}

export function heatmapFigure({ rows, concepts, values, band, colour_limit: limit }, { relative, selected }) {
  const [top, bottom] = [rows[0].first - 0.5, lastOf(rows.at(-1)) + 0.5];
  const diverges = relative || values.some((row) => row.some((value) => value < 0));
  const labels = concepts.map((concept) => plain(clipped(concept.label, 80)));
  const rowNames = rows.map(rowName);
  const reading = (value) => (relative ? `${signed(value)} against everyone` : short(value));
  const cells = {
    type: "heatmap",
    z: values,
    y: [...rows.map((row) => row.first - 0.5), bottom],
    hovertext: values.map((row, y) => row.map((value, x) => `<b>${rowNames[y]}</b><br>${labels[x]}: ${reading(value)}`)),
    hoverinfo: "text",
    zmin: diverges ? -limit : 0,
    zmax: limit,
    colorscale: diverges ? divergingScale() : sequentialScale(),
    xgap: 1,
    ygap: rows.length <= NAMED_ROWS ? 1 : 0,
    colorbar: {
      thickness: 10,
      len: 0.5,
      outlinewidth: 0,
      title: { text: relative ? "Difference from everyone" : "Interest", side: "right" },
    },
  };
  // Plotly lets a range be dragged only where some trace has points.
  const handle = { x: [0], y: [rows[0].first], mode: "markers", marker: { opacity: 0 }, hoverinfo: "skip" };
  const names = band === 1 && rows.length <= NAMED_ROWS;
  const ticks = names
    ? { tickvals: rows.map((row) => row.first), ticktext: rows.map((row) => plain(clipped(row.people[0], 18))) }
    : { title: { text: "People, similar ones together" }, tickformat: ",d" };
  const layout = {
    margin: MARGIN,
    showlegend: false,
    dragmode: "select",
    selectdirection: "v",
    selections: [],
    annotations: concepts.map(columnLabel),
    shapes: selected ? selectionShapes(selected, top, bottom) : [],
    xaxis: { visible: false, range: [-0.5, concepts.length - 0.5] },
    yaxis: { range: [bottom, top], showgrid: false, zeroline: false, ticks: "", ticklabelstandoff: 4, ...ticks },
  };
  return { data: [cells, handle], layout, config: { doubleClick: false } };
}
