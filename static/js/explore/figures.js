// The cells in view as Plotly figures: icicle, sunburst, or a tree with link lengths to scale.

import { clipped, plain, token } from "../charts.js";
import { count, plural, short } from "../dom.js";
import { palette } from "./colour.js";

const LETTER_WIDTH = 6.5;
const LABEL_HEIGHT = 11.5;
const ROOT_WIDTH = 28;
const STILL = { showlegend: false, dragmode: false, hovermode: "closest" };

/** A fold is named after its strongest member, if there is room. */
function labelOf(cell, width) {
  const name = `${cell.direct ? "• " : ""}${cell.label}`;
  const letters = Math.floor(width / (name === name.toUpperCase() ? LETTER_WIDTH * 1.15 : LETTER_WIDTH));
  if (!cell.folded) return plain(clipped(name, Math.max(2, letters)));
  const others = cell.folded > 1 ? ` +${count(cell.folded - 1)} more` : "";
  const room = letters - others.length;
  return cell.value && room > 5 ? `${plain(clipped(name, room))}<i>${others}</i>` : `<i>${count(cell.folded)} more</i>`;
}

const isSelected = (cell, selected) => !cell.folded && cell.concept === selected;

function hoverOf(cell) {
  const [label, value] = [plain(clipped(cell.label, 80)), cell.value === null ? "" : short(cell.value)];
  if (cell.folded) return `<b>${count(cell.folded)} more</b><br>Strongest: ${label}, ${value}<br>Click to see them`;
  const facts = [value, cell.direct && "has feedback", cell.concept && cell.children && plural(cell.children, "child", "children")];
  return `<b>${label}</b><br>${facts.filter(Boolean).join(" · ")}`;
}

function depthsOf(cells) {
  const depths = [];
  for (const cell of cells) depths.push(cell.parent < 0 ? 0 : depths[cell.parent] + 1);
  return depths;
}

function paintsOf(cells, selected) {
  const paints = cells.map((cell) => cell.colour).map(palette());
  const chosen = cells.map((cell) => isSelected(cell, selected));
  return {
    fills: paints.map((paint) => paint.fill),
    inks: paints.map((paint) => paint.ink),
    line: { width: chosen.map((is) => (is ? 2 : 0)), color: token("text") },
  };
}

/** Drawn as bars: Plotly's own icicle spends a whole column on the root, and has no room for this many labels. */
export function icicle(cells, selected, { width, height }) {
  const { fills, inks, line } = paintsOf(cells, selected);
  const depths = depthsOf(cells);
  const column = (width - ROOT_WIDTH) / Math.max(1, ...depths);
  const heights = cells.map((cell) => (cell.size * height) / cells[0].size);
  const nextTop = [];
  const middles = cells.map((cell, at) => {
    nextTop[at] = at ? nextTop[cell.parent] : 0;
    nextTop[cell.parent] += heights[at];
    return nextTop[at] + heights[at] / 2;
  });
  const bars = {
    type: "bar",
    orientation: "h",
    base: depths.map((depth) => (depth ? ROOT_WIDTH + (depth - 1) * column : 0)),
    x: depths.map((depth) => (depth ? column : ROOT_WIDTH) - 3),
    y: middles,
    width: heights.map((tall, at) => tall - (line.width[at] ? 2.5 : 1)),
    text: cells.map((cell, at) => (at && heights[at] > LABEL_HEIGHT ? `\u00a0${labelOf(cell, column - 12)}` : "")),
    textposition: "inside",
    insidetextanchor: "start",
    constraintext: "none",
    textangle: 0,
    textfont: { size: heights.map((tall) => (tall > 30 ? 13 : 11)), color: inks },
    hovertext: cells.map(hoverOf),
    hoverinfo: "text",
    marker: { color: fills, line, cornerradius: 2 },
  };
  const rootLabel = { text: labelOf(cells[0], height), x: ROOT_WIDTH / 2 - 1, y: height / 2, textangle: -90, showarrow: false, font: { color: inks[0] } };
  const axis = { visible: false, fixedrange: true };
  const layout = { ...STILL, annotations: [rootLabel], margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis: { ...axis, range: [-1, width - 1] }, yaxis: { ...axis, range: [height, 0] } };
  return { data: [bars], layout };
}

