// The searchable list of people.

import { withQuery } from "../api.js";
import { byId, count, el, fill, short } from "../dom.js";
import { pager, panel } from "./parts.js";
import { pick, state, update, watch } from "../controls.js";

const PAGE = 25;
const ATTRIBUTES_SHOWN = 5;
const pages = byId("directory").dataset;
const search = byId("search");

function row({ person, attributes, events, interests }) {
  const link = (page, more) => withQuery(page, { person, ...pick("context"), ...more });
  const described = Object.entries(attributes).filter(([, value]) => value);
  const interest = ({ concept, label, interest: value }) =>
    el("a", { class: "badge accent clip", href: link(pages.explore, { selected: concept }), title: `${label}: ${short(value)}` }, label);
  return el("tr", {},
    el("td", {}, el("a", { href: link(pages.person) }, person)),
    el("td", {}, el("div", { class: "chips" },
      described.slice(0, ATTRIBUTES_SHOWN).map(([name, value]) => el("span", { class: "badge clip" }, `${name}: ${value}`)),
      described.length > ATTRIBUTES_SHOWN && el("span", { class: "help" }, `and ${described.length - ATTRIBUTES_SHOWN} more`))),
    el("td", { class: "number" }, count(events)),
    el("td", {}, el("div", { class: "chips" },
      interests?.length ? interests.map(interest) : el("span", { class: "help" }, interests || !events ? "None in this context" : "Not computed yet"))));
}

function show({ count: total, people }, asked) {
  const isEmpty = !total && !asked.q.length;
  [byId("nobody").hidden, byId("directory").hidden] = [!isEmpty, isEmpty];
  fill(byId("people-rows"), people.map(row));
  const page = { offset: Number(asked.offset[0] ?? 0), size: PAGE, total, noun: "people" };
  fill(byId("pages"), pager(page, (offset) => update({ offset })));
  if (!people.length) return total ? "This page is past the end of the list." : "Nobody matches. Try a shorter part of an id.";
}

panel("people", "people/", { query: () => ({ ...pick("q", "context", "offset"), limit: PAGE, activity: true }), show });
watch(() => {
  if (search.value !== (state.get("q") ?? "")) search.value = state.get("q") ?? "";
});
search.addEventListener("input", () => update({ q: search.value || null, offset: null }, { passing: true }));
