// The pane beside the tree: all about one concept, or what can be done to several.

import { withQuery } from "../api.js";
import { complain, count, el, icon, plural, toast } from "../dom.js";
import { originBadge } from "../tree.js";
import { button, byline, conceptLink, diffLines, languageName, notice } from "./parts.js";
import { unlink } from "./restructuring.js";
import { settings } from "./session.js";
import { languagesOf } from "./writing.js";

const PATHS_AT_FIRST = 4;
const PATH_ENDS = 8;
const SELECTION_SHOWN = 60;

const section = (title, tool, ...content) =>
  el("section", { "aria-label": title }, el("header", {}, el("h3", { class: "eyebrow" }, title), tool), content);
const chip = (...content) => el("span", { class: "chip" }, content);
const none = (text) => el("p", { class: "muted" }, text);

/** `act(name)` runs one of the page's commands on the selection. */
function toolbar(nodes, act) {
  const tool = (name, text, symbol, title, style = "") => button(text, symbol, () => act(name), { class: `button ${style}`, title });
  const isOne = nodes.length === 1;
  return settings.mayEdit && el("div", { class: "row", role: "group", "aria-label": "Edit" },
    isOne && nodes[0].kind === "class" && tool("add", "Add child", "plus", "Add one or paste a list (+)", "primary"),
    isOne && tool("rename", "Rename", "edit", "F2"),
    tool("move", "Move", "arrow", "Ctrl+X, or drag it in the tree"),
    !isOne && [tool("link", "Add parent", "link"), tool("unlink", "Unlink", "close")],
    tool("merge", "Merge", "merge"),
    nodes.some((node) => !node.deprecated) && tool("deprecate", "Deprecate", "warning"),
    nodes.some((node) => node.deprecated) && tool("undeprecate", "Bring back into use", "refresh"),
    tool("remove", "Remove", "trash", "Delete", "danger"));
}

export function severalPane(nodes, act) {
  return [
    el("div", { class: "detail-head" }, el("h2", {}, `${plural(nodes.length, "concept")} selected`), toolbar(nodes, act)),
    el("div", { class: "detail-body" }, el("div", { class: "row" },
      nodes.slice(0, SELECTION_SHOWN).map((node) => chip(conceptLink(node.concept, node.label))),
      nodes.length > SELECTION_SHOWN && none(`and ${count(nodes.length - SELECTION_SHOWN)} more`))),
  ];
}

export function conceptPane(concept, act) {
  const link = (id) => conceptLink(id, concept.names[id] ?? id);
  const tool = (name, text, symbol) => settings.mayEdit && button(text, symbol, () => act(name), { class: "button quiet small" });
  const chips = (ids, ...more) => el("div", { class: "row" }, ids.map((id) => chip(link(id))), more);
  const unlisted = concept.instance_count - concept.instances.length;
  return [
    head(concept, link, act),
    el("div", { class: "detail-body split" },
      el("div", { class: "stack" },
        section("Labels, synonyms and definition", tool("annotate", "Edit texts", "edit"), texts(concept)),
        section("Parents", tool("link", "Add parent", "plus"), parents(concept, link)),
        concept.paths[0].length > 1 && section(concept.paths.length > 1 ? `${concept.paths.length} paths to the top` : "Path to the top", null, paths(concept, link)),
        concept.equivalents.length > 0 && section("Equivalent to", null, chips(concept.equivalents)),
        concept.instance_count > 0 && section(plural(concept.instance_count, "instance"), null,
          chips(concept.instances, unlisted > 0 && none(`and ${count(unlisted)} more in the tree`))),
        concept.alt_ids.length > 0 && section("Former ids", null, el("div", { class: "row" }, concept.alt_ids.map((id) => el("code", {}, id))))),
      el("div", { class: "stack" }, settings.addresses.usage && section("Usage", null, usage(concept)), history(concept))),
  ];
}

