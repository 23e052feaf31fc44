// What Explore shows.

import { state, update } from "../address.js";
import { pageData } from "../dom.js";

export { onUpdate, state, update } from "../address.js";
export const site = pageData("explore-data");

if (!state.has("person") && !state.has("cohort")) update(site.first_subject);

/** Selects a concept and zooms to where it can be seen. */
export const reveal = (concept) => update({ selected: concept, focus: null, skip: null }, { step: true });
