// One item in a list, with the answers that a curator can give. A control's data-key is its shortcut.

import { call, withQuery } from "../api.js";
import { conceptSearch } from "../combobox.js";
import { el, fill, icon, plural, toast } from "../dom.js";
import { api, mayEdit, percent, place } from "./shared.js";

const badge = (kind, ...text) => el("span", { class: `badge ${kind}` }, text);
const labels = (tags) => tags.map((tag) => tag.label).join(", ");

function button(key, attributes, ...content) {
  const shortcut = { "data-key": key, "aria-keyshortcuts": key };
  return el("button", { class: "button small", ...shortcut, ...attributes }, el("kbd", { "aria-hidden": "true" }, key), content);
}

function picker(onPick) {
  const input = el("input", { placeholder: "Another concept…", "aria-label": "Another concept", "data-key": "/" });
  const box = el("div", { class: "combobox right" }, input);
  conceptSearch(input, onPick);
  return box;
}

/** `view` is "queue", "proposals" or "corrections". Each answer fires "answered" on the row. */
export function itemRow(item, view) {
  const answers = el("div", { class: "row answers" });
  const row = el("li", { tabindex: 0 },
    el("h3", {}, el("a", { href: item.page }, item.title || item.item)),
    item.excerpt ? el("p", { class: "excerpt" }, item.excerpt) : null,
    answers);

  /** Sends an answer, then shows `content` in place of the controls. The focus moves on at once. */
  async function send(request, content, { settled = true, onward = settled } = {}) {
    if (row.ariaBusy === "true") return;
    row.ariaBusy = "true";
    ((onward && row.nextElementSibling) || row).focus();
    try {
      await request();
      fill(answers, content());
      row.classList.toggle("settled", settled);
      row.dispatchEvent(new Event("answered", { bubbles: true }));
    } catch (error) {
      toast(error.message, "error");
      row.focus();
    }
    row.ariaBusy = "false";
  }
  const takeBack = () => call("DELETE", withQuery(`${api}corrections/`, { item: item.item }));
  const done = (concept) => () => [
    badge("success", icon("check"), concept.label),
    view !== "corrections" && button("u", { onclick: () => send(takeBack, controls[view], { settled: false }) }, "Undo"),
  ];
  const choose = (concept) =>
    send(() => call("POST", `${api}corrections/`, { item: item.item, concept: concept.concept }), done(concept));
  const decide = (accept) =>
    send(() => call("POST", `${api}proposals/${item.id}/`, { accept }), accept ? done(item.said) : () => badge("", "Refused"));

  function choice(concept, at) {
    const content = [el("span", { class: "clip" }, concept.label), el("span", { class: "muted" }, percent(concept.confidence))];
    const title = place(concept);
    return mayEdit ? button(String(at + 1), { title, onclick: () => choose(concept) }, content) : el("span", { class: "badge", title }, content);
  }
  const controls = {
    queue: () => [
      item.choices.length ? item.choices.map(choice) : el("span", { class: "help" }, "No guess"),
      mayEdit && picker(choose),
    ],
    proposals: () => [
      el("span", { class: "small grow" }, `${plural(item.people, "person says", "people say")} `, el("strong", { title: place(item.said) }, item.said.label),
        item.tags.length ? el("span", { class: "muted" }, `, in place of ${labels(item.tags)}`) : null),
      mayEdit && [button("a", { onclick: () => decide(true) }, "Accept"), button("r", { onclick: () => decide(false) }, "Refuse")],
    ],
    corrections: () => [
      badge("accent", item.said.label),
      el("span", { class: "help grow" }, item.people ? `proposed by ${plural(item.people, "person", "people")}` : ""),
      mayEdit && [picker(choose), button("u", { onclick: () => send(takeBack, () => badge("", "Taken back")) }, "Take back")],
    ],
  };
  fill(answers, controls[view]());
  return row;
}
