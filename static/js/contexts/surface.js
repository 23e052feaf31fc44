// Choosing the surface, by search and in the tree.

import { conceptSearch } from "../combobox.js";
import { byId, el, fill, icon, plural, toast } from "../dom.js";
import { conceptTree } from "../tree.js";
import { announce, changed, draft, events, page } from "./draft.js";

const FEW_ROWS = 5; // a tree that starts with no more is opened one level further
const [search, list, treeElement] = ["surface-search", "surface-list", "surface-tree"].map(byId);
const known = new Map(); // concept id: what the tree, the search or the last preview said of it
const rows = new Map(); // kept between previews, so that typing in one is not interrupted
let levels = new Map();

const tree = conceptTree(treeElement, {
  label: "Hierarchy",
  onSelect: (node) => node && (draft.surface.has(node.concept) ? remove(node.concept) : add(node)),
  decorate({ concept }, row) {
    const [level, isChosen] = [levels.get(concept), draft.surface.has(concept)];
    if (level === undefined) queueMicrotask(() => announce("unmarked"));
    row.classList.toggle("on-surface", isChosen);
    row.classList.toggle("outside", level < 0 && !isChosen);
    if (isChosen) return el("span", { class: "badge accent" }, icon("check"), "surface");
    return level >= 0 && el("span", { class: "help" }, level ? `level ${level}` : "top");
  },
});
const reveal = (concept) => tree.reveal(concept).catch((error) => toast(error.message, "error"));
tree.ready.then(async () => {
  if (draft.surface.size) return reveal([...draft.surface.keys()][0]);
  const { rows: top } = tree.outline;
  if (top.length <= FEW_ROWS) for (const { place } of top) await tree.toggle(place, true);
});

conceptSearch(search, (found) => {
  search.value = "";
  add(found);
  reveal(found.concept);
});

function add({ concept, label }) {
  if (draft.surface.has(concept)) return;
  known.set(concept, { label });
  draft.surface.set(concept, 0);
  paintList();
  changed();
}

function remove(concept) {
  draft.surface.delete(concept);
  paintList();
  changed();
}

function rowFor(concept) {
  const limit = page.specificity_limit;
  const oninput = ({ target }) => {
    if (!target.validity.valid) return;
    draft.surface.set(concept, target.valueAsNumber);
    changed();
  };
  return el("li", { class: "surface-row" },
    el("div", { class: "grow" },
      el("button", { type: "button", class: "link clip", title: concept, onclick: () => reveal(concept) }),
      el("p", { class: "help" })),
    el("span", { class: "badge warning", hidden: true }, "island"),
    el("input", { type: "number", min: -limit, max: limit, required: true, value: draft.surface.get(concept), oninput }),
    el("button", { type: "button", class: "button quiet", onclick: () => remove(concept) }, icon("close")));
}

function describe(row, concept) {
  const { label = concept, parent, below, island } = known.get(concept) ?? {};
  const facts = [parent && `in ${parent}`, below != null && `${plural(below, "concept")} below`];
  row.querySelector(".link").textContent = label;
  row.querySelector(".help").textContent = facts.filter(Boolean).join(", ");
  row.querySelector(".badge").hidden = !island;
  row.querySelector("input").ariaLabel = `Specificity of ${label}`;
  row.lastChild.ariaLabel = `Take ${label} off the surface`;
}

const chosen = el("ul", { class: "plain surface-rows" });
const heading = el("div", { class: "row spread" }, el("h3", {}, "On the surface"), el("span", { class: "help" }, "Specificity"));
const meaning = el("p", { class: "help" }, "Each step up in specificity makes the links below a concept c times shorter, so interest spreads further there.");
const islands = el("p", { class: "notice warning", hidden: true });
const nothing = el("div", {}, el("h3", {}, "The whole hierarchy is relevant"),
  el("p", { class: "muted" }, "No surface concept is chosen. Pick one or more to narrow this context."));
fill(list, nothing, heading, chosen, meaning, islands);

function paintList() {
  for (const [concept, row] of rows) {
    if (!draft.surface.has(concept) && rows.delete(concept)) row.remove();
  }
  for (const concept of draft.surface.keys()) {
    if (!rows.has(concept)) rows.set(concept, chosen.appendChild(rowFor(concept)));
    describe(rows.get(concept), concept);
  }
  nothing.hidden = rows.size > 0;
  for (const part of [heading, chosen, meaning]) part.hidden = !rows.size;
  const cutOff = [...rows.keys()].map((concept) => known.get(concept)).filter((one) => one?.island).map(({ label }) => `“${label}”`);
  islands.hidden = !cutOff.length;
  islands.textContent = `${new Intl.ListFormat("en").format(cutOff)} ${cutOff.length > 1 ? "lie" : "lies"} below another surface concept. `
    + "A surface concept is cut off from its parents, so it forms an island that shares no interest with them.";
  tree.redraw();
}

/** The concepts whose rows are drawn. */
export const conceptsInView = () => [...treeElement.querySelectorAll("[data-concept]")].map((row) => row.dataset.concept);

/** Shows a preview that was asked for with `concepts`. */
export function paintSurface(preview, concepts) {
  const relevant = new Map(Object.entries(preview.levels));
  levels = new Map(concepts.map((concept) => [concept, relevant.get(concept) ?? -1]));
  for (const one of preview.surface) known.set(one.concept, one);
  paintList();
}

events.addEventListener("reset", () => {
  rows.clear();
  fill(chosen);
  paintList();
});
paintList();
