// The list of items to work through, with its filters, pages and keys.

import { get, oneAtATime } from "../api.js";
import { byId, count, el, fill, icon } from "../dom.js";
import { state, update, watch } from "../controls.js";
import { itemRow } from "./rows.js";
import { api, mayEdit } from "./shared.js";

const PAGE = 20;
const VIEWS = {
  queue: {
    keys: [["1 2 3", "choose"], ["/", "another concept"], ["u", "undo"]],
    empty: ["Nothing to check", "Every item has a concept that a person gave it. New items without one appear here."],
  },
  proposals: {
    keys: [["a", "accept"], ["r", "refuse"]],
    empty: ["No proposal is waiting", "When a participant corrects an item's concept, it waits here for a curator."],
  },
  corrections: {
    keys: [["/", "another concept"], ["u", "take back"]],
    empty: ["No corrections yet", "Choose a concept for one of the least certain items, and it becomes an example."],
  },
};
const list = byId("items");
const currentView = () => (Object.hasOwn(VIEWS, state.get("view")) ? state.get("view") : "queue");
const currentOffset = () => Math.max(0, parseInt(state.get("offset")) || 0);
const nothing = (title, text) => el("li", { class: "empty" }, icon("check"), el("h2", {}, title), el("p", {}, text));

async function load() {
  const [view, offset] = [currentView(), currentOffset()];
  const filters = view === "queue" ? { concept: state.get("concept"), q: state.get("q") } : {};
  const hadFocus = list.contains(document.activeElement) || byId("paging").contains(document.activeElement);
  showControls(view, filters.concept);
  const page = await get(`${api}${view}/`, { limit: PAGE, offset, ...filters });
  if (!page.items.length && offset) return update({ offset: null });
  const empty = filters.concept || filters.q ? ["No item matches", "Clear the filter to see the others."] : VIEWS[view].empty;
  fill(list, page.items.length ? page.items.map((item) => itemRow(item, view)) : nothing(...empty));
  showControls(view, filters.concept && (page.items[0]?.choices[0]?.label ?? filters.concept));
  byId("keys").hidden = !mayEdit || !page.items.length;
  showPaging(offset, page);
  if (hadFocus) list.firstElementChild.focus();
}
const reload = oneAtATime(load, (error) => fill(list, el("li", { class: "notice error" }, error.message)));

function showControls(view, conceptLabel) {
  byId("views").querySelector(`[value=${view}]`).checked = true;
  byId("filters").hidden = view !== "queue";
  fill(byId("concept-filter"), conceptLabel, icon("close")).hidden = !conceptLabel;
  const keys = [["j k", "move"], ...VIEWS[view].keys, ["n", "next page"]];
  fill(byId("keys"), keys.map(([key, action]) => [el("kbd", {}, key), ` ${action}\u2003`]));
}

function showPaging(offset, { items, count: total }) {
  const go = (to) => update({ offset: to > 0 ? to : null });
  // Answered items have left the list, so the next page starts that much earlier.
  const left = () => (currentView() === "corrections" ? 0 : list.querySelectorAll(".settled").length);
  const isLast = offset + items.length >= total;
  fill(byId("paging"), total > 0 && [
    el("span", { class: "help" }, `${count(offset + 1)}–${count(offset + items.length)} of ${count(total)}`),
    el("span", { class: "row" },
      el("button", { class: "button small", disabled: !offset, onclick: () => go(offset - PAGE) }, "Previous"),
      el("button", { id: "next", class: "button small", disabled: isLast, onclick: () => go(offset + PAGE - left()) }, "Next")),
  ]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || event.target.closest("dialog")) return;
  const row = event.target.closest("#items > li");
  if (event.target.matches("input:not([type=radio]), select, textarea")) return void (event.key === "Escape" && row?.focus());
  const step = { j: "next", k: "previous", ...(row && { ArrowDown: "next", ArrowUp: "previous" }) }[event.key];
  const control = event.key === "n" ? byId("next") : [...(row?.querySelectorAll("[data-key]") ?? [])].find((one) => one.dataset.key === event.key);
  if (!step && !control) return;
  event.preventDefault();
  if (step) (row ? row[`${step}ElementSibling`] : list.firstElementChild)?.focus();
  else if (control.matches("input")) control.focus();
  else if (!event.repeat) control.click();
}

/** Shows the newest guesses, unless the curator is at work in the list. */
export function refreshList() {
  if (!list.contains(document.activeElement) && !list.querySelector(".settled")) reload();
}

byId("views").addEventListener("change", ({ target }) => update({ view: target.value === "queue" ? null : target.value, offset: null }));
byId("concept-filter").addEventListener("click", () => update({ concept: null, offset: null }));
document.addEventListener("keydown", onKey);
watch(reload);
