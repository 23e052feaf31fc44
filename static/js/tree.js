// The hierarchy as a lazy tree. Only the rows in view exist as elements. Its stylesheet is css/tree.css.

import { complain, count, el, fill, icon, plural } from "./dom.js";
import { Outline, pageOf } from "./editor/outline.js";

const ROW_HEIGHT = 28;
const SPARE_ROWS = 8;
const INDENT = 18;
const LEAST_INDENT = 8;
let made = 0;

/**
 * Makes a tree of `element`, which needs a height. A node is
 * {concept, label, kind, deprecated, children, parents, parent, origin}, where `parent` is "" at the top.
 *
 * - `onSelect(node, nodes)`: the user clicked a row or pressed Enter or Space. `nodes` is the whole selection.
 * - `decorate(node, row)`: returns elements or text for the end of a row. `redraw()` calls it again.
 * - `multiple`: Ctrl and Shift extend the selection. `followFocus`: arrow keys select too.
 * - `onType(character)`: the user typed into the tree. Without it, typing jumps to a matching row.
 */
export function conceptTree(element, options = {}) {
  return new ConceptTree(element, options);
}

class ConceptTree {
  #selected = new Set();
  #cursor = null;
  #anchor = null;
  #drawn = new Map();
  #typed = { text: "", at: 0 };
  #id = `tree-${++made}`;
  #serial = 0;
  #moves = 0;

