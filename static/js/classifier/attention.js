// The cards of concepts that need a curator's attention.

import { byId, count, el, fill } from "../dom.js";
import { update } from "../controls.js";
import { percent, place } from "./shared.js";

const FEW = 5;
const unfolded = new Set();

function name(concept) {
  const onclick = () => update({ view: null, offset: null, q: null, concept: concept.concept });
  return el("button", { class: "link", title: `Show the items guessed as ${place(concept)}`, onclick }, concept.label);
}

const line = (concept, note, figure) =>
  el("li", {}, el("div", {}, name(concept), note ? el("div", { class: "help" }, note) : null), el("span", { class: "number muted" }, figure));

function card(title, help, lines, nothing) {
  const section = el("section", { class: "card stack tight attention" });
  function toggle() {
    unfolded.delete(title) || unfolded.add(title);
    draw();
    section.lastElementChild.focus();
  }
  const draw = () =>
    fill(section,
      el("div", {}, el("h2", {}, title), el("p", { class: "help" }, lines.length ? help : nothing)),
      lines.length > 0 && el("ul", { class: "plain" }, unfolded.has(title) ? lines : lines.slice(0, FEW)),
      lines.length > FEW && el("button", { class: "link small", onclick: toggle }, el("span", { class: "muted" }, unfolded.has(title) ? "Show fewer" : `Show ${lines.length - FEW} more`)));
  return draw();
}

export function showAttention({ validation, corrected, short, short_count, enough_examples }) {
  const untrained = "This shows once the classifier is trained.";
  const correctedLine = (row) =>
    line(row, `mostly to ${row.instead.label}${row.by_participants ? `; ${count(row.by_participants)} by participants` : ""}`, count(row.corrections));
  fill(byId("attention"),
    card("Often corrected", "Concepts that people take off items.", corrected.map(correctedLine), "Nobody has corrected a concept yet."),
    card("Confused", "Held-out examples that were taken for another concept.",
      (validation?.confusions ?? []).map((row) => line(row, `taken for ${row.taken_for.label === row.label ? place(row.taken_for) : row.taken_for.label}`, `${count(row.count)} of ${count(row.examples)}`)),
      validation ? "No held-out example was taken for another concept." : untrained),
    card("Short of examples", `${count(short_count)} with fewer than ${enough_examples}. One with none is never assigned.`,
      short.map((row) => line(row, row.parent && `in ${row.parent}`, row.examples || "none")), `Every concept has at least ${enough_examples}.`),
    card("Hardest to recognise", "The share of held-out examples that were classified rightly.",
      (validation?.hardest ?? []).map((row) => line(row, null, `${percent(row.right / row.examples)} of ${count(row.examples)}`)),
      validation ? "Every held-out example was recognised." : untrained));
}
