// The top list or, in the difference view, the concepts that move in it.

import { count, el, fill, patch, short } from "../dom.js";
import { palette } from "./colour.js";
import { reveal, update } from "./state.js";

const [list, title, levels] = ["list", "list-title", "level"].map((id) => document.getElementById(id));
const LEVELS_OFFERED = 40;
let inView = [];

const open = (concept) => (inView.some((cell) => !cell.folded && cell.concept === concept) ? update({ selected: concept }) : reveal(concept));

export function paintList({ top, movers, cells, why, reach, largest }, query) {
  const paint = palette();
  inView = cells;
  const row = ({ concept, label, direct }, colour, figure) =>
    el("button", { title: label, value: concept, "aria-pressed": String(concept === why?.concept), onclick: () => open(concept) },
      el("span", { class: "swatch", style: `background: ${paint(colour).fill}` }),
      el("span", { class: "clip" }, label, direct && el("span", { class: "muted", title: "has feedback" }, " •")),
      el("span", { class: "number muted" }, figure));
  const moved = (heading, entries, colour) => entries.length > 0 && [
    el("div", { class: "eyebrow" }, heading),
    entries.map((entry) => row(entry, colour, `${count(entry.before)} → ${count(entry.after)}`)),
  ];
  const valued = top.filter((entry) => entry.value !== 0);
  const rows = movers
    ? [moved("Gain most rank", movers.gains, 1), moved("Lose most rank", movers.losses, -1)].filter(Boolean)
    : valued.map((entry) => row(entry, entry.value / (query.get("level") ? Math.abs(valued[0].value) : largest), short(entry.value)));
  const hadFocus = list.contains(document.activeElement);
  patch(list, rows.length ? rows : el("p", { class: "help" }, movers ? "No concept near the top changes rank." : "No interest here yet."));
  if (hadFocus) list.querySelector('[aria-pressed="true"]')?.focus();
  title.textContent = movers ? "Rank changes" : "Top interests";
  offerLevels(Math.min(reach.deepest, LEVELS_OFFERED), query.get("level") ?? "");
}

function offerLevels(deepest, chosen) {
  const options = [["", "All levels"], ["leaves", "Leaves"], ["new", "No feedback yet"]];
  for (let level = 1; level <= deepest; level++) options.push([level, `Level ${level}`]);
  if (levels.length !== options.length) fill(levels, options.map(([value, text]) => el("option", { value }, text)));
  levels.value = chosen;
}
