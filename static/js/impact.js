// The effect of a proposed edit on people's profiles.

import { call, followJob, ontologyApi } from "./api.js";
import { impactHeatmap } from "./curation/impact-heatmap.js";
import { count, el, fill, plural, short } from "./dom.js";

const running = new Set();
const cancel = (job) => call("DELETE", `/api/v1/jobs/${job}/`).catch(() => {});

/**
 * Fills `element` with the impact of a list of operations, or of {release, choices}.
 * A job that it starts is cancelled once nobody can see its result.
 */
export async function showImpact(element, proposal, context = "") {
  const [heading, body] = [el("h3", { class: "eyebrow" }, "Impact on profiles"), el("div", { class: "stack tight" })];
  const [head, progress] = [el("div", { class: "row spread" }, heading), el("progress", { "aria-label": "Comparing profiles" })];
  const panel = el("div", { class: "stack tight", "data-impact": "working" }, head, progress, body);
  fill(element, panel);
  try {
    const impact = await call("POST", `${ontologyApi}impact/`, { ...(Array.isArray(proposal) ? { operations: proposal } : proposal), context });
    if (impact.contexts.length > 1) head.append(contextPicker(impact, (name) => showImpact(element, proposal, name)));
    if (impact.job) await follow(impact, body, progress);
    else describe(body, impact);
  } catch (error) {
    fill(body, el("p", { class: "notice error" }, error.message));
  }
  progress.remove();
  panel.dataset.impact = "done";
}

/** Shows the estimate, and then the job's results. Of those, only the headline changes as it goes on. */
async function follow({ job, estimate, ...heading }, body, progress) {
  let isDrawn = false;
  function show(result) {
    if (isDrawn) body.firstChild.replaceWith(headline(result));
    else describe(body, result);
    isDrawn = true;
  }
  if (estimate) describe(body, { ...heading, ...estimate });
  running.add(job);
  show(await followJob(job, ({ progress: share, result }) => {
    if (!progress.checkVisibility()) cancel(job);
    if (share) progress.value = share;
    if (result.checked) show(result);
  }).finally(() => running.delete(job)));
}

addEventListener("pagehide", () => running.forEach(cancel));

function contextPicker({ context, contexts }, choose) {
  // Its events stay here, since the dialog or form around it takes a change for one of the edit.
  const keep = (event) => event.stopPropagation();
  const select = el("select", { oninput: keep, onchange: (event) => (keep(event), choose(select.value)) },
    contexts.map((name) => el("option", { value: name, selected: name === context }, name)));
  return el("label", { class: "row nowrap small muted" }, "Context", select);
}

function describe(body, impact) {
  if (!impact.people) return fill(body, el("p", { class: "muted" }, "Nobody has given feedback yet, so no profile changes."));
  if (impact.withheld) return fill(body, headline(impact), el("p", { class: "help" }, "There are too few people to show their mean without giving them away."));
  if (!impact.heatmap) return fill(body, headline(impact), el("p", { class: "help" }, impact.checked < impact.people ? "" : "No concept gains or loses interest."));
  const chart = el("div", { class: "stack tight" });
  fill(body, headline(impact), el("div", { class: "impact-figures" },
    el("div", { class: "movers" }, movers("Gain most", impact.gains, "hot"), movers("Lose most", impact.losses, "cold"),
      el("p", { class: "help" }, "The change in everyone's mean interest.")),
    chart));
  impactHeatmap(chart, impact.heatmap);
}

function headline({ people, checked, changed, first_changed: first, top }) {
  const estimate = checked < people;
  const scaled = (number) => (estimate ? `About ${count(Number(((number * people) / checked).toPrecision(2)))}` : count(number));
  const firsts = first ? `${scaled(first)} would have another favourite.` : "Everyone keeps their favourite.";
  return el("div", { role: "status" },
    el("h2", {}, changed ? `${scaled(changed)} of ${plural(people, "person", "people")} would have other top ${top} interests` : `Nobody's top ${top} interests change${estimate ? " so far" : ""}`),
    el("p", { class: "help" }, estimate ? `Estimated from ${count(checked)} people picked at random. Counting the rest…` : firsts));
}

/** Four decimals, so that the column lines up. */
const signed = (change) => (Math.abs(change) < 5e-5 ? "≈ 0" : `${change > 0 ? "+" : "−"}${Math.abs(change).toFixed(4)}`);

function movers(title, concepts, colour) {
  const row = ({ label, before, after, withdrawn }) =>
    el("li", { class: "row spread nowrap", title: `${label}: mean interest from ${short(before)} to ${short(after)}` },
      el("span", { class: "clip" }, label, withdrawn && el("span", { class: "muted" }, " (gone)")),
      el("span", { class: "number", style: `color: var(--${colour})` }, signed(after - before)));
  return el("div", { class: "small" }, el("h3", {}, title),
    concepts.length ? el("ul", { class: "plain" }, concepts.map(row)) : el("p", { class: "muted" }, "None"));
}
