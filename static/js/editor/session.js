// What the editor and history pages share: sending edits, undo and redo, and noticing other curators' revisions.

import { call, get, oneAtATime, ontologyApi } from "../api.js";
import { complain, pageData, toast } from "../dom.js";

const POLL_MS = 3000;
export const settings = pageData("editor-data");

/** The latest revision that the page has heard of. */
export let revision = settings.revision;
let steps = {};
let onRevision = async () => {};
let stepping = Promise.resolve();

const post = (body) => call("POST", `${ontologyApi}changes/`, body);
export const dryRun = (operations, base) => post({ operations, base_revision: base, dry_run: true, impact: false });

/** Commits an edit and brings the page up to date. `focus(answer)` may name the {concept, parent} to show. */
export async function commit(operations, { base = revision, message = "", focus } = {}) {
  const answer = await post({ operations, base_revision: base, message });
  revision = Math.max(revision, answer.revision);
  if (!answer.changed) toast("Nothing changed.", "warning");
  if (answer.warnings.length) toast(answer.warnings.slice(0, 3).join(" "), "warning");
  Promise.all([onRevision(focus?.(answer)), check()]).catch(complain);
  return answer;
}

/** Asks for the latest revision. A failure is silent, since the next poll tries again. */
export const check = oneAtATime(async () => {
  const status = await get(`${ontologyApi}revisions/`, { limit: 1 });
  if (status.revision < revision) return;
  const isNews = status.revision > revision;
  [steps, revision] = [status, status.revision];
  const [{ author, message }] = status.revisions;
  const latest = document.getElementById("latest");
  const text = `Revision ${revision}${author && author !== settings.user ? ` by ${author}` : ""} · ${message}`;
  if (latest.title !== text) latest.textContent = latest.title = text;
  for (const [id, keys] of [["undo", "Ctrl+Z"], ["redo", "Ctrl+Shift+Z"]]) {
    const title = status[id] ? `${status[id].message} (${keys})` : `Nothing to ${id}`;
    Object.assign(document.getElementById(id) ?? {}, { disabled: !status[id], title });
  }
  if (isNews) await onRevision();
}, () => {});

/** Steps run in turn, each on a fresh status, so that pressing the keys quickly goes back that many edits. */
function step(direction) {
  stepping = stepping.then(async () => {
    await check();
    if (!steps[direction]) return toast(`You have nothing to ${direction}.`, "warning");
    const focus = ({ changes }) => changes.find((change) => change.status !== "removed");
    toast((await commit([{ op: "revert", revision: steps[direction].revision }], { focus })).summary);
  }).catch(complain);
}

/** Whether a key press belongs to a field or a dialog, and not to the page. */
export const isTyping = ({ target }) =>
  Boolean(target.matches("input, textarea, select") || document.querySelector("dialog[open]"));

/** Calls `listener(focus)` after each revision, whoever made it. */
export function watch(listener) {
  onRevision = listener;
  check();
  setInterval(() => document.hidden || check(), POLL_MS);
  document.addEventListener("visibilitychange", () => document.hidden || check());
  if (!settings.mayEdit) return;
  for (const id of ["undo", "redo"]) document.getElementById(id).addEventListener("click", () => step(id));
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key) || isTyping(event)) return;
    event.preventDefault();
    if (!event.repeat) step(key === "y" || event.shiftKey ? "redo" : "undo");
  });
}

export const query = (name) => new URLSearchParams(location.search).get(name);

/** Keeps the view's state in the address. An empty value is left out. */
export function remember(values, push = false) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  if (address.href !== location.href) history[push ? "pushState" : "replaceState"](null, "", address);
}
