// Type-ahead pickers.

import { get, oneAtATime, ontologyApi } from "./api.js";
import { el, fill } from "./dom.js";

let made = 0;

/**
 * Makes a picker of an input whose parent has the class "combobox".
 * `find(text)` resolves to options with `label` and optionally `hint`; `onPick(option)` gets the chosen one.
 */
export function combobox(input, { find, onPick, openOnFocus = false }) {
  const list = el("ul", { class: "menu-list", role: "listbox", id: `options-${++made}`, hidden: true });
  let options = [];
  let active = 0;
  input.after(list);
  const attributes = { role: "combobox", autocomplete: "off", "aria-controls": list.id, "aria-expanded": false };
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  list.setAttribute("aria-label", "Matches");

  function setOpen(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
    if (!open) input.removeAttribute("aria-activedescendant");
  }
  function activate(position) {
    if (!options.length) return;
    active = (position + options.length) % options.length;
    [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }
  function pick(option) {
    setOpen(false);
    onPick(option);
  }
  const row = (option, at) =>
    el("li", { role: "option", id: `${list.id}-${at}`, onclick: () => pick(option) },
      el("span", { class: "clip" }, option.label),
      option.hint && el("span", { class: "help clip grow number" }, option.hint));

  let lookup = Promise.resolve();
  const look = oneAtATime(async (text) => {
    const wanted = Boolean(text) || openOnFocus;
    options = wanted ? await find(text) : [];
    const nothing = el("li", { class: "muted", role: "option", "aria-disabled": "true" }, "Nothing matches.");
    fill(list, options.length ? options.map(row) : nothing);
    setOpen(wanted && document.activeElement === input);
    activate(0);
  });
  const lookAtAll = () => {
    input.select();
    lookup = look("");
  };

  input.addEventListener("input", () => (lookup = look(input.value.trim())));
  if (openOnFocus) input.addEventListener("focus", lookAtAll);
  if (openOnFocus) input.addEventListener("click", () => list.hidden && lookAtAll());
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === "Enter" || (event.key === "Escape" && !list.hidden)) event.preventDefault();
    if (step) activate(active + step);
    if (event.key === "Escape") setOpen(false);
    if (event.key !== "Enter") return;
    await lookup;
    if (!list.hidden && options[active]) pick(options[active]);
  });
}

/** A picker of concepts. `onPick` gets {concept, label, parent}; `query()` may add parameters. */
export function conceptSearch(input, onPick, query = () => ({})) {
  combobox(input, {
    onPick,
    async find(text) {
      const { concepts } = await get(`${ontologyApi}concepts/`, { q: text, ...query() });
      return concepts.map((concept) => ({ ...concept, hint: concept.parent && `in ${concept.parent}` }));
    },
  });
}
