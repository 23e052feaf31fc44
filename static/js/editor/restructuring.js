// Edits that change the hierarchy, and so people's profiles. Each is previewed first, and takes one node or many.

import { el } from "../dom.js";
import { previewDialog } from "./dialog.js";
import { conceptPicker, field, named } from "./parts.js";

const distinct = (nodes) => [...new Map(nodes.map((node) => [node.concept, node])).values()];

/** Radio buttons as one control. `choices` maps each value to its text. */
function choice(label, choices, chosen) {
  const element = el("div", { class: "segmented", role: "radiogroup", "aria-label": label },
    Object.entries(choices).map(([value, text]) =>
      el("label", {}, el("input", { type: "radio", name: "choice", value, checked: value === chosen }), text)));
  return { element, value: () => element.querySelector(":checked").value };
}

/** A preview dialog in which a second concept is chosen. `operations` and `focus` get its id, or undefined. */
function targetDialog(nodes, { question, help, target, mode, operations, focus, ...options }) {
  const input = el("input", { placeholder: "Search labels, synonyms and ids", value: target?.label });
  const picker = field(question, el("div", { class: "combobox" }, input), help);
  input.setAttribute("aria-label", question);
  const { confirm, update } = previewDialog({
    ...options,
    controls: el("div", { class: "stack tight" }, mode && el("div", {}, mode.element), picker),
    operations: () => operations(target?.concept),
    focus: () => focus(target?.concept),
  });
  conceptPicker(input, async (found) => {
    [target, input.value] = [found, found.label];
    await update();
    confirm.focus();
  }, { except: nodes.map((node) => node.concept) });
  input.addEventListener("input", () => {
    if (!target) return;
    target = undefined;
    update();
  });
  picker.querySelector("ul").addEventListener("click", (event) => event.preventDefault());
  if (!target && mode?.value() !== "top") input.focus();
  return { confirm, update, picker };
}

/** `how` is "move", "link" (add a parent) or "top". */
export function move(nodes, { target, how = "move" } = {}) {
  const mode = choice("Kind of change", { move: "Move", link: "Add a parent", top: "Move to the top" }, how);
  const operations = (to) => {
    if (mode.value() === "top") to = null;
    if (to === undefined) return [];
    if (mode.value() === "link") return distinct(nodes).map(({ concept }) => ({ op: "link", concept, parent: to }));
    return nodes.map(({ concept, parent }) => ({ op: "move", concept, from: parent || null, to }));
  };
  const { confirm, update, picker } = targetDialog(nodes, {
    title: `Place ${named(nodes)}`,
    question: "New parent",
    help: "A move leaves the present parent. Adding a parent keeps it.",
    waiting: "Choose the new parent to see what would change.",
    focus: (to) => ({ concept: nodes[0].concept, parent: mode.value() === "top" ? undefined : to }),
    target, mode, operations,
  });
  const showMode = () => {
    confirm.textContent = mode.value() === "link" ? "Add parent" : "Move";
    picker.hidden = mode.value() === "top";
  };
  showMode();
  mode.element.addEventListener("change", () => update(showMode()));
}

export function unlink(nodes) {
  previewDialog({
    title: `Unlink ${named(nodes)} from ${nodes.length === 1 ? "a parent" : "their parents"}`,
    action: "Unlink",
    operations: () => nodes.filter(({ parent }) => parent).map(({ concept, parent }) => ({ op: "unlink", concept, parent })),
    waiting: "They are at the top, and have no parent to leave.",
    focus: () => ({ concept: nodes[0].concept }),
  });
}

export function merge(nodes, { target } = {}) {
  const all = distinct(nodes);
  targetDialog(all.length === 1 ? all : [], {
    title: `Merge ${named(all)}`,
    action: "Merge",
    question: "Into",
    help: "That concept stays, and gains the parents, children, names and feedback. Old ids keep working.",
    waiting: "Choose the concept that stays to see what would change.",
    operations: (into) => all.filter(({ concept }) => into && concept !== into).map(({ concept }) => ({ op: "merge", concept, into })),
    focus: (concept) => ({ concept }),
    target,
  });
}

export function deprecate(nodes) {
  targetDialog(nodes, {
    title: `Deprecate ${named(distinct(nodes))}`,
    action: "Deprecate",
    question: "Replacement (optional)",
    help: "A deprecated concept stays in exports but leaves profiles. Its feedback goes to the replacement, if there is one.",
    operations: (replacement) => distinct(nodes).map(({ concept }) => ({ op: "deprecate", concept, replaced_by: replacement })),
    focus: () => ({ concept: nodes[0].concept }),
  });
}

export function remove(nodes) {
  const mode = choice("What happens to children", { keep: "Children go to the parents", branch: "Remove the whole branch" }, "keep");
  // The deepest go first, since a branch would take a selected descendant with it.
  const deepestFirst = distinct(nodes).sort((a, b) => (b.depth ?? 0) - (a.depth ?? 0));
  const { update } = previewDialog({
    title: `Remove ${named(deepestFirst)}`,
    action: "Remove",
    controls: el("div", { class: "stack tight" },
      nodes.some((node) => node.children) && el("div", {}, mode.element),
      el("p", { class: "help" }, "Feedback on a removed concept stops counting, but is kept. Undo brings all of it back.")),
    operations: () => deepestFirst.map(({ concept }) => ({ op: "remove", concept, branch: mode.value() === "branch" })),
    focus: () => ({ concept: deepestFirst.at(-1).parent }),
  });
  mode.element.addEventListener("change", () => update());
}
