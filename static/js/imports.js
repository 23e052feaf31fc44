// The Data page: sending dropped files, and holding the import back until every file is understood.

import { upload } from "./api.js";
import { toast } from "./dom.js";

const dropForm = document.getElementById("upload");
const confirmForm = document.getElementById("confirm");

dropForm.elements.file.addEventListener("change", async ({ target }) => {
  if (!target.files.length) return;
  const [fields, bar] = [new FormData(dropForm), dropForm.querySelector("progress")];
  bar.hidden = false;
  target.disabled = true;
  try {
    await upload(dropForm.action, fields, (sent) => (bar.value = sent));
    location.assign(location.pathname);
  } catch (error) {
    toast(error.message, "error");
    bar.hidden = true;
    target.disabled = false;
    target.value = "";
  }
});

const isBusy = () => document.querySelector("[data-preview]:is([aria-busy], .htmx-request)");
const firstUnready = () => document.querySelector("[data-preview]:not([data-ready])");
let isWanted = false; // Import was pressed while a correction was still on its way

function refresh() {
  if (isBusy()) return;
  const unready = firstUnready();
  confirmForm.querySelector("button").disabled = Boolean(unready);
  confirmForm.querySelector("[role=status]").textContent = unready
    ? `Settle what is marked in ${unready.ariaLabel}, or discard it.`
    : "Check how the columns were understood. You can undo an import later.";
  if (isWanted && !unready) confirmForm.submit();
  isWanted = false;
}

if (confirmForm) {
  document.addEventListener("htmx:afterSettle", refresh);
  confirmForm.addEventListener("submit", (event) => {
    event.preventDefault();
    isWanted = true;
    refresh();
  });
  refresh();
}
