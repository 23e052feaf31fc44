// The time/interest graph. It is plain SVG: a chart library would be most of what a phone has to load.

import { fill } from "../dom.js";
import { dateInWords, dateOf, dayOf, levelInWords, periodOf } from "./periods.js";

const MARGIN = { left: 62, right: 6, top: 30, bottom: 36 };
const AXIS = [[1, "Very keen"], [0, "Neutral"], [-1, "Not at all"]];
const BAR_HEIGHT = 14;
const LINE_GAP = 2.5;
const SHORTEST_STROKE = 12;
const NEAR_PIXELS = 16;
const TICK_PIXELS = 58;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function scales(svg, { first, last }) {
  const { width, height } = svg.getBoundingClientRect();
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const daysPerPixel = (last - first) / (right - left);
  return {
    left, right, top, bottom, daysPerPixel,
    x: (day) => clamp(left + (day - first) / daysPerPixel, left, right),
    y: (level) => top + ((1 - level) / 2) * (bottom - top),
    day: (x) => clamp(first + (x - left) * daysPerPixel, first, last),
    level: (y) => Math.round(4 * clamp(1 - (2 * (y - top)) / (bottom - top), -1, 1)) / 4,
  };
}

/** The beginnings of months or years, as many as fit. */
function ticks({ today, first, last }, scale) {
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240].find((months) => months * 30 > TICK_PIXELS * scale.daysPerPixel) ?? 600;
  const found = [];
  for (let month = Math.floor((12 * Number(dateOf(today, first).slice(0, 4))) / step) * step; ; month += step) {
    const date = new Date(Date.UTC(Math.floor(month / 12), month % 12)).toISOString().slice(0, 10);
    const day = dayOf(today, date);
    if (day > last - 14 * scale.daysPerPixel) return found;
    if (day >= first) found.push([day, dateInWords(date, month % 12 ? { month: "short" } : { year: "numeric" })]);
  }
}

function frame(data, scale) {
  const { left, right, top, bottom, x, y } = scale;
  const [above, below] = [top - 12, bottom + 12];
  return [
    shape("rect", { class: "ahead", x: x(0), y: above, width: right - x(0), height: below - above, rx: 4 }),
    [1, 0.5, 0, -0.5, -1].map((level) => shape("line", { class: level ? "rule" : "rule zero", x1: left, x2: right, y1: y(level), y2: y(level) })),
    AXIS.map(([level, text]) => shape("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, text)),
    ticks(data, scale).map(([day, text]) => shape("text", { x: x(day), y: below + 16, "text-anchor": "middle" }, text)),
    shape("line", { class: "today", x1: x(0), x2: x(0), y1: above, y2: below }),
    shape("text", { class: "today", x: x(0), y: above - 6, "text-anchor": "middle" }, "Today"),
  ];
}

const barShape = ({ x, y }, first, last, level) =>
  ({ x: x(first), y: y(level) - BAR_HEIGHT / 2, width: Math.max(3, x(last + 1) - x(first)), height: BAR_HEIGHT, rx: BAR_HEIGHT / 2 });

/**
 * Makes `svg` a graph, and returns `show(data, chosen)`, where `chosen` is the concept being drawn, if any.
 * `onStroke` gets {level, start, end}. The stroke stays on the graph until the promise it returns has settled.
 */
export function interestGraph(svg, { colourOf, onStroke }) {
  let data = null;
  let chosen = null;
  let origin = null;
  const sketch = shape("g", { class: "sketch" });

  function paint() {
    if (!data) return;
    const scale = scales(svg, data);
    const look = (kind, concept) => ({ class: `${kind}${chosen && chosen !== concept ? " faint" : ""}`, color: colourOf(concept) });
    const lines = data.lines.map(({ concept, label, levels }, place) => {
      // Related topics are often level with each other. Their lines then run side by side.
      const shift = (at) => LINE_GAP * data.lines.slice(0, place).filter((other) => other.levels[at] === levels[at]).length;
      const points = levels.map((level, at) => `${scale.x(data.days[at])},${scale.y(level) + shift(at)}`).join(" ");
      return shape("polyline", { ...look("line", concept), points }, shape("title", {}, label));
    });
    const bars = data.bars.toReversed().flatMap(({ concept, label, level, start, end }) => {
      const [first, last] = [start, end].map((date) => dayOf(data.today, date));
      if (last < data.first || first > data.last) return [];
      return shape("rect", { ...look("bar", concept), ...barShape(scale, first, last, level) }, shape("title", {}, `${label}: ${levelInWords(level)}`));
    });
    sketch.setAttribute("color", chosen ? colourOf(chosen) : "var(--accent)");
    fill(svg, frame(data, scale), lines, bars, sketch);
  }

  function point({ clientX, clientY }) {
    const { left, top } = svg.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** Shows and returns the bar from the stroke's origin to this event, or null while it is too short. */
  function follow(event) {
    const [scale, { x }] = [scales(svg, data), point(event)];
    fill(sketch);
    if (Math.abs(x - origin.x) < SHORTEST_STROKE) return null;
    const level = scale.level(origin.y);
    const [first, last] = periodOf(scale.day(origin.x), scale.day(x), NEAR_PIXELS * scale.daysPerPixel);
    const [start, end] = [first, last].map((day) => dateOf(data.today, day));
    const place = { x: scale.right, y: scale.y(level) + (level > 0.5 ? 26 : -16), "text-anchor": "end" };
    fill(sketch, shape("rect", { class: "bar", ...barShape(scale, first, last, level) }), shape("text", place, `${levelInWords(level)} until ${dateInWords(end)}`));
    return { level, start, end };
  }

  svg.addEventListener("pointerdown", (event) => {
    if (!data || event.button || !event.isPrimary) return;
    origin = point(event);
    svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", (event) => origin && event.isPrimary && follow(event));
  svg.addEventListener("pointercancel", () => {
    origin = null;
    fill(sketch);
  });
  svg.addEventListener("pointerup", async (event) => {
    const stroke = origin && follow(event);
    origin = null;
    if (stroke) await onStroke(stroke).finally(() => fill(sketch));
  });
  new ResizeObserver(paint).observe(svg);

  return (newData, concept) => {
    [data, chosen] = [newData, concept];
    paint();
  };
}
