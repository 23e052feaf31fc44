// What has been computed for everyone in the saved context, kept up to date while the page is in view.

import { call, get, oneAtATime, withQuery } from "../api.js";
import { byId, count, el, fill, moment, plural, short, toast } from "../dom.js";
import { contextApi, events, page, saved } from "./draft.js";
import { paintHeatmaps } from "./heatmaps.js";

const POLL_MS = { computing: 400, waiting: 1000, stale: 1000, otherwise: 4000 };
const NAMED_PER_COHORT = 3;
const address = `${contextApi}population/`;
let [shown, job, timer] = [null, null, null];

const inExplore = (query) => withQuery(byId("open-in-explore").pathname, { context: saved.name, ...query });

function paintCommon({ common, people, cohorts }) {
  const why = cohorts.length ? "Nobody has a positive interest in this context."
    : `Your role shows only groups of ${page.smallest_cohort} people or more.`;
  const row = ({ concept, label, parent, people: number }) => el("div", { class: "share-row" },
    el("a", { class: "clip", href: inExplore({ cohort: "everyone", selected: concept }), title: parent ? `${label}, in ${parent}` : label }, label),
    el("i", { style: `width: ${(100 * number) / common[0].people}%` }),
    el("span", { class: "number", title: `of ${plural(people, "person", "people")}` }, count(number)));
  fill(byId("common"), common.length ? common.map(row) : el("p", { class: "muted" }, why));
}

function paintCohorts({ cohorts, cohorts_hidden: hidden, cohorts_left_out: leftOut }) {
  const links = (cohort, concepts) => concepts.slice(0, NAMED_PER_COHORT).map(({ concept, label, interest, lead }, at) => [
    at > 0 && ", ",
    el("a", { href: inExplore({ cohort, selected: concept }), title: lead ? `${short(lead)} above everyone` : `Mean interest ${short(interest)}` }, label)]);
  const row = ({ name, title, people, top, distinctive }) => el("tr", {},
    el("td", {}, el("a", { href: inExplore({ cohort: name }) }, title)),
    el("td", { class: "number" }, count(people)),
    el("td", {}, links(name, top)),
    el("td", {}, links(name, distinctive)));
  const head = el("tr", {}, el("th", {}, "Cohort"), el("th", { class: "number" }, "People"), el("th", {}, "Highest"), el("th", {}, "Ahead of everyone"));
  fill(byId("cohorts"), cohorts.length > 0 && el("table", { class: "table compact" }, el("thead", {}, head), el("tbody", {}, cohorts.map(row))));
  byId("cohorts-note").textContent = [
    hidden && `Hidden from your role: ${plural(hidden, "cohort")} of fewer than ${page.smallest_cohort} people.`,
    leftOut && `Explore shows the other ${plural(leftOut, "cohort")}.`,
    cohorts.length === 1 && !hidden && "To compare cohorts, import a table of people with attribute columns, or save a selection under People.",
  ].filter(Boolean).join(" ");
}

function paintResults(results) {
  byId("population-results").hidden = !results;
  byId("population-as-of").textContent = results
    ? `Computed ${moment(results.computed)} at revision ${results.revision}, from feedback up to ${moment(results.as_of)}. `
      + `${count(results.people_with_interests)} of ${plural(results.people, "person", "people")} with a positive interest.`
    : "";
  if (results) for (const paint of [paintCommon, paintCohorts, paintHeatmaps]) paint(results);
}

function paintState({ state, state_text: text }) {
  const [badge, bar] = [byId("population-state"), byId("population-job")];
  if (badge.textContent !== text) badge.textContent = text;
  badge.dataset.state = state;
  byId("no-people").hidden = state !== "no_people";
  byId("recompute")?.toggleAttribute("disabled", ["computing", "no_people"].includes(state));
  Object.assign(byId("population-error"), { hidden: state !== "failed", textContent: job?.error ?? "" });
  bar.hidden = state !== "computing";
  bar.querySelector("span").textContent = `${job?.step || "Waiting for a worker"}…`;
  bar.querySelector("progress").value = job?.progress ?? 0;
}

function lookAgainIn(milliseconds) {
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(look, milliseconds);
}

const look = oneAtATime(async () => {
  const report = await get(address);
  job = report.job;
  paintState(report);
  const showing = JSON.stringify([saved.name, report.results]);
  if (showing !== shown) paintResults(report.results);
  shown = showing;
  lookAgainIn(POLL_MS[report.state] ?? POLL_MS.otherwise);
}, (error) => {
  Object.assign(byId("population-error"), { hidden: false, textContent: error.message });
  if (!error.status) lookAgainIn(POLL_MS.otherwise);
});

const send = (method, to) => call(method, to).then(() => look(), (error) => toast(error.message, "error"));
byId("recompute")?.addEventListener("click", () => send("POST", address));
byId("population-job").querySelector("button").addEventListener("click", () => send("DELETE", `/api/v1/jobs/${job.id}/`));
events.addEventListener("saved", () => look());
document.addEventListener("visibilitychange", () => lookAgainIn(0));
look();
