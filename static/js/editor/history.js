// The history page: the list of revisions, and one revision's diff with ways to take it back.

import { get, oneAtATime, ontologyApi, withQuery } from "../api.js";
import { complain, el, fill, icon, plural } from "../dom.js";
import { previewDialog } from "./dialog.js";
import { button, byline, conceptPicker, diffItems, notice } from "./parts.js";
import { query, remember, revision as latest, settings, watch } from "./session.js";

const [list, pane, search, unfilter] = ["revisions", "detail", "search", "unfilter"].map((id) => document.getElementById(id));
const KINDS = { import: "import", revert: "undo or redo", restore: "restore", release: "new release", reasoning: "reasoner" };

function row(one) {
  const href = withQuery(location.pathname, { concept: query("concept"), revision: one.revision });
  return el("a", { href, "data-revision": one.revision }, el("span", { class: "number" }, String(one.revision)), el("span", {}, one.message), byline(one));
}

async function rowsBefore(before) {
  const { revisions, more } = await get(`${ontologyApi}revisions/`, { concept: query("concept"), before });
  const loadOlder = () => rowsBefore(revisions.at(-1).revision).then((rows) => older.replaceWith(...rows), complain);
  const older = button("Older revisions", "down", loadOlder, { class: "button quiet" });
  return [...revisions.map(row), ...(more ? [older] : [])];
}

const showList = oneAtATime(async () => {
  const rows = await rowsBefore();
  unfilter.hidden = !query("concept");
  search.value ||= query("concept") ?? "";
  fill(list, rows.length ? rows : el("div", { class: "empty" }, el("p", {}, "This concept is unchanged since the import.")));
  await showRevision();
});

const showRevision = oneAtATime(async () => {
  const number = query("revision") ?? list.querySelector("a")?.dataset.revision ?? "1";
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link.dataset.revision === number;
  const one = await get(`${ontologyApi}revisions/${Number(number)}/`);
  fill(pane, head(one), el("div", { class: "detail-body" }, one.changed ? diff(one) : el("p", { class: "muted" },
    one.revision === 1 ? "The history starts here. Every edit adds a revision that you can read, revert or return to." : "No concept changed.")));
}, (error) => fill(pane, el("div", { class: "detail-body" }, notice("warning", error.message))));

function head(one) {
  const { revision } = one;
  const ask = (op, title, action, help) => () => previewDialog({
    title, action, controls: el("p", { class: "help" }, help), operations: () => [{ op, revision }], focus: () => "latest" });
  const revert = ask("revert", `Revert revision ${revision}`, "Revert", "This takes back that one revision and keeps all later ones.");
  const restore = ask("restore", `Restore revision ${revision}`, "Restore", "This takes back everything after that revision, as a new revision. The history stays whole.");
  return el("div", { class: "detail-head" },
    el("div", {},
      el("div", { class: "row" }, el("span", { class: "eyebrow" }, `Revision ${revision}`), one.kind in KINDS && el("span", { class: "badge accent" }, KINDS[one.kind])),
      el("h2", {}, one.message), byline(one)),
    el("div", { class: "row" },
      settings.mayEdit && one.changed > 0 && button("Revert this revision", "undo", revert),
      settings.mayEdit && revision < latest && button("Restore this state", "clock", restore),
      settings.addresses.export && el("a", { class: "button", href: withQuery(settings.addresses.export, { revision }) }, icon("download"), "Export this state")));
}

function diff({ revision, changed, changes }) {
  const items = el("ul", { class: "plain diff" }, diffItems(changes, true));
  const more = button("Show more", "down", oneAtATime(async () => {
    const next = await get(`${ontologyApi}revisions/${revision}/`, { offset: items.children.length });
    items.append(...diffItems(next.changes, true));
    more.hidden = items.children.length >= changed;
  }), { hidden: changes.length >= changed });
  return el("section", {}, el("h3", { class: "eyebrow" }, `Changes to ${plural(changed, "concept")}`), items, el("div", {}, more));
}

function filterBy({ concept, label }) {
  search.value = label;
  remember({ concept, revision: null }, true);
  showList();
}

list.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  remember({ revision: link.dataset.revision });
  showRevision();
});
list.addEventListener("keydown", (event) => {
  const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (next.matches("a")) next.click();
});
conceptPicker(search, filterBy, { deprecated: true });
unfilter.addEventListener("click", () => filterBy({ label: "" }));
window.addEventListener("popstate", () => showList());
watch((focus) => {
  if (focus) remember({ revision: null });
  return showList();
});
showList();
