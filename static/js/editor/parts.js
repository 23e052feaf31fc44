// Small pieces that several panes show.

import { get, ontologyApi, withQuery } from "../api.js";
import { combobox } from "../combobox.js";
import { el, icon, moment, plural } from "../dom.js";
import { query, settings } from "./session.js";

const STATUS_COLOURS = { added: "success", restored: "success", removed: "error", merged: "warning" };
const languageNames = new Intl.DisplayNames("en", { type: "language" });

export function languageName(tag) {
  try {
    return tag ? languageNames.of(tag) : "No language";
  } catch {
    return tag;
  }
}

export const button = (text, symbol, onclick, attributes = {}) =>
  el("button", { type: "button", class: "button", onclick, ...attributes }, symbol && icon(symbol), text);

export const field = (title, control, help) =>
  el("label", { class: "field" }, title, control, help && el("span", { class: "help" }, help));

export const notice = (kind, ...content) => el("div", { class: `notice ${kind}`, role: kind === "error" && "alert" }, content);

export const conceptLink = (concept, label) =>
  el("a", { href: withQuery(settings.addresses.editor, { concept }), "data-concept": concept, title: concept }, label);

/** “Stout”, or 3 concepts. */
export const named = (nodes) => (nodes.length === 1 ? `“${nodes[0].label}”` : plural(nodes.length, "concept"));

export function byline({ author, time }) {
  return el("span", { class: "help" }, author && `${author} · `, el("time", { datetime: time }, moment(time)));
}

export const diffLines = (lines) =>
  el("dl", { class: "diff-lines" }, lines.map(({ what, from, to }) => [
    el("dt", {}, what),
    el("dd", {}, from && el("del", {}, from), from && to && " → ", to && el("ins", {}, to)),
  ]));

export const diffItems = (changes, linked = false) =>
  changes.map(({ concept, label, status, lines }) =>
    el("li", {},
      el("div", { class: "row" },
        el("strong", { title: concept }, linked && status !== "removed" ? conceptLink(concept, label) : label),
        status !== "changed" && el("span", { class: `badge ${STATUS_COLOURS[status]}` }, status)),
      diffLines(lines)));

/** Makes a search of an input inside a ".combobox". It shows labels in the chosen language, and what matched. */
export function conceptPicker(input, onPick, { deprecated = false, except = [] } = {}) {
  combobox(input, {
    onPick,
    async find(q) {
      const { concepts } = await get(`${ontologyApi}tree/search/`, { q, deprecated, limit: 20, language: query("language") });
      const hint = (found) => [found.deprecated && "deprecated", found.matched, found.parent && `in ${found.parent}`];
      return concepts
        .filter(({ concept }) => !except.includes(concept))
        .map((found) => ({ ...found, hint: hint(found).filter(Boolean).join(" · ") }));
    },
  });
}
