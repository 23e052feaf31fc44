// Pieces that the people pages share.

import { get, oneAtATime, ontologyApi, withQuery } from "../api.js";
import { byId, count, el, fill, icon, short } from "../dom.js";
import { watch } from "../controls.js";

const CROWD_PAUSE = 3000;

/**
 * Keeps the element `id` in step with an API call, asking again only when `query()` changes.
 * `show(answer, query)` draws it, or returns a sentence that stands in its place, in `ID-message`.
 * `ID-csv`, if the page has it, downloads the same numbers. `remedy()` may offer a way out of an error.
 * While the calibrated model has no fit it asks again and again, and `ID-crowd` says so.
 */
export function panel(id, path, { query, show, remedy = () => null }) {
  const [body, message, csv] = [byId(id), byId(`${id}-message`), byId(`${id}-csv`)];
  const say = (text, ...more) => {
    fill(message, el("p", {}, text), more);
    message.hidden = !text;
    body.hidden = Boolean(text);
    byId(`${id}-image`)?.toggleAttribute("disabled", Boolean(text));
  };
  let wanted;
  let crowdTimer;
  const load = oneAtATime(async (asked, address) => {
    clearTimeout(crowdTimer);
    const answer = await get(address).catch((error) => error);
    if (address !== wanted && answer instanceof Error) return;
    if (address === wanted) body.removeAttribute("aria-busy");
    if (csv) Object.assign(csv, { href: `${address}${address.includes("?") ? "&" : "?"}as=csv`, hidden: answer instanceof Error });
    const [crowd, notice] = [answer.crowd, byId(`${id}-crowd`)];
    if (notice) fill(notice, crowd?.note).hidden = !crowd?.note;
    if (crowd && crowd.state !== "ready") crowdTimer = setTimeout(() => address === wanted && load(asked, address), CROWD_PAUSE);
    if (answer instanceof Error) return say(answer.message, remedy());
    say("");
    say((await show(answer, asked)) ?? "");
  });
  watch(() => {
    const asked = query();
    const address = withQuery(ontologyApi + path, asked);
    if (address === wanted) return;
    wanted = address;
    body.setAttribute("aria-busy", "true");
    load(asked, address);
  });
}

export const startOver = () => el("a", { class: "button", href: location.pathname }, "Start from the top");

export function showTrail(trail, open) {
  const step = ({ concept, label }, at) =>
    at === trail.length - 1
      ? el("span", { class: "clip", "aria-current": "true" }, label)
      : [el("button", { class: "link clip", onclick: () => open(at ? concept : null) }, label), icon("right")];
  fill(byId("trail"), trail.map(step));
}

/** "26–50 of 120" with buttons that call `go(offset)`; nothing if all fit on one page. */
export function pager({ offset, size, total, noun }, go) {
  if (!offset && total <= size) return [];
  const button = (name, label, to, disabled) =>
    el("button", { class: "button small", "aria-label": `${label} ${noun}`, disabled, onclick: () => go(to || null) }, icon(name));
  const range = offset < total ? `${count(offset + 1)}–${count(Math.min(offset + size, total))} of ` : "";
  return [
    el("span", { class: "help" }, `${range}${count(total)} ${noun}`),
    button("left", "Previous", Math.max(0, Math.min(offset, total) - size), !offset),
    button("right", "Next", offset + size, offset + size >= total),
  ];
}

/** A list of [label, value] pairs with bars, of which `largest` fills the width. */
export function bars(pairs, largest, format = short) {
  const row = ([label, value]) =>
    el("li", {},
      el("span", { class: "clip" }, label),
      el("span", { class: "number muted" }, format(value)),
      el("span", { class: value < 0 ? "bar negative" : "bar", style: `width: ${Math.min(100, (100 * Math.abs(value)) / largest)}%` }));
  return el("ol", { class: "plain bars" }, pairs.map(row));
}

/** Runs `save` on submit, and shows its error inside the form. */
export function onSubmit(form, save) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [problem, button] = [form.querySelector(".errorlist"), form.querySelector("button")];
    fill(problem);
    button.disabled = true;
    await save(form.elements).catch((error) => fill(problem, error.message));
    button.disabled = false;
  });
}