/** Cells are named by position, since a concept may stand in several places. */
export function sunburst(cells, selected, { width, height }) {
  const { fills, inks, line } = paintsOf(cells, selected);
  const depths = depthsOf(cells);
  const ring = Math.min(width, height) / 2 / (Math.max(...depths) + 1);
  const hasRoom = (cell, at) => !at || (2 * Math.PI * ring * (depths[at] + 0.4) * cell.size) / cells[0].size > LABEL_HEIGHT;
  const parents = new Set(cells.map((cell) => cell.parent));
  const trace = {
    type: "sunburst",
    ids: cells.map((_, at) => `c${at}`),
    parents: cells.map((cell) => (cell.parent < 0 ? "" : `c${cell.parent}`)),
    values: cells.map((cell, at) => (parents.has(at) ? 0 : cell.size)),
    labels: cells.map((cell, at) => (hasRoom(cell, at) ? labelOf(cell, at ? ring * 1.05 : ring * 1.9) : " ")),
    hovertext: cells.map(hoverOf),
    hoverinfo: "text",
    sort: false,
    leaf: { opacity: 1 },
    insidetextorientation: "radial",
    textfont: { size: 10, color: inks },
    marker: { colors: fills, line: { width: line.width.map((wide) => wide || 1), color: line.width.map((wide) => token(wide ? "text" : "surface")) } },
  };
  return { data: [trace], layout: { margin: { l: 2, r: 2, t: 2, b: 2 }, uniformtext: { minsize: 10, mode: "show" } } };
}

export function tree(cells, selected, { width }) {
  const { x, y, isTip } = treePositions(cells);
  const reach = Math.max(...x) || 1;
  const labelRoom = Math.min(190, width * 0.3);
  const pixels = (width - labelRoom - 30) / reach;
  const elbows = cells.slice(1).map((cell, at) => [cell.parent, at + 1]);
  const links = {
    x: elbows.flatMap(([from, to]) => [x[from], x[from], x[to], null]),
    y: elbows.flatMap(([from, to]) => [y[from], y[to], y[to], null]),
    mode: "lines",
    line: { color: token("line-strong"), width: 1 },
    hoverinfo: "skip",
  };
  // An inner concept's label lies along its link, so it has only that much room. The root's is in the trail.
  const room = (cell, at) => (isTip[at] ? labelRoom : cell.length * pixels - 8);
  const paint = palette();
  const nodes = {
    x,
    y,
    mode: "markers+text",
    text: cells.map((cell, at) => (room(cell, at) < 26 ? "" : labelOf(cell, room(cell, at)))),
    textposition: isTip.map((tip) => (tip ? "middle right" : "top left")),
    textfont: { size: 11.5, color: cells.map((cell) => token(cell.folded ? "muted" : "text")) },
    hovertext: cells.map(hoverOf),
    hoverinfo: "text",
    cliponaxis: false,
    marker: {
      size: 13,
      symbol: cells.map((cell) => (cell.folded ? "square" : "circle")),
      color: cells.map((cell) => paint(cell.colour).fill),
      line: {
        width: cells.map((cell) => (isSelected(cell, selected) ? 2.5 : 1)),
        color: cells.map((cell) => token(isSelected(cell, selected) ? "text" : "line-strong")),
      },
    },
  };
  const title = { text: `Distance from ${plain(clipped(cells[0].label, 60))}` };
  const layout = {
    ...STILL,
    margin: { l: 4, r: 4, t: 10, b: 36 },
    xaxis: { title, range: [-14 / pixels, reach + labelRoom / pixels], fixedrange: true, zeroline: false, automargin: false },
    yaxis: { visible: false, range: [Math.max(...y) + 0.7, -0.7], fixedrange: true },
  };
  return { data: [links, nodes], layout };
}

/** Tips stand on successive rows, and a parent midway between its first and last child. */
function treePositions(cells) {
  const children = cells.map(() => []);
  const x = [];
  cells.forEach((cell, at) => {
    x.push(at ? x[cell.parent] + cell.length : 0);
    children[cell.parent]?.push(at);
  });
  const isTip = children.map((list) => !list.length);
  let row = 0;
  const y = isTip.map((tip) => (tip ? row++ : 0));
  for (let at = cells.length - 1; at >= 0; at--) {
    if (!isTip[at]) y[at] = (y[children[at][0]] + y[children[at].at(-1)]) / 2;
  }
  return { x, y, isTip };
}
