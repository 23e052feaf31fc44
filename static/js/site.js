// Behaviour that every page has.

import { copyFrom, toast } from "./dom.js";

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest(".menu-list > :is(a, button)")) menu.open = false;
  }
  target.closest("[data-close]")?.closest("dialog").close();
  const dialog = target.closest("[data-dialog]")?.dataset.dialog;
  if (dialog) document.getElementById(dialog).showModal();
  const source = target.closest("[data-copy-from]")?.dataset.copyFrom;
  if (source) copyFrom(document.getElementById(source));
  if (target.closest("[data-switch-theme]")) switchTheme();
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelectorAll("details.menu[open]").forEach((menu) => (menu.open = false));
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, ({ target }) =>
    target.closest?.(".drop-zone")?.classList.toggle("over", name === "dragover"));
}

document.addEventListener("job-finished", ({ target }) => {
  if (target.closest("[data-reload-when-finished]")) location.reload();
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isJson = xhr.getResponseHeader("Content-Type")?.includes("json");
  toast(isJson ? JSON.parse(xhr.responseText).detail : `The server answered ${xhr.status}.`, "error");
});
document.addEventListener("htmx:sendError", () => toast("The server does not answer.", "error"));

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => document.dispatchEvent(new Event("theme-changed"));
prefersDark.addEventListener("change", announceTheme);

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : prefersDark.matches;
  localStorage.theme = root.theme = isDark ? "light" : "dark";
  announceTheme();
}