function head(concept, link, act) {
  const copy = () => navigator.clipboard.writeText(concept.concept).then(() => toast("Copied the id."), complain);
  return el("div", { class: "detail-head" },
    el("div", {},
      el("h2", { ondblclick: () => act("rename") }, concept.label),
      el("div", { class: "row" },
        el("code", { title: concept.iri || null }, concept.concept),
        navigator.clipboard && button(null, "copy", copy, { class: "button quiet small", "aria-label": "Copy the id", title: "Copy the id" }),
        concept.kind === "instance" && el("span", { class: "badge success" }, "instance"),
        concept.children > 0 && el("span", { class: "badge" }, plural(concept.children, "child", "children")))),
    concept.deprecated && notice("warning", "Deprecated. ",
      concept.replaced_by ? ["Its feedback goes to ", link(concept.replaced_by), "."] : "It takes no part in profiles."),
    toolbar([concept], act));
}

function texts(concept) {
  const tags = languagesOf(concept);
  const entry = (tag) => el("dd", { lang: tag || null },
    concept.labels[tag] && el("div", {}, el("strong", {}, concept.labels[tag])),
    concept.synonyms[tag] && el("div", { class: "muted" }, `Also: ${concept.synonyms[tag].join(" · ")}`),
    concept.definitions[tag] && el("p", { class: "prose" }, concept.definitions[tag]));
  const isUntagged = tags.length === 1 && !tags[0];
  return [
    el("dl", { class: !isUntagged && "texts" }, tags.map((tag) => [
      el("dt", { class: isUntagged ? "unseen" : "badge", title: languageName(tag) }, tag || "any"), entry(tag)])),
    !concept.definition && none(tags.length ? "No definition yet." : "No label or definition yet, so the name comes from the id."),
  ];
}

function parents(concept, link) {
  const links = Object.entries(concept.parents);
  const cut = (parent) => el("button", { "aria-label": `Unlink from ${concept.names[parent]}`, title: "Unlink",
    onclick: () => unlink([{ ...concept, parent }]) }, icon("close"));
  if (!links.length) return none("None: it is at the top.");
  return [
    el("div", { class: "row" }, links.map(([parent, origin]) => chip(link(parent), originBadge(origin), settings.mayEdit && cut(parent)))),
    concept.stale_inferences && notice("warning", "Edits since the last reasoning may have changed the inferred links. Run the reasoner again."),
  ];
}

/** A button that gives way to the elements that it stands for. */
function unfold(text, elements) {
  const more = el("button", { class: "link", onclick: () => more.replaceWith(...elements()) }, text);
  return more;
}

function paths(concept, link) {
  function path(ids) {
    const above = ids.slice(0, -1);
    if (above.length <= 3 * PATH_ENDS) return el("li", {}, above.map(link));
    const middle = above.slice(PATH_ENDS, -PATH_ENDS);
    return el("li", {}, above.slice(0, PATH_ENDS).map(link), unfold(`${count(middle.length)} more`, () => middle.map(link)), above.slice(-PATH_ENDS).map(link));
  }
  const rest = concept.paths.slice(PATHS_AT_FIRST);
  return [
    el("ul", { class: "plain paths" }, concept.paths.slice(0, PATHS_AT_FIRST).map(path),
      rest.length > 0 && unfold(`Show ${plural(rest.length, "more path")}`, () => rest.map(path))),
    !concept.all_paths && el("p", { class: "help" }, "There are more paths than can be listed. Follow the parents to see the others."),
  ];
}

/** Waits a moment, so that walking through the tree asks nothing for the concepts passed on the way. */
function usage({ concept }) {
  const panel = el("div", {}, none("Loading…"));
  const load = () => window.htmx.ajax("GET", withQuery(settings.addresses.usage, { concept }), { source: panel, target: panel });
  setTimeout(() => panel.isConnected && load(), 120);
  return panel;
}

function history({ concept, history: revisions }) {
  const address = (revision) => withQuery(settings.addresses.history, { concept, revision });
  return section("History", revisions.length > 0 && el("a", { class: "small", href: address() }, "All changes"),
    revisions.length === 0 ? none("Unchanged since the import.") : el("ul", { class: "plain diff" }, revisions.map((one) =>
      el("li", {}, el("a", { href: address(one.revision) }, one.message), diffLines(one.changes[0].lines), byline(one)))));
}
