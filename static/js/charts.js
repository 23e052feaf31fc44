// Plotly in the site's colours. A page that opens with a chart includes "core/plotly.html" in its head.

import { byId, el } from "./dom.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true, doubleClick: "reset" };
const SERIES = 8;
const colours = new Map();
const repaints = new Map();
let loading;

const loadScript = (src) => new Promise((onload, reject) =>
  document.head.append(el("script", { src, onload, onerror: () => reject(new Error("The charts could not be loaded. Reload the page.")) })));

/** Plotly measures text, so it needs the font too. */
const loadPlotly = () => (loading ??= Promise.all([loadScript(new URL("../plotly/plotly.min.js", import.meta.url)), document.fonts.ready]));

// It takes a third of a second to start, so the page first shows itself and asks for its numbers.
if (byId("plotly")) requestAnimationFrame(() => setTimeout(loadPlotly));

/** A colour token of obum.css, such as "accent", in the current theme. */
export function token(name) {
  if (!colours.has(name)) {
    const probe = document.body.appendChild(el("i", { style: `color: var(--${name})` }));
    colours.set(name, getComputedStyle(probe).color);
    probe.remove();
  }
  return colours.get(name);
}

const scaleOf = (...names) => names.map((name, at) => [at / (names.length - 1), token(name)]);
export const divergingScale = () => scaleOf("cold", "cool", "neutral", "warm", "hot");
export const sequentialScale = () => scaleOf("neutral", "warm", "hot");

/** Plotly reads markup in labels and hover text, so users' text goes through here. */
export const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function template() {
  const axis = { gridcolor: token("line"), linecolor: token("line"), zerolinecolor: token("line-strong"), automargin: true, title: { standoff: 8 } };
  const family = getComputedStyle(document.body).fontFamily;
  return {
    layout: {
      font: { family, size: 12, color: token("muted") },
      paper_bgcolor: token("surface"),
      plot_bgcolor: token("surface"),
      colorway: Array.from({ length: SERIES }, (_, at) => token(`series-${at}`)),
      margin: { l: 8, r: 8, t: 8, b: 8 },
      hoverlabel: { bgcolor: token("surface"), bordercolor: token("line-strong"), align: "left", font: { family, color: token("text") } },
      xaxis: axis,
      yaxis: axis,
    },
  };
}

/** Draws `build()`, which gives {data, layout, config}, and again whenever the theme changes. */
export async function draw(element, build) {
  await loadPlotly();
  const paint = () => {
    const { data, layout = {}, config = {} } = build();
    return Plotly.react(element, data, { template: template(), ...layout }, { ...CONFIG, ...config });
  };
  repaints.set(element, paint);
  return paint();
}

export const downloadImage = (element, filename) => element.data && Plotly.downloadImage(element, { format: "png", filename, scale: 2 });

document.addEventListener("theme-changed", () => {
  colours.clear();
  for (const [element, paint] of repaints) element.isConnected ? paint() : repaints.delete(element);
});
