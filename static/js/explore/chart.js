// The chart in the middle: painting it, zooming it, and its breadcrumbs.

import { draw } from "../charts.js";
import { el, icon, patch, short } from "../dom.js";
import { icicle, sunburst, tree } from "./figures.js";
import { state, update } from "./state.js";

export const chart = document.getElementById("chart");
const FIGURES = { icicle, sunburst, tree };
const ROW_HEIGHT = { icicle: 14.5, sunburst: 9, tree: 18 };
const CRUMBS = 4;
let shown;

const kindOf = (query) => query.get("chart") ?? "icicle";
const box = () => ({ width: chart.clientWidth, height: chart.clientHeight });

/** How many labels fit, which the server needs in order to choose the cells. */
export const rowsThatFit = () => Math.max(5, Math.min(120, Math.floor(chart.clientHeight / ROW_HEIGHT[kindOf(state)])));

export async function paintChart(answer, query) {
  const kind = kindOf(query);
  shown = { ...answer, kind, selected: query.get("selected") && answer.why.concept };
  const isFirst = !chart.data;
  const size = box();
  await draw(chart, () => {
    const { data, layout } = FIGURES[kind](shown.cells, shown.selected, size);
    return { data, layout: { ...layout, ...size } };
  });
  if (isFirst) listen();
}

function listen() {
  const onClick = ({ points }) => {
    choose(points[0].pointNumber);
    return false; // instead of Plotly's own zoom, which knows only the cells in view
  };
  chart.on("plotly_sunburstclick", onClick);
  chart.on("plotly_click", (event) => shown.kind !== "sunburst" && onClick(event));
}

function choose(position) {
  const { cells, trail, selected } = shown;
  const cell = cells[position];
  if (cell.folded && cell.parent === 0) return turnPage();
  if (cell.folded) return zoomTo(pathTo(cell.parent));
  if (cell.concept && cell.concept !== selected) return update({ selected: cell.concept });
  if (position === 0) return trail.length > 1 && zoomTo(trail.slice(0, -1));
  zoomTo(pathTo(cell.children ? position : cell.parent));
}

function pathTo(position) {
  const cell = shown.cells[position];
  return position ? [...pathTo(cell.parent), cell] : shown.trail;
}

/** The end of a path is enough to keep the breadcrumbs on the way that the user came. */
export const focusOf = (path) => path.slice(-CRUMBS).map((step) => step.concept);

const zoomTo = (path) => update({ focus: focusOf(path), skip: null }, { step: true });

export const zoomInto = (concept) => zoomTo([...shown.trail, { concept }]);

function turnPage() {
  const seen = shown.cells.filter((cell) => cell.parent === 0 && !cell.folded).length;
  update({ skip: Number(state.get("skip")) + seen, selected: null }, { step: true });
}

export function paintFrame({ trail, largest }, query) {
  const crumb = (step, at) =>
    el("button", { class: "button quiet", title: step.label, value: at, "aria-current": at === trail.length - 1 && "location", onclick: () => zoomTo(shown.trail.slice(0, at + 1)) }, step.label);
  const crumbs = trail.length <= CRUMBS ? trail.map(crumb)
    : [crumb(trail[0], 0), el("span", {}, "…"), ...trail.slice(-3).map((step, at) => crumb(step, trail.length - 3 + at))];
  if (Number(query.get("skip"))) crumbs.push(el("span", { class: "small clip" }, `after the first ${query.get("skip")}`));
  patch(document.getElementById("trail"), crumbs.map((part, at) => [at > 0 && icon("right"), part]));

  const words = { everyone: ["Less than everyone", "More"], saved: ["Less than saved", "More"] }[query.get("compare")];
  const scale = query.get("scale");
  const strongest = `Strongest in ${scale === "view" ? "view" : "its level"}`;
  const ends = scale === "shared" ? [short(-largest), short(largest)] : (words ?? ["Dislike", strongest]);
  ["legend-low", "legend-high"].forEach((id, at) => (document.getElementById(id).textContent = ends[at]));
}
