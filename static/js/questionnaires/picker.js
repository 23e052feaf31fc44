// Choosing a questionnaire's concepts, and their order.

import { get, ontologyApi } from "../api.js";
import { conceptSearch } from "../combobox.js";
import { count, el, fill, icon, pageData, plural, toast } from "../dom.js";
import { conceptTree } from "../tree.js";

/** Starts the picker, and returns a function that gives the chosen ids. */
export function conceptPicker() {
  const [list, search, clear] = ["chosen", "concept-search", "clear"].map((id) => document.getElementById(id));
  const adders = [...document.querySelectorAll("[data-take]")];
  const most = Number(list.dataset.most);
  let chosen = pageData("chosen-concepts");
  const has = (node) => chosen.some(({ concept }) => concept === node.concept);

  const tree = conceptTree(document.getElementById("concept-tree"), {
    multiple: true,
    followFocus: true,
    decorate: (node) =>
      el("input", { type: "checkbox", tabindex: -1, "aria-label": `Ask about ${node.label}`, checked: has(node),
        onchange: () => (has(node) ? remove(node) : add([named(node)])) }),
    onSelect: (_, nodes) => enableAdders(nodes),
  });
  const named = ({ concept, label }) => ({ concept, label });

  function enableAdders(nodes) {
    for (const button of adders) button.disabled = !nodes.some((node) => button.dataset.take === "self" || node.children);
  }
  function add(concepts) {
    const all = new Map([...chosen, ...concepts].map((one) => [one.concept, one]));
    if (all.size > most) toast(`That would make ${count(all.size)} concepts; the limit is ${count(most)}.`, "error");
    show(all.size > most ? chosen : [...all.values()]);
    list.scrollTop = list.scrollHeight;
  }
  const remove = (node) => show(chosen.filter(({ concept }) => concept !== node.concept));
  const move = (at, step) => show(chosen.toSpliced(at, 1).toSpliced(at + step, 0, chosen[at]));

  function row(one, at) {
    const tool = (name, symbol, disabled, act, next) =>
      el("button", { type: "button", class: `button quiet small ${symbol}`, "aria-label": `${name} ${one.label}`, disabled,
        onclick() {
          act();
          list.children[Math.min(next, chosen.length - 1)]?.querySelector(`.${symbol}`).focus();
        } }, icon(symbol));
    return el("li", {},
      el("span", { class: "clip grow", title: one.concept }, one.label, one.parent && el("span", { class: "help" }, ` in ${one.parent}`)),
      tool("Move up", "up", at === 0, () => move(at, -1), at - 1),
      tool("Move down", "down", at === chosen.length - 1, () => move(at, 1), at + 1),
      tool("Remove", "close", false, () => remove(one), at));
  }
  function show(concepts) {
    chosen = concepts;
    const hint = el("li", { class: "hint muted" }, "Search, tick concepts in the tree, or select a branch and add all that lies below it.");
    fill(list, chosen.length ? chosen.map(row) : hint);
    document.getElementById("chosen-count").textContent = `${plural(chosen.length, "concept")} chosen`;
    clear.hidden = !chosen.length;
    tree.redraw();
  }

  async function take(what) {
    if (what === "self") return add(tree.selection.map(named));
    const below = tree.selection.map(({ concept }) => get(`${ontologyApi}questionnaires/below/`, { concept, take: what }));
    add((await Promise.all(below)).flat());
  }
  for (const button of adders) {
    button.addEventListener("click", () => take(button.dataset.take).catch((error) => toast(error.message, "error")));
  }
  clear.addEventListener("click", () => show([]));
  conceptSearch(search, async (found) => {
    search.value = "";
    add([found]);
    await tree.reveal(found.concept);
    enableAdders(tree.selection);
  });
  show(chosen);
  return () => chosen.map(({ concept }) => concept);
}
