// The saved context, and the draft of it that the page edits.

import { ontologyApi } from "../api.js";
import { pageData } from "../dom.js";

export const page = pageData("context-data");
export const saved = page.context;
export const contextApi = `${ontologyApi}contexts/${saved.id}/`;

const PARTS = ["surface", "parameters", "weights"];
const mapOf = (part) => new Map(Object.entries(saved[part]));
/** Each part is a Map, since users name concepts and actions. Call `changed()` after editing one. */
export const draft = Object.fromEntries(PARTS.map((part) => [part, mapOf(part)]));

export const events = new EventTarget();
export const announce = (name) => events.dispatchEvent(new Event(name));
export const changed = () => announce("changed");

/** Back to the saved context. */
export function reset() {
  for (const part of PARTS) draft[part] = mapOf(part);
  announce("reset");
  changed();
}

export const changedParts = () => PARTS.filter((part) => {
  const before = mapOf(part);
  return before.size !== draft[part].size || [...draft[part]].some(([name, value]) => before.get(name) !== value);
});

/** The draft as the API takes it. */
export const body = (parts = PARTS) => Object.fromEntries(parts.map((part) => [part, Object.fromEntries(draft[part])]));
