// The Exports page: a form that shows only the options that apply, and keeps them in the address.

import { call, ontologyApi, withQuery } from "./api.js";
import { conceptSearch } from "./combobox.js";
import { pageData, toast } from "./dom.js";

const applying = pageData("applying");
const [form, list, problem, rdf, start] = ["new-export", "exports", "problem", "rdf", "start"].map((id) => document.getElementById(id));
const fields = form.elements;
const all = (selector) => [...form.querySelectorAll(selector)];
const reloadList = () => list.dispatchEvent(new Event("changed"));

const FORMAT_HELP = {
  csv: "Any size. A spreadsheet may read an id such as 007 as a number, so choose Excel to work in one.",
  xlsx: "Up to 1,048,575 rows and 32,767 characters in a cell. A larger table is refused, never cut short.",
  jsonl: "Any size, with one JSON object on each line.",
};
const RDF_HELP = "RDF, in the FOAF and Weighted Interests vocabularies. Interests of 0 are left out.";
const isRdf = () => !(fields.format.value in FORMAT_HELP);

/** What the API is asked for. */
function request() {
  const asked = { kind: fields.kind.value, format: fields.format.value };
  for (const { dataset: { option } } of all("[data-option]:not([hidden])")) {
    const field = fields[option];
    const value = field?.type === "checkbox" ? field.checked : field?.value.trim();
    if (value) asked[option] = value;
  }
  if (applying[asked.kind].includes("top") && fields.all.checked) asked.top = 0;
  return asked;
}

function show() {
  const kind = form.querySelector("[name=kind]:checked");
  const subject = kind.closest("[data-subject]");
  fields.subject.value = subject.dataset.subject;
  for (const each of all("[data-subject]")) each.hidden = each !== subject;
  subject.querySelector("[data-about-kind]").textContent = kind.dataset.about;
  rdf.hidden = kind.value !== "profiles";
  if (rdf.hidden && isRdf()) fields.format.value = "csv";
  for (const holder of all("[data-option]")) {
    const { option } = holder.dataset;
    holder.hidden = !applying[kind.value].includes(option) || (option === "attributes" && isRdf());
    if (fields[option]) fields[option].disabled = holder.hidden;
  }
  fields.top.disabled ||= fields.all.checked;
  start.disabled = all("[data-option]:not([hidden]) [data-missing]").length > 0;
  document.getElementById("about-format").textContent = FORMAT_HELP[fields.format.value] ?? RDF_HELP;
}

function readAddress() {
  fields.kind.value = "events";
  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = fields.namedItem(name);
    if (name === "top" && value === "0") fields.all.checked = true;
    else if (field?.type === "checkbox") field.checked = value === "true";
    else if (field) field.value = value;
  }
}

function changed() {
  problem.hidden = true;
  show();
  history.replaceState(null, "", withQuery(location.pathname, request()));
}

form.addEventListener("change", ({ target }) => {
  if (target.name === "subject") form.querySelector(`[data-subject="${target.value}"] [name=kind]`).checked = true;
  changed();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  start.disabled = problem.hidden = true;
  try {
    await call("POST", `${ontologyApi}exports/`, request());
    reloadList();
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false });
  }
  show();
});

list.addEventListener("click", async ({ target }) => {
  const address = target.closest("[data-delete]")?.dataset.delete;
  if (!address) return;
  await call("DELETE", address).catch((error) => toast(error.message, "error"));
  reloadList();
});

conceptSearch(fields.branch, ({ concept }) => {
  fields.branch.value = concept;
  changed();
});

readAddress();
show();
