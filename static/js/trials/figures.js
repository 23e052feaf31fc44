// The table that compares the groups, and a plot for each measure.

import { clipped, downloadImage, draw, plain, token } from "../charts.js";
import { count, el, fill, icon, plural } from "../dom.js";

const MOST_WEEKS_WITH_BARS = 12; // with more, intervals are bands
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "star"];

const points = (share) => (100 * share).toFixed(1);
const range = ({ low, high }) => `${points(low)} to ${points(high)}`;
const basis = (figure, measure) => `${count(figure.hits)} of ${count(figure.cases)} ${measure.cases}, from ${plural(figure.people, "person", "people")}`;
const hasData = (measure) => measure.groups.some(({ overall }) => overall);

export function showComparison({ groups, measures }) {
  const heading = ({ name }, place) => el("th", { class: "number" }, el("i", { class: `swatch group-${place}` }), name);
  const cell = (figure, measure) =>
    figure
      ? el("td", { class: "number", title: basis(figure, measure) }, `${points(figure.mean)}%`, el("span", { class: "interval" }, range(figure)))
      : el("td", { class: "number muted" }, "–");
  const row = (measure) =>
    el("tr", {},
      el("td", {}, el("a", { href: `#${measure.measure}`, title: measure.about }, measure.title)),
      measure.groups.map(({ overall }) => cell(overall, measure)),
      el("td", { class: measure.finding.state === "different" ? "finding different" : "finding" }, measure.finding.text));
  fill(document.getElementById("comparison"),
    el("thead", {}, el("tr", {}, el("th", {}, "Measure"), groups.map(heading), el("th", { class: "finding" }, "Do they differ?"))),
    el("tbody", {}, measures.map(row)));
}

/** Returns a function that draws the plots for a period, "weekly" or "cumulative". */
export function showPlots(result) {
  const charts = new Map(result.measures.filter(hasData).map((measure) => [measure, el("div", { class: "chart" })]));
  fill(document.getElementById("plots"), result.measures.map((measure) => card(measure, charts.get(measure))));
  return (period) => charts.forEach((chart, measure) => draw(chart, () => plot(result, measure, period)));
}

function card(measure, chart) {
  const titled = () => ({ ...chart.layout, title: { text: measure.title }, width: 760, height: 440, margin: { l: 16, r: 16, t: 72, b: 16 } });
  const save = () => downloadImage({ data: chart.data, layout: titled() }, measure.measure);
  return el("section", { class: "card stack tight trial-plot", id: measure.measure },
    el("div", { class: "row spread nowrap" },
      el("h2", {}, measure.title),
      chart && el("button", { type: "button", class: "button small", "aria-label": `Download ${measure.title} as a PNG image`, onclick: save }, icon("image"), "PNG")),
    el("p", { class: "small muted" }, measure.about),
    chart ?? el("div", { class: "empty" }, el("p", {}, measure.waiting)));
}

function plot({ groups, weeks }, measure, period) {
  const withBars = weeks.length <= MOST_WEEKS_WITH_BARS;
  const data = groups.flatMap(({ name }, place) => {
    const figures = measure.groups[place][period];
    const aside = withBars ? 0.08 * (place - (groups.length - 1) / 2) : 0; // so that bars do not cover each other
    const colour = token(`series-${place}`);
    const series = {
      name: plain(clipped(name, 30)),
      legendgroup: `${place}`,
      x: figures.map((_, week) => week + 1 + aside),
      y: figures.map((figure) => figure?.mean ?? null),
      mode: "lines+markers",
      line: { color: colour, width: 2 },
      marker: { symbol: SYMBOLS[place], size: withBars ? 7 : 4 },
      cliponaxis: false,
      text: figures.map((figure, week) => figure && hover(figure, measure, name, week, weeks[week])),
      hovertemplate: "%{text}<extra></extra>",
    };
    return withBars ? [{ ...series, error_y: bars(figures, colour) }] : [band(figures, colour, series.legendgroup), series];
  });
  const layout = {
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    xaxis: { title: { text: period === "weekly" ? "Week" : "Up to week" }, range: [0.5, weeks.length + 0.5], dtick: Math.ceil(weeks.length / 12), showgrid: false, zeroline: false },
    yaxis: { title: { text: `Share of ${measure.cases}` }, tickformat: ".1~%", rangemode: "tozero", autorangeoptions: { clipmin: 0, clipmax: 1.02 } },
  };
  return { data, layout };
}

function hover(figure, measure, name, week, begins) {
  const day = new Date(begins).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
  return `<b>${plain(name)}</b>, week ${week + 1} (from ${day})<br>${points(figure.mean)}% (${range(figure)})<br>${basis(figure, measure)}`;
}

const bars = (figures, color) => ({
  array: figures.map((figure) => figure && figure.high - figure.mean),
  arrayminus: figures.map((figure) => figure && figure.mean - figure.low),
  symmetric: false,
  color,
  thickness: 1,
  width: 3,
});

function band(figures, colour, legendgroup) {
  const edge = (end) => figures.flatMap((figure, week) => (figure ? [[week + 1, figure[end]]] : []));
  const outline = [...edge("high"), ...edge("low").reverse()];
  const [x, y] = [0, 1].map((axis) => outline.map((point) => point[axis]));
  return { x, y, legendgroup, mode: "none", fill: "toself", fillcolor: colour, opacity: 0.18, hoverinfo: "skip", showlegend: false };
}
