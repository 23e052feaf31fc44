// The selected concept's explanation, and trying feedback out on it.

import { el, fill, icon, patch, short } from "../dom.js";
import { zoomInto } from "./chart.js";
import { reveal, state, update } from "./state.js";

const [panel, tried] = ["why", "tried"].map((id) => document.getElementById(id));
const KINDS = { own: "Own feedback", declared: "Declared by the person", crowd: "What the crowd suggests" };
const COLUMN_HELP = {
  Source: "A concept with feedback",
  Feedback: "The strength of the feedback on the source",
  Distance: "The length of the path from the source. Less interest arrives from further away.",
  Adds: "What the source adds to this concept's interest",
};

export function paintWhy(answer) {
  const { why } = answer;
  if (!why) return fill(panel, el("p", { class: "muted" }, "Click a concept to see where its interest comes from."));
  const focused = panel.contains(document.activeElement) && document.activeElement.id;
  patch(panel, heading(answer), why.sources.length || why.others.length ? table(answer) : el("p", { class: "muted" }, silence(answer)));
  if (focused) document.getElementById(focused)?.focus();
}

function heading({ why, weights, trail }) {
  const pretend = (action) => update({ try: [...state.getAll("try"), `${action}=${why.concept}`], selected: why.concept });
  const button = (action, text) => el("button", { id: `try-${action}`, class: "button small", onclick: () => pretend(action) }, text);
  const canZoom = why.children > 0 && why.concept !== trail.at(-1).concept;
  const onchange = ({ target }) => {
    pretend(target.value);
    target.value = "";
  };
  return el("div", { class: "row nowrap", "data-concept": why.concept },
    el("h2", { class: "clip", title: why.concept }, `Why ${why.label}?`),
    why.level !== null && el("span", { class: "badge" }, why.level ? `level ${why.level}` : "surface"),
    why.spread != null && el("span", { class: "badge", title: "Nine times in ten, the true value lies within this range" }, `± ${short(why.spread)}`),
    canZoom && el("button", { id: "zoom", class: "button quiet small", onclick: () => zoomInto(why.concept) }, icon("zoom"), "Zoom"),
    el("span", { class: "grow help clip" }, why.taken_from && `Strongest in its branch: ${why.taken_from.label}`),
    why.level !== null && [
      el("span", { class: "help number" }, "Try out"),
      button("like", "Like"),
      button("dislike", "Dislike"),
      el("select", { id: "try-other", "aria-label": "Try another action", onchange },
        el("option", { value: "" }, "Other…"), Object.keys(weights).map((action) => el("option", { value: action }, action))),
    ]);
}

function silence({ why, sources, parameters }) {
  if (why.level === null) return "This concept is outside the context, so it neither senses nor receives interest.";
  if (!sources) return "There is no feedback yet. Press Like to watch interest spread from here.";
  const onSurface = why.level === 0 && parameters.model === "anisotropic" ? " Feedback on a surface concept is not sensed." : "";
  return `No feedback reaches this concept under these settings.${onSurface}`;
}

function table({ why, parameters }) {
  const whole = [...why.sources, ...why.others].reduce((sum, { amount }) => sum + Math.abs(amount), 0) || 1;
  const number = (text) => el("td", { class: "number" }, text);
  const share = ({ amount }) => [
    number(short(amount)),
    el("td", {}, el("span", { class: `share ${amount < 0 ? "negative" : ""}`, style: `width: ${(100 * Math.abs(amount)) / whole}%` })),
    number(`${Math.round((100 * Math.abs(amount)) / whole)}%`),
  ];
  const sourceRow = (source) =>
    el("tr", {},
      el("td", { title: source.label }, source.concept ? el("button", { class: "link", value: source.concept, onclick: () => reveal(source.concept) }, source.label) : "Everyone"),
      el("td", { class: "muted", title: source.path.join(" → ") }, KINDS[source.kind] ?? way(source.path)),
      number(source.concept && short(source.feedback)), number(source.kind === "propagated" && source.distance !== null && short(source.distance)), share(source));
  const columns = [["Source", "22%"], ["Path"], ["Feedback", "72px"], [parameters.model === "decay" ? "Steps" : "Distance", "68px"], ["Adds", "88px"]];
  return el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Sources" }, el("table", { class: "table" },
    el("thead", {}, el("tr", {},
      columns.map(([text, width], at) => el("th", { class: at > 1 && "number", title: COLUMN_HELP[text], style: width && `width: ${width}` }, text)),
      el("th", { colspan: 2, class: "number", style: "width: 108px" }, "Share"))),
    el("tbody", {}, why.sources.map(sourceRow),
      why.others.map((other) => el("tr", {}, el("td", { colspan: 4, class: "muted" }, other.text), share(other)))),
    el("tfoot", {}, el("tr", {}, el("td", { colspan: 4 }, "Value shown"), number(short(why.value)), el("td", { colspan: 2 })))));
}

/** The concepts between a source and its target, which the row and the heading name already. */
function way(path) {
  const between = path.slice(1, -1);
  if (!between.length) return "Directly linked";
  return `via ${(between.length > 4 ? [...between.slice(0, 2), "…", between.at(-1)] : between).join(" → ")}`;
}

export function paintTried({ pretended }) {
  const without = (position) => update({ try: state.getAll("try").filter((_, at) => at !== position) });
  tried.hidden = !pretended.length;
  fill(tried,
    el("span", { class: "help" }, "Pretending, nothing is stored:"),
    pretended.map(({ action, label }, at) =>
      el("button", { class: "badge accent", title: "Take this back", onclick: () => without(at) }, `${action} ${label}`, icon("close"))),
    pretended.length > 1 && el("button", { class: "link small", onclick: () => update({ try: null }) }, "Clear"));
}
