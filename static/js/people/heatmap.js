// The people × concepts page: drilling down, selecting rows and saving them as a cohort.

import { call, ontologyApi, withQuery } from "../api.js";
import { downloadImage, draw } from "../charts.js";
import { conceptSearch } from "../combobox.js";
import { byId, count, el, fill, icon, plural, short, toast } from "../dom.js";
import { heatmapFigure, lastOf, MARGIN, signed } from "./heatmap_figure.js";
import { bars, onSubmit, pager, panel, showTrail, startOver } from "./parts.js";
import { pick, state, update, watch } from "../controls.js";

const ORDER_DEPENDS_ON = ["context", "at", "cohort", "concept", "measure", "offset"];
const ALL_ROWS = { first: null, last: null, selected: null };
const PEOPLE_NAMED = 8;
const TRAITS = 4;

const chart = byId("heatmap");
const pages = byId("heatmap-page").dataset;
const rowPixels = Math.max(100, chart.clientHeight - MARGIN.t - MARGIN.b);
let shown = null; // the answer on screen, with the query that it answers
let isListening = false;

const people = (number) => plural(number, "person", "people");
const personPage = (person) => withQuery(pages.person, { person, ...pick("context", "at") });
const open = (concept) => update({ concept, offset: null, ...ALL_ROWS });
const isRelative = () => (shown.asked.measure[0] ?? "relative") === "relative";

/** The rows that the selection touches. A band is selected whole. */
function selectedRows() {
  const [first, last] = (state.get("selected") ?? "").split("-").map(Number);
  return shown.rows.filter((row) => lastOf(row) >= first && row.first <= last);
}

function selectedRange() {
  const rows = selectedRows();
  return rows.length ? [rows[0].first, lastOf(rows.at(-1))] : null;
}

const select = (...ends) => update({ selected: `${Math.max(1, Math.min(...ends))}-${Math.max(1, ...ends)}` });

function rowsNote({ ordered, with_feedback: withFeedback, cohort_size: size, band }) {
  const isSample = ordered < withFeedback; // then the count of those with feedback may be an estimate
  return [
    isSample && `These are a random ${count(ordered)} of about ${people(withFeedback)}.`,
    band > 1 && `Each row is the mean of ${count(band)} neighbours.`,
    withFeedback < size && `Left out for lack of feedback here: ${isSample ? "about " : ""}${people(size - withFeedback)}.`,
  ].filter(Boolean).join(" ");
}

/** The concepts on which the selected people stand out most. */
function traits(rows, size) {
  const from = shown.rows.indexOf(rows[0]);
  const mean = (x) => rows.reduce((sum, row, at) => sum + row.size * shown.values[from + at][x], 0) / size;
  const means = shown.concepts.map((concept, x) => [concept.label, mean(x)]);
  const strongest = means.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])).slice(0, TRAITS);
  return bars(strongest.sort((a, b) => b[1] - a[1]), shown.colour_limit, isRelative() ? signed : short);
}

function showSelection() {
  const [rows, range] = [selectedRows(), selectedRange()];
  const button = (name, text, changes) => el("button", { class: "button small", onclick: () => update(changes) }, icon(name), text);
  const zoomOut = (state.has("first") || state.has("last")) && button("undo", "Show all rows", ALL_ROWS);
  byId("save-selection").hidden = !range;
  if (!range) {
    const click = shown.band > 1 ? "Click a row to see its people" : "Click a row to open that person";
    const help = `${click}, or a concept's name to open its branch. Drag over rows to zoom in or to save them as a cohort.`;
    return fill(byId("selection"), el("h2", {}, "Look closer"), el("p", { class: "help" }, help), zoomOut);
  }
  const [first, last] = range;
  const size = last - first + 1;
  const named = rows.flatMap((row) => row.people).slice(0, PEOPLE_NAMED);
  fill(byId("selection"),
    el("h2", {}, `${people(size)} selected`),
    shown.ordered < shown.with_feedback && el("p", { class: "help" }, "Only people in the sample are selected and saved."),
    traits(rows, size),
    el("div", { class: "chips" },
      named.map((person) => el("a", { class: "badge accent clip", href: personPage(person) }, person)),
      size > named.length && el("span", { class: "help" }, `and ${count(size - named.length)} more`)),
    el("div", { class: "row" }, button("zoom", "Zoom in", { first, last, selected: null }), button("close", "Clear", { selected: null }), zoomOut));
}

async function paint() {
  showSelection();
  await draw(chart, () => heatmapFigure(shown, { relative: isRelative(), selected: selectedRange() }));
  if (isListening) return;
  isListening = true;
  chart.on("plotly_clickannotation", ({ index }) => shown.concepts[index].children && open(shown.concepts[index].concept));
  chart.on("plotly_selected", (dragged) => dragged?.range && select(...dragged.range.y.map(Math.round)));
  chart.on("plotly_click", ({ points: [point] }) => {
    const row = shown.rows[point.pointIndex[0]];
    row.size === 1 ? location.assign(personPage(row.people[0])) : select(row.first, lastOf(row));
  });
}

async function show(answer, asked) {
  shown = { ...answer, asked };
  showTrail(answer.trail, open);
  const page = { offset: Number(asked.offset[0] ?? 0), size: answer.concepts_per_page, total: answer.concept_count, noun: "concepts" };
  fill(byId("concept-pages"), pager(page, (offset) => update({ offset, ...ALL_ROWS })));
  fill(byId("explanation"), answer.rows.length ? answer.explanation : null);
  fill(byId("rows-note"), answer.rows.length ? rowsNote(answer) : null);
  if (answer.rows.length) return paint();
  showSelection();
  if (!answer.concepts.length) return "This context has no concepts below its top. Choose another context.";
  return "Nobody in this cohort has feedback here up to this date. Try another branch, cohort, context or date.";
}

/** After an error, nothing of the previous answer stays on screen to be selected or saved. */
function forget() {
  shown = null;
  byId("save-selection").hidden = true;
  ["selection", "concept-pages", "explanation", "rows-note"].forEach((id) => fill(byId(id)));
  return startOver();
}

async function saveSelection({ cohort: field }) {
  const [first, last] = selectedRange();
  const query = Object.fromEntries(ORDER_DEPENDS_ON.map((name) => [name, shown.asked[name][0]]));
  const selection = { ...query, first, last, ordering: shown.ordering };
  const { name, size } = await call("POST", `${ontologyApi}cohorts/`, { name: field.value, selection });
  field.form.reset();
  document.querySelector("[data-state=cohort]").add(new Option(`${name} (${count(size)})`, name), 1);
  const link = el("a", { href: withQuery(pages.explore, { cohort: name, ...pick("context", "at") }) }, "Open it in Explore");
  byId("selection").append(el("p", { class: "notice success", role: "status" }, `Saved “${name}”. `, link));
}

panel("heatmap", "heatmap/", { query: () => ({ ...pick(...ORDER_DEPENDS_ON, "first", "last"), rows: rowPixels }), show, remedy: forget });
watch(() => shown?.rows.length && !chart.hidden && !chart.hasAttribute("aria-busy") && paint());
conceptSearch(byId("find"), ({ concept }) => {
  byId("find").value = "";
  open(concept);
});
onSubmit(byId("save-selection"), saveSelection);
byId("select-rows").addEventListener("submit", (event) => {
  event.preventDefault();
  select(event.target.elements.first.valueAsNumber, event.target.elements.last.valueAsNumber);
  if (shown && !selectedRange()) toast("Those rows are not in view.", "warning");
});
byId("heatmap-image").addEventListener("click", () => downloadImage(chart, "people"));
