// What the draft makes relevant, and what becomes of the feedback.

import { byId, count, el, fill, short } from "../dom.js";

// The name of each fate, and whether it is listed even when no event has it.
const FATES = {
  effective: ["Counts towards profiles", true],
  outside: ["Outside the context", true],
  surface: ["On a surface concept itself, where it does not count", true],
  unweighted: ["An action with no weight, or weight 0"],
  untagged: ["On an item with no concept"],
  withdrawn: ["On a removed or deprecated concept"],
};

const stat = (name, ...value) => el("div", {}, el("dt", {}, name), el("dd", {}, value));

/** Never rounds to all or nothing. */
function percent(part, whole) {
  const rounded = Math.round((100 * part) / whole);
  if (rounded === 0 && part > 0) return "< 1%";
  return rounded === 100 && part < whole ? "> 99%" : `${rounded}%`;
}

export function paintGeometry({ geometry }) {
  fill(byId("geometry"),
    stat("Relevant concepts", count(geometry.relevant), el("small", {}, ` of ${count(geometry.concepts)}`)),
    stat("Levels deep", count(geometry.deepest)),
    stat("Default c", short(geometry.default_c)));
}

export function paintFates({ feedback }) {
  if (!feedback.total) return fill(byId("fates"), el("p", { class: "muted" }, "There is no feedback yet. In Explore you can try some out."));
  const listed = Object.entries(FATES).filter(([fate, [, always]]) => always || feedback[fate]);
  fill(byId("fates"),
    el("div", { class: "fate-bar", "aria-hidden": "true" },
      listed.map(([fate]) => feedback[fate] > 0 && el("i", { "data-fate": fate, style: `flex: ${feedback[fate]}` }))),
    listed.map(([fate, [name]]) => el("div", { class: feedback[fate] ? "fate" : "fate none", id: `fate-${fate}` },
      el("i", { "data-fate": fate }), el("span", {}, name),
      el("span", { class: "number" }, count(feedback[fate])),
      el("span", { class: "number muted" }, percent(feedback[fate], feedback.total)))));
}
