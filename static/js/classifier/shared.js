// What the parts of the classifier's page have in common.

import { ontologyApi } from "../api.js";

export const api = `${ontologyApi}classifier/`;
export const mayEdit = "mayEdit" in document.getElementById("classifier").dataset;
export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
export const place = (concept) => (concept.parent ? `${concept.label}, in ${concept.parent}` : concept.label);
