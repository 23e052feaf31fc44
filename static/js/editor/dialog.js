// The dialogs in which edits are made. A refused edit leaves the dialog open, with everything that was typed.

import { oneAtATime } from "../api.js";
import { el, fill, plural } from "../dom.js";
import { button, diffItems, notice } from "./parts.js";
import { check, commit, dryRun, revision } from "./session.js";

const IMPACT_DELAY_MS = 60;

/**
 * Opens a form that commits `operations()`. `base` is the revision that the curator saw, and `focus` is for `commit`.
 * `controls` stay in place above the scrolling `body`.
 */
export function editDialog({ title, controls, body, action, operations, focus, base = revision, wide, onRebase }) {
  const problem = el("div", { hidden: true });
  const message = el("input", { class: "grow", maxlength: 2000, placeholder: "Note for the history (optional)", "aria-label": "Note for the history" });
  const confirm = el("button", { class: "button primary" }, action);
  const form = el("form", { class: "stack", onsubmit: submit },
    el("h2", {}, title), controls, el("div", { class: "edit-body" }, problem, body),
    el("div", { class: "actions" }, message, button("Cancel", null, () => dialog.close()), confirm));
  const dialog = el("dialog", { class: wide ? "edit wide" : "edit", "aria-label": title, onclose: () => dialog.remove() }, form);
  let isSending = false;

  function showProblem(error) {
    problem.hidden = !error;
    if (!error) return;
    const canRebase = error.status === 409 && error.message.includes("on which this edit is based");
    fill(problem, notice("error", el("div", { class: "stack tight" }, error.message.replace(/^Operation \d+: /, ""),
      canRebase && el("div", {}, button("Go on from their version", null, rebase, { class: "button small" })))));
    problem.scrollIntoView({ block: "nearest" });
  }
  async function rebase() {
    await check();
    base = revision;
    showProblem(null);
    onRebase?.();
    confirm.focus();
  }
  async function submit(event) {
    event.preventDefault();
    if (isSending) return;
    if (!operations().length) return dialog.close();
    isSending = true;
    await commit(operations(), { base, message: message.value, focus }).then(() => dialog.close(), showProblem);
    isSending = false;
  }

  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !confirm.disabled) form.requestSubmit();
  });
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, confirm, showProblem, base: () => base };
}

/** An edit dialog that shows what would change, and for whom. Call `update()` when `operations()` changes. */
export function previewDialog({ waiting = "", ...options }) {
  const [diff, impact] = [el("div", { class: "stack tight" }), el("div", { class: "stack tight" })];
  const body = el("div", { class: "edit-preview" }, diff, impact);
  const { dialog, confirm, showProblem, base } = editDialog({ ...options, body, wide: true, onRebase: () => update() });

  const update = oneAtATime(async () => {
    const operations = options.operations();
    confirm.disabled = !operations.length;
    showProblem(null);
    fill(impact);
    if (!operations.length) return fill(diff, el("p", { class: "muted" }, waiting));
    const plan = await dryRun(operations, base());
    fill(diff,
      plan.warnings.map((warning) => notice("warning", warning)),
      el("h3", { class: "eyebrow" }, plan.changed ? `Changes to ${plural(plan.changed, "concept")}` : "Nothing would change"),
      el("ul", { class: "plain diff" }, diffItems(plan.changes)),
      plan.changed > plan.changes.length && el("p", { class: "help" }, `And ${plural(plan.changed - plan.changes.length, "more concept")}.`));
    if (plan.changed) showImpact(impact, operations);
  }, (error) => {
    fill(diff);
    showProblem(error);
  });

  update();
  if (!confirm.disabled) confirm.focus();
  return { dialog, confirm, update };
}

/** Each preview gets an element of its own, so a slow one cannot overwrite a newer one. */
function showImpact(place, operations) {
  const panel = el("div");
  fill(place, panel);
  setTimeout(async () => {
    const module = await import("../impact.js").catch(() => panel.remove());
    if (panel.isConnected) module.showImpact(panel, operations);
  }, IMPACT_DELAY_MS);
}
