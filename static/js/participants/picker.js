// Choosing a topic. The server decides whether topics form a hierarchy or one flat list.

import { get, oneAtATime } from "../api.js";
import { el, fill, icon } from "../dom.js";
import { complain, own } from "./own.js";

/** Resolves to the chosen {concept, label}, or to null if the dialog is closed. */
export function pickTopic(title) {
  const trail = [];
  let chosen = null;
  const list = el("ul", { class: "plain choices" }, el("li", { class: "muted" }, "Loading…"));
  const back = el("button", { class: "button quiet", hidden: true, onclick: () => browse(() => trail.pop()) });
  const input = el("input", { type: "search", "aria-label": "Find a topic", placeholder: "Find a topic", maxlength: 200, oninput: () => show() });
  const close = el("button", { class: "button quiet", "aria-label": "Close", "data-close": true }, icon("close"));
  const dialog = el("dialog", { class: "own picker", "aria-label": title }, el("div", { class: "row spread nowrap" }, el("h2", {}, title), close), input, back, list);

  function choose(topic) {
    chosen = topic;
    dialog.close();
  }
  async function browse(move) {
    move();
    await show();
    list.querySelector("button")?.focus();
  }
  const choice = (topic, text = topic.label) =>
    el("li", {}, el("button", { onclick: () => choose(topic) }, el("span", {}, text, topic.parent ? el("span", { class: "help" }, `in ${topic.parent}`) : null)));
  const branch = (topic) =>
    el("li", {}, el("button", { onclick: () => browse(() => trail.push(topic)) }, el("span", {}, topic.label), icon("right")));

  const show = oneAtATime(async (offset = 0) => {
    const q = input.value.trim();
    const within = q ? null : trail.at(-1);
    const { topics, more } = await get(`${own}topics/`, { q, topic: within?.concept, offset });
    const rows = topics.map((topic) => (topic.narrower && !q ? branch(topic) : choice(topic)));
    if (more) rows.push(el("li", {}, el("button", { class: "muted", onclick: () => show(offset + topics.length) }, "Show more…")));
    if (offset) return list.lastElementChild.replaceWith(...rows);
    back.hidden = !within;
    fill(back, icon("left"), el("span", { class: "clip" }, trail.at(-2)?.label ?? "All topics"));
    const whole = within && choice(within, el("b", {}, `${within.label} in general`));
    fill(list, whole, rows.length ? rows : el("li", { class: "muted" }, "No topic has that name. Try a shorter word.")).scrollTop = 0;
  }, complain);

  document.body.append(dialog);
  dialog.showModal();
  show();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(chosen);
    }));
}
