// One person's page: top interests, interest over time, and events.

import { withQuery } from "../api.js";
import { clipped, downloadImage, draw, plain } from "../charts.js";
import { conceptSearch } from "../combobox.js";
import { byId, el, fill, icon, pageData, short, toast } from "../dom.js";
import { bars, pager, panel } from "./parts.js";
import { pick, state, update, watch } from "../controls.js";

const EVENTS_PER_PAGE = 20;
const DISLIKES_SHOWN = 3;
const { effects, zone, mostLines } = pageData("facts");
const explore = byId("person").dataset.explore; // absent for those who may not open it
const whose = () => pick("person", "context", "at");
let lines = [];

// Swedish writes dates as ISO 8601 does, which Plotly reads too.
const siteTime = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "medium" });
const timeOf = (text) => siteTime.format(new Date(text));

const conceptLink = ({ concept, label }) => (explore ? el("a", { href: withQuery(explore, { ...whose(), selected: concept }) }, label) : label);

function showInterests({ deepest, interests, dislikes }, asked) {
  const levels = Array.from({ length: deepest }, (_, at) => new Option(`Level ${at + 1}`, at + 1));
  fill(byId("level"), new Option("All levels", ""), levels).value = asked.level[0] ?? "";
  const listed = [...interests, ...dislikes];
  if (!listed.length) return "No interests here yet. The events below say what has an effect in this context.";
  const largest = Math.max(...listed.map((row) => Math.abs(row.interest)));
  const pair = (row) => [[conceptLink(row), row.direct && " •", row.parent && el("span", { class: "help" }, ` in ${row.parent}`)], row.interest];
  fill(byId("interests"),
    bars(interests.map(pair), largest),
    dislikes.length > 0 && [el("h3", {}, "Likes least"), bars(dislikes.slice(0, DISLIKES_SHOWN).map(pair), largest)],
    el("p", { class: "help" }, "• has feedback. The rest has spread from related concepts."));
}

async function showTimeline({ times, concepts }, asked) {
  lines = concepts.map(({ concept }) => concept);
  byId("top-lines").hidden = !asked.concept.length;
  const chip = ({ concept, label }) =>
    el("button", { class: "button small", "aria-label": `Remove ${label}`, onclick: () => update({ concept: lines.filter((other) => other !== concept) }) },
      el("span", { class: "clip" }, label), icon("close"));
  fill(byId("lines"), asked.concept.length ? concepts.map(chip) : []);
  if (!times.length) return "There are no events up to this date.";
  if (times.length === 1) return `All of this person's feedback dates from ${timeOf(times[0]).slice(0, 10)}, so there is no change to show yet.`;
  if (!concepts.length) return "There are no top interests to follow here. Add a concept above.";
  const x = times.map(timeOf);
  const data = concepts.map(({ label, interest }) => ({ x, y: interest, name: plain(clipped(label, 32)), mode: "lines", line: { width: 2, shape: "hv" }, yhoverformat: ".3~g" }));
  const layout = {
    hovermode: "x unified",
    dragmode: false,
    showlegend: true,
    legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
    xaxis: { type: "date", showgrid: false },
    yaxis: { title: { text: "Interest" }, rangemode: "tozero" },
  };
  await draw(byId("timeline"), () => ({ data, layout }));
}

function deed({ action, value, rating, low, high, quality }) {
  const parts = [
    value === null || value === 1 ? action : `${action || "feedback"} × ${short(value)}`,
    rating !== null && `rated ${rating} (${low} to ${high})`,
    quality !== null && `quality ${quality}`,
  ];
  return parts.filter(Boolean).join(", ") || "feedback";
}

function eventRow(event) {
  const concepts = event.concepts.map((concept, at) => [at > 0 && ", ", conceptLink(concept)]);
  const target = event.item === null ? concepts : [event.title || event.item, concepts.length > 0 && el("span", { class: "help" }, " in ", concepts)];
  return el("tr", {},
    el("td", {}, timeOf(event.time).slice(0, -3)),
    el("td", {}, deed(event)),
    el("td", {}, target),
    el("td", {}, el("span", { class: `badge ${event.effect === "counts" ? "success" : "warning"}` }, effects[event.effect])));
}

function showEvents({ count: total, events }, asked) {
  const page = { offset: Number(asked.offset[0] ?? 0), size: EVENTS_PER_PAGE, total, noun: "events" };
  fill(byId("pages"), pager(page, (offset) => update({ offset })));
  fill(byId("event-rows"), events.map(eventRow));
  if (!events.length) return total ? "This page is past the oldest event." : "There are no events yet.";
}

panel("interests", "person/interests/", { query: () => ({ ...whose(), ...pick("level") }), show: showInterests });
panel("timeline", "person/timeline/", {
  query: () => ({ ...whose(), ...pick("level", "concept") }),
  show: showTimeline,
  remedy: () => state.has("concept") && el("button", { class: "button", onclick: () => update({ concept: null }) }, "Show the top interests"),
});
panel("events", "person/events/", { query: () => ({ ...whose(), ...pick("offset"), limit: EVENTS_PER_PAGE }), show: showEvents });

if (explore) watch(() => (byId("open-explore").href = withQuery(explore, whose())));
byId("level").addEventListener("change", ({ target }) => update({ level: target.value || null }));
byId("top-lines").addEventListener("click", () => update({ concept: null }));
byId("timeline-image").addEventListener("click", () => downloadImage(byId("timeline"), "interest-over-time"));
conceptSearch(byId("add-line"), ({ concept }) => {
  byId("add-line").value = "";
  const chosen = [...new Set([...lines, concept])];
  chosen.length > mostLines ? toast(`The chart holds ${mostLines} concepts. Remove one first.`, "warning") : update({ concept: chosen });
});