  constructor(element, options) {
    const { language = "", deprecated = false, label = "Concepts", multiple = false } = options;
    Object.assign(this, { element, options, canvas: el("div", { class: "tree-rows", role: "none" }) });
    this.outline = new Outline({ language, deprecated }, () => [
      ...this.#selected, this.#cursor, ...this.#window().map((row) => row.place)]);
    const attributes = { role: "tree", tabindex: 0, "aria-label": label, "aria-multiselectable": multiple };
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.classList.add("tree");
    fill(element, this.canvas);
    element.addEventListener("scroll", () => this.#draw());
    element.addEventListener("click", (event) => this.#onClick(event));
    element.addEventListener("dblclick", ({ target }) => target.closest(".tree-toggle") || this.toggle(this.placeAt(target)));
    element.addEventListener("keydown", (event) => event.target === element && this.#onKey(event));
    new ResizeObserver(() => this.#draw()).observe(element);
    /** Resolves once the top of the hierarchy is shown. A lone root is opened. */
    this.ready = this.refresh()
      .then(() => this.outline.rows.length === 1 && this.toggle(this.outline.rows[0].place, true))
      .catch(complain);
  }

  /** The selected nodes, each with its `depth`. */
  get selection() {
    return [...this.#selected].map((place) => ({ ...place.node, depth: place.depth }));
  }

  get isEmpty() {
    return !this.outline.rows.length;
  }

  /** Reads the tree again, keeping what is open and selected. `view` may change `language` or `deprecated`. */
  async refresh(view = {}) {
    Object.assign(this.outline.view, view);
    await this.outline.reload();
    const listed = new Set(this.outline.rows.map((row) => row.place));
    this.#selected = new Set([...this.#selected].filter((place) => listed.has(place)));
    this.redraw();
  }

  /** Opens the way to a concept, scrolls to it and selects it, without calling `onSelect`. Resolves to its node. */
  async reveal(concept, { parent } = {}) {
    const move = ++this.#moves;
    const fits = (place) => place?.concept === concept && (parent == null || place.above.concept === parent);
    const listed = this.outline.rows.map((row) => row.place).filter(fits);
    const place = listed.find((one) => one === this.#cursor) ?? listed[0] ?? (await this.outline.openTo(concept, parent));
    if (move === this.#moves && place.node) {
      this.#selected = new Set([place]);
      this.#cursor = this.#anchor = place;
      this.#scrollTo(this.outline.indexOf(place), true);
    }
    this.#draw();
    return place.node;
  }

  /** Selects a place, or nothing, as a click would. */
  select(place) {
    this.#selected = new Set(place ? [place] : []);
    this.#cursor = this.#anchor = place;
    this.#announce();
  }

  async toggle(place, open = !place?.open) {
    if (!place?.node.children) return;
    place.open = open;
    if (open) await this.outline.load(place).catch(complain);
    else this.outline.flatten();
    this.#draw();
  }

  collapseAll() {
    for (const { place } of this.outline.rows) if (place) place.open = false;
    this.outline.flatten();
    this.#draw();
  }

  redraw() {
    for (const row of this.#drawn.values()) row.node = null;
    this.#draw();
  }

  placeAt = (target) => target.closest?.(".tree-row")?.place;
  isSelected = (place) => this.#selected.has(place);

  #range() {
    const first = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    return [Math.max(0, first - SPARE_ROWS), first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + SPARE_ROWS];
  }

  #window = () => this.outline.rows.slice(...this.#range());

  /** Rows that stay in view keep their elements, so that a drag or a double click survives a redraw. */
  #draw() {
    this.canvas.style.height = `${this.outline.rows.length * ROW_HEIGHT}px`;
    const [first] = this.#range();
    const rows = this.#window();
    const indent = this.#indenter(rows);
    const drawn = new Map();
    rows.forEach((row, at) => {
      const line = this.#drawn.get(row.place) ?? el("div", { class: "tree-row", id: `${this.#id}-${++this.#serial}` });
      line.style.top = `${(first + at) * ROW_HEIGHT}px`;
      line.style.setProperty("--indent", `${indent(row.above.depth + 1)}px`);
      if (row.place) this.#describe(line, row);
      else line.classList.add("waiting");
      drawn.set(row.place ?? row, line);
    });
    for (const [key, line] of this.#drawn) if (drawn.get(key) !== line) line.remove();
    let next = this.canvas.firstChild;
    for (const line of drawn.values()) {
      if (line === next) next = line.nextSibling;
      else this.canvas.insertBefore(line, next);
    }
    this.#drawn = drawn;
    if (drawn.has(this.#cursor)) this.element.setAttribute("aria-activedescendant", drawn.get(this.#cursor).id);
    else this.element.removeAttribute("aria-activedescendant");
    this.#loadMissing(rows.find((row) => !row.place));
  }

  /** Deep rows would leave the pane, so levels move closer. Deeper still, only the levels in view take up room. */
  #indenter(rows) {
    const depths = [...new Set(rows.map((row) => row.above.depth + 1))].sort((a, b) => a - b);
    const room = this.element.clientWidth * 0.4;
    const level = depths.at(-1) * LEAST_INDENT > room ? (depth) => depths.indexOf(depth) : (depth) => depth;
    const step = Math.max(2, Math.min(INDENT, Math.floor(room / (level(depths.at(-1)) || 1))));
    this.canvas.style.setProperty("--step", `${step}px`);
    this.canvas.classList.toggle("crowded", step < LEAST_INDENT);
    return (depth) => level(depth) * step;
  }

  #describe(line, { place, position, total }) {
    const { node } = place;
    const states = { role: "treeitem", "aria-level": place.depth + 1, "aria-posinset": position + 1, "aria-setsize": total,
      "aria-selected": this.#selected.has(place), "data-concept": node.concept };
    for (const [name, value] of Object.entries(states)) line.setAttribute(name, value);
    line.ariaExpanded = node.children ? place.open : null;
    line.classList.toggle("cursor", place === this.#cursor);
    if (line.node === node) return;
    Object.assign(line, { place, node });
    line.classList.toggle("deprecated", node.deprecated);
    // The label names the row, and the marks beside it describe it.
    const remarks = [node.children > 0 && plural(node.children, "child", "children"), node.parents > 1 && `${node.parents} parents`,
      node.kind === "instance" && "instance", node.deprecated && "deprecated", node.origin !== "asserted" && node.origin];
    line.ariaDescription = remarks.filter(Boolean).join(", ") || null;
    fill(line,
      el("span", { class: "tree-toggle" }, node.children > 0 && icon("right")),
      el("span", { class: `tree-mark ${node.kind} ${node.origin}` }),
      el("span", { class: "tree-label clip", title: `${node.label}\n${node.concept}` }, node.label),
      el("span", { class: "tree-remarks", "aria-hidden": "true" },
        node.children > 0 && el("span", { class: "tree-count", title: plural(node.children, "child", "children") }, count(node.children)),
        node.parents > 1 && el("span", { class: "tree-count", title: `Has ${node.parents} parents` }, icon("link")),
        originBadge(node.origin)),
      el("span", { class: "tree-extra" }, this.options.decorate?.(node, line)));
  }

  async #loadMissing(row) {
    if (!row || this.isLoading) return;
    this.isLoading = true;
    const loaded = await this.outline.load(row.above, [pageOf(row.position)]).then(() => true, complain);
    this.isLoading = false;
    if (loaded) this.#draw();
  }

  #scrollTo(index, centre = false) {
    const { element } = this;
    const top = index * ROW_HEIGHT;
    this.canvas.style.height = `${this.outline.rows.length * ROW_HEIGHT}px`;
    const nearest = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT + 8 - element.clientHeight));
    if (nearest !== element.scrollTop) element.scrollTop = centre ? top - element.clientHeight / 2 : nearest;
  }

  #announce() {
    this.#moves++;
    this.#draw();
    const nodes = this.selection;
    this.options.onSelect?.(this.#selected.has(this.#cursor) ? this.#cursor.node : nodes.at(-1), nodes);
  }

  async #choose(place, { shiftKey, ctrlKey, metaKey }) {
    const { multiple } = this.options;
    this.#cursor = place;
    if (multiple && shiftKey && this.outline.indexOf(this.#anchor) >= 0) {
      this.#selected = new Set(await this.#placesBetween(this.#anchor, place));
    } else if (multiple && (ctrlKey || metaKey)) {
      if (!this.#selected.delete(place)) this.#selected.add(place);
      this.#anchor = place;
    } else return this.select(place);
    this.#announce();
  }

  async #placesBetween(...ends) {
    const between = () => {
      const [first, last] = ends.map(this.outline.indexOf).sort((a, b) => a - b);
      return this.outline.rows.slice(first, last + 1);
    };
    for (let row; (row = between().find(({ place }) => !place)); ) await this.outline.load(row.above, [pageOf(row.position)]);
    return between().map((row) => row.place);
  }

  #onClick(event) {
    const place = this.placeAt(event.target);
    if (!place || event.target.closest("a, button, input")) return;
    if (event.target.closest(".tree-toggle") && place.node.children) this.toggle(place);
    else this.#choose(place, event);
  }

  async #moveTo(index, event) {
    index = Math.max(0, Math.min(this.outline.rows.length - 1, index));
    const row = this.outline.rows[index];
    if (row && !row.place) await this.outline.load(row.above, [pageOf(row.position)]).catch(complain);
    const place = this.outline.rows[index]?.place;
    if (!place) return;
    this.#cursor = place;
    this.#scrollTo(index);
    if (this.options.followFocus && !event.ctrlKey && !event.metaKey) this.#choose(place, event);
    else this.#draw();
  }

  #onKey(event) {
    const at = this.outline.indexOf(this.#cursor);
    const place = this.outline.rows[at]?.place;
    const screen = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1;
    const go = (index) => this.#moveTo(index, event);
    const action = {
      ArrowDown: () => go(at + 1),
      ArrowUp: () => go(at - 1),
      PageDown: () => go(at + screen),
      PageUp: () => go(at - screen),
      Home: () => go(0),
      End: () => go(Infinity),
      ArrowRight: () => (!place || (place.open && place.node.children) ? go(at + 1) : this.toggle(place, true)),
      ArrowLeft: () => (place?.open && place.node.children ? this.toggle(place, false) : place?.depth && go(this.outline.indexOf(place.above))),
      Enter: () => place && this.select(place),
      " ": () => place && this.#choose(place, { ctrlKey: true }),
    }[event.key];
    const isLetter = /^[\p{L}\p{N}]$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
    if (event.altKey || !(action || isLetter)) return;
    event.preventDefault();
    if (action) action();
    else if (this.options.onType) this.options.onType(event.key);
    else this.#jump(event, at);
  }

  #jump({ key, timeStamp }, at) {
    const text = (timeStamp - this.#typed.at < 700 ? this.#typed.text : "") + key.toLowerCase();
    this.#typed = { text, at: timeStamp };
    const matches = (row) => row.place?.node.label.toLowerCase().startsWith(text);
    const after = this.outline.rows.findIndex((row, index) => index >= at + (text.length === 1) && matches(row));
    const found = after >= 0 ? after : this.outline.rows.findIndex(matches);
    if (found >= 0) this.#moveTo(found, {});
  }
}

const ORIGINS = {
  derived: "This link follows from how the source file defines the concept.",
  inferred: "The reasoner inferred this link.",
};

/** Marks a link that nobody asserted. */
export const originBadge = (origin) =>
  origin in ORIGINS && el("span", { class: `badge origin ${origin}`, title: ORIGINS[origin] }, origin);
