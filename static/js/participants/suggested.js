// The list of suggestions, on the first page and beside the graph.

import { get, oneAtATime } from "../api.js";
import { el, fill } from "../dom.js";
import { card, nothing } from "./cards.js";
import { own } from "./own.js";

/** Returns a function that loads the list afresh and marks what is new in it. */
export function suggestedList(list, { count, onVerdict, onLoad = () => {} }) {
  let before = null;
  return oneAtATime(async () => {
    list.setAttribute("aria-busy", true);
    const answer = await get(`${own}suggestions/`, { count }).finally(() => list.removeAttribute("aria-busy"));
    const cards = answer.items.map((item) => {
      const shown = card(item, onVerdict);
      if (before && !before.has(item.id)) shown.firstChild.prepend(el("span", { class: "badge success" }, "New"));
      return shown;
    });
    before = new Set(answer.items.map((item) => item.id));
    fill(list, cards.length ? cards : nothing("There is nothing to suggest just now. Search for something you like, or come back later."));
    onLoad(answer);
  }, (error) => fill(list, nothing(`${error.message} Reload the page to try again.`)));
}
