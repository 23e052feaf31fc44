// The editor page: ties the tree, the search, the detail pane and the commands together.

import { get, oneAtATime, ontologyApi } from "../api.js";
import { byId, complain, el, fill } from "../dom.js";
import { conceptTree } from "../tree.js";
import { conceptPane, severalPane } from "./detail.js";
import { enableDragging } from "./dragging.js";
import { button, conceptPicker, languageName, notice } from "./parts.js";
import { deprecate, merge, move, remove, unlink } from "./restructuring.js";
import { commit, isTyping, query, remember, settings, watch } from "./session.js";
import { add, annotate, rename } from "./writing.js";

const [pane, search, languages, showDeprecated] = ["detail", "search", "language", "show-deprecated"].map(byId);
/** The one concept that the pane shows, in full. */
let shown = null;

const tree = conceptTree(byId("tree"), {
  language: query("language") ?? "",
  deprecated: Boolean(query("deprecated")),
  multiple: true,
  followFocus: true,
  onSelect(node) {
    remember({ concept: node?.concept });
    showDetail();
  },
  onType(character) {
    search.focus();
    search.value = character;
    search.dispatchEvent(new Event("input"));
  },
  decorate(node, row) {
    row.draggable = settings.mayEdit;
    const attributes = { class: "button quiet", tabindex: -1, "aria-hidden": "true", title: "Add a child" };
    return settings.mayEdit && node.kind === "class" && button(null, "plus", () => add(node), attributes);
  },
});

const showDetail = oneAtATime(async () => {
  const [concept, nodes, last] = [query("concept"), tree.selection, shown];
  shown = null;
  if (nodes.length > 1) return fill(pane, severalPane(nodes, act));
  if (!concept) return fill(pane, byId(tree.isEmpty ? "nothing-yet" : "welcome").content.cloneNode(true));
  shown = await get(`${ontologyApi}concept/`, { concept, language: query("language") });
  const hadFocus = pane.contains(document.activeElement);
  fill(pane, conceptPane(shown, act));
  if (hadFocus) tree.element.focus();
  if (last?.concept !== shown.concept) pane.scrollTop = 0;
  offerLanguages(Object.keys(shown.labels));
}, (error) => fill(pane, el("div", { class: "detail-body" }, notice("warning", error.message))));

/** Selects a concept in the tree and shows it. A concept that cannot be found is explained in the pane. */
async function go(concept, { parent, push = false } = {}) {
  remember({ concept }, push);
  if (!concept) return tree.select(null);
  await tree.reveal(concept, { parent }).catch(() => {});
  showView();
  await showDetail();
}

const COMMANDS = {
  add: (nodes) => nodes.length === 1 && add(nodes[0]),
  rename: () => shown && rename(shown),
  annotate: () => shown && annotate(shown),
  link: (nodes) => move(nodes, { how: "link" }),
  undeprecate: (nodes) => commit(nodes.map(({ concept }) => ({ op: "undeprecate", concept }))).catch(complain),
  move, unlink, merge, deprecate, remove,
};

async function act(name) {
  if (!settings.mayEdit || !Object.hasOwn(COMMANDS, name)) return;
  if (["rename", "annotate"].includes(name) && shown?.concept !== query("concept")) await showDetail();
  if (tree.selection.length) COMMANDS[name](tree.selection);
  else if (name === "add") add(null);
}

function offerLanguages(tags) {
  settings.languages = [...new Set([...settings.languages, ...tags, query("language")])].filter(Boolean).sort();
  const others = settings.languages.filter((tag) => tag !== settings.defaultLanguage);
  languages.hidden = !others.length;
  if (languages.length === others.length + 1) return;
  fill(languages,
    el("option", { value: "" }, settings.defaultLanguage ? languageName(settings.defaultLanguage) : "Default"),
    others.map((tag) => el("option", { value: tag, selected: tag === query("language") }, languageName(tag))));
}

function showView() {
  const { language, deprecated } = tree.outline.view;
  remember({ language, deprecated: deprecated && "1" });
  showDeprecated.ariaPressed = deprecated;
}

/** Reads everything again. `focus` is the {concept, parent} to show then; by default the selection stays. */
async function refresh(focus, view) {
  await tree.refresh(view);
  showView();
  if (focus) return go(focus.concept, focus);
  if (query("concept") && !tree.selection.length) return go(query("concept"));
  return showDetail();
}

function onKey(event) {
  if (isTyping(event) || event.altKey) return;
  const withControl = event.ctrlKey || event.metaKey;
  const keys = withControl ? { e: "annotate", x: "move" } : { "+": "add", Insert: "add", F2: "rename", Delete: "remove", Backspace: "remove" };
  const action = keys[event.key] ? () => act(keys[event.key])
    : !withControl && { "/": () => search.focus(), "?": () => byId("shortcuts").showModal() }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

conceptPicker(search, ({ concept }) => {
  search.value = "";
  tree.element.focus();
  go(concept, { push: true });
}, { deprecated: true });
search.addEventListener("keydown", ({ key }) => key === "Escape" && tree.element.focus());
languages.addEventListener("change", () => refresh(null, { language: languages.value }).catch(complain));
showDeprecated.addEventListener("click", () => {
  if (shown?.deprecated) tree.select(null);
  refresh(null, { deprecated: !tree.outline.view.deprecated }).catch(complain);
});
byId("collapse").addEventListener("click", () => tree.collapseAll());
document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  if (event.target.closest("[data-add-top]")) add(null);
  const link = event.target.closest("a[data-concept]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.dataset.concept, { push: true });
});
window.addEventListener("popstate", () => go(query("concept")));
if (settings.mayEdit) enableDragging(tree, byId("drop-top"), move);
offerLanguages([]);

await tree.ready;
watch(refresh);
tree.element.focus();
await go(query("concept"));
if (query("do") && shown) act(query("do"));
remember({ do: null });
