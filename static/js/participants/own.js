// What a participant's pages share.

import { toast } from "../dom.js";

/** The address of this person's data, ending in a slash. */
export const own = document.querySelector("[data-own]").dataset.own;

export const complain = (error) => toast(error.status === 0 ? "We cannot reach the library. Please check your connection." : error.message, "error");
