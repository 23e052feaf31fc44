// Edits that add concepts or change their texts. They need no preview.

import { el } from "../dom.js";
import { editDialog } from "./dialog.js";
import { button, field, languageName } from "./parts.js";
import { query, settings } from "./session.js";

/** The chosen language, or undefined for the ontology's own. */
const chosenLanguage = () => query("language") || undefined;

export function add(parent) {
  const text = el("textarea", { rows: 6, required: true, wrap: "off", placeholder: "Tea\n    Green tea\n    Black tea" });
  const id = el("input", { placeholder: "Made for you", maxlength: 500 });
  const isInstance = el("input", { type: "checkbox" });
  const isList = () => text.value.trim().includes("\n");
  const { dialog } = editDialog({
    title: parent ? `Add under “${parent.label}”` : "Add at the top",
    action: "Add",
    body: [
      field("Labels", text, "Type one label and press Enter, or paste an indented list. Shift+Enter starts a new line."),
      el("div", { class: "row bottom spread" }, field("Id", id), parent && el("label", { class: "check" }, isInstance, "Add as instances")),
    ],
    operations() {
      const common = { parent: parent?.concept, language: chosenLanguage(), kind: isInstance.checked ? "instance" : "class" };
      return [isList() ? { op: "add_list", text: text.value, ...common } : { op: "add", label: text.value, concept: id.value, ...common }];
    },
    focus: ({ added }) => ({ concept: added[0], parent: parent?.concept }),
  });
  text.addEventListener("input", () => (id.disabled = isList()));
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || text.value.includes("\n")) return;
    event.preventDefault();
    dialog.querySelector("form").requestSubmit();
  });
  text.focus();
}

/** `concept` is the detail pane's whole answer, so an edit is based on the revision that the curator saw. */
export function rename(concept) {
  const language = chosenLanguage();
  const label = el("input", { value: concept.label, required: true, maxlength: 1000 });
  editDialog({
    title: `Rename “${concept.label}”`,
    action: "Rename",
    base: concept.revision,
    body: field(language ? `Label in ${languageName(language)}` : "Label", label, "The id stays as it is."),
    operations: () => [{ op: "rename", concept: concept.concept, label: label.value, language }],
    focus: () => ({ concept: concept.concept }),
  });
  label.focus();
  label.select();
}

/** The languages in which a concept has any text, the chosen one first. */
export function languagesOf({ labels, synonyms, definitions }) {
  const first = chosenLanguage() ?? settings.defaultLanguage;
  return Object.keys({ ...labels, ...synonyms, ...definitions }).sort((a, b) => (b === first) - (a === first) || a.localeCompare(b));
}

/** The fields of one language. `changes()` holds only those that the curator touched. */
function languageFields(concept, tag) {
  const controls = {
    label: el("input", { value: concept.labels[tag], maxlength: 1000 }),
    synonyms: el("textarea", { rows: 3 }, concept.synonyms[tag]?.join("\n")),
    definition: el("textarea", { rows: 3 }, concept.definitions[tag]),
  };
  const initial = new Map(Object.values(controls).map((control) => [control, control.value]));
  return {
    element: el("fieldset", { class: "language-texts" }, el("legend", {}, languageName(tag)),
      field("Label", controls.label), field("Synonyms, one on each line", controls.synonyms), field("Definition", controls.definition)),
    changes: () => Object.entries(controls)
      .filter(([, control]) => control.value !== initial.get(control))
      .map(([name, { value }]) => [name, name === "synonyms" ? value.split("\n") : value]),
  };
}

export function annotate(concept) {
  const groups = new Map();
  const list = el("div", { class: "stack" });
  function addLanguage(tag) {
    if (!groups.has(tag)) list.append(groups.set(tag, languageFields(concept, tag)).get(tag).element);
    return groups.get(tag).element.querySelector("input");
  }
  function addTyped(event) {
    event.preventDefault();
    if (tagInput.value && tagInput.reportValidity()) addLanguage(tagInput.value.toLowerCase()).focus();
    if (tagInput.validity.valid) tagInput.value = "";
  }
  const tagInput = el("input", { size: 12, placeholder: "fi, pt-BR…", pattern: "[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*", "aria-label": "Language tag",
    onkeydown: (event) => event.key === "Enter" && addTyped(event) });
  const tags = [chosenLanguage(), ...languagesOf(concept)].filter((tag) => tag !== undefined);
  const [first] = (tags.length ? tags : [settings.defaultLanguage]).map(addLanguage);
  editDialog({
    title: `Texts of “${concept.label}”`,
    action: "Save",
    base: concept.revision,
    body: [list, el("div", { class: "row" }, tagInput, button("Add a language", "plus", addTyped))],
    operations: () => [...groups]
      .filter(([, group]) => group.changes().length)
      .map(([language, group]) => ({ op: "annotate", concept: concept.concept, language, ...Object.fromEntries(group.changes()) })),
    focus: () => ({ concept: concept.concept }),
  });
  first.focus();
}
